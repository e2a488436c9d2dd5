package compiler

import (
	"cmp"

	"github.com/conductor/conductor/compiler/glob"
	"github.com/conductor/conductor/lang"
)

// role is an agent as one step uses it. The mode and the step may be nil; for a
// step that runs a command, only the step is set. A panel's member stands as the step.
type role struct{ agent, mode, step *lang.Block }

// attr returns the innermost setting of an attribute.
func (r role) attr(name string) *lang.Attr {
	return cmp.Or(r.step.Attr(name), r.agentAttr(name))
}

// agentAttr is attr for the attributes that a step adds to and does not replace.
func (r role) agentAttr(name string) *lang.Attr {
	return cmp.Or(r.mode.Attr(name), r.agent.Attr(name))
}

func (r role) innermost() *lang.Block { return cmp.Or(r.mode, r.agent) }

// contract is what a role takes, gives and may change.
type contract struct {
	accepts, requires, produces []reference
	writes                      *glob.Set
	// incomplete is set if an error hides something that it accepts or produces.
	incomplete bool
}

func (s scope) contract(r role) contract {
	accepts, allAccepted := s.artifactsOf(r.attr("accepts"))
	produces, allProduced := s.artifactsOf(r.attr("produces"))
	requires, _ := s.artifactsOf(r.agentAttr("requires"))
	added, _ := s.artifactsOf(r.step.Attr("requires"))
	writes := r.attr("writes")
	result := contract{accepts, append(requires, added...), produces, s.globs(writes), !allAccepted || !allProduced}
	writesHidden := result.writes == nil && (s.unreadable(writes) || len(s.strs(writes)) > 0)
	for _, ref := range result.produces {
		artifact := s.artifacts[ref.name]
		switch {
		case ref.name == TaskArtifact:
			s.errorf(ref.at, "Cannot produce this", "artifact.task is present from the start. Remove it from \"produces\".")
		case artifact.Typed() && r.agent == nil && len(r.step.Blocks) == 0:
			s.errorf(ref.at, "Cannot produce this", "artifact.%s is a typed value, which comes from an agent's answer. Give the step an agent, or make the artifact a path.", ref.name)
		}
		for _, path := range artifact.Paths {
			if _, found := s.comparer.Overlap(path, result.writes); !found && !writesHidden {
				s.errorf(ref.at, "Cannot produce this", "artifact.%s is at %q, where its producer may not write. Add that to \"writes\".", ref.name, path.Patterns()[0])
			}
		}
	}
	return result
}

// inTier is role.attr for what a tier can set for all its agents.
func (s scope) inTier(r role, name string) *lang.Attr {
	if s.tier == nil {
		return r.attr(name)
	}
	return cmp.Or(r.step.Attr(name), s.declared["tier"][s.tier.Name].Attr(name), r.agentAttr(name))
}

// agent reads all of a role but its contract.
func (s scope) agent(r role) *Agent {
	s.used[r.innermost()] = true
	executor := s.plan.Executors[lang.DefaultExecutor]
	if block := s.referenced(s.inTier(r, "executor"), "executor"); block != nil {
		executor = s.plan.Executors[block.Name]
	} else if s.inTier(r, "executor") != nil {
		executor = &Executor{} // of no kind, so it refuses nothing
	}
	agent := &Agent{
		Name:              r.agent.Name,
		Description:       s.str(r.agentAttr("description")),
		Prompts:           []Text{s.text(r.agentAttr("prompt")), s.text(r.step.Attr("prompt"))},
		Model:             s.text(s.inTier(r, "model")),
		RetryModel:        s.str(s.inTier(r, "retry_model")),
		Constraints:       s.strs(r.attr("constraints")),
		IntentConstraints: s.strs(r.attr("intent_constraints")),
		AppliesWhen:       s.str(r.attr("applies_when")),
		Env:               s.agentEnv(r.step.Attr("env")),
		Executor:          executor,
		Limits:            s.limits(r.agent, executor),
		Timeout:           s.duration(r.attr("timeout"), defaultTimeout),
		StallTimeout:      s.duration(r.attr("stall_timeout"), defaultStallTimeout),
	}
	if r.mode != nil {
		agent.Mode = r.mode.Name
	}
	return agent
}

// agentOnly lists the attributes of a step that mean nothing without an agent.
var agentOnly = []string{"mode", "model", "executor", "prompt", "stall_timeout", "retry_model", "fix_only", "proposes_commands"}

// stepRole finds who does a step. If that cannot be told, ok is false.
func (s scope) stepRole(step *lang.Block) (r role, ok bool) {
	agentAttr, run := step.Attr("agent"), step.Attr("run")
	r = role{step: step, agent: s.referenced(agentAttr, "agent")}
	switch {
	case len(step.Blocks) > 1 || len(step.Blocks) == 1 && cmp.Or(agentAttr, run) != nil:
		s.errorf(step.Blocks[len(step.Blocks)-1].DefRange, "Misplaced block", "%s already has work to do. Keep one of \"agent\", \"run\" and use, or make two steps.", step.Address())
		return r, false
	case len(step.Blocks) == 1:
		s.refuseAttrs(step, "an agent", agentOnly...)
		s.refuseAttrs(step, "\"run\"", "stdin", "env")
		return r, true
	case agentAttr == nil && run == nil:
		s.errorf(step.DefRange, "Step does nothing", "%s needs \"agent\" or \"run\".", step.Address())
		return r, false
	case agentAttr != nil && run != nil:
		s.errorf(run.NameRange, "Misplaced attribute", "%s has both \"agent\" and \"run\". Keep one, or make two steps.", step.Address())
		return r, false
	case run != nil:
		s.refuseAttrs(step, "an agent", agentOnly...)
		return r, true
	default:
		s.refuseAttrs(step, "\"run\"", "stdin", "produces")
	}
	attr := step.Attr("mode")
	if name := s.str(attr); name != "" && r.agent != nil {
		if r.mode = r.agent.Find("mode", name); r.mode == nil {
			found := s.suggest(unknownName{r.agent, "mode", name}, func() (names []string) {
				for _, mode := range r.agent.All("mode") {
					names = append(names, mode.Name)
				}
				return names
			})
			s.errorf(attr.Expr.Range(), "Unknown mode", "%s has no mode called %q. %s", r.agent.Address(), name, found.wayOut)
			return r, false
		}
	}
	return r, r.agent != nil && !s.unreadable(attr)
}

func (s scope) refuseAttrs(step *lang.Block, needs string, names ...string) {
	for _, name := range names {
		if attr := step.Attr(name); attr != nil {
			s.errorf(attr.NameRange, "Misplaced attribute", "%q is only for a step with %s. Remove it.", name, needs)
		}
	}
}
