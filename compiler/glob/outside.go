package glob

import "slices"

// Outside returns a path that a holds and b does not. Where the patterns are too
// intricate to decide, it reports one with no example.
func (c *Comparer) Outside(a, b *Set) (example string, found bool) {
	if a == nil || slices.Equal(a.Patterns(), b.Patterns()) {
		return "", false
	}
	if b == nil {
		b = &Set{}
	}
	everything, _ := New([]string{"**"}) // it is well formed
	included := &Set{include: without(a.include, b.include), exclude: slices.Concat(a.exclude, b.include)}
	if example, found = c.Overlap(included, everything); found {
		return example, true
	}
	return c.Overlap(a, &Set{include: without(b.exclude, a.exclude)})
}

// without spares a search for each pattern that both sets have.
func without(patterns, others []*pattern) []*pattern {
	shared := map[string]bool{}
	for _, other := range others {
		shared[other.text] = true
	}
	return slices.DeleteFunc(slices.Clone(patterns), func(p *pattern) bool { return shared[p.text] })
}
