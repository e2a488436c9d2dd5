package compiler

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dominikbraun/graph"

	"github.com/conductor/conductor/lang"
)

// order places the vertices in plan order and gives each node its edges. A group
// waits for the ends of the group before it, through a join where that saves edges.
func (s scope) order(f *flow) {
	var frontier []*Node
	for _, group := range f.groups {
		if group[0].skipped {
			continue
		}
		sorted, cyclic := sortGroup(group)
		if cyclic {
			s.reportCycles(group)
		}
		sources := 0
		for _, v := range sorted {
			if !slices.ContainsFunc(v.edges, v.isLocal) {
				sources++
			}
		}
		if len(frontier) > 1 && sources > 1 {
			f.joins++
			join := &vertex{flow: f, group: frontier[0].Stage, Node: &Node{ID: fmt.Sprintf("join.%d", f.joins), Kind: JoinNode, Phase: frontier[0].Phase, After: frontier}}
			f.place(join)
			frontier = []*Node{join.Node}
		}
		frontier = f.placeGroup(sorted, frontier)
		if each := group[0]; each.inner != nil {
			s.orderInside(each)
		}
	}
}

func (s scope) orderInside(each *vertex) {
	s.order(each.inner)
	each.doubtful = each.doubtful || slices.ContainsFunc(each.inner.placed, func(v *vertex) bool { return v.doubtful })
	if each.writes() { // the last writer is now inside, where no fix from outside can go
		each.flow.lastWriter = nil
	}
}

func (v *vertex) isLocal(e edge) bool { return e.to.flow == v.flow && e.to.group == v.group }

// placeGroup returns the nodes that nothing in the group waits for.
func (f *flow) placeGroup(sorted []*vertex, frontier []*Node) (ends []*Node) {
	start := len(f.placed)
	awaited := make([]bool, len(sorted))
	for _, v := range sorted {
		for _, e := range v.edges {
			switch {
			case !v.isLocal(e):
			case e.to.Index < 0: // it closes a cycle
				v.misordered = true
			default:
				v.After = append(v.After, e.to.Node)
				v.misordered = v.misordered || e.to.misordered
				awaited[e.to.Index-start] = true
			}
		}
		slices.SortFunc(v.After, func(a, b *Node) int { return a.Index - b.Index })
		if v.After = slices.Compact(v.After); len(v.After) == 0 {
			v.After = frontier
		}
		f.place(v)
	}
	for _, v := range sorted {
		if !awaited[v.Index-start] {
			ends = append(ends, v.Node)
		}
	}
	return ends
}

func (f *flow) place(v *vertex) {
	v.Index, v.Stage = len(f.placed), v.group
	f.placed = append(f.placed, v)
	if f.each != nil {
		v.Within = f.each.Node
	}
	for _, artifact := range v.Produces {
		if f.producers[artifact.Name] == nil {
			f.producers[artifact.Name] = &producers{}
		}
		f.producers[artifact.Name].add(v)
	}
	v.doubtful = v.misordered || f.each != nil && f.each.doubtful || v.Kind == StepNode && (v.broken || v.contract.incomplete) ||
		slices.ContainsFunc(v.After, func(parent *Node) bool { return f.placed[parent.Index].doubtful })
	if v.Kind != StepNode && f.lastWriter != nil {
		v.writerAbove = []*Node{f.lastWriter}
	}
	if v.Writes != nil && v.role.agent != nil {
		f.lastWriter = v.Node
	}
	if agent := v.role.agent; v.Kind == StepNode && agent != nil && f.firstWork[agent] == nil {
		f.firstWork[agent] = v
	}
}

// sortGroup keeps the written order, but moves each vertex's dependencies in
// front of it. The graph library's own sorts are quadratic.
func sortGroup(group []*vertex) (sorted []*vertex, cyclic bool) {
	finished := make(map[*vertex]bool, len(group))
	var visit func(*vertex)
	visit = func(v *vertex) {
		if done, entered := finished[v]; entered {
			cyclic = cyclic || !done
			return
		}
		finished[v] = false
		for _, e := range v.edges {
			if v.isLocal(e) {
				visit(e.to)
			}
		}
		finished[v] = true
		sorted = append(sorted, v)
	}
	for _, v := range group {
		visit(v)
	}
	return sorted, cyclic
}

// reportCycles reports one cycle from each set of steps that wait for each other.
func (s scope) reportCycles(group []*vertex) {
	waits := graph.New(func(v *vertex) string { return v.ID }, graph.Directed())
	for _, v := range group {
		_ = waits.AddVertex(v) // ids are unique
	}
	for _, v := range group {
		for _, e := range v.edges {
			_ = waits.AddEdge(v.ID, e.to.ID) // refuses repeats and edges out of the group
		}
	}
	components, _ := graph.StronglyConnectedComponents(waits) // fails only for undirected graphs
	componentOf := map[string]int{}
	for i, component := range components {
		for _, id := range component {
			componentOf[id] = i
		}
	}
	reported := map[int]bool{}
	for _, v := range group {
		component := componentOf[v.ID]
		inside := func(e edge) bool { return v.isLocal(e) && componentOf[e.to.ID] == component }
		if !reported[component] && slices.ContainsFunc(v.edges, inside) {
			reported[component] = true
			s.reportCycle(v, inside)
		}
	}
}

// reportCycle follows edges inside a component until a vertex comes up again.
func (s scope) reportCycle(from *vertex, inside func(edge) bool) {
	var walked []edge
	position := map[*vertex]int{}
	for {
		if start, again := position[from]; again {
			walked = walked[start:]
			break
		}
		position[from] = len(walked)
		walked = append(walked, from.edges[slices.IndexFunc(from.edges, inside)])
		from = walked[len(walked)-1].to
	}
	path := []string{from.ID}
	var places []string
	for _, e := range walked {
		path = append(path, e.to.ID)
		places = append(places, lang.Where(e.at))
	}
	const mostShown = 20
	if hidden := len(walked) - mostShown; hidden > 1 {
		path = append(path[:mostShown], fmt.Sprintf("(%d more)", hidden), from.ID)
		places = append(places[:mostShown], "so on")
	}
	s.errorf(walked[0].at, "Cycle", "Each of these waits for the next: %s. Remove one of the references, at %s.", strings.Join(path, " → "), prose(places))
}
