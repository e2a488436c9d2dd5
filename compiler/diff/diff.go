// Package diff says what a change of policy does. It compares two compiled plans, so
// layout, the names of files and the way in which a value was reached make no difference.
package diff

import (
	"slices"

	"github.com/conductor/conductor/compiler"
	"github.com/conductor/conductor/compiler/glob"
)

// Direction says what a change does to a policy's rigour.
type Direction string

// The directions.
const (
	Weaker Direction = "weaker"
	// Unclear is a change that may be weaker, and that only a person can judge.
	Unclear  Direction = "unclear"
	Stronger Direction = "stronger"
	Neutral  Direction = "neutral"
)

// Directions lists them all, gravest first.
func Directions() []Direction { return []Direction{Weaker, Unclear, Stronger, Neutral} }

// NeedsReview reports whether such a change must not pass as harmless.
func (d Direction) NeedsReview() bool { return d == Weaker || d == Unclear }

func (d Direction) reversed() Direction {
	switch d {
	case Weaker:
		return Stronger
	case Stronger:
		return Weaker
	}
	return d
}

// Effect is one difference between two plans.
type Effect struct {
	Direction Direction `json:"direction"`
	// Subject is such as "gate.review", and Aspect such as "mode". A subject that is
	// added or removed as a whole has the aspect "added" or "removed".
	Subject string `json:"subject"`
	Aspect  string `json:"aspect"`
	// Before and After are empty where there was, or is, no value.
	Before string `json:"before,omitempty"`
	After  string `json:"after,omitempty"`
	// Note says what follows, where that is not plain.
	Note string `json:"note,omitempty"`
}

// Change is an effect and the tiers in which it holds. One with no tiers is of the whole policy.
type Change struct {
	Effect
	Tiers []string `json:"tiers"`
}

// Plans lists the differences: those of the whole policy, then those of each tier in
// plan order. One that holds in several tiers is listed once.
func Plans(was, now *compiler.Plan) []Change {
	c := &comparison{was: was, now: now, changes: []Change{}, places: map[Effect]int{}}
	top := subject{comparison: c}
	top.repos()
	top.sandbox()
	top.intent()
	top.lift()
	top.named("lock").locks()
	top.classification()
	top.hooks()
	top.executors()
	top.prices()
	top.named("shaper").role(was.Shaper, now.Shaper, Unclear, Weaker)
	top.tiers()
	return c.changes
}

type comparison struct {
	was, now *compiler.Plan
	changes  []Change
	// places finds an effect among the changes.
	places map[Effect]int
	// switched holds the gates that only one side of the tier at hand skips.
	switched map[string]bool
	globs    glob.Comparer
}

// subject is the thing being compared, in one tier or in none.
type subject struct {
	*comparison
	tier, name string
}

func (s subject) named(name string) subject {
	s.name = name
	return s
}

func (s subject) part(name string) subject { return s.named(s.name + " " + name) }

func (s subject) report(direction Direction, aspect, before, after, note string) {
	effect := Effect{direction, s.name, aspect, before, after, note}
	at, seen := s.places[effect]
	if !seen {
		at, s.places[effect] = len(s.changes), len(s.changes)
		s.changes = append(s.changes, Change{effect, []string{}})
	}
	if change := &s.changes[at]; s.tier != "" && !slices.Contains(change.Tiers, s.tier) {
		change.Tiers = append(change.Tiers, s.tier)
	}
}

func (s subject) added(direction Direction, what string) { s.report(direction, "added", "", what, "") }

func (s subject) removed(direction Direction, what string) {
	s.report(direction, "removed", what, "", "")
}

// match pairs the items of two lists by key. It visits those that are gone, then the
// rest in their new order. A side that lacks the item is nil.
func match[T any](was, now []T, key func(T) string, visit func(key string, was, now *T)) {
	before, kept := make(map[string]*T, len(was)), make(map[string]bool, len(now))
	for _, item := range now {
		kept[key(item)] = true
	}
	for i, item := range was {
		if before[key(item)] = &was[i]; !kept[key(item)] {
			visit(key(item), &was[i], nil)
		}
	}
	for i, item := range now {
		visit(key(item), before[key(item)], &now[i])
	}
}
