package machine

import (
	"fmt"
	"slices"

	"github.com/conductor/conductor/compiler"
)

// rerun voids a node and all that depends on it.
func (s *State) rerun(node *Node, e Event) error {
	if node.Kind == "" || node.Kind == compiler.JoinNode {
		return fmt.Errorf("%s is not a step, gate or approval", node.ID)
	}
	if node.origin.Commit == "" {
		return fmt.Errorf("%s has not started yet", node.ID)
	}
	if !node.line.prepare.finished {
		return fmt.Errorf("%s waits for the items that it depends on", node.ID)
	}
	l, lost := node.line, node.line.itemsFrom(node.Index)
	if e.Type == Rewound {
		lost = append(lost, l.downstream()...)
	}
	if err := refuseIfPublished("running "+node.ID+" again", lost); err != nil {
		return err
	}
	if e.Type == Rewound {
		s.setFloor(l, node.origin.Rev, l.Base)
		l.edits = slices.DeleteFunc(l.edits, func(edit handEdit) bool { return l.floor.lacks(edit.rev) })
	} else {
		s.keepAllWork(l)
	}
	// A node that was built on code which a rewind drops would bring that code back.
	s.void(l, func(other *Node) bool { return other == node || slices.ContainsFunc(other.floor, l.floor.lacks) })
	l.trimAgenda()
	node.task.note = e.Note
	if e.Type == Rewound {
		clear(s.shelved)
	}
	if l.Item != nil {
		s.followRerun(node, e.Type == Rerun)
	}
	s.schedule(l)
	return nil
}

// followRerun has the dependents of a node's item follow it. They take nothing from
// a gate or an approval but the code.
func (s *State) followRerun(node *Node, keepCode bool) {
	if keepCode && node.Kind != compiler.StepNode {
		s.restack(node.line)
	} else {
		for _, dependent := range node.line.downstream()[1:] {
			if s.restart(dependent); !keepCode {
				dependent.carried = nil
			}
		}
	}
	s.regather(node.line, keepCode)
}

// void forgets the outcome of the chosen nodes and of all in their line that waits
// for them. The caller has set the floor, and schedules afterwards.
func (s *State) void(l *Line, chosen func(*Node) bool) {
	s.withdraw(l)
	voided := map[*Node]bool{}
	for _, node := range l.all() {
		if chosen(node) || slices.ContainsFunc(node.parents, func(parent *Node) bool { return voided[parent] }) {
			voided[node] = true
			for _, item := range node.Items {
				s.shelve(item)
			}
			node.Status, node.Wait, node.Outcome, node.progress = Pending, nil, Outcome{}, progress{}
		}
	}
}
