package glob

import (
	"slices"
	"strings"
)

// The work that comparing may take, in steps of an automaton. Patterns can make
// one search exponential, and a policy can ask for quadratically many.
const (
	maxSearchWork = 2_000_000
	maxTotalWork  = 100_000_000
	// searchWork is the charge for setting a search up.
	searchWork = 200
)

// Comparer compares many sets within one bound on work, and remembers what took
// a search. Its zero value is ready.
type Comparer struct {
	work  int
	known map[[2]*Set]comparison
}

type comparison struct {
	example string
	found   bool
}

// undecided errs on the safe side.
var undecided = comparison{found: true}

// Overlap returns a shortest path that some pair of the sets' patterns share and that
// neither set excludes. Where the patterns are too intricate to decide, as all are once
// the Comparer's work is spent, it reports an overlap with no example.
func (c *Comparer) Overlap(a, b *Set) (example string, found bool) {
	if a == nil || b == nil {
		return "", false
	}
	result, ok := c.known[[2]*Set{a, b}]
	if !ok {
		var searched bool
		if result, searched = c.compareSets(a, b); searched {
			if c.known == nil {
				c.known = map[[2]*Set]comparison{}
			}
			c.known[[2]*Set{a, b}] = result
		}
	}
	return result.example, result.found
}

// Spent reports whether the Comparer has done all the work that it may.
func (c *Comparer) Spent() bool { return c.work > maxTotalWork }

func (c *Comparer) compareSets(a, b *Set) (result comparison, searched bool) {
	for _, first := range a.include {
		if c.work += 4 * len(b.include); c.Spent() {
			return undecided, false
		}
		for _, second := range b.include {
			if !compatible(first, second) {
				continue
			}
			if result, searched = c.comparePatterns(first, second, slices.Concat(a.exclude, b.exclude)), true; result.found {
				return result, true
			}
		}
	}
	return result, searched
}

// compatible is a quick test that only patterns with no path in common fail.
func compatible(a, b *pattern) bool {
	return (strings.HasPrefix(a.prefix, b.prefix) || strings.HasPrefix(b.prefix, a.prefix)) &&
		(strings.HasSuffix(a.suffix, b.suffix) || strings.HasSuffix(b.suffix, a.suffix))
}

// comparePatterns brings an exclusion into the search only once it has ruled out
// an example, since each one multiplies the states.
func (c *Comparer) comparePatterns(first, second *pattern, exclusions []*pattern) comparison {
	if c.work += searchWork + len(exclusions); c.Spent() {
		return undecided
	}
	if second.literal || !first.literal && len(second.prefix) > len(first.prefix) {
		first, second = second, first
	}
	// Every shared path starts with first.prefix.
	if slices.ContainsFunc(exclusions, func(p *pattern) bool { return p.subtree && strings.HasPrefix(first.prefix, p.prefix) }) {
		return comparison{}
	}
	if path := first.prefix; first.literal {
		if second.match(path) && !slices.ContainsFunc(exclusions, func(p *pattern) bool { return p.match(path) }) {
			return comparison{path, true}
		}
		return comparison{}
	}
	limit := min(c.work+maxSearchWork, maxTotalWork)
	for forbidden := 0; ; forbidden++ {
		result := c.search(first, second, exclusions[:forbidden], limit)
		if result.example == "" {
			return result
		}
		c.work += len(exclusions)
		at := slices.IndexFunc(exclusions[forbidden:], func(p *pattern) bool { return p.match(result.example) })
		if at < 0 {
			return result
		}
		exclusions[forbidden], exclusions[forbidden+at] = exclusions[forbidden+at], exclusions[forbidden]
	}
}
