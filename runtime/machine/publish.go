package machine

import (
	"errors"
	"fmt"
	"slices"

	"github.com/conductor/conductor/runtime"
)

// Round is one turn of a step or gate, as a pull request tells of it.
type Round struct {
	// Commit is what a gate refused or a step made. It is empty if a step made none.
	Commit   string
	Summary  string
	Findings []runtime.Finding
}

func (n *Node) recordAnswer(before Rev) {
	round := Round{Summary: n.Summary}
	if before != n.at.Rev {
		round.Commit = n.at.Commit
	}
	n.Rounds = append(n.Rounds, round)
}

// DestinationOf returns where a line's pull request goes, or nil if its branch is the result.
func (s *State) DestinationOf(l *Line) *runtime.Destination {
	if destination, ok := s.Pin.Destinations[l.Repo.Name]; ok && l.IsResult() {
		return &destination
	}
	return nil
}

// Stuck returns the node at which the line's agents have done all that they can, or nil.
func (l *Line) Stuck() *Node {
	at := slices.IndexFunc(l.Nodes, func(node *Node) bool {
		return node.Wait != nil && slices.Contains([]WaitKind{ForBlockedGate, ForVerdict, ForRetry}, node.Wait.Kind)
	})
	if at < 0 {
		return nil
	}
	return l.Nodes[at]
}

// escalateIfStuck hands an item that cannot pass to a person, as a pull request that
// says so. The item still waits, so it can be mended and delivered later.
func (s *State) escalateIfStuck(l *Line) {
	node := l.escalate
	if l.Item == nil || node.Status == Running || s.cancelled {
		return
	}
	// Every decision asks this of every item, so the walks come last.
	due := s.DestinationOf(l) != nil && l.Changed() && (l.Published != l.Tip || !l.Escalated) && l.Stuck() != nil &&
		!slices.ContainsFunc(l.Nodes, func(other *Node) bool { return other.Status == Running || other.Sitting() })
	queued := s.isReady(node)
	if due || node.Status != Pending {
		s.touch(node)
	}
	switch {
	case !due && queued:
		s.dequeue(node)
	case !due:
		node.Status, node.Wait = Pending, nil
	case node.Wait == nil:
		if node.at.Rev = l.Tip; !queued {
			s.enqueue(node, Deliver)
		}
	}
}

func (s *State) deliveryEnded(node *Node, result *Result) {
	l := node.line
	if result.Rev != nil {
		s.move(node, *result.Rev)
	}
	if result.PullRequest != nil {
		l.PullRequest, l.Published, l.Escalated = result.PullRequest, node.at.Rev, node == l.escalate
	}
	if node == l.escalate {
		node.Status = Done
	} else {
		s.complete(node)
	}
}

// Revisable returns why feedback on the line's pull request cannot be taken up now, or nil.
func (l *Line) Revisable() error {
	_, err := l.reviser()
	return err
}

// reviser returns the barrier that sends the line's work back.
func (l *Line) reviser() (*Node, error) {
	barrier := l.deliver
	if !l.Delivered() {
		barrier = l.Stuck()
	}
	switch {
	case l.PullRequest == nil:
		return nil, errors.New("it has no pull request")
	case barrier == nil || barrier != l.deliver && barrier.Gate == nil:
		return nil, errors.New("its work is not finished; resume it first")
	case len(barrier.Fix) == 0:
		return nil, errors.New("it has no agent that writes")
	}
	return barrier, nil
}

// revise sends a pull request's feedback to its writer, and the new work through
// the same gates, each with a fresh set of fix cycles.
func (s *State) revise(node *Node, e Event) error {
	l := node.line
	barrier, err := l.reviser()
	if err == nil && e.Note == "" {
		err = errors.New("there is no feedback")
	}
	if err != nil {
		return fmt.Errorf("%s cannot be revised: %w", node.ID, err)
	}
	l.Addressed = append(l.Addressed, e.Feedback...)
	for _, other := range l.Nodes {
		other.FixCycles = 0
	}
	s.restack(l)
	barrier.finished, barrier.task.node = barrier.finished && barrier != l.deliver, barrier
	s.sendBack(barrier, e.Note)
	return nil
}
