package compiler

import (
	"slices"

	"github.com/conductor/conductor/compiler/glob"
	"github.com/conductor/conductor/lang"
)

// fewRivals is how many writers are compared one by one. With more, an index of
// their globs picks out the likely ones.
const fewRivals = 32

// checkWriters refuses steps that may run at once and change the same file.
func (s scope) checkWriters(f *flow) {
	var earlier nodeSet
	var first *vertex // the first writer of the current group
	var few []int
	for _, v := range f.placed {
		if v.Writes == nil || v.misordered || s.globsTooIntricate {
			continue
		}
		if first == nil || first.group != v.group {
			first = v
		} else {
			few = few[:0]
			for rival := range earlier.minus(v.ancestors(), first.Index) {
				if few = append(few, rival); len(few) > fewRivals {
					break
				}
			}
			rivals := slices.Values(few)
			if len(few) > fewRivals {
				rivals = f.writerIndex().Candidates(v.Writes)
			}
			for rival := range rivals {
				if earlier.has(rival) && !v.ancestors().has(rival) && s.reportOverlap(f.placed[rival], v) {
					break
				}
			}
		}
		earlier.add(v.Index)
	}
}

func (f *flow) writerIndex() *glob.Index {
	if f.writers == nil {
		sets := make([]*glob.Set, len(f.placed))
		for i, v := range f.placed {
			sets[i] = v.Writes
		}
		f.writers = glob.NewIndex(sets)
	}
	return f.writers
}

func (s scope) reportOverlap(first, second *vertex) bool {
	example, found := s.comparer.Overlap(first.Writes, second.Writes)
	switch {
	case !found:
		return false
	case example == "":
		s.globsTooIntricate = s.comparer.Spent()
		s.errorf(second.place(), "Writes too intricate", "%s and %s (%s) may run at once, and comparing their globs passes the limit on that work. Order them with after = [%s], or start each glob with a folder of its own.",
			second.ID, first.ID, lang.Where(first.place()), first.ID)
	case inStd(second.place()) && s.blameWrites(first, second):
	default:
		s.errorf(second.place(), "Overlapping writes", "%s and %s (%s) may run at once, and both may write a path such as %q. Order them with after = [%s], or narrow their \"writes\".",
			second.ID, first.ID, lang.Where(first.place()), example, first.ID)
	}
	return true
}

// blameWrites reports an overlap within a standard policy at the override that made it,
// with the same words for each rival, so that they count as one error.
func (s scope) blameWrites(steps ...*vertex) bool {
	for _, v := range steps {
		writes := v.block.Attr("writes")
		if writes == nil && v.role.agent != nil {
			writes = v.role.attr("writes")
		}
		if writes != nil && !inStd(writes.NameRange) {
			s.errorf(writes.Expr.Range(), "Overlapping writes", "With this, %s (%s) may write the same paths as a step that runs beside it. Narrow these globs, or order the steps with \"after\".", v.ID, lang.Where(v.place()))
			return true
		}
	}
	return false
}
