package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/conductor/conductor/cmd/internal/project"
	"github.com/conductor/conductor/runtime/fleet"
	"github.com/conductor/conductor/runtime/git"
	"github.com/conductor/conductor/runtime/local"
	"github.com/conductor/conductor/runtime/machine"
	"github.com/conductor/conductor/runtime/relay"
	"github.com/conductor/conductor/runtime/secret"
	"github.com/conductor/conductor/runtime/store"
	"github.com/conductor/conductor/stdlib/forge"
)

// mostParallel keeps a workflow well inside Temporal's limits on activities and payloads.
const mostParallel = 500

// siteOf names a policy's project by the remotes of its repositories.
func (w *workplace) siteOf(ctx context.Context, policy *project.Policy) (site store.Site, err error) {
	if site.Place, _, err = w.locate(ctx, policy); err != nil {
		return site, err
	}
	site.Remotes = map[string]store.Remote{}
	var addresses []string
	for i, route := range policy.Routes(ctx) {
		planned, name := policy.Plan.Repos[i], ""
		if i > 0 {
			name = planned.Name
		}
		dir := site.Place.DirOf(name)
		url := git.RemoteURL(ctx, dir, planned.Delivery.Remote)
		if url == "" {
			return site, fmt.Errorf("workers share a repository through its remote, and %s has no remote %s", dir, planned.Delivery.Remote)
		}
		site.Remotes[name] = store.Remote{Name: planned.Delivery.Remote, Destination: route.Destination}
		addresses = append(addresses, forge.Address(url, dir))
	}
	site.Project = strings.Join(addresses, " and ")
	return site, nil
}

// refresh brings a run up to date if it is a mirror. If that fails, the run can still be
// read as it last was, but not changed.
func (a *app) refresh(ctx context.Context, w *workplace, id string) {
	if a.temporal.stale = w.Refresh(ctx, id); a.temporal.stale != nil && ctx.Err() == nil {
		a.log.Warnf("Run %s is shown as it last was here: %v", id, a.temporal.stale)
	}
}

func (a *app) siteHere(ctx context.Context, w *workplace) (store.Site, error) {
	policy, err := a.loadPolicy()
	if err != nil {
		return store.Site{}, err
	}
	return w.siteOf(ctx, policy)
}

// fetchNamed makes a mirror of the run that --run names, if another machine gave it to
// workers. It asks the remote only for those who have the key.
func (a *app) fetchNamed(ctx context.Context, w *workplace) error {
	if a.runID == "" || os.Getenv(relay.KeyVariable) == "" {
		return nil
	}
	if known, _, _ := w.Store.IDs(); slices.ContainsFunc(known, func(id string) bool { return strings.HasSuffix(id, a.runID) }) {
		return nil // it names several here
	}
	site, err := a.siteHere(ctx, w)
	if err != nil {
		return err
	}
	ids, err := w.RemoteRuns(ctx, site)
	ids = slices.DeleteFunc(ids, func(id string) bool { return !strings.HasSuffix(id, a.runID) })
	if len(ids) > 1 {
		return fmt.Errorf("%q could be any of %s", a.runID, strings.Join(ids, ", "))
	} else if len(ids) == 0 {
		return err
	}
	return w.Fetch(ctx, ids[0], site)
}

const fetchUsage = "also take in the latest runs that others have given to workers on Temporal"

// refreshAll brings the mirrors up to date and, with fetch, takes in the project's latest runs.
func (a *app) refreshAll(ctx context.Context, w *workplace, fetch bool) (site *store.Site, err error) {
	if fetch {
		if _, err := secret.ReadSharedKey(relay.KeyVariable); err != nil {
			return nil, err
		}
		found, err := a.siteHere(ctx, w)
		if err != nil {
			return nil, err
		}
		site = &found
	}
	if err := w.RefreshAll(ctx, site); err != nil {
		a.log.Warnf("Runs on Temporal are shown as they last were here: %v", err)
	}
	return site, nil
}

// keepFresh refreshes the mirrors until ctx ends and, unless site is nil, takes in its new runs.
// Behind is set while that fails, or hangs.
func keepFresh(ctx context.Context, w *workplace, site *store.Site, behind *atomic.Bool) {
	const pause, tooLong = 3 * time.Second, 30 * time.Second
	told := ""
	for {
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return
		}
		hanging := time.AfterFunc(tooLong, func() { behind.Store(true) })
		err := w.RefreshAll(ctx, site)
		hanging.Stop()
		if behind.Store(err != nil); err != nil && err.Error() != told {
			told = err.Error()
			w.Log.Warn("runs on Temporal are shown as they last were here", "error", err)
		}
	}
}

// dispatch is Session.Drive for a run that workers drive. It ends the session and, unless
// it is to detach, returns another once they have stopped.
func (a *app) dispatch(ctx context.Context, w *workplace, session *local.Session, opts driving) (*local.Session, error) {
	id, shown, parallelism := session.State().ID, session.State().Events, 0
	if opts.parallelismFlag.Changed {
		parallelism = min(opts.parallelism, mostParallel)
	}
	if err := errors.Join(fleet.MirrorOf(session).Dispatch(ctx, parallelism), session.Abandon()); err != nil {
		return nil, err
	}
	if opts.detach {
		run, err := w.Store.Read(id, nil)
		if err != nil {
			return nil, err
		}
		return nil, a.showDetached(w.Describe(ctx, run, nil))
	}
	_, err := a.follow(ctx, w, id, a.log, shown)
	if !a.json {
		a.log.Textf("")
	}
	if ctx.Err() != nil {
		return nil, fmt.Errorf("the run goes on without this terminal; follow it again with: conductor resume --run %s", id)
	} else if err != nil {
		return nil, fmt.Errorf("%w\nThe run is saved. See how it stands with: conductor status --run %s", err, id)
	}
	return w.Open(ctx, id, store.Glance)
}

// keeperOf returns what keeps a mirror up to date while it is followed.
func keeperOf(ctx context.Context, w *workplace, id string) (func(*machine.State) error, error) {
	feed, err := w.Feed(ctx, id)
	if feed == nil {
		return func(*machine.State) error { return nil }, err
	}
	return func(state *machine.State) error { return feed.Poll(ctx, state) }, nil
}

// warnIfStuck asks Temporal about a run that has been quiet for a while, since the remote
// cannot tell whether its workers are still there.
func (a *app) warnIfStuck(ctx context.Context, w *workplace, state *machine.State) {
	const quiet, patience = 10 * time.Second, 5 * time.Second
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	if time.Since(state.Updated) < quiet || !a.connectToLook(ctx, w, state.ID) {
		return
	}
	if err := w.Obstacle(ctx, state); err != nil {
		a.log.Warnf("Run %s may not be going on: %v", state.ID, err)
	}
}
