package plugin

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/conductor/conductor/compiler"
	"github.com/conductor/conductor/stdlib/executor/claude"
	"github.com/conductor/conductor/stdlib/executor/dispatch"
)

type subagent struct {
	Name, Description string
	dispatch.Subagent
}

// use is an agent as one node has it.
type use struct {
	*compiler.Agent
	writes bool
}

func usesIn(plan *compiler.Plan) (uses []use) {
	for _, agent := range []*compiler.Agent{plan.Shaper, plan.Classifier} {
		if agent != nil {
			uses = append(uses, use{Agent: agent})
		}
	}
	for _, tier := range plan.Tiers {
		for node := range tier.AllNodes() {
			if node.Agent != nil {
				uses = append(uses, use{node.Agent, node.Writes != nil})
			}
			for _, member := range node.Agents() {
				if node.Agent == nil || member.Name != node.Agent.Name { // which seats a panel has may depend on the machine
					uses = append(uses, use{Agent: member})
				}
			}
		}
	}
	return uses
}

// subagentsOf leaves out an agent whose name is the plugin's own, or would not do for a
// file on every system. A stand-in does its calls.
func subagentsOf(policies []Policy) []subagent {
	all := []subagent{
		{dispatch.AnyReader, "Does a read-only step whose agent has no subagent of its own.", dispatch.Subagent{Tools: claude.Tools(nil, true)}},
		{dispatch.AnyWriter, "Does a step that changes files, whose agent has no subagent of its own.", dispatch.Subagent{Tools: claude.Tools(nil, false)}},
	}
	usable := regexp.MustCompile(`^[A-Za-z][\w-]*$`)
	taken := map[string]bool{dispatch.Orchestrator: true, dispatch.AnyReader: true, dispatch.AnyWriter: true}
	for _, policy := range policies {
		byName := map[string][]use{}
		uses := usesIn(policy.Plan)
		for _, used := range uses {
			byName[used.Name] = append(byName[used.Name], used)
		}
		for _, used := range uses {
			if folded := strings.ToLower(used.Name); !taken[folded] && usable.MatchString(folded) {
				taken[folded], all = true, append(all, subagentOf(byName[used.Name]))
			}
		}
	}
	return all
}

// subagentOf serves every use of an agent: it has the tools of any, the constraints of all,
// and the model of most. Each call is then held to its own.
func subagentOf(uses []use) subagent {
	made := subagent{Name: uses[0].Name, Subagent: dispatch.Subagent{Tools: []string{}, Constraints: slices.Clone(uses[0].Constraints)}}
	votes := map[string]int{}
	for _, used := range uses {
		if !strings.Contains(made.Description, used.Description) { // each mode may have its own
			made.Description += " " + used.Description
		}
		made.Constraints = slices.DeleteFunc(made.Constraints, func(rule string) bool { return !slices.Contains(used.Constraints, rule) })
		for _, rule := range claude.Tools(used.Limits.Tools, !used.writes) {
			if name, _, _ := strings.Cut(rule, "("); !slices.Contains(made.Tools, name) {
				made.Tools = append(made.Tools, name)
			}
		}
		if model := used.Model.String(); dispatch.IsAlias(model) || strings.HasPrefix(model, "claude-") {
			if votes[model]++; votes[model] > votes[made.Model] {
				made.Model = model
			}
		}
	}
	return made
}

// oneLine keeps a policy's text from starting a line of its own.
func oneLine(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }), " ")
}

// quote makes a YAML string. Claude Code ends front matter at three dashes, even inside one.
func quote(text string) string {
	return strings.ReplaceAll(strconv.Quote(oneLine(text)), "---", `--\x2d`)
}
