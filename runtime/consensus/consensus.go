// Package consensus counts the votes of a panel of judges. It is pure: equal
// ballots give equal findings.
package consensus

import (
	"cmp"
	"slices"
	"strings"

	"github.com/conductor/conductor/runtime"
)

const delegation = runtime.DelegationFinding

// Types are the types of finding for a panel's members to choose from. A shared
// type helps to match findings, and any other is accepted.
var Types = []string{
	"correctness", "security", "error_handling", "concurrency", "performance",
	"requirement", "tests", "docs", "maintainability", delegation, runtime.HardLimitFinding,
}

// Tally returns one finding for each defect that any member raised, worst first.
// Its message has the worst finding's wording, then a paragraph for each other
// member's, so a wrong match loses nothing.
//
// A defect that any member rates as failing is confirmed if more than half of the
// seats rate it so, and any other if more than half raised it. A member that
// failed has a seat and no ballot.
//
// Matching misses some wordings. So a high finding also counts where more than half
// of the seats put a failing one within a few lines of it: either they agree, or
// that place has several faults.
func Tally(ballots []runtime.Ballot, seats int) []runtime.Finding {
	var findings []runtime.Finding
	votes, seats := votesOf(ballots), max(seats, len(ballots))
	faulted := faultedLines(votes)
	for _, group := range match(votes) {
		finding := merge(group, seats)
		if finding.Severity == runtime.High && !finding.Dissents() && slices.ContainsFunc(group, func(v *vote) bool { return v.Fails() && 2*faulted.seatsNear(v) > seats }) {
			finding.Unconfirmed = false
		}
		findings = append(findings, finding)
	}
	slices.SortStableFunc(findings, byGravity)
	return findings
}

// votesOf reads the findings, into an order that owes nothing to that of the ballots.
func votesOf(ballots []runtime.Ballot) (votes []*vote) {
	for seat, ballot := range ballots {
		for _, finding := range ballot.Findings {
			finding.Unconfirmed = false // that is for the count to say
			votes = append(votes, readVote(seat, ballot.Member, finding))
		}
	}
	slices.SortStableFunc(votes, func(a, b *vote) int {
		return cmp.Or(strings.Compare(a.file, b.file), cmp.Compare(a.Line, b.Line), strings.Compare(a.Message, b.Message),
			strings.Compare(a.member, b.member), strings.Compare(a.Type, b.Type), strings.Compare(string(a.Severity), string(b.Severity)))
	})
	return votes
}

func merge(group []*vote, seats int) runtime.Finding {
	slices.SortFunc(group, func(a, b *vote) int { return cmp.Compare(a.seat, b.seat) })
	worst := slices.MinFunc(group, func(a, b *vote) int { return cmp.Compare(a.Severity.Rank(), b.Severity.Rank()) })
	merged := worst.Finding
	var members []string
	failing := 0
	for _, v := range group {
		members = append(members, v.member)
		if v.Fails() {
			failing++
		}
		if merged.Type == "" || v.BreaksHardLimit() || v.Type == delegation && !merged.BreaksHardLimit() {
			merged.Type = v.Type
		}
		if merged.Path == "" && v.Path != "" || merged.Line <= 0 && merged.Path == v.Path {
			merged.Path, merged.Line = v.Path, v.Line
		}
	}
	for _, v := range group {
		if v == worst {
			continue
		}
		merged.Message += "\n\n" + v.member + ": " + v.Message
		if place := v.Place(); place != "" && place != merged.Path && place != merged.Place() {
			merged.Message += " (" + place + ")"
		}
	}
	merged.Votes, merged.RaisedBy = len(group), strings.Join(members, ", ")
	merged.Unconfirmed = 2*cmp.Or(failing, merged.Votes) <= seats
	return merged
}

// byGravity ranks a broken hard limit as high at least, since it fails a gate.
func byGravity(a, b runtime.Finding) int {
	gravity := func(f runtime.Finding) int {
		if f.Type == runtime.HardLimitFinding {
			return min(f.Severity.Rank(), runtime.High.Rank())
		}
		return f.Severity.Rank()
	}
	return cmp.Or(cmp.Compare(gravity(a), gravity(b)), cmp.Compare(b.Votes, a.Votes))
}
