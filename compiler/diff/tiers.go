package diff

import (
	"cmp"
	"slices"

	"github.com/shopspring/decimal"

	"github.com/conductor/conductor/compiler"
)

func (s subject) tiers() {
	for _, tier := range s.was.Tiers {
		if s.now.Tier(tier.Name) == nil {
			s.named("tier."+tier.Name).report(Neutral, "removed", "", "", "its highest scores now get tier "+holder(s.now, tier.MaxScore).Name)
		}
	}
	for _, now := range s.now.Tiers {
		in, was := subject{s.comparison, now.Name, "tier." + now.Name}, s.predecessor(now)
		if was.Name != now.Name {
			in.report(Neutral, "added", "", "", "it is compared with tier "+was.Name+", which had its highest scores")
		} else {
			in.ordered("max_score", compareBounds(now.MaxScore, was.MaxScore), shown(was.MaxScore), shown(now.MaxScore), Weaker)
		}
		in.text("description", was.Description, now.Description, Neutral)
		in.named("tier").list("phase", was.Phases, now.Phases, Neutral, Neutral)
		in.modes(was, now)
		in.flow("", was.Nodes, now.Nodes)
		in.named("budget").budget(was, now)
	}
}

// predecessor returns the old tier to hold a new one against.
func (s subject) predecessor(now *compiler.Tier) *compiler.Tier {
	return cmp.Or(s.was.Tier(now.Name), holder(s.was, now.MaxScore))
}

// holder returns the tier of a score, of which nil is the highest.
func holder(plan *compiler.Plan, score *decimal.Decimal) *compiler.Tier {
	return plan.Tiers[slices.IndexFunc(plan.Tiers, func(tier *compiler.Tier) bool { return compareBounds(tier.MaxScore, score) >= 0 })]
}

// compareBounds orders upper bounds, of which nil is none.
func compareBounds(a, b *decimal.Decimal) int {
	switch {
	case a != nil && b != nil:
		return a.Cmp(*b)
	case a != nil:
		return -1
	case b != nil:
		return 1
	}
	return 0
}

func shown(number *decimal.Decimal) string {
	if number == nil {
		return ""
	}
	return number.String()
}

// modes compares the gates that both policies declare.
func (s subject) modes(was, now *compiler.Tier) {
	rigour := []compiler.Mode{compiler.Skip, compiler.Advisory, compiler.Blocking}
	s.switched = map[string]bool{}
	match(was.Gates, now.Gates, func(cell compiler.GateCell) string { return cell.Gate }, func(name string, was, now *compiler.GateCell) {
		if was != nil && now != nil {
			s.switched["gate."+name] = (was.Mode == compiler.Skip) != (now.Mode == compiler.Skip)
			s.named("gate."+name).ordered("mode", slices.Index(rigour, now.Mode)-slices.Index(rigour, was.Mode), string(was.Mode), string(now.Mode), Stronger)
		}
	})
}

func (s subject) budget(was, now *compiler.Tier) {
	number(s, "usd", was.Budget.USD, now.Budget.USD, Weaker)
	number(s, "time", was.Budget.Time, now.Budget.Time, Weaker)
	if was.HasDefaultCalls() && now.HasDefaultCalls() {
		number(s, "calls", was.Budget.Calls, now.Budget.Calls, Neutral)
	} else {
		number(s, "calls", was.Budget.Calls, now.Budget.Calls, Weaker)
	}
	s.named("model calls").calls(was.Calls, now.Calls)
}

// calls only follow from other changes, each of which has its own direction.
func (s subject) calls(was, now compiler.Calls) {
	number(s, "least", was.Least, now.Least, Neutral)
	number(s, "most", was.Most, now.Most, Neutral)
}

func (s subject) lift() {
	s = s.named("hard_limits")
	s.flag("auto_lift", s.was.Lift.Auto, s.now.Lift.Auto, Neutral)
	switch was, now := s.was.Lift.To, s.now.Lift.To; {
	case was != nil && now != nil:
		s.ordered("lift_to", slices.Index(s.was.Tiers, s.predecessor(now))-slices.Index(s.was.Tiers, was), was.Name, now.Name, Stronger)
	case was != nil:
		s.report(Weaker, "lift_to", was.Name, "", "")
	case now != nil:
		s.report(Stronger, "lift_to", "", now.Name, "")
	}
}
