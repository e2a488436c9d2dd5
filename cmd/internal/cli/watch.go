package cli

import (
	"context"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/conductor/conductor/cmd/internal/view"
	"github.com/conductor/conductor/runtime/activity"
	"github.com/conductor/conductor/runtime/audit"
	"github.com/conductor/conductor/runtime/local"
	"github.com/conductor/conductor/runtime/machine"
	"github.com/conductor/conductor/runtime/store"
)

// watchInterval is how often a watcher looks at the journal.
const watchInterval = 200 * time.Millisecond

// liveView shows a run as it goes. Clear ends it.
type liveView interface {
	local.Observer
	Clear()
}

// liveView is for people or, under --json, for programs.
func (a *app) liveView(to *view.Printer, runs *store.Store, id string, entriesOf func(machine.Event, *machine.State) []audit.Entry) liveView {
	actionOf := func(node *machine.Node) activity.Action { return activity.Latest(runs, id, node) }
	if a.json {
		return &view.Events{Printer: to, EntriesOf: entriesOf, ActionOf: actionOf}
	}
	return &view.Progress{Printer: to, ActionOf: actionOf}
}

// watch tells a run's story from its start, until no process holds the run. It
// changes nothing, so a signal ends only the watching.
func (a *app) watch(ctx context.Context) error {
	w, id, err := a.findRun(ctx)
	if err != nil {
		return err
	}
	a.connectToLook(ctx, w, id)
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second signal ends even a watcher whose pipe is full
	run, err := a.follow(ctx, w, id, a.out, 0)
	if err != nil {
		return err
	} else if run.Driven {
		a.exitCode = exitInterrupted
		a.log.Textf("\nThe run goes on. To watch it again: conductor status --run %s --watch", id)
		return nil
	}
	stop()
	ctx = context.WithoutCancel(ctx)
	a.refresh(ctx, w, id)                       // a mirror's branches move only now
	repo, _ := w.repoAt(ctx, run.Place.RepoDir) // the records can be read without it
	status := w.Describe(ctx, run, repo)
	if a.exitCode = exitCodeOf(status); a.json {
		noteDrift(status, run.State)
		return view.LastEvent(a.out, status)
	}
	a.out.Textf("")
	return a.showRun(status, run.State, false)
}

// follow shows a run's events after the first few. It returns the run once it is not
// driven, or as it was when ctx ended.
func (a *app) follow(ctx context.Context, w *workplace, id string, to *view.Printer, shown int) (*store.Snapshot, error) {
	var (
		trail   audit.Trail
		entries []audit.Entry
	)
	live := a.liveView(to, w.Store, id, func(machine.Event, *machine.State) []audit.Entry { return entries })
	defer live.Clear()
	follower := w.Store.Follow(id, func(event machine.Event, state *machine.State) {
		if event.Type == machine.RunStarted { // the follower may start again
			trail = audit.Trail{}
		}
		if entries = trail.Follow(event, state); state.Events > shown {
			live.Event(event, state)
		}
	})
	keepUp, err := keeperOf(ctx, w, id)
	for err == nil {
		var run *store.Snapshot
		if run, _, err = follower.Poll(); err != nil || !run.Driven {
			return run, err
		}
		live.Flush(run.State)
		select {
		case <-time.After(watchInterval):
			err = keepUp(run.State)
		case <-ctx.Done():
		}
		if ctx.Err() != nil {
			return run, nil
		}
	}
	return nil, err
}
