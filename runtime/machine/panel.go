package machine

import (
	"fmt"
	"slices"
	"strings"

	"github.com/conductor/conductor/compiler"
	"github.com/conductor/conductor/runtime"
)

// A gate with a panel is idle while its seats are called. Once each has answered or
// given up, the gate has the findings tallied, and concludes as if from one judge.

// ballot is a member's answer, and the work that it is about.
type ballot struct {
	tree      string
	revisions int
	findings  []runtime.Finding
	summary   string
}

// seatOf returns the node that a member's jobs belong to.
func seatOf(gate *compiler.Node, member compiler.Member) compiler.Node {
	seat, alone := *gate, *gate.Gate
	alone.Panel = nil
	seat.ID, seat.Kind, seat.Agent, seat.Gate, seat.Fix = gate.ID+"."+member.Name, "", member.Agent, &alone, nil
	return seat
}

// callJudge has the gate's judge or panel look at its work.
func (s *State) callJudge(gate *Node) {
	gate.failures, gate.lastFailure = 0, ""
	if len(gate.Seats) == 0 {
		s.enqueue(gate, CallJudge)
		return
	}
	gate.Status, gate.Wait, gate.Work = Pending, nil, CallJudge
	for _, seat := range gate.Seats {
		s.touch(seat)
		seat.progress = progress{task: task{node: seat}, at: gate.at}
		if seat.Status = Done; !seat.hasVoted() { // nobody is asked twice about the same work
			s.enqueue(seat, CallJudge)
		}
	}
	s.tallyIfDue(gate)
}

func (n *Node) hasVoted() bool {
	cast, ok := n.gate.ballots[n.Member]
	return ok && cast.tree == n.gate.at.Tree && cast.revisions == n.line.revisions
}

// Ballot returns a seat's latest answer, if it has given one.
func (n *Node) Ballot() (findings []runtime.Finding, summary string, ok bool) {
	cast, ok := n.gate.ballots[n.Member]
	return cast.findings, cast.summary, ok
}

func (s *State) voted(seat *Node, result *Result) {
	gate := seat.gate
	if gate.ballots == nil {
		gate.ballots = map[string]ballot{}
	}
	seat.Status, gate.ballots[seat.Member] = Done, ballot{gate.at.Tree, gate.line.revisions, result.Findings, result.Summary}
	s.tallyIfDue(gate)
}

// abstain ends the turn of a member that gives no verdict.
func (s *State) abstain(seat *Node, reason string) {
	seat.Status, seat.lastFailure = Failed, reason
	s.tallyIfDue(seat.gate)
}

func (s *State) tallyIfDue(gate *Node) {
	if slices.ContainsFunc(gate.Seats, func(seat *Node) bool { return seat.Status == Pending || seat.Status == Running }) {
		return
	}
	if at := slices.IndexFunc(gate.Seats, func(seat *Node) bool { return seat.vetoed }); at >= 0 {
		s.touch(gate)
		gate.wait(ForHook, gate.Seats[at].lastFailure)
		return
	}
	s.enqueue(gate, Tally)
}

func (n *Node) castBallots() (cast []runtime.Ballot) {
	for _, seat := range n.Seats {
		if seat.hasVoted() {
			cast = append(cast, runtime.Ballot{Member: seat.Member, Findings: n.ballots[seat.Member].findings})
		}
	}
	return cast
}

// tallyEnded leaves the gate inconclusive unless every member has voted, since a panel
// never shrinks. What the others found is shown even so.
func (s *State) tallyEnded(gate *Node, result *Result) {
	var summaries, absent []string
	for _, seat := range gate.Seats {
		if summary := gate.ballots[seat.Member].summary; !seat.hasVoted() {
			absent = append(absent, fmt.Sprintf("Member %s gave no verdict: %s", seat.Member, seat.lastFailure))
		} else if summary != "" {
			summaries = append(summaries, seat.Member+": "+summary)
		}
	}
	if len(absent) == 0 {
		s.judgeEnded(gate, &Result{Findings: result.Findings, Summary: strings.Join(summaries, "\n")})
		return
	}
	gate.Findings, gate.Verdict = append(gate.Findings, result.Findings...), Inconclusive
	s.noteVerdict(gate)
	gate.wait(ForVerdict, strings.Join(absent, "\n"))
}

// Sitting reports whether a member of the gate's panel is at work.
func (n *Node) Sitting() bool {
	return slices.ContainsFunc(n.Seats, func(seat *Node) bool { return seat.Status == Running })
}

// accounts lists where the cost of a node's call is counted.
func (s *State) accounts(node *Node) []*Spend {
	if node.gate != nil {
		return []*Spend{&s.Spend, &node.Spend, &node.gate.Spend}
	}
	return []*Spend{&s.Spend, &node.Spend}
}
