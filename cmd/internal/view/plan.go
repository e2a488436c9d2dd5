package view

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/conductor/conductor/cmd/internal/project"
	"github.com/conductor/conductor/compiler"
	"github.com/conductor/conductor/lang"
	"github.com/conductor/conductor/runtime/machine"
)

// Plan prints what a run would do.
func (p *Printer) Plan(proposal Proposal) {
	defer p.fitTerminal()()
	p.table("", proposal.header())
	if proposal.Pin.Shaping.Calls > 0 {
		p.line()
		p.line(bold("The task, as it was shaped"))
		p.block("  ", plain(proposal.Pin.Task))
	}
	if c := proposal.Classification; c != nil && len(c.Signals) > 0 {
		p.line()
		p.signals(proposal.Policy.Plan, c)
	}
	p.lift(proposal.Classification)
	tiers := proposal.Tiers()
	for _, tier := range tiers {
		p.line()
		p.tier(tier, proposal.Policy.Plan, proposal.BudgetOf(tier))
	}
	if len(tiers) > 1 && len(tiers[0].Gates) > 0 {
		p.line()
		p.matrix(tiers)
	}
}

func (p Proposal) header() (rows [][]span) {
	add := func(label, value, remark string) {
		if value != "" {
			rows = append(rows, []span{faint(label), plain(value + when(remark != "", " ("+remark+")"))})
		}
	}
	policy := p.Policy
	add("Task", excerpt(p.Pin.Title(), 100), "")
	if issue := p.Pin.Issue; issue != nil {
		add("Issue", issue.URL, "")
	}
	if len(policy.Roots) == 0 {
		add("Policy", policy.Std, when(policy.Flag == "", "there is no "+lang.MainFile+" here"))
	} else {
		var names []string
		for _, root := range policy.Roots {
			names = append(names, displayName(policy.Dir, root))
		}
		add("Policy", some(names, 4), "")
	}
	add("Global", some(policy.Plan.Sources.Global, 4), "")
	if intent := policy.Plan.Intent; !intent.Empty() {
		notes := policy.Plan.Sources.Notes
		add("Intent", strings.Join([]string{
			count(len(intent.Objectives), "objective"), count(len(intent.TradeOffs), "trade-off"),
			count(len(intent.Delegation.HumanInLoop), "decision") + " for people", count(len(intent.HardLimits), "hard limit"),
		}, ", "), when(len(notes) > 0, "with "+strings.NewReplacer("(", "the ", ")", "").Replace(some(notes, 4))))
	}
	executors := p.executors()
	for _, executor := range executors {
		add("Agents", when(executor.Name != "default", executor.Name+": ")+executor.Kind, when(executor.Billing != "", "billing: "+executor.Billing))
	}
	add("Dollars", when(slices.ContainsFunc(executors, planExecutor.usesLogin), "estimated at per-token prices: a subscription is not charged them, but the budget counts them"), "")
	for _, hook := range policy.Plan.Hooks {
		add("Hook", hook.Name+": "+excerpt(hook.Command.String(), 100), "on "+strings.Trim(fmt.Sprint(hook.On), "[]"))
	}
	for i, repo := range policy.Plan.Repos {
		indent := when(len(policy.Plan.Repos) > 1, "  ")
		baseName, base := p.Pin.BaseOf(repo.Name)
		add("Repo", when(indent != "", repo.Name+", in ")+policy.DirOf(repo), "")
		add(indent+"Base", cmp.Or(baseName, repo.Base, "the commit that is checked out"), short(base.Commit))
		add(indent+"Container", excerpt(strings.Join(repo.Container.Argv(), " "), 200), "")
		add(indent+"Set-up", excerpt(repo.Setup.String(), 200), when(policy.Detected(repo.Setup), "detected"))
		add(indent+"Tests", excerpt(repo.Test.String(), 200), when(policy.Detected(repo.Test), "detected"))
		if repo.Test == nil && slices.ContainsFunc(p.Tiers(), func(tier *compiler.Tier) bool { return tier.LacksTest }) {
			remedy := "set `test` in a repo block before you apply"
			if !slices.ContainsFunc(p.Tiers(), func(tier *compiler.Tier) bool { return !tier.ProposesCommands }) {
				remedy = "an agent will propose the commands, for you to approve"
			}
			rows = append(rows, []span{faint(indent + "Tests"), yellow("none found; " + remedy)})
		}
		add(indent+"Start", excerpt(repo.Start.String(), 200), when(policy.Detected(repo.Start), "detected"))
		add(indent+"Result", p.result(p.Routes[i]), p.Routes[i].Reason)
	}
	return rows
}

// usesLogin reports an executor that is billed to a person's account, and not by a key.
func (e planExecutor) usesLogin() bool {
	return strings.HasPrefix(e.Billing, "your ") || strings.HasPrefix(e.Billing, "the account ")
}

func (p Proposal) result(route project.Route) string {
	perItem := slices.ContainsFunc(p.Tiers(), func(tier *compiler.Tier) bool {
		return slices.ContainsFunc(tier.Nodes, func(node *compiler.Node) bool { return node.Each != nil && node.Each.Separate })
	})
	switch {
	case route.Reason == "":
		return fmt.Sprintf("a pull request%s on %s, in %s", when(perItem, " for each sub-task"), route.Destination.Forge, route.Destination.Project)
	case perItem:
		return "a branch for each sub-task"
	}
	return "the branch " + cmp.Or(p.Branch, "conductor/RUN/NAME")
}

// scoreBand says which scores lead to a tier.
func scoreBand(tier *compiler.Tier, plan *compiler.Plan) string {
	if tier.MaxScore != nil {
		return "scores up to " + tier.MaxScore.String()
	} else if len(plan.Tiers) > 1 {
		return "scores above " + plan.Tiers[len(plan.Tiers)-2].MaxScore.String()
	}
	return ""
}

func (p *Printer) tierHeading(tier *compiler.Tier, plan *compiler.Plan) {
	band := scoreBand(tier, plan)
	p.line(bold("Tier "+tier.Name), faint(when(band != "", " · "+band)))
	if tier.Description != "" {
		p.block("", faint(tier.Description))
	}
}

func (p *Printer) tier(tier *compiler.Tier, plan *compiler.Plan, allowed machine.Budget) {
	p.tierHeading(tier, plan)
	p.line()
	p.table("  ", nodeRows(tier.Nodes, ""))
	p.line()

	kinds, blocking := map[compiler.Kind]int{}, 0
	for node := range tier.AllNodes() {
		if kinds[node.Kind]++; node.Gate != nil && node.Gate.Mode == compiler.Blocking {
			blocking++
		}
	}
	p.total("  Plan:   ", plain(fmt.Sprintf("%s, %s (%d blocking), %s.",
		count(kinds[compiler.StepNode], "step"), count(kinds[compiler.GateNode], "gate"), blocking, count(kinds[compiler.ApprovalNode], "approval"))))
	if !tier.HasAgents {
		p.total("  Calls:  ", plain("no model calls."))
		return
	}
	p.panels(tier)
	p.total("  Calls:  ", plain(fmt.Sprintf("%d if all goes well, %d if every retry and fix cycle is spent%s.", tier.Calls.Least, tier.Calls.Most,
		when(allowed.Calls < tier.Calls.Most, fmt.Sprintf(", but the budget stops it at %d", allowed.Calls)))))
	perItem, mostItems := 0, 0
	for _, node := range tier.Nodes {
		if node.Each != nil {
			perItem, mostItems = perItem+node.Each.Calls.Least, max(mostItems, node.Each.MaxItems)
			p.line(plain(fmt.Sprintf("          Then %d to %d for each item of %s.", node.Each.Calls.Least, node.Each.Calls.Most, node.ID)))
		}
	}
	switch {
	case perItem > 0 && allowed.Calls >= tier.Calls.Least+perItem:
		p.total("  Budget: ", plain(fmt.Sprintf("%s. That is enough calls for %s if all goes well.", budget(allowed), count(min(mostItems, (allowed.Calls-tier.Calls.Least)/perItem), "item"))))
	case allowed.Calls < tier.Calls.Least+perItem:
		p.total("  Budget: ", plain(budget(allowed)+". "), yellow("That is too few calls to finish: the run will stop and wait."))
	case allowed.Calls < tier.Calls.Most:
		p.total("  Budget: ", plain(fmt.Sprintf("%s. That leaves %s for retries and fixes.", budget(allowed), count(allowed.Calls-tier.Calls.Least, "call"))))
	default:
		p.total("  Budget: ", plain(budget(allowed)+". That covers the most calls."))
	}
}

// panels says who sits on each of the tier's panels.
func (p *Printer) panels(tier *compiler.Tier) {
	var told []string
	for node := range tier.AllNodes() {
		panel := node.Panel()
		if panel == nil || slices.Contains(told, panel.Name) {
			continue
		}
		var members []string
		for _, member := range panel.Members {
			members = append(members, strings.TrimSpace(member.Agent.Executor.Kind+" "+model(member.Agent)))
		}
		told = append(told, panel.Name)
		p.total("  Panel:  ", plain(panel.Name+": "+strings.Join(members, ", ")+"."), yellow(when(panel.OneVendor() && !panel.Members[0].Agent.Executor.Scripted, " One vendor's models may share blind spots.")))
	}
}

// GateRow is a gate's mode in each tier.
type GateRow struct {
	Gate  string          `json:"gate"`
	Modes []compiler.Mode `json:"modes"`
}

func gateRows(tiers []*compiler.Tier) (rows []GateRow) {
	for i, cell := range tiers[0].Gates {
		row := GateRow{Gate: cell.Gate}
		for _, tier := range tiers {
			row.Modes = append(row.Modes, tier.Gates[i].Mode)
		}
		rows = append(rows, row)
	}
	// The gates read best in the order in which the top tier meets them.
	place := map[string]int{}
	for _, node := range tiers[len(tiers)-1].Nodes {
		place[node.ID] = node.Index
	}
	slices.SortStableFunc(rows, func(a, b GateRow) int { return place["gate."+a.Gate] - place["gate."+b.Gate] })
	return rows
}

func (p *Printer) matrix(tiers []*compiler.Tier) {
	rows := [][]span{{bold("Gates")}}
	for _, tier := range tiers {
		rows[0] = append(rows[0], bold(tier.Name))
	}
	for _, gate := range gateRows(tiers) {
		row := []span{plain("  " + gate.Gate)}
		for _, mode := range gate.Modes {
			row = append(row, modeSpan(mode, string(mode)))
		}
		rows = append(rows, row)
	}
	p.table("", rows)
}

func modeSpan(mode compiler.Mode, text string) span {
	switch mode {
	case compiler.Blocking:
		return red(text)
	case compiler.Advisory:
		return yellow(text)
	}
	return faint(text)
}

// total prints one of the lines that sum a tier up.
func (p *Printer) total(label string, text ...span) {
	p.hanging(len(label), append(row{bold(label)}, text...))
}
