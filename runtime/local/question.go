package local

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/conductor/conductor/compiler"
	"github.com/conductor/conductor/runtime/brief"
	"github.com/conductor/conductor/runtime/machine"
	"github.com/conductor/conductor/runtime/relay"
	"github.com/conductor/conductor/runtime/store"
)

// question is for an agent that is asked before a run begins. It goes to a worker, which
// has the executor's key, and comes back filled in.
type question struct {
	Pin                 *machine.Pin
	FixBase, BaseTested bool
	Budget              machine.Budget
	// Shape is false for the classifier. Answers are for the shaper, and Given for the classifier.
	Shape   bool
	Answers []string
	Given   compiler.Signals

	Shaped  brief.Shaped
	Failure string
}

// askWorker adds what was spent to the pin, even after an error.
func (d *Draft) askWorker(ctx context.Context, agent *compiler.Agent, q *question) (err error) {
	q.Pin, q.FixBase, q.BaseTested = d.order.Pin, d.order.FixBase, d.baseTested
	parcel := &relay.Parcel{Origin: &d.place}
	if parcel.Packs, err = d.packBases(ctx); err == nil {
		parcel.Question, err = json.Marshal(q)
	}
	if err != nil {
		return err
	}
	asked, err := d.link.Send(ctx, "question-"+rand.Text(), parcel, true)
	if err != nil {
		return err
	}
	ticket := relay.Ticket{RunID: d.ID(), Node: agent.Name, Executor: agent.Executor.Name, Question: asked.Name}
	answered := answerTo(ticket)
	defer d.link.Drop(ctx, asked, answered)
	if err := d.engine.Cluster.Ask(ctx, d.link.mirror.Project, ticket); err != nil {
		return err
	}
	if parcel, err = d.link.Collect(ctx, answered); err == nil {
		err = errors.Join(json.Unmarshal(parcel.Question, q), writeLogs(d.engine.Store.LogDir(d.ID()), parcel.Logs))
	}
	if d.baseTested = q.BaseTested; err == nil && q.Failure != "" {
		return errors.New(q.Failure)
	}
	return err
}

func answerTo(ticket relay.Ticket) relay.Envelope {
	return relay.Envelope{Name: ticket.Question + "-answer"}
}

// Answer puts a ticket's question to its agent, and leaves the answer on the remote.
func (h *Host) Answer(ctx context.Context, ticket relay.Ticket) (err error) {
	defer func() { err = h.redact(err) }()
	if err := checkID(ticket.RunID); err != nil {
		return err
	}
	l, err := h.Engine.newLink(ctx, ticket.RunID, &store.Mirror{Site: h.Site})
	if err != nil {
		return err
	}
	var q question
	parcel, err := l.Collect(ctx, relay.Envelope{Name: ticket.Question})
	if err == nil {
		err = errors.Join(json.Unmarshal(parcel.Question, &q), l.settle(ticket.RunID, *parcel.Origin), l.unpack(ctx, parcel.Packs), l.Forget(ctx))
	}
	if err != nil {
		return err
	}
	plan, err := h.compile(q.Pin.Sources)
	if err != nil {
		return err
	}
	draft, err := h.Engine.draft(ctx, ticket.RunID, Order{Plan: plan, Pin: q.Pin, Place: l.mirror.Place, FixBase: q.FixBase})
	if err != nil {
		return err
	}
	draft.Reveal(h.Sensitive(plan, draft.place.PolicyDir))
	if err := draft.answer(ctx, &q); err != nil {
		q.Failure = draft.secrets.String(err.Error())
	}
	answer := &relay.Parcel{Logs: draft.logs()}
	answer.Question, err = json.Marshal(q)
	if err = errors.Join(err, draft.Discard()); err != nil {
		return err
	}
	return persist(ctx, outage, func() error {
		_, err := l.Send(ctx, answerTo(ticket).Name, answer, true)
		return err
	})
}

func (d *Draft) answer(ctx context.Context, q *question) (err error) {
	if d.baseTested = q.BaseTested; !d.baseTested {
		if err := d.TryBase(ctx); err != nil {
			return err
		}
	}
	switch q.BaseTested = true; {
	case !q.Shape:
		return d.Classify(ctx, q.Given, q.Budget)
	case d.order.Plan.Shaper == nil:
		return fmt.Errorf("the policy of run %s has no shaper", d.ID())
	}
	q.Shaped, err = d.Shape(ctx, d.order.Plan.Shaper, q.Answers, q.Budget)
	return err
}

// logs returns those of the agents that were asked before the run began.
func (b *bench) logs() []relay.Log {
	paths, _ := filepath.Glob(filepath.Join(b.engine.Store.LogDir(b.hold.ID), "*")) // with no match, none was
	return readLogs(paths...)
}
