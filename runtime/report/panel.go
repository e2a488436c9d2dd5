package report

import (
	"fmt"
	"slices"

	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/machine"
)

// Panel is the panel of a gate, and how its members voted.
type Panel struct {
	Name string `json:"name"`
	// OneVendor says that all its members run on one kind of executor.
	OneVendor bool     `json:"one_vendor"`
	Members   []Member `json:"members"`
}

// Member is one seat of a panel.
type Member struct {
	Name     string  `json:"name"`
	Executor string  `json:"executor"`
	Kind     string  `json:"kind"`
	Model    string  `json:"model,omitempty"`
	Calls    int     `json:"calls"`
	CostUSD  float64 `json:"cost_usd"`
	// Verdict is its own, and empty until it has given one.
	Verdict machine.Verdict `json:"verdict,omitempty"`
}

// addPanel counts the members' work as the gate's.
func (n *Node) addPanel(gate *machine.Node) {
	planned := gate.Panel()
	n.Panel = &Panel{Name: planned.Name, OneVendor: planned.OneVendor()}
	longest := 0.0
	for _, seat := range gate.Seats {
		executor := seat.Agent.Executor
		if len(seat.Answerers) > 0 {
			executor = seat.Answerers[len(seat.Answerers)-1].Executor
		}
		member := Member{Name: seat.Member, Executor: executor.Name, Kind: executor.Kind, Model: seat.Model, Calls: seat.Spend.Calls, CostUSD: seat.Spend.USD}
		switch findings, _, voted := seat.Ballot(); {
		case seat.Status == machine.Failed && gate.Verdict == machine.Inconclusive:
			member.Verdict = machine.Inconclusive
		case slices.ContainsFunc(findings, runtime.Finding.Fails):
			member.Verdict = machine.Fail
		case voted:
			member.Verdict = machine.Pass
		}
		n.Panel.Members, longest = append(n.Panel.Members, member), max(longest, seat.Elapsed.Seconds())
	}
	n.Seconds += longest
}

// VotesOf says how a panel of this size stands on a finding, or returns "" for one that is no panel's.
func VotesOf(finding runtime.Finding, seats int) string {
	if finding.Votes == 0 || seats < 2 {
		return ""
	}
	standing := "confirmed"
	if finding.Unconfirmed {
		standing = "unconfirmed"
	} else if 2*finding.Votes <= seats {
		standing = "where a majority finds fault"
	}
	return fmt.Sprintf("%s, %d of %d: %s", standing, finding.Votes, seats, finding.RaisedBy)
}
