package machine

import (
	"maps"
	"slices"
	"strings"

	"github.com/conductor/conductor/runtime"
)

// arriveAtFanout makes a line of each item, unless it has done so already. No item
// starts until the whole list is known to be sound.
func (s *State) arriveAtFanout(each *Node) {
	if each.Items == nil {
		if err := s.expand(each); err != nil {
			s.refuseItems(each, err)
			return
		}
	}
	each.Status, each.begun, each.Findings = Pending, true, nil // its items run, and it has no job
	s.advanceItems(each)
}

func (s *State) expand(each *Node) error {
	items, err := each.Each.Items(s.answers(s.Line))
	if err != nil {
		return err
	}
	taken := map[string]bool{}
	for line := range s.Lines() {
		taken[strings.ToLower(line.Name)] = true
	}
	byKey := map[string]*Line{}
	each.Items = make([]*Line, len(items))
	for i, item := range items {
		line := &Line{Item: &item, Fanout: each, Repo: item.Repo, Name: item.Key, number: i + 1}
		for taken[strings.ToLower(line.Name)] {
			line.Name = strings.TrimPrefix(each.ID, "each.") + "-" + line.Name
		}
		for _, key := range item.DependsOn {
			line.Blockers = append(line.Blockers, byKey[key])
		}
		s.build(line, each.Each.Nodes)
		line.carried = s.shelved[line.identity()]
		delete(s.shelved, line.identity())
		each.Items[i], byKey[item.Key], taken[strings.ToLower(line.Name)] = line, line, true
	}
	return nil
}

// refuseItems sends an unsound list back to whoever made it.
func (s *State) refuseItems(each *Node, cause error) {
	each.Findings = []runtime.Finding{{Severity: runtime.High, Type: "items", Message: cause.Error()}}
	unchanged := each.task.afterFix && each.task.revisions == s.revisions
	if len(each.Fix) == 0 || unchanged || each.FixCycles >= each.Each.MaxFixCycles {
		each.wait(ForItems, cause.Error())
		return
	}
	each.FixCycles++
	s.sendBack(each, "")
}

// advanceItems opens each item whose blockers have finished, and ends the fan-out
// once all have. An item waits for its own blockers and for no others.
func (s *State) advanceItems(each *Node) {
	unfinished := func(line *Line) bool { return !line.Delivered() }
	for _, line := range each.Items {
		if !line.open && !slices.ContainsFunc(line.Blockers, unfinished) {
			s.openItem(line)
		}
	}
	isUp := each.begun && !each.finished && each.at.Commit != "" && (len(s.agenda) == 0 || s.agenda[0].node == each)
	if !isUp || slices.ContainsFunc(each.Items, unfinished) {
		return
	}
	if each.Each.Separate || each.gathered {
		s.complete(each)
		return
	}
	each.gathered = true
	inputs := []head{each.at}
	for _, line := range each.Items {
		inputs = append(inputs, head{line.Tip, s.floor.epoch})
	}
	s.activate(each.task, inputs...)
}

func (s *State) openItem(line *Line) {
	line.open, line.Stack = true, line.stack()
	starts := []Rev{line.Fanout.origin.Rev}
	if line.Repo != s.Repo {
		_, base := s.Pin.BaseOf(line.Repo.Name)
		starts = []Rev{base}
		s.record(base)
	}
	if len(line.Stack) > 0 {
		starts = nil
		for _, below := range line.Stack {
			starts = append(starts, below.Tip)
		}
	}
	if len(line.Stack) > 1 && line.PullRequest != nil {
		starts = append(starts, line.Base) // it has been pushed, so the new base must descend from it
	}
	s.setFloor(line, starts[0], starts[1:]...)
	line.Base = line.Tip
	s.schedule(line)
}

// Upstream returns all the items that this one depends on, in the order to merge them.
func (l *Line) Upstream() []*Line {
	found := map[*Line]bool{}
	l.markUpstream(found)
	return slices.SortedFunc(maps.Keys(found), func(a, b *Line) int { return a.number - b.number })
}

func (l *Line) markUpstream(found map[*Line]bool) {
	for _, blocker := range l.Blockers {
		if !found[blocker] {
			found[blocker] = true
			blocker.markUpstream(found)
		}
	}
}

// stack looks through blockers in other repositories, and those that changed
// nothing: they give order only.
func (l *Line) stack() (nearest []*Line) {
	held := map[*Line]bool{}
	for _, upstream := range slices.Backward(l.Upstream()) {
		if upstream.Repo == l.Repo && upstream.Changed() && !held[upstream] {
			nearest = append(nearest, upstream)
			upstream.markUpstream(held)
		}
	}
	slices.Reverse(nearest)
	return nearest
}

// arriveAtPrepare fixes the base of an item with several blockers, and tests each repository's once.
func (s *State) arriveAtPrepare(line *Line) {
	if len(line.Stack) > 1 {
		line.Base = line.prepare.at.Rev
	}
	if line.Item == nil || !s.tested[line.Repo.Name] && len(line.Stack) == 0 {
		s.enqueue(line.prepare, Prepare)
	} else {
		s.complete(line.prepare)
	}
}

// WithCombinedItems puts after each combined fan-out the nodes of its items.
func WithCombinedItems(nodes []*Node) (all []*Node) {
	for _, node := range nodes {
		all = append(all, node)
		for _, item := range node.Items {
			if !node.Each.Separate {
				all = append(all, item.Nodes...)
			}
		}
	}
	return all
}
