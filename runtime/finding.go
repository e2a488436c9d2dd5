package runtime

import (
	"slices"
	"strconv"
)

// Finding is one problem that a check or a judge reports.
type Finding struct {
	Severity Severity `json:"severity"`
	Type     string   `json:"type,omitempty"`
	Path     string   `json:"path,omitempty"`
	Line     int      `json:"line,omitempty"`
	Message  string   `json:"message"`

	// The rest is set only on a panel's findings. Votes counts the members that
	// raised it, and RaisedBy names them.
	Votes    int    `json:"votes,omitempty"`
	RaisedBy string `json:"raised_by,omitempty"`
	// Unconfirmed marks one that has no majority. It is kept for a person, and fails no gate.
	Unconfirmed bool `json:"unconfirmed,omitempty"`
}

// Ballot is what one member of a panel found.
type Ballot struct {
	Member   string
	Findings []Finding
}

// Severity ranks a finding.
type Severity string

// The severities, worst first.
const (
	Critical Severity = "critical"
	High     Severity = "high"
	Medium   Severity = "medium"
	Low      Severity = "low"
)

// Severities lists them, worst first.
func Severities() []Severity { return []Severity{Critical, High, Medium, Low} }

// Rank is lowest for the worst, and highest for what is no severity.
func (s Severity) Rank() int {
	if at := slices.Index(Severities(), s); at >= 0 {
		return at
	}
	return len(Severities())
}

// The types of finding that the engine knows. Judges may use any others.
const (
	// HardLimitFinding blocks whatever the gate's mode.
	HardLimitFinding = "hard_limit"
	// DelegationFinding is a change that only a person may decide on.
	DelegationFinding = "delegation"
	// NotCheckedFinding tells of something that a built-in check could not look at.
	NotCheckedFinding = "not_checked"
	// CheckFinding reports a command that failed.
	CheckFinding = "check"
)

// BreaksHardLimit reports whether the finding blocks even an advisory gate.
func (f Finding) BreaksHardLimit() bool { return f.Type == HardLimitFinding && !f.Unconfirmed }

// Fails reports whether the finding fails its gate.
func (f Finding) Fails() bool {
	return !f.Unconfirmed && (f.Severity == Critical || f.Severity == High) || f.BreaksHardLimit()
}

// Dissents reports whether a minority of a panel holds the finding too grave to pass
// over without a person.
func (f Finding) Dissents() bool {
	return f.Unconfirmed && (f.Severity == Critical || f.Type == HardLimitFinding)
}

// Place returns "path:line", or as much of that as is known.
func (f Finding) Place() string {
	if f.Path == "" || f.Line <= 0 {
		return f.Path
	}
	return f.Path + ":" + strconv.Itoa(f.Line)
}
