package view

import (
	"fmt"

	"github.com/conductor/conductor/compiler"
	"github.com/conductor/conductor/runtime/machine"
)

// PolicyPage is the gate matrix and the DAG of each tier or, for a policy that does
// not compile, its mistakes.
type PolicyPage struct {
	Tiers    []TierColumn `json:"tiers,omitempty"`
	Gates    []GateRow    `json:"gates,omitempty"`
	Mistakes []Diagnostic `json:"mistakes,omitempty"`
}

// TierColumn is one tier of a policy.
type TierColumn struct {
	Name        string `json:"name"`
	Band        string `json:"band"`
	Description string `json:"description"`
	Limits      string `json:"limits"`
	Lanes       []Lane `json:"lanes,omitempty"`
}

// PolicyPageOf describes a plan.
func PolicyPageOf(plan *compiler.Plan) PolicyPage {
	page := PolicyPage{Gates: gateRows(plan.Tiers)}
	for _, tier := range plan.Tiers {
		column := TierColumn{Name: tier.Name, Band: scoreBand(tier, plan), Description: tier.Description, Limits: "No model calls."}
		if tier.HasAgents {
			column.Limits = fmt.Sprintf("%s if all goes well.\nBudget: %s.", count(tier.Calls.Least, "call"), budget(machine.BudgetOf(tier)))
		}
		for _, nodes := range phases(tier) {
			column.Lanes = append(column.Lanes, Lane{Phase: nodes[0].Phase, Boxes: boxesOf(nodes)})
			for _, node := range nodes {
				if node.Each != nil {
					column.Lanes = append(column.Lanes, Lane{Phase: node.Phase, Item: "each item of " + node.ID, Boxes: boxesOf(node.Each.Nodes)})
				}
			}
		}
		page.Tiers = append(page.Tiers, column)
	}
	return page
}

// boxesOf takes a stretch of Tier.Nodes or of Each.Nodes, and leaves out the edges that lead into it.
func boxesOf(nodes []*compiler.Node) []Box {
	boxes := make([]Box, len(nodes))
	for i, node := range nodes {
		l := Graph{}.look(node)
		box := Box{ID: node.ID, Kind: node.Kind, Writes: node.Writes != nil, Title: l.title, Detail: l.detail}
		if node.Gate != nil {
			box.Mode = node.Gate.Mode
		}
		for _, earlier := range node.After {
			if at := earlier.Index - nodes[0].Index; at >= 0 {
				box.After = append(box.After, at)
			}
		}
		boxes[i] = box
	}
	return boxes
}
