package lang

import (
	"crypto/sha256"
	"fmt"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// templateValues stands for a template's values. No policy can write this name.
const templateValues = "(template)"

// expandTemplate turns templatefile(NAME, VALUES) into templatefile(NAME, [for v in [VALUES] : TEMPLATE][0]),
// where TEMPLATE reads its names from v. It is then checked and bounded like any expression.
func (l *loader) expandTemplate(call *hclsyntax.FunctionCallExpr, name cty.Value) {
	values := call.Args[1]
	at := values.Range()
	call.Args[1] = &hclsyntax.LiteralValueExpr{Val: cty.UnknownVal(cty.String), SrcRange: at}
	if !name.IsKnown() {
		return
	}
	template, parsed := l.templates[name.AsString()]
	if !parsed {
		template = l.parseTemplate(name.AsString())
		l.templates[name.AsString()] = template
	}
	if template != nil {
		call.Args[1] = &hclsyntax.IndexExpr{
			Collection: &hclsyntax.ForExpr{
				ValVar: templateValues, CollExpr: &hclsyntax.TupleConsExpr{Exprs: []hclsyntax.Expression{values}, SrcRange: at, OpenRange: at},
				ValExpr: template, SrcRange: at, OpenRange: at, CloseRange: at,
			},
			Key: &hclsyntax.LiteralValueExpr{Val: cty.Zero, SrcRange: at}, SrcRange: at, OpenRange: at, BracketRange: at,
		}
	}
}

// parseTemplate returns nil after reporting an error.
func (l *loader) parseTemplate(name string) hclsyntax.Expression {
	text := l.sources.Files[name]
	// A template has the limits of a heredoc, whose end it must not be able to spell.
	marker := "END_" + digest(text)
	opening := "text = <<" + marker + "\n"
	scanned := scan(opening+text+"\n"+marker+"\n", l.tokens)
	if l.tokens = scanned.tokens; scanned.excess != nil {
		start := min(max(0, scanned.excess.start-len(opening)), len(text))
		l.errorf(span(name, text, start, start), scanned.excess.summary, "%s", scanned.excess.detail)
		return nil
	}
	template, diags := hclsyntax.ParseTemplate([]byte(text), name, hcl.InitialPos)
	if diags.HasErrors() {
		l.diags = append(l.diags, firstSyntaxError(name, text, diags))
		return nil
	}
	free := map[hcl.Range]bool{}
	for _, traversal := range template.Variables() {
		free[traversal[0].SourceRange()] = true
	}
	diags = hclsyntax.VisitAll(template, func(node hclsyntax.Node) hcl.Diagnostics {
		switch node := node.(type) {
		case *hclsyntax.FunctionCallExpr:
			if node.Name == "templatefile" {
				return hcl.Diagnostics{Errorf(node.NameRange, "Template inside a template", "Call templatefile in the policy, and pass its text in as a value.")}
			}
		case *hclsyntax.ScopeTraversalExpr:
			if root := node.Traversal[0].SourceRange(); free[root] {
				field := hcl.TraverseAttr{Name: node.Traversal.RootName(), SrcRange: root}
				node.Traversal = append(hcl.Traversal{hcl.TraverseRoot{Name: templateValues, SrcRange: root}, field}, node.Traversal[1:]...)
			}
		}
		return nil
	})
	if l.diags = append(l.diags, diags...); diags.HasErrors() {
		return nil
	}
	l.pinCalls(fileCalls(template, scanned), scanned)
	return template
}

func digest(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) }
