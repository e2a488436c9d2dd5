package fleet

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/conductor/conductor/compiler"
	"github.com/conductor/conductor/runtime/git"
	"github.com/conductor/conductor/runtime/local"
	"github.com/conductor/conductor/runtime/relay"
	"github.com/conductor/conductor/runtime/store"
)

// Draft is one whose run is for workers. They have the executors, the tokens and the
// tools, so it checks and asks nothing here.
type Draft struct {
	*local.Draft
	link   *link
	claims []claim
}

// ForWorkers refuses a draft whose run could not be carried to them.
func (c *Client) ForWorkers(ctx context.Context, draft *local.Draft, site store.Site) (*Draft, error) {
	l, err := c.newLink(ctx, draft.ID(), &store.Mirror{Site: site})
	if err != nil {
		return nil, err
	}
	for _, name := range slices.Sorted(maps.Keys(l.remotes)) {
		repo := l.remotes[name].Repo
		_, base := draft.Order.Pin.BaseOf(name)
		if err := repo.RefuseLFS(ctx, base.Commit); err != nil {
			return nil, fmt.Errorf("%s: %w", repo.Dir, err)
		}
	}
	if err := l.CheckPush(ctx, draft.Order.Pin.Base.Commit); err != nil {
		return nil, fmt.Errorf("a run reaches its workers through the remote, which takes no push: %s", draft.Redact(err))
	}
	return &Draft{Draft: draft, link: l}, nil
}

// CheckExecutors makes sure that some worker has each.
func (d *Draft) CheckExecutors(ctx context.Context, executors ...*compiler.Executor) error {
	return d.link.client.Cluster.Check(ctx, d.link.mirror.Project, namesOf(executors))
}

// CheckContainers leaves them to the workers.
func (*Draft) CheckContainers(context.Context) error { return nil }

// CheckOutlets makes sure that the base of each pull request is pushed.
func (d *Draft) CheckOutlets(ctx context.Context) error {
	for _, name := range slices.Sorted(maps.Keys(d.link.remotes)) {
		if err := d.CheckPushed(ctx, name, d.link.remotes[name]); err != nil {
			return err
		}
	}
	return nil
}

// TryBase leaves that to the worker that is first asked.
func (*Draft) TryBase(context.Context) error { return nil }

// Begin puts the run on the remote, and makes its folder a mirror.
func (d *Draft) Begin(ctx context.Context) (*local.Session, error) {
	run, err := d.Record()
	if err != nil {
		return nil, err
	}
	first, l := &relay.Parcel{Origin: &d.Order.Place, Logs: d.link.client.earlyLogs(d.ID())}, d.link
	records, err := os.ReadFile(filepath.Join(run.Dir, store.JournalFile))
	if first.Records, err = records, errors.Join(err, run.Close()); err == nil {
		first.Packs, err = d.packBases(ctx)
	}
	if err == nil {
		l.mirror.Tip, err = l.Append(ctx, "", first, nil)
	}
	if err == nil {
		err = d.takeClaims(ctx)
	}
	if err != nil { // it is a draft again
		return nil, errors.Join(errors.New(d.Redact(err)), os.Remove(filepath.Join(run.Dir, store.JournalFile)))
	}
	if err := d.Hold().SetMirror(l.mirror); err != nil {
		return nil, err
	}
	return l.openMirror(ctx, d.Hold())
}

// packBases returns what workers lack of the bases: the commits that are not pushed.
func (d *Draft) packBases(ctx context.Context) (packs []relay.Pack, err error) {
	for _, name := range slices.Sorted(maps.Keys(d.link.remotes)) {
		_, base := d.Order.Pin.BaseOf(name)
		published, err := d.link.remotes[name].Published(ctx, base.Commit)
		if err != nil {
			return nil, err
		}
		pack, err := d.link.pack(ctx, name, git.RunRefs(d.ID())+"base", base.Commit, published...)
		if packs = append(packs, pack); err != nil {
			return nil, err
		}
	}
	return packs, nil
}
