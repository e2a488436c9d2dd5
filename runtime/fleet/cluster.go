// Package fleet shares runs between people and a pool of workers. It is all of the Temporal
// engine that needs no SDK: a Cluster carries the orders, and relay the record.
//
// A person's side is Client, Draft, Mirror and Feed. A worker's is Host, with a replica of
// each run, which takes the turns. Both keep their copy of a run through a link.
package fleet

import (
	"context"
	"slices"
	"time"

	"github.com/conductor/conductor/compiler"
	"github.com/conductor/conductor/runtime/relay"
)

// Cluster hands the turns and jobs of runs to workers. A project is a store.Site's.
type Cluster interface {
	// Check makes sure that the project has a worker, and one with each executor.
	Check(ctx context.Context, project string, executors []string) error
	// Order returns once an order is recorded, or with the reason that it was refused.
	Order(ctx context.Context, project string, order relay.Order) error
	// Ask returns once a worker has left the answer to a ticket's question on the remote.
	Ask(ctx context.Context, project string, ticket relay.Ticket) error
	// Await returns once no workflow drives the run, or once that cannot be told.
	Await(ctx context.Context, runID string)
	// Obstacle says what keeps a run that waits for these executors from going on just now, if anything.
	Obstacle(ctx context.Context, project, runID string, executors []string) error
	// Trouble is Obstacle for one who keeps asking. It bears with what a restart would explain.
	Trouble(ctx context.Context, project, runID string, executors []string) error
	// Serve makes this process a worker until ctx ends, and its jobs have.
	Serve(ctx context.Context, service Service) error
	Close()
}

// Service is what a worker does.
type Service struct {
	Offers []Offer
	// Version is that of the program, for the histories to name.
	Version string
	// Slots is how many jobs it performs at once, in all.
	Slots int
	// Patience is how long a job's worker may be silent before it counts as lost, and
	// Drain how long this one's jobs may go on once it is to stop.
	Patience, Drain time.Duration
	// Ready is called once it polls, and Began with each job that it takes.
	Ready func()
	Began func(relay.Ticket)
}

// Offer is a project that a worker serves, and the executors that it has for it.
type Offer struct {
	*Host
	Executors []string
}

// namesOf returns the names of executors, each once.
func namesOf(executors []*compiler.Executor) (names []string) {
	for _, executor := range executors {
		if !slices.Contains(names, executor.Name) {
			names = append(names, executor.Name)
		}
	}
	return names
}
