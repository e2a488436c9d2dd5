package diff

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/conductor/conductor/compiler"
)

// role compares an agent that either side may lack.
func (s subject) role(was, now *compiler.Agent, gained, lost Direction) {
	switch {
	case was != nil && now != nil:
		s.agent(was, now)
	case was != nil:
		s.removed(lost, "agent."+was.Name)
	case now != nil:
		s.added(gained, "agent."+now.Name)
	}
}

// agent goes by what an agent is told and may do, so its name and mode alone are neutral.
func (s subject) agent(was, now *compiler.Agent) {
	s.text("agent", was.Name, now.Name, Neutral)
	s.text("agent's mode", was.Mode, now.Mode, Neutral)
	s.text("agent's description", was.Description, now.Description, Neutral)
	for i, aspect := range []string{"prompt", "added prompt"} {
		s.meaning(aspect, was.Prompts[i].Meaning(), now.Prompts[i].Meaning(), Unclear)
	}
	s.rules("constraint", was.Constraints, now.Constraints)
	s.rules("intent constraint", was.IntentConstraints, now.IntentConstraints)
	s.text("applies_when", was.AppliesWhen, now.AppliesWhen, optional(was.AppliesWhen != "", now.AppliesWhen != "", Weaker))
	s.meaning("env", was.Env.Meaning(), now.Env.Meaning(), Unclear)
	s.text("executor", was.Executor.Name, now.Executor.Name, executorChange(was.Executor, now.Executor))
	s.meaning("model", was.Model.Meaning(), now.Model.Meaning(), modelChange(was.Model.String(), now.Model.String()))
	s.text("retry_model", was.RetryModel, now.RetryModel, modelChange(cmp.Or(was.RetryModel, was.Model.String()), cmp.Or(now.RetryModel, now.Model.String())))
	number(s, "timeout", was.Timeout, now.Timeout, Neutral)
	number(s, "stall_timeout", was.StallTimeout, now.StallTimeout, Neutral)
	limit(s, "max_turns", was.Limits.MaxTurns, now.Limits.MaxTurns)
	limit(s, "max_cost_usd", was.Limits.MaxCostUSD, now.Limits.MaxCostUSD)
	switch before, after := was.Limits.Tools, now.Limits.Tools; {
	case before != nil && after == nil:
		s.report(Weaker, "tools", "["+strings.Join(before, ", ")+"]", "all", "")
	case before == nil && after != nil:
		s.report(Stronger, "tools", "all", "["+strings.Join(after, ", ")+"]", "")
	default:
		s.list("tool", before, after, Weaker, Stronger)
	}
}

// modelChange knows the order of the three names that every kind of executor translates.
func modelChange(was, now string) Direction {
	ladder := []string{"haiku", "sonnet", "opus"}
	switch before, after := slices.Index(ladder, was), slices.Index(ladder, now); {
	case before < 0 || after < 0:
		return Unclear
	case after < before:
		return Weaker
	case after > before:
		return Stronger
	}
	return Neutral
}

func executorChange(was, now *compiler.Executor) Direction {
	if now.Scripted && !was.Scripted {
		return Weaker
	}
	return Unclear
}

// executors compares those that the new policy uses. An agent that moves to another says so itself.
func (s subject) executors() {
	used := map[string]bool{}
	for _, tier := range s.now.Tiers {
		for _, executor := range tier.Executors() {
			used[executor.Name] = true
		}
	}
	for _, agent := range []*compiler.Agent{s.now.Classifier, s.now.Shaper} {
		if agent != nil {
			used[agent.Executor.Name], used[cmp.Or(agent.Executor.Fallback, agent.Executor).Name] = true, true
		}
	}
	for _, name := range slices.Sorted(maps.Keys(used)) {
		if was := s.was.Executors[name]; was != nil {
			s.named("executor."+name).executor(was, s.now.Executors[name])
		}
	}
}

func (s subject) executor(was, now *compiler.Executor) {
	fallback := func(executor *compiler.Executor) string { return cmp.Or(executor.Fallback, &compiler.Executor{}).Name }
	s.text("description", was.Description, now.Description, Neutral)
	s.text("fallback", fallback(was), fallback(now), toldTo(now.Fallback != nil))
	s.flag("stops at a usage limit", was.StopOnLimit, now.StopOnLimit, Neutral)
	if was.Kind != now.Kind {
		s.report(executorChange(was, now), "kind", was.Kind, now.Kind, "")
		return
	}
	for _, asked := range keysOf(was.Aliases, now.Aliases) {
		s.text("model for "+asked, was.ModelName(asked), now.ModelName(asked), modelChange(was.ModelName(asked), now.ModelName(asked)))
	}
	before, after := was.Settings.AsValueMap(), now.Settings.AsValueMap()
	for _, name := range keysOf(before, after) {
		s.meaning(name, compiler.MeaningOf(before[name]), compiler.MeaningOf(after[name]), Unclear)
	}
}

// prices takes a lower one for weaker, since the same budget then buys more calls.
func (s subject) prices() {
	for _, name := range keysOf(s.was.Models, s.now.Models) {
		model, was, now := s.named("model "+name), s.was.Models.Find(name), s.now.Models.Find(name)
		before, after := cmp.Or(was.Price, &compiler.Price{}), cmp.Or(now.Price, &compiler.Price{})
		number(model, "input", before.Input, after.Input, Stronger)
		number(model, "cached_input", before.CachedInput, after.CachedInput, Stronger)
		number(model, "output", before.Output, after.Output, Stronger)
		number(model, "context_window", was.ContextWindow, now.ContextWindow, Unclear)
	}
}
