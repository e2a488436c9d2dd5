package expr

import (
	"cmp"
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/conductor/conductor/lang"
)

// term is what is known about a subexpression.
type term struct {
	value   cty.Value
	runText *hcl.Range
	// items is set for a list that is written out or spliced together.
	items []term
}

// failed stands in for a subexpression whose error is already reported. It has
// every type, so it causes no further errors.
var failed = term{value: cty.DynamicVal}

// checker walks the syntax itself, because HCL's own evaluation skips whatever
// an unknown value makes it unable to reach. At each node it hands the checked
// children back to HCL as literals, so the operators' rules are not written twice.
type checker struct {
	scope    Scope
	bindings map[Ref]Binding
	locals   map[string]term
	items    map[*hclsyntax.AnonSymbolExpr]term
	// guarded is set in code that may not be reached, where only types count:
	// var.list[0] is fine behind a test that the list is not empty.
	guarded   bool
	shellText *hcl.Range
	// files holds the text of each file that the expression reads.
	files []string
	meter meter
	diags hcl.Diagnostics
	// unknownNames are those of the diags that try and can do not catch.
	unknownNames map[*hcl.Diagnostic]bool
}

func (c *checker) errorf(at hcl.Range, summary, format string, args ...any) term {
	c.diags = append(c.diags, lang.Errorf(at, summary, format, args...))
	return failed
}

func (c *checker) check(syntax hclsyntax.Expression) term {
	if c.meter.stopped() {
		return failed
	}
	result := c.checkNode(syntax)
	if !c.meter.charge(syntax, result.value) {
		return failed
	}
	if result.runText != nil && !holdsText(result.value.Type()) {
		result.runText = nil
	}
	return result
}

func (c *checker) checkNode(syntax hclsyntax.Expression) term {
	switch e := syntax.(type) {
	case *hclsyntax.LiteralValueExpr:
		return term{value: e.Val}
	case *hclsyntax.ParenthesesExpr:
		return c.checkNode(e.Expression)
	case *hclsyntax.TemplateWrapExpr:
		return c.checkNode(e.Wrapped)
	case *hclsyntax.TemplateExpr:
		return c.template(e)
	case *hclsyntax.TemplateJoinExpr:
		return unknown(cty.String, c.check(e.Tuple).runText)
	case *hclsyntax.ScopeTraversalExpr:
		return c.reference(e.Traversal)
	case *hclsyntax.RelativeTraversalExpr:
		return c.traverse(c.check(e.Source), e.Traversal)
	case *hclsyntax.IndexExpr:
		return c.index(e)
	case *hclsyntax.SplatExpr:
		return c.splat(e)
	case *hclsyntax.AnonSymbolExpr:
		return c.items[e]
	case *hclsyntax.TupleConsExpr:
		return c.tuple(e)
	case *hclsyntax.ObjectConsExpr:
		return c.object(e)
	case *hclsyntax.ObjectConsKeyExpr:
		if name := bareKey(e); name != "" {
			return term{value: cty.StringVal(name)}
		}
		return c.check(e.Wrapped)
	case *hclsyntax.ConditionalExpr:
		return c.conditional(e)
	case *hclsyntax.ForExpr:
		return c.loop(e)
	case *hclsyntax.BinaryOpExpr:
		return c.binary(e)
	case *hclsyntax.UnaryOpExpr:
		operand := c.expect(e.Val, e.Op.Type)
		return c.apply(&hclsyntax.UnaryOpExpr{Op: e.Op, Val: literal(operand, e.Val), SrcRange: e.SrcRange})
	case *hclsyntax.FunctionCallExpr:
		return c.call(e)
	}
	return c.errorf(syntax.Range(), "Unsupported expression", "Policies cannot use this kind of expression.")
}

// apply evaluates a node whose children are literals. Run-time text in any of
// the sources reaches the result.
func (c *checker) apply(node hclsyntax.Expression, sources ...term) term {
	if c.meter.stopped() {
		return failed
	}
	value, diags := valueOf(node, &hcl.EvalContext{Functions: c.scope.Functions})
	if diags.HasErrors() {
		c.diags = append(c.diags, diags...)
		return failed
	}
	return term{value: value, runText: firstRunText(sources)}
}

func unknown(t cty.Type, runText *hcl.Range) term {
	return term{value: cty.UnknownVal(t), runText: runText}
}

func firstRunText(terms []term) (at *hcl.Range) {
	for _, t := range terms {
		at = cmp.Or(at, t.runText)
	}
	return at
}

func literal(t term, at hclsyntax.Expression) hclsyntax.Expression {
	return &hclsyntax.LiteralValueExpr{Val: t.value, SrcRange: at.Range()}
}

// expect checks an expression that must be of one primitive type. HCL would let
// a string through, in the hope that it spells a number or a bool.
func (c *checker) expect(syntax hclsyntax.Expression, want cty.Type) term {
	result := c.check(syntax)
	if got := result.value.Type(); got != want && got != cty.DynamicPseudoType {
		return c.errorf(syntax.Range(), "Wrong type", "This is %s, but %s is needed here.", Describe(got), Describe(want))
	}
	return result
}

func (c *checker) reference(traversal hcl.Traversal) term {
	if local, ok := c.locals[traversal.RootName()]; ok {
		return c.traverse(local, traversal[1:])
	}
	ref, at := RefOf(traversal)
	binding, diag := c.scope.Lookup(ref, at)
	if diag != nil {
		return c.unresolved(diag)
	}
	if c.bindings == nil {
		c.bindings = map[Ref]Binding{}
	}
	c.bindings[ref] = binding
	start := term{value: binding.Value}
	if c.guarded {
		start.value = cty.UnknownVal(binding.Value.Type())
	}
	if binding.Later != nil && binding.Choices == nil {
		start.runText = traversal.SourceRange().Ptr()
	}
	return c.traverse(start, traversal[2:])
}

func (c *checker) traverse(from term, path hcl.Traversal) term {
	for _, step := range path {
		t := from.value.Type()
		switch step := step.(type) {
		case hcl.TraverseAttr:
			if t.IsObjectType() && !t.HasAttribute(step.Name) {
				return c.errorf(step.SrcRange, "Unknown field", "This value has no field %q. %s",
					step.Name, lang.Suggest(step.Name, slices.Collect(maps.Keys(t.AttributeTypes()))))
			}
		case hcl.TraverseIndex:
			if isList(t) && step.Key.Type() == cty.String {
				return c.errorf(step.SrcRange, "Wrong type", "This is a string, but a number is needed here.")
			}
			if c.guarded && from.runText == nil && (t.IsTupleType() || t.IsObjectType()) {
				if _, diags := step.TraversalStep(from.value); diags.HasErrors() {
					return failed // the guard may be a test that the item exists
				}
			}
		}
		value, diags := step.TraversalStep(from.value)
		if diags.HasErrors() {
			c.diags = append(c.diags, diags...)
			return failed
		}
		from = term{value: value, runText: from.runText}
	}
	return from
}

func isList(t cty.Type) bool { return t.IsListType() || t.IsTupleType() }

// Describe names a type for a message, with its article.
func Describe(t cty.Type) string {
	switch {
	case t.IsObjectType():
		return "an object"
	case t.IsTupleType():
		return "a list"
	}
	return "a " + t.FriendlyName()
}
