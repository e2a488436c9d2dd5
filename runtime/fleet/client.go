package fleet

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/conductor/conductor/runtime/local"
	"github.com/conductor/conductor/runtime/relay"
	"github.com/conductor/conductor/runtime/store"
)

// Client is an engine that also knows the runs which workers drive.
type Client struct {
	*local.Engine
	// Cluster is set for a process that gives orders to workers.
	Cluster Cluster
}

// Open is Engine.Open for a run of either kind.
func (c *Client) Open(ctx context.Context, id string, patience time.Duration) (*local.Session, error) {
	if l, err := c.linkOf(ctx, id); err != nil {
		return nil, err
	} else if l != nil {
		return l.holdMirror(ctx, id)
	}
	return c.Engine.Open(ctx, id, patience)
}

// Seize is Engine.Seize for a run of either kind.
func (c *Client) Seize(ctx context.Context, id string) (*local.Session, error) {
	l, err := c.linkOf(ctx, id)
	if err != nil {
		return nil, err
	} else if l == nil {
		return c.Engine.Seize(ctx, id)
	}
	session, err := l.holdMirror(ctx, id)
	if err == nil && l.Driven() {
		if err = MirrorOf(session).halt(ctx); err != nil {
			return nil, errors.Join(err, session.Abandon())
		}
	}
	return session, err
}

// linkOf returns nil for a run of this machine's own.
func (c *Client) linkOf(ctx context.Context, id string) (*link, error) {
	mirror, err := c.Store.Mirror(id)
	if mirror == nil {
		return nil, err
	}
	return c.newLink(ctx, id, mirror)
}

// RemoteRuns lists the runs that workers have been given in a project, oldest first.
func (c *Client) RemoteRuns(ctx context.Context, site store.Site) ([]string, error) {
	tips, err := c.tipsAt(ctx, site)
	return slices.Sorted(maps.Keys(tips)), err
}

func (c *Client) tipsAt(ctx context.Context, site store.Site) (map[string]string, error) {
	remote, err := c.remoteAt(ctx, site, "")
	if err != nil {
		return nil, err
	}
	return relay.Tips(ctx, remote)
}

// Fetch makes a mirror of a run that another machine began.
func (c *Client) Fetch(ctx context.Context, id string, site store.Site) error {
	if err := checkID(id); err != nil {
		return err
	}
	hold, err := c.Store.Draft(ctx, id)
	if err != nil {
		return err
	}
	l, err := c.newLink(ctx, id, &store.Mirror{Site: site})
	if err == nil {
		err = l.pull(ctx, hold)
	}
	if err != nil {
		err = errors.Join(err, hold.Delete())
	}
	return errors.Join(err, hold.Release())
}

// Refresh brings a mirror up to date, with its branches and views. It leaves any other run alone.
func (c *Client) Refresh(ctx context.Context, id string) error {
	l, err := c.linkOf(ctx, id)
	if l == nil || err != nil {
		return err
	}
	if err := l.refresh(ctx, id); err != nil || l.mirror.Shown == l.mirror.Tip {
		return err
	}
	session, err := l.holdMirror(ctx, id)
	if err == nil {
		_, err = session.Close(ctx)
	}
	return err
}

// fetchLatest makes mirrors of those of a project's latest runs that have none here.
func (c *Client) fetchLatest(ctx context.Context, site store.Site) error {
	const latest = 50
	ids, err := c.RemoteRuns(ctx, site)
	known, _, listErr := c.Store.IDs()
	for _, id := range ids[max(0, len(ids)-latest):] {
		if listErr == nil && !slices.Contains(known, id) {
			err = errors.Join(err, c.Fetch(ctx, id, site))
		}
	}
	return errors.Join(err, listErr)
}

// RefreshAll is Refresh for every run, with one request for all that have not changed.
// Unless site is nil, it first takes in that project's latest runs.
func (c *Client) RefreshAll(ctx context.Context, site *store.Site) (err error) {
	if site != nil {
		err = c.fetchLatest(ctx, *site)
	}
	ids, _, listErr := c.Store.IDs()
	err = errors.Join(err, listErr)
	tips := map[string]map[string]string{}
	for _, id := range ids {
		mirror, _ := c.Store.Mirror(id) // reading the run reports it
		if mirror == nil {
			continue
		}
		if tips[mirror.Project] == nil {
			found, err := c.tipsAt(ctx, mirror.Site)
			if tips[mirror.Project] = found; err != nil {
				return err
			}
		}
		if tip := tips[mirror.Project][id]; tip != "" && tip != mirror.Shown {
			err = errors.Join(err, c.Refresh(ctx, id))
		}
	}
	return err
}
