package local

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/conductor/conductor/runtime/git"
	"github.com/conductor/conductor/runtime/machine"
	"github.com/conductor/conductor/runtime/relay"
	"github.com/conductor/conductor/runtime/store"
)

// A person's side of a run that workers drive.

// mirrorPatience outwaits another command's pull or decision.
const mirrorPatience = 2 * time.Minute

// MoveTo makes the draft one for workers, if its run could be carried to them. They then
// have the executors, and try the base.
func (d *Draft) MoveTo(ctx context.Context, site store.Site) (err error) {
	for _, depot := range d.depots {
		_, base := d.order.Pin.BaseOf(depot.name)
		if err := depot.repo.RefuseLFS(ctx, base.Commit); err != nil {
			return fmt.Errorf("%s: %w", depot.repo.Dir, err)
		}
	}
	if d.link, err = d.engine.newLink(ctx, d.ID(), &store.Mirror{Site: site}); err != nil {
		return err
	}
	if err := d.link.CheckPush(ctx, d.order.Pin.Base.Commit); err != nil {
		return fmt.Errorf("a run reaches its workers through the remote, which takes no push: %s", d.secrets.String(err.Error()))
	}
	return nil
}

// packBases returns what workers lack of the bases: the commits that are not pushed.
func (d *Draft) packBases(ctx context.Context) (packs []relay.Pack, err error) {
	for _, depot := range d.depots {
		_, base := d.order.Pin.BaseOf(depot.name)
		published, err := d.link.remotes[depot.name].Published(ctx, base.Commit)
		if err != nil {
			return nil, err
		}
		pack, err := depot.pack(ctx, git.RunRefs(d.ID())+"base", base.Commit, published...)
		if packs = append(packs, pack); err != nil {
			return nil, err
		}
	}
	return packs, nil
}

// release puts a run that has just begun on the remote, and makes its folder a mirror.
func (d *Draft) release(ctx context.Context, run *store.Run) (*Session, error) {
	first, l := &relay.Parcel{Origin: &d.place, Logs: d.logs()}, d.link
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
		return nil, errors.Join(errors.New(d.secrets.String(err.Error())), os.Remove(filepath.Join(run.Dir, store.JournalFile)))
	}
	if err := d.hold.SetMirror(l.mirror); err != nil {
		return nil, err
	}
	return d.engine.openMirror(ctx, d.hold, l)
}

func (e *Engine) holdMirror(ctx context.Context, id string, l *link) (session *Session, err error) {
	hold, err := e.Store.Hold(ctx, id, mirrorPatience)
	if err != nil {
		return nil, err
	}
	if err = l.reread(hold); err == nil {
		session, err = e.openMirror(ctx, hold, l)
	}
	if err != nil {
		return nil, errors.Join(err, hold.Release())
	}
	return session, nil
}

func (s *Session) markShown() error {
	if s.link == nil || s.behind || s.link.mirror.Shown == s.link.mirror.Tip {
		return nil
	}
	s.link.mirror.Shown = s.link.mirror.Tip
	return s.hold.SetMirror(s.link.mirror)
}

// openMirror takes the folder as it is. What the session commits goes to the workers.
func (e *Engine) openMirror(ctx context.Context, hold *store.Hold, l *link) (s *Session, err error) {
	s = &Session{link: l}
	if s.run, err = hold.OpenMirror(l.mirror, func(events ...machine.Event) error { return s.submit(ctx, events) }); err != nil {
		return nil, err
	}
	if err = s.run.CatchUp(nil); err == nil {
		s.bench, err = e.newBench(ctx, hold, l.mirror.Place, s.State().Plan.Repos, nil)
	}
	if err != nil {
		return nil, errors.Join(err, s.run.Close())
	}
	s.behind = l.mirror.Shown != l.mirror.Tip && !s.placeBranches(ctx)
	return s, nil
}

// Mirror returns nil for a run that this machine drives.
func (s *Session) Mirror() *store.Mirror {
	if s.link == nil {
		return nil
	}
	return s.link.mirror
}

// Dispatch has the workers record what is staged, and go on with the run. A parallelism
// of 0 leaves that of a run under way as it is.
func (s *Session) Dispatch(ctx context.Context, parallelism int) error {
	s.parallelism = parallelism
	if s.run.Committed < s.State().Events {
		return s.commit(ctx)
	} else if s.isOver() {
		return nil
	}
	return s.order(ctx, relay.Order{})
}

func (s *Session) submit(ctx context.Context, events []machine.Event) error {
	if len(events) == 0 {
		return nil
	}
	decision := &relay.Parcel{Events: events, Seen: s.run.Committed}
	for _, work := range s.edited {
		_, base := s.State().Pin.BaseOf(work.repo)
		pack, err := s.depotOf(work.repo).pack(ctx, work.name, work.commit, base)
		if decision.Packs = append(decision.Packs, pack); err != nil {
			return err
		}
	}
	envelope, err := s.link.Send(ctx, "decision-"+rand.Text(), decision, false)
	if err != nil {
		return err
	}
	return s.order(ctx, relay.Order{Decision: &envelope})
}

// order leaves the folder as the order has made it, and the state as it was.
func (s *Session) order(ctx context.Context, order relay.Order) error {
	if s.engine.Cluster == nil {
		return fmt.Errorf("run %s is on Temporal, and this command cannot change it", s.hold.ID)
	}
	order.RunID, order.Known, order.Parallelism = s.hold.ID, s.run.Committed, s.parallelism
	if err := s.engine.Cluster.Order(ctx, s.link.mirror.Project, order); err != nil {
		return err
	}
	s.behind = true
	return s.link.pull(ctx, s.hold)
}

// halt returns once the workers have saved the run's work and stopped.
func (s *Session) halt(ctx context.Context) error {
	if err := s.order(ctx, relay.Order{Halt: true}); err != nil {
		return err
	}
	return s.run.CatchUp(nil)
}
