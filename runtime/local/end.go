package local

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"time"

	"github.com/conductor/conductor/compiler"
	"github.com/conductor/conductor/runtime/git"
	"github.com/conductor/conductor/runtime/machine"
	"github.com/conductor/conductor/runtime/process"
	"github.com/conductor/conductor/runtime/store"
)

// stopTime is how long a live run gets to save its work and stop.
const stopTime = time.Minute

// Seize is Open, but first stops any process that is driving the run.
func (e *Engine) Seize(ctx context.Context, id string) (*Session, error) {
	asked := map[int]bool{0: true} // a second signal would stop it without saving
	for deadline := time.Now().Add(stopTime); ; {
		session, err := e.Open(ctx, id, store.Glance)
		busy, isBusy := errors.AsType[*store.BusyError](err)
		if !isBusy || time.Now().After(deadline) {
			return session, err
		} else if asked[busy.PID] || busy.PID < 0 { // another takes its place if it was handing the run over
			continue
		}
		asked[busy.PID] = true
		driver, err := os.FindProcess(busy.PID)
		if err == nil {
			err = driver.Signal(os.Interrupt)
		}
		if err != nil && !errors.Is(err, os.ErrProcessDone) {
			return nil, fmt.Errorf("stop process %d, which drives run %s: %w", busy.PID, id, err)
		}
	}
}

// Cancel ends the run for good. Its branch stays, with any edits by hand, and its
// worktrees go.
func (s *Session) Cancel(ctx context.Context, note string) error {
	switch status := s.State().Status(false); status {
	case machine.Done, machine.Ended:
		return fmt.Errorf("run %s is already %s", s.hold.ID, status)
	}
	_, unmerged := s.TakeEdits(ctx)
	if err := s.saveLooseEnds(ctx, unmerged != nil); err != nil {
		return err
	}
	if err := s.Decide(ctx, machine.Event{Type: machine.Cancelled, Note: note}); err != nil {
		return err
	}
	if err := s.Commit(ctx); err != nil {
		return err
	}
	if unmerged == nil { // a branch with edits that the run lacks stays as it is
		s.PlaceBranches(ctx)
	}
	return s.RemoveWorktrees()
}

// PlaceBranches reports whether every branch is now at its tip.
func (s *Session) PlaceBranches(ctx context.Context) (all bool) {
	all = true
	for line := range s.State().Lines() {
		if !line.HasBranch() {
			continue
		}
		if err := s.branchOf(line).Move(ctx, line.Tip.Commit); err != nil {
			all = false
			s.engine.Log.Warn("a branch stays behind", "error", err)
		}
	}
	return all
}

// saveLooseEnds puts on saved refs the work that will never reach a branch: changes
// that wait for consent, an item's that waits for a new base, and edits in the
// worktree that did not merge.
func (s *Session) saveLooseEnds(ctx context.Context, withEdits bool) error {
	var loose []lineWork
	for line := range s.State().Lines() {
		if rev, ok := line.Work(); ok && rev != line.Tip {
			loose = append(loose, lineWork{line.Name, line.Repo.Name, rev.Commit})
		}
	}
	for _, node := range s.State().Needy() {
		if node.Wait != nil && node.Wait.Kind == machine.ForConsent {
			loose = append(loose, lineWork{node.ID, node.Line().Repo.Name, node.Wait.Rev.Commit})
		}
	}
	if err := s.setAside(ctx, loose); err != nil {
		return err
	}
	tree, err := s.home.pool.Parked()
	if tree != nil && withEdits {
		_, err = s.worker(ctx, s.home).Salvage(ctx, tree, "Edit by hand\n", s.ref("saved", "edit"))
	}
	return err
}

// Remains is what a reset removes and keeps.
type Remains struct {
	RunID     string   `json:"run_id"`
	Dir       string   `json:"dir"`
	Worktrees []string `json:"worktrees"`
	// Refs are kept: the run's branch, and those that hold its other work.
	Refs []string `json:"kept_refs"`
}

// Reset is a run that is about to be forgotten. It needs nothing from the
// journal, so it also clears a damaged run.
type Reset struct{ *bench }

// PrepareReset holds a run that no process is driving. The caller releases it.
func (e *Engine) PrepareReset(ctx context.Context, id string, place machine.Place) (*Reset, error) {
	hold, err := e.Store.Hold(ctx, id, store.Glance)
	if err != nil {
		return nil, err
	}
	b, err := e.newBench(ctx, hold, place, nil, nil)
	if err != nil {
		return nil, errors.Join(err, hold.Release())
	}
	return &Reset{b}, nil
}

// Release lets go of the run.
func (r *Reset) Release() error { return r.hold.Release() }

// Preview changes nothing.
func (r *Reset) Preview(ctx context.Context) (Remains, error) {
	id := r.hold.ID
	remains := Remains{RunID: id, Dir: r.hold.Dir, Worktrees: []string{}, Refs: []string{}}
	for _, d := range r.depots {
		refs, err := d.repo.Refs(ctx, "refs/heads/"+git.RunBranches(id), git.RunRefs(id))
		if err != nil {
			return remains, err
		}
		remains.Worktrees, remains.Refs = append(remains.Worktrees, d.pool.Dirs()...), append(remains.Refs, slices.Sorted(maps.Keys(refs))...)
	}
	return remains, nil
}

// Do saves what the worktrees hold to refs, then removes them and the run's records.
func (r *Reset) Do(ctx context.Context) (Remains, error) {
	if err := process.Sweep(r.hold.ID); err != nil {
		return Remains{}, err
	}
	for _, d := range r.depots {
		d.repo.BreakLocks(r.hold.ID)
		unsaved, err := d.pool.Unsaved()
		if err != nil {
			return Remains{}, err
		}
		saver := r.newWorker(ctx, d, &compiler.Plan{}, &machine.Pin{}, true)
		for _, left := range unsaved {
			if _, err := saver.Salvage(ctx, left.Tree, "Unfinished work of "+left.Node, r.ref("saved", left.Node)); err != nil {
				return Remains{}, err
			}
		}
	}
	remains, err := r.Preview(ctx)
	if err == nil {
		err = r.RemoveWorktrees()
	}
	if err == nil {
		err = r.hold.Delete()
	}
	return remains, err
}
