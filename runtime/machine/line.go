package machine

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"github.com/conductor/conductor/compiler"
	"github.com/conductor/conductor/runtime"
)

// Line is a DAG whose work ends on one branch: the run's own, or one item's of a
// fan-out. Lines share the budget and the executors, and nothing else.
type Line struct {
	// Item and Fanout are nil for the run's own line.
	Item   *compiler.Item
	Fanout *Node
	Repo   *compiler.Repo
	// Name is the last part of its branch's name.
	Name  string
	Nodes []*Node
	// Base is what its work is compared with, and Tip the commit that belongs on its
	// branch. An item has neither until its blockers have finished.
	Base, Tip Rev

	// Blockers are the items that it depends on directly, and Stack the nearest of
	// all that it depends on whose commits it starts from.
	Blockers, Stack []*Line
	Publication

	// number is 0 for the run's own line, and otherwise the item's place from 1.
	number  int
	planned []*compiler.Node
	// prepare runs before every node, and deliver after. Escalate is outside the DAG.
	prepare, deliver, escalate *Node
	// open is set once it has a commit to start from.
	open bool
	// unchecked is set from an edit by hand until the gates already passed have seen
	// it, if a command is still to run: a command may deploy what it finds.
	unchecked bool
	// carried is its earlier work, kept until it has a new base. The first was its tip.
	carried []Rev

	// edits are those by hand that no rewind has dropped, oldest first.
	edits []handEdit

	floor floor
	// agenda is the work that a barrier has ordered, ending with that barrier
	// unless it has been voided. It runs one task at a time, and nothing else of the
	// line runs meanwhile.
	agenda []task
	// fixes counts the fixers' answers, and revisions the changes that the tree
	// does not show: to typed values, and to how the work is cut into commits.
	fixes, revisions int
}

// build gives a line a pending node for each planned one.
func (s *State) build(l *Line, planned []*compiler.Node) {
	add := func(node compiler.Node) *Node {
		node.ID = l.NodeID(node.ID)
		added := &Node{Node: &node, Status: Pending, position: position{line: l}}
		if earlier := s.byID[node.ID]; earlier != nil { // its logs and its cost are still the run's
			added.Attempts, added.turns, added.Spend = earlier.Attempts, earlier.turns, earlier.Spend
		}
		s.byID[node.ID] = added
		return added
	}
	l.planned, l.Nodes = planned, make([]*Node, len(planned))
	l.prepare = add(compiler.Node{ID: PrepareNode, Index: -1})
	l.deliver = add(compiler.Node{ID: DeliverNode, Index: len(planned)})
	l.escalate = add(compiler.Node{ID: EscalateNode, Index: len(planned) + 1})
	lastWriter := -1
	for i, template := range planned {
		node := add(*template)
		l.Nodes[i] = node
		for _, member := range cmp.Or(template.Panel(), &compiler.Panel{}).Members {
			seat := add(seatOf(template, member))
			seat.Member, seat.gate, node.Seats = member.Name, node, append(node.Seats, seat)
		}
		for _, earlier := range template.After {
			node.follow(l.Nodes[earlier.Index])
		}
		if len(template.After) == 0 {
			node.follow(l.prepare)
		}
		if template.Writes != nil || template.Each != nil && !template.Each.Separate {
			lastWriter = i
		}
		if template.Writes != nil && template.Agent != nil {
			l.deliver.Fix = []*compiler.Node{template}
		}
	}
	for _, node := range l.Nodes {
		// Items leave on branches of their own, so what is above them must hold first.
		node.final = node.Kind == compiler.ApprovalNode && node.Index > lastWriter || node.Each != nil && node.Each.Separate
		if len(node.children) == 0 {
			l.deliver.follow(node)
		}
	}
	if len(l.Nodes) == 0 {
		l.deliver.follow(l.prepare)
	}
	l.deliver.final = true
}

// NodeID returns the id that a planned node has in this line.
func (l *Line) NodeID(planned string) string {
	if l.Item == nil {
		return planned
	}
	return l.Fanout.ID + "[" + l.Item.Key + "]." + planned
}

// all returns the line's DAG in plan order, with the two nodes that the machine adds.
func (l *Line) all() []*Node {
	return append(append([]*Node{l.prepare}, l.Nodes...), l.deliver)
}

// Delivered reports whether the line's work is done.
func (l *Line) Delivered() bool { return l.deliver.finished }

// Changed reports whether the line has work of its own.
func (l *Line) Changed() bool { return l.Tip.Tree != l.Base.Tree }

// IsResult reports whether the line's branch is one that a person is to merge, and
// not a part of the run's own.
func (l *Line) IsResult() bool { return l.Item == nil || l.Fanout.Each.Separate }

// HasBranch reports whether the line has a branch by now. The run's own needs none
// while all the work is on its items'.
func (l *Line) HasBranch() bool {
	return l.Tip.Commit != "" && (l.Item != nil || l.Tip != l.Base ||
		!slices.ContainsFunc(l.planned, func(node *compiler.Node) bool { return node.Each != nil && node.Each.Separate }))
}

// BranchOf returns the name of a line's branch.
func (s *State) BranchOf(l *Line) string { return strings.TrimSuffix(s.Branch, s.Name) + l.Name }

// Lines yields the run's own line, then the items of each fan-out, blockers first.
func (s *State) Lines() iter.Seq[*Line] {
	return func(yield func(*Line) bool) {
		if !yield(s.Line) {
			return
		}
		for _, node := range s.Nodes {
			for _, item := range node.Items {
				if !yield(item) {
					return
				}
			}
		}
	}
}

// EveryNode yields the nodes of all lines, with those that the machine adds. The
// seats of a panel, and the nodes of a fan-out's items, follow their node.
func (s *State) EveryNode() iter.Seq[*Node] {
	return func(yield func(*Node) bool) { s.visit(yield) }
}

func (l *Line) visit(yield func(*Node) bool) bool {
	for _, node := range append(l.all(), l.escalate) {
		if !yield(node) || slices.ContainsFunc(node.Seats, func(seat *Node) bool { return !yield(seat) }) ||
			slices.ContainsFunc(node.Items, func(item *Line) bool { return !item.visit(yield) }) {
			return false
		}
	}
	return true
}

// Publication is what a line has put on a forge.
type Publication struct {
	PullRequest *runtime.PullRequest
	// Published is the commit that was pushed last, and Escalated says that it had
	// not passed its gates.
	Published Rev
	Escalated bool
	// Addressed lists the feedback that a revision has taken up.
	Addressed []string
}
