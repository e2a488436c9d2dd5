package report

import (
	"strings"
	"time"

	"github.com/conductor/conductor/runtime/machine"
)

// Entry is one run in a list.
type Entry struct {
	RunID   string         `json:"run_id"`
	Status  machine.Status `json:"status,omitempty"`
	Outcome Outcome        `json:"outcome,omitempty"`
	Tier    string         `json:"tier,omitempty"`
	// LiftedFrom is the tier that the score gave, if the run is in a higher one.
	LiftedFrom string `json:"lifted_from,omitempty"`
	Branch     string `json:"branch,omitempty"`
	Title      string `json:"task,omitempty"`

	CostUSD       float64 `json:"cost_usd"`
	Calls         int     `json:"calls"`
	UnpricedCalls int     `json:"unpriced_calls"`
	Scripted      bool    `json:"scripted"`

	InitiatedAt   time.Time `json:"initiated_at,omitzero"`
	LastUpdated   time.Time `json:"last_updated,omitzero"`
	ActiveSeconds float64   `json:"active_seconds"`
	PausedUntil   time.Time `json:"paused_until,omitzero"`

	// Phase is the first with unfinished work.
	Phase     string `json:"phase,omitempty"`
	Nodes     int    `json:"nodes"`
	NodesDone int    `json:"nodes_done"`
	Waiting   []Need `json:"waiting,omitempty"`

	// Error says why the run's journal is refused. Only RunID is set with it.
	Error string `json:"error,omitempty"`
}

// Need is a Wait in one line.
type Need struct {
	Node    string           `json:"node"`
	Kind    machine.WaitKind `json:"kind"`
	Message string           `json:"message"`
}

// Entry returns what a list shows of the run.
func (s *Status) Entry() Entry {
	const mostBytes = 300
	entry := Entry{
		RunID: s.RunID, Status: s.Status, Outcome: s.Outcome, Tier: s.Tier, LiftedFrom: s.LiftedFrom, Branch: s.Branch, Title: s.Title,
		CostUSD: s.CostUSD, Calls: s.Calls, UnpricedCalls: s.UnpricedCalls, Scripted: s.Scripted,
		InitiatedAt: s.InitiatedAt, LastUpdated: s.LastUpdated, ActiveSeconds: s.ActiveSeconds, PausedUntil: s.PausedUntil,
		Nodes: len(s.Nodes), NodesDone: len(s.CompletedTasks),
	}
	if s.CurrentPhase != nil {
		entry.Phase = s.CurrentPhase.Name
	}
	for _, wait := range s.Waiting {
		first, _, _ := strings.Cut(strings.TrimSpace(wait.Message), "\n")
		entry.Waiting = append(entry.Waiting, Need{wait.Node, wait.Kind, cut(first, mostBytes)})
	}
	return entry
}
