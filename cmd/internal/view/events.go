package view

import (
	"time"

	"github.com/conductor/conductor/runtime/activity"
	"github.com/conductor/conductor/runtime/audit"
	"github.com/conductor/conductor/runtime/machine"
	"github.com/conductor/conductor/runtime/report"
)

// Events is Progress for programs: one JSON object a line. It has the entries of the
// audit log, and two types that the journal does not hold.
type Events struct {
	*Printer
	// EntriesOf is called once for each event.
	EntriesOf func(machine.Event, *machine.State) []audit.Entry
	ActionOf  func(*machine.Node) activity.Action

	// told has the action of each running node that was last printed.
	told     map[*machine.Node]string
	lookedAt time.Time
}

type liveEvent struct {
	FormatVersion int            `json:"format_version"`
	RunID         string         `json:"run_id"`
	Time          time.Time      `json:"time"`
	Type          string         `json:"type"`
	Node          string         `json:"node,omitempty"`
	Text          string         `json:"text,omitempty"`
	Status        *report.Status `json:"status,omitempty"`
}

// Event implements local.Observer.
func (e *Events) Event(event machine.Event, state *machine.State) {
	if e.told == nil || event.Type == machine.RunStarted {
		e.told = map[*machine.Node]string{}
	}
	if delete(e.told, state.Subject); event.Type == machine.WorkStarted {
		e.told[state.Subject] = ""
	}
	for _, entry := range e.EntriesOf(event, state) {
		_ = JSON(e.Printer, entry) // as for Flush
	}
}

// Flush implements local.Observer.
func (e *Events) Flush(state *machine.State) {
	if time.Since(e.lookedAt) >= time.Second/2 {
		e.lookedAt = time.Now()
		for node, told := range e.told {
			if action := e.ActionOf(node); action.Text != told && action.Text != "" {
				e.told[node] = action.Text
				_ = JSON(e.Printer, liveEvent{FormatVersion: report.FormatVersion, RunID: state.ID, Time: action.At.UTC(), Type: "activity", Node: node.ID, Text: action.Text})
			}
		}
	}
	e.Clear()
}

// Clear writes out what is left.
func (e *Events) Clear() { _ = e.Printer.Flush() } // a closed pipe must not stop the run from saving

// LastEvent ends a stream of events with how the run stands.
func LastEvent(p *Printer, status *report.Status) error {
	return JSON(p, liveEvent{FormatVersion: report.FormatVersion, RunID: status.RunID, Time: time.Now().UTC(), Type: "status", Status: status})
}
