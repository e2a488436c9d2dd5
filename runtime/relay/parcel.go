package relay

import (
	"encoding/json"

	"github.com/conductor/conductor/runtime/machine"
)

// Parcel is what one machine sends to the others: a turn, a job's result or a decision.
type Parcel struct {
	// Records are a turn's part of the journal, and Offset is where they go.
	Offset  int64  `json:"offset,omitempty"`
	Records []byte `json:"records,omitempty"`
	// Driven says that, after this turn, workers go on with the run.
	Driven bool `json:"driven,omitempty"`
	// Origin, in a question and in the first turn, is the place that the run began in.
	Origin *machine.Place `json:"origin,omitempty"`

	// Events are yet to be recorded. Seen counts those that a decision was made on.
	Events []machine.Event `json:"events,omitempty"`
	Seen   int             `json:"seen,omitempty"`

	// Question is for an agent that is asked before the run begins, or is its answer.
	Question json.RawMessage `json:"question,omitempty"`

	// Holder is the run that a claim names.
	Holder string `json:"holder,omitempty"`

	Packs []Pack `json:"packs,omitempty"`
	Logs  []Log  `json:"logs,omitempty"`
}

// Pack has commits of one repository, and the refs that are to hold them.
type Pack struct {
	Repo    string            `json:"repo,omitempty"`
	Refs    map[string]string `json:"refs"`
	Objects []byte            `json:"objects"`
}

// Log is text for the end of a file in the run's folder of logs or, if Whole, for all of it.
type Log struct {
	Name  string `json:"name"`
	Text  []byte `json:"text"`
	Whole bool   `json:"whole,omitempty"`
}

// Carry adds the commits and logs of another parcel.
func (p *Parcel) Carry(other *Parcel) {
	p.Packs, p.Logs = append(p.Packs, other.Packs...), append(p.Logs, other.Logs...)
}
