package diff

import "github.com/conductor/conductor/compiler"

// wait says that one node starts only after another.
type wait struct{ node, earlier string }

// waitsLost names, for each node of both lists, one that it waited for and no longer
// does. It compares what is ordered and not the edges, so joins and skipped gates between
// two nodes make no difference.
func waitsLost(was, now []*compiler.Node) (lost []wait) {
	const searchPerNode, spare = 32, 1 << 16
	o := order{byID: map[string]*compiler.Node{}, edges: map[[2]*compiler.Node]bool{}, work: searchPerNode*len(now) + spare}
	for _, node := range now {
		o.byID[node.ID] = node
		for _, parent := range stageParents(node) {
			o.edges[[2]*compiler.Node{node, parent}] = true
		}
	}
	// Of the nodes of earlier stages, only those that are now in the latest can be unordered.
	var latest []*compiler.Node
	passed := 0
	for _, old := range was {
		for ; was[passed].Stage < old.Stage; passed++ {
			switch earlier := o.byID[was[passed].ID]; {
			case earlier == nil:
			case len(latest) == 0 || earlier.Stage > latest[0].Stage:
				latest = []*compiler.Node{earlier}
			case earlier.Stage == latest[0].Stage:
				latest = append(latest, earlier)
			}
		}
		if earlier := o.firstLost(old, latest); earlier != nil {
			lost = append(lost, wait{old.ID, earlier.ID})
		}
	}
	return lost
}

// stageParents leaves out the edges that every first node of a stage has.
func stageParents(node *compiler.Node) []*compiler.Node {
	if len(node.After) == 0 || node.After[0].Stage != node.Stage {
		return nil
	}
	return node.After
}

// order is the new side's.
type order struct {
	byID  map[string]*compiler.Node
	edges map[[2]*compiler.Node]bool
	// work bounds all searches together. Once it is spent, a wait counts as lost.
	work int
}

func (o *order) firstLost(old *compiler.Node, latest []*compiler.Node) *compiler.Node {
	node := o.byID[old.ID]
	if node == nil {
		return nil
	}
	if len(latest) > 0 && latest[0].Stage >= node.Stage {
		for _, earlier := range latest {
			if !o.waits(node, earlier) {
				return earlier
			}
		}
	}
	for _, parent := range stageParents(old) {
		if earlier := o.byID[parent.ID]; earlier != nil && !o.waits(node, earlier) {
			return earlier
		}
	}
	return nil
}

func (o *order) waits(node, earlier *compiler.Node) bool {
	if earlier.Stage != node.Stage || o.edges[[2]*compiler.Node{node, earlier}] {
		return earlier.Stage <= node.Stage
	}
	seen := map[*compiler.Node]bool{}
	for todo := []*compiler.Node{node}; len(todo) > 0 && o.work > 0; todo = todo[1:] {
		for _, parent := range stageParents(todo[0]) {
			if o.work--; parent == earlier {
				return true
			} else if parent.Index > earlier.Index && !seen[parent] {
				seen[parent], todo = true, append(todo, parent)
			}
		}
	}
	return false
}
