package local

import (
	"fmt"

	"github.com/conductor/conductor/runtime/machine"
)

// CheckDecider refuses, where a model's tool call is what asks, a decision that gives
// consent, loosens a limit or speaks in a person's name.
func (s *Session) CheckDecider(decision machine.Event) error {
	act := reservedAct(decision)
	if s.engine.Through == "" || act == "" {
		return nil
	}
	return fmt.Errorf("only a person may %s, and this command was started from inside %s. Nothing was recorded.\n"+
		"Show the user how run %s stands, and ask them to run the command in a terminal of their own. "+
		"With the Claude Code plugin they can type it in the session, with /conductor:conduct in place of conductor", act, s.engine.Through, s.State().ID)
}

// reservedAct is "" for what a model may do too: go on with a run, and end it.
func reservedAct(decision machine.Event) string {
	switch decision.Type {
	case machine.Resumed:
		if decision.Budget != nil {
			return "change a run's budget"
		} else if decision.SkipBaseTest {
			return "let a run go on from a base whose tests fail"
		}
		return ""
	case machine.Moved, machine.Cancelled:
		return ""
	case machine.Approved:
		return "approve, or override a gate"
	case machine.Rejected:
		return "reject work"
	case machine.Answered:
		return "answer an agent's question"
	case machine.Edited: // no scope and no guard applies to these
		return "take edits by hand into a run"
	case machine.Adopted:
		return "move a run to another policy"
	default:
		return "have work done again"
	}
}
