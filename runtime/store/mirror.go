package store

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2/maybe"

	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/audit"
	"github.com/conductor/conductor/runtime/machine"
)

const mirrorFile = "mirror.json"

// Mirror marks the folder of a run that workers drive. Its journal and logs are copies.
type Mirror struct {
	Site
	// Tip is the last turn that the folder has, and Shown the one that its views and
	// branches were made at.
	Tip   string `json:"tip"`
	Shown string `json:"shown"`
	// Driven says that workers were to go on with the run, as of Tip.
	Driven bool `json:"driven"`
}

// Site is how this machine reaches a project that several machines work on.
type Site struct {
	// Project is the same on every machine whose clones have the same remotes.
	Project string        `json:"project"`
	Place   machine.Place `json:"place"`
	// Remotes has one for each repository, by name, and the first's as "".
	Remotes map[string]Remote `json:"remotes"`
}

// Remote is a git remote. Destination is nil if it is on no known forge.
type Remote struct {
	Name        string               `json:"name"`
	Destination *runtime.Destination `json:"destination,omitempty"`
}

// Mirror returns nil for a run of this machine's own.
func (s *Store) Mirror(id string) (*Mirror, error) {
	path := filepath.Join(s.Dir(id), mirrorFile)
	data, err := os.ReadFile(path)
	if errors.Is(err, os.ErrNotExist) {
		return nil, nil
	}
	var mirror Mirror
	if err == nil {
		err = json.Unmarshal(data, &mirror)
	}
	if err != nil {
		return nil, fmt.Errorf("read %s: %w\nThe folder is only a copy of the run, so remove it and try again", path, err)
	}
	return &mirror, nil
}

// driven reports whether a process, or for a mirror any worker, is at work on a run.
func (s *Store) driven(id string) bool {
	if mirror, _ := s.Mirror(id); mirror != nil { // a follower reports the error
		return mirror.Driven
	}
	return s.held(id)
}

// ForWorker returns the store of a worker that serves the clone in dir. It is apart from
// every project's, since a person may use the same clone.
func (s *Store) ForWorker(dir string, compile machine.Compile) *Store {
	own := New(s.Home, dir, compile)
	own.dir = filepath.Join(s.Home, "workers", filepath.Base(own.dir))
	return own
}

// SetMirror replaces the held run's mark.
func (h *Hold) SetMirror(mirror *Mirror) error {
	data, err := json.Marshal(mirror)
	if err != nil {
		return err
	}
	return maybe.WriteFile(filepath.Join(h.Dir, mirrorFile), data, 0o600)
}

// Extend copies records into a mirror's journal. Doing so twice changes nothing.
func (h *Hold) Extend(offset int64, records []byte) error {
	file, err := os.OpenFile(filepath.Join(h.Dir, JournalFile), os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	if _, err = file.WriteAt(records, offset); err == nil {
		err = file.Sync()
	}
	return errors.Join(err, file.Close())
}

// Sender stores a mirror's staged events where the run's record is.
type Sender func(...machine.Event) error

// Append implements recorder.
func (send Sender) Append(events ...machine.Event) error { return send(events...) }

// Write implements recorder.
func (send Sender) Write(events ...machine.Event) error { return send(events...) }

// OpenMirror returns a run that has no events until CatchUp.
func (h *Hold) OpenMirror(mirror *Mirror, send Sender) (*Run, error) {
	file, err := os.Open(filepath.Join(h.Dir, JournalFile))
	if err != nil {
		return nil, err
	}
	return &Run{Hold: h, State: machine.New(h.store.compile), Recorder: audit.NewRecorder(), file: file, journal: send, mirror: mirror}, nil
}

// CatchUp applies the events that a mirror's journal has after Cursor, and calls visit,
// unless it is nil, after each. Nothing may be staged.
func (r *Run) CatchUp(visit func(machine.Event, *machine.State)) error {
	err := r.Cursor.Advance(r.file, func(event machine.Event) error {
		err := r.apply(event)
		if err == nil && visit != nil {
			visit(event, r.State)
		}
		return err
	})
	if err == nil && r.State.Events == 0 {
		err = errEmpty
	}
	if err != nil {
		return refusal(r.ID, r.file.Name(), err)
	}
	r.Committed = r.State.Events
	return nil
}
