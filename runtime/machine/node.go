package machine

import (
	"encoding/json"
	"slices"
	"time"

	"github.com/conductor/conductor/compiler"
	"github.com/conductor/conductor/runtime"
)

// The ids of the nodes that the machine puts around every line.
const (
	PrepareNode  = "run.prepare"
	DeliverNode  = "run.deliver"
	EscalateNode = "run.escalate"
)

// Status is the state of a node or of a run.
type Status string

// A run is never Pending or Failed, and a node is never Stopped.
const (
	Pending Status = "pending"
	Running Status = "running"
	Waiting Status = "waiting"
	Done    Status = "done"
	Failed  Status = "failed"
	Stopped Status = "interrupted"
	Ended   Status = "cancelled"
)

// Over reports whether a run with this status is done or cancelled.
func (s Status) Over() bool { return s == Done || s == Ended }

// Node is the state of one node of the plan.
type Node struct {
	*compiler.Node
	Status Status
	// Wait says why a node is Waiting or Failed.
	Wait *Wait
	// Work is the job that is running, or that runs next.
	Work Work

	Attempts int
	Spend    Spend
	// Began is when the first job started, and Since when the latest did.
	Began, Since time.Time
	Elapsed      time.Duration
	// Model and Executor are those of the latest call.
	Model, Executor string
	// Answerers has each executor that has answered for the node, as it was then.
	Answerers []Answerer

	Outcome

	position
	// blockers counts the parents that have not finished.
	blockers int
	// slot is its place in a queue, while it is in one.
	slot int
	// readyAfter counts the events that led to its next job.
	readyAfter int
	// turns counts the calls that ran to an end.
	turns int
	progress
}

// Answerer is an executor as one call found it. An adopted policy does not change it.
type Answerer struct {
	Executor *compiler.Executor
	Program  string
}

// Scripted reports whether a script has answered for the node or, before any answer,
// is going to.
func (n *Node) Scripted() bool {
	if len(n.Seats) > 0 {
		return slices.ContainsFunc(n.Seats, (*Node).Scripted)
	}
	return len(n.Answerers) == 0 && n.Agent != nil && n.Agent.Executor.Scripted ||
		slices.ContainsFunc(n.Answerers, func(a Answerer) bool { return a.Executor.Scripted })
}

// position is where a node stands in the DAG.
type position struct {
	line              *Line
	parents, children []*Node
	// final marks the nodes after which no step changes the tree, and before which
	// every verdict must be brought up to date.
	final bool
	// Seats are a panel's members, which lie outside the DAG and have jobs of their
	// own. Each has its Member's name, and its gate.
	Seats  []*Node
	Member string
	gate   *Node
}

// Outcome is what a node has achieved. A rerun voids it.
type Outcome struct {
	// From and To span a step's latest change.
	From, To      Rev
	Outputs       map[string]json.RawMessage
	Summary       string
	NotApplicable string
	// requirements are those that a built-in step traced, and tracedAt counts the
	// events until then.
	requirements []runtime.Requirement
	tracedAt     int
	Rationale    []Reasoning
	// NoChange marks a step that was to produce a change and made none.
	NoChange bool
	// Rounds has each answer of a step, and each time that a gate sent the work back.
	Rounds []Round

	Verdict   Verdict
	Checks    []CheckResult
	Findings  []runtime.Finding
	Proofs    []runtime.Proof
	FixCycles int
	// Checked is what a gate last looked at, and Judged what its judge or, for an
	// approval, a person did.
	Checked, Judged Rev
	// Waived holds the findings that a person has overridden.
	Waived []runtime.Finding
	// Decision is the approval or override that lets the node pass. An overridden
	// gate keeps its Verdict.
	Decision *Event
	// Items is nil until a fan-out knows its list.
	Items []*Line

	// gathered is set once a fan-out has begun to combine its items.
	gathered bool
	// origin is where the node first started, and end what it handed on.
	origin, end head
	// begun is set once it has started a job of its own or asked a person.
	begun, finished bool
	// floor is the latest that it built on. It is nil until its parents have finished.
	floor []Rev
	// wrote is set once a step has changed the tree.
	wrote bool
	review
	// lapsed marks an approval whose subject has been redone.
	lapsed bool
}

// progress is the state of the task that a node is on.
type progress struct {
	task task
	// at is the commit that the next job starts from, or inputs those that it
	// must combine first.
	at     head
	inputs []head
	// failures counts spent retries, and lastFailure tells the next attempt why.
	failures    int
	lastFailure string
	// midAttempt is set between a gate's checks and its judge.
	midAttempt bool
	// vetoed says that a hook kept its latest job from being done.
	vetoed bool
	// due holds the checks that a gate runs on this turn.
	due []compiler.Check
	// held is a result that waits for a person to accept it.
	held *Result
}

// Verdict is what a gate concluded.
type Verdict string

// The verdicts.
const (
	Pass         Verdict = "pass"
	Fail         Verdict = "fail"
	Inconclusive Verdict = "inconclusive"
)

func (n *Node) follow(parent *Node) {
	n.parents = append(n.parents, parent)
	parent.children = append(parent.children, n)
}

// heads returns the commits that the node's task stands on, if it has one.
func (n *Node) heads() []head {
	if n.at.Commit == "" {
		return n.inputs
	}
	return []head{n.at}
}

// awaitsReply reports whether the node has done work that a person must respond
// to, which starting it again would throw away.
func (n *Node) awaitsReply() bool {
	return n.Wait != nil && (n.Wait.Kind == ForAnswer || n.held != nil)
}

// Fixable reports whether the note of a rejection has somewhere to go.
func (n *Node) Fixable() bool { return len(n.Fix) > 0 && !n.asksToLiftForEdit() || n.held != nil }

// asksToLiftForEdit reports a wait that no fixer can end: to take the edit out is to
// touch the same paths.
func (n *Node) asksToLiftForEdit() bool {
	return n.Wait != nil && n.Wait.Kind == ForLift && n.held == nil
}

func (n *Node) wait(kind WaitKind, message string) {
	n.Status, n.Wait = Waiting, &Wait{Kind: kind, Message: message, Rev: n.at.Rev}
	if kind == ForRetry {
		n.Status = Failed
	}
}

// Line returns the line that the node belongs to.
func (n *Node) Line() *Line { return n.line }

// Fixing reports whether the node is mending what a gate or a person refused.
func (n *Node) Fixing() bool { return n.task.kind == fix }

// Rechecking reports whether the gate is looking again at a tree that has changed.
func (n *Node) Rechecking() bool { return n.task.kind == recheck }

// Due returns the checks that a gate runs on this turn.
func (n *Node) Due() []compiler.Check { return n.due }

// Judging reports whether a gate has gone on from its checks to its judge or panel.
func (n *Node) Judging() bool { return n.Work == CallJudge || n.Work == Tally }
