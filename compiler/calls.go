package compiler

import "slices"

// Calls bounds the model calls of a run that is neither interrupted nor sent
// back by a person.
type Calls struct {
	// Least is the count when every answer is valid, every gate passes, and no
	// later step makes a judge look again.
	Least int `json:"least"`
	// Most is the count when every retry and fix cycle is spent.
	Most int `json:"most"`
}

// mostCalls keeps the count from overflowing.
const mostCalls = 1_000_000_000

func countCalls(nodes []*Node) (calls Calls) {
	worst := func(node *Node) int { return len(node.Agents()) * (1 + node.Retries) }
	// After a fix, each earlier judge that covers paths may have to look again.
	// Late in the run that is every such judge.
	rejudging, firstWritingCommand := 0, len(nodes)
	for _, node := range nodes {
		if node.Command != nil && node.Writes != nil {
			firstWritingCommand = min(firstWritingCommand, node.Index)
		}
		if node.Gate != nil && node.Gate.Mode == Blocking && node.Gate.Covers != nil {
			rejudging += worst(node)
		}
	}
	calls.Most = rejudging
	for _, node := range nodes {
		if !node.FixOnly {
			calls.Least += len(node.Agents())
			calls.Most += worst(node)
		}
		cycle := rejudging
		if node.Gate != nil && (node.Gate.Mode != Blocking || node.Gate.Covers == nil) {
			cycle += worst(node)
		}
		if node.Index > firstWritingCommand { // it may run again too, and so change the tree a second time
			cycle += rejudging
		}
		for _, fixer := range node.Fix {
			cycle += worst(fixer)
		}
		calls.Most = min(calls.Most+node.fixCycles()*cycle, mostCalls)
	}
	return calls
}

// fixCycles is how often the node can send work back without a person.
func (n *Node) fixCycles() int {
	switch {
	case len(n.Fix) == 0:
		return 0
	case n.Each != nil:
		return n.Each.MaxFixCycles
	case n.Gate != nil && (n.Gate.Mode == Blocking || n.Agent != nil || slices.ContainsFunc(n.Gate.Checks, func(c Check) bool { return c.HardLimit != nil })):
		return n.Gate.MaxFixCycles
	}
	return 0
}

// mostCallsWithItems is Calls.Most with every fan-out at its most items.
func (t *Tier) mostCallsWithItems() int {
	most := t.Calls.Most
	for _, node := range t.Nodes {
		if node.Each != nil {
			most = min(most+node.Each.MaxItems*node.Each.Calls.Most, mostCalls)
		}
	}
	return most
}
