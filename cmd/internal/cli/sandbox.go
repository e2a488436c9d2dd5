package cli

import (
	"context"
	"fmt"
	"os"
	"slices"

	"github.com/conductor/conductor/compiler"
	"github.com/conductor/conductor/runtime/confine"
	"github.com/conductor/conductor/runtime/fleet"
	"github.com/conductor/conductor/runtime/local"
)

// unconfinedVariable lets agents run on a machine that has no sandbox. It turns none off.
const unconfinedVariable = "CONDUCTOR_UNCONFINED"

// requireSandbox is requireSandboxForAgents, unless every executor is scripted and so starts none.
func requireSandbox(ctx context.Context, policy compiler.Sandbox, executors []*compiler.Executor) error {
	if !slices.ContainsFunc(executors, func(executor *compiler.Executor) bool { return !executor.Scripted }) {
		return nil
	}
	return requireSandboxForAgents(ctx, policy)
}

// requireSandboxForAgents refuses to start them with all of the user's rights, unless the
// policy or the user has chosen that.
func requireSandboxForAgents(ctx context.Context, policy compiler.Sandbox) error {
	if policy.Disabled || os.Getenv(unconfinedVariable) == "1" {
		return nil
	}
	if reason := confine.Unavailable(ctx, policy); reason != "" {
		return fmt.Errorf("there is no sandbox, so agents could change your files and read your keys\n%s\n"+
			"Where that does not matter, as in a throwaway container, set %s=1", reason, unconfinedVariable)
	}
	return nil
}

// localExecutors lists those that the proposal may start on this machine.
func (p *proposal) localExecutors() (executors []*compiler.Executor) {
	if p.request.onWorkers { // they also ask the shaper and the classifier
		return nil
	}
	plan := p.Policy.Plan
	if p.needsShaping() {
		executors = append(executors, executorsOf(plan.Shaper)...)
	}
	if p.Classification == nil && plan.Classifier != nil {
		executors = append(executors, executorsOf(plan.Classifier)...)
	}
	return append(executors, executorsIn(p.reachableTiers())...)
}

func executorsIn(tiers []*compiler.Tier) (executors []*compiler.Executor) {
	for _, tier := range tiers {
		executors = append(executors, tier.Executors()...)
	}
	return executors
}

func (a *app) warnIfUnconfined(ctx context.Context, p *proposal) {
	if len(p.localExecutors()) == 0 {
		return
	}
	if reason := confine.Unavailable(ctx, p.Policy.Plan.Sandbox); reason != "" {
		a.log.Warnf("Agents will run unconfined: %s\nChanges outside their worktree are detected afterwards, but nothing prevents them.\n", reason)
	}
}

// requireSandboxToGoOn is for a run that may have begun on another machine, or with another environment.
func requireSandboxToGoOn(ctx context.Context, session *local.Session) error {
	state := session.State()
	if fleet.MirrorOf(session) != nil || state.Status(false).Over() {
		return nil
	}
	return requireSandbox(ctx, state.Plan.Sandbox, executorsIn(state.Plan.Reachable(state.Tier)))
}
