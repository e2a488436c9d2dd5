package compiler

import (
	"cmp"
	"slices"

	"github.com/hashicorp/hcl/v2"

	"github.com/conductor/conductor/lang"
)

const (
	defaultRetries   = 2
	defaultFixCycles = 3
)

// checkVertex reads the rest of a placed vertex, now that its ancestors are known.
func (s scope) checkVertex() {
	v := s.vertex
	switch {
	case v.Kind == JoinNode || v.broken:
	case v.block == nil:
		s.checkAddedGate()
	case v.Kind == EachNode:
		s.checkEach()
	case v.Kind == StepNode:
		s.checkStep()
	case v.Kind == GateNode:
		s.checkGate()
	default:
		v.Message = s.text(v.block.Attr("message"))
		if v.Fix = s.fixers(); v.block.Attr("fix") == nil {
			v.Fix = v.writerAbove
		}
	}
}

func (s scope) checkStep() {
	v := s.vertex
	v.Description = s.str(v.block.Attr("description"))
	v.Retries = s.count(v.block.Attr("retries"), 0, defaultRetries)
	s.checkInputs()
	switch {
	case v.role.agent != nil:
		v.Agent = s.agent(v.role)
	case len(v.block.Blocks) > 0:
		v.Command = s.builtinStep(v.block)
	default:
		v.Command = s.command(v.block, "run")
	}
	proposes := v.block.Attr("proposes_commands")
	if v.ProposesCommands = s.flag(proposes); v.ProposesCommands && (v.flow.each != nil || v.Writes == nil) {
		s.errorf(proposes.NameRange, "Misplaced attribute", "Only a step that writes, outside any fan-out, can propose commands. Remove this, or move it to such a step.")
	}
	fixOnly := v.block.Attr("fix_only")
	if v.FixOnly = s.flag(fixOnly); v.FixOnly && slices.ContainsFunc(v.Produces, func(a *Artifact) bool { return !a.IsChange() }) {
		s.errorf(fixOnly.NameRange, "Cannot produce this", "%s may never be called, so it cannot promise a value or a file. Give it a mode that produces neither.", v.ID)
	}
}

func (s scope) checkGate() {
	v := s.vertex
	v.Description = s.str(v.gate.Attr("description"))
	v.Retries = s.count(v.gate.Attr("retries"), 0, defaultRetries)
	v.Gate = s.gate(v.gate, v.block)
	v.Gate.Checks = append(v.Gate.Checks, s.borrowedChecks(true)...)
	v.Fix = s.fixers()
	s.checkJudge(v.gate)
}

// checkJudge reads the judge that a block names for the vertex, if any.
func (s scope) checkJudge(namedBy *lang.Block) {
	v := s.vertex
	if v.role.agent == nil {
		return
	}
	s.checkInputs()
	v.Agent, v.Gate.HasBoundaries = s.agent(v.role), len(s.plan.Intent.Delegation.HumanInLoop) > 0
	if v.panel != nil {
		v.Gate.Panel = s.panel(v.panel, v.role)
	}
	if own := v.flow.firstWork[v.role.agent]; own != nil && v.waitsFor(own) && s.contract(v.role).writes == nil {
		s.errorf(namedBy.Attr("judge").Expr.Range(), "Judge of its own work", "%s judges %s, and also does %s above it. Choose another agent for one of them.",
			v.role.agent.Address(), v.ID, own.ID)
	}
}

// gate reads a gate's declaration, with what its placement replaces.
func (s scope) gate(declared, placed *lang.Block) *Gate {
	s.used[declared] = true
	setting := func(name string) *lang.Attr { return cmp.Or(placed.Attr(name), declared.Attr(name)) }
	if declared.Attr("judge") == nil && len(declared.Blocks) == 0 {
		s.errorf(declared.DefRange, "Gate checks nothing", "%s needs a \"judge\" or a check block.", declared.Address())
	}
	return &Gate{
		Mode:         s.modeOf(declared.Name),
		Checks:       s.checks(declared),
		Criteria:     s.strs(setting("criteria")),
		Covers:       s.globs(setting("covers")),
		MaxFixCycles: s.count(placed.Attr("max_fix_cycles"), 0, defaultFixCycles),
	}
}

func (s scope) checks(parent *lang.Block) (checks []Check) {
	for _, block := range parent.All("check") {
		checks = append(checks, s.check(block))
	}
	return checks
}

// judgeOf returns a role with no agent for a gate that has no judge.
func (s scope) judgeOf(gate *lang.Block) (role, contract) {
	attr := gate.Attr("judge")
	judge := role{agent: s.referenced(attr, "agent")}
	if judge.agent == nil {
		return judge, contract{}
	}
	terms := s.contract(judge)
	if terms.writes != nil {
		s.errorf(attr.Expr.Range(), "Judge can write", "%s has \"writes\" at %s, so it could change what it judges. Choose a read-only agent, or remove that.",
			judge.agent.Address(), lang.Where(judge.attr("writes").NameRange))
	}
	return judge, terms
}

// fixers resolves the `fix` of a gate, approval or fan-out.
func (s scope) fixers() (steps []*Node) {
	v := s.vertex
	for _, e := range s.fixEdges(v) {
		if !v.waitsFor(e.to) {
			s.errorf(e.at, "Fixer comes too late", "%s comes after %s, so it cannot mend what is refused there. Name a step above.", e.to.ID, v.ID)
		} else if !slices.Contains(steps, e.to.Node) {
			steps = append(steps, e.to.Node)
		}
	}
	return steps
}

func (s scope) fixEdges(v *vertex) (edges []edge) {
	for _, e := range s.nodeReferences(v.flow, v.block.Attr("fix"), StepNode) {
		if e.to.flow == v.flow {
			edges = append(edges, e)
		} else {
			s.errorf(e.at, "Fixer outside the fan-out", "%s is inside %s, and %s does not work on an item. Name a step inside the same block.", v.ID, v.flow.each.ID, e.to.ID)
		}
	}
	return edges
}

// place is where the vertex is written. A node that the compiler adds has only
// its workflow to point at.
func (v *vertex) place() hcl.Range { return cmp.Or(v.block, v.flow.workflow).DefRange }
