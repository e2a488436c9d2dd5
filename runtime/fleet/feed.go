package fleet

import (
	"context"
	"errors"
	"fmt"
	"time"
)

// Feed keeps a mirror's journal and logs up to date, for one who follows it.
type Feed struct {
	link *link
	id   string
	// heard is when the run last moved, reached when the remote last answered, and asked when it was last asked.
	heard, reached, asked time.Time
}

// Feed returns nil for a run of this machine's own.
func (c *Client) Feed(ctx context.Context, id string) (*Feed, error) {
	l, err := c.linkOf(ctx, id)
	if l == nil || err != nil {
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
	hold, err := f.link.client.Store.Hold(ctx, f.id, mirrorPatience)
	if err != nil {
		return err
	}
	return errors.Join(f.link.pull(ctx, hold), hold.Release())
}
