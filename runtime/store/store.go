// Package store keeps runs on disk, outside any work tree, and makes sure that
// only one process changes a run at a time.
package store

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/conductor/conductor/runtime/machine"
)

// The files of a run's folder.
const (
	JournalFile = "journal.jsonl"
	StateFile   = "conductor-state.json"
	PlanPage    = "plan.md"
	RecordFile  = "record.json"
	OutputFile  = "output.log"
	summaryFile = "summary.json"
	logFolder   = "logs"
	lockFile    = "lock"
)

// ErrNoRuns says that a project has no run at all.
var ErrNoRuns = errors.New("there are no runs here yet; start one with: conductor apply TASK")

// Home returns the folder that holds all of this user's runs and worktrees.
func Home() (string, error) {
	home := os.Getenv("CONDUCTOR_HOME")
	if home == "" {
		user, err := os.UserHomeDir()
		if err != nil && os.Getenv("XDG_STATE_HOME") == "" {
			return "", fmt.Errorf("set CONDUCTOR_HOME to a folder for conductor's runs: %w", err)
		}
		home = filepath.Join(cmp.Or(os.Getenv("XDG_STATE_HOME"), filepath.Join(user, ".local", "state")), "conductor")
	}
	home, err := filepath.Abs(home)
	return physical(home), err
}

// physical resolves the links in as much of a path as exists, since git and the
// sandbox both go by real paths.
func physical(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil || filepath.Dir(path) == path {
		return cmp.Or(resolved, path)
	}
	return filepath.Join(physical(filepath.Dir(path)), filepath.Base(path))
}

// Store holds the runs of one project.
type Store struct {
	Home    string
	dir     string
	compile machine.Compile
}

// New opens the store of the project whose identity is the given folder: its
// repository's .git, or the folder itself outside a repository. Compile may be called
// from several goroutines at once.
func New(home, project string, compile machine.Compile) *Store {
	name := filepath.Base(strings.TrimSuffix(project, string(filepath.Separator)+".git"))
	sum := sha256.Sum256([]byte(project))
	return &Store{Home: home, dir: filepath.Join(home, "projects", fmt.Sprintf("%s-%x", name, sum[:6])), compile: compile}
}

// Elsewhere returns the store of another project that has the run with exactly
// this id, or nil. So a command that names a run works from any folder.
func (s *Store) Elsewhere(id string) *Store {
	projects, _ := os.ReadDir(filepath.Dir(s.dir)) // with none, there is no such run
	for _, project := range projects {
		other := &Store{Home: s.Home, dir: filepath.Join(filepath.Dir(s.dir), project.Name()), compile: s.compile}
		if id != "" && id == filepath.Base(id) && other.began(id) {
			return other
		}
	}
	return nil
}

// NewID returns an id that sorts by time.
func NewID(now time.Time) string {
	return fmt.Sprintf("%s-%04x", now.UTC().Format("20060102-150405"), int64(now.Nanosecond())<<16/int64(time.Second))
}

// Dir returns a run's folder.
func (s *Store) Dir(id string) string { return filepath.Join(s.dir, "runs", id) }

// LogDir returns the folder of a run's logs.
func (s *Store) LogDir(id string) string { return filepath.Join(s.Dir(id), logFolder) }

// WorktreeRoot returns the folder of a run's worktrees.
func (s *Store) WorktreeRoot(id string) string { return filepath.Join(s.dir, "worktrees", id) }

// SlotDir returns the folder in which worktrees claim their slot numbers.
func (s *Store) SlotDir() string { return filepath.Join(s.Home, "slots") }

// IDs lists the runs, oldest first. Drafts lists the folders of runs that never began.
func (s *Store) IDs() (runs, drafts []string, err error) {
	entries, err := os.ReadDir(filepath.Join(s.dir, "runs"))
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		return nil, nil, fmt.Errorf("list the runs: %w", err)
	}
	for _, entry := range entries {
		if id := entry.Name(); !entry.IsDir() {
			continue
		} else if s.began(id) {
			runs = append(runs, id)
		} else {
			drafts = append(drafts, id)
		}
	}
	return runs, drafts, nil
}

// began counts a run whose journal is missing or unreadable, so that damage is
// reported and never taken for an absence.
func (s *Store) began(id string) bool {
	return slices.ContainsFunc([]string{JournalFile, StateFile}, func(name string) bool {
		_, err := os.Lstat(filepath.Join(s.Dir(id), name))
		return !errors.Is(err, os.ErrNotExist)
	})
}

// Resolve returns the run whose id is or ends with given, or for "" the latest.
func (s *Store) Resolve(given string) (string, error) {
	ids, _, err := s.IDs()
	if err != nil {
		return "", err
	}
	matches := slices.DeleteFunc(ids, func(id string) bool { return !strings.HasSuffix(id, given) })
	switch {
	case len(matches) == 0 && given == "":
		return "", ErrNoRuns
	case len(matches) == 0:
		return "", fmt.Errorf("there is no run %q here; list them with: conductor runs", given)
	case len(matches) > 1 && given != "":
		return "", fmt.Errorf("%q could be any of %s", given, strings.Join(matches, ", "))
	}
	return matches[len(matches)-1], nil
}
