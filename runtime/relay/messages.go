package relay

import (
	"strconv"
	"time"
)

// The types here pass through a workflow's history, so they hold nothing but counts,
// names and envelopes. Stored histories depend on their fields.

// Order is what a person asks of the workers. With neither Decision nor Halt, it asks
// them only to go on.
type Order struct {
	RunID string
	// Known counts the events that the person's machine has.
	Known    int
	Decision *Envelope `json:",omitempty"`
	// Halt interrupts the jobs, and starts no more.
	Halt bool `json:",omitempty"`
	// Parallelism is 0 to leave it as it is.
	Parallelism int `json:",omitempty"`
}

// Turn asks for what has happened to be recorded, and for the jobs that follow from it.
// It may be repeated, on any worker.
type Turn struct {
	RunID string
	// Known counts the events that the caller has been told of.
	Known int
	// First says that the caller performs none of the jobs that those events started.
	First       bool      `json:",omitempty"`
	Reports     []Report  `json:",omitempty"`
	Decision    *Envelope `json:",omitempty"`
	Parallelism int
	// Hold starts no job in this turn, and Halt also stops the run once none is running.
	Hold bool `json:",omitempty"`
	Halt bool `json:",omitempty"`
}

// Outlook is how a run stands after a turn.
type Outlook struct {
	Events int
	// Tickets are for the running jobs that the caller did not know of.
	Tickets []Ticket `json:",omitempty"`
	// Driven is false once the run is over, halted, or needs a person for all that is left.
	Driven bool
	// Wake, unless it is 0, is how long it is until a paused job can start.
	Wake time.Duration `json:",omitempty"`
	// Refusal says why the turn's decision was not recorded.
	Refusal string `json:",omitempty"`
	// Patience is how long a job's worker may be silent before it counts as lost.
	Patience time.Duration
}

// Ticket names a job. A serial is handed out once: a job that is tried again has another.
type Ticket struct {
	RunID  string
	Serial int
	Node   string
	// Executor is set for a model call.
	Executor string `json:",omitempty"`
	// Question takes the place of Serial before the run has begun, and names an envelope.
	Question string `json:",omitempty"`
}

// Report says that a job has ended. If no parcel goes with it, the job was cut short.
type Report struct {
	Serial int
	Sealed []byte `json:",omitempty"`
	// Halted says that it was cut short by a person, and Trouble by what else, if that is known.
	Halted  bool   `json:",omitempty"`
	Trouble string `json:",omitempty"`
}

// Envelope is where the job's result is, if it has one.
func (r Report) Envelope() Envelope { return Envelope{"job-" + strconv.Itoa(r.Serial), r.Sealed} }
