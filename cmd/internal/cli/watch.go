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
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	defer stop()
	var trail audit.Trail
	live := a.liveView(a.out, w.Store, id, func(event machine.Event, state *machine.State) []audit.Entry {
		if event.Type == machine.RunStarted { // the follower may start again
			trail = audit.Trail{}
		}
		return trail.Follow(event, state)
	})
	run, err := follow(ctx, w.Store.Follow(id, live.Event), live)
	live.Clear()
	if err != nil {
		return err
	} else if run.Driven {
		a.exitCode = exitInterrupted
		a.log.Textf("\nThe run goes on. To watch it again: conductor status --run %s --watch", id)
		return nil
	}
	stop()
	ctx = context.WithoutCancel(ctx)
	repo, _ := w.repoAt(ctx, run.Place.RepoDir) // the records can be read without it
	status := w.Describe(ctx, run, repo)
	if a.exitCode = exitCodeOf(status); a.json {
		noteDrift(status, run.State)
		return view.LastEvent(a.out, status)
	}
	a.out.Textf("")
	return a.showRun(status, run.State, false)
}

// follow returns the run once it is not driven, or as it was when ctx ended.
func follow(ctx context.Context, follower *store.Follower, live liveView) (*store.Snapshot, error) {
	for {
		run, _, err := follower.Poll()
		if err != nil || !run.Driven {
			return run, err
		}
		live.Flush(run.State)
		select {
		case <-ctx.Done():
			return run, nil
		case <-time.After(watchInterval):
		}
	}
}
