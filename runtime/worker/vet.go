package worker

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/conductor/conductor/compiler"
	"github.com/conductor/conductor/runtime/machine"
	"github.com/conductor/conductor/runtime/workspace"
)

// ErrChangedAnyway refuses a step that says it had nothing to do.
var ErrChangedAnyway = errors.New(`the answer is "not_applicable", but files were changed`)

// vet holds a step's change to its contract. What needs a person goes in result.
func (w *Worker) vet(ctx context.Context, job machine.Job, tree *workspace.Tree, change workspace.Change, result *machine.Result) error {
	if !change.Empty() {
		if result.NotApplicable != "" {
			return ErrChangedAnyway
		}
		var reviewing errgroup.Group
		reviewing.Go(func() error { return w.review(ctx, job, change, result) })
		touched, err := w.checkScope(ctx, job, tree, change)
		if err := errors.Join(err, reviewing.Wait()); err != nil {
			return err
		}
		HoldToIntent(w.Plan.Intent, touched, result)
	}
	return w.checkDelivered(ctx, job, change.Tree, result)
}

// HoldToIntent notes the hard limits and the boundaries that a change lies in.
func HoldToIntent(intent compiler.Intent, touched []string, result *machine.Result) {
	result.Touches = intent.LimitsTouched(touched)
	for _, boundary := range intent.Delegation.HumanInLoop {
		for _, path := range boundary.Holds(touched) {
			result.Concerns = append(result.Concerns, machine.Concern{Path: path, Reason: "only a person may decide: " + boundary.Name})
		}
	}
}

// checkScope holds the step's own commits, and what it left uncommitted, to `writes`.
// It returns the paths that they change.
func (w *Worker) checkScope(ctx context.Context, job machine.Job, tree *workspace.Tree, change workspace.Change) (touched []string, err error) {
	if change.Head != change.From {
		descends, err := w.Repo.IsAncestor(ctx, change.From.Commit, change.Head.Commit)
		if err == nil && !descends {
			return nil, fmt.Errorf("HEAD no longer descends from the commit %.12s that the step started on; do not reset, amend, rebase or switch branches", change.From.Commit)
		}
		if err == nil {
			touched, err = w.Repo.Touched(ctx, change.From.Commit, change.Head.Commit)
		}
		if err != nil {
			return nil, needsPerson(err)
		}
	}
	uncommitted, err := w.Repo.Changed(ctx, change.Head.Tree, change.Tree)
	if err != nil {
		return nil, needsPerson(err)
	}
	touched = slices.Compact(slices.Sorted(slices.Values(append(touched, uncommitted...))))
	if local := slices.DeleteFunc(slices.Clone(touched), func(path string) bool { return !tree.IsLocal(path) }); len(local) > 0 {
		return nil, fmt.Errorf("it committed files that belong to the worktree's set-up: %s", list(local))
	}
	return touched, HoldToWrites(job.Node, touched)
}

// HoldToWrites refuses a change that lies outside the node's `writes`.
func HoldToWrites(node *compiler.Node, touched []string) error {
	if outside := slices.DeleteFunc(slices.Clone(touched), node.Writes.Match); len(outside) > 0 {
		return fmt.Errorf("it changed %s, outside the paths that it may write: %s", list(outside), list(node.Writes.Patterns()))
	}
	return nil
}

// checkDelivered makes sure that the files which a step promises are in its tree.
func (w *Worker) checkDelivered(ctx context.Context, job machine.Job, tree string, result *machine.Result) error {
	if result.NotApplicable != "" || result.Question != "" {
		return nil
	}
	for _, artifact := range job.Node.Produces {
		for _, wanted := range artifact.Paths {
			files, err := w.Repo.Files(ctx, tree, path.Dir(wanted.Prefix()+"_"))
			if err != nil {
				return needsPerson(err)
			}
			if !slices.ContainsFunc(files, wanted.Match) {
				return fmt.Errorf("it did not deliver artifact.%s: no file that git tracks matches %s", artifact.Name, wanted.Patterns()[0])
			}
		}
	}
	return nil
}
