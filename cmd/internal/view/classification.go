package view

import (
	"cmp"
	"fmt"

	"github.com/conductor/conductor/compiler"
	"github.com/conductor/conductor/runtime/machine"
	"github.com/conductor/conductor/runtime/report"
)

// ClassificationDocument is what `classify --json` prints.
type ClassificationDocument struct {
	FormatVersion  int                     `json:"format_version"`
	Classification *machine.Classification `json:"classification"`
}

// ClassificationDocument returns the task's tier for programs.
func (p Proposal) ClassificationDocument() ClassificationDocument {
	return ClassificationDocument{report.FormatVersion, p.Classification}
}

// Classification prints a task's signals and the tier that they give.
func (p *Printer) Classification(proposal Proposal) {
	plan, c, tier := proposal.Policy.Plan, proposal.Classification, proposal.Tiers()[0]
	if len(c.Signals) > 0 {
		p.signals(plan, c)
		p.line()
	}
	p.tierHeading(tier, plan)
	p.lift(c)
	switch {
	case c.By == machine.ByOnlyTier:
		p.Textf("\nThis is the policy's only tier.")
	case c.By == machine.ByAgent:
		p.Textf("\n%s", Spent(c.Spend))
	case c.Estimate:
		p.Textf("\nThis is an estimate from the words of the task, and no code was read. Correct a value with --signal NAME=VALUE%s.",
			when(plan.Classifier != nil, ", or ask the classifier agent with --ask"))
	}
}

func (p *Printer) lift(c *machine.Classification) {
	if c != nil && c.LiftedFrom != "" {
		p.line()
		p.Warnf("The tier is %s%s.", c.Tier, lifted(c.LiftedFrom, c.LiftedBecause))
	}
}

func (p *Printer) signals(plan *compiler.Plan, c *machine.Classification) {
	source := "as given"
	if c.Estimate {
		source = "estimated by the policy's rules"
	} else if c.By == machine.ByAgent {
		source = "from " + plan.Classifier.Name + when(plan.Classifier.Executor.Scripted, " (scripted)")
	}
	p.line(bold("Signals "), faint(source))
	var rows [][]span
	for _, signal := range plan.Signals {
		reason, derived := c.Reasons[signal.Name]
		if !derived && len(c.Reasons) > 0 {
			reason = "As given"
		}
		rows = append(rows, []span{plain(signal.Name), plain(fmt.Sprintf("%s × %s", c.Signals[signal.Name], signal.Weight)), faint(excerpt(reason, 160))})
	}
	chosen := cmp.Or(c.LiftedFrom, c.Tier)
	outcome := fmt.Sprintf("%s → %s", c.Score, chosen)
	if c.By == machine.ByTierFlag {
		outcome = fmt.Sprintf("%s, but --tier says %s", c.Score, chosen)
	}
	p.table("  ", append(rows, []span{bold("score"), bold(outcome)}))
}
