package machine

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/shopspring/decimal"

	"github.com/conductor/conductor/compiler"
)

// Classification says which tier a task has, and why.
type Classification struct {
	Tier    string                 `json:"tier"`
	Score   json.Number            `json:"score,omitempty"`
	Signals map[string]json.Number `json:"signals,omitempty"`
	Reasons map[string]string      `json:"reasons,omitempty"`
	By      Classifier             `json:"by"`
	// Estimate is set if a signal comes from the policy's rules.
	Estimate bool `json:"estimate,omitempty"`
	// LiftedFrom is the tier that the rest gave, if the task or its work called for a higher one.
	LiftedFrom    string `json:"lifted_from,omitempty"`
	LiftedBecause string `json:"lifted_because,omitempty"`
	// Spend is what asking the classifier agent cost.
	Spend Spend `json:"spend,omitzero"`
}

// Classifier is what settled a task's tier.
type Classifier string

// The ways in which a tier is settled.
const (
	ByOnlyTier Classifier = "only_tier"
	ByTierFlag Classifier = "tier_flag"
	BySignals  Classifier = "signals"
	ByRules    Classifier = "rules"
	ByAgent    Classifier = "agent"
)

// Classify scores signals. The caller says where they came from.
func Classify(plan *compiler.Plan, signals compiler.Signals, by Classifier) (Classification, error) {
	score, tier, err := plan.Classify(signals)
	if err != nil {
		return Classification{}, err
	}
	result := Classification{Tier: tier.Name, Score: json.Number(score.String()), Signals: map[string]json.Number{}, By: by, Estimate: by == ByRules}
	for name, value := range signals {
		result.Signals[name] = json.Number(value.String())
	}
	return result, nil
}

func (c Classification) verify(plan *compiler.Plan) error {
	if c.By == ByTierFlag || len(plan.Tiers) == 1 {
		return nil
	}
	signals := compiler.Signals{}
	for name, text := range c.Signals {
		value, err := decimal.NewFromString(text.String())
		if err != nil {
			return fmt.Errorf("its signal %s is not a number: %w", name, err)
		}
		signals[name] = value
	}
	_, tier, err := plan.Classify(signals)
	if err != nil {
		return fmt.Errorf("its signals do not fit its pinned policy: %w", err)
	}
	if tier.Name != cmp.Or(c.LiftedFrom, c.Tier) || slices.Index(plan.Tiers, plan.Tier(c.Tier)) < slices.Index(plan.Tiers, tier) {
		return fmt.Errorf("it names tier %q, but its signals give %q", c.Tier, tier.Name)
	}
	return nil
}

// Raised returns the classification with the floors that a lock and a task's words set.
func (c Classification) Raised(plan *compiler.Plan, task string) Classification {
	if !plan.Allows(plan.Tier(c.Tier)) {
		c = c.LiftedTo(plan.MinTier, "the policy locks its lowest tier")
	}
	if to := plan.LiftFrom(plan.Tier(c.Tier)); to != nil {
		if limits := plan.Intent.LimitsMentioned(task); len(limits) > 0 {
			return c.LiftedTo(to, "the task touches "+limitNames(limits))
		}
	}
	return c
}

// LiftedTo returns the classification in a higher tier.
func (c Classification) LiftedTo(tier *compiler.Tier, because string) Classification {
	c.LiftedFrom, c.Tier, c.LiftedBecause = cmp.Or(c.LiftedFrom, c.Tier), tier.Name, because
	return c
}
