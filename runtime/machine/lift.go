package machine

import (
	"fmt"
	"slices"
	"strings"

	"github.com/conductor/conductor/compiler"
)

func limitNames(limits []string) string {
	if len(limits) == 1 {
		return "the hard limit " + limits[0]
	}
	return "the hard limits " + strings.Join(limits, ", ")
}

// liftFor returns the tier that touching these limits calls for, or nil.
func (s *State) liftFor(limits []string) *compiler.Tier {
	if len(limits) == 0 {
		return nil
	}
	return s.Plan.LiftFrom(s.Tier)
}

func (s *State) mustAskToLift(limits []string) bool {
	return s.liftFor(limits) != nil && !s.Plan.Lift.Auto && s.lifting == nil
}

func (s *State) askToLift(node *Node, limits []string) {
	to := s.liftFor(limits)
	node.wait(ForLift, fmt.Sprintf("The change touches %s, so it must pass tier %s. That keeps the code, and takes another %d or more model calls, within a budget of $%.2f.",
		limitNames(limits), to.Name, to.Calls.Least, s.budgetIn(to).USD))
	node.Wait.LiftTo = to.Name
}

// handEdit is a person's commit, and the hard limits that the line's work touched with it.
type handEdit struct {
	rev     Rev
	touches []string
}

func (l *Line) editsTouch() []string {
	if len(l.edits) == 0 {
		return nil
	}
	return l.edits[len(l.edits)-1].touches
}

func (s *State) noteTouched(limits []string) {
	for _, limit := range limits {
		s.touched[limit] = true
	}
}

// mayBeBroken reports whether the work so far could have broken a limit.
func (s *State) mayBeBroken(limit *compiler.HardLimit, gate *Node) bool {
	if len(limit.Paths) > 0 {
		return s.touched[limit.Name]
	}
	_, base := s.Pin.BaseOf(gate.line.Repo.Name)
	return gate.at.Tree != base.Tree
}

// budgetIn returns a tier's budget, but for the caps that a person has set.
func (s *State) budgetIn(tier *compiler.Tier) Budget {
	current, own, was, now := s.Budget, s.Pin.OwnCaps, BudgetOf(s.Tier), BudgetOf(tier)
	return Budget{
		USD:     follow(current.USD, own.USD, was.USD, now.USD),
		Calls:   follow(current.Calls, own.Calls, was.Calls, now.Calls),
		Seconds: follow(current.Seconds, own.Seconds, was.Seconds, now.Seconds),
	}
}

func follow[T int | float64](current, own, was, now T) T {
	if own == 0 && current == was {
		return now
	}
	return current
}

// liftIfDue starts the higher tier from its first node, on all the work so far. Until
// the jobs that are under way have ended, it keeps others from starting.
func (s *State) liftIfDue() {
	if s.lifting == nil || s.cancelled {
		return
	}
	lines := slices.Collect(s.Lines())
	for _, line := range lines {
		s.withdrawAll(line)
	}
	if s.running > 0 {
		return
	}
	to, pin := s.liftFor(s.lifting), *s.Pin
	pin.Classification, pin.Outline = pin.Classification.LiftedTo(to, "the change touches "+limitNames(s.lifting)), to.Outline()
	s.Pin, s.Tier, s.Budget, s.lifting, s.LiftedAt = &pin, to, s.budgetIn(to), nil, s.Events+1

	s.keepAllWork(s.Line)
	kept := s.floor.revs
	for _, item := range lines[1:] {
		if s.shelve(item); !item.IsResult() || item.Repo == s.Repo && !keepsApart(to, item.Fanout) {
			kept = append(kept, item.carried...)
		}
	}
	s.setFloor(s.Line, kept[0], kept[1:]...)
	s.agenda, s.unchecked = nil, false
	s.build(s.Line, to.Nodes)
	s.schedule(s.Line)
}

// keepsApart reports whether the tier has the fan-out too, with a result for each item.
func keepsApart(tier *compiler.Tier, fanout *Node) bool {
	return slices.ContainsFunc(tier.Nodes, func(node *compiler.Node) bool { return node.ID == fanout.ID && node.Each.Separate })
}
