package cli

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/conductor/conductor/cmd/internal/view"
	"github.com/conductor/conductor/compiler"
	"github.com/conductor/conductor/runtime/confine"
	"github.com/conductor/conductor/runtime/container"
	"github.com/conductor/conductor/runtime/local"
	"github.com/conductor/conductor/stdlib"
)

// agents lists every agent that the policy can call, once for each use.
func (p *patient) agents() []*compiler.Agent {
	plan := p.policy.Plan
	agents := []*compiler.Agent{plan.Shaper, plan.Classifier}
	for _, tier := range plan.Tiers {
		for node := range tier.AllNodes() {
			agents = append(agents, node.Agents()...)
		}
	}
	return slices.DeleteFunc(agents, func(agent *compiler.Agent) bool { return agent == nil })
}

// executorsOf lists an agent's executor and that one's fallback.
func executorsOf(agent *compiler.Agent) []*compiler.Executor {
	return slices.Compact([]*compiler.Executor{agent.Executor, cmp.Or(agent.Executor.Fallback, agent.Executor)})
}

// executors lists, once each, those that the policy can start.
func (p *patient) executors() (executors []*compiler.Executor) {
	for _, agent := range p.agents() {
		for _, executor := range executorsOf(agent) {
			if !slices.Contains(executors, executor) {
				executors = append(executors, executor)
			}
		}
	}
	return executors
}

// probeExecutors tries those that the policy uses, then each other agent CLI as it
// would be with no settings. The latter have no name.
func probeExecutors(ctx context.Context, p *patient) []view.Diagnosis {
	kinds, unused := stdlib.Executors(), stdlib.Executors()
	executors := p.executors()
	for _, executor := range executors {
		delete(unused, executor.Kind)
	}
	for _, name := range slices.Sorted(maps.Keys(unused)) {
		settings, isCLI := map[string]cty.Value{}, unused[name].Billing != nil
		for _, setting := range unused[name].Schema.Settings {
			settings[setting.Name], isCLI = cty.NullVal(setting.Type.Value), isCLI && !setting.Required
		}
		if isCLI {
			executors = append(executors, &compiler.Executor{Kind: name, Settings: cty.ObjectVal(settings)})
		}
	}
	return sideBySide(executors, func(executor *compiler.Executor) []view.Diagnosis {
		kind, detail := kinds[executor.Kind], executor.Kind+" is ready"
		if kind.Billing != nil {
			detail += "; billing: " + kind.Billing(executor.Settings)
		}
		_, err := kind.New(ctx, executor.Settings, p.policy.Dir)
		row := diagnose("executor."+executor.Name, detail, err)
		if executor.Name == "" {
			row = view.Diagnosis{ID: executor.Kind, Status: view.Noted, Detail: "not used: " + row.Detail}
		}
		return []view.Diagnosis{row}
	})
}

// probePrices finds the models whose calls the budget in dollars could not count. Only
// a kind that reports tokens and no cost has prices of its own.
func probePrices(_ context.Context, p *patient) (rows []view.Diagnosis) {
	kinds := stdlib.Executors()
	for _, agent := range p.agents() {
		for _, executor := range executorsOf(agent) {
			needsPrice := slices.ContainsFunc(slices.Collect(maps.Values(kinds[executor.Kind].Schema.Models)), func(model compiler.Model) bool { return model.Price != nil })
			model := agent.KnownModel(executor)
			if own, ok := executor.Settings.AsValueMap()["model"]; ok && model == "" && !own.IsNull() {
				model = own.AsString()
			}
			if !needsPrice || model == "" || p.policy.Plan.Models.Find(model).Price != nil {
				continue
			}
			row := view.Diagnosis{ID: "model." + model, Status: view.Warned, Detail: fmt.Sprintf(
				"has no price, so only the cap on calls bounds its cost\nGive `input` and `output`, in dollars for a million tokens, in a block: model %q { … }", model)}
			if !slices.ContainsFunc(rows, func(known view.Diagnosis) bool { return known.ID == row.ID }) {
				rows = append(rows, row)
			}
		}
	}
	return rows
}

func probeSandbox(ctx context.Context, p *patient) []view.Diagnosis {
	if err := requireSandbox(ctx, p.policy.Plan.Sandbox, p.executors()); err != nil {
		return []view.Diagnosis{diagnose("sandbox", "", err)}
	}
	if reason := confine.Unavailable(ctx, p.policy.Plan.Sandbox); reason != "" {
		return []view.Diagnosis{{ID: "sandbox", Status: view.Warned, Detail: "agents will run unconfined\n" + reason}}
	}
	return []view.Diagnosis{diagnose("sandbox", "agents are confined", nil)}
}

func probeHooks(ctx context.Context, p *patient) (rows []view.Diagnosis) {
	for _, hook := range p.policy.Plan.Hooks {
		program, _, _ := strings.Cut(hook.Command.String(), "\n")
		rows = append(rows, diagnose("hook."+hook.Name, program, local.CheckHook(ctx, hook, p.policy.Dir)))
	}
	for _, notifier := range p.policy.Plan.Notifiers {
		rows = append(rows, diagnose("notify."+notifier.Name, cmp.Or(notifier.WebhookEnv, notifier.Command.String()), local.CheckNotifier(ctx, notifier, p.policy.Dir)))
	}
	return rows
}

func probeContainers(ctx context.Context, p *patient) []view.Diagnosis {
	return sideBySide(p.policy.Plan.Repos, func(repo *compiler.Repo) []view.Diagnosis {
		if repo.Container == nil {
			return nil
		}
		detail := repo.Container.Engine[0] + " answers; " + repo.Container.Image + " was not started"
		return []view.Diagnosis{diagnose("container."+repo.Name, detail, container.Check(ctx, repo.Container, p.policy.Dir))}
	})
}

func probeOutlets(ctx context.Context, p *patient) (rows []view.Diagnosis) {
	if p.draft == nil {
		return nil
	}
	for i, repo := range p.policy.Plan.Repos {
		id, route := "forge", p.proposal.Routes[i]
		if len(p.policy.Plan.Repos) > 1 {
			id += "." + repo.Name
		}
		if route.Reason != "" {
			rows = append(rows, view.Diagnosis{ID: id, Status: view.Noted, Detail: "the result is a branch: " + route.Reason})
		} else {
			rows = append(rows, diagnose(id, "may push and open pull requests on "+route.Destination.Project, p.draft.CheckOutlet(ctx, repo.Name)))
		}
	}
	return rows
}
