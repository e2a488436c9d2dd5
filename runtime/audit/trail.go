package audit

import (
	"cmp"
	"slices"

	"github.com/conductor/conductor/compiler"
	"github.com/conductor/conductor/runtime/machine"
)

// Trail turns a replay into entries. The work for a job's start or end, or for a
// reply to a wait, does not grow with the plan.
type Trail struct {
	tier   *compiler.Tier
	phase  string
	status machine.Status
	// nodes has what was last said of each node. One that it lacks is pending.
	nodes map[string]standing
}

type standing struct {
	status    machine.Status
	fixCycles int
}

// Follow returns the entries of an event that has just been applied to the state.
func (t *Trail) Follow(event machine.Event, state *machine.State) []Entry {
	entries := entriesOf(event, state)
	isJob, isNotice := event.Work != "", event.Type == machine.Notified || event.Type == machine.Withheld
	isReply := event.Type == machine.Approved || event.Type == machine.Rejected || event.Type == machine.Answered
	reached := state.Changes().Touched
	if state.Tier != t.tier || !isJob && !isNotice && !isReply {
		reached = slices.Collect(state.EveryNode())
	}
	if t.tier == nil {
		t.tier, t.nodes = &compiler.Tier{}, map[string]standing{}
		entries = append(entries, t.moveRun(machine.Running)...)
	}
	entries = append(entries, Verdicts(state)...)
	if state.Tier.Name != t.tier.Name {
		entries = append(entries, Entry{Type: TierMoved, From: t.tier.Name, To: state.Tier.Name})
	}
	t.tier = state.Tier
	var moves []Entry
	for _, node := range reached {
		moves = t.moveNode(moves, node)
	}
	if event.Type == machine.WorkStarted { // the phase is entered before its job is sent out
		entries = append(moves, entries...)
	} else {
		entries = append(entries, moves...)
	}
	if event.Type != machine.WorkStarted && state.Idle() {
		status := state.Status(false)
		if status == machine.Stopped { // it has work to start, and the journal does not say when a process ends
			status = machine.Running
		}
		entries = append(entries, t.moveRun(status)...)
	}
	for i, entry := range entries {
		entries[i] = stamped(entry, state)
	}
	return entries
}

func (t *Trail) moveRun(to machine.Status) []Entry {
	from := t.status
	if t.status = to; from == to {
		return nil
	}
	return []Entry{{Type: RunMoved, From: string(from), To: string(to)}}
}

func (t *Trail) moveNode(entries []Entry, node *machine.Node) []Entry {
	was := t.nodes[node.ID]
	was.status = cmp.Or(was.status, machine.Pending)
	t.nodes[node.ID] = standing{node.Status, node.FixCycles}
	if node.FixCycles > was.fixCycles {
		entries = append(entries, Entry{Type: FixCycle, Phase: node.Phase, Node: node.ID, Cycle: node.FixCycles})
	}
	if node.Status == was.status || node.Kind == compiler.JoinNode {
		return entries
	}
	if node.Phase != "" && node.Phase != t.phase && node.Status != machine.Pending && node.Status != machine.Ended {
		entries, t.phase = append(entries, Entry{Type: PhaseMoved, From: t.phase, To: node.Phase}), node.Phase
	}
	moved := Entry{Type: NodeMoved, Phase: node.Phase, Node: node.ID, From: string(was.status), To: string(node.Status)}
	if node.Wait != nil {
		moved.Note = string(node.Wait.Kind)
	}
	return append(entries, moved)
}
