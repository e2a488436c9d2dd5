package compiler

import (
	"slices"

	"github.com/conductor/conductor/lang"
)

// MaxMembers is the most seats that a panel may have.
const MaxMembers = 9

// Panel is a gate's judge, as several models play it.
type Panel struct {
	Name    string
	Members []Member
}

// Member is one seat of a panel.
type Member struct {
	Name  string
	Agent *Agent
}

// OneVendor reports whether several members all run on one kind of executor, and so
// may share their blind spots.
func (p *Panel) OneVendor() bool {
	return len(p.Members) > 1 && !slices.ContainsFunc(p.Members, func(m Member) bool { return m.Agent.Executor.Kind != p.Members[0].Agent.Executor.Kind })
}

// Panel returns the panel that judges at the node, or nil.
func (n *Node) Panel() *Panel {
	if n.Gate == nil {
		return nil
	}
	return n.Gate.Panel
}

// Agents lists those that one turn of the node calls.
func (n *Node) Agents() (agents []*Agent) {
	if panel := n.Panel(); panel != nil {
		for _, member := range panel.Members {
			agents = append(agents, member.Agent)
		}
	} else if n.Agent != nil {
		agents = append(agents, n.Agent)
	}
	return agents
}

// panelOf returns nil for a gate that has none.
func (s scope) panelOf(gate *lang.Block) *lang.Block {
	attr := gate.Attr("panel")
	if attr != nil && gate.Attr("judge") == nil {
		s.errorf(attr.NameRange, "Missing attribute", "A panel's members play the gate's judge, and %s has none. Add \"judge\".", gate.Address())
	}
	return s.referenced(attr, "panel")
}

func (s scope) panel(block *lang.Block, judge role) *Panel {
	s.used[block] = true
	s.str(block.Attr("description"))
	if len(block.Blocks) == 0 || len(block.Blocks) > MaxMembers {
		s.errorf(block.DefRange, "Invalid panel", "%s has %d members. Give it from 1 to %d member blocks.", block.Address(), len(block.Blocks), MaxMembers)
	}
	panel := &Panel{Name: block.Name}
	for _, member := range block.Blocks {
		panel.Members = append(panel.Members, Member{member.Name, s.agent(role{agent: judge.agent, step: member})})
	}
	return panel
}
