package diff

import (
	"slices"
	"strconv"

	"github.com/shopspring/decimal"

	"github.com/conductor/conductor/compiler"
)

// classification takes whatever can lower a task's score for weaker.
func (s subject) classification() {
	s.named("classifier").role(s.was.Classifier, s.now.Classifier, Unclear, Unclear)
	r := ruleSet{signals: map[string]compiler.Signal{}, silencers: map[string]bool{}, before: map[string]bool{}}
	match(s.was.Signals, s.now.Signals, func(signal compiler.Signal) string { return signal.Name }, func(name string, was, now *compiler.Signal) {
		switch signal := s.named("signal." + name); {
		case now == nil:
			signal.removed(higherValue(*was, higherWeight(*was)).reversed(), "weight "+was.Weight.String())
		case was == nil:
			r.signals[name] = *now
			signal.added(higherValue(*now, higherWeight(*now)), "weight "+now.Weight.String())
		default:
			r.signals[name], r.before[name] = *now, true
			signal.signal(*was, *now)
		}
	})
	for _, plan := range []*compiler.Plan{s.was, s.now} {
		for _, rule := range plan.Rules {
			for _, name := range plan.TriggerOf(rule).Unless {
				r.silencers[name] = true
			}
		}
	}
	match(s.was.Rules, s.now.Rules, func(rule compiler.Rule) string { return rule.Name }, func(name string, was, now *compiler.Rule) {
		switch rule := s.named("rule." + name); {
		case now == nil:
			rule.removed(narrower(r.wider(was)), was.Reason)
		case was == nil:
			rule.added(r.wider(now), now.Reason)
		default:
			rule.rule(r, was, now)
		}
	})
}

// higherWeight is what a greater weight does.
func higherWeight(signal compiler.Signal) Direction {
	if signal.Min != nil && signal.Min.IsNegative() {
		return Unclear
	}
	return Stronger
}

// higherValue turns what a greater value usually does round for a negative weight.
func higherValue(signal compiler.Signal, usually Direction) Direction {
	if signal.Weight.IsNegative() {
		return usually.reversed()
	}
	return usually
}

func (s subject) signal(was, now compiler.Signal) {
	raised := higherValue(now, Stronger)
	s.text("description", was.Description, now.Description, toldTo(s.now.Classifier != nil))
	s.decimal("weight", was.Weight, now.Weight, higherWeight(now))
	s.ordered("max", compareBounds(now.Max, was.Max), shown(was.Max), shown(now.Max), raised)
	if was.Min != nil && now.Min != nil {
		s.decimal("min", *was.Min, *now.Min, raised)
	} else {
		s.text("min", shown(was.Min), shown(now.Min), optional(was.Min != nil, now.Min != nil, raised))
	}
	if len(s.was.Rules) > 0 && len(s.now.Rules) > 0 {
		s.decimal("otherwise", was.Otherwise, now.Otherwise, raised)
	}
}

func (s subject) decimal(aspect string, was, now decimal.Decimal, raised Direction) {
	s.ordered(aspect, now.Cmp(was), was.String(), now.String(), raised)
}

// ruleSet is what a rule's effect depends on.
type ruleSet struct {
	signals map[string]compiler.Signal
	// before holds those that the old policy has too, and silencers the rules named in an "unless".
	before, silencers map[string]bool
}

// wider is what it does for a rule to match more tasks.
func (r ruleSet) wider(rule *compiler.Rule) Direction {
	var effects []Direction
	for name, value := range rule.Signals {
		effects = append(effects, r.speaking(name, value))
	}
	switch {
	case slices.Contains(effects, Weaker):
		return Weaker
	case slices.Contains(effects, Unclear) || r.silencers[rule.Name]:
		return Unclear
	}
	return Stronger
}

// speaking is what it does to give a value where there may have been none: the highest
// value wins, but any value wins over the signal's "otherwise".
func (r ruleSet) speaking(name string, value decimal.Decimal) Direction {
	switch signal := r.signals[name]; {
	case signal.Weight.IsNegative():
		return Unclear
	case value.LessThan(signal.Otherwise):
		return Weaker
	}
	return Stronger
}

// narrower is the opposite of a widening. A rule that can lower a score may also be all
// that keeps another from lowering it further.
func narrower(wider Direction) Direction {
	if wider == Stronger {
		return Weaker
	}
	return Unclear
}

func (s subject) rule(r ruleSet, was, now *compiler.Rule) {
	s.text("reason", was.Reason, now.Reason, toldTo(s.now.Classifier != nil))
	before, after := s.was.TriggerOf(*was), s.now.TriggerOf(*now)
	more, fewer := r.wider(now), narrower(r.wider(was))
	s.list("phrase", before.Phrases, after.Phrases, more, fewer)
	s.list("except", before.Except, after.Except, fewer, more)
	s.list("unless", before.Unless, after.Unless, fewer, more)
	s.weights(before, after, more, fewer)
	if after.TitleOnly && !before.TitleOnly {
		s.report(fewer, "within", "task", "title", "")
	} else if before.TitleOnly && !after.TitleOnly {
		s.report(more, "within", "title", "task", "")
	}
	for _, name := range keysOf(was.Signals, now.Signals) {
		old, had := was.Signals[name]
		value, has := now.Signals[name]
		switch {
		case !r.before[name]: // the signal itself was added or removed
		case !has:
			s.report(narrower(r.speaking(name, old)), name, old.String(), "", "")
		case !had:
			s.report(r.speaking(name, value), name, "", value.String(), "")
		default:
			s.decimal(name, old, value, higherValue(r.signals[name], Stronger))
		}
	}
}

// weights takes the directions of matching more tasks, and fewer.
func (s subject) weights(was, now compiler.Trigger, more, fewer Direction) {
	compare := func(aspect string, was, now int, raised, lowered Direction) {
		if now < was {
			raised = lowered
		}
		s.text(aspect, strconv.Itoa(was), strconv.Itoa(now), raised)
	}
	if len(was.Weights) == 0 || len(now.Weights) == 0 {
		compare("weighted phrases", len(was.Weights), len(now.Weights), more, fewer)
		return
	}
	compare("threshold", was.Threshold, now.Threshold, fewer, more)
	for _, phrase := range keysOf(was.Weights, now.Weights) {
		compare("weight of “"+phrase+"”", was.Weights[phrase], now.Weights[phrase], more, fewer)
	}
}
