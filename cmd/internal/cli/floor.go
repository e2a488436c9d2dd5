package cli

import (
	"slices"

	"github.com/conductor/conductor/compiler"
	"github.com/conductor/conductor/runtime/machine"
)

// classify settles the proposal's tier, or for nil leaves it open. No tier goes below
// the floor that a hard limit sets, or that a repository with no code does.
func (p *proposal) classify(classification *machine.Classification) {
	if p.Classification = classification; classification == nil {
		return
	}
	plan := p.Policy.Plan
	raised := classification.Raised(plan, p.asked).Raised(plan, p.Pin.Task)
	if tier, to := plan.Tier(raised.Tier), p.founding(); p.bare && raised.By != machine.ByTierFlag && lacksTest(tier) && slices.Index(plan.Tiers, tier) < slices.Index(plan.Tiers, to) {
		raised = raised.LiftedTo(to, "the repository has no code yet, and that is the lowest tier to set a project up")
	}
	p.Classification = &raised
}

// reachableTiers lists every tier that the run may come to be in.
func (p *proposal) reachableTiers() []*compiler.Tier {
	if p.Classification == nil {
		return p.Tiers()
	}
	return p.Policy.Plan.Reachable(p.tier())
}
