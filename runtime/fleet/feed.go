package fleet

import (
	"context"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"github.com/conductor/conductor/runtime/machine"
)

// Feed keeps a mirror's journal and logs up to date, for one who follows it.
type Feed struct {
	link *link
	id   string
	// heard is when the run last moved, reached when the remote last answered, and asked when it was last asked.
	heard, reached, asked time.Time
	// took is how long that request took.
	took time.Duration
	// ended is set when the run's workflow has, until the remote is next asked.
	ended atomic.Bool
	// checked is when the cluster was last asked for trouble.
	checked time.Time
}

// Feed returns nil for a run of this machine's own. The mirror is taken to be fresh.
func (c *Client) Feed(ctx context.Context, id string) (*Feed, error) {
	l, err := c.linkOf(ctx, id)
	if l == nil || err != nil {
		return nil, err
	}
	now := time.Now()
	feed := &Feed{link: l, id: id, heard: now, reached: now, asked: now}
	if c.Cluster != nil && l.Driven() {
		go func() {
			c.Cluster.Await(ctx, id)
			feed.ended.Store(true)
		}()
	}
	return feed, nil
}

// Poll may be called often, with the run as it stands. Where the client has a cluster, it
// also says why a run which has long been quiet cannot go on.
func (f *Feed) Poll(ctx context.Context, state *machine.State) error {
	const longQuiet = 5 * time.Second
	cluster := f.link.client.Cluster
	if err := f.pullIfDue(ctx); err != nil || cluster == nil || min(time.Since(f.heard), time.Since(f.checked)) < longQuiet {
		return err
	}
	f.checked = time.Now()
	return cluster.Trouble(ctx, f.link.mirror.Project, f.id, awaitedExecutors(state))
}

// pullIfDue asks the remote the more seldom the slower that is and the longer the run is
// quiet, but at once when the workflow ends. It bears with a short outage.
func (f *Feed) pullIfDue(ctx context.Context) error {
	const shortestPause, longestPause = time.Second, 5 * time.Second
	pause := min(max(shortestPause, 10*f.took, time.Since(f.heard)/4), longestPause)
	if !f.ended.Swap(false) && time.Since(f.asked) < pause {
		return nil
	}
	before, began := f.link.mirror.Tip, time.Now()
	err := f.link.refresh(ctx, f.id)
	if f.asked, f.took = time.Now(), time.Since(began); f.link.mirror.Tip != before {
		f.heard = f.asked
	}
	if err == nil {
		f.reached = f.asked
	} else if time.Since(f.reached) > time.Minute {
		return fmt.Errorf("%w\nThe workers may still be going on", err)
	}
	return nil
}

// Obstacle says what keeps a mirror's run from going on just now, if anything. It needs a cluster.
func (c *Client) Obstacle(ctx context.Context, state *machine.State) error {
	mirror, err := c.Store.Mirror(state.ID)
	if mirror == nil {
		return err
	}
	return c.Cluster.Obstacle(ctx, mirror.Project, state.ID, awaitedExecutors(state))
}

func awaitedExecutors(state *machine.State) (executors []string) {
	for node := range state.EveryNode() {
		if node.Status == machine.Running && node.Work.CallsModel() && !slices.Contains(executors, node.Executor) {
			executors = append(executors, node.Executor)
		}
	}
	return executors
}
