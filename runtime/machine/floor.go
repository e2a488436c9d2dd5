package machine

import "slices"

// floor is the code that all work started from now on must contain: the base, an
// edit by hand, or what a rerun keeps.
type floor struct {
	// revs begins with what was then the tip. There are more only if steps that ran
	// side by side had not been combined yet.
	revs []Rev
	// epoch counts the floors of the line.
	epoch int
	// holds has every recorded commit whose work is in revs.
	holds map[string]bool
	// grafts counts those of State.grafts that holds allows for.
	grafts int
}

// head is a commit, and the epoch of the latest floor that it contains.
type head struct {
	Rev
	epoch int
}

// record notes a commit, and the commits whose work it is known to hold.
func (s *State) record(rev Rev, parents ...head) {
	known, again := s.commits[rev.Commit]
	if again {
		s.grafts = append(s.grafts, rev.Commit)
	}
	for _, parent := range parents {
		known = append(known, parent.Commit)
	}
	s.commits[rev.Commit] = known
}

// setFloor makes a commit the tip, and a floor of it and the others.
func (s *State) setFloor(l *Line, tip Rev, others ...Rev) {
	next := floor{revs: []Rev{tip}, epoch: l.floor.epoch + 1, holds: s.heldBy(tip, l.floor), grafts: len(s.grafts)}
	for _, rev := range others {
		if !next.holds[rev.Commit] {
			next.revs = append(next.revs, rev)
			s.walk(next.holds, nil, rev.Commit)
		}
	}
	l.Tip, l.floor = tip, next
}

// heldBy returns the commits whose work is in tip. If that stands on the floor, it takes over
// the floor's set, so that each rerun does not walk the run's whole history.
func (s *State) heldBy(tip Rev, below floor) map[string]bool {
	above := map[string]bool{}
	s.walk(above, below.holds, tip.Commit)
	if below.holds == nil {
		return above
	}
	if slices.ContainsFunc(below.revs, func(rev Rev) bool { return !above[rev.Commit] }) {
		below.holds = map[string]bool{}
	}
	s.walk(below.holds, nil, tip.Commit)
	for _, commit := range s.grafts[below.grafts:] {
		if below.holds[commit] {
			s.walk(below.holds, nil, s.commits[commit]...)
		}
	}
	return below.holds
}

// walk adds commits to seen, with all whose work they hold. It goes past none in seen or last.
func (s *State) walk(seen, last map[string]bool, from ...string) {
	for todo := slices.Clone(from); len(todo) > 0; {
		commit := todo[len(todo)-1]
		if todo = todo[:len(todo)-1]; !seen[commit] {
			if seen[commit] = true; !last[commit] {
				todo = append(todo, s.commits[commit]...)
			}
		}
	}
}

// keepAllWork makes a floor of all that the line has done, on the branch or not yet.
func (s *State) keepAllWork(l *Line) {
	var work []Rev
	for _, node := range slices.Backward(l.all()) {
		for _, own := range node.heads() {
			work = append(work, own.Rev)
		}
		if node.finished {
			work = append(work, node.end.Rev)
		}
	}
	s.setFloor(l, l.Tip, append(work, l.floor.revs...)...)
}

// under returns the distinct commits to combine so that work starts from the
// inputs and the floor. It leaves out those that the floor holds: a squash holds
// their work without descending from them, so git could find a conflict.
func (f floor) under(inputs []head) (parents []head) {
	onFloor := false
	seen := make(map[string]bool, 1)
	add := func(input head) {
		if !seen[input.Commit] {
			seen[input.Commit], parents = true, append(parents, input)
		}
	}
	for _, input := range inputs {
		current := input.epoch == f.epoch
		if onFloor = onFloor || current; current || !f.holds[input.Commit] {
			add(input)
		}
	}
	if !onFloor {
		for _, rev := range f.revs {
			add(head{Rev: rev})
		}
	}
	return parents
}

func (f floor) lacks(rev Rev) bool { return rev.Commit != "" && !f.holds[rev.Commit] }
