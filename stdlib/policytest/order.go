package policytest

import (
	"cmp"
	"slices"
	"strings"

	"github.com/conductor/conductor/compiler"
	"github.com/conductor/conductor/lang"
	"github.com/conductor/conductor/stdlib/executor/scripted"
)

// names reports whether a test means a node: by its id, by that without its item, or by its name alone.
func names(written, id string) bool {
	_, name, _ := strings.Cut(scripted.BareID(id), ".")
	return written == id || written == scripted.BareID(id) || written == name
}

// known fails the test for a name that is no node's, which could otherwise never fail it.
func (c *checker) known(written located[string]) bool {
	var ids []string
	if scripted.BareID(written.value) != written.value {
		for node := range c.state.EveryNode() {
			ids = append(ids, node.ID)
		}
	} else {
		ids = append(idsOf(c.state.Plan), idsOf(c.asItStands)...)
	}
	if slices.ContainsFunc(ids, func(id string) bool { return names(written.value, id) }) {
		return true
	}
	slices.Sort(ids)
	c.fail(written.at, "Unknown name", "There is no node %q. %s", written.value, lang.Suggest(written.value, slices.Compact(ids)))
	return false
}

// idsOf lists the nodes of all tiers, and skipped gates. A nil plan has none.
func idsOf(plan *compiler.Plan) (ids []string) {
	for _, tier := range cmp.Or(plan, &compiler.Plan{}).Tiers {
		for node := range tier.AllNodes() {
			ids = append(ids, node.ID)
		}
		for _, cell := range tier.Gates {
			ids = append(ids, "gate."+cell.Gate)
		}
	}
	return ids
}

// is reports whether the entry is of the named node, or of one that the named fan-out repeats.
func (e entry) is(written string) bool {
	fanOut, _, _ := strings.Cut(e.node, "[")
	return names(written, e.node) || names(written, fanOut)
}

func (c *checker) checkOrder(order, notRun []located[string]) {
	moment := 0
	for i, written := range order {
		at := slices.IndexFunc(c.log, func(e entry) bool { return e.moment > moment && e.is(written.value) })
		if at >= 0 {
			moment = c.log[at].moment
			continue
		}
		switch {
		case !c.known(written):
		case i == 0 || !c.ran(written.value):
			c.fail(written.at, "Did not run", "%s never ran.%s", written.value, c.ending())
		default:
			c.fail(written.at, "Wrong order", "%s did not start after %s had ended.%s", written.value, order[i-1].value, c.ending())
		}
		break
	}
	for _, written := range notRun {
		if c.known(written) && c.ran(written.value) {
			c.fail(written.at, "It ran", "%s did run.%s", written.value, c.ending())
		}
	}
}

func (c *checker) ran(written string) bool {
	return slices.ContainsFunc(c.log, func(e entry) bool { return e.is(written) })
}
