package machine

import (
	"encoding/json"
	"time"

	"github.com/conductor/conductor/lang"
	"github.com/conductor/conductor/runtime"
)

// Result is what came of a job.
type Result struct {
	// Failure is set when the job gave no usable result.
	Failure *Failure `json:"failure,omitempty"`
	// Rev is the commit that the job made, if any.
	Rev *Rev `json:"rev,omitempty"`
	// Saved is a ref that holds the work of a job that failed.
	Saved string `json:"saved,omitempty"`

	Model string `json:"model,omitempty"`
	// Program identifies the executor's own files, as they were for this call.
	Program string `json:"program,omitempty"`
	// CostUSD is nil for a call of unknown cost.
	CostUSD       *float64                   `json:"cost_usd,omitempty"`
	Usage         []runtime.Usage            `json:"usage,omitempty"`
	Outputs       map[string]json.RawMessage `json:"outputs,omitempty"`
	Summary       string                     `json:"summary,omitempty"`
	NotApplicable string                     `json:"not_applicable,omitempty"`
	Question      string                     `json:"question,omitempty"`
	// Rationale has the decisions that the agent took, with their reasons.
	Rationale []Reasoning `json:"rationale,omitempty"`
	// Commands are those that it proposes for a repository that has none.
	Commands *lang.Commands `json:"commands,omitempty"`
	// Touches names the hard limits whose paths it changed.
	Touches []string `json:"touches,omitempty"`
	// Concerns are changes in Rev that a person must accept before they count.
	Concerns []Concern `json:"concerns,omitempty"`

	Checks       []CheckResult         `json:"checks,omitempty"`
	Findings     []runtime.Finding     `json:"findings,omitempty"`
	Proofs       []runtime.Proof       `json:"proofs,omitempty"`
	Requirements []runtime.Requirement `json:"requirements,omitempty"`
	// CoversChanged says that a path the gate covers changed since its judge looked.
	CoversChanged bool `json:"covers_changed,omitempty"`

	PullRequest *runtime.PullRequest `json:"pull_request,omitempty"`
}

// Reasoning is one decision of an agent.
type Reasoning struct {
	Decision  string `json:"decision"`
	Rationale string `json:"rationale"`
	// Intent is the objective, trade-off or limit that it follows from.
	Intent string `json:"intent,omitempty"`
}

// Concern is one change that needs a person.
type Concern struct {
	Path   string `json:"path"`
	Reason string `json:"reason"`
}

// CheckResult is the outcome of one check.
type CheckResult struct {
	Name   string `json:"name"`
	Passed bool   `json:"passed"`
}

// Failure says why a job gave no result.
type Failure struct {
	Kind    FailureKind `json:"kind"`
	Message string      `json:"message"`
	// Hook is the one that vetoed.
	Hook string `json:"hook,omitempty"`
	// Until is when a usage limit resets, if the provider said.
	Until time.Time `json:"until,omitzero"`
}

// FailureKind decides what a failure costs and what happens next.
type FailureKind string

// The kinds of failure.
const (
	// Errored spends a retry.
	Errored FailureKind = "error"
	// Overloaded spends a retry and pauses the executor briefly.
	Overloaded FailureKind = "overloaded"
	// Limited pauses the executor until its usage limit resets, and spends nothing.
	Limited FailureKind = "usage_limit"
	// NeedsPerson waits at once, since another attempt would end the same way.
	NeedsPerson FailureKind = "needs_person"
	// Vetoed waits at once, and counts as no call: a hook kept the job from being done.
	Vetoed FailureKind = "vetoed"
	// Interrupted work runs again and spends no retry.
	Interrupted FailureKind = "interrupted"
	// Lost is Interrupted, but recorded only when the run is next opened.
	Lost FailureKind = "lost"
)
