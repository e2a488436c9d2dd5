package cli

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/conductor/conductor/cmd/internal/project"
	"github.com/conductor/conductor/compiler"
	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/machine"
	"github.com/conductor/conductor/runtime/report"
	"github.com/conductor/conductor/stdlib"
)

const installToolsUsage = "install, pinned and without asking, the tools that built-in checks lack"

// needsOf lists what the tiers' built-in checks need for this project.
func needsOf(ctx context.Context, policy *project.Policy, tiers []*compiler.Tier) ([]runtime.Need, error) {
	return runtime.Needs(ctx, stdlib.Checks(), policy.Plan, tiers, policy.DirOf)
}

func missing(needs []runtime.Need) []runtime.Need {
	return slices.DeleteFunc(slices.Clone(needs), func(need runtime.Need) bool { return need.Path != "" })
}

// offer installs what is missing if the user has said so, or says so at a terminal.
// It fills in the paths.
func (a *app) offer(ctx context.Context, needs []runtime.Need, agreed bool) (err error) {
	var names []string
	var wanted []*runtime.Need
	for i, need := range needs {
		if need.Path == "" && need.Install != nil {
			names, wanted = append(names, need.Name+" "+need.Version), append(wanted, &needs[i])
		}
	}
	if len(wanted) == 0 || !agreed && (!a.hasPerson() || !a.confirm(ctx, "Install "+strings.Join(names, ", ")+" in conductor's own folder?")) {
		return nil
	}
	for _, need := range wanted {
		err = errors.Join(err, a.install(ctx, need))
	}
	return err
}

// provide tells of what the run's checks lack. It asks a question only if the run
// could come to a stop for want of something.
func (a *app) provide(ctx context.Context, p *proposal, opts *application) ([]runtime.Need, error) {
	if opts.onWorkers { // this machine's tools are not theirs
		return nil, nil
	}
	needs, err := needsOf(ctx, p.Policy, p.reachableTiers())
	if needs = missing(needs); err != nil || len(needs) == 0 {
		return nil, err
	}
	a.log.Warnf("The checks lack these, and what they are for will not be checked:")
	a.log.Needs(needs)
	a.log.Textf("")
	mayBlock := slices.ContainsFunc(p.Tiers(), func(tier *compiler.Tier) bool { return unmet(needs, []*compiler.Tier{tier}) != nil })
	if opts.installTools || mayBlock && !opts.autoApprove {
		if err := a.offer(ctx, needs, opts.installTools); err != nil {
			return nil, err
		}
	}
	return needs, unmet(needs, p.Tiers())
}

// warnOfLaterNeeds tells a person who is asked for an approval of what the work so far
// will need, and the base did not: a new project has no language until it is set up.
func (a *app) warnOfLaterNeeds(ctx context.Context, state *machine.State, status *report.Status) {
	if status.Worktree == "" || status.Waiting[0].Kind != machine.ForApproval {
		return
	}
	// A failure here costs only the warning: the gate finds the same out.
	needs, _ := runtime.Needs(ctx, stdlib.Checks(), state.Plan, []*compiler.Tier{state.Tier}, func(repo *compiler.Repo) string {
		if repo == state.Repo {
			return status.Worktree
		}
		return state.Place.DirOf(repo.Name)
	})
	needs = slices.DeleteFunc(needs, func(need runtime.Need) bool {
		_, blocks := need.Blocker(state.Tier.Name)
		return !blocks
	})
	if len(needs) > 0 {
		_ = a.out.Flush() // the warning belongs below the summary
		a.log.Warnf("\nA later gate will stop the run unless you supply these first:")
		a.log.Needs(needs)
	}
}

// unmet refuses a run that would stop at a gate, whichever of the tiers it is in.
func unmet(needs []runtime.Need, tiers []*compiler.Tier) error {
	var ways []string
	var settled []runtime.Need
	for _, tier := range tiers {
		ways, settled = nil, nil
		for _, need := range needs {
			if use, blocks := need.Blocker(tier.Name); blocks {
				ways = append(ways, fmt.Sprintf("%s of tier %s needs %s: %s", use.Node, tier.Name, need.Name, need.Remedy))
				if need.Block != "" {
					settled = append(settled, need)
				} else if use.Waiver != "" {
					ways = append(ways, "  or go without it: "+use.Waiver)
				}
			}
		}
		if len(ways) == 0 {
			return nil
		}
	}
	return fmt.Errorf("the run would stop for want of a tool, so it was not started.\n%s%s", strings.Join(ways, "\n"), policyFor(settled))
}

// policyFor gives the blocks that settle the needs, ready to paste.
func policyFor(needs []runtime.Need) string {
	byRepo := map[string]string{}
	for _, need := range needs {
		byRepo[need.Repo] += "    " + need.Block + "\n"
	}
	var text strings.Builder
	if len(needs) > 0 {
		text.WriteString("\n\nTo go on, add this to conductor.hcl, which `conductor init` writes. Reports name each waiver, and a `run` can take its place.")
	}
	for _, repo := range slices.Sorted(maps.Keys(byRepo)) {
		header := fmt.Sprintf(`override "repo" %q`, repo)
		if repo == "" { // the policy has no repo block
			header = `repo "project"`
		}
		fmt.Fprintf(&text, "\n\n%s {\n  survey {\n%s  }\n}", header, byRepo[repo])
	}
	return text.String()
}
