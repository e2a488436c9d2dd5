// Package machine decides what a run does next. It has no clock, random source
// or I/O: a driver feeds it events and performs the jobs that it returns, and the
// same events always lead to the same state.
package machine

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/conductor/conductor/compiler"
	"github.com/conductor/conductor/runtime/contract"
)

// State is all that is known about a run. Only Apply changes it; its exported
// fields are for reading.
type State struct {
	Identity
	Place Place
	Pin   *Pin
	Plan  *compiler.Plan
	Tier  *compiler.Tier
	// Replaced holds the plans that the run had before it adopted this one.
	Replaced []*compiler.Plan
	// Line is the run's own, whose Nodes follow Tier.Nodes.
	*Line
	// Contract is the task as criteria, if it is well formed.
	Contract contract.Contract

	Budget Budget
	Spend  Spend
	// Active is the time during which some job was running.
	Active           time.Duration
	Started, Updated time.Time
	// Events counts the events applied.
	Events int
	// Subject is the node that the latest event was about, or nil. That event may have
	// lifted the run, and so have left the node behind.
	Subject *Node
	// LiftedAt counts the events up to the one that lifted the run, if any did.
	LiftedAt int
	// Decisions are the events that people caused, in order.
	Decisions []Event
	// Accepted has the changes that needed a person, and had their consent.
	Accepted []Concern
	// Saved lists refs that hold work which is not on the branch.
	Saved []string

	compile      Compile
	byID         map[string]*Node
	lanes        []*lane
	running      int
	cancelled    bool
	skipBaseTest bool
	// touched holds the hard limits whose paths the run has changed, and lifting those
	// for which it is to be lifted as soon as no job is running.
	touched map[string]bool
	lifting []string
	// tested holds the repositories whose base has been tried.
	tested map[string]bool
	// shelved has the work of discarded items, by their identity.
	shelved map[string][]Rev
	// notified holds the keys of the notifications that were sent.
	notified map[string]bool
	// changing gathers what the event at hand reaches, and latest has the last one's.
	changing, latest Changes

	// combined remembers merges, so that nodes with the same parents share one.
	combined map[string]Rev
	// commits holds every commit that the run has recorded, and those whose work it holds.
	commits map[string][]string
	// grafts lists those that were recorded again, and so may have come to hold more.
	grafts []string
}

// New returns the state before the first event. It has no run to tell of until
// that has been applied.
func New(compile Compile) *State {
	return &State{
		compile: compile, Line: &Line{}, byID: map[string]*Node{}, tested: map[string]bool{}, touched: map[string]bool{}, notified: map[string]bool{},
		combined: map[string]Rev{}, shelved: map[string][]Rev{}, commits: map[string][]string{},
	}
}

// Apply moves the run on by one event. It refuses an event that the plan does
// not allow here, which is how a journal that skips or reorders work is caught.
// A refused event changes nothing.
func (s *State) Apply(e Event) error {
	// The journal keeps only the wall clock, and a replay must measure the same times.
	e.Time = e.Time.Round(0)
	wasRunning, subject := s.running > 0, s.Node(e.Node)
	if err := s.dispatch(e); err != nil {
		return err
	}
	s.Subject = subject
	s.liftIfDue()
	// Work that was lost ended at some unknown time, maybe long before this event.
	if wasRunning && e.Time.After(s.Updated) && (e.Result == nil || e.Result.Failure == nil || e.Result.Failure.Kind != Lost) {
		s.Active += e.Time.Sub(s.Updated)
	}
	s.Updated = e.Time
	s.Events++
	s.closeChanges()
	return nil
}

func (s *State) dispatch(e Event) error {
	switch {
	case (e.Type == RunStarted) != (s.Events == 0):
		return fmt.Errorf("a run has exactly one %s event, and it comes first", RunStarted)
	case e.Type == RunStarted:
		return s.start(e)
	case e.Type == Notified:
		s.notified[e.Note] = true
		return nil
	case e.Type == Withheld && e.Result != nil:
		return nil
	case s.cancelled && e.Type == Moved && e.Place != nil: // its record and its branch can still be imported
		s.Place = *e.Place
		return nil
	case s.cancelled:
		return errors.New("the run was cancelled")
	case e.Type == WorkStarted:
		return s.startWork(e)
	case e.Type == WorkEnded:
		return s.endWork(e)
	case s.running > 0:
		return errors.New("the run still has work under way")
	}
	if err := s.decide(e); err != nil {
		return err
	}
	for line := range s.Lines() {
		s.escalateIfStuck(line)
	}
	s.Decisions = append(s.Decisions, e)
	return nil
}

func (s *State) start(e Event) error {
	if e.Run == nil || e.Place == nil {
		return errors.New("it does not name the run")
	}
	plan, tier, err := e.Pin.Verify(s.compile)
	if err != nil {
		return err
	}
	if e.Pin.Base.Commit == "" {
		return errors.New("it pins no base commit")
	}
	s.Identity, s.Place, s.Started, s.skipBaseTest = *e.Run, *e.Place, e.Time, e.SkipBaseTest
	s.Budget, s.Spend = e.Pin.Budget, e.Pin.EarlySpend()
	s.Contract, _ = contract.Parse(e.Pin.Task)
	s.Pin, s.Plan, s.Tier = e.Pin, plan, tier
	s.Name = e.Run.Branch[strings.LastIndexByte(e.Run.Branch, '/')+1:]
	s.Repo, s.Base, s.open = plan.Repo, e.Pin.Base, true
	s.tested[plan.Repo.Name] = e.BaseTested
	s.record(e.Pin.Base)
	s.setFloor(s.Line, e.Pin.Base)
	s.build(s.Line, tier.Nodes)
	s.schedule(s.Line)
	return nil
}

// Node returns the node with this id, or nil.
func (s *State) Node(id string) *Node {
	node := s.byID[id]
	if node == nil || !node.isCurrent() {
		return nil
	}
	return node
}

// isCurrent is false for a node that a rerun or an adopted policy has left behind.
func (n *Node) isCurrent() bool {
	l := n.line
	if n.gate != nil {
		return n.gate.isCurrent()
	}
	if l.Item != nil && (l.number > len(l.Fanout.Items) || l.Fanout.Items[l.number-1] != l || !l.Fanout.isCurrent()) {
		return false
	}
	return n.Kind == "" || n.Index < len(l.Nodes) && l.Nodes[n.Index] == n
}

func (s *State) find(id string) (*Node, error) {
	if node := s.Node(id); node != nil {
		return node, nil
	}
	return nil, fmt.Errorf("tier %q has no node %q", s.Tier.Name, id)
}

// Knows reports whether the run has recorded a commit, which tells a branch
// that is merely behind from one that a person has added to.
func (s *State) Knows(commit string) bool {
	_, known := s.commits[commit]
	return known
}

// HasNotified reports whether the notification with this key was sent.
func (s *State) HasNotified(key string) bool { return s.notified[key] }
