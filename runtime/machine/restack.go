package machine

import (
	"fmt"
	"slices"
)

// What becomes of items when that which they were built on changes.

// downstream returns the line and the items that depend on it.
func (l *Line) downstream() []*Line {
	lines := []*Line{l}
	if l.Item == nil {
		return lines
	}
	reached := map[*Line]bool{l: true}
	for _, other := range l.Fanout.Items[l.number:] {
		if slices.ContainsFunc(other.Blockers, func(blocker *Line) bool { return reached[blocker] }) {
			reached[other], lines = true, append(lines, other)
		}
	}
	return lines
}

// Work returns the latest commit of an item's own work, if it has any.
func (l *Line) Work() (rev Rev, ok bool) {
	if l.carried != nil {
		return l.carried[0], true
	}
	return l.Tip, l.open && l.Changed()
}

// close takes an item off its base, until its blockers have finished again.
func (s *State) close(l *Line) {
	if l.open && l.prepare.finished {
		s.keepAllWork(l)
		l.carried = l.floor.revs
	}
	s.withdrawAll(l)
	l.open = false
}

// takeUpCarried ends the preparation of an item that has earlier work.
func (s *State) takeUpCarried(l *Line) {
	l.prepare.finished, l.prepare.end = true, l.prepare.at
	s.setFloor(l, l.carried[0], append(slices.Clone(l.carried[1:]), l.prepare.at.Rev)...)
	l.carried = nil
	s.schedule(l)
}

// restack follows a change to a finished item. Those that depend on it keep their
// work, get the change merged in, and have their gates look again.
func (s *State) restack(changed *Line) {
	for _, l := range changed.downstream()[1:] {
		// Neither a reply to older work nor a command may come before those gates.
		if slices.ContainsFunc(l.Nodes, func(node *Node) bool { return node.awaitsReply() || node.Command != nil && !node.finished }) {
			s.restart(l)
			continue
		}
		s.close(l)
		l.prepare.progress, l.prepare.finished, l.deliver.finished = progress{}, false, false
		for _, node := range l.all() {
			if !node.finished || node.Wait != nil {
				node.Status, node.Wait = Pending, nil
			}
		}
	}
}

// restart has an item do all its steps again, on the work that it has.
func (s *State) restart(l *Line) {
	s.close(l)
	s.void(l, func(*Node) bool { return true })
	l.agenda = nil
}

// shelve keeps the work of an item whose list is to be made again, in case the new
// list has the same item. Work that a squash on the run's branch holds is not kept
// twice, since git would find a conflict between the two.
func (s *State) shelve(l *Line) {
	s.close(l)
	squashed := s.Repo.Squash && !l.Fanout.Each.Separate && !slices.ContainsFunc(l.carried, s.floor.lacks)
	if l.carried != nil && !squashed {
		s.shelved[l.identity()] = l.carried
	}
}

// identity is equal for items that can hold the same work.
func (l *Line) identity() string {
	var keys []string
	for _, upstream := range l.Upstream() {
		keys = append(keys, upstream.Item.Key)
	}
	slices.Sort(keys)
	return fmt.Sprint(l.NodeID(""), l.Repo.Name, keys)
}

// regather has a fan-out that has ended do so again, after an item that runs again.
func (s *State) regather(line *Line, keepCode bool) {
	each := line.Fanout
	if !each.finished && !each.gathered {
		return
	}
	if keepCode || each.Each.Separate {
		s.keepAllWork(s.Line)
	} else {
		s.setFloor(s.Line, each.origin.Rev)
	}
	items, origin := each.Items, each.origin
	each.Items = nil // they are not void
	s.void(s.Line, func(node *Node) bool { return node == each })
	each.Items, each.origin, each.begun = items, origin, true
	s.trimAgenda()
	s.schedule(s.Line)
}

// refuseIfPublished keeps a decision from taking back commits that have been pushed.
func refuseIfPublished(what string, lines []*Line) error {
	for _, line := range lines {
		if line.PullRequest != nil {
			return fmt.Errorf("%s would drop work that is already in %s, and conductor never forces a push; revise that, or start a new run", what, line.PullRequest.URL)
		}
	}
	return nil
}

// itemsFrom returns the items of the fan-outs that voiding a node would discard.
func (l *Line) itemsFrom(index int) (lines []*Line) {
	for _, node := range l.Nodes[index:] {
		lines = append(lines, node.Items...)
	}
	return lines
}
