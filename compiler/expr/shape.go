package expr

import (
	"fmt"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// Shape describes the syntax of an expression that waits for a run. Layout, comments,
// brackets and the paths of files do not show in it; Constants has the files' text.
func (e *Expr) Shape() string {
	var s shaper
	_ = hclsyntax.Walk(e.syntax, &s) // the walker reports nothing
	return s.String()
}

type shaper struct {
	strings.Builder
	// path is the latest argument that names a file, and hidden counts the open nodes from it inwards.
	path   hclsyntax.Node
	hidden int
}

func (s *shaper) Enter(node hclsyntax.Node) hcl.Diagnostics {
	if s.hidden > 0 || node == s.path {
		s.hidden++
		return nil
	}
	if _, ok := node.(*hclsyntax.ParenthesesExpr); ok {
		return nil
	}
	fmt.Fprintf(s, "(%T", node)
	switch e := node.(type) {
	case *hclsyntax.LiteralValueExpr:
		fmt.Fprintf(s, " %#v", e.Val)
	case *hclsyntax.ScopeTraversalExpr:
		s.traversal(e.Traversal)
	case *hclsyntax.RelativeTraversalExpr:
		s.traversal(e.Traversal)
	case *hclsyntax.FunctionCallExpr:
		if fmt.Fprint(s, " ", e.Name, e.ExpandFinal); e.Name == "file" || e.Name == "templatefile" {
			s.path = e.Args[0] // the call has been checked
		}
	case *hclsyntax.BinaryOpExpr:
		fmt.Fprintf(s, " %p", e.Op) // each operator is one value of the library's
	case *hclsyntax.UnaryOpExpr:
		fmt.Fprintf(s, " %p", e.Op)
	case *hclsyntax.ObjectConsKeyExpr:
		fmt.Fprintf(s, " %q", bareKey(e))
	case *hclsyntax.ForExpr:
		fmt.Fprintf(s, " %q %q %t %t %t", e.KeyVar, e.ValVar, e.KeyExpr != nil, e.CondExpr != nil, e.Group)
	}
	return nil
}

func (s *shaper) Exit(node hclsyntax.Node) hcl.Diagnostics {
	switch _, brackets := node.(*hclsyntax.ParenthesesExpr); {
	case s.hidden > 1:
		s.hidden--
	case s.hidden == 1:
		s.hidden = 0
		s.WriteString("(file)")
	case !brackets:
		s.WriteByte(')')
	}
	return nil
}

func (s *shaper) traversal(steps hcl.Traversal) {
	for _, step := range steps {
		switch step := step.(type) {
		case hcl.TraverseRoot:
			s.WriteString(" " + step.Name)
		case hcl.TraverseAttr:
			s.WriteString("." + step.Name)
		case hcl.TraverseIndex:
			fmt.Fprintf(s, "[%#v]", step.Key)
		}
	}
}
