package worker

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/conductor/conductor/runtime/confine"
	"github.com/conductor/conductor/runtime/git"
	"github.com/conductor/conductor/runtime/machine"
	"github.com/conductor/conductor/runtime/process"
	"github.com/conductor/conductor/runtime/workspace"
)

// ownPushes has as keys the remote-tracking refs that this process's pushes move. They
// are not one worker's, since several runs may share a process and a clone.
var ownPushes sync.Map

// trespassError reports changes outside the worktree that nothing prevented.
type trespassError struct{ concerns []machine.Concern }

func (e *trespassError) Error() string {
	var changes []string
	for _, concern := range e.concerns {
		changes = append(changes, fmt.Sprintf("%s (%s)", concern.Path, concern.Reason))
	}
	return "something outside the worktree changed while this ran; undo it unless it was you: " + list(changes)
}

// watch says how to supervise some programs.
type watch struct {
	owner string
	tree  *workspace.Tree
	// step is the job's serial, if the programs are all of a step.
	step int
	// meanwhile, if set, is work in the worktree that may overlap the last look outside it.
	meanwhile func()
}

// sighting is how things stood outside the worktree at the end of a step.
type sighting struct {
	confine.Snapshot
	step int
	at   time.Time
}

// servesBefore reports whether a step follows so closely that it needs no first look of its
// own: only the end of the one and the start of the other are recorded between them.
// What changed in that moment then counts against the later step.
func (s *sighting) servesBefore(step int) bool {
	return s != nil && step == s.step+2 && time.Now().Round(0).Sub(s.at) < time.Second // by the wall clock, which goes on while a laptop sleeps
}

// supervise runs a job's programs, ends whatever they leave running, and takes in
// what they did with git. It returns what changed outside the worktree meanwhile,
// as far as the job could have changed it.
func (w *Worker) supervise(ctx context.Context, how watch, run func() error) (*trespassError, error) {
	if !w.HasAgents {
		return nil, run()
	}
	ctx = context.WithoutCancel(ctx)
	sandbox, err := w.sandbox()
	if err != nil {
		return nil, needsPerson(err)
	}
	var before confine.Snapshot
	if last := w.lastSighting.Swap(nil); last.servesBefore(how.step) {
		before = last.Snapshot
	} else if before, err = w.observe(ctx, sandbox); err != nil {
		return nil, needsPerson(err)
	}
	err = run()
	if !sandbox.Prevents() { // a sandbox takes its processes with it
		err = errors.Join(err, needsPerson(process.Sweep(how.owner)))
	}
	collectErr := sandbox.Collect(ctx, workspaceOf(how.tree))
	var overlapping sync.WaitGroup
	if how.meanwhile != nil {
		overlapping.Go(how.meanwhile)
	}
	after, observeErr := w.observe(ctx, sandbox)
	overlapping.Wait()
	if failure := errors.Join(collectErr, observeErr); failure != nil {
		return nil, errors.Join(err, needsPerson(failure))
	}
	if how.step != 0 {
		w.lastSighting.Store(&sighting{after, how.step, time.Now()})
	}
	return trespassBetween(before, after), err
}

func (w *Worker) observe(ctx context.Context, sandbox *confine.Sandbox) (confine.Snapshot, error) {
	if sandbox.Prevents() {
		return confine.ObserveSettings(), nil
	}
	return confine.Observe(ctx, w.Repo.CommonDir, w.Repo.Dir, git.OwnRefs)
}

func trespassBetween(before, after confine.Snapshot) (trespass *trespassError) {
	for _, change := range before.Changes(after) {
		if _, own := ownPushes.Load(change.Path); own {
			continue
		}
		if trespass == nil {
			trespass = &trespassError{}
		}
		trespass.concerns = append(trespass.concerns, machine.Concern{Path: change.Path, Reason: change.Reason})
	}
	return trespass
}

// superviseStrictly is supervise for jobs that have no work for a person to accept.
func (w *Worker) superviseStrictly(ctx context.Context, job machine.Job, tree *workspace.Tree, run func() error) error {
	return strictly(w.supervise(ctx, watch{owner: w.owner(job), tree: tree}, run))
}

func strictly(trespass *trespassError, err error) error {
	if trespass != nil {
		return errors.Join(trespass, err)
	}
	return err
}
