package compiler

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/shopspring/decimal"

	"github.com/conductor/conductor/lang"
)

// Signal is one measure of a task.
type Signal struct {
	Name        string
	Description string
	Weight      decimal.Decimal
	// Min and Max are nil where there is no bound.
	Min, Max *decimal.Decimal
	// Otherwise is its estimate where no rule speaks of it.
	Otherwise decimal.Decimal
}

// Signals maps the names of signals to a task's values.
type Signals map[string]decimal.Decimal

// CheckSignals refuses names that the policy lacks and values out of range.
func (p *Plan) CheckSignals(given Signals) error {
	var problems []error
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if signal := p.signal(name); signal == nil {
			problems = append(problems, fmt.Errorf("this policy has no signal called %q. %s", name, p.suggestSignal(name)))
		} else if bound := signal.boundPassedBy(given[name]); bound != "" {
			problems = append(problems, fmt.Errorf("signal %s is %s, but %s", name, given[name], bound))
		}
	}
	return errors.Join(problems...)
}

func (p *Plan) signal(name string) *Signal {
	if at := slices.IndexFunc(p.Signals, func(signal Signal) bool { return signal.Name == name }); at >= 0 {
		return &p.Signals[at]
	}
	return nil
}

func (p *Plan) suggestSignal(name string) string { return lang.Suggest(name, p.MissingSignals(nil)) }

// boundPassedBy returns "" for a value in range.
func (s *Signal) boundPassedBy(value decimal.Decimal) string {
	switch {
	case s.Min != nil && value.LessThan(*s.Min):
		return "the least it can be is " + s.Min.String()
	case s.Max != nil && value.GreaterThan(*s.Max):
		return "the most it can be is " + s.Max.String()
	}
	return ""
}

// MissingSignals lists the policy's signals that given has no value for.
func (p *Plan) MissingSignals(given Signals) (missing []string) {
	for _, signal := range p.Signals {
		if _, ok := given[signal.Name]; !ok {
			missing = append(missing, signal.Name)
		}
	}
	return missing
}

// Classify returns the weighted sum of the signals, in exact arithmetic, and the
// lowest tier whose max_score is not below it.
func (p *Plan) Classify(given Signals) (score decimal.Decimal, tier *Tier, err error) {
	if err := p.CheckSignals(given); err != nil {
		return score, nil, err
	}
	if missing := p.MissingSignals(given); len(missing) > 0 {
		return score, nil, fmt.Errorf("no value for %s", plural("signal", missing))
	}
	for _, signal := range p.Signals {
		score = score.Add(signal.Weight.Mul(given[signal.Name]))
	}
	at := slices.IndexFunc(p.Tiers, func(t *Tier) bool { return t.MaxScore == nil || score.LessThanOrEqual(*t.MaxScore) })
	return score, p.Tiers[at], nil
}

func (s scope) resolveSignals() {
	for _, block := range s.policy.Root.All("signal") {
		signal := Signal{
			Name: block.Name, Description: s.str(block.Attr("description")),
			Min: s.number(block.Attr("min")), Max: s.number(block.Attr("max")),
		}
		if weight := s.number(block.Attr("weight")); weight != nil {
			signal.Weight = *weight
		}
		if signal.Min != nil && signal.Max != nil && signal.Min.GreaterThan(*signal.Max) {
			s.errorf(block.Attr("max").Expr.Range(), "Invalid value", "\"max\" is below \"min\", which is %s. Swap them.", signal.Min)
		}
		s.plan.Signals = append(s.plan.Signals, signal)
	}
}

func (s scope) resolveClassifier() {
	block := s.policy.Root.Find("classifier", "")
	if block == nil {
		return
	}
	attr := block.Attr("agent")
	if agent := s.referenced(attr, "agent"); agent != nil {
		s.contract(role{agent: agent})
		s.plan.Classifier = s.agent(role{agent: agent})
	}
	switch {
	case attr == nil && len(block.All("rule")) == 0:
		s.errorf(block.DefRange, "Classifier does nothing", "A classifier needs an \"agent\", rule blocks, or both. Give it one, or remove it.")
	case len(s.plan.Signals) == 0:
		at := block.DefRange
		if attr != nil {
			at = attr.Expr.Range()
		}
		s.errorf(at, "Nothing to classify", "A classifier gives values to signals, and this policy has none. Declare signals, or remove the classifier.")
	default:
		s.resolveRules(block)
	}
}

func (s scope) resolveShaper() {
	if agent := s.referenced(s.policy.Root.Find("shaper", "").Attr("agent"), "agent"); agent != nil {
		s.contract(role{agent: agent})
		s.plan.Shaper = s.agent(role{agent: agent})
	}
}
