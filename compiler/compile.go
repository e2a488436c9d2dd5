// Package compiler turns a policy's declarations into a plan: one checked DAG
// for each tier. It does no I/O, and equal sources give an identical plan.
package compiler

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"

	"github.com/conductor/conductor/compiler/expr"
	"github.com/conductor/conductor/compiler/glob"
	"github.com/conductor/conductor/lang"
)

// Compile checks what lang.Load returned. It reports the loader's diagnostics
// with its own, in source order, and returns a plan only if there are no errors.
func Compile(policy *lang.Policy, loaded hcl.Diagnostics, catalog Catalog) (*Plan, hcl.Diagnostics) {
	if policy.Root == nil || policy.Partial {
		return nil, loaded
	}
	top := scope{compiler: newCompiler(policy, catalog)}
	top.resolve()
	for _, tier := range top.plan.Tiers {
		scope{compiler: top.compiler, tier: tier}.compileTier()
	}
	top.checkUnused()

	diags := top.withoutEchoes(loaded, top.problems.diagnostics(len(top.plan.Tiers)))
	lang.SortDiagnostics(diags)
	if diags.HasErrors() {
		return nil, diags
	}
	return top.plan, diags
}

// compiler holds what is the same in every tier.
type compiler struct {
	policy    *lang.Policy
	catalog   Catalog
	functions map[string]function.Function
	// declared holds the top-level blocks by type and name. Built-in names have an empty block.
	declared map[string]map[string]*lang.Block

	plan      *Plan
	variables map[expr.Ref]cty.Value
	artifacts map[string]*Artifact
	// evaluating holds the variables that wait for another's value, outermost first.
	evaluating []string
	// lifecycle is nil when the policy has none that can be read.
	lifecycle *lifecycle
	// modes holds the mode of each gate in each tier.
	modes map[string]map[string]Mode
	// unplaced holds the gates that have been reported as missing from a workflow.
	unplaced map[string]bool
	// limitChecks are those of all hard limits.
	limitChecks       []borrowedCheck
	hasUncheckedLimit bool
	// limitJudgeLocked is set if no other judge can stand in for that of the hard limits.
	limitJudgeLocked bool
	breaches         map[breach]bool
	// checkForms holds the check blocks that have been read so far.
	checkForms map[*lang.Block]*checkForm
	// conditions holds, as attributes, the conditions that choose between references.
	conditions map[*hclsyntax.ConditionalExpr]*lang.Attr

	// used holds the agents, modes, gates and workflows that some tier has checked.
	used map[*lang.Block]bool
	// noTier stands in for a tier while the rest is checked.
	noTier *Tier
	// nodes counts the blocks of every workflow compiled so far, once for each tier.
	nodes int

	attrs             map[*lang.Attr]sharedAttr
	expansion         expr.Budget
	globSets          map[string]*glob.Set
	comparer          glob.Comparer
	globsTooIntricate bool
	suggestions       map[unknownName]suggestion
	problems          *problems
}

func newCompiler(policy *lang.Policy, catalog Catalog) *compiler {
	c := &compiler{
		policy:      policy,
		catalog:     catalog,
		functions:   expr.Functions(policy.Sources.Files),
		declared:    map[string]map[string]*lang.Block{},
		plan:        &Plan{Sources: policy.Sources, Executors: map[string]*Executor{}},
		variables:   map[expr.Ref]cty.Value{},
		artifacts:   map[string]*Artifact{},
		used:        map[*lang.Block]bool{},
		globSets:    map[string]*glob.Set{},
		modes:       map[string]map[string]Mode{},
		unplaced:    map[string]bool{},
		checkForms:  map[*lang.Block]*checkForm{},
		conditions:  map[*hclsyntax.ConditionalExpr]*lang.Attr{},
		breaches:    map[breach]bool{},
		noTier:      &Tier{},
		attrs:       map[*lang.Attr]sharedAttr{},
		suggestions: map[unknownName]suggestion{},
		problems:    &problems{byKey: map[problemKey]*problem{}},
	}
	for _, schema := range lang.Language.Blocks {
		c.declared[schema.Type] = map[string]*lang.Block{}
	}
	for blockType, name := range map[string]string{"artifact": TaskArtifact, "executor": lang.DefaultExecutor} {
		c.declared[blockType][name] = &lang.Block{Schema: lang.Language.Block(blockType), Name: name}
	}
	for _, block := range policy.Root.Blocks {
		c.declared[block.Schema.Type][block.Name] = block
	}
	return c
}

// resolve reads the declarations that do not depend on a tier, each after those
// that it can refer to.
func (s scope) resolve() {
	s.resolveVariables()
	s.resolveRepos()
	s.resolveNotifiers()
	s.resolveHooks()
	s.resolveSandbox()
	s.resolveArtifacts()
	s.resolveExecutors()
	s.resolveModels()
	s.resolveIntent()
	s.resolveSignals()
	s.resolveLifecycle()
	s.resolveTiers()
	s.resolveLift()
	s.resolveMatrix()
	s.resolveLocks()
	s.listLocks()
	s.resolveClassifier()
	s.resolveShaper()
}

// compileTier builds the tier's DAG from its workflow.
func (s scope) compileTier() {
	block := s.declared["tier"][s.tier.Name]
	if workflow := (scope{compiler: s.compiler}).referenced(block.Attr("workflow"), "workflow"); workflow != nil {
		s.checkPhases(block, workflow)
		if flow := s.compileWorkflow(workflow); flow != nil {
			s.checkGatesPlaced(flow)
		}
	}
	s.tier.Calls = countCalls(s.tier.Nodes)
	for node := range s.tier.AllNodes() {
		s.tier.HasAgents = s.tier.HasAgents || node.Agent != nil
		s.tier.ProposesCommands = s.tier.ProposesCommands || node.ProposesCommands
	}
	s.tier.Budget = s.budget(block.Find("budget", ""))
}

// compileWorkflow returns nil for a workflow that is too large.
func (s scope) compileWorkflow(workflow *lang.Block) *flow {
	s.used[workflow] = true
	if !s.admit(workflow) {
		return nil
	}
	flow := s.gather(workflow)
	s.link(flow)
	s.order(flow)
	s.tier.Nodes = s.checkFlow(flow)
	return flow
}

// checkFlow reads the rest of each placed vertex, and returns the finished nodes.
func (s scope) checkFlow(f *flow) []*Node {
	nodes := make([]*Node, len(f.placed))
	for i, v := range f.placed {
		scope{s.compiler, s.tier, v}.checkVertex()
		nodes[i] = v.Node
	}
	s.checkWriters(f)
	return nodes
}
