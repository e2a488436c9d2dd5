package audit

import (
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
