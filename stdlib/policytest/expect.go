package policytest

import (
	"github.com/hashicorp/hcl/v2"

	"github.com/conductor/conductor/runtime/machine"
)

// The outcomes of a gate that has no verdict.
const (
	skipped    = "skip"
	notReached = "not_reached"
)

// expectations is an expect block. What it leaves out is nil.
type expectations struct {
	tier, status, err *located[string]
	calls             *located[int]
	order, notRun     []located[string]
	gates             []gateExpectation
	fixCycles         []ofNode[int]
	models            []ofNode[string]
	waiting           *located[[]ofNode[string]]
	// ofRun is the place of an expectation other than an error.
	ofRun *hcl.Range
}

// ofNode is an entry of a map whose keys name nodes.
type ofNode[T any] struct {
	node located[string]
	want located[T]
}

// gateExpectation is of the last outcome or, for a list, of every verdict.
type gateExpectation struct {
	ofNode[[]string]
	every bool
}

func (p *parser) expectations(body hcl.Body) (e expectations) {
	attrs := p.content(body, []string{"tier", "status", "error", "calls", "order", "not_run", "gates", "fix_cycles", "models", "waiting"}).Attributes
	e.tier, e.status, e.err = optional[string](p, attrs["tier"]), optional[string](p, attrs["status"]), optional[string](p, attrs["error"])
	e.calls, e.order, e.notRun = optional[int](p, attrs["calls"]), p.words(attrs["order"]), p.words(attrs["not_run"])
	e.fixCycles, e.models = byNode[int](p, attrs["fix_cycles"]), byNode[string](p, attrs["models"])
	if e.status != nil {
		p.among(*e.status, []string{string(machine.Done), string(machine.Waiting), string(machine.Ended)})
	}
	if attr := attrs["waiting"]; attr != nil {
		e.waiting = &located[[]ofNode[string]]{byNode[string](p, attr), attr.Expr.Range()}
	}
	for node, value := range p.entries(attrs["gates"]) {
		_, notList := hcl.ExprList(value)
		gate := gateExpectation{ofNode[[]string]{node, located[[]string]{at: value.Range()}}, !notList.HasErrors()}
		for _, word := range p.wordsOf(value) {
			p.among(word, []string{string(machine.Pass), string(machine.Fail), string(machine.Inconclusive), skipped, notReached})
			gate.want.value = append(gate.want.value, word.value)
		}
		e.gates = append(e.gates, gate)
	}
	if e.err != nil && e.err.value == "" && !p.diags.HasErrors() {
		p.errorf(e.err.at, "Invalid value", "Every error has the empty text. Give a part of the one that you expect.")
	}
	for name, attr := range attrs {
		if pairs, notMap := hcl.ExprMap(attr.Expr); !notMap.HasErrors() && len(pairs) == 0 && name != "waiting" {
			p.errorf(attr.Expr.Range(), "Empty map", "This map says nothing. Add to it, or remove it.")
		}
		if name != "error" && (e.ofRun == nil || attr.NameRange.Start.Byte < e.ofRun.Start.Byte) {
			e.ofRun = &attr.NameRange
		}
	}
	return e
}

func byNode[T any](p *parser, attr *hcl.Attribute) (all []ofNode[T]) {
	for node, value := range p.entries(attr) {
		all = append(all, ofNode[T]{node, read[T](p, value)})
	}
	return all
}
