package machine

import (
	"time"

	"github.com/conductor/conductor/runtime"
)

// Status is the state of the run as a whole. The journal cannot tell whether a
// process is still at work on it, so the caller says.
func (s *State) Status(driven bool) Status {
	_, canGoOn := s.Wake()
	switch {
	case s.cancelled:
		return Ended
	case s.done():
		return Done
	case driven:
		return Running
	case s.running > 0 || canGoOn:
		return Stopped
	}
	return Waiting
}

// Idle reports whether no job is under way.
func (s *State) Idle() bool { return s.running == 0 }

// WaitOf returns what the node needs from a person, or nil. Unlike Node.Wait it
// covers a ready node that a budget or a usage limit holds back.
func (s *State) WaitOf(node *Node) *Wait {
	if node.Status != Pending {
		return node.Wait
	}
	for _, l := range s.lanes {
		if len(l.ready) > 0 && l.ready[0] == node {
			_, _, wait := s.opening(l, s.Updated)
			return wait
		}
	}
	return nil
}

// Needy returns the nodes that need a person, in plan order.
func (s *State) Needy() (nodes []*Node) {
	for node := range s.EveryNode() {
		if s.WaitOf(node) != nil {
			nodes = append(nodes, node)
		}
	}
	return nodes
}

// Unfinished returns an event that ends each job which was running when the
// process that drove the run died.
func (s *State) Unfinished(now time.Time) (events []Event) {
	for node := range s.EveryNode() {
		if node.Status == Running {
			events = append(events, Event{
				Type: WorkEnded, Time: now, Node: node.ID, Work: node.Work,
				Result: &Result{Failure: &Failure{Kind: Lost, Message: "conductor stopped while this was running"}},
			})
		}
	}
	return events
}

func (s *State) done() bool {
	for line := range s.Lines() {
		if !line.Delivered() {
			return false
		}
	}
	return true
}

// NoChange reports a run that was meant to change files and has changed none.
func (s *State) NoChange() bool {
	for line := range s.Lines() {
		if line.IsResult() && line.Changed() {
			return false
		}
	}
	for node := range s.Tier.AllNodes() {
		if node.Writes != nil {
			return true
		}
	}
	return false
}

// Requirements are as the latest step that traced them left them, of those steps
// whose work stands.
func (s *State) Requirements() (requirements []runtime.Requirement) {
	latest := 0
	for node := range s.EveryNode() {
		if node.tracedAt > latest {
			requirements, latest = node.requirements, node.tracedAt
		}
	}
	return requirements
}

// TracesRequirements reports whether the node is a step that has done so.
func (n *Node) TracesRequirements() bool { return n.tracedAt > 0 }
