package machine

import (
	"container/heap"
	"slices"
	"time"
)

// lane holds the ready nodes that the same things can hold up. So
// choosing the next job looks at the front of each lane, and never at every node.
type lane struct {
	// executor is set for model calls. Other jobs have a lane for each kind of work.
	executor string
	work     Work
	ready    queue

	pausedUntil time.Time
	// pauses counts the pauses since a call last succeeded.
	pauses int
	// stopped says why the lane waits for a person and not for the clock.
	stopped string
}

func (l *lane) pause(now, until time.Time) {
	if !l.pausedUntil.After(now) { // calls that were under way at once meet the same limit
		l.pauses++
	}
	if until.After(l.pausedUntil) {
		l.pausedUntil = until
	}
}

func (s *State) laneOf(executor string) *lane { return s.lane(executor, CallAgent) }

func (s *State) lane(executor string, work Work) *lane {
	at := slices.IndexFunc(s.lanes, func(l *lane) bool { return l.executor == executor && l.work == work })
	if at < 0 {
		at, s.lanes = len(s.lanes), append(s.lanes, &lane{executor: executor, work: work})
	}
	return s.lanes[at]
}

// laneFor returns the lane of a node's next job.
func (s *State) laneFor(node *Node) *lane {
	if node.Work.CallsModel() {
		return s.laneOf(node.Agent.Executor.Name)
	}
	return s.lane("", node.Work)
}

func (s *State) enqueue(node *Node, work Work) {
	node.Status, node.Wait, node.Work, node.readyAfter = Pending, nil, work, s.Events+1
	heap.Push(&s.laneFor(node).ready, node)
}

func (s *State) dequeue(node *Node) { heap.Remove(&s.laneFor(node).ready, node.slot) }

// withdraw takes a line's ready nodes out of their lanes, and returns them. A gate
// stands for its seats.
func (s *State) withdraw(from *Line) (nodes []*Node) {
	for _, node := range from.all() {
		wasReady := s.takeOut(node)
		for _, seat := range node.Seats {
			wasReady = s.takeOut(seat) || wasReady
		}
		if wasReady {
			nodes = append(nodes, node)
		}
	}
	return nodes
}

func (s *State) takeOut(node *Node) (wasReady bool) {
	if wasReady = s.isReady(node); wasReady {
		s.dequeue(node)
	}
	return wasReady
}

// withdrawAll also takes out the line's escalation, which is outside its DAG.
func (s *State) withdrawAll(from *Line) {
	s.withdraw(from)
	s.takeOut(from.escalate)
}

func (s *State) isReady(node *Node) bool {
	return slices.ContainsFunc(s.lanes, func(l *lane) bool { return l.ready.has(node) })
}

// opening says when, and on which executor, a lane's next job can start. If it
// takes a person to let it start, the reason is in wait.
func (s *State) opening(l *lane, now time.Time) (executor string, from time.Time, wait *Wait) {
	if reason := s.overBudget(l.work); reason != "" {
		return "", from, &Wait{Kind: ForBudget, Message: reason}
	}
	executor, from = l.executor, l.pausedUntil
	if l.stopped != "" {
		wait = &Wait{Kind: ForRepair, Message: l.stopped}
	}
	if planned := s.Plan.Executors[l.executor]; planned != nil && planned.Fallback != nil && (wait != nil || from.After(now)) {
		spare := &lane{executor: planned.Fallback.Name}
		if at := slices.IndexFunc(s.lanes, func(other *lane) bool { return other.executor == spare.executor }); at >= 0 {
			spare = s.lanes[at]
		}
		if spare.stopped == "" && (wait != nil || spare.pausedUntil.Before(from)) {
			return spare.executor, spare.pausedUntil, nil
		}
	}
	return executor, from, wait
}

// Next returns the event that starts the most urgent job, if one can start now.
// It changes nothing: the driver applies the event, stores it, and only then
// performs the Job.
func (s *State) Next(now time.Time) (next Event, ok bool) {
	var first *Node
	for _, l := range s.lanes {
		if len(l.ready) == 0 || first != nil && first.precedes(l.ready[0]) {
			continue
		}
		if executor, from, wait := s.opening(l, now); wait == nil && !from.After(now) {
			first = l.ready[0]
			next = Event{Type: WorkStarted, Time: now, Node: first.ID, Work: first.Work, Executor: executor}
		}
	}
	return next, first != nil
}

// Wake returns the earliest time at which a ready job can start without a
// person's help. That time is past, or zero, for one that can start at once.
func (s *State) Wake() (at time.Time, ok bool) {
	for _, l := range s.lanes {
		if len(l.ready) == 0 {
			continue
		}
		if _, from, wait := s.opening(l, s.Updated); wait == nil && (!ok || from.Before(at)) {
			at, ok = from, true
		}
	}
	return at, ok
}

// PausedUntil returns the time before which the executor gets no calls.
func (s *State) PausedUntil(executor string) time.Time {
	if at := slices.IndexFunc(s.lanes, func(l *lane) bool { return l.executor == executor }); at >= 0 {
		return s.lanes[at].pausedUntil
	}
	return time.Time{}
}
