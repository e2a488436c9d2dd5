package compiler

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/conductor/conductor/lang"
)

func (s scope) resolveExecutors() {
	s.plan.Executors[lang.DefaultExecutor] = s.executor(s.declared["executor"][lang.DefaultExecutor])
	for _, block := range s.policy.Root.All("executor") {
		s.plan.Executors[block.Name] = s.executor(block)
	}
	for _, block := range s.policy.Root.All("executor") {
		s.resolveLimitPolicy(block)
	}
}

// resolveLimitPolicy reads what an executor does at a usage limit.
func (s scope) resolveLimitPolicy(block *lang.Block) {
	executor := s.plan.Executors[block.Name]
	executor.StopOnLimit = s.choice(block.Attr("on_limit")) == "stop"
	attr := block.Attr("fallback")
	if fallback := s.referenced(attr, "executor"); fallback == block {
		s.errorf(attr.Expr.Range(), "Cycle", "%s cannot fall back on itself. Name another executor.", block.Address())
	} else if fallback != nil {
		executor.Fallback = s.plan.Executors[fallback.Name]
	}
}

func (s scope) executorSchema(kind string) *ExecutorSchema {
	at := slices.IndexFunc(s.catalog.Executors, func(schema ExecutorSchema) bool { return schema.Kind == kind })
	if at < 0 {
		return nil
	}
	return &s.catalog.Executors[at]
}

func (s scope) executor(block *lang.Block) *Executor {
	executor := &Executor{Name: block.Name, Description: s.str(block.Attr("description")), Aliases: map[string]string{}}
	kind := block.Attr("kind")
	executor.Kind = s.kindOf(block)
	schema := s.executorSchema(executor.Kind)
	switch {
	case schema != nil:
		executor.Scripted = schema.Scripted
		executor.Settings = s.executorSettings(block, schema)
		maps.Copy(executor.Aliases, schema.Aliases)
		if given := s.merged(block.Attr("models"), nil); isMap(given) {
			for asked, own := range given.AsValueMap() {
				executor.Aliases[asked] = own.AsString()
			}
		}
	case kind == nil:
		s.errorf(block.DefRange, "Missing attribute", "%s needs \"kind\". %s", block.Address(), lang.Suggest("", s.executorKinds()))
	case !s.unreadable(kind):
		s.errorf(kind.Expr.Range(), "Unknown executor kind", "There is no executor of kind %q. %s", executor.Kind, lang.Suggest(executor.Kind, s.executorKinds()))
	}
	return executor
}

// kindOf returns "" after an error.
func (s scope) kindOf(executor *lang.Block) string {
	if executor != nil && executor.Attr("kind") == nil && executor.Name == lang.DefaultExecutor {
		return s.catalog.DefaultExecutor
	}
	return scope{compiler: s.compiler}.str(executor.Attr("kind"))
}

func (s scope) executorKinds() (kinds []string) {
	for _, schema := range s.catalog.Executors {
		kinds = append(kinds, schema.Kind)
	}
	return kinds
}

func (s scope) executorSettings(block *lang.Block, schema *ExecutorSchema) cty.Value {
	settings := map[string]cty.Value{}
	s.checkSettingNames(block, fmt.Sprintf("An executor of kind %q", schema.Kind), schema.Settings)
	for _, setting := range schema.Settings {
		settings[setting.Name] = cty.NullVal(setting.Type.Value)
		if value := s.merged(block.Attr(setting.Name), &setting); value.IsKnown() && !value.IsNull() {
			settings[setting.Name] = value
		}
	}
	return cty.ObjectVal(settings)
}

// limits reads the agent's limits, and refuses those that would be ignored.
func (s scope) limits(agent *lang.Block, chosen *Executor) Limits {
	for _, executor := range []*Executor{chosen, cmp.Or(chosen.Fallback, chosen)} {
		schema := s.executorSchema(executor.Kind)
		for _, limit := range []Limit{LimitTools, LimitMaxTurns, LimitMaxCost} {
			if attr := agent.Attr(string(limit)); attr != nil && schema != nil && !slices.Contains(schema.Enforces, limit) {
				s.errorf(attr.NameRange, "Setting cannot be enforced",
					"%s runs on executor.%s, of kind %q, which cannot enforce %q. Remove the setting, or give the agent an executor that can.",
					agent.Address(), executor.Name, executor.Kind, limit)
			}
		}
	}
	return Limits{
		Tools:      s.strs(agent.Attr(string(LimitTools))),
		MaxTurns:   s.count(agent.Attr(string(LimitMaxTurns)), 1, 0),
		MaxCostUSD: s.dollars(agent.Attr(string(LimitMaxCost)), 0),
	}
}
