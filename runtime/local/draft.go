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
	order Order
	// baseTested spares the run a second test of its first repository's base.
	baseTested bool
	// link is set if the run is for workers.
	link   *link
	claims []claim
}

// Draft refuses an order whose repositories cannot be worked in.
func (e *Engine) Draft(ctx context.Context, order Order) (*Draft, error) {
	return e.draft(ctx, store.NewID(time.Now()), order)
}

func (e *Engine) draft(ctx context.Context, id string, order Order) (*Draft, error) {
	if err := e.checkPlace(order.Place, order.Plan); err != nil {
		return nil, err
	}
	e.discardDeadDrafts(ctx, order)
	hold, err := e.Store.Draft(ctx, id)
	if err != nil {
		return nil, err
	}
	draft := &Draft{order: order}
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
		if err = errors.Join(err, process.Sweep(e.owner(id))); err == nil {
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
	for _, word := range words().FindAllString(strings.ToLower(d.order.Pin.Title()), longest) {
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
	if d.link != nil { // the worker that is first asked does
		return nil
	}
	repo, base := d.order.Plan.Repo, d.order.Pin.Base
	job := machine.Job{Node: &compiler.Node{ID: machine.PrepareNode}, Work: machine.Prepare, Attempt: 1, Repo: repo, Base: base, Start: base}
	if repo.Test != nil && !d.order.FixBase && !d.baseTested {
		test, err := machine.Evaluate("test", repo.Test, nil)
		job.Commands, job.Err = []machine.Command{test}, err
	}
	if failure := d.newWorker(ctx, d.home, d.order.Plan, d.order.Pin, true).Do(ctx, job).Failure; failure != nil {
		return errors.New(failure.Message)
	}
	d.baseTested = true
	return nil
}

// Shape asks an agent to turn the task into a contract, and adds the cost to the pin.
func (d *Draft) Shape(ctx context.Context, shaper *compiler.Agent, answers []string, budget machine.Budget) (brief.Shaped, error) {
	if d.link != nil {
		q := &question{Shape: true, Answers: answers, Budget: budget}
		err := d.askWorker(ctx, shaper, q)
		return q.Shaped, err
	}
	return d.newWorker(ctx, d.home, d.order.Plan, d.order.Pin, true).Shape(ctx, shaper, answers, &d.order.Pin.Shaping, budget)
}

// Classify asks the classifier agent, and sets the pin's classification.
func (d *Draft) Classify(ctx context.Context, given compiler.Signals, budget machine.Budget) error {
	if d.link != nil {
		return d.askWorker(ctx, d.order.Plan.Classifier, &question{Given: given, Budget: budget})
	}
	return d.newWorker(ctx, d.home, d.order.Plan, d.order.Pin, true).Classify(ctx, d.order.Pin, given, budget)
}

// Begin records the run. Nothing of its plan has run yet.
func (d *Draft) Begin(ctx context.Context) (*Session, error) {
	run, err := d.hold.Begin(machine.Event{
		Type: machine.RunStarted, Time: time.Now().UTC(), Pin: d.order.Pin, Place: &d.order.Place,
		Run: &machine.Identity{ID: d.ID(), Branch: d.Branch()}, SkipBaseTest: d.order.FixBase, BaseTested: d.baseTested,
	})
	if err != nil {
		return nil, fmt.Errorf("record the run: %w", err)
	} else if d.link != nil {
		return d.release(ctx, run)
	}
	return &Session{bench: d.bench, run: run}, nil
}

// Discard removes every trace of the draft.
func (d *Draft) Discard() error {
	return errors.Join(d.removeWorktrees(), d.hold.Delete(), d.hold.Release())
}

// Abandon is Discard, but keeps any logs until a later draft clears them away.
func (d *Draft) Abandon() error {
	if logs, _ := os.ReadDir(d.engine.Store.LogDir(d.ID())); len(logs) == 0 {
		return d.Discard()
	}
	return errors.Join(d.removeWorktrees(), d.hold.Release())
}
