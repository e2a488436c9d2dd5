package view

import (
	"fmt"
	"slices"
	"strings"

	"github.com/conductor/conductor/compiler"
	"github.com/conductor/conductor/lang"
)

// nodeRows lists a tier's nodes under their phases. Each follows the one above it,
// unless it says what it follows. A bracket joins steps that start together.
func nodeRows(nodes []*compiler.Node, indent string) (rows [][]span) {
	var previous []*compiler.Node
	phase := ""
	for rest := nodes; len(rest) > 0; {
		size := 1
		for size < len(rest) && slices.Equal(rest[size].After, rest[0].After) {
			size++
		}
		group := rest[:size]
		rest = rest[size:]
		for i, node := range group {
			if node.Kind == compiler.JoinNode {
				continue
			}
			if node.Phase != phase && node.Within == nil {
				phase = node.Phase
				rows = append(rows, []span{cyan(phase)})
			}
			order := ""
			if node.Kind == compiler.StepNode && !slices.Equal(node.After, previous) {
				order = follows(node)
			}
			rows = append(rows, nodeRow(node, indent+bracket(i, size), order))
			if node.Each != nil {
				rows = append(rows, nodeRows(node.Each.Nodes, "    ")...)
			}
		}
		previous = group
	}
	return rows
}

func follows(node *compiler.Node) string {
	if len(node.After) == 0 {
		return "starts at once"
	}
	if first := node.After[0]; first.Kind == compiler.JoinNode {
		return "after " + some(ids(first.After), 3)
	}
	return "after " + some(ids(node.After), 3)
}

func bracket(i, size int) string {
	switch {
	case size == 1:
		return "  "
	case i == 0:
		return "┌ "
	case i == size-1:
		return "└ "
	}
	return "│ "
}

func nodeRow(node *compiler.Node, margin, order string) []span {
	switch node.Kind {
	case compiler.GateNode:
		mark := "◆ "
		if node.Gate.Mode == compiler.Advisory {
			mark = "◇ "
		}
		fixers := strings.ReplaceAll(some(ids(node.Fix), 2), "step.", "")
		return []span{
			modeSpan(node.Gate.Mode, margin+mark+node.ID), plain(who(node)),
			faint(joined(string(node.Gate.Mode), when(len(checkNames(node)) > 0, "checks "+some(checkNames(node), 3)),
				when(fixers != "" && node.Gate.Mode == compiler.Blocking, "fixed by "+fixers))),
		}
	case compiler.EachNode:
		return []span{cyan(margin + "∀ " + node.ID), plain("for each item"), faint(fanout(node))}
	case compiler.ApprovalNode:
		return []span{cyan(margin + "? " + node.ID), plain("a person"), faint(excerpt(node.Message.String(), 60))}
	}
	return []span{green(margin + "+ " + node.ID), plain(who(node)), faint(joined(scope(node), order))}
}

func fanout(node *compiler.Node) string {
	if node.Each.Separate {
		return fmt.Sprintf("up to %d, each on its own branch", node.Each.MaxItems)
	}
	return fmt.Sprintf("up to %d, combined", node.Each.MaxItems)
}

// who names what does a node's work.
func who(node *compiler.Node) string {
	agent := node.Agent
	if agent == nil {
		if node.Command != nil && node.Command.Builtin != nil {
			return node.Command.String() + " (built in)"
		}
		return when(node.Command != nil, "$ "+excerpt(node.Command.String(), 60))
	}
	if panel := node.Panel(); panel != nil {
		return joined(agent.Name, fmt.Sprintf("panel of %d", len(panel.Members)))
	}
	return agentOn(agent, model(agent))
}

func agentOn(agent *compiler.Agent, model string) string {
	name := agent.Name + when(agent.Mode != "", " ("+agent.Mode+")")
	executor := when(agent.Executor.Name != lang.DefaultExecutor, "on "+agent.Executor.Name)
	return joined(name, model, executor)
}

func scope(node *compiler.Node) string {
	if node.Writes == nil {
		return when(node.Agent != nil, "read-only")
	}
	included := slices.DeleteFunc(slices.Clone(node.Writes.Patterns()), func(pattern string) bool { return strings.HasPrefix(pattern, "!") })
	if len(included) < len(node.Writes.Patterns()) && slices.Contains(included, "**") {
		return "writes nearly anything"
	}
	if len(included) > 1 && len(included[0])+len(included[1]) > 32 {
		return "writes " + some(included, 1)
	}
	return "writes " + some(included, 2)
}

// model shortens an expression that would push the other columns off the screen.
func model(agent *compiler.Agent) string {
	if text := modelName(agent); len(text) <= 44 {
		return text
	}
	return "model chosen in the run"
}

func modelName(agent *compiler.Agent) string { return agent.Executor.ModelName(agent.Model.String()) }
