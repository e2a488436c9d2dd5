package view

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/conductor/conductor/runtime/machine"
	"github.com/conductor/conductor/runtime/report"
)

// NodePage is all that is known of one node.
type NodePage struct {
	ID          string              `json:"id"`
	Description string              `json:"description,omitempty"`
	Outcome     string              `json:"outcome"`
	Tone        Tone                `json:"tone"`
	Facts       []Fact              `json:"facts,omitempty"`
	Summary     string              `json:"summary,omitempty"`
	Outputs     []Fact              `json:"outputs,omitempty"`
	Rationale   []machine.Reasoning `json:"rationale,omitempty"`
	Story       []Moment            `json:"story,omitempty"`
	Findings    []Flaw              `json:"findings,omitempty"`
	// SentBack has the findings of each time that a gate sent the work back.
	SentBack [][]Flaw `json:"sent_back,omitempty"`
	// Changes are those that a step made, oldest first, or the one that a gate or a person judged.
	Changes  []Change  `json:"changes,omitempty"`
	Attempts []Attempt `json:"attempts,omitempty"`
}

// Fact is a value with its label.
type Fact struct {
	Label string `json:"label"`
	Value string `json:"value"`
}

// Attempt is one of a node's, or of a member of its panel.
type Attempt struct {
	Node   string `json:"node"`
	Number int    `json:"number"`
	Label  string `json:"label"`
	// Has is for the caller, who can see whether it left a "prompt" and a "transcript".
	Has []string `json:"has,omitempty"`
}

// NodePage describes a node. Described is nil for those that the machine adds.
func (h *History) NodePage(node *machine.Node, described *report.Node) NodePage {
	if described == nil {
		described = &report.Node{ID: node.ID, Status: node.Status, Seconds: node.Elapsed.Seconds()}
	}
	page := NodePage{
		ID: node.ID, Description: node.Description, Facts: nodeFacts(node, described), Summary: cmp.Or(node.NotApplicable, node.Summary),
		Outputs: outputsOf(node), Rationale: node.Rationale, Story: h.moments[node.ID], Findings: flawsOf(described), Changes: h.changes[node.ID],
	}
	page.Outcome, page.Tone = outcomeWords(described)
	for _, round := range node.Rounds {
		if len(round.Findings) > 0 {
			then := report.Node{ID: node.ID, Panel: described.Panel}
			for _, finding := range round.Findings {
				then.Findings = append(then.Findings, report.Finding{Finding: finding})
			}
			page.SentBack = append(page.SentBack, flawsOf(&then))
		}
	}
	judged := cmp.Or(node.Checked, node.Judged)
	if node.Wait != nil {
		judged = cmp.Or(node.Wait.Rev, judged)
	}
	if change := changeOf(node.Line(), node.Line().Base, judged); change != nil && page.Changes == nil {
		page.Changes = []Change{*change}
	}
	for _, one := range append([]*machine.Node{node}, node.Seats...) {
		for number := 1; number <= one.Attempts; number++ {
			page.Attempts = append(page.Attempts, Attempt{Node: one.ID, Number: number, Label: joined(one.Member, fmt.Sprint("attempt ", number))})
		}
	}
	return page
}

func nodeFacts(node *machine.Node, described *report.Node) (facts []Fact) {
	add := func(label, value string) {
		if value != "" {
			facts = append(facts, Fact{label, value})
		}
	}
	if node.Command != nil {
		add("Command", node.Command.String())
	}
	add("Agent", joined(described.Agent, described.Model, when(described.Scripted, "scripted")))
	add("Panel", votes(described.Panel))
	add("Mode", string(described.Mode))
	add("Scope", when(node.Gate == nil, scope(node.Node)))
	if node.Spend.Calls > 0 {
		add("Cost", fmt.Sprintf("%s in %s", dollars(node.Spend.USD), count(node.Spend.Calls, "call"))+when(node.Spend.Unpriced > 0, fmt.Sprintf(", %d of unknown cost", node.Spend.Unpriced)))
	}
	add("Time", when(described.Seconds > 0, seconds(described.Seconds)))
	if node.FixCycles > 0 && node.Gate != nil {
		add("Fix cycles", fmt.Sprintf("%d of %d", node.FixCycles, node.Gate.MaxFixCycles))
	}
	var checks []string
	for _, check := range node.Checks {
		checks = append(checks, map[bool]string{true: "✓ ", false: "✗ "}[check.Passed]+check.Name)
	}
	add("Checks", joined(checks...))
	add("Commit", short(described.Commit))
	if decision := described.Decision; decision != nil {
		add("Decided by", decision.By+when(decision.Note != "", ": "+decision.Note))
	}
	return facts
}

func outputsOf(node *machine.Node) (outputs []Fact) {
	for _, name := range slices.Sorted(maps.Keys(node.Outputs)) {
		var indented bytes.Buffer
		_ = json.Indent(&indented, node.Outputs[name], "", "  ") // it was read as JSON
		outputs = append(outputs, Fact{name, indented.String()})
	}
	return outputs
}
