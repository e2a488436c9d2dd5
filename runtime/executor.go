// Package runtime holds the contracts between the engine and what it drives.
// The engine itself is in the packages beneath it.
package runtime

import (
	"context"
	"encoding/json"
	"io"
	"time"

	"github.com/zclconf/go-cty/cty"

	"github.com/conductor/conductor/compiler"
	"github.com/conductor/conductor/runtime/process"
)

// ExecutorKind is one way of starting agents.
type ExecutorKind struct {
	Schema compiler.ExecutorSchema
	// New is called before a run spends anything, and fails if a call could not
	// succeed: a program is missing, say, or nobody is logged in. Relative paths
	// in settings start at policyDir.
	New func(ctx context.Context, settings cty.Value, policyDir string) (Executor, error)
	// Billing says in a few words how calls will be paid for, given the settings
	// and the environment. It is quick, offline and starts no program. It may be nil.
	Billing func(settings cty.Value) string
	// Present reports whether the kind's usual program seems to be installed and
	// logged in. It is quick, offline and starts no program. It may be nil.
	Present func() bool
	// Credentials names the environment variables that hold this executor's own
	// login, given the settings and the environment. Its agents keep them; other
	// agents and commands do not. It may be nil.
	Credentials func(settings cty.Value) []string
}

// Executor puts one request to an agent. It is called from many goroutines.
type Executor interface {
	// Call returns when the agent has ended or ctx is done. The reply's cost
	// counts even when there is an error. An error spends one of the step's
	// retries, unless it is a *NeedsPersonError or a *UsageLimitError.
	Call(ctx context.Context, request Request) (Reply, error)
}

// Waiter is an Executor whose agents are started by someone else. An agent's
// timeouts count from when Wait returns.
type Waiter interface {
	// Wait returns once the agent has started, with the executor that sees the call
	// to its end. The request has the agent's own limits, whatever is left of the budget.
	Wait(ctx context.Context, request Request) (Executor, error)
}

// Request is one call of an agent.
type Request struct {
	// Node is an id such as "step.plan" or "each.task[a].gate.review", or ShaperNode or ClassifierNode.
	Node string
	// Member names the seat, where the node is a gate with a panel.
	Member string
	Agent  string
	// Model is as the executor names it. It is empty when the policy leaves the choice to the executor.
	Model string
	// Attempt counts the node's starts, from 1.
	Attempt int
	// Turn counts the node's calls from 1, leaving out interrupted ones, so it
	// is the same in a resumed run as in an unbroken one.
	Turn int

	// Prompt is complete: it holds the role, task, inputs, findings and note.
	Prompt string
	// Schema is the JSON Schema of the answer, always of an object.
	Schema json.RawMessage
	// Inputs maps artifact names to values.
	Inputs map[string]json.RawMessage
	// Findings and Note are set when the agent is asked for a fix.
	Findings []Finding
	Note     string

	// ReadOnly says that whatever the agent changes will be thrown away.
	ReadOnly bool
	// Limits holds the policy's limits on the agent, with MaxCostUSD lowered to
	// what is left of the run's budget.
	Limits compiler.Limits

	// Site starts programs in the worktree. Executors start none in other ways.
	Site process.Site
	// Log takes a transcript for people to read, and ErrorLog a program's standard
	// error. They end in one file, but are redacted apart, so that output on one
	// cannot split a secret on the other. Both are safe for concurrent use.
	Log, ErrorLog io.Writer
}

// The Nodes of the requests that come before a run.
const (
	ShaperNode     = "shaper"
	ClassifierNode = "classifier"
)

// Reply is what came of a call.
type Reply struct {
	// Answer is unchecked: the engine holds it to the request's schema.
	Answer json.RawMessage
	// CostUSD is nil when the cost is not known, which is not the same as free.
	CostUSD *float64
	// Usage is for an executor that learns of tokens and of no cost. The engine
	// prices it.
	Usage []Usage
}

// Usage counts the tokens that one model took and gave.
type Usage struct {
	Model string `json:"model"`
	// Input leaves out CachedInput, and Output includes reasoning.
	Input       int `json:"input_tokens"`
	CachedInput int `json:"cached_input_tokens,omitempty"`
	Output      int `json:"output_tokens"`
}

// Cost is nil unless the executor gave it, or the table prices every model used.
func (r Reply) Cost(table compiler.Models) *float64 {
	if r.CostUSD != nil || len(r.Usage) == 0 {
		return r.CostUSD
	}
	const tokensPriced = 1e6
	total := 0.0
	for _, used := range r.Usage {
		price := table.Find(used.Model).Price
		if price == nil || min(used.Input, used.CachedInput, used.Output) < 0 {
			return nil
		}
		total += (float64(used.Input)*price.Input + float64(used.CachedInput)*price.CachedInput + float64(used.Output)*price.Output) / tokensPriced
	}
	return &total
}

// NeedsPersonError is a failure that another attempt cannot mend, such as a lost
// login. The run waits, and no retry is spent.
type NeedsPersonError struct {
	// Reason says what is wrong and what to do about it.
	Reason string
}

func (e *NeedsPersonError) Error() string { return e.Reason }

// UsageLimitError says that the provider takes no calls for now. The executor is
// paused for every step, and no retry is spent.
type UsageLimitError struct {
	Reason string
	// ResetsAt is zero when the provider did not say.
	ResetsAt time.Time
}

func (e *UsageLimitError) Error() string { return e.Reason }

// OverloadedError is a passing fault of the provider. It spends a retry, and the
// executor backs off before its next call.
type OverloadedError struct{ Reason string }

func (e *OverloadedError) Error() string { return e.Reason }
