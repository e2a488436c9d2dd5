package expr

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// attempt checks a call of try or can. They catch what is wrong with a value, and not a
// name that the policy lacks.
func (c *checker) attempt(e *hclsyntax.FunctionCallExpr) term {
	defer c.guard()()
	var results []term
	for _, argument := range e.Args {
		before := len(c.diags)
		result := c.check(argument)
		if len(c.diags) > before {
			// It may yet have a value, of which the check has lost track.
			result = term{value: cty.DynamicVal, runText: c.runTextIn(argument)}
			c.diags = append(c.diags[:before], slices.DeleteFunc(c.diags[before:], func(diag *hcl.Diagnostic) bool { return !c.unknownNames[diag] })...)
		}
		results = append(results, result)
	}
	if e.Name == "can" {
		return unknown(cty.Bool, nil)
	}
	return unknown(commonType(results), firstRunText(results))
}

func (c *checker) runTextIn(syntax hclsyntax.Expression) *hcl.Range {
	for _, traversal := range syntax.Variables() {
		if ref, at := RefOf(traversal); c.locals[ref.Root].runText != nil || c.bindings[ref].Later != nil {
			return &at
		}
	}
	return nil
}

func (c *checker) unresolved(diag *hcl.Diagnostic) term {
	if c.unknownNames == nil {
		c.unknownNames = map[*hcl.Diagnostic]bool{}
	}
	c.diags, c.unknownNames[diag] = append(c.diags, diag), true
	return failed
}
