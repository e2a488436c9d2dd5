package compiler

import "slices"

// Lift says what follows when a task or a change touches a hard limit.
type Lift struct {
	// To is the lowest tier for such work, or nil.
	To *Tier
	// Auto lets a run be lifted without asking.
	Auto bool
}

// LiftFrom returns the tier that a touched limit lifts this one to, or nil if it is
// high enough.
func (p *Plan) LiftFrom(tier *Tier) *Tier {
	if slices.Index(p.Tiers, tier) < slices.Index(p.Tiers, p.Lift.To) {
		return p.Lift.To
	}
	return nil
}

// Allows reports whether a tier is at or above MinTier.
func (p *Plan) Allows(tier *Tier) bool {
	return slices.Index(p.Tiers, tier) >= slices.Index(p.Tiers, p.MinTier)
}

// Reachable lists the tiers that a run which begins in this one may be in.
func (p *Plan) Reachable(tier *Tier) []*Tier {
	if to := p.LiftFrom(tier); to != nil && slices.ContainsFunc(p.Intent.HardLimits, func(limit HardLimit) bool { return len(limit.Paths) > 0 }) {
		return []*Tier{tier, to}
	}
	return []*Tier{tier}
}

// LimitsMentioned names the hard limits whose keywords a task has.
func (i Intent) LimitsMentioned(task string) (names []string) {
	for _, limit := range i.HardLimits {
		if _, found := Mentions(task, limit.Keywords); found {
			names = append(names, limit.Name)
		}
	}
	return names
}

func (s scope) resolveLift() {
	block := s.declared["hard_limits"][""]
	s.plan.Lift.Auto = s.flag(block.Attr("auto_lift"))
	for _, layer := range block.Attr("lift_to").History() {
		named := s.referenced(layer, "tier")
		if named == nil {
			continue
		}
		if to := s.plan.Tier(named.Name); s.plan.LiftFrom(to) == nil {
			s.plan.Lift.To = to
		} else {
			s.errorf(layer.Expr.Range(), "Loosened lock", "An earlier layer lifts to tier %q, and a later one can only raise that. Remove this change.", s.plan.Lift.To.Name)
		}
	}
}
