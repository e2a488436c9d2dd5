package view

import (
	"cmp"
	"time"

	"github.com/conductor/conductor/runtime/machine"
	"github.com/conductor/conductor/runtime/report"
)

// History keeps what the pages show of a run and its state forgets. It is to be shown
// every event. The zero value is ready for the first.
type History struct {
	bars      []Bar
	decisions []Ruling
	// open has the place in bars of each job that runs.
	open    map[string]int
	moments map[string][]Moment
	changes map[string][]Change
}

// Moment is one line of a node's story.
type Moment struct {
	Time    time.Time `json:"time"`
	Tone    Tone      `json:"tone"`
	Text    string    `json:"text"`
	Details []string  `json:"details,omitempty"`
}

// Visit takes in an event that has just been applied to the state.
func (h *History) Visit(event machine.Event, state *machine.State) {
	if event.Type == machine.RunStarted {
		*h = History{open: map[string]int{}, moments: map[string][]Moment{}, changes: map[string][]Change{}}
	}
	mark, text, details := tell(event, state)
	now, node := state.Active.Seconds(), state.Subject
	switch {
	case event.Type == machine.WorkStarted:
		h.open[event.Node] = len(h.bars)
		h.bars = append(h.bars, Bar{Node: ownerOf(node), From: now, Tone: mark.tone(), Text: cmp.Or(text, string(event.Work))})
	case event.Type == machine.WorkEnded:
		bar := &h.bars[h.open[event.Node]]
		bar.To, bar.Tone, bar.Text = &now, mark.tone(), cmp.Or(text, bar.Text)
		if mark.text == "" || bar.Tone == "busy" {
			bar.Tone = "idle"
		}
		delete(h.open, event.Node)
	case event.By != "":
		h.decisions = append(h.decisions, Ruling{report.Decision{Action: event.Type, Node: event.Node, By: event.By, Note: event.Note, Time: event.Time}, now})
	}
	if node == nil {
		return
	}
	if id := ownerOf(node); text != "" {
		h.moments[id] = append(h.moments[id], Moment{event.Time, mark.tone(), when(node.Member != "", node.Member+" ") + text, details})
	}
	known := h.changes[node.ID]
	if change := changeOf(node.Line(), node.From, node.To); change != nil && (known == nil || known[len(known)-1] != *change) {
		h.changes[node.ID] = append(known, *change)
	}
}

// ownerOf returns a node's id or, for a member of a panel, its gate's.
func ownerOf(node *machine.Node) string {
	if node.Member == "" {
		return node.ID
	}
	return node.ID[:len(node.ID)-len("."+node.Member)]
}
