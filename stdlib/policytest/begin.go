package policytest

import (
	"errors"
	"fmt"
	"slices"

	"github.com/conductor/conductor/compiler"
	"github.com/conductor/conductor/lang"
	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/brief"
	"github.com/conductor/conductor/runtime/machine"
)

// neutralTest stands in for the test command of a repository that has none.
const neutralTest = "true"

// begin pins the plan and the tier, as apply does.
func (p *play) begin(plan *compiler.Plan, compile machine.Compile, tierName string) (err error) {
	if plan, err = p.withTestCommands(plan, compile); err != nil {
		return err
	}
	classification, err := p.classify(plan, tierName)
	if err != nil {
		return err
	}
	classification = classification.Raised(plan, p.test.task)
	tier, base := plan.Tier(classification.Tier), p.history.commit(nil)
	pin := &machine.Pin{
		Task: p.test.task, Classification: classification, BaseName: "main", Base: base, OtherBases: map[string]machine.Base{},
		Budget: machine.BudgetOf(tier), Outline: tier.Outline(), Sources: plan.Sources,
	}
	for _, repo := range plan.Repos[1:] {
		pin.OtherBases[repo.Name] = machine.Base{Name: "main", Rev: p.history.commit(nil)}
	}
	p.state = machine.New(func(sources *lang.Sources) (*compiler.Plan, error) {
		if sources == plan.Sources {
			return plan, nil
		}
		return compile(sources)
	})
	return p.apply(machine.Event{Type: machine.RunStarted, Run: &machine.Identity{ID: "test", Branch: "conductor/test/task"}, Place: &machine.Place{}, Pin: pin})
}

// withTestCommands fills in those that are missing, unless the test is about proposing them.
func (p *play) withTestCommands(plan *compiler.Plan, compile machine.Compile) (_ *compiler.Plan, err error) {
	if !slices.ContainsFunc(plan.Tiers, func(tier *compiler.Tier) bool { return tier.LacksTest }) {
		return plan, nil
	}
	for _, turns := range p.test.answers {
		if slices.ContainsFunc(turns, proposes) {
			return plan, nil
		}
	}
	sources := plan.Sources
	for _, repo := range plan.Repos {
		if repo.Test == nil && err == nil {
			sources, err = sources.WithCommands(repo.Name, lang.Commands{Test: neutralTest})
		}
	}
	if err != nil {
		return nil, err
	}
	return compile(sources)
}

func (p *play) classify(plan *compiler.Plan, tier string) (machine.Classification, error) {
	given := p.test.signals.value
	if err := plan.CheckSignals(given); err != nil {
		return machine.Classification{}, err
	}
	switch {
	case tier != "" && plan.Tier(tier) == nil:
		return machine.Classification{}, fmt.Errorf("the policy has no tier %q. %s", tier, lang.Suggest(tier, plan.TierNames()))
	case tier != "":
		return machine.Classification{Tier: tier, By: machine.ByTierFlag}, nil
	case len(plan.Tiers) == 1:
		return machine.Classification{Tier: plan.Tiers[0].Name, By: machine.ByOnlyTier}, nil
	case len(given) > 0 && len(plan.MissingSignals(given)) == 0:
		return machine.Classify(plan, given, machine.BySignals)
	}
	if plan.Classifier != nil {
		if turn, ok := p.choose([]string{runtime.ClassifierNode}, runtime.ClassifierNode); ok {
			return brief.ReadClassification(plan, turn.Answer, given)
		}
	}
	if len(plan.Rules) == 0 || !p.test.hasTask {
		return machine.Classification{}, errors.New(`the tier is not settled. Give the test a "tier", all "signals", or a "task" for the classifier's rules`)
	}
	signals, _ := plan.Estimate(p.test.task, given)
	return machine.Classify(plan, signals, machine.ByRules)
}
