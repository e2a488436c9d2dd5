package report

import (
	"slices"
	"strings"

	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/machine"
)

// review writes the one comment that holds what all the gates found.
func review(line *machine.Line, escalated bool) string {
	gates := slices.DeleteFunc(slices.Clone(line.Nodes), func(node *machine.Node) bool { return node.Gate == nil })
	var m markdown
	switch {
	case len(gates) == 0:
		return ""
	case escalated:
		m.paragraphf("## NEEDS_FIXES\n\nCommit %.10s has not passed its gates.", line.Tip.Commit)
	case slices.ContainsFunc(gates, func(gate *machine.Node) bool { return gate.Verdict != machine.Pass }):
		m.paragraphf("## Open findings\n\nCommit %.10s is ready for a person's review, but a gate that is advisory or was overridden did not pass.", line.Tip.Commit)
	case slices.ContainsFunc(gates, func(gate *machine.Node) bool {
		return slices.ContainsFunc(gate.Findings, func(f runtime.Finding) bool { return f.Unconfirmed && f.Severity == runtime.High })
	}):
		m.paragraphf("## Open findings\n\nCommit %.10s is ready for a person's review. Its gates passed, but a minority of a panel found a serious fault.", line.Tip.Commit)
	default:
		m.paragraphf("## CLEAN\n\nCommit %.10s is ready for a person's review. This is not an approval.", line.Tip.Commit)
	}
	m.findings(gates)
	m.earlierRounds(gates)
	return m.String()
}

func (m *markdown) findings(nodes []*machine.Node) {
	for _, gate := range nodes {
		if gate.Gate == nil || len(gate.Findings) == 0 && gate.Summary == "" {
			continue
		}
		m.paragraphf("### %s: %s", text(bareName(gate)), verdictOf(gate))
		if gate.Summary != "" {
			m.paragraphf("%s", text(gate.Summary))
		}
		for _, finding := range gate.Findings {
			m.paragraphf("%s", headline(finding, len(gate.Seats)))
			if _, detail, _ := strings.Cut(strings.TrimSpace(finding.Message), "\n"); detail != "" {
				m.fenced(detail)
			}
		}
	}
}

func headline(finding runtime.Finding, seats int) string {
	words := "**" + string(finding.Severity) + "**"
	if !strings.HasPrefix(finding.Message, finding.Type) {
		words += " " + text(strings.ReplaceAll(finding.Type, "_", " "))
	}
	if finding.Path != "" {
		words += " at " + code(finding.Place())
	}
	if votes := VotesOf(finding, seats); votes != "" {
		words += " (" + text(votes) + ")"
	}
	return words + ": " + text(firstLine(finding.Message))
}

// earlierRounds explains the fixes and reverts that a reviewer finds among the commits.
func (m *markdown) earlierRounds(gates []*machine.Node) {
	var rounds markdown
	for _, gate := range gates {
		for _, round := range gate.Rounds {
			rounds.paragraphf("%s said NEEDS_FIXES at %.10s:", code(bareName(gate)), round.Commit)
			for _, finding := range round.Findings {
				rounds.linef("- %s", headline(finding, len(gate.Seats)))
			}
			rounds.linef("")
		}
	}
	if rounds.Len() > 0 {
		m.linef("<details><summary>Earlier rounds</summary>\n\n%s</details>", rounds.String())
	}
}
