// Package policytest runs tests of a policy. Each drives the real state machine with
// scripted answers, and with no git, model or process.
package policytest

import (
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/gohcl"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/shopspring/decimal"
	"github.com/zclconf/go-cty/cty"

	"github.com/conductor/conductor/compiler"
	"github.com/conductor/conductor/lang"
	"github.com/conductor/conductor/stdlib/executor/scripted"
)

// Test is one checked test block.
type Test struct {
	Name string
	// At is where its name is written.
	At      hcl.Range
	Variant Variant

	task    string
	hasTask bool
	tiers   []located[string]
	signals located[compiler.Signals]
	// shared has the answers that are written outside any test of its file.
	answers, shared scripted.Script
	decisions       []decision
	expect          expectations
}

// Variant is what a test changes about the policy. The zero value changes nothing.
type Variant struct {
	Inputs []lang.Input
	// Policy is one more layer. It keeps the name and the line numbers of File.
	File, Policy string
	// Task is set if it adds to the intent.
	Task string
}

func (v Variant) plain() bool { return len(v.Inputs) == 0 && v.Policy == "" && v.Task == "" }

// located is a value and where it is written.
type located[T any] struct {
	value T
	at    hcl.Range
}

// decision is what a person does when a node waits.
type decision struct {
	Node        string    `hcl:"node,label"`
	At          hcl.Range `hcl:"node,label_range"`
	Action      string    `hcl:"action"`
	ActionRange hcl.Range `hcl:"action,attr_value_range"`
	Note        string    `hcl:"note,optional"`
	Findings    []int     `hcl:"findings,optional"`
}

// Parse reads a file of tests, from text that lang.DecodeText returned. Dir is its folder.
func Parse(name, text, dir string) ([]*Test, hcl.Diagnostics) {
	body, diags := lang.Parse(name, text)
	if diags.HasErrors() {
		return nil, diags
	}
	p := &parser{name: name, text: text, dir: dir}
	content := p.content(body, nil, hcl.BlockHeaderSchema{Type: "test", LabelNames: []string{"name"}}, answerHeader)
	shared, first := p.script(body), map[string]*Test{}
	var tests []*Test
	for _, block := range content.Blocks.OfType("test") {
		test := p.test(block)
		if earlier := first[test.Name]; earlier != nil {
			p.errorf(test.At, "Duplicate name", "A test of this name is already at %s. Rename one of them.", lang.Where(earlier.At))
		}
		test.shared, first[test.Name], tests = shared, test, append(tests, test)
	}
	lang.SortDiagnostics(p.diags)
	return tests, p.diags
}

var answerHeader = hcl.BlockHeaderSchema{Type: "answer", LabelNames: []string{"node"}}

type parser struct {
	name, text, dir string
	diags           hcl.Diagnostics
}

func (p *parser) errorf(at hcl.Range, summary, format string, args ...any) {
	p.diags = append(p.diags, lang.Errorf(at, summary, format, args...))
}

// ok keeps the diagnostics, and reports whether none is an error.
func (p *parser) ok(diags hcl.Diagnostics) bool {
	p.diags = append(p.diags, diags...)
	return !diags.HasErrors()
}

// content leaves out an attribute that could expand when it is evaluated.
func (p *parser) content(body hcl.Body, attrs []string, blocks ...hcl.BlockHeaderSchema) *hcl.BodyContent {
	schema := &hcl.BodySchema{Blocks: blocks}
	for _, name := range attrs {
		schema.Attributes = append(schema.Attributes, hcl.AttributeSchema{Name: name})
	}
	content, diags := body.Content(schema)
	p.ok(diags)
	maps.DeleteFunc(content.Attributes, func(_ string, attr *hcl.Attribute) bool {
		return !p.ok(lang.RequirePlain(attr.Expr.(hclsyntax.Expression)))
	})
	return content
}

// only returns a body of the well-formed blocks of one type.
func (p *parser) only(body hcl.Body, blockType string) *hclsyntax.Body {
	return &hclsyntax.Body{Blocks: slices.DeleteFunc(slices.Clone(body.(*hclsyntax.Body).Blocks), func(block *hclsyntax.Block) bool {
		return block.Type != blockType || len(block.Labels) != 1 || !p.ok(lang.RequirePlain(block.Body))
	})}
}

func (p *parser) script(body hcl.Body) scripted.Script {
	script, diags := scripted.Decode(p.only(body, answerHeader.Type), p.dir)
	p.ok(diags)
	return script
}

func (p *parser) test(block *hcl.Block) *Test {
	test := &Test{Name: block.Labels[0], At: block.LabelRanges[0], task: "Carry out the task of a test", answers: p.script(block.Body)}
	content := p.content(block.Body, []string{"task", "tier", "signals", "variables"}, answerHeader,
		hcl.BlockHeaderSchema{Type: "decision", LabelNames: []string{"node"}}, hcl.BlockHeaderSchema{Type: "policy"}, hcl.BlockHeaderSchema{Type: "expect"})
	attrs := content.Attributes
	if task := optional[string](p, attrs["task"]); task != nil {
		if test.task, test.hasTask = task.value, true; !compiler.IntentIn(test.task).Empty() {
			test.Variant.Task = test.task
		}
	}
	test.tiers = p.words(attrs["tier"])
	if attr := attrs["signals"]; attr != nil {
		test.signals = located[compiler.Signals]{compiler.Signals{}, attr.Expr.Range()}
		for name, value := range p.entries(attr) {
			test.signals.value[name.value] = decimal.NewFromFloat(read[float64](p, value).value)
		}
	}
	for name, value := range p.entries(attrs["variables"]) {
		given := read[cty.Value](p, value).value
		if p.diags.HasErrors() {
			continue
		}
		input, err := lang.ValueInput(name.value, given, name.at)
		if err != nil {
			p.errorf(value.Range(), "Invalid value", "It cannot be given to a variable: %v.", err)
		}
		test.Variant.Inputs = append(test.Variant.Inputs, input)
	}
	if layer := p.single(content, "policy"); layer != nil {
		braces := layer.Body.(*hclsyntax.Body).SrcRange
		test.Variant.File = p.name
		test.Variant.Policy = strings.Repeat("\n", braces.Start.Line-1) + p.text[braces.Start.Byte+1:braces.End.Byte-1] + "\n"
	}
	test.decisions = p.decisions(block.Body)
	if expect := p.single(content, "expect"); expect != nil && len(expect.Body.(*hclsyntax.Body).Attributes) > 0 {
		test.expect = p.expectations(expect.Body)
	} else if !p.diags.HasErrors() {
		p.errorf(test.At, "Nothing is expected", `This test could not fail. Add a block such as expect { status = "done" }.`)
	}
	return test
}

func (p *parser) single(content *hcl.BodyContent, blockType string) *hcl.Block {
	blocks := content.Blocks.OfType(blockType)
	if len(blocks) == 0 {
		return nil
	} else if len(blocks) > 1 {
		p.errorf(blocks[1].DefRange, "Duplicate block", "A test has one %s block. Move this one's content into the first.", blockType)
	}
	return blocks[0]
}

func (p *parser) decisions(body hcl.Body) []decision {
	var written struct {
		Decisions []decision `hcl:"decision,block"`
	}
	if p.ok(gohcl.DecodeBody(p.only(body, "decision"), nil, &written)) {
		for _, decision := range written.Decisions {
			p.among(located[string]{decision.Action, decision.ActionRange}, slices.Sorted(maps.Keys(actions())))
		}
	}
	return written.Decisions
}
