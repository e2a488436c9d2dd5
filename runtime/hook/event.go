package hook

import (
	"github.com/conductor/conductor/compiler"
	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/audit"
	"github.com/conductor/conductor/runtime/report"
)

// Event is what a hook reads on stdin. It has one of the parts after RunID.
type Event struct {
	FormatVersion int                `json:"format_version"`
	Event         compiler.HookEvent `json:"event"`
	RunID         string             `json:"run_id"`

	// Task is for both `task` and `recall`.
	Task     *Task     `json:"task,omitempty"`
	Dispatch *Dispatch `json:"dispatch,omitempty"`
	// PullRequest and Notification are for `outbound`.
	PullRequest  *PullRequest  `json:"pull_request,omitempty"`
	Notification *Notification `json:"notification,omitempty"`
	Verdict      *audit.Entry  `json:"verdict,omitempty"`
	// Record is for `end`.
	Record *audit.Record `json:"record,omitempty"`
}

// Task is a task that no model has seen yet.
type Task struct {
	Text       string         `json:"text"`
	Issue      *runtime.Issue `json:"issue,omitempty"`
	RepoDir    string         `json:"repo_dir"`
	BaseCommit string         `json:"base_commit"`
}

// Dispatch is a call of an agent or judge that is about to be made.
type Dispatch struct {
	Node     string `json:"node"`
	Agent    string `json:"agent"`
	Executor string `json:"executor"`
	// Kind is the executor's, and Model is empty where the choice is left to it.
	Kind    string `json:"kind"`
	Model   string `json:"model"`
	Attempt int    `json:"attempt"`
	// Writes has the globs that the agent may change.
	Writes []string `json:"writes,omitempty"`
	Prompt string   `json:"prompt"`
}

// PullRequest is a commit that is about to be pushed, with the text that goes with it.
type PullRequest struct {
	runtime.Destination
	Node       string `json:"node"`
	RepoDir    string `json:"repo_dir"`
	Branch     string `json:"branch"`
	BaseCommit string `json:"base_commit"`
	Commit     string `json:"commit"`
	Title      string `json:"title"`
	Body       string `json:"body"`
	Review     string `json:"review"`
	Escalated  bool   `json:"escalated"`
}

// Notification is a notice that is about to go to the named notifier.
type Notification struct {
	Notifier string `json:"notifier"`
	report.Notice
}
