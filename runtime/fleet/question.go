package fleet

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/conductor/conductor/compiler"
	"github.com/conductor/conductor/runtime/brief"
	"github.com/conductor/conductor/runtime/local"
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

// Shape has a worker ask the shaper.
func (d *Draft) Shape(ctx context.Context, shaper *compiler.Agent, answers []string, budget machine.Budget) (brief.Shaped, error) {
	q := &question{Shape: true, Answers: answers, Budget: budget}
	err := d.askWorker(ctx, shaper, q)
	return q.Shaped, err
}

// Classify has a worker ask the classifier.
func (d *Draft) Classify(ctx context.Context, given compiler.Signals, budget machine.Budget) error {
	return d.askWorker(ctx, d.Order.Plan.Classifier, &question{Given: given, Budget: budget})
}

// askWorker adds what was spent to the pin, even after an error.
func (d *Draft) askWorker(ctx context.Context, agent *compiler.Agent, q *question) (err error) {
	q.Pin, q.FixBase, q.BaseTested = d.Order.Pin, d.Order.FixBase, d.BaseTested
	parcel := &relay.Parcel{Origin: &d.Order.Place}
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
	if err := d.link.client.Cluster.Ask(ctx, d.link.mirror.Project, ticket); err != nil {
		return err
	}
	if parcel, err = d.link.Collect(ctx, answered); err == nil {
		err = errors.Join(json.Unmarshal(parcel.Question, q), writeLogs(d.link.client.Store.LogDir(d.ID()), parcel.Logs))
	}
	if d.BaseTested = q.BaseTested; err == nil && q.Failure != "" {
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
	l, err := h.client.newLink(ctx, ticket.RunID, &store.Mirror{Site: h.Site})
	if err != nil {
		return err
	}
	var q question
	parcel, err := l.Collect(ctx, relay.Envelope{Name: ticket.Question})
	if err == nil {
		err = errors.Join(json.Unmarshal(parcel.Question, &q), l.settle(ticket.RunID, *parcel.Origin), l.unpack(ctx, parcel), l.Forget(ctx))
	}
	if err != nil {
		return err
	}
	plan, err := h.compile(q.Pin.Sources)
	if err != nil {
		return err
	}
	draft, err := h.client.DraftAs(ctx, ticket.RunID, local.Order{Plan: plan, Pin: q.Pin, Place: l.mirror.Place, FixBase: q.FixBase})
	if err != nil {
		return err
	}
	draft.Reveal(h.Sensitive(plan, draft.Order.Place.PolicyDir))
	if err := q.put(ctx, draft); err != nil {
		q.Failure = draft.Redact(err)
	}
	answer := &relay.Parcel{Logs: h.client.earlyLogs(draft.ID())}
	answer.Question, err = json.Marshal(q)
	if err = errors.Join(err, draft.Discard()); err != nil {
		return err
	}
	return persist(ctx, outage, func() error {
		_, err := l.Send(ctx, answerTo(ticket).Name, answer, true)
		return err
	})
}

func (q *question) put(ctx context.Context, d *local.Draft) (err error) {
	if d.BaseTested = q.BaseTested; !d.BaseTested {
		if err := d.TryBase(ctx); err != nil {
			return err
		}
	}
	switch q.BaseTested = true; {
	case !q.Shape:
		return d.Classify(ctx, q.Given, q.Budget)
	case d.Order.Plan.Shaper == nil:
		return fmt.Errorf("the policy of run %s has no shaper", d.ID())
	}
	q.Shaped, err = d.Shape(ctx, d.Order.Plan.Shaper, q.Answers, q.Budget)
	return err
}

// earlyLogs returns those of the agents that were asked before the run began.
func (c *Client) earlyLogs(id string) []relay.Log {
	paths, _ := filepath.Glob(filepath.Join(c.Store.LogDir(id), "*")) // with no match, none was
	return readLogs(paths...)
}
