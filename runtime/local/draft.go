package local

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/conductor/conductor/compiler"
	"github.com/conductor/conductor/lang/lazy"
	"github.com/conductor/conductor/runtime/brief"
	"github.com/conductor/conductor/runtime/git"
	"github.com/conductor/conductor/runtime/machine"
	"github.com/conductor/conductor/runtime/process"
	"github.com/conductor/conductor/runtime/store"
)

// Order is what a person asks for.
type Order struct {
	Plan *compiler.Plan
	// Pin has the task, the bases and the destinations. The caller completes it
	// before Begin.
	Pin   *machine.Pin
	Place machine.Place
	// Home is the first repository.
	Home *git.Repo
	// FixBase says that the base commit's tests need not pass.
	FixBase bool
}

// Draft is a run that has an id and may have a worktree, but has not begun. It
// ends with Begin, Discard or Abandon.
type Draft struct {
	*bench
	Order Order
	// BaseTested spares the run a second test of its first repository's base.
	BaseTested bool
}

// Draft refuses an order whose repositories cannot be worked in.
func (e *Engine) Draft(ctx context.Context, order Order) (*Draft, error) {
	return e.DraftAs(ctx, store.NewID(time.Now()), order)
}

// DraftAs is Draft for a run that has its id already.
func (e *Engine) DraftAs(ctx context.Context, id string, order Order) (*Draft, error) {
	if err := e.checkPlace(order.Place, order.Plan); err != nil {
		return nil, err
	}
	e.discardDeadDrafts(ctx, order)
	hold, err := e.Store.Draft(ctx, id)
	if err != nil {
		return nil, err
	}
	draft := &Draft{Order: order}
	if draft.bench, err = e.newBench(ctx, hold, order.Place, order.Plan.Repos, order.Home); err == nil {
		err = draft.checkRepositories(ctx)
	}
	if err != nil {
		return nil, errors.Join(err, hold.Delete(), hold.Release())
	}
	return draft, nil
}

// discardDeadDrafts clears up after processes that died before their run began.
// No step ran in those, so there is no work to save.
func (e *Engine) discardDeadDrafts(ctx context.Context, order Order) {
	_, drafts, _ := e.Store.IDs()
	for _, id := range drafts {
		if id > store.NewID(time.Now().Add(-time.Hour)) {
			continue // its process may not hold it yet, or a person may be reading its logs
		}
		hold, err := e.Store.Draft(ctx, id)
		if err != nil {
			continue
		}
		b, err := e.newBench(ctx, hold, machine.Place{RepoDir: order.Place.RepoDir}, nil, nil)
		if err = errors.Join(err, process.Sweep(e.Owner(id))); err == nil {
			err = (&Draft{bench: b}).Discard()
		}
		if err != nil {
			e.Log.Warn("cannot clear up a run that never began", "run", id, "error", err)
		}
	}
}

// ID is the id that the run will have.
func (d *Draft) ID() string { return d.hold.ID }

var words = lazy.Regexp(`[a-z0-9]+`)

// Branch is the run's own, named after the first words of its task.
func (d *Draft) Branch() string {
	const longest = 32
	name := ""
	for _, word := range words().FindAllString(strings.ToLower(d.Order.Pin.Title()), longest) {
		if len(name)+len(word) > longest {
			break
		}
		if word != "a" && word != "an" && word != "the" {
			name += word + "-"
		}
	}
	return git.RunBranches(d.ID()) + cmp.Or(strings.TrimSuffix(name, "-"), "task")
}

// TryBase sets up a worktree and tests the base commit, as the run would. It comes
// before any agent that is asked ahead of the run, since those cost money too.
func (d *Draft) TryBase(ctx context.Context) error {
	repo, base := d.Order.Plan.Repo, d.Order.Pin.Base
	job := machine.Job{Node: &compiler.Node{ID: machine.PrepareNode}, Work: machine.Prepare, Attempt: 1, Repo: repo, Base: base, Start: base}
	if repo.Test != nil && !d.Order.FixBase && !d.BaseTested {
		test, err := machine.Evaluate("test", repo.Test, nil)
		job.Commands, job.Err = []machine.Command{test}, err
	}
	if failure := d.newWorker(ctx, d.home, d.Order.Plan, d.Order.Pin, true).Do(ctx, job).Failure; failure != nil {
		return errors.New(failure.Message)
	}
	d.BaseTested = true
	return nil
}

// Shape asks an agent to turn the task into a contract, and adds the cost to the pin.
func (d *Draft) Shape(ctx context.Context, shaper *compiler.Agent, answers []string, budget machine.Budget) (brief.Shaped, error) {
	return d.newWorker(ctx, d.home, d.Order.Plan, d.Order.Pin, true).Shape(ctx, shaper, answers, &d.Order.Pin.Shaping, budget)
}

// Classify asks the classifier agent, and sets the pin's classification.
func (d *Draft) Classify(ctx context.Context, given compiler.Signals, budget machine.Budget) error {
	return d.newWorker(ctx, d.home, d.Order.Plan, d.Order.Pin, true).Classify(ctx, d.Order.Pin, given, budget)
}

// Claim is store.Claim for the draft.
func (d *Draft) Claim(_ context.Context, subject []byte, stillCounts func(id string) bool) (earlier string, err error) {
	return d.engine.Store.Claim(subject, d.ID(), stillCounts)
}

// Begin records the run, for this machine to drive. Nothing of its plan has run yet.
func (d *Draft) Begin(context.Context) (*Session, error) {
	run, err := d.Record()
	if err != nil {
		return nil, err
	}
	return ownSession(d.bench, run), nil
}

// Record writes the first event of the run's journal.
func (d *Draft) Record() (*store.Run, error) {
	run, err := d.hold.Begin(machine.Event{
		Type: machine.RunStarted, Time: time.Now().UTC(), Pin: d.Order.Pin, Place: &d.Order.Place,
		Run: &machine.Identity{ID: d.ID(), Branch: d.Branch()}, SkipBaseTest: d.Order.FixBase, BaseTested: d.BaseTested,
	})
	if err != nil {
		return nil, fmt.Errorf("record the run: %w", err)
	}
	return run, nil
}

// Discard removes every trace of the draft.
func (d *Draft) Discard() error {
	return errors.Join(d.RemoveWorktrees(), d.hold.Delete(), d.hold.Release())
}

// Abandon is Discard, but keeps any logs until a later draft clears them away.
func (d *Draft) Abandon() error {
	if logs, _ := os.ReadDir(d.engine.Store.LogDir(d.ID())); len(logs) == 0 {
		return d.Discard()
	}
	return errors.Join(d.RemoveWorktrees(), d.hold.Release())
}
