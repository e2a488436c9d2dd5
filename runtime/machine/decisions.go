package machine

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/conductor/conductor/compiler"
)

// decide applies an event that a person caused. No job is running.
func (s *State) decide(e Event) error {
	if s.done() && !slices.Contains([]EventType{Rerun, Rewound, Edited, Revised, Moved}, e.Type) {
		return errors.New("the run is done")
	}
	switch {
	case e.Type == Resumed:
		s.skipBaseTest = s.skipBaseTest || e.SkipBaseTest
		s.resume(e.Budget)
	case e.Type == Cancelled:
		s.cancel()
	case e.Type == Edited && e.Rev != nil && e.Rev.Commit != "":
		node, err := s.find(cmp.Or(e.Node, DeliverNode))
		if err != nil {
			return err
		}
		return s.edit(node.line, *e.Rev, e.Touches)
	case e.Type == Moved && e.Place != nil:
		s.Place = *e.Place
	case e.Type == Adopted:
		return s.adopt(e.Pin)
	case e.Node != "" && slices.Contains([]EventType{Approved, Rejected, Answered, Rerun, Rewound, Revised}, e.Type):
		return s.decideOnNode(e)
	default:
		return fmt.Errorf("the event %q is unknown or incomplete", e.Type)
	}
	return nil
}

func (s *State) decideOnNode(e Event) error {
	node, err := s.find(e.Node)
	switch {
	case err != nil:
		return err
	case e.Type == Rerun || e.Type == Rewound:
		return s.rerun(node, e)
	case e.Type == Revised:
		return s.revise(node, e)
	case node.Wait == nil || !node.Wait.Takes(e.Type):
		return fmt.Errorf("%s cannot be %s: it is not waiting for that", node.ID, e.Type)
	case e.Type == Approved:
		s.touch(node)
		return s.approve(node, e)
	case strings.TrimSpace(e.Note) == "":
		return fmt.Errorf("%s cannot be %s without a note", node.ID, e.Type)
	case e.Type == Answered:
		s.retry(node, fmt.Sprintf("You asked: %s\nA person answered: %s", node.Wait.Message, e.Note))
	case node.held != nil:
		s.retry(node, "A person refused your last attempt, so it was undone: "+e.Note)
	case node.asksToLiftForEdit():
		return fmt.Errorf("an edit by hand calls for the lift, and no agent can take it back; undo it on %s, and resume", s.BranchOf(node.line))
	case len(node.Fix) == 0:
		return fmt.Errorf("%s has no step to send a note to", node.ID)
	default:
		s.touch(node)
		s.sendBack(node, e.Note)
	}
	return nil
}

func (s *State) approve(node *Node, e Event) error {
	switch {
	case node.Gate != nil:
		return s.override(node, e)
	case len(e.Findings) > 0:
		return fmt.Errorf("%s has no findings", node.ID)
	case node.held != nil:
		return s.accept(node)
	case node.Wait.Kind == ForLift:
		s.lifting = node.line.editsTouch()
	default:
		node.Decision, node.Judged, node.lapsed = &e, node.at.Rev, false
		s.complete(node)
	}
	return nil
}

// retry starts a node's task again from where it stands, with a fresh set of retries.
func (s *State) retry(node *Node, note string) {
	again := node.task
	again.afterFix = false
	if note != "" {
		again.note = strings.TrimSpace(again.note + "\n\n" + note)
	}
	s.activate(again, node.heads()...)
}

// resume tries again whatever may have been mended, which a judge's refusal of
// this very tree cannot have been.
func (s *State) resume(budget *Budget) {
	if budget != nil {
		s.Budget = *budget
	}
	for _, l := range s.lanes {
		if l.stopped != "" {
			l.stopped, l.pausedUntil, l.pauses = "", time.Time{}, 0
		}
	}
	for _, node := range slices.Collect(s.EveryNode()) {
		switch {
		case node.Wait == nil:
		case node == node.line.escalate:
			node.Wait = nil
		case slices.Contains([]WaitKind{ForRetry, ForRepair, ForVerdict, ForHook}, node.Wait.Kind),
			node.Wait.Kind == ForBlockedGate && (!node.judgeStands || !node.blockedBy(node.judgeFindings)):
			s.retry(node, "")
		}
	}
}

// Editable reports whether an edit by hand can still become part of the line's work.
func (l *Line) Editable() bool {
	if !l.open {
		return l.carried != nil && l.carried[0] == l.Tip
	}
	return l.IsResult() || !l.Delivered()
}

// edit makes a person's commit the floor, and moves all that has not run yet onto it.
func (s *State) edit(l *Line, rev Rev, touches []string) error {
	if !l.Editable() {
		return fmt.Errorf("the branch %s takes no edits now", s.BranchOf(l))
	}
	s.record(rev, head{Rev: l.Tip})
	s.noteTouched(touches)
	l.edits = append(l.edits, handEdit{rev, touches})
	if !l.open {
		l.Tip, l.carried = rev, append([]Rev{rev}, l.carried...)
		return nil
	}
	s.setFloor(l, rev, l.floor.revs...)
	affected := s.withdraw(l)
	for _, node := range l.all() {
		if node.Wait != nil && !node.awaitsReply() {
			affected = append(affected, node)
		}
	}
	if l.deliver.finished {
		l.deliver.finished = false
		affected = append(affected, l.deliver)
		s.restack(l)
	}
	l.unchecked = slices.ContainsFunc(l.Nodes, func(node *Node) bool { return node.Command != nil && !node.finished })
	atBarrier := len(l.agenda) > 0 || !l.prepare.finished || slices.ContainsFunc(l.Nodes, func(node *Node) bool {
		return node.awaitsReply() || !node.finished && node.blockers == 0 && node.Kind != compiler.StepNode
	})
	if stale := l.staleBefore(l.deliver, rev); l.unchecked && !atBarrier && len(stale) > 0 {
		for _, node := range affected {
			node.Status, node.Wait = Pending, nil
		}
		l.unchecked, l.agenda, stale[0].node.task = false, stale, stale[0]
		s.schedule(l)
		return nil
	}
	for _, node := range affected {
		s.retry(node, "")
	}
	return nil
}

func (s *State) cancel() {
	s.cancelled, s.lanes = true, nil
	for node := range s.EveryNode() {
		if !node.finished && node.Status != Failed {
			node.Status = Ended
		} else if node.finished {
			node.Status = Done
		}
		node.Wait = nil
	}
}
