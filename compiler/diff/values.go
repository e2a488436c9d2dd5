package diff

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/conductor/conductor/compiler"
	"github.com/conductor/conductor/compiler/glob"
)

func (s subject) text(aspect, was, now string, changed Direction) {
	if was != now {
		s.report(changed, aspect, was, now, "")
	}
}

func (s subject) meaning(aspect string, was, now compiler.Meaning, changed Direction) {
	if !was.Same(now) {
		s.report(changed, aspect, was.Text, now.Text, "")
	}
}

// optional is the direction of a change to something that may be absent on either side.
func optional(had, has bool, gained Direction) Direction {
	switch {
	case had == has:
		return Unclear
	case has:
		return gained
	}
	return gained.reversed()
}

func (s subject) flag(aspect string, was, now bool, set Direction) {
	s.text(aspect, fmt.Sprint(was), fmt.Sprint(now), optional(was, now, set))
}

// ordered reports a value that is now greater, for a positive order, or less.
func (s subject) ordered(aspect string, order int, was, now string, raised Direction) {
	if order > 0 {
		s.report(raised, aspect, was, now, "")
	} else if order < 0 {
		s.report(raised.reversed(), aspect, was, now, "")
	}
}

func number[T cmp.Ordered](s subject, aspect string, was, now T, raised Direction) {
	if was != now {
		s.ordered(aspect, cmp.Compare(now, was), fmt.Sprint(was), fmt.Sprint(now), raised)
	}
}

// limit compares caps, of which zero is none.
func limit[T int | float64](s subject, aspect string, was, now T) {
	switch {
	case was == 0 && now != 0:
		s.report(Stronger, aspect, "", fmt.Sprint(now), "")
	case was != 0 && now == 0:
		s.report(Weaker, aspect, fmt.Sprint(was), "", "")
	default:
		number(s, aspect, was, now, Weaker)
	}
}

// missing returns the items of one list that the other lacks.
func missing(items, from []string) []string {
	have := make(map[string]bool, len(from))
	for _, item := range from {
		have[item] = true
	}
	return slices.DeleteFunc(slices.Clone(items), func(item string) bool { return have[item] })
}

// list compares lists whose order does not count.
func (s subject) list(aspect string, was, now []string, gained, lost Direction) {
	for _, item := range missing(was, now) {
		s.report(lost, aspect, item, "", "")
	}
	for _, item := range missing(now, was) {
		s.report(gained, aspect, "", item, "")
	}
}

// rules compares lists of demands in prose. One that makes way for another may only be reworded.
func (s subject) rules(aspect string, was, now []string) {
	gone, fresh := missing(was, now), missing(now, was)
	reworded := min(len(gone), len(fresh))
	for i := range reworded {
		s.report(Unclear, aspect, gone[i], fresh[i], "")
	}
	s.list(aspect, gone[reworded:], fresh[reworded:], Stronger, Weaker)
}

// paths compares globs by the paths that they hold. Of two that each hold something
// which the other does not, the graver direction counts. It shows only the patterns
// that differ.
func (s subject) paths(aspect string, was, now *glob.Set, widened Direction) {
	gainedPath, gained := s.globs.Outside(now, was)
	lostPath, lost := s.globs.Outside(was, now)
	direction, example, note := widened, gainedPath, "now includes "
	switch {
	case !gained && !lost:
		return
	case !gained || lost && widened == Stronger:
		direction, example, note = widened.reversed(), lostPath, "no longer includes "
	}
	if note += example; example == "" {
		direction, note = Unclear, "the globs are too intricate to compare"
	}
	before, after := was.Patterns(), now.Patterns()
	s.report(direction, aspect, strings.Join(missing(before, after), ", "), strings.Join(missing(after, before), ", "), note)
}

func globsOf(patterns []string) *glob.Set {
	set, _ := glob.New(patterns) // they have compiled before
	return set
}

// keysOf returns the keys of both maps, sorted.
func keysOf[M ~map[string]V, V any](a, b M) []string {
	keys := slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b))
	slices.Sort(keys)
	return slices.Compact(keys)
}
