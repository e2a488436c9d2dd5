package store

import (
	"os"
	"path/filepath"
	"strings"
	"time"
)

// Pair notes that a run's state file agrees with its journal, by giving it the journal's
// time of change. A later write to either parts the two, so PartedAt opens no file.
// It guards against accidents only, and its failure costs no more than a replay.
func (s *Store) Pair(id string) {
	if journal, err := os.Stat(filepath.Join(s.Dir(id), JournalFile)); err == nil {
		_ = os.Chtimes(filepath.Join(s.Dir(id), StateFile), time.Time{}, journal.ModTime())
	}
}

// PartedAt returns when a run's journal or state file was last changed or removed, or
// the zero time if neither has been since Pair.
func (s *Store) PartedAt(id string) (changed time.Time) {
	dir := s.Dir(id)
	journal, journalErr := os.Lstat(dir + "/" + JournalFile)
	state, stateErr := os.Lstat(dir + "/" + StateFile)
	if isDraft := journalErr != nil && stateErr != nil; isDraft || journalErr == nil && stateErr == nil && journal.ModTime().Equal(state.ModTime()) {
		return changed
	}
	folder, _ := os.Lstat(dir) // a removal or a rename shows only here
	for _, info := range []os.FileInfo{journal, state, folder} {
		if info != nil && info.ModTime().After(changed) {
			changed = info.ModTime()
		}
	}
	return changed
}

// StateIsNewer reports a state file that something wrote without Pair, after the journal's last record.
func (s *Store) StateIsNewer(id string) bool {
	state, stateErr := os.Lstat(filepath.Join(s.Dir(id), StateFile))
	journal, journalErr := os.Lstat(filepath.Join(s.Dir(id), JournalFile))
	return stateErr == nil && journalErr == nil && state.ModTime().After(journal.ModTime())
}

// Driven reports whether a process or a worker is at work on a run.
func (s *Store) Driven(id string) bool { return s.driven(id) }

// Around returns the store whose folder holds a path, and the names that lead from that
// folder to the path, such as "runs", an id and a file. Elsewhere the store is nil.
func (s *Store) Around(path string) (*Store, []string) {
	projects := filepath.Dir(s.dir)
	inside, ok := strings.CutPrefix(physical(path), projects+string(filepath.Separator))
	if !ok {
		return nil, nil
	}
	names := strings.Split(inside, string(filepath.Separator))
	other := *s
	other.dir = filepath.Join(projects, names[0])
	return &other, names[1:]
}

// Folders lists the folders of runs and drafts alike, oldest first, and looks into none.
func (s *Store) Folders() (ids []string) {
	entries, _ := os.ReadDir(s.Dir("")) // with none, there are no runs
	for _, entry := range entries {
		ids = append(ids, entry.Name())
	}
	return ids
}
