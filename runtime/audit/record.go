package audit

import (
	"slices"
	"time"

	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/machine"
	"github.com/conductor/conductor/runtime/report"
)

// Record is what is worth remembering of a run that has ended.
type Record struct {
	FormatVersion int            `json:"format_version"`
	RunID         string         `json:"run_id"`
	Project       string         `json:"project"`
	Task          string         `json:"task"`
	Tier          string         `json:"tier"`
	Outcome       report.Outcome `json:"outcome"`
	Scripted      bool           `json:"scripted,omitempty"`
	Started       time.Time      `json:"started"`
	// Seconds includes the waits for people, which ActiveSeconds leaves out.
	Seconds       float64 `json:"seconds"`
	ActiveSeconds float64 `json:"active_seconds"`
	CostUSD       float64 `json:"cost_usd"`
	Calls         int     `json:"calls"`
	UnpricedCalls int     `json:"unpriced_calls,omitempty"`

	// Setbacks has each time that a gate did not pass, and Notes what people wrote.
	Setbacks []Setback         `json:"setbacks"`
	Notes    []report.Decision `json:"notes"`
	// Procedure has each node that finished, in the order in which they first did.
	Procedure []Stage `json:"procedure"`
}

// Stage is one node of the procedure that a run followed.
type Stage struct {
	Phase   string          `json:"phase"`
	Node    string          `json:"node"`
	Agent   string          `json:"agent,omitempty"`
	Model   string          `json:"model,omitempty"`
	Summary string          `json:"summary,omitempty"`
	Verdict machine.Verdict `json:"verdict,omitempty"`
}

// Setback is one verdict that was not a pass, and what followed it.
type Setback struct {
	Gate     string            `json:"gate"`
	Verdict  machine.Verdict   `json:"verdict"`
	Findings []runtime.Finding `json:"findings"`
	// Remedies are the fixes, and the decisions of people, that came before the gate's
	// next verdict. Mended says that this was a pass.
	Remedies []Remedy `json:"remedies"`
	Mended   bool     `json:"mended"`
}

// Remedy is a step's fix, or something that a person did.
type Remedy struct {
	// By is a node or a person, and Action "fixed" or the person's decision.
	By      string `json:"by"`
	Action  string `json:"action"`
	Summary string `json:"summary,omitempty"`
	Commit  string `json:"commit,omitempty"`
}

// RecordOf sums up a run, given the entries of its whole journal.
func RecordOf(state *machine.State, entries []Entry) *Record {
	run := report.Build(state, "", false)
	record := &Record{
		FormatVersion: run.FormatVersion, RunID: run.RunID, Project: run.ProjectName, Task: run.Task, Tier: run.Tier, Outcome: run.Outcome, Scripted: run.Scripted,
		Started: run.InitiatedAt, ActiveSeconds: run.ActiveSeconds, CostUSD: run.CostUSD, Calls: run.Calls, UnpricedCalls: run.UnpricedCalls,
		Setbacks: setbacksOf(state, entries), Procedure: []Stage{},
		Notes: slices.DeleteFunc(run.Decisions, func(decision report.Decision) bool { return decision.Note == "" }),
	}
	if run.Status == machine.Ended {
		record.Outcome = report.Cancelled
	}
	unlisted := map[string]report.Node{}
	for _, node := range run.Nodes {
		unlisted[node.ID] = node
	}
	for _, entry := range entries {
		if entry.Type == RunMoved {
			record.Seconds = entry.Time.Sub(record.Started).Seconds()
		}
		if node, ok := unlisted[entry.Node]; ok && entry.Type == NodeMoved && entry.To == string(machine.Done) {
			delete(unlisted, node.ID)
			record.Procedure = append(record.Procedure, Stage{node.Phase, node.ID, node.Agent, node.Model, node.Summary, node.Verdict})
		}
	}
	return record
}

// setbacksOf credits a remedy to the gate that holds up its line: a line has one at a time.
func setbacksOf(state *machine.State, entries []Entry) []Setback {
	setbacks := []Setback{}
	latest, holding, fixing := map[string]int{}, map[*machine.Line]int{}, map[string]bool{}
	for _, entry := range entries {
		line := state.Line
		if node := state.Node(entry.Node); node != nil {
			line = node.Line()
		}
		remedy := Remedy{Summary: entry.Note, Commit: entry.Commit}
		switch {
		case entry.Type == Dispatch:
			fixing[entry.Node] = entry.Fixing
		case entry.Type == Result && entry.Failure == "" && fixing[entry.Node]:
			remedy.By, remedy.Action = entry.Node, "fixed"
		case entry.Type == Decision && entry.Action != machine.Resumed && entry.Action != machine.Moved && entry.Action != machine.Cancelled:
			remedy.By, remedy.Action = entry.By, string(entry.Action)
		case entry.Type == NodeMoved && entry.To == string(machine.Done):
			if at, ok := holding[line]; ok && setbacks[at].Gate == entry.Node {
				delete(holding, line)
			}
		case entry.Type != Verdict || entry.By != "":
		case entry.Verdict != machine.Pass:
			latest[entry.Node], holding[line] = len(setbacks), len(setbacks)
			setbacks = append(setbacks, Setback{entry.Node, entry.Verdict, append([]runtime.Finding{}, entry.Findings...), []Remedy{}, false})
		default:
			if at, ok := latest[entry.Node]; ok {
				setbacks[at].Mended = true
			}
		}
		if at, ok := holding[line]; ok && remedy.Action != "" {
			setbacks[at].Remedies = append(setbacks[at].Remedies, remedy)
		}
	}
	return setbacks
}
