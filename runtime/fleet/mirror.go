package fleet

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"time"

	"github.com/conductor/conductor/runtime/local"
	"github.com/conductor/conductor/runtime/machine"
	"github.com/conductor/conductor/runtime/relay"
	"github.com/conductor/conductor/runtime/store"
)

// mirrorPatience outwaits another command's pull or decision.
const mirrorPatience = 2 * time.Minute

// Mirror is a person's copy of a run that workers drive, while a session holds it. What the
// session commits goes to the workers. It implements local.Keeper.
type Mirror struct {
	*link
	session     *local.Session
	run         *store.Run
	parallelism int
	// behind says that the views or the branches are not those of the folder's latest turn.
	behind bool
}

// MirrorOf returns nil for a session of a run that this machine drives.
func MirrorOf(session *local.Session) *Mirror {
	mirror, _ := session.Keeper().(*Mirror)
	return mirror
}

func (l *link) holdMirror(ctx context.Context, id string) (session *local.Session, err error) {
	hold, err := l.client.Store.Hold(ctx, id, mirrorPatience)
	if err != nil {
		return nil, err
	}
	if err = l.reread(hold); err == nil {
		session, err = l.openMirror(ctx, hold)
	}
	if err != nil {
		return nil, errors.Join(err, hold.Release())
	}
	return session, nil
}

// openMirror takes the folder as it is.
func (l *link) openMirror(ctx context.Context, hold *store.Hold) (_ *local.Session, err error) {
	m := &Mirror{link: l}
	if m.run, err = hold.OpenMirror(l.mirror, func(events ...machine.Event) error { return m.submit(ctx, events) }); err != nil {
		return nil, err
	}
	if err = m.run.CatchUp(nil); err == nil {
		m.session, err = l.client.Attach(ctx, m.run, l.mirror.Place, m)
	}
	if err != nil {
		return nil, errors.Join(err, m.run.Close())
	}
	m.behind = l.mirror.Shown != l.mirror.Tip && !m.session.PlaceBranches(ctx)
	return m.session, nil
}

func (m *Mirror) isOver() bool { return m.run.State.Status(false).Over() }

// Shown implements local.Keeper.
func (m *Mirror) Shown() error {
	if m.isOver() { // the record that a worker saves goes with its copy
		m.session.SaveRecord()
	}
	if m.behind || m.mirror.Shown == m.mirror.Tip {
		return nil
	}
	m.mirror.Shown = m.mirror.Tip
	return m.run.SetMirror(m.mirror)
}

// Dispatch has the workers record what is staged, and go on with the run. A parallelism
// of 0 leaves that of a run under way as it is.
func (m *Mirror) Dispatch(ctx context.Context, parallelism int) error {
	m.parallelism = parallelism
	if m.run.Committed < m.run.State.Events {
		return m.session.Commit(ctx)
	} else if m.isOver() {
		return nil
	}
	return m.order(ctx, relay.Order{})
}

func (m *Mirror) submit(ctx context.Context, events []machine.Event) error {
	if len(events) == 0 {
		return nil
	}
	decision := &relay.Parcel{Events: events, Seen: m.run.Committed}
	for _, edit := range m.session.Edits {
		_, base := m.run.State.Pin.BaseOf(edit.Repo)
		pack, err := m.pack(ctx, edit.Repo, edit.Ref, edit.Commit, base)
		if decision.Packs = append(decision.Packs, pack); err != nil {
			return err
		}
	}
	envelope, err := m.Send(ctx, "decision-"+rand.Text(), decision, false)
	if err != nil {
		return err
	}
	return m.order(ctx, relay.Order{Decision: &envelope})
}

// order leaves the folder as the order has made it, and the state as it was.
func (m *Mirror) order(ctx context.Context, order relay.Order) error {
	if m.client.Cluster == nil {
		return fmt.Errorf("run %s is on Temporal, and this command cannot change it", m.run.ID)
	}
	order.RunID, order.Known, order.Parallelism = m.run.ID, m.run.Committed, m.parallelism
	if err := m.client.Cluster.Order(ctx, m.mirror.Project, order); err != nil {
		return err
	}
	m.behind = true
	return m.pull(ctx, m.run.Hold)
}

// halt returns once the workers have saved the run's work and stopped.
func (m *Mirror) halt(ctx context.Context) error {
	if err := m.order(ctx, relay.Order{Halt: true}); err != nil {
		return err
	}
	return m.run.CatchUp(nil)
}
