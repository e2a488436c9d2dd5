// Package temporal drives runs through a Temporal service. A workflow has the state
// machine take turns, and hands the jobs of each to workers as activities.
//
// The machine's state stays with the workers, which rebuild it from the journal. So the
// workflow compiles nothing, carries next to nothing when it continues as new, and replays
// whatever a later version of the machine would decide.
package temporal

import (
	"cmp"
	"errors"
	"strconv"
	"time"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/conductor/conductor/runtime/relay"
)

// The names that stored histories have.
const (
	RunWorkflow     = "conductor.run"
	askWorkflow     = "conductor.ask"
	orderUpdate     = "order"
	advanceActivity = "advance"
	performActivity = "perform"
	// busyError is of a job that a worker has handed back untouched.
	busyError = "busy"
	// begun is what each heartbeat says.
	begun = "begun"
	// undeliveredChange is the version from which a job that no worker began is offered again.
	undeliveredChange = "offer-undelivered-again"
)

const (
	// longestHistory is where a workflow continues as new, if the server has not said so by then.
	longestHistory = 6000
	// unbounded leaves a job's time to the policy, which limits each command and call.
	unbounded = 365 * 24 * time.Hour
)

// turnOptions bear with a remote that is down for about an hour and a half.
var turnOptions = workflow.ActivityOptions{
	StartToCloseTimeout: time.Hour, HeartbeatTimeout: turnPatience,
	RetryPolicy: &temporal.RetryPolicy{MaximumInterval: time.Minute, MaximumAttempts: 100},
}

const turnPatience = 15 * time.Second

// run is the workflow of one run, from an order until the run stops.
type run struct {
	// next is the coming turn so far.
	next    relay.Turn
	running int
	// jobs is what activities are started in, and interrupt ends it.
	jobs      workflow.Context
	interrupt workflow.CancelFunc
	// orders wait for their turn, and halts for the run to stop.
	orders, halts []*pending
}

type pending struct {
	relay.Order
	reply workflow.Settable
}

// Run is the workflow. Cancelling it halts the run, which can then be resumed.
func Run(ctx workflow.Context, first relay.Turn) error {
	r := &run{next: first}
	r.jobs, r.interrupt = workflow.WithCancel(ctx)
	lasting, _ := workflow.NewDisconnectedContext(ctx)
	if err := workflow.SetUpdateHandler(lasting, orderUpdate, r.take); err != nil {
		return err
	}
	for {
		outlook, turn, err := r.turn(ctx, lasting)
		if err != nil {
			return err
		}
		idle := func() bool {
			return len(r.next.Reports)+len(r.orders) == 0 && turn.Halt == (r.jobs.Err() != nil)
		}
		switch {
		case r.running == 0 && (turn.Hold || !outlook.Driven):
			_ = workflow.Await(lasting, func() bool { return !idle() || workflow.AllHandlersFinished(ctx) }) // nothing cancels it
			if idle() && outlook.Driven {
				return workflow.NewContinueAsNewError(ctx, RunWorkflow, r.next)
			} else if idle() {
				return nil
			}
		case outlook.Wake > 0 && !turn.Hold && !turn.Halt:
			_, _ = workflow.AwaitWithTimeout(lasting, outlook.Wake, func() bool { return !idle() })
		default:
			_ = workflow.Await(lasting, func() bool { return !idle() })
		}
	}
}

// take handles an order, and returns why it was refused, if it was.
func (r *run) take(ctx workflow.Context, order relay.Order) error {
	outcome, reply := workflow.NewFuture(ctx)
	r.orders = append(r.orders, &pending{order, reply})
	lasting, _ := workflow.NewDisconnectedContext(ctx)
	return outcome.Get(lasting, nil)
}

// turn has a worker record what has happened, and at most one order. It starts the jobs that follow.
func (r *run) turn(ctx, lasting workflow.Context) (outlook relay.Outlook, turn relay.Turn, err error) {
	var order *pending
	if len(r.orders) > 0 {
		order, r.orders = r.orders[0], r.orders[1:]
		r.next.Decision, r.next.Parallelism = order.Decision, cmp.Or(order.Parallelism, r.next.Parallelism)
		if order.Halt {
			r.interrupt()
		} else if r.running == 0 && len(r.halts) == 0 { // an earlier halt is over
			if ctx.Err() != nil { // so is the workflow's own cancellation
				ctx = lasting
			}
			r.jobs, r.interrupt = workflow.WithCancel(ctx)
		}
	}
	info := workflow.GetInfo(ctx)
	turn = r.next
	// A job cannot outlive its workflow, so the last ones end before that continues as new.
	turn.Hold, turn.Halt = info.GetContinueAsNewSuggested() || info.GetCurrentHistoryLength() > longestHistory, r.jobs.Err() != nil
	r.next = relay.Turn{RunID: turn.RunID, Parallelism: turn.Parallelism}
	if err := workflow.ExecuteActivity(workflow.WithActivityOptions(lasting, turnOptions), advanceActivity, turn).Get(lasting, &outlook); err != nil {
		return outlook, turn, err
	}
	r.next.Known = outlook.Events
	for _, ticket := range outlook.Tickets {
		r.running++
		jobs := r.jobs
		workflow.Go(lasting, func(ctx workflow.Context) {
			report := perform(jobs, ctx, ticket, outlook.Patience)
			r.running, r.next.Reports = r.running-1, append(r.next.Reports, report)
		})
	}
	r.answer(order, outlook)
	return outlook, turn, nil
}

func (r *run) answer(order *pending, outlook relay.Outlook) {
	switch {
	case order == nil:
	case order.Halt:
		r.halts = append(r.halts, order)
	case outlook.Refusal != "":
		order.reply.SetError(errors.New(outlook.Refusal))
	default:
		order.reply.Set(nil, nil)
	}
	if !outlook.Driven {
		for _, halt := range r.halts {
			halt.reply.Set(nil, nil)
		}
		r.halts = nil
	}
}

// perform has Temporal try a job once. To try again is for the machine to decide, since
// budgets count every call.
func perform(jobs, own workflow.Context, ticket relay.Ticket, patience time.Duration) relay.Report {
	options := jobOptions(own, ticket.Executor, patience)
	options.ActivityID, options.Summary = "job-"+strconv.Itoa(ticket.Serial), ticket.Node
	for {
		report := relay.Report{Serial: ticket.Serial, Halted: jobs.Err() != nil}
		if report.Halted {
			return report
		}
		err := workflow.ExecuteActivity(workflow.WithActivityOptions(jobs, options), performActivity, ticket).Get(own, &report)
		if !isBusy(err) && !isUndelivered(own, err) {
			report.Halted, report.Trouble = jobs.Err() != nil, troubleOf(err)
			return report
		}
	}
}

// ask is the workflow of a question that comes before a run. It returns any trouble.
func ask(ctx workflow.Context, ticket relay.Ticket) (string, error) {
	lasting, _ := workflow.NewDisconnectedContext(ctx)
	return perform(ctx, lasting, ticket, time.Minute).Trouble, nil
}

func jobOptions(ctx workflow.Context, executor string, patience time.Duration) workflow.ActivityOptions {
	return workflow.ActivityOptions{
		TaskQueue: jobQueue(workflow.GetInfo(ctx).TaskQueueName, executor), StartToCloseTimeout: unbounded, HeartbeatTimeout: patience,
		WaitForCancellation: true, RetryPolicy: &temporal.RetryPolicy{MaximumAttempts: 1},
	}
}

func isBusy(err error) bool {
	failure, ok := errors.AsType[*temporal.ApplicationError](err)
	return ok && failure.Type() == busyError
}

// isUndelivered tells of a job that timed out before its first heartbeat. The server counts
// an activity as started once it has answered a poll, and that answer can be lost.
func isUndelivered(ctx workflow.Context, err error) bool {
	timeout, ok := errors.AsType[*temporal.TimeoutError](err)
	return ok && !timeout.HasLastHeartbeatDetails() && workflow.GetVersion(ctx, undeliveredChange, workflow.DefaultVersion, 1) == 1
}

// troubleOf leaves out what Temporal wraps an error in.
func troubleOf(err error) string {
	if failure, ok := errors.AsType[*temporal.ApplicationError](err); ok {
		return failure.Message()
	} else if temporal.IsTimeoutError(err) {
		return "it stopped answering"
	} else if err != nil {
		return err.Error()
	}
	return ""
}
