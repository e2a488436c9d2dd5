package view

import (
	"slices"

	"github.com/conductor/conductor/cmd/internal/project"
	"github.com/conductor/conductor/compiler"
	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/machine"
	"github.com/conductor/conductor/runtime/report"
	"github.com/conductor/conductor/stdlib"
)

// Proposal is a plan as `plan` and `apply` show it.
type Proposal struct {
	Policy *project.Policy
	// Pin has the task, and the bases once they are looked up.
	Pin    *machine.Pin
	Routes []project.Route
	// Classification is nil when no tier is settled. Every tier is then shown.
	Classification *machine.Classification
	// BudgetOf gives a tier's budget, with what the command line changes.
	BudgetOf func(*compiler.Tier) machine.Budget
	// Branch is set once the run has an id.
	Branch string
}

// Tiers returns the task's tier or, while there is none, all of them.
func (p Proposal) Tiers() []*compiler.Tier {
	if p.Classification == nil {
		return p.Policy.Plan.Tiers
	}
	return []*compiler.Tier{p.Policy.Plan.Tier(p.Classification.Tier)}
}

// PlanDocument is what `plan --json` prints.
type PlanDocument struct {
	FormatVersion  int                     `json:"format_version"`
	Classification *machine.Classification `json:"classification,omitempty"`
	Repos          []planRepo              `json:"repos"`
	Executors      []planExecutor          `json:"executors"`
	Tiers          []planTier              `json:"tiers"`
}

type planRepo struct {
	Name  string `json:"name,omitempty"`
	Path  string `json:"path"`
	Base  string `json:"base,omitempty"`
	Setup string `json:"setup,omitempty"`
	Test  string `json:"test,omitempty"`
	// Result is "pull_request" or "branch", and Reason says why it is a branch.
	Result string               `json:"result"`
	Reason string               `json:"reason,omitempty"`
	Forge  *runtime.Destination `json:"forge,omitempty"`
}

type planExecutor struct {
	Name     string `json:"name"`
	Kind     string `json:"kind"`
	Scripted bool   `json:"scripted"`
	Billing  string `json:"billing,omitempty"`
}

type planTier struct {
	Name     string                   `json:"name"`
	MaxScore *float64                 `json:"max_score,omitempty"`
	Phases   []string                 `json:"phases"`
	Gates    map[string]compiler.Mode `json:"gates"`
	Calls    compiler.Calls           `json:"calls"`
	Budget   machine.Budget           `json:"budget"`
	Nodes    []planNode               `json:"nodes"`
}

type planNode struct {
	compiler.OutlineNode
	Model    string     `json:"model,omitempty"`
	Executor string     `json:"executor,omitempty"`
	Run      string     `json:"run,omitempty"`
	Writes   []string   `json:"writes,omitempty"`
	Checks   []string   `json:"checks,omitempty"`
	Fix      []string   `json:"fix,omitempty"`
	Panel    *planPanel `json:"panel,omitempty"`
	// Nodes and CallsPerItem are those of a fan-out.
	Nodes        []planNode      `json:"nodes,omitempty"`
	CallsPerItem *compiler.Calls `json:"calls_per_item,omitempty"`
}

type planPanel struct {
	Name      string       `json:"name"`
	OneVendor bool         `json:"one_vendor"`
	Members   []planMember `json:"members"`
}

type planMember struct {
	Name     string `json:"name"`
	Executor string `json:"executor"`
	Kind     string `json:"kind"`
	Model    string `json:"model,omitempty"`
}

// Document returns the proposal for programs.
func (p Proposal) Document() PlanDocument {
	document := PlanDocument{FormatVersion: report.FormatVersion, Classification: p.Classification, Executors: p.executors()}
	for i, repo := range p.Policy.Plan.Repos {
		route, result := p.Routes[i], compiler.DeliverBranch
		if route.Reason == "" {
			result = compiler.DeliverPullRequest
		}
		document.Repos = append(document.Repos, planRepo{
			Name: repo.Name, Path: p.Policy.DirOf(repo), Base: repo.Base, Setup: repo.Setup.String(), Test: repo.Test.String(),
			Result: string(result), Reason: route.Reason, Forge: route.Destination,
		})
	}
	for _, tier := range p.Tiers() {
		described := planTier{
			Name: tier.Name, Phases: tier.Phases, Gates: map[string]compiler.Mode{}, Calls: tier.Calls, Budget: p.BudgetOf(tier), Nodes: planNodes(tier.Nodes),
		}
		for _, cell := range tier.Gates {
			described.Gates[cell.Gate] = cell.Mode
		}
		if tier.MaxScore != nil {
			described.MaxScore = new(tier.MaxScore.InexactFloat64())
		}
		document.Tiers = append(document.Tiers, described)
	}
	return document
}

func planNodes(nodes []*compiler.Node) []planNode {
	described := make([]planNode, len(nodes))
	for i, node := range nodes {
		entry := planNode{OutlineNode: node.Outline(), Run: node.Command.String(), Writes: node.Writes.Patterns(), Checks: checkNames(node), Fix: ids(node.Fix)}
		if node.Agent != nil {
			entry.Model, entry.Executor = modelName(node.Agent), node.Agent.Executor.Name
		}
		if panel := node.Panel(); panel != nil {
			entry.Model, entry.Executor, entry.Panel = "", "", &planPanel{Name: panel.Name, OneVendor: panel.OneVendor()}
			for _, member := range panel.Members {
				entry.Panel.Members = append(entry.Panel.Members, planMember{member.Name, member.Agent.Executor.Name, member.Agent.Executor.Kind, modelName(member.Agent)})
			}
		}
		if node.Each != nil {
			entry.Nodes, entry.CallsPerItem = planNodes(node.Each.Nodes), &node.Each.Calls
		}
		described[i] = entry
	}
	return described
}

func (p Proposal) executors() []planExecutor {
	described, kinds := []planExecutor{}, stdlib.Executors()
	for _, tier := range p.Tiers() {
		for _, executor := range tier.Executors() {
			if slices.ContainsFunc(described, func(seen planExecutor) bool { return seen.Name == executor.Name }) {
				continue
			}
			entry := planExecutor{Name: executor.Name, Kind: executor.Kind, Scripted: executor.Scripted}
			if billing := kinds[executor.Kind].Billing; billing != nil {
				entry.Billing = billing(executor.Settings)
			}
			described = append(described, entry)
		}
	}
	return described
}

func ids(nodes []*compiler.Node) (list []string) {
	for _, node := range nodes {
		list = append(list, node.ID)
	}
	return list
}

// checkNames leaves out the checks of hard limits at all gates but their own.
func checkNames(node *compiler.Node) []string {
	if node.Gate == nil {
		return nil
	}
	return namesOf(slices.DeleteFunc(slices.Clone(node.Gate.Checks), func(check compiler.Check) bool { return check.Once && check.HardLimit != nil }))
}

func namesOf(checks []compiler.Check) (names []string) {
	for _, check := range checks {
		names = append(names, check.Name)
	}
	return names
}
