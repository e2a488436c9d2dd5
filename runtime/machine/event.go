package machine

import "time"

// Event is one fact about a run, as the journal stores it. What follows from a
// fact, such as a fix cycle, is never stored: replay works it out again.
type Event struct {
	Type EventType `json:"type"`
	Time time.Time `json:"time"`
	Node string    `json:"node,omitempty"`

	Work     Work    `json:"work,omitempty"`
	Executor string  `json:"executor,omitempty"`
	Result   *Result `json:"result,omitempty"`

	// By and Note say who decided, and why.
	By   string `json:"by,omitempty"`
	Note string `json:"note,omitempty"`
	// Findings are the numbers, from 1, of the findings that an override waives.
	// None means all.
	Findings []int `json:"findings,omitempty"`

	// Feedback holds the ids of what a revision takes up.
	Feedback []string `json:"feedback,omitempty"`

	// Touches names the hard limits whose paths a line has changed, with an edit by hand.
	Touches []string `json:"touches,omitempty"`

	Run    *Identity `json:"run,omitempty"`
	Place  *Place    `json:"place,omitempty"`
	Pin    *Pin      `json:"pin,omitempty"`
	Budget *Budget   `json:"budget,omitempty"`
	Rev    *Rev      `json:"rev,omitempty"`
	// SkipBaseTest says that the base commits' tests need not pass, and BaseTested
	// that the first repository's were seen to before the run began.
	SkipBaseTest bool `json:"skip_base_test,omitempty"`
	BaseTested   bool `json:"base_tested,omitempty"`
}

// EventType says which fields of an Event are set.
type EventType string

// The events that the engine records.
const (
	// RunStarted is always first. It has Run, Place and Pin.
	RunStarted EventType = "run_started"
	// WorkStarted has Node, Work and, for a model call, Executor.
	WorkStarted EventType = "work_started"
	// WorkEnded has Node, Work and Result.
	WorkEnded EventType = "work_ended"
	// Notified has, in Note, the key of a notification that was sent.
	Notified EventType = "notified"
	// Withheld is Notified for one that was not sent, with the veto as its Result's Failure.
	Withheld EventType = "withheld"
)

// The events that a person causes. Each has By.
const (
	// Approved accepts what Node waits on: for a gate it is an override, and needs a Note.
	Approved EventType = "approved"
	// Rejected sends Node's work back with a Note.
	Rejected EventType = "rejected"
	// Answered gives Node's agent the answer to its question, in Note.
	Answered EventType = "answered"
	// Resumed tries again what failed, and may have a new Budget.
	Resumed EventType = "resumed"
	// Edited has the Rev of a change made by hand on top of the run's work or, with
	// Node, that of the node's item.
	Edited EventType = "edited"
	// Revised sends the Feedback on the pull request of Node's line, as Note, to its writer.
	Revised EventType = "revised"
	// Rerun voids Node and all that depends on it, and keeps the code.
	Rerun EventType = "rerun"
	// Rewound is Rerun, but from the commit that Node started on.
	Rewound EventType = "rewound"
	// Adopted has the Pin of an edited policy.
	Adopted EventType = "adopted"
	// Moved has the Place of a run that came from another machine.
	Moved EventType = "moved"
	// Cancelled ends the run for good.
	Cancelled EventType = "cancelled"
)

// Work is a kind of job. A node may need several in turn.
type Work string

// The kinds of job.
const (
	// Prepare sets up the first worktree and tests the base commit.
	Prepare Work = "prepare"
	// Combine merges the commits that a node starts from.
	Combine    Work = "combine"
	CallAgent  Work = "agent"
	RunCommand Work = "command"
	RunChecks  Work = "checks"
	CallJudge  Work = "judge"
	// Tally matches the findings of a panel's members, and counts their votes.
	Tally Work = "tally"
	// Deliver puts a line's result on its branch and pull request.
	Deliver Work = "deliver"
)

// CallsModel reports whether the job counts against the budget's calls.
func (w Work) CallsModel() bool { return w == CallAgent || w == CallJudge }

// Rev is a commit and its tree. Verdicts belong to trees.
type Rev struct {
	Commit string `json:"commit"`
	Tree   string `json:"tree"`
}
