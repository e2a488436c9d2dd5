package view

import (
	"fmt"
	"slices"
	"strings"

	"github.com/conductor/conductor/compiler"
	"github.com/conductor/conductor/runtime/machine"
)

// standing is what the board tells of a run's nodes, gathered in one pass.
type standing struct {
	phases, gates, items []chip
	running, needy       []*machine.Node
	done, total          int
}

// chip is one phase, gate or item in a strip.
type chip struct {
	status machine.Status
	name   string
	// remark says how far it has come.
	remark string
}

type tally struct {
	done, total int
	// busy is Running or Waiting while one of its nodes is.
	busy machine.Status
}

func (t *tally) add(node *machine.Node, status machine.Status) {
	if status == machine.Waiting || status == machine.Running && t.busy == "" {
		t.busy = status
	}
	if node.Kind == "" || node.Kind == compiler.JoinNode || len(node.Items) > 0 { // a fan-out's items count in its place
		return
	}
	if t.total++; status == machine.Done {
		t.done++
	}
}

func (t *tally) chip(name string) chip {
	switch {
	case t.busy != "":
		return chip{t.busy, name, fmt.Sprintf("%d/%d", t.done, t.total)}
	case t.done == t.total:
		return chip{status: machine.Done, name: name}
	}
	return chip{machine.Pending, name, when(t.done > 0, fmt.Sprintf("%d/%d", t.done, t.total))}
}

func standingOf(state *machine.State) (s standing) {
	var whole tally
	phases, items := make([]tally, len(state.Tier.Phases)), map[*machine.Line]*tally{}
	for node := range state.EveryNode() {
		status := node.Status
		switch {
		case state.WaitOf(node) != nil:
			s.needy, status = append(s.needy, node), machine.Waiting
		case status == machine.Running:
			s.running = append(s.running, node)
		case node.Sitting():
			status = machine.Running
		}
		whole.add(node, status)
		if at := slices.Index(state.Tier.Phases, node.Phase); at >= 0 {
			phases[at].add(node, status)
		}
		if line := node.Line(); line.Item != nil {
			if items[line] == nil {
				items[line] = &tally{}
			}
			items[line].add(node, status)
		}
		if node.Kind == compiler.GateNode {
			s.gates = append(s.gates, gateChip(node, status))
		}
	}
	for i, name := range state.Tier.Phases {
		if phases[i].total > 0 {
			s.phases = append(s.phases, phases[i].chip(name))
		}
	}
	for line := range state.Lines() {
		if line.Item != nil {
			s.items = append(s.items, items[line].chip(line.Item.Key))
		}
	}
	s.done, s.total = whole.done, whole.total
	return s
}

// warned is the status of a chip for a gate that let the run go on without passing it.
const warned machine.Status = "warned"

func gateChip(gate *machine.Node, status machine.Status) chip {
	c := chip{status: status, name: gate.ID[strings.LastIndexByte(gate.ID, '.')+1:]}
	if item := gate.Line().Item; item != nil {
		c.name += "[" + item.Key + "]"
	}
	switch {
	case status == machine.Done && gate.Verdict != machine.Pass:
		c.status = warned
	case status != machine.Done && gate.FixCycles > 0:
		if c.remark = fmt.Sprintf("fix %d of %d", gate.FixCycles, gate.Gate.MaxFixCycles); status == machine.Pending && gate.Verdict != machine.Pass {
			c.status = machine.Failed
		}
	}
	return c
}

func (c chip) row() row {
	if c.status == warned {
		return row{yellow("! " + c.name)}
	}
	return row{statusSpan(c.status, statusMarks[c.status]+" "+c.name+when(c.remark != "", " "+c.remark))}
}

// strip lays chips out in one row. If they do not fit, it counts those that are done,
// then those that are to come, then those that only warn, and at last keeps the most urgent.
func strip(chips []chip, done string, cells int) row {
	for _, fold := range []chip{{status: machine.Done, name: done}, {status: machine.Pending, name: "to come"}, {status: warned, name: "not passed"}} {
		if laid, n := layOut(chips, cells); n == len(chips) {
			return laid
		}
		isFolded := func(c chip) bool { return c.status == fold.status }
		rest := slices.DeleteFunc(slices.Clone(chips), isFolded)
		if folded := len(chips) - len(rest); folded > 1 {
			fold.name = fmt.Sprintf("%d %s", folded, fold.name)
			at := len(rest)
			if fold.status == machine.Done {
				at = 0
			}
			chips = slices.Insert(rest, at, fold)
		}
	}
	laid, n := layOut(chips, cells)
	if n == len(chips) {
		return laid
	}
	const more = "  …"
	urgency := []machine.Status{machine.Running, machine.Failed, machine.Waiting}
	chips = slices.SortedStableFunc(slices.Values(chips), func(a, b chip) int { return slices.Index(urgency, b.status) - slices.Index(urgency, a.status) })
	if laid, n = layOut(chips, cells-width(more)); n == 0 {
		return chips[0].row()
	}
	return append(laid, faint(more))
}

// layOut returns the first n chips, which fit.
func layOut(chips []chip, cells int) (laid row, n int) {
	for i, c := range chips {
		next := append(row{plain(when(i > 0, "  "))}, c.row()...)
		if cells -= next.width(); cells < 0 {
			return laid, i
		}
		laid = append(laid, next...)
	}
	return laid, len(chips)
}
