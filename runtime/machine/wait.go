package machine

import "github.com/conductor/conductor/lang"

// Wait is something that only a person can move on.
type Wait struct {
	Kind    WaitKind `json:"kind"`
	Message string   `json:"message"`
	// Concerns and Rev describe a change that waits to be accepted.
	Concerns []Concern `json:"concerns,omitempty"`
	Rev      Rev       `json:"rev,omitzero"`
	// Commands are proposed with that change, and LiftTo is the tier that accepting it
	// lifts the run to.
	Commands *lang.Commands `json:"commands,omitempty"`
	LiftTo   string         `json:"lift_to,omitempty"`
}

// WaitKind says what a person can do about a Wait.
type WaitKind string

// The kinds of wait.
const (
	// ForApproval is an approval node.
	ForApproval WaitKind = "approval"
	// ForConsent is a change that touches something protected.
	ForConsent WaitKind = "protected_change"
	ForAnswer  WaitKind = "question"
	// ForCommands is a change that comes with the repository's commands.
	ForCommands WaitKind = "commands"
	// ForLift is a change that touches a hard limit in too low a tier.
	ForLift WaitKind = "lift"
	// ForRuling is a gate with a finding that only a person may settle: a critical one
	// that a panel does not confirm, or a change that was reserved for people.
	ForRuling WaitKind = "ruling"
	// ForBlockedGate is a gate that failed with no fix left to try.
	ForBlockedGate WaitKind = "gate_blocked"
	// ForVerdict is a gate that could not reach one.
	ForVerdict WaitKind = "gate_inconclusive"
	// ForItems is a fan-out whose list cannot be run.
	ForItems WaitKind = "invalid_items"
	// ForRetry is a step that has spent its retries.
	ForRetry WaitKind = "failed"
	// ForRepair is something around the run that must be mended.
	ForRepair WaitKind = "environment"
	ForBudget WaitKind = "budget"
	// ForHook is a job that a hook has vetoed.
	ForHook WaitKind = "vetoed"
)

// Takes reports whether a decision is an answer to this wait.
func (w *Wait) Takes(decision EventType) bool {
	switch w.Kind {
	case ForApproval, ForConsent, ForCommands, ForLift, ForRuling, ForBlockedGate, ForVerdict:
		return decision == Approved || decision == Rejected
	case ForItems:
		return decision == Rejected
	case ForAnswer:
		return decision == Answered
	}
	return false
}
