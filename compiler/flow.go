package compiler

import (
	"slices"

	"github.com/hashicorp/hcl/v2"

	"github.com/conductor/conductor/compiler/glob"
	"github.com/conductor/conductor/lang"
)

// The limits on the size of a plan.
const (
	// MaxNodes is the most steps, gates and approvals that one workflow may have.
	MaxNodes = 50_000
	// MaxPlanNodes is the most for all tiers together.
	MaxPlanNodes = 200_000
	// MaxTiers is the most tiers that a policy may have.
	MaxTiers = 32
)

// roster is what a workflow's flow shares with those of its fan-outs.
type roster struct {
	workflow *lang.Block
	// byID holds the vertices that are written in the workflow, at any depth.
	byID map[string]*vertex
	// added holds the names of the built-in gates.
	added map[string]bool
	// firstWork holds each agent's first placed step.
	firstWork map[*lang.Block]*vertex
	// misspeltGates are those that unknown names in the workflow seem to mean.
	misspeltGates []string
	joins         int
}

// flow is one workflow, or the inside of one fan-out, on its way to becoming a DAG.
type flow struct {
	*roster
	// each is the fan-out that repeats this flow, or nil.
	each *vertex
	// groups run one after another. Each is a run of steps between barriers in
	// one phase, or a single barrier.
	groups [][]*vertex
	// placed holds the vertices that the tier runs, joins included, in plan order.
	placed []*vertex
	// producers holds the placed producers of each artifact.
	producers map[string]*producers
	// lastWriter is the latest placed agent that may change files.
	lastWriter *Node

	// These are built on first use.
	ancestry []nodeSet
	writers  *glob.Index
}

// vertex is a node with what the checks need to know about its source.
type vertex struct {
	*Node
	flow *flow
	// block is nil for nodes that the compiler adds.
	block *lang.Block
	group int
	// gate is the top-level declaration of a placed gate, and panel that of its panel.
	gate, panel *lang.Block
	// inner is what a fan-out repeats.
	inner *flow
	// borrowed holds the checks that a gate runs for a hard limit or for another gate.
	borrowed []borrowedCheck
	// guardsLimits marks the built-in gate of the hard limits.
	guardsLimits bool
	role         role
	contract     contract
	edges        []edge
	// skipped barriers leave the DAG, though the order around them stays.
	skipped bool
	// broken vertices lack an agent or gate because of an error already reported.
	broken bool
	// An error has cost a misordered vertex, or one that it follows in its group, an
	// edge. A doubtful one may have lost a producer. Checks that would only echo
	// such an error are left out.
	misordered, doubtful bool
	// writerAbove is the last agent placed before it that may change files, if any.
	writerAbove []*Node
}

// edge is a reference that makes one vertex wait for another.
type edge struct {
	to      *vertex
	at      hcl.Range
	handoff bool
}

// admit counts a workflow's nodes against the limits.
func (s scope) admit(workflow *lang.Block) bool {
	size := 0
	for _, phase := range workflow.Blocks {
		for _, block := range phase.Blocks {
			size += 1 + len(block.Blocks)
		}
	}
	switch global := (scope{compiler: s.compiler}); {
	case size > MaxNodes:
		global.errorf(workflow.DefRange, "Workflow too large", "This passes the limit of %d steps, gates and approvals in one workflow. Split the work between runs.", MaxNodes)
		return false
	case s.nodes <= MaxPlanNodes && s.nodes+size > MaxPlanNodes:
		global.errorf(workflow.DefRange, "Plan too large", "With this workflow the tiers pass the limit of %d steps, gates and approvals together. Use fewer tiers, or split the work between runs.", MaxPlanNodes)
	}
	s.nodes += size
	return s.nodes <= MaxPlanNodes
}

// gather makes a vertex of each block in the workflow, and finds who does it.
func (s scope) gather(workflow *lang.Block) *flow {
	f := &flow{
		roster:    &roster{workflow: workflow, byID: map[string]*vertex{}, added: map[string]bool{}, firstWork: map[*lang.Block]*vertex{}},
		producers: map[string]*producers{},
	}
	s.str(workflow.Attr("description"))
	for _, phase := range workflow.All("phase") {
		s.tier.Phases = append(s.tier.Phases, phase.Name)
		s.gatherBlocks(f, phase.Blocks, phase.Name)
	}
	if len(f.groups) == 0 {
		s.errorf(workflow.DefRange, "Empty workflow", "%s has nothing to run. Add a phase with a step.", workflow.Address())
	} else {
		s.addHardLimitGates(f)
	}
	f.numberGroups()
	return f
}

func (s scope) gatherBlocks(f *flow, blocks []*lang.Block, phase string) {
	afterBarrier := true
	for _, block := range blocks {
		id := block.Address()
		if first := f.byID[id]; first != nil {
			s.errorf(block.NameRange, "Duplicate name", "%s is already in this workflow, at %s. Rename or remove one of them.", id, lang.Where(first.block.DefRange))
			continue
		}
		v := s.newVertex(f, block, &Node{Index: -1, ID: id, Kind: Kind(block.Schema.Type), Phase: phase})
		f.byID[v.ID] = v
		if afterBarrier || v.Kind != StepNode {
			f.groups = append(f.groups, nil)
		}
		last := len(f.groups) - 1
		f.groups[last] = append(f.groups[last], v)
		afterBarrier = v.Kind != StepNode
		if v.Kind == EachNode && !v.Each.Separate {
			s.addCombinedGate(v)
		}
	}
}

func (f *flow) numberGroups() {
	for i, group := range f.groups {
		for _, v := range group {
			if v.group = i; v.inner != nil {
				v.inner.numberGroups()
			}
		}
	}
}

// writes reports whether the flow may change the branch that it runs on.
func (f *flow) writes() bool { return slices.ContainsFunc(f.groups, anyWrites) }

func anyWrites(group []*vertex) bool { return slices.ContainsFunc(group, (*vertex).writes) }

func (v *vertex) writes() bool {
	return v.Writes != nil || v.inner != nil && !v.Each.Separate && v.inner.writes()
}

func (s scope) newVertex(f *flow, block *lang.Block, node *Node) *vertex {
	v := &vertex{flow: f, block: block, Node: node}
	s.vertex = v
	switch v.Kind {
	case StepNode:
		var known bool
		v.role, known = s.stepRole(block)
		if v.broken = !known; known {
			v.contract = s.contract(v.role)
		}
		v.Writes = v.contract.writes
		for _, ref := range v.contract.produces {
			if artifact := s.artifacts[ref.name]; !slices.Contains(v.Produces, artifact) {
				v.Produces = append(v.Produces, artifact)
			}
		}
	case GateNode:
		name, known := s.declaredName("gate", block.Name, block.NameRange)
		if v.broken = name != block.Name; !v.broken {
			v.gate, v.skipped = s.declared["gate"][name], s.modeOf(name) == Skip
			v.role, v.contract = s.judgeOf(v.gate)
			v.panel, v.borrowed = s.panelOf(v.gate), s.earlyLimitChecks(v.gate)
		} else if known {
			f.misspeltGates = append(f.misspeltGates, name)
		}
	case ApprovalNode:
		tiers := block.Attr("tiers")
		if asking := s.strs(tiers); asking != nil {
			v.skipped = !slices.Contains(s.knownTiers(tiers, asking), s.tier.Name)
		}
	case EachNode:
		s.gatherEach(v)
	}
	return v
}
