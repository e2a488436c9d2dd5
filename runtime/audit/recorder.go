package audit

import (
	"slices"
	"time"

	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/machine"
	"github.com/conductor/conductor/runtime/report"
)

// Recorder keeps, from a run's trail, what its record needs and its state forgets.
type Recorder struct {
	// Latest has the entries of the last event.
	Latest []Entry

	trail Trail
	ended time.Time
	// finished has a node's id for each time that it was done.
	finished []string
	setbacks []Setback
	// latest has each gate's last setback, and holding the one that a line is held up
	// by, which its remedies belong to. Both are places in setbacks.
	latest  map[string]int
	holding map[*machine.Line]int
	fixing  map[string]bool
}

// NewRecorder returns one that is to be shown every event of a run.
func NewRecorder() *Recorder {
	return &Recorder{latest: map[string]int{}, holding: map[*machine.Line]int{}, fixing: map[string]bool{}}
}

// Visit takes in an event that has just been applied to the state.
func (r *Recorder) Visit(event machine.Event, state *machine.State) {
	r.Latest = r.trail.Follow(event, state)
	for _, entry := range r.Latest {
		line := state.Line
		if node := state.Node(entry.Node); node != nil {
			line = node.Line()
		}
		r.take(entry, line)
	}
}

func (r *Recorder) take(entry Entry, line *machine.Line) {
	held, isHeld := r.holding[line]
	remedy := func(by, action string) {
		if isHeld {
			r.setbacks[held].Remedies = append(r.setbacks[held].Remedies, Remedy{by, action, entry.Note, entry.Commit})
		}
	}
	switch {
	case entry.Type == RunMoved:
		r.ended = entry.Time
	case entry.Type == Dispatch && isHeld:
		r.fixing[entry.Node] = entry.Fixing
	case entry.Type == Result && entry.Failure == "" && r.fixing[entry.Node]:
		remedy(entry.Node, "fixed")
	case entry.Type == Decision && entry.Action != machine.Resumed && entry.Action != machine.Moved && entry.Action != machine.Cancelled:
		remedy(entry.By, string(entry.Action))
	case entry.Type == NodeMoved && entry.To == string(machine.Done):
		if r.finished = append(r.finished, entry.Node); isHeld && r.setbacks[held].Gate == entry.Node {
			delete(r.holding, line)
		}
	case entry.Type != Verdict || entry.By != "": // an override repeats the verdict that it overrides
	case entry.Verdict != machine.Pass:
		r.latest[entry.Node], r.holding[line] = len(r.setbacks), len(r.setbacks)
		r.setbacks = append(r.setbacks, Setback{entry.Node, entry.Verdict, append([]runtime.Finding{}, entry.Findings...), []Remedy{}, false})
	default:
		if at, ok := r.latest[entry.Node]; ok {
			r.setbacks[at].Mended = true
		}
	}
}

// Record sums up a run that has ended.
func (r *Recorder) Record(state *machine.State) *Record {
	run := report.Build(state, "", false)
	record := &Record{
		FormatVersion: run.FormatVersion, RunID: run.RunID, Project: run.ProjectName, Task: run.Task, Tier: run.Tier, Outcome: run.Outcome, Scripted: run.Scripted,
		Started: run.InitiatedAt, Seconds: r.ended.Sub(run.InitiatedAt).Seconds(), ActiveSeconds: run.ActiveSeconds,
		CostUSD: run.CostUSD, Calls: run.Calls, UnpricedCalls: run.UnpricedCalls, Setbacks: append([]Setback{}, r.setbacks...), Procedure: []Stage{},
		Notes: slices.DeleteFunc(run.Decisions, func(decision report.Decision) bool { return decision.Note == "" }),
	}
	if run.Status == machine.Ended {
		record.Outcome = report.Cancelled
	}
	unlisted := run.ByID()
	for _, id := range r.finished {
		if node := unlisted[id]; node != nil {
			delete(unlisted, id)
			record.Procedure = append(record.Procedure, Stage{node.Phase, id, node.Agent, node.Model, node.Summary, node.Verdict})
		}
	}
	return record
}
