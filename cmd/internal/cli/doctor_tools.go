package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/conductor/conductor/cmd/internal/project"
	"github.com/conductor/conductor/cmd/internal/view"
	"github.com/conductor/conductor/compiler"
	"github.com/conductor/conductor/runtime"
)

// offerTools comes before the probes, so that they see what it installs. It has a row
// only for an install that fails.
func (a *app) offerTools(ctx context.Context, policy *project.Policy, agreed bool) []view.Diagnosis {
	if !agreed && (a.json || !interactive()) {
		return nil
	}
	needs, _ := needsOf(ctx, policy, policy.Plan.Tiers) // probeTools reports it
	if err := a.offer(ctx, needs, agreed); err != nil {
		return []view.Diagnosis{diagnose("install", "", err)}
	}
	return nil
}

func blockedTiers(plan *compiler.Plan, checks []view.Diagnosis) (names []string) {
	for _, tier := range plan.Tiers {
		if slices.ContainsFunc(checks, func(check view.Diagnosis) bool { return slices.Contains(check.Blocks, tier.Name) }) {
			names = append(names, tier.Name)
		}
	}
	return names
}

// probeTools fails a row only if no run could do without.
func probeTools(ctx context.Context, p *patient) (rows []view.Diagnosis) {
	tiers := p.policy.Plan.Tiers
	needs, err := needsOf(ctx, p.policy, tiers)
	if err != nil {
		return []view.Diagnosis{diagnose("checks", "", err)}
	}
	for _, need := range needs {
		row := diagnose("tool."+strings.ReplaceAll(strings.TrimPrefix(need.Name, "a "), " ", "_"), need.Path, nil)
		var stopped []string
		var blocker runtime.Use
		for _, tier := range tiers {
			if use, blocks := need.Blocker(tier.Name); blocks {
				stopped, blocker = append(stopped, tier.Name), use
			}
		}
		if need.Path == "" {
			row.Status, row.Detail = view.Warned, "is missing, so what it is for will not be checked\nGet it: "+need.Remedy
		}
		if row.Blocks = stopped; stopped != nil {
			row.Detail = fmt.Sprintf("is missing, and %s needs it in %s\nGet it: %s", blocker.Node, strings.Join(stopped, ", "), need.Remedy)
			if blocker.Waiver != "" {
				row.Detail += "\nOr go without it: " + blocker.Waiver
			}
		}
		if len(stopped) == len(tiers) {
			row.Status = view.Broken
		}
		rows = append(rows, row)
	}
	return rows
}
