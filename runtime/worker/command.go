package worker

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/conductor/conductor/runtime/machine"
	"github.com/conductor/conductor/runtime/process"
	"github.com/conductor/conductor/runtime/workspace"
)

// commandError is a command that did not exit 0.
type commandError struct {
	command machine.Command
	excerpt string
	cause   error
}

func (e *commandError) Error() string {
	outcome := "failed"
	if process.CouldNotStart(e.cause) {
		outcome = "could not start"
	}
	return strings.TrimSpace(fmt.Sprintf("`%s` %s: %v\n%s", e.command.Display, outcome, e.cause, e.excerpt))
}

func (e *commandError) Unwrap() error { return e.cause }

func withDeadline(ctx context.Context, limit time.Duration) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(ctx, limit, errors.New("timed out after "+limit.String()))
}

// run returns a *commandError if the command itself is at fault.
func (w *Worker) run(ctx context.Context, job machine.Job, tree *workspace.Tree, command machine.Command) error {
	site, err := w.site(job, tree, nil)
	if err != nil {
		return err
	}
	env, err := w.revealed(command.Env)
	if err != nil {
		return err
	}
	ctx, cancel := withDeadline(ctx, command.Timeout)
	defer cancel()
	out := w.newOutput(job)
	printed := out.stream(w.Secrets) // one pipe for both keeps the order in which they were written
	started := process.Command{Argv: command.Argv, Env: env, Stdout: printed, Stderr: printed}
	if command.Stdin != "" {
		started.Stdin = strings.NewReader(command.Stdin)
	}
	run := site.Run
	if inContainer(job, command.Argv) {
		run = w.containerRunner(job, tree, site)
	}
	err = run(ctx, started)
	if excerpt := out.finish(); err != nil {
		return &commandError{command, excerpt, err}
	}
	return nil
}

// note writes a line of the engine's own to the job's log.
func (w *Worker) note(job machine.Job, format string, args ...any) {
	out := w.newOutput(job)
	fmt.Fprintf(out.stream(w.Secrets), "── "+format+"\n", args...)
	out.finish()
}

// take borrows a worktree, and sets it up if it is new. A failure here is never
// the step's own.
func (w *Worker) take(ctx context.Context, job machine.Job, use workspace.Use) (*workspace.Tree, error) {
	need := workspace.Need{Node: job.Node.ID, After: job.After, At: job.Start, Use: use}
	tree, err := w.Pool.Take(ctx, need, w.recipe(job))
	if _, trespassed := errors.AsType[*trespassError](err); trespassed {
		return nil, err
	}
	return tree, needsPerson(err)
}

func (w *Worker) recipe(job machine.Job) workspace.Recipe {
	recipe := workspace.Recipe{Copy: job.Repo.Copy, Ignore: job.Repo.Ignore, SetupName: job.Repo.Setup.String()}
	if job.Repo.Setup != nil {
		recipe.Setup = func(ctx context.Context, tree *workspace.Tree) error { return w.setUp(ctx, job, tree) }
		recipe.Update = func(ctx context.Context, tree *workspace.Tree) error { return w.update(ctx, job, tree) }
	}
	return recipe
}

func (w *Worker) setUp(ctx context.Context, job machine.Job, tree *workspace.Tree) error {
	command, err := machine.Evaluate("setup", job.Repo.Setup, nil)
	if err == nil {
		w.note(job, "set-up: %s", command.Display)
		err = w.superviseStrictly(ctx, job, tree, func() error { return w.run(ctx, job, tree, command) })
	}
	if err != nil {
		return fmt.Errorf("the worktree could not be set up: %w", err)
	}
	return nil
}

// update goes on after a set-up command that fails. A step may have broken a manifest,
// and only with a worktree can a gate say so and its fixer mend it.
func (w *Worker) update(ctx context.Context, job machine.Job, tree *workspace.Tree) error {
	err := w.setUp(ctx, job, tree)
	_, trespassed := errors.AsType[*trespassError](err)
	if _, failed := errors.AsType[*commandError](err); failed && !trespassed && ctx.Err() == nil {
		w.note(job, "the set-up failed for the changed dependencies, so they may be missing")
		return nil
	}
	return err
}

// prepare finds out, before anything is spent, whether the project works at all.
func (w *Worker) prepare(ctx context.Context, job machine.Job) error {
	tree, err := w.take(ctx, job, workspace.Inspect)
	if err != nil {
		return err
	}
	defer w.Pool.Release(tree)
	if len(job.Commands) == 0 {
		tree.Untouched()
		return nil
	}
	w.note(job, "tests on the base commit: %s", job.Commands[0].Display)
	err = w.superviseStrictly(ctx, job, tree, func() error { return w.run(ctx, job, tree, job.Commands[0]) })
	if errors.Is(err, process.ErrNotRun) {
		return needsPerson(err)
	} else if _, failed := errors.AsType[*commandError](err); failed {
		return needsPerson(fmt.Errorf("the tests already fail on the base commit %.12s, so no gate could tell good work from bad. "+
			"If the task is to mend them, pass --fix-base. A run keeps its base: commit any other repair on its branch, or start a new run.\n%w", job.Start.Commit, err))
	}
	return err
}
