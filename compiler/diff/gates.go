package diff

import (
	"cmp"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/conductor/conductor/compiler"
)

func (s subject) gate(wasNode, nowNode *compiler.Node) {
	was, now := wasNode.Gate, nowNode.Gate
	s.rules("criterion", was.Criteria, now.Criteria)
	s.paths("covers", was.Covers, now.Covers, Stronger)
	number(s, "max_fix_cycles", was.MaxFixCycles, now.MaxFixCycles, Weaker)
	match(was.Checks, now.Checks, func(check compiler.Check) string { return check.Name }, func(name string, was, now *compiler.Check) {
		switch check := s.part("check " + name); {
		case now == nil:
			check.removed(Weaker, was.AsCommand().String())
		case was == nil:
			check.added(Stronger, now.AsCommand().String())
		default:
			check.flag("once", was.Once, now.Once, Weaker)
			check.command(was.AsCommand(), now.AsCommand())
		}
	})
	if wasNode.Agent != nil && nowNode.Agent != nil && cmp.Or(was.Panel, now.Panel) != nil {
		s.panel(seats(wasNode, now.Panel), seats(nowNode, was.Panel))
	} else {
		s.part("judge").role(wasNode.Agent, nowNode.Agent, Stronger, Weaker)
	}
}

// seats takes a judge who sits alone for the first member of the other side's panel.
func seats(gate *compiler.Node, other *compiler.Panel) []compiler.Member {
	if panel := gate.Panel(); panel != nil {
		return panel.Members
	}
	return []compiler.Member{{Name: other.Members[0].Name, Agent: gate.Agent}}
}

func (s subject) panel(was, now []compiler.Member) {
	match(was, now, func(member compiler.Member) string { return member.Name }, func(name string, before, after *compiler.Member) {
		switch member := s.part("member " + name); {
		case after == nil:
			member.removed(Weaker, seated(before.Agent))
		case before == nil && len(now)/2 > len(was)/2:
			member.report(Unclear, "added", "", seated(after.Agent), "a finding now needs more votes to fail the gate")
		case before == nil:
			member.added(Stronger, seated(after.Agent))
		default:
			member.agent(before.Agent, after.Agent)
		}
	})
}

func seated(agent *compiler.Agent) string {
	return strings.TrimSpace(agent.Executor.Kind + " " + agent.Model.String())
}

func (s subject) command(was, now *compiler.Command) {
	s.meaning("command", was.Meaning(), now.Meaning(), Unclear)
	s.meaning("env", was.Env.Meaning(), now.Env.Meaning(), Unclear)
	s.meaning("stdin", was.Stdin.Meaning(), now.Stdin.Meaning(), Unclear)
	if was.Builtin == nil && now.Builtin == nil {
		number(s, "timeout", was.Timeout, now.Timeout, Neutral)
	} else if was.Meaning().Same(now.Meaning()) {
		number(s, "timeout", was.Builtin.Timeout, now.Builtin.Timeout, Neutral)
		before, after := was.Builtin.Meanings(), now.Builtin.Meanings()
		for _, name := range keysOf(before, after) {
			s.setting(name, before[name], after[name])
		}
	}
}

// setting knows the direction of the settings that built-in checks all name alike.
func (s subject) setting(name string, was, now compiler.Meaning) {
	before, beforeKnown := exceptions(was)
	after, afterKnown := exceptions(now)
	switch {
	case (name == "except" || name == "exclude") && beforeKnown && afterKnown:
		s.list(name, before, after, Weaker, Stronger)
	case strings.HasPrefix(name, "allow_") && (was.Value == cty.True || now.Value == cty.True):
		s.flag(name, was.Value == cty.True, now.Value == cty.True, Weaker)
	default:
		s.meaning(name, was, now, Unclear)
	}
}

// exceptions reads a known list in which each entry only adds to what is excepted.
func exceptions(setting compiler.Meaning) (entries []string, ok bool) {
	if setting.Value.IsNull() {
		return nil, setting.Same(compiler.Meaning{})
	} else if !setting.Value.Type().Equals(cty.List(cty.String)) {
		return nil, false
	}
	for _, entry := range setting.Value.Elements() {
		entries = append(entries, entry.AsString())
	}
	return entries, !slices.ContainsFunc(entries, func(entry string) bool { return strings.HasPrefix(entry, "!") })
}
