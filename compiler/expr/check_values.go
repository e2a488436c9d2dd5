package expr

import (
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/conductor/conductor/lang"
)

func (c *checker) template(e *hclsyntax.TemplateExpr) term {
	if e.IsStringLiteral() {
		return c.checkNode(e.Parts[0])
	}
	node := &hclsyntax.TemplateExpr{SrcRange: e.SrcRange}
	parts := make([]term, len(e.Parts))
	for i, part := range e.Parts {
		parts[i] = c.check(part)
		if t := parts[i].value.Type(); !t.IsPrimitiveType() && t != cty.DynamicPseudoType {
			parts[i] = c.errorf(part.Range(), "Wrong type", "This is %s, which cannot be part of a string. Use join or jsonencode.", Describe(t))
		}
		node.Parts = append(node.Parts, literal(parts[i], part))
	}
	return c.apply(node, parts...)
}

func (c *checker) tuple(e *hclsyntax.TupleConsExpr) term {
	elements := make([]term, len(e.Exprs))
	values := make([]cty.Value, len(e.Exprs))
	for i, element := range e.Exprs {
		elements[i] = c.check(element)
		values[i] = elements[i].value
	}
	result := term{value: cty.TupleVal(values), runText: firstRunText(elements), items: elements}
	c.noteScript(result)
	return result
}

func (c *checker) noteScript(list term) {
	if list.runText != nil && c.shellText == nil {
		c.shellText = scriptText(list.items)
	}
}

func (c *checker) object(e *hclsyntax.ObjectConsExpr) term {
	node := &hclsyntax.ObjectConsExpr{SrcRange: e.SrcRange, OpenRange: e.OpenRange}
	var parts []term
	keys := map[string]bool{}
	for _, item := range e.Items {
		key, value := c.check(item.KeyExpr), c.check(item.ValueExpr)
		if name := key.value; name.Type() == cty.String && name.IsKnown() && !name.IsNull() {
			if keys[name.AsString()] {
				c.errorf(item.KeyExpr.Range(), "Duplicate name", "%q is given twice. Remove one of them.", name.AsString())
			}
			keys[name.AsString()] = true
		}
		parts = append(parts, key, value)
		node.Items = append(node.Items, hclsyntax.ObjectConsItem{KeyExpr: literal(key, item.KeyExpr), ValueExpr: literal(value, item.ValueExpr)})
	}
	return c.apply(node, parts...)
}

// index lets no run-time text through from the key, which only chooses.
func (c *checker) index(e *hclsyntax.IndexExpr) term {
	collection := c.check(e.Collection)
	var key term
	if isList(collection.value.Type()) {
		key = c.expect(e.Key, cty.Number)
	} else {
		key = c.check(e.Key)
	}
	node := *e
	node.Collection, node.Key = literal(collection, e.Collection), literal(key, e.Key)
	reported := len(c.diags)
	result := c.apply(&node, collection)
	if !key.value.IsKnown() && len(c.diags) == reported {
		// HCL forgets the type here, even where all the choices have the same one.
		if _, types, ok := c.elementsOf(collection.value.Type()); ok && len(types) == 1 {
			return unknown(types[0], collection.runText)
		}
	}
	return result
}

func (c *checker) binary(e *hclsyntax.BinaryOpExpr) term {
	var left, right term
	if want := e.Op.Impl.Params()[0].Type; want != cty.DynamicPseudoType {
		left = c.expect(e.LHS, want)
		if want == cty.Bool { // && and || may not reach their right side
			defer c.guard()()
		}
		right = c.expect(e.RHS, want)
	} else if left, right = c.check(e.LHS), c.check(e.RHS); mismatched(left.value.Type(), right.value.Type()) {
		return c.errorf(e.SrcRange, "Wrong type", "This compares %s with %s, and the two are never equal.",
			Describe(left.value.Type()), Describe(right.value.Type()))
	}
	return c.apply(&hclsyntax.BinaryOpExpr{Op: e.Op, LHS: literal(left, e.LHS), RHS: literal(right, e.RHS), SrcRange: e.SrcRange})
}

// mismatched reports two known types that differ, where one is primitive.
func mismatched(a, b cty.Type) bool {
	return a != cty.DynamicPseudoType && b != cty.DynamicPseudoType && (a.IsPrimitiveType() || b.IsPrimitiveType()) && !a.Equals(b)
}

func (c *checker) call(e *hclsyntax.FunctionCallExpr) term {
	called, ok := c.scope.Functions[e.Name]
	if !ok {
		return c.unresolved(lang.Errorf(e.NameRange, "Unknown function", "There is no function %q. %s",
			e.Name, lang.Suggest(e.Name, slices.Collect(maps.Keys(c.scope.Functions)))))
	}
	if (e.Name == "try" && len(e.Args) > 0 || e.Name == "can" && len(e.Args) == 1) && !e.ExpandFinal {
		return c.attempt(e)
	}
	node := *e
	node.Args = nil
	arguments := make([]term, len(e.Args))
	for i, argument := range e.Args {
		parameter := called.VarParam()
		if params := called.Params(); i < len(params) {
			parameter = &params[i]
		}
		if parameter != nil && parameter.Type == cty.Number && !e.ExpandFinal {
			arguments[i] = c.expect(argument, cty.Number)
		} else {
			arguments[i] = c.check(argument)
		}
		node.Args = append(node.Args, literal(arguments[i], argument))
	}
	if e.Name == "lookup" && len(arguments) > 1 && !e.ExpandFinal {
		arguments[1].runText = nil // the key only chooses
	}
	return c.refine(e.Name, arguments, c.apply(&node, arguments...))
}

// refine corrects what cty says of a call's result.
func (c *checker) refine(name string, arguments []term, result term) term {
	ofAnyType := func(argument term) bool { return argument.runText != nil && argument.value.Type().HasDynamicTypes() }
	switch name {
	case "file":
		if text, known := result.word(); known {
			c.files = append(c.files, text)
		}
	case "templatefile":
		if path, known := arguments[0].word(); known {
			text, _ := c.scope.Functions["file"].Call([]cty.Value{cty.StringVal(path)}) // it fails on no string
			c.files = append(c.files, text.AsString())
		}
	case "coalesce", "lookup", "merge", "element", "one", "coalescelist", "setunion", "setintersection", "setsubtract", "zipmap":
		if slices.ContainsFunc(arguments, ofAnyType) { // as in unify
			result.value = cty.DynamicVal
		}
	case "concat", "flatten", "distinct":
		if result.value.Type() == cty.DynamicPseudoType || slices.ContainsFunc(arguments, ofAnyType) {
			result.value = cty.UnknownVal(cty.List(cty.DynamicPseudoType))
		}
		if result.runText != nil {
			result.items = spliced(arguments)
			c.noteScript(result)
		}
	}
	return result
}
