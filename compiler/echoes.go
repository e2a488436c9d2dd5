package compiler

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/conductor/conductor/lang"
)

func inStd(at hcl.Range) bool { return strings.HasPrefix(at.Filename, lang.StdPrefix) }

// withoutEchoes leaves out the errors that most likely follow from another. A standard
// policy is valid by itself, so an error inside it comes from the user's files, and is
// shown only once those have none.
func (c *compiler) withoutEchoes(loaded, found hcl.Diagnostics) hcl.Diagnostics {
	diags := slices.Concat(loaded, slices.DeleteFunc(found, c.policy.Echoes))
	isOwn := func(diag *hcl.Diagnostic) bool { return diag.Subject == nil || !inStd(*diag.Subject) }
	if !slices.ContainsFunc(diags, isOwn) {
		for _, diag := range diags {
			if c.blameOverride(diag) {
				break
			}
		}
	}
	if !slices.ContainsFunc(diags, isOwn) {
		return diags
	}
	return slices.DeleteFunc(diags, func(diag *hcl.Diagnostic) bool { return !isOwn(diag) })
}

// blameOverride moves an error in an expression to the override of a variable that it reads.
func (c *compiler) blameOverride(diag *hcl.Diagnostic) bool {
	at := *diag.Subject
	written, _ := hclsyntax.ParseExpression([]byte(scope{compiler: c}.sourceAt(at.Filename, at.Start.Byte, at.End.Byte)), "", hcl.InitialPos)
	for _, traversal := range written.Variables() {
		root, name, _ := lang.Reference(&hclsyntax.ScopeTraversalExpr{Traversal: traversal[:min(2, len(traversal))]})
		_, given := c.policy.Given[name]
		if value := c.declared["variable"][name].Attr("default"); root == "var" && !given && value != nil && !inStd(value.NameRange) {
			diag.Detail += " var." + name + " is read at " + lang.Where(at) + "."
			diag.Subject = value.Expr.Range().Ptr()
			return true
		}
	}
	return false
}
