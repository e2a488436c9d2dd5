package fleet

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/conductor/conductor/runtime/local"
	"github.com/conductor/conductor/runtime/machine"
	"github.com/conductor/conductor/runtime/relay"
)

const (
	lostMessage = "its worker was lost"
	// mostLosses in a row suggest that the step is what ends its workers.
	mostLosses = 3
)

// refusalError is a decision that the run does not take.
type refusalError struct{ error }

// turn records results and a decision, and starts the jobs that follow, in one push.
// After an error the state may have events that the journal lacks.
func (r *replica) turn(ctx context.Context, turn relay.Turn, stale bool) (outlook relay.Outlook, err error) {
	posted := slices.ContainsFunc(turn.Reports, func(report relay.Report) bool { return report.Envelope().Posted() })
	if stale || posted || turn.First || turn.Decision != nil || turn.Known != r.State().Events {
		if err := r.catchUp(ctx, turn.Known); err != nil {
			return outlook, err
		}
	}
	r.outgoing, r.halting = relay.Parcel{}, turn.Halt
	if err := r.takeReports(ctx, turn); err != nil {
		return outlook, err
	}
	if turn.Decision != nil {
		if err := r.takeDecision(ctx, *turn.Decision); err != nil {
			return outlook, err
		}
	}
	for !turn.Hold && !turn.Halt && len(r.jobs) < turn.Parallelism {
		event, ok := r.State().Next(r.now())
		if !ok {
			break
		}
		if err := r.stage(event); err != nil {
			return outlook, err
		}
	}
	if err := r.run.Commit(); err != nil {
		return outlook, err
	}
	r.herald.Announce(context.WithoutCancel(ctx), r.Hooks())
	if !r.link.mirror.Driven {
		r.herald.Wait()
		err = r.Notify(ctx)
	}
	return r.outlook(turn), err
}

// now never runs behind the journal, which other machines' clocks have written to.
func (r *replica) now() time.Time {
	now := time.Now().UTC()
	if latest := r.State().Updated; latest.After(now) {
		return latest
	}
	return now
}

// within returns the nearest time to a job's end that the journal can have next, so that
// an outage after it is not charged as work. The end of a job that left no result is not
// known, and counts as the earliest.
func (r *replica) within(ended time.Time) time.Time {
	if earliest := r.State().Updated; ended.Before(earliest) {
		return earliest
	} else if now := r.now(); ended.After(now) {
		return now
	}
	return ended
}

func (r *replica) outlook(turn relay.Turn) relay.Outlook {
	state := r.State()
	outlook := relay.Outlook{Events: state.Events, Driven: r.link.mirror.Driven}
	for _, serial := range slices.Sorted(maps.Keys(r.jobs)) {
		if node := state.Node(r.jobs[serial].Node.ID); serial > turn.Known {
			ticket := relay.Ticket{RunID: state.ID, Serial: serial, Node: node.ID}
			if node.Work.CallsModel() {
				ticket.Executor = node.Executor
			}
			outlook.Tickets = append(outlook.Tickets, ticket)
		}
	}
	if at, ok := state.Wake(); ok && len(r.jobs) < turn.Parallelism {
		outlook.Wake = max(at.Sub(r.now()), time.Millisecond)
	}
	return outlook
}

// takeReports passes over a job that has ended already. So a turn can be repeated, and a
// worker that finishes late replaces nothing.
func (r *replica) takeReports(ctx context.Context, turn relay.Turn) error {
	reports := slices.DeleteFunc(slices.Clone(turn.Reports), func(report relay.Report) bool { return r.jobs[report.Serial].Node == nil })
	for _, serial := range slices.Sorted(maps.Keys(r.jobs)) {
		if turn.First && serial <= turn.Known {
			reports = append(reports, relay.Report{Serial: serial, Trouble: "its workflow had been ended"})
		}
	}
	envelopes := make([]relay.Envelope, len(reports))
	for i, report := range reports {
		envelopes[i] = report.Envelope()
	}
	parcels, err := r.link.Receive(ctx, envelopes...)
	if err != nil {
		return err
	}
	r.spent = nil
	for i, report := range reports {
		job := r.jobs[report.Serial]
		event := machine.Event{Type: machine.WorkEnded, Node: job.Node.ID, Work: job.Work, Result: &machine.Result{Failure: r.failureOf(report)}}
		if parcels[i] != nil {
			event, r.spent = parcels[i].Events[0], append(r.spent, envelopes[i])
			r.outgoing.Carry(parcels[i])
		}
		ended := event.Time
		event.Time = r.within(ended)
		// A reset that has passed on the way here would be taken for none, and be waited out at length.
		if failure := event.Result.Failure; failure != nil && failure.Until.After(ended) && !failure.Until.After(event.Time) {
			failure.Until = event.Time.Add(time.Millisecond)
		}
		if err := r.stage(event); err != nil {
			return err
		}
	}
	return nil
}

// failureOf is for a job that left no result.
func (r *replica) failureOf(report relay.Report) *machine.Failure {
	if report.Halted {
		return &machine.Failure{Kind: machine.Interrupted, Message: "interrupted"}
	}
	trouble := cmp.Or(report.Trouble, "its result did not arrive")
	if r.losses[r.jobs[report.Serial].Node.ID] < mostLosses-1 {
		return &machine.Failure{Kind: machine.Interrupted, Message: lostMessage + ": " + trouble}
	}
	return &machine.Failure{Kind: machine.NeedsPerson, Message: fmt.Sprintf("%s %d times in a row: %s. See the workers' logs, and resume", lostMessage, mostLosses, trouble)}
}

func (r *replica) takeDecision(ctx context.Context, envelope relay.Envelope) error {
	parcels, err := r.link.Receive(ctx, envelope)
	if err != nil {
		return refusalError{err}
	}
	decision := parcels[0]
	isRecorded := func(event machine.Event) bool {
		return event.Time.Equal(decision.Events[0].Time) && event.By == decision.Events[0].By
	}
	switch {
	case decision == nil || slices.ContainsFunc(r.State().Decisions, isRecorded): // by an earlier try at this turn, which also dropped its ref
		return nil
	case decision.Seen < r.changedAt:
		return refusalError{errors.New("the run has moved on since you looked")}
	}
	for _, event := range decision.Events {
		if err := r.stage(event); err != nil {
			return refusalError{err}
		}
	}
	r.outgoing.Carry(decision)
	r.spent = append(r.spent, envelope)
	return nil
}

func (r *replica) stage(event machine.Event) error {
	if err := r.run.Stage(event); err != nil {
		return err
	}
	r.see(event, r.State())
	r.herald.Note(r.State())
	return nil
}

// see keeps what a worker needs of each event, and the state forgets.
func (r *replica) see(event machine.Event, state *machine.State) {
	switch event.Type {
	case machine.Notified, machine.Withheld:
		return
	case machine.WorkStarted:
		r.jobs[state.Events], r.serials[event.Node] = local.JobOf(state, event), state.Events
	case machine.WorkEnded:
		delete(r.jobs, r.serials[event.Node])
		delete(r.serials, event.Node)
		if failure := event.Result.Failure; failure != nil && failure.Kind == machine.Interrupted && strings.HasPrefix(failure.Message, lostMessage) {
			r.losses[event.Node]++
		} else {
			delete(r.losses, event.Node)
		}
	}
	r.changedAt = state.Events
}

// push stores staged events as a turn, and only then in this machine's copy.
func (r *replica) push(events ...machine.Event) error {
	ctx, turn, spent := context.Background(), r.outgoing, r.spent // half a push would leave its outcome unknown
	r.outgoing, r.spent = relay.Parcel{}, nil
	_, canGoOn := r.State().Wake()
	turn.Driven = len(r.jobs) > 0 || canGoOn && !r.halting
	if len(events) == 0 && turn.Driven == r.link.mirror.Driven {
		return nil
	}
	records, next, err := r.run.Cursor.Encode(events)
	if err != nil {
		return err
	}
	turn.Offset, turn.Records = r.run.Cursor.Offset(), records
	commit, err := r.link.Append(ctx, r.link.mirror.Tip, &turn, spent)
	if err == nil {
		err = r.link.take(ctx, r.Hold(), commit, &turn)
	}
	if err != nil {
		return err
	}
	r.run.Cursor = next
	return r.Hold().SetMirror(r.link.mirror)
}
