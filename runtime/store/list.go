package store

import (
	"errors"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/conductor/conductor/runtime/machine"
	"github.com/conductor/conductor/runtime/report"
)

// List describes every run, oldest first. One whose journal is refused has an Error.
func (s *Store) List() ([]report.Entry, error) {
	all, err := s.summaries()
	entries := make([]report.Entry, len(all))
	for i, run := range all {
		entries[i] = run.Entry
	}
	return entries, err
}

func (s *Store) summaries() ([]*summary, error) {
	ids, _, err := s.IDs()
	all := make([]*summary, len(ids))
	var readers errgroup.Group
	readers.SetLimit(runtime.GOMAXPROCS(0))
	for i, id := range ids {
		readers.Go(func() error {
			all[i] = s.summarize(id)
			return nil
		})
	}
	err = errors.Join(err, readers.Wait())
	return slices.DeleteFunc(all, func(run *summary) bool { return run == nil }), err
}

// summarize returns nil for a run that has gone since it was listed.
func (s *Store) summarize(id string) *summary {
	driven := s.held(id) // first, so that a run that ends meanwhile cannot look interrupted
	found := readSummary(s.Dir(id))
	if found == nil {
		follower := s.Follow(id, nil)
		run, _, err := follower.Poll()
		if errors.Is(err, ErrGone) {
			return nil
		} else if err != nil {
			return &summary{Entry: report.Entry{RunID: id, Error: err.Error()}}
		}
		if found, driven = summaryOf(run.State), run.Driven; !driven { // a driver leaves its own
			found.write(run.Dir, follower.cursor.Head())
		}
	}
	if found.RunID = id; driven && found.Status != machine.Done && found.Status != machine.Ended {
		found.Status = machine.Running
	}
	return found
}
