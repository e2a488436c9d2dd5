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
	all, err := s.Digests()
	entries := make([]report.Entry, len(all))
	for i, run := range all {
		entries[i] = run.Entry
	}
	return entries, err
}

// Stats sums up the selected runs.
func (s *Store) Stats(selection report.Selection) (*report.Stats, error) {
	all, err := s.Digests()
	return report.Tally(all, selection), err
}

// Digests has what both List and Stats need, for a caller that wants both.
func (s *Store) Digests() ([]*report.Digest, error) {
	ids, _, err := s.IDs()
	all := make([]*report.Digest, len(ids))
	var readers errgroup.Group
	readers.SetLimit(runtime.GOMAXPROCS(0))
	for i, id := range ids {
		readers.Go(func() error {
			all[i] = s.digest(id)
			return nil
		})
	}
	err = errors.Join(err, readers.Wait())
	return slices.DeleteFunc(all, func(run *report.Digest) bool { return run == nil }), err
}

// digest returns nil for a run that has gone since it was listed.
func (s *Store) digest(id string) *report.Digest {
	driven := s.driven(id) // first, so that a run that ends meanwhile cannot look interrupted
	found := readSummary(s.Dir(id))
	if found == nil {
		var meter report.Meter
		follower := s.Follow(id, meter.Visit)
		run, _, err := follower.Poll()
		if errors.Is(err, ErrGone) {
			return nil
		} else if err != nil {
			return &report.Digest{Entry: report.Entry{RunID: id, Error: err.Error()}}
		}
		if found, driven = digestOf(run.State, &meter), run.Driven; !driven { // a driver leaves its own
			writeSummary(run.Dir, follower.cursor.Head(), found)
		}
	}
	if found.Entry.RunID = id; driven && !found.Entry.Status.Over() {
		found.Entry.Status = machine.Running
	}
	for _, call := range found.Figures.Calls {
		if !driven { // a crash has cut these off, so they will never report a cost
			found.Entry.UnpricedCalls += call.UnfinishedCalls
		}
	}
	return found
}
