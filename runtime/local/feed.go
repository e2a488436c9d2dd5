package local

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/conductor/conductor/runtime/relay"
	"github.com/conductor/conductor/runtime/store"
)

// RemoteRuns lists the runs that workers have been given in a project, oldest first.
func (e *Engine) RemoteRuns(ctx context.Context, site store.Site) ([]string, error) {
	tips, err := e.tipsAt(ctx, site)
	return slices.Sorted(maps.Keys(tips)), err
}

func (e *Engine) tipsAt(ctx context.Context, site store.Site) (map[string]string, error) {
	remote, err := e.remoteAt(ctx, site, "")
	if err != nil {
		return nil, err
	}
	return relay.Tips(ctx, remote)
}

// Fetch makes a mirror of a run that another machine began.
func (e *Engine) Fetch(ctx context.Context, id string, site store.Site) error {
	if err := checkID(id); err != nil {
		return err
	}
	hold, err := e.Store.Draft(ctx, id)
	if err != nil {
		return err
	}
	l, err := e.newLink(ctx, id, &store.Mirror{Site: site})
	if err == nil {
		err = l.pull(ctx, hold)
	}
	if err != nil {
		err = errors.Join(err, hold.Delete())
	}
	return errors.Join(err, hold.Release())
}

// Refresh brings a mirror up to date, with its branches and views. It leaves any other run alone.
func (e *Engine) Refresh(ctx context.Context, id string) error {
	feed, err := e.Feed(ctx, id)
	if feed == nil {
		return err
	}
	if err := feed.pull(ctx); err != nil || feed.link.mirror.Shown == feed.link.mirror.Tip {
		return err
	}
	session, err := e.holdMirror(ctx, id, feed.link)
	if err == nil {
		_, err = session.Close(ctx)
	}
	return err
}

// fetchLatest makes mirrors of those of a project's latest runs that have none here.
func (e *Engine) fetchLatest(ctx context.Context, site store.Site) error {
	const latest = 50
	ids, err := e.RemoteRuns(ctx, site)
	known, _, listErr := e.Store.IDs()
	for _, id := range ids[max(0, len(ids)-latest):] {
		if listErr == nil && !slices.Contains(known, id) {
			err = errors.Join(err, e.Fetch(ctx, id, site))
		}
	}
	return errors.Join(err, listErr)
}

// RefreshAll is Refresh for every run, with one request for all that have not changed.
// Unless site is nil, it first takes in that project's latest runs.
func (e *Engine) RefreshAll(ctx context.Context, site *store.Site) (err error) {
	if site != nil {
		err = e.fetchLatest(ctx, *site)
	}
	ids, _, listErr := e.Store.IDs()
	err = errors.Join(err, listErr)
	tips := map[string]map[string]string{}
	for _, id := range ids {
		mirror, _ := e.Store.Mirror(id) // reading the run reports it
		if mirror == nil {
			continue
		}
		if tips[mirror.Project] == nil {
			found, err := e.tipsAt(ctx, mirror.Site)
			if tips[mirror.Project] = found; err != nil {
				return err
			}
		}
		if tip := tips[mirror.Project][id]; tip != "" && tip != mirror.Shown {
			err = errors.Join(err, e.Refresh(ctx, id))
		}
	}
	return err
}

// Feed keeps a mirror's journal and logs up to date, for one who follows it.
type Feed struct {
	link *link
	id   string
	// heard is when the run last moved, reached when the remote last answered, and asked when it was last asked.
	heard, reached, asked time.Time
}

// Feed returns nil for a run of this machine's own.
func (e *Engine) Feed(ctx context.Context, id string) (*Feed, error) {
	mirror, err := e.Store.Mirror(id)
	if mirror == nil {
		return nil, err
	}
	l, err := e.newLink(ctx, id, mirror)
	if err != nil {
		return nil, err
	}
	return &Feed{link: l, id: id, heard: time.Now(), reached: time.Now()}, nil
}

// Project is that of the run's site.
func (f *Feed) Project() string { return f.link.mirror.Project }

// Quiet is how long the run has not moved for.
func (f *Feed) Quiet() time.Duration { return time.Since(f.heard) }

// Poll may be called often. It asks the remote the more seldom the longer the run is
// quiet, and bears with a short outage.
func (f *Feed) Poll(ctx context.Context) error {
	const longestPause = 5 * time.Second
	if time.Since(f.asked) < min(f.Quiet()/4, longestPause) {
		return nil
	}
	before := f.link.mirror.Tip
	err := f.pull(ctx)
	if f.asked = time.Now(); f.link.mirror.Tip != before {
		f.heard = f.asked
	}
	if err == nil {
		f.reached = f.asked
	} else if time.Since(f.reached) > time.Minute {
		return fmt.Errorf("%w\nThe workers may still be going on", err)
	}
	return nil
}

func (f *Feed) pull(ctx context.Context) error {
	hold, err := f.link.engine.Store.Hold(ctx, f.id, mirrorPatience)
	if err != nil {
		return err
	}
	return errors.Join(f.link.pull(ctx, hold), hold.Release())
}
