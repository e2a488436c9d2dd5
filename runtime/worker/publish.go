package worker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/git"
	"github.com/conductor/conductor/runtime/machine"
)

// Outlet is where one repository's pull requests go. Only the engine has it.
type Outlet struct {
	Destination runtime.Destination
	Forge       runtime.Forge
	Remote      git.Remote
	// BaseBranch is what pull requests are merged into in the end. It is never pushed to.
	BaseBranch string
}

// pushedPart returns the tip of the pull request's branch, if the work to deliver holds
// all of it: a person's commit that was taken in, or one of the run's own. Otherwise it
// returns nothing, and leaves any trouble for the push to report.
func (w *Worker) pushedPart(ctx context.Context, job machine.Job) (none machine.Rev) {
	if job.Delivery.Proposal == nil {
		return none
	}
	outlet, err := w.Outlet()
	if err != nil {
		return none
	}
	commit, err := outlet.Remote.Fetch(ctx, job.Delivery.Proposal.Head)
	if commit == "" || err != nil {
		return none
	}
	tip, err := w.Repo.Resolve(ctx, commit)
	if err != nil {
		return none
	}
	if held, _ := w.Repo.IsAncestor(ctx, commit, job.Start.Commit); held {
		return tip
	}
	// A squash that was pushed by a delivery which then failed is no ancestor. If a
	// worker that was then lost made it, no ref here holds it either.
	own, _ := w.Repo.Refs(ctx, git.RunRefs(w.RunID))
	if job.Repo.Squash && (tip.Tree == job.Start.Tree || slices.Contains(slices.Collect(maps.Values(own)), commit)) {
		return tip
	}
	return none
}

// publish pushes a commit and brings its pull request up to date. Each part may be
// repeated, so a failure or a crash anywhere is mended by doing it all again.
func (w *Worker) publish(ctx context.Context, job machine.Job, pushed, rev machine.Rev) (*runtime.PullRequest, error) {
	outlet, err := w.Outlet()
	if err != nil {
		return nil, err
	}
	proposal := *job.Delivery.Proposal
	if proposal.Head == outlet.BaseBranch {
		return nil, fmt.Errorf("the policy's branch_name gives %s, which is the base branch", proposal.Head)
	}
	if err := w.refuseLeaks(ctx, pushed, rev); err != nil {
		return nil, err
	}
	if err := w.mayPublish(ctx, job, outlet, rev); err != nil {
		return nil, err
	}
	if w.StillDue != nil {
		if err := w.StillDue(ctx, job); err != nil {
			return nil, err
		}
	}
	tracking := "refs/remotes/" + outlet.Remote.Name + "/"
	ownPushes.Store(tracking+proposal.Head, true)
	if job.Delivery.PushBase {
		ownPushes.Store(tracking+proposal.Base, true)
	}
	if proposal.Base, err = outlet.target(ctx, job); err != nil {
		return nil, err
	}
	if err := outlet.Remote.Push(ctx, rev.Commit, proposal.Head); errors.Is(err, git.ErrDiverged) {
		return nil, fmt.Errorf("%w; resuming takes them in and checks them", err)
	} else if err != nil {
		return nil, err
	}
	proposal.Title, proposal.Body, proposal.Review = w.Secrets.String(proposal.Title), w.Secrets.String(proposal.Body), w.Secrets.String(proposal.Review)
	opened, err := outlet.Forge.Publish(ctx, proposal)
	if errors.Is(err, runtime.ErrClosed) {
		return nil, fmt.Errorf("%w, and conductor opens no other for %s; reopen it and resume, or cancel the run", err, proposal.Head)
	}
	return &opened, err
}

// target returns the branch that a pull request is opened against.
func (o *Outlet) target(ctx context.Context, job machine.Job) (string, error) {
	wanted := job.Delivery.Proposal.Base
	if wanted == o.BaseBranch {
		return wanted, nil
	}
	if job.Delivery.PushBase {
		err := o.Remote.Push(ctx, job.Base.Commit, wanted)
		if errors.Is(err, git.ErrDiverged) { // a person has merged into it
			err = nil
		}
		return wanted, err
	}
	tip, err := o.Remote.Tip(ctx, wanted)
	if tip == "" { // the blocker has been merged, and its branch deleted
		return o.BaseBranch, err
	}
	return wanted, err
}

// refuseLeaks looks through every commit that a push would publish, since edits by
// hand have passed no step.
func (w *Worker) refuseLeaks(ctx context.Context, pushed, rev machine.Rev) error {
	leaks, err := w.leaksIn(ctx, cmp.Or(pushed, w.Base), rev)
	if err != nil || len(leaks) == 0 {
		return err
	}
	remedy := "rerun the step before it with --rewind, which drops that commit"
	if pushed.Commit != "" { // a run does not rewind once it has pushed
		remedy = "push the rest by hand without that commit, and cancel the run"
	}
	return fmt.Errorf("the push is blocked: a commit adds a secret to %s; %s", list(leaks), remedy)
}

// Shareable returns the commit of a job's saved work, or nil if it may hold a secret.
func (w *Worker) Shareable(ctx context.Context, job machine.Job, saved string) *machine.Rev {
	rev, err := w.Repo.Resolve(ctx, saved)
	if err != nil {
		return nil
	}
	if leaks, err := w.leaksIn(ctx, job.Start, rev); err != nil || len(leaks) > 0 {
		return nil
	}
	return &rev
}
