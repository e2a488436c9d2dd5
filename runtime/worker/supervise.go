package worker

import (
	"context"
	"errors"
	"fmt"
	"sync"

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

// supervise runs a job's programs, ends whatever they leave running, and takes in
// what they did with git. It returns what changed outside the worktree meanwhile,
// as far as the job could have changed it.
func (w *Worker) supervise(ctx context.Context, job machine.Job, tree *workspace.Tree, run func() error) (*trespassError, error) {
	return w.superviseOwner(ctx, w.owner(job), tree, run)
}

func (w *Worker) superviseOwner(ctx context.Context, owner string, tree *workspace.Tree, run func() error) (trespass *trespassError, err error) {
	if !w.HasAgents {
		return nil, run()
	}
	ctx = context.WithoutCancel(ctx)
	sandbox, err := w.sandbox()
	if err != nil {
		return nil, needsPerson(err)
	}
	observe := func() (confine.Snapshot, error) {
		if sandbox.Prevents() {
			return confine.ObserveSettings(), nil
		}
		return confine.Observe(ctx, w.Repo.CommonDir, w.Repo.Dir, git.OwnRefs)
	}
	before, err := observe()
	if err != nil {
		return nil, needsPerson(err)
	}
	err = run()
	if !sandbox.Prevents() { // a sandbox takes its processes with it
		err = errors.Join(err, needsPerson(process.Sweep(owner)))
	}
	collectErr := sandbox.Collect(ctx, workspaceOf(tree))
	after, observeErr := observe()
	if failure := errors.Join(collectErr, observeErr); failure != nil {
		return nil, errors.Join(err, needsPerson(failure))
	}
	for _, change := range before.Changes(after) {
		if _, own := ownPushes.Load(change.Path); own {
			continue
		}
		if trespass == nil {
			trespass = &trespassError{}
		}
		trespass.concerns = append(trespass.concerns, machine.Concern{Path: change.Path, Reason: change.Reason})
	}
	return trespass, err
}

// superviseStrictly is supervise for jobs that have no work for a person to accept.
func (w *Worker) superviseStrictly(ctx context.Context, job machine.Job, tree *workspace.Tree, run func() error) error {
	return strictly(w.supervise(ctx, job, tree, run))
}

func strictly(trespass *trespassError, err error) error {
	if trespass != nil {
		return errors.Join(trespass, err)
	}
	return err
}
