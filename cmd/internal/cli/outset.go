package cli

import (
	"context"

	"github.com/conductor/conductor/compiler"
	"github.com/conductor/conductor/runtime/brief"
	"github.com/conductor/conductor/runtime/local"
	"github.com/conductor/conductor/runtime/machine"
)

// outset is what comes before a run's first step. A local.Draft does it on this machine,
// and a fleet.Draft through workers.
type outset interface {
	Branch() string
	Claim(ctx context.Context, subject []byte, stillCounts func(id string) bool) (earlier string, err error)
	CheckExecutors(ctx context.Context, executors ...*compiler.Executor) error
	CheckContainers(ctx context.Context) error
	CheckOutlets(ctx context.Context) error
	TryBase(ctx context.Context) error
	Shape(ctx context.Context, shaper *compiler.Agent, answers []string, budget machine.Budget) (brief.Shaped, error)
	Classify(ctx context.Context, given compiler.Signals, budget machine.Budget) error
	Begin(ctx context.Context) (*local.Session, error)
}

func outsetOf(ctx context.Context, w *workplace, draft *local.Draft, p *proposal) (outset, error) {
	if !p.request.onWorkers {
		return draft, nil
	}
	site, err := w.siteOf(ctx, p.Policy)
	if err != nil {
		return nil, err
	}
	return w.ForWorkers(ctx, draft, site)
}
