package diff

import (
	"slices"
	"strings"

	"github.com/conductor/conductor/compiler"
)

// flow compares the nodes of a tier or, with a prefix, those that a fan-out repeats.
func (s subject) flow(prefix string, was, now []*compiler.Node) {
	was, now = withoutJoins(was), withoutJoins(now)
	match(was, now, func(node *compiler.Node) string { return node.ID }, func(id string, was, now **compiler.Node) {
		switch node := s.named(prefix + id); {
		case s.switched[id] && (was == nil || now == nil): // its mode says so
		case now == nil:
			node.removed(Weaker, outline(*was))
		case was == nil:
			node.newNode(*now)
		default:
			node.node(*was, *now)
		}
	})
	for _, wait := range waitsLost(was, now) {
		s.named(prefix+wait.node).report(Weaker, "waits for", wait.earlier, "", "")
	}
	for _, wait := range waitsLost(now, was) {
		s.named(prefix+wait.node).report(Neutral, "waits for", "", wait.earlier, "")
	}
}

func withoutJoins(nodes []*compiler.Node) []*compiler.Node {
	return slices.DeleteFunc(slices.Clone(nodes), func(node *compiler.Node) bool { return node.Kind == compiler.JoinNode })
}

// outline says in a few words what a node does.
func outline(node *compiler.Node) string {
	switch {
	case node.Gate != nil:
		return string(node.Gate.Mode)
	case node.Agent != nil:
		return "agent." + node.Agent.Name
	case node.Command != nil:
		return node.Command.String()
	}
	return node.Message.String()
}

func (s subject) newNode(node *compiler.Node) {
	switch {
	case node.Each != nil:
		s.added(Neutral, "")
		s.flow(s.name+".", nil, node.Each.Nodes)
	case node.Writes != nil:
		s.report(Weaker, "added", "", outline(node), "it may write "+strings.Join(node.Writes.Patterns(), ", "))
	case node.Kind == compiler.StepNode:
		s.added(Neutral, outline(node))
	default:
		s.added(Stronger, outline(node))
	}
}

func (s subject) node(was, now *compiler.Node) {
	s.text("phase", was.Phase, now.Phase, Neutral)
	s.text("description", was.Description, now.Description, toldTo(now.Gate != nil && now.Agent != nil))
	s.text("fix", ids(was.Fix), ids(now.Fix), Neutral)
	s.paths("writes", was.Writes, now.Writes, Weaker)
	number(s, "retries", was.Retries, now.Retries, Weaker)
	s.flag("fix_only", was.FixOnly, now.FixOnly, Weaker)
	s.flag("proposes_commands", was.ProposesCommands, now.ProposesCommands, Unclear)
	s.meaning("message", was.Message.Meaning(), now.Message.Meaning(), Unclear)
	s.inputs(was.Inputs, now.Inputs)
	switch {
	case now.Each != nil:
		s.each(was.Each, now.Each)
		return
	case now.Gate != nil:
		s.gate(was, now)
	case (was.Agent == nil) != (now.Agent == nil):
		s.report(Unclear, "done by", outline(was), outline(now), "")
	case now.Agent != nil:
		s.agent(was.Agent, now.Agent)
	case now.Command != nil:
		s.command(was.Command, now.Command)
	}
	s.outputs(was.Produces, now.Produces)
}

// toldTo is the direction of a change to words that a model may be given.
func toldTo(model bool) Direction {
	if model {
		return Unclear
	}
	return Neutral
}

func ids(nodes []*compiler.Node) string {
	names := make([]string, len(nodes))
	for i, node := range nodes {
		names[i] = node.ID
	}
	return strings.Join(names, ", ")
}

func (s subject) inputs(was, now []compiler.Input) {
	describe := func(inputs []compiler.Input) (given []string) {
		for _, input := range inputs {
			given = append(given, "artifact."+input.Artifact.Name+" of "+input.From.ID)
		}
		return given
	}
	s.list("input", describe(was), describe(now), Neutral, Unclear)
}

func (s subject) outputs(was, now []*compiler.Artifact) {
	match(was, now, func(artifact *compiler.Artifact) string { return "artifact." + artifact.Name }, func(name string, was, now **compiler.Artifact) {
		switch artifact := s.named(name); {
		case now == nil:
			s.report(Weaker, "produces", name, "", "")
		case was == nil:
			s.report(Stronger, "produces", "", name, "")
		default:
			artifact.text("description", (*was).Description, (*now).Description, Unclear)
			artifact.meaning("type", (*was).Meaning(), (*now).Meaning(), Unclear)
			artifact.rules("path", (*was).Patterns(), (*now).Patterns())
		}
	})
}

func (s subject) each(was, now *compiler.Each) {
	before, after := was.Meanings(), now.Meanings()
	for _, name := range keysOf(before, after) {
		s.meaning(name, before[name], after[name], toldTo(name != "title"))
	}
	s.flag("separate results", was.Separate, now.Separate, Unclear)
	number(s, "max_items", was.MaxItems, now.MaxItems, Weaker)
	number(s, "max_fix_cycles", was.MaxFixCycles, now.MaxFixCycles, Weaker)
	s.part("calls for each item").calls(was.Calls, now.Calls)
	s.flow(s.name+".", was.Nodes, now.Nodes)
}
