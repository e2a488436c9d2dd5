package policytest

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/conductor/conductor/compiler"
	"github.com/conductor/conductor/lang"
	"github.com/conductor/conductor/runtime/machine"
	"github.com/conductor/conductor/stdlib/executor/scripted"
)

// checker holds a finished play to its test's expectations.
type checker struct {
	*play
	failures hcl.Diagnostics
}

func (p *play) check() hcl.Diagnostics {
	c, expect := &checker{play: p}, p.test.expect
	if c.checkErrors(); len(c.failures) > 0 && expect.err == nil { // the rest would be its echoes
		return c.failures
	}
	if got := p.state.Tier.Name; expect.tier != nil && expect.tier.value != got {
		c.fail(expect.tier.at, "Wrong tier", "The run is in tier %q%s.", got, whyTier(p.state.Pin.Classification))
	}
	if got := string(p.state.Status(false)); expect.status != nil && expect.status.value != got {
		c.fail(expect.status.at, "Wrong status", "The run is %q.%s", got, c.ending())
	}
	if got := p.state.Spend.Calls; expect.calls != nil && expect.calls.value != got {
		c.fail(expect.calls.at, "Wrong number of calls", "Model calls: %d.%s", got, c.ending())
	}
	c.checkOrder(expect.order, expect.notRun)
	c.checkWaiting(expect.waiting)
	for _, gate := range expect.gates {
		c.checkGate(gate)
	}
	checkEach(c, expect.fixCycles, "Wrong number of fix cycles", func(node *machine.Node) int { return node.FixCycles })
	checkEach(c, expect.models, "Wrong model", func(node *machine.Node) string { return node.Model })
	return c.failures
}

func (c *checker) fail(at hcl.Range, summary, format string, args ...any) {
	c.failures = append(c.failures, lang.Errorf(at, summary, format, args...))
}

func whyTier(classification machine.Classification) string {
	switch {
	case classification.LiftedFrom != "":
		return ", because " + classification.LiftedBecause
	case classification.Score == "":
		return ""
	}
	var signals []string
	for _, name := range slices.Sorted(maps.Keys(classification.Signals)) {
		signals = append(signals, fmt.Sprintf("%s = %s", name, classification.Signals[name]))
	}
	return fmt.Sprintf(", with the score %s from %s", classification.Score, strings.Join(signals, ", "))
}

// ending tells how the run went, for the end of a failure's detail.
func (c *checker) ending() string {
	const mostShown = 40
	var lines, ran []string
	for _, node := range c.state.Needy() {
		wait := c.state.WaitOf(node)
		lines = append(lines, fmt.Sprintf("%s waits (%s): %s", node.ID, wait.Kind, wait.Message))
	}
	for _, entry := range c.log[max(0, len(c.log)-mostShown):] {
		ran = append(ran, strings.TrimSuffix(entry.node+" ("+string(entry.verdict)+")", " ()"))
	}
	if len(c.log) > mostShown {
		ran[0] = "…"
	}
	return strings.TrimSuffix("\n"+listed(lines), "\n") + "\nWhat ran: " + cmp.Or(strings.Join(ran, ", "), "nothing")
}

func (c *checker) checkErrors() {
	wanted, found := c.test.expect.err, false
	var all []string
	seen := map[hcl.Range]bool{}
	for _, problem := range c.errors {
		expected := wanted != nil && strings.Contains(problem.value, wanted.value)
		if found, all = found || expected, append(all, problem.value); !expected && !problem.scripted && !seen[problem.at] {
			seen[problem.at] = true
			c.fail(problem.at, "Unexpected error", "%s\nIf the test is about that, put part of this text in the \"error\" of its expect block.", problem.value)
		}
	}
	for _, node := range c.state.Needy() {
		if wait := c.state.WaitOf(node); wait.Kind == machine.ForItems {
			found, all = found || wanted != nil && strings.Contains(wait.Message, wanted.value), append(all, wait.Message)
		}
	}
	if wanted != nil && !found {
		c.fail(wanted.at, "No such error", "%s", cmp.Or(listed(slices.Compact(all)), "The policy compiles, and the run has no error."))
	}
}

func (c *checker) checkWaiting(expected *located[[]ofNode[string]]) {
	if expected == nil {
		return
	}
	needy := c.state.Needy()
	meets := func(want ofNode[string], node *machine.Node) bool {
		return names(want.node.value, node.ID) && want.want.value == string(c.state.WaitOf(node).Kind)
	}
	for _, want := range expected.value {
		if !slices.ContainsFunc(needy, func(node *machine.Node) bool { return meets(want, node) }) {
			if c.known(want.node) {
				c.fail(want.want.at, "Not waiting for that", "%s has no such wait. The run is %q.%s", want.node.value, c.state.Status(false), c.ending())
			}
			return
		}
	}
	for _, node := range needy {
		if !slices.ContainsFunc(expected.value, func(want ofNode[string]) bool { return meets(want, node) }) {
			c.fail(expected.at, "Waiting for more", "This leaves out %s.%s", node.ID, c.ending())
			return
		}
	}
}

// nodes returns all of the run's that a name stands for, such as one in each item.
func (c *checker) nodes(written string) (nodes []*machine.Node) {
	for node := range c.state.EveryNode() {
		if names(written, node.ID) {
			nodes = append(nodes, node)
		}
	}
	return nodes
}

func (c *checker) checkGate(gate gateExpectation) {
	compare := func(id string, got ...string) {
		if !gate.every {
			got = got[len(got)-1:]
		}
		if !slices.Equal(got, gate.want.value) {
			c.fail(gate.want.at, "Wrong outcome", "The outcome of %s is %s.%s", id, strings.Join(got, ", then "), c.ending())
		}
	}
	gates := slices.DeleteFunc(c.nodes(gate.node.value), func(node *machine.Node) bool { return node.Kind != compiler.GateNode })
	for _, node := range gates {
		var verdicts []string
		for _, entry := range c.log {
			if entry.node == node.ID {
				verdicts = append(verdicts, string(entry.verdict))
			}
		}
		if node.Verdict == "" { // in this tier, if the run was lifted
			verdicts = append(verdicts, notReached)
		}
		compare(node.ID, verdicts...)
	}
	at := slices.IndexFunc(c.state.Tier.Gates, func(cell compiler.GateCell) bool { return names(scripted.BareID(gate.node.value), "gate."+cell.Gate) })
	switch {
	case len(gates) > 0 || !c.known(gate.node):
	case at < 0:
		c.fail(gate.node.at, "No such gate", "Tier %q has no gate %q.", c.state.Tier.Name, gate.node.value)
	case c.state.Tier.Gates[at].Mode == compiler.Skip:
		compare(gate.node.value, skipped)
	default:
		compare(gate.node.value, notReached)
	}
}

func checkEach[T comparable](c *checker, expected []ofNode[T], summary string, get func(*machine.Node) T) {
	for _, want := range expected {
		nodes := c.nodes(want.node.value)
		if len(nodes) == 0 && c.known(want.node) {
			c.fail(want.node.at, "Not in the run", "This run, in tier %q, has no %s.%s", c.state.Tier.Name, want.node.value, c.ending())
		}
		for _, node := range nodes {
			if got := get(node); got != want.want.value {
				c.fail(want.want.at, summary, "For %s it is %#v.%s", node.ID, got, c.ending())
			}
		}
	}
}
