package machine

import (
	"fmt"
	"time"
)

const (
	// firstBackoff doubles with each overload in a row, up to longestBackoff.
	firstBackoff   = 5 * time.Second
	longestBackoff = 5 * time.Minute
	// limitPause is the wait after a usage limit that gave no time.
	limitPause = 15 * time.Minute
	// maxPauses bounds the usage limits in a row that a run waits out, and
	// longestPause the wait for one.
	maxPauses    = 48
	longestPause = 24 * time.Hour
)

// fail decides what follows a job that gave no result.
func (s *State) fail(node *Node, failure Failure, now time.Time) {
	if !node.Work.CallsModel() && (failure.Kind == Limited || failure.Kind == Overloaded) {
		failure.Kind = Errored // there is no executor to pause
	}
	switch failure.Kind {
	case Interrupted, Lost:
		s.enqueue(node, node.Work)
	case Limited:
		s.waitOutLimit(node, failure, now)
	case Vetoed: // not giveUp: a gate that was not asked has no verdict to override
		if node.vetoed = true; node.gate != nil {
			s.abstain(node, failure.Message)
		} else {
			node.wait(ForHook, failure.Message)
		}
	case NeedsPerson:
		s.giveUp(node, ForRepair, failure.Message)
	default:
		if failure.Kind == Overloaded {
			s.laneOf(node.Executor).backOff(now)
		}
		node.failures++
		node.lastFailure = failure.Message
		if node.failures > node.Retries {
			s.giveUp(node, ForRetry, failure.Message)
		} else {
			s.enqueue(node, node.Work)
		}
	}
}

// backOff pauses the lane, unless a call that ran at the same time already has.
func (l *lane) backOff(now time.Time) {
	if !l.pausedUntil.After(now) {
		l.pause(now, now.Add(min(longestBackoff, firstBackoff<<min(l.pauses, 10))))
	}
}

func (s *State) giveUp(node *Node, kind WaitKind, message string) {
	if node.gate != nil {
		s.abstain(node, message)
		return
	}
	if node.Gate != nil && node.Work != Combine {
		node.Verdict, kind = Inconclusive, ForVerdict
		s.noteVerdict(node)
	}
	if node.Work == RunChecks { // what they said about an earlier tree is not this one's
		node.setChecks(nil)
		node.Findings = nil
	}
	node.wait(kind, message)
}

// waitOutLimit pauses the executor for every step. The attempt does not count.
func (s *State) waitOutLimit(node *Node, failure Failure, now time.Time) {
	node.midAttempt = true
	until := failure.Until.Round(0)
	if !until.After(now) {
		until = now.Add(limitPause)
	}
	limited := s.laneOf(node.Executor)
	limited.pause(now, until)
	if executor := s.Plan.Executors[node.Executor]; executor != nil && executor.StopOnLimit || limited.pauses > maxPauses || until.Sub(now) > longestPause {
		limited.stopped = fmt.Sprintf("executor.%s has reached its usage limit, which resets at %s: %s",
			node.Executor, until.UTC().Format("2006-01-02 15:04 MST"), failure.Message)
	}
	s.enqueue(node, node.Work)
}
