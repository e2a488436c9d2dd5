package compiler

import (
	"cmp"
	"maps"
	"strings"

	"github.com/conductor/conductor/lang"
)

// defaultContextWindow is that of the smallest model in common use for coding.
const defaultContextWindow = 128_000

// Models is a price table, by the names that executors give to models.
type Models map[string]Model

// Model is one row of a price table.
type Model struct {
	// Price is nil where it is not known.
	Price *Price
	// ContextWindow is in tokens, and 0 where it is not known.
	ContextWindow int
}

// Price is in dollars for a million tokens.
type Price struct{ Input, CachedInput, Output float64 }

// Find takes a name with a date or version number at its end, such as
// "gpt-5-2025-08-07", for the model without it.
func (m Models) Find(name string) Model {
	for {
		if model, ok := m[name]; ok {
			return model
		}
		at := strings.LastIndexByte(name, '-')
		if suffix := name[at+1:]; at < 0 || len(suffix) < 2 || strings.Trim(suffix, "0123456789") != "" {
			return Model{}
		}
		name = name[:at]
	}
}

// ModelName returns what the executor calls a model that an agent asks for.
func (e *Executor) ModelName(asked string) string { return cmp.Or(e.Aliases[asked], asked) }

// KnownModel returns the model that the agent gets on its executor or that one's
// fallback. It is "" where only a run, or the executor, settles that.
func (a *Agent) KnownModel(on *Executor) string {
	switch {
	case !a.Model.known:
		return ""
	case on.Kind != a.Executor.Kind:
		return on.Aliases[a.Model.String()]
	}
	return on.ModelName(a.Model.String())
}

// ContextWindows returns, for each agent of the tier, the smallest context window
// of the models that may answer for it.
func (p *Plan) ContextWindows(tier *Tier) map[string]int {
	windows := map[string]int{}
	for node := range tier.AllNodes() {
		agent := node.Agent
		if agent == nil {
			continue
		}
		for _, executor := range []*Executor{agent.Executor, cmp.Or(agent.Executor.Fallback, agent.Executor)} {
			window := cmp.Or(p.Models.Find(executor.ModelName(agent.Model.String())).ContextWindow, defaultContextWindow)
			windows[agent.Name] = min(window, cmp.Or(windows[agent.Name], window))
		}
	}
	return windows
}

func (s scope) resolveModels() {
	s.plan.Models = Models{}
	for _, schema := range s.catalog.Executors {
		maps.Copy(s.plan.Models, schema.Models)
	}
	for _, block := range s.policy.Root.All("model") {
		model := s.plan.Models[block.Name]
		model.ContextWindow = s.countUpTo(block.Attr("context_window"), 1, 1000*maxCount, model.ContextWindow)
		if input, cached, output := block.Attr("input"), block.Attr("cached_input"), block.Attr("output"); cmp.Or(input, cached, output) != nil {
			model.Price = s.price(block, model.Price)
		}
		s.plan.Models[block.Name] = model
	}
}

// price lays a block's rates over the built-in ones, which may be nil.
func (s scope) price(block *lang.Block, builtIn *Price) *Price {
	if builtIn == nil && (block.Attr("input") == nil || block.Attr("output") == nil) {
		s.errorf(block.DefRange, "Missing attribute", "No price is built in for %q, so it needs both \"input\" and \"output\".", block.Name)
	}
	rate := func(name string, fallback float64) float64 {
		amount := s.number(block.Attr(name))
		if amount == nil {
			return fallback
		}
		if amount.IsNegative() || amount.InexactFloat64() > maxCount {
			s.errorf(block.Attr(name).Expr.Range(), "Invalid value", "%q must be from 0 to %d.", name, maxCount)
		}
		return amount.InexactFloat64()
	}
	was := cmp.Or(builtIn, &Price{})
	price := &Price{Input: rate("input", was.Input), CachedInput: was.CachedInput, Output: rate("output", was.Output)}
	if builtIn == nil {
		price.CachedInput = price.Input
	}
	price.CachedInput = rate("cached_input", price.CachedInput)
	return price
}
