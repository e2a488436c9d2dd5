package local

import (
	"context"

	"github.com/conductor/conductor/runtime/git"
	"github.com/conductor/conductor/runtime/hook"
	"github.com/conductor/conductor/runtime/machine"
	"github.com/conductor/conductor/runtime/store"
	"github.com/conductor/conductor/runtime/worker"
)

// Keeper is all that depends on whose run a session has: this machine's own, or one that
// another driver keeps elsewhere. Events go where the session's store.Run sends them.
type Keeper interface {
	// Driven reports whether others are at work on the run while the session holds it.
	Driven() bool
	// Remote returns the one that has the pull requests of the named repository.
	Remote(ctx context.Context, repo string) (git.Remote, error)
	// BeforeExport may add to the run what should travel with it.
	BeforeExport(ctx context.Context) error
	// Shown is called once the run's views agree with the session's state.
	Shown() error
	// Failed is told what has stopped the session.
	Failed(reason string)
}

// own is the keeper of a run that this machine drives.
type own struct{ *Session }

func ownSession(b *bench, run *store.Run) *Session {
	s := &Session{bench: b, run: run}
	s.keeper = own{s}
	return s
}

func (own) Driven() bool { return false }

func (o own) Remote(ctx context.Context, repo string) (git.Remote, error) {
	outlet, err := o.outlet(ctx, o.State().Plan, o.State().Pin, o.depotOf(repo))
	if err != nil {
		return git.Remote{}, err
	}
	return outlet.Remote, nil
}

// BeforeExport takes in any edits by hand, if the run can still go on.
func (o own) BeforeExport(ctx context.Context) error {
	if o.isOver() {
		return nil
	}
	if _, err := o.TakeEdits(ctx); err != nil {
		return err
	}
	return o.Commit(ctx)
}

func (own) Shown() error { return nil }

func (o own) Failed(reason string) { o.hold.NoteFailure(reason) }

// Attach returns a session for a run of another driver's. It recovers nothing.
func (e *Engine) Attach(ctx context.Context, run *store.Run, place machine.Place, keeper Keeper) (*Session, error) {
	b, err := e.newBench(ctx, run.Hold, place, run.State.Plan.Repos, nil)
	if err != nil {
		return nil, err
	}
	return &Session{bench: b, run: run, keeper: keeper}, nil
}

// Reattach goes on, in the same worktrees, with a fresh replay of the run.
func (s *Session) Reattach(run *store.Run) { s.run = run }

// Keeper returns the session's.
func (s *Session) Keeper() Keeper { return s.keeper }

// Worker returns a new one for the jobs of the named repository, at the run's present tier.
func (s *Session) Worker(ctx context.Context, repo string) *worker.Worker {
	return s.worker(ctx, s.depotOf(repo))
}

// Hooks returns those of the run's policy.
func (s *Session) Hooks() hook.Runner { return s.hooksOf(s.State().Plan) }

// Hold is this process's on the run's folder.
func (b *bench) Hold() *store.Hold { return b.hold }

// Redact words an error without the secrets that are known here.
func (b *bench) Redact(err error) string { return b.secrets.String(err.Error()) }
