package temporal

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"

	"github.com/conductor/conductor/runtime/fleet"
	"github.com/conductor/conductor/runtime/relay"
)

const (
	// turnsAtOnce bounds the git commands that record runs. They take no slot of a job's.
	turnsAtOnce = 16
	// saveTime is how long interrupted jobs get to save their work and report.
	saveTime = time.Minute
	// reportTime is how long a result waits for the server, before it is left on the remote.
	reportTime = 2 * time.Second
	// longestTrouble is in characters. It keeps a turn whose jobs have all failed inside
	// Temporal's limit on a payload.
	longestTrouble = 500
)

// server is the activities of one project on one worker.
type server struct {
	*Cluster
	fleet.Service
	host  *fleet.Host
	slots *slots
	// closing ends when the jobs are to be interrupted.
	closing context.Context
}

// Serve implements fleet.Cluster.
func (c *Cluster) Serve(ctx context.Context, service fleet.Service) error {
	worker.SetBinaryChecksum(service.Version) // or else the SDK reads the whole program, to hash it
	closing, interrupt := context.WithCancel(context.WithoutCancel(ctx))
	defer interrupt()
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	var (
		shared   = newSlots(service.Slots)
		pollers  []worker.Worker
		stopping sync.WaitGroup
		err      error
	)
	for _, offer := range service.Offers {
		s := &server{Cluster: c, Service: service, host: offer.Host, slots: shared, closing: closing}
		own, pollErr := s.pollers(offer.Executors, fail)
		pollers, err = append(pollers, own...), errors.Join(err, pollErr)
		stopping.Go(func() { s.keepTidy(ctx) })
	}
	for _, poller := range pollers {
		if err == nil {
			err = poller.Start()
		}
	}
	if err != nil {
		fail(err)
	} else {
		service.Ready()
	}
	<-ctx.Done()
	defer time.AfterFunc(service.Drain, interrupt).Stop()
	for _, poller := range pollers {
		stopping.Go(poller.Stop)
	}
	stopping.Wait()
	if err := context.Cause(ctx); !errors.Is(err, context.Canceled) {
		return c.unreachable(err)
	}
	return nil
}

func (s *server) pollers(executors []string, fail func(error)) ([]worker.Worker, error) {
	queue := s.queue(s.host.Site.Project)
	options := worker.Options{WorkerStopTimeout: s.Drain + saveTime, StickyScheduleToStartTimeout: 2 * time.Second, OnFatalError: fail}
	options.DeadlockDetectionTimeout = requestTime // the default of a second is soon up where steps load every core
	turnOptions := options
	turnOptions.MaxConcurrentActivityExecutionSize = turnsAtOnce
	turns := worker.New(s.client, queue, turnOptions)
	turns.RegisterWorkflowWithOptions(Run, workflow.RegisterOptions{Name: RunWorkflow})
	turns.RegisterWorkflowWithOptions(ask, workflow.RegisterOptions{Name: askWorkflow})
	turns.RegisterActivityWithOptions(s.advance, activity.RegisterOptions{Name: advanceActivity})
	all := []worker.Worker{turns}
	for _, executor := range append([]string{""}, executors...) {
		var err error
		if options.Tuner, err = s.slots.tuner(); err != nil {
			return nil, err
		}
		options.DisableWorkflowWorker = executor == "" // the others get no workflow either, but their polls show that they are there
		jobs := worker.New(s.client, jobQueue(queue, executor), options)
		jobs.RegisterActivityWithOptions(s.perform, activity.RegisterOptions{Name: performActivity})
		all = append(all, jobs)
	}
	return all, nil
}

func (s *server) keepTidy(ctx context.Context) {
	const idle = 5 * time.Minute
	for ctx.Err() == nil {
		if err := s.host.Tidy(ctx, idle); err != nil {
			s.log.Warn("cannot clear up after a run", "error", err)
		}
		select {
		case <-time.After(idle):
		case <-ctx.Done():
		}
	}
}

func (s *server) advance(ctx context.Context, turn relay.Turn) (relay.Outlook, error) {
	ctx, _, stop := s.beat(ctx)
	defer stop()
	outlook, err := s.host.Advance(ctx, turn)
	if outlook.Patience = s.Patience; err != nil {
		s.log.Warn("a turn failed, and will be tried again", "run", turn.RunID, "error", err)
	}
	return outlook, err
}

func (s *server) perform(ctx context.Context, ticket relay.Ticket) (report relay.Report, err error) {
	if s.closing.Err() != nil || !s.slots.take() {
		return report, handBack("the worker has no free slot")
	}
	defer s.slots.release()
	ctx, heard, stop := s.beat(ctx)
	defer stop()
	if !heard(requestTime) { // the workflow takes a job with no heartbeat for one that never began
		return report, handBack("the server was not told that the job begins")
	}
	ctx, interrupt := context.WithCancel(ctx)
	defer interrupt()
	defer context.AfterFunc(s.closing, interrupt)()
	if s.Began(ticket); ticket.Question != "" {
		err = s.host.Answer(ctx, ticket)
	} else {
		report, err = s.host.Perform(ctx, ticket, func() bool { return heard(reportTime) })
	}
	if err != nil {
		s.log.Warn("a job could not be done", "run", ticket.RunID, "node", ticket.Node, "error", err)
		return report, fmt.Errorf("%.*s", longestTrouble, err)
	}
	return report, nil
}

func handBack(reason string) error {
	return temporal.NewApplicationErrorWithOptions(reason, busyError, temporal.ApplicationErrorOptions{Category: temporal.ApplicationErrorCategoryBenign})
}

// beat sends heartbeats until stop, and ends the context once the server no longer wants
// the activity. The SDK's own would also end it for a server that is merely restarting.
// Heard sends one now, and reports whether the server still waits.
func (s *server) beat(ctx context.Context) (_ context.Context, heard func(within time.Duration) bool, stop func()) {
	const longestPause = 3 * time.Second // it is also how long a cancellation takes to arrive
	info := activity.GetInfo(ctx)
	beating, stop := context.WithCancel(context.WithoutCancel(ctx))
	ctx, interrupt := context.WithCancel(ctx)
	heard = func(within time.Duration) bool {
		sending, cancel := context.WithTimeout(beating, min(within, info.HeartbeatTimeout/2))
		defer cancel()
		err := s.client.RecordActivityHeartbeat(sending, info.TaskToken, begun)
		if _, gone := errors.AsType[*serviceerror.NotFound](err); gone || temporal.IsCanceledError(err) {
			interrupt()
		}
		return err == nil || temporal.IsCanceledError(err)
	}
	go func() {
		defer interrupt()
		for {
			select {
			case <-time.After(min(info.HeartbeatTimeout/4, longestPause)):
				heard(requestTime)
			case <-beating.Done():
				return
			}
		}
	}()
	return ctx, heard, stop
}
