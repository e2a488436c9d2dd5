// Package report describes a run for programs and views. Its Status is both what
// `status --json` prints and the run's conductor-state.json.
package report

import (
	"encoding/json"
	"time"

	"github.com/conductor/conductor/compiler"
	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/machine"
)

// FormatVersion is the version of every JSON document that conductor prints.
const FormatVersion = 1

// Status is a view of a run's journal.
type Status struct {
	FormatVersion int            `json:"format_version"`
	RunID         string         `json:"run_id"`
	Status        machine.Status `json:"status"`
	// Outcome is set once the run is done.
	Outcome Outcome `json:"outcome,omitempty"`
	// StoppedBy is the error that ended the last process to work on the run.
	StoppedBy   string         `json:"stopped_by,omitempty"`
	ProjectName string         `json:"project_name"`
	Task        string         `json:"task"`
	Title       string         `json:"title"`
	Issue       *runtime.Issue `json:"issue,omitempty"`
	InitiatedAt time.Time      `json:"initiated_at"`
	LastUpdated time.Time      `json:"last_updated"`

	Tier        string                 `json:"tier"`
	TierScore   *json.Number           `json:"tier_score"`
	TierSignals map[string]json.Number `json:"tier_signals"`
	// LiftedFrom is the tier that the score gave, if the run is in a higher one.
	LiftedFrom    string `json:"lifted_from,omitempty"`
	LiftedBecause string `json:"lifted_because,omitempty"`

	Branch     string `json:"branch"`
	Base       string `json:"base"`
	BaseCommit string `json:"base_commit"`
	Commit     string `json:"commit"`
	Dir        string `json:"dir"`
	// Output is the file that background processes have printed to, if the run has had any.
	Output string `json:"output,omitempty"`
	// Results has every branch of the run: its own, if it needs one, and its items'.
	Results []Result `json:"results"`
	// Worktree is where a person can edit a run that is not running.
	Worktree string `json:"worktree,omitempty"`
	// SavedRefs hold work that is not on the branch.
	SavedRefs []string `json:"saved_refs"`
	// Scripted says that some answers came from a script and not from a model.
	Scripted bool `json:"scripted"`
	// PolicyDrift lists the policy's files that were edited since the run pinned them.
	PolicyDrift []string `json:"policy_drift,omitempty"`

	CostUSD float64 `json:"cost_usd"`
	Calls   int     `json:"calls"`
	// EstimatedCalls counts the items that are known by now.
	EstimatedCalls compiler.Calls `json:"estimated_calls"`
	UnpricedCalls  int            `json:"unpriced_calls"`
	// UnfinishedCalls have no cost yet: they are under way or, if nothing drives the run, were cut off.
	UnfinishedCalls int            `json:"unfinished_calls,omitempty"`
	ActiveSeconds   float64        `json:"active_seconds"`
	Budget          machine.Budget `json:"budget"`
	// PausedUntil is when work that a provider holds up goes on by itself.
	PausedUntil time.Time `json:"paused_until,omitzero"`

	CurrentPhase   *Phase       `json:"current_phase"`
	CurrentStep    *Step        `json:"current_step"`
	Waiting        []Wait       `json:"waiting"`
	Nodes          []Node       `json:"nodes"`
	TaskQueue      []string     `json:"task_queue"`
	CompletedTasks []string     `json:"completed_tasks"`
	Verification   Verification `json:"verification_status"`
	// Requirements is empty unless the workflow traces them.
	Requirements []runtime.Requirement `json:"requirements"`
	BRDProgress  Progress              `json:"brd_progress"`
	Decisions    []Decision            `json:"decisions"`
	Intent       compiler.Intent       `json:"intent"`
}

// Outcome is how a finished run turned out.
type Outcome string

// The outcomes.
const (
	// Ready means that the branch waits for a person's review.
	Ready Outcome = "ready"
	// NoChange means that steps which may write changed nothing.
	NoChange Outcome = "no_change"
)

// Phase is the first phase with unfinished work. Numbers start at 0.
type Phase struct {
	Number    int       `json:"number"`
	Name      string    `json:"name"`
	StartedAt time.Time `json:"started_at,omitzero"`
}

// Step is the first unfinished node. Numbers start at 0.
type Step struct {
	Number        int            `json:"number"`
	Name          string         `json:"name"`
	AssignedAgent string         `json:"assigned_agent,omitempty"`
	Status        machine.Status `json:"status"`
}

// Wait is something that needs a person.
type Wait struct {
	Node string `json:"node"`
	machine.Wait
	// Item is the id of the item that the node belongs to, if any.
	Item string `json:"item,omitempty"`
	// Fixable says that a rejection's note has a step to go to.
	Fixable bool `json:"fixable"`
	// UsageLimit says that nothing is broken: the node's executor has reached its provider's limit.
	UsageLimit bool `json:"usage_limit,omitempty"`
}

// Node is one node of the plan.
type Node struct {
	ID       string         `json:"id"`
	Status   machine.Status `json:"status"`
	Attempts int            `json:"attempts"`
	Kind     compiler.Kind  `json:"kind"`
	Phase    string         `json:"phase"`
	// Item is the id of the item that it belongs to, if any.
	Item string `json:"item,omitempty"`

	Agent    string    `json:"agent,omitempty"`
	Model    string    `json:"model,omitempty"`
	Executor string    `json:"executor,omitempty"`
	Scripted bool      `json:"scripted,omitempty"`
	Calls    int       `json:"calls,omitempty"`
	CostUSD  float64   `json:"cost_usd,omitempty"`
	Seconds  float64   `json:"seconds,omitempty"`
	Since    time.Time `json:"running_since,omitzero"`
	// UnpricedCalls and UnfinishedCalls are as for the run.
	UnpricedCalls   int `json:"unpriced_calls,omitempty"`
	UnfinishedCalls int `json:"unfinished_calls,omitempty"`

	Commit        string                     `json:"commit,omitempty"`
	Summary       string                     `json:"summary,omitempty"`
	NotApplicable string                     `json:"not_applicable,omitempty"`
	NoChange      bool                       `json:"no_change,omitempty"`
	Outputs       map[string]json.RawMessage `json:"outputs,omitempty"`
	Rationale     []machine.Reasoning        `json:"rationale,omitempty"`

	Mode      compiler.Mode         `json:"mode,omitempty"`
	Verdict   machine.Verdict       `json:"verdict,omitempty"`
	FixCycles int                   `json:"fix_cycles,omitempty"`
	Checks    []machine.CheckResult `json:"checks,omitempty"`
	Findings  []Finding             `json:"findings,omitempty"`
	Proofs    []runtime.Proof       `json:"proofs,omitempty"`
	Panel     *Panel                `json:"panel,omitempty"`
	// Decision is the approval or override that let the node pass.
	Decision *Decision `json:"decision,omitempty"`
	// CheckedTree is what the gate's verdict is about, and JudgedTree what its
	// judge, or the person who approved, last saw.
	CheckedTree string `json:"checked_tree,omitempty"`
	JudgedTree  string `json:"judged_tree,omitempty"`
	// ChangedSince lists the paths that have changed since JudgedTree.
	ChangedSince []string `json:"changed_since,omitempty"`
}

// Finding is a finding, and whether a person has overridden it.
type Finding struct {
	runtime.Finding
	Overridden bool `json:"overridden,omitempty"`
}

// Verification sums up the gates.
type Verification struct {
	// Gates gives each gate's verdict, or "pending" or "skip".
	Gates        map[string]string `json:"gates"`
	GateFailures []GateFailure     `json:"gate_failures"`
}

// GateFailure is a gate whose latest verdict is not a pass.
type GateFailure struct {
	Gate      string    `json:"gate"`
	Reason    string    `json:"reason"`
	Timestamp time.Time `json:"timestamp"`
}

// Decision is something that a person did to the run.
type Decision struct {
	Action machine.EventType `json:"action"`
	Node   string            `json:"node,omitempty"`
	By     string            `json:"by"`
	Note   string            `json:"note,omitempty"`
	Time   time.Time         `json:"time"`
}

// Find returns the node with this id, or nil.
func (s *Status) Find(id string) *Node {
	for i := range s.Nodes {
		if s.Nodes[i].ID == id {
			return &s.Nodes[i]
		}
	}
	return nil
}

// ByID is Find for many nodes.
func (s *Status) ByID() map[string]*Node {
	nodes := make(map[string]*Node, len(s.Nodes))
	for i := range s.Nodes {
		nodes[s.Nodes[i].ID] = &s.Nodes[i]
	}
	return nodes
}
