package compiler

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/conductor/conductor/compiler/expr"
	"github.com/conductor/conductor/lang"
)

// link turns `from`, `after` and each step.NAME in an expression into edges.
func (s scope) link(f *flow) {
	for _, group := range f.groups {
		for _, v := range group {
			if v.skipped {
				s.checkSkipped(v)
			} else {
				s.linkVertex(v)
			}
			if v.inner != nil {
				s.link(v.inner)
			}
		}
	}
}

func (s scope) linkVertex(v *vertex) {
	from, after := v.block.Attr("from"), v.block.Attr("after")
	v.edges = s.nodeReferences(v.flow, from, StepNode)
	for i := range v.edges {
		v.edges[i].handoff = true
	}
	v.edges = append(v.edges, s.nodeReferences(v.flow, after, StepNode, GateNode, ApprovalNode, EachNode)...)
	v.misordered = len(v.edges) < len(elements(from))+len(elements(after))
	for _, attr := range s.runTimeAttrs(v) {
		s.linkStepsRead(v, attr)
	}
	for _, e := range v.edges {
		switch each := v.flow.each; {
		case e.to.flow == v.flow && e.to.group > v.group:
			v.misordered = true
			s.refuseForwardEdge(v, e)
		case e.to.flow != v.flow && e.to.group >= each.group:
			v.misordered = true
			s.errorf(e.at, "Edge past a fan-out", "%s is inside %s, and can wait only for what is in its item or above the fan-out, which %s is not. Move one of them, or remove the reference.",
				v.ID, each.ID, e.to.ID)
		}
	}
}

// nodeReferences resolves a list of references to nodes of the given kinds.
func (s scope) nodeReferences(f *flow, attr *lang.Attr, kinds ...Kind) []edge {
	written := elements(attr)
	edges := make([]edge, 0, len(written))
	for _, element := range written {
		kind, name, ok := lang.Reference(element)
		if !ok || !slices.Contains(kinds, Kind(kind)) {
			s.invalidReference(attr, element)
		} else if to := s.findNode(f, kind, name, element.Range()); to != nil {
			edges = append(edges, edge{to: to, at: element.Range()})
		}
	}
	return edges
}

func (s scope) linkStepsRead(v *vertex, attr *lang.Attr) {
	if _, readsNoStep := s.attrs[attr]; readsNoStep {
		return
	}
	for _, traversal := range attr.Expr.Variables() {
		if ref, at := expr.RefOf(traversal); ref.Root == string(StepNode) && ref.Name != "" {
			if to := s.findNode(v.flow, ref.Root, ref.Name, at); to != nil {
				v.edges = append(v.edges, edge{to: to, at: at})
			} else {
				v.misordered = true
			}
		}
	}
}

// sees reports whether the flow's vertices may refer to v.
func (f *flow) sees(v *vertex) bool { return v.flow == f || v.flow.each == nil }

// findNode returns nil after reporting an unknown name. It makes no guess at what
// was meant, which among names such as s1 and s2 could close a cycle.
func (s scope) findNode(f *flow, kind, name string, at hcl.Range) *vertex {
	if found := f.byID[kind+"."+name]; found != nil {
		if !f.sees(found) {
			s.errorf(at, "Reference into a fan-out", "%s runs once for every item of %s, so only what is inside that block can refer to it. All that is below the block already waits for every item.",
				found.ID, found.flow.each.ID)
			return nil
		}
		return found
	}
	found := s.suggest(unknownName{f.workflow, kind, name}, func() (names []string) {
		for id := range f.byID {
			if other, ok := strings.CutPrefix(id, kind+"."); ok {
				names = append(names, other)
			}
		}
		return names
	})
	s.errorf(at, "Unknown "+kind, "%s has no %s called %q. %s", f.workflow.Address(), kind, name, found.wayOut)
	return nil
}

// runTimeAttrs lists the attributes that are evaluated when the vertex runs.
func (s scope) runTimeAttrs(v *vertex) (attrs []*lang.Attr) {
	for _, check := range append(v.gate.All("check"), v.block.All("use")...) {
		attrs = append(attrs, s.formOf(check).runTime...)
	}
	for _, check := range v.borrowed {
		if check.hardLimit != nil { // the others are linked where their own gate is placed
			attrs = append(attrs, s.formOf(check.block).runTime...)
		}
	}
	if v.block != nil {
		attrs = append(attrs, runTimeAttrsOf(v.block)...)
	}
	for _, member := range v.panel.All("member") {
		attrs = append(attrs, runTimeAttrsOf(member)...)
	}
	if v.role.agent != nil {
		attrs = append(attrs, v.role.agentAttr("prompt"), v.role.attr("model"))
	}
	return slices.DeleteFunc(attrs, func(attr *lang.Attr) bool { return attr == nil })
}

func runTimeAttrsOf(block *lang.Block) (attrs []*lang.Attr) {
	for _, attr := range block.Attrs {
		if attr.Name == "env" {
			attrs = append(attrs, attr.History()...)
		} else if attr.Schema != nil && attr.Schema.RunTime {
			attrs = append(attrs, attr)
		}
	}
	return attrs
}

// refuseForwardEdge reports an edge that points past a barrier or a phase's end.
func (s scope) refuseForwardEdge(v *vertex, e edge) {
	if e.to.Phase != v.Phase {
		s.errorf(e.at, "Edge to a later phase", "%s is in phase %q, and cannot wait for %s in the later phase %q. Move one of them, or remove the reference.",
			v.ID, v.Phase, e.to.ID, e.to.Phase)
		return
	}
	path := []string{v.ID, e.to.ID, v.ID}
	if v.Kind == StepNode && e.to.Kind == StepNode {
		path = slices.Insert(path, 2, v.flow.groups[v.group+1][0].ID)
	}
	s.errorf(e.at, "Cycle", "Each of these waits for the next: %s. A gate, approval or fan-out waits for all that is above it, and all below waits for it. Move %s up, or remove the reference.",
		strings.Join(path, " → "), e.to.ID)
}
