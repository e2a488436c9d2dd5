package machine

import (
	"cmp"
	"slices"
	"strings"

	"github.com/conductor/conductor/compiler"
)

// A node moves through: activate (its parents are done), arrive (their commits
// are combined), one or more jobs, and complete.

// schedule counts what each unfinished node waits for, and activates those that
// wait for nothing. While there is an agenda, only its first task may run.
func (s *State) schedule(l *Line) {
	if !l.open {
		return
	}
	var free []*Node
	for _, node := range l.all() {
		node.blockers = 0
		for _, parent := range node.parents {
			if !parent.finished {
				node.blockers++
			}
		}
		if !node.finished && node.blockers == 0 {
			free = append(free, node)
		}
	}
	if !l.prepare.finished { // a restacked item has work under way, which waits for its new base
		free = free[:1]
	} else if len(l.agenda) > 0 {
		s.resumeAgenda(l)
		return
	}
	for _, node := range free {
		if !node.awaitsReply() {
			s.activateFromParents(node)
		}
	}
}

// resumeAgenda starts its first task from a commit that suits them all.
func (s *State) resumeAgenda(l *Line) {
	first := l.agenda[0].node
	if first.awaitsReply() {
		return
	}
	inputs := first.heads()
	for _, t := range l.agenda {
		if t.node.finished {
			inputs = append(inputs, t.node.end)
		}
	}
	first.task.afterFix = false
	s.activate(first.task, inputs...)
}

func (s *State) activateFromParents(node *Node) {
	inputs := make([]head, len(node.parents))
	for i, parent := range node.parents {
		inputs[i] = parent.end
	}
	node.task.node, node.task.afterFix = node, false
	s.activate(node.task, append(inputs, node.heads()...)...)
}

// activate starts a task from the given commits and the floor.
func (s *State) activate(t task, inputs ...head) {
	node, l := t.node, t.node.line
	s.touch(node)
	node.Status, node.Wait = Pending, nil
	node.progress = progress{task: t, inputs: l.floor.under(inputs)}
	if !node.finished {
		node.floor = l.floor.revs
	}
	if len(node.inputs) == 1 {
		s.arrive(node, node.inputs[0].Rev)
	} else if merged, ok := s.combined[node.combinationKey()]; ok {
		s.arrive(node, merged)
	} else {
		s.enqueue(node, Combine)
	}
}

func (n *Node) combinationKey() string {
	var key strings.Builder
	key.WriteString(n.line.Repo.Name)
	for _, input := range n.inputs {
		key.WriteByte(' ')
		key.WriteString(input.Commit)
	}
	return key.String()
}

// arrive decides what a node does, now that its starting commit is known.
func (s *State) arrive(node *Node, start Rev) {
	l := node.line
	if slices.ContainsFunc(node.inputs, func(input head) bool { return input.Commit == l.Tip.Commit }) {
		l.Tip = start
	}
	node.progress = progress{task: node.task, at: head{start, l.floor.epoch}}
	if !node.begun {
		node.origin = node.at
	}
	if first := l.outdated(node); len(first) > 0 {
		s.detour(node.task, first)
		return
	}
	mayRelease := node.final || node.Command != nil // a command may deploy what it finds
	switch {
	case node == l.prepare:
		s.arriveAtPrepare(l)
	case mayRelease && s.mustAskToLift(l.editsTouch()):
		s.askToLift(node, l.editsTouch())
	case mayRelease && s.liftFor(l.editsTouch()) != nil:
		s.lifting = l.editsTouch()
	case node == l.deliver:
		s.enqueue(node, Deliver)
	case node.Each != nil:
		s.arriveAtFanout(node)
	case node.Kind == compiler.GateNode:
		s.arriveAtGate(node)
	case node.Kind == compiler.ApprovalNode && (node.Decision == nil || node.lapsed):
		message, err := node.Message.Eval(s.answers(l))
		if err != nil {
			message = err.Error()
		}
		node.Decision, node.begun = nil, true
		node.wait(ForApproval, cmp.Or(message, "Go on?"))
	case node.Agent != nil && (!node.FixOnly || node.Fixing() || node.task.note != ""):
		s.enqueue(node, CallAgent)
	case node.Command != nil:
		s.enqueue(node, RunCommand)
	default:
		s.complete(node)
	}
}

// move records that a node's work has become a new commit.
func (s *State) move(node *Node, to Rev) {
	if node.at.Commit == node.line.Tip.Commit {
		node.line.Tip = to
	}
	node.at.Rev = to
}

// complete ends a node's task, and starts whatever was waiting for that.
func (s *State) complete(node *Node) {
	l := node.line
	node.Status, node.Wait = Done, nil
	s.touch(node)
	if node == l.prepare && l.carried != nil {
		s.takeUpCarried(l)
		return
	}
	if len(l.agenda) > 0 {
		if l.agenda = l.agenda[1:]; len(l.agenda) > 0 {
			s.activate(l.agenda[0], node.at)
			return
		}
	}
	if node.finished { // the agenda has outlived its barrier, so nothing else hands its work on
		s.setFloor(l, node.at.Rev)
		l.trimAgenda() // its own fixes may have made more approvals lapse
		s.schedule(l)
		return
	}
	node.finished, node.end = true, node.at
	for _, child := range node.children {
		if child.blockers--; child.blockers == 0 {
			s.activateFromParents(child)
		}
	}
	if node == l.deliver && l.Item != nil {
		s.advanceItems(l.Fanout)
	}
}
