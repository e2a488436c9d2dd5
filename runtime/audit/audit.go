// Package audit tells what happened in a run, from its journal alone: as a log of
// entries, and as a record of the whole.
package audit

import (
	"slices"
	"time"

	"github.com/conductor/conductor/compiler"
	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/machine"
	"github.com/conductor/conductor/runtime/report"
)

// Type says which fields of an Entry are set.
type Type string

// The types of entry.
const (
	// Dispatch is the start of a job, and Result its end.
	Dispatch Type = "dispatch"
	Result   Type = "result"
	Verdict  Type = "verdict"
	FixCycle Type = "fix_cycle"
	Veto     Type = "veto"
	// Decision is something that a person did.
	Decision Type = "decision"
	// Sent is a notification, or the record's going to a hook.
	Sent Type = "sent"
	// Early sums up the calls of the shaper or classifier, which come before the journal.
	Early Type = "early_calls"

	// The rest are transitions.
	RunMoved   Type = "run"
	TierMoved  Type = "tier"
	PhaseMoved Type = "phase"
	NodeMoved  Type = "node"
)

// Entry is one line of the audit log.
type Entry struct {
	FormatVersion int    `json:"format_version"`
	RunID         string `json:"run_id"`
	// Seq is the place, from 1, of the journal's event that the entry follows from.
	Seq   int       `json:"seq"`
	Time  time.Time `json:"time"`
	Type  Type      `json:"type"`
	Phase string    `json:"phase,omitempty"`
	Node  string    `json:"node,omitempty"`
	// From and To are those of a transition.
	From string `json:"from,omitempty"`
	To   string `json:"to,omitempty"`

	Work     machine.Work        `json:"work,omitempty"`
	Attempt  int                 `json:"attempt,omitempty"`
	Agent    string              `json:"agent,omitempty"`
	Executor string              `json:"executor,omitempty"`
	Model    string              `json:"model,omitempty"`
	Scripted bool                `json:"scripted,omitempty"`
	Fixing   bool                `json:"fixing,omitempty"`
	Failure  machine.FailureKind `json:"failure,omitempty"`
	Calls    int                 `json:"calls,omitempty"`
	CostUSD  *float64            `json:"cost_usd,omitempty"`
	Commit   string              `json:"commit,omitempty"`
	URL      string              `json:"url,omitempty"`

	Verdict  machine.Verdict       `json:"verdict,omitempty"`
	Mode     compiler.Mode         `json:"mode,omitempty"`
	Checks   []machine.CheckResult `json:"checks,omitempty"`
	Findings []runtime.Finding     `json:"findings,omitempty"`
	Cycle    int                   `json:"cycle,omitempty"`

	Hook   string            `json:"hook,omitempty"`
	Action machine.EventType `json:"action,omitempty"`
	By     string            `json:"by,omitempty"`
	// Note is a person's or a hook's reason, a job's summary or failure, or what a node waits for.
	Note string `json:"note,omitempty"`
}

// stamped dates an entry by the event that was applied last.
func stamped(entry Entry, state *machine.State) Entry {
	entry.FormatVersion, entry.RunID, entry.Seq, entry.Time = report.FormatVersion, state.ID, state.Events, state.Updated
	return entry
}

// Verdicts returns those that the latest event led to.
func Verdicts(state *machine.State) (entries []Entry) {
	for _, gate := range state.Changes().Concluded {
		entry := Entry{
			Type: Verdict, Phase: gate.Phase, Node: gate.ID, Verdict: gate.Verdict, Mode: gate.Gate.Mode,
			Commit: gate.Checked.Commit, Checks: slices.Clone(gate.Checks), Findings: slices.Clone(gate.Findings),
		}
		if gate.Wait != nil && gate.Wait.Kind == machine.ForVerdict {
			entry.Commit, entry.Note = gate.Wait.Rev.Commit, gate.Wait.Message
		} else if gate.Decision != nil { // an override, which leaves the verdict as it is
			entry.By, entry.Note = gate.Decision.By, gate.Decision.Note
		}
		entries = append(entries, stamped(entry, state))
	}
	return entries
}

// entriesOf returns what an event itself says, as opposed to what follows from it.
func entriesOf(event machine.Event, state *machine.State) []Entry {
	entry := Entry{Node: event.Node, Work: event.Work, Note: event.Note}
	node := state.Subject
	if node != nil {
		entry.Phase = node.Phase
	}
	switch event.Type {
	case machine.RunStarted:
		return earlyCalls(state)
	case machine.WorkStarted:
		entry.Type, entry.Attempt, entry.Executor, entry.Fixing = Dispatch, node.Attempts, event.Executor, node.Fixing()
		if event.Work.CallsModel() {
			entry.Agent, entry.Scripted = node.Agent.Name, state.Plan.Executors[event.Executor].Scripted
			entry.Model, _ = state.ModelOf(node) // the job reports an expression that fails
		}
	case machine.WorkEnded, machine.Withheld:
		entry.addResult(event.Result)
	case machine.Notified:
		entry.Type = Sent
	default:
		entry.Type, entry.Action, entry.By = Decision, event.Type, event.By
		if event.Rev != nil {
			entry.Commit = event.Rev.Commit
		}
	}
	return []Entry{entry}
}

func (e *Entry) addResult(result *machine.Result) {
	e.Type, e.Note, e.CostUSD = Result, result.Summary, result.CostUSD
	if result.Rev != nil {
		e.Commit = result.Rev.Commit
	}
	if result.PullRequest != nil {
		e.URL = result.PullRequest.URL
	}
	switch failure := result.Failure; {
	case failure == nil:
	case failure.Kind == machine.Vetoed:
		e.Type, e.Hook, e.Note, e.CostUSD = Veto, failure.Hook, failure.Message, nil
	default:
		e.Failure, e.Note = failure.Kind, failure.Message
	}
}

func earlyCalls(state *machine.State) (entries []Entry) {
	add := func(node string, agent *compiler.Agent, spend machine.Spend) {
		if agent != nil && spend.Calls > 0 {
			entries = append(entries, Entry{
				Type: Early, Node: node, Agent: agent.Name, Executor: agent.Executor.Name, Model: agent.Executor.ModelName(agent.Model.String()),
				Scripted: agent.Executor.Scripted, Calls: spend.Calls, CostUSD: &spend.USD,
			})
		}
	}
	add(runtime.ShaperNode, state.Plan.Shaper, state.Pin.Shaping)
	add(runtime.ClassifierNode, state.Plan.Classifier, state.Pin.Classification.Spend)
	return entries
}
