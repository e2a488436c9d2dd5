package harden

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"strings"

	"github.com/conductor/conductor/lang/lazy"
	"github.com/conductor/conductor/stdlib/survey"
)

// sqlStart matches a literal that begins a statement, or a condition to be added to one.
var sqlStart = lazy.Regexp(`(?s)^.\s*(?:(?i:select\s.+\sfrom\s|insert\s+into\s|update\s+\S+\s+set\s|delete\s+from\s)|(?:WHERE|AND|OR) )`)

// sqlWaiver matches a #nosec that names no rule, or one of gosec's for SQL.
var sqlWaiver = lazy.Regexp(`(?m)#nosec(?:.*\bG20[12]\b|[ \t]*(?:$|[^G \t]|G\D))`)

// builtSQL finds SQL that Go code formats or concatenates. gosec's rules for this miss
// a query that is returned or chained, and any driver but database/sql.
func builtSQL(p *survey.Project, file string) (hits []hit) {
	source, _ := fs.ReadFile(p.FS, file) // gosec reports what cannot be read or parsed
	positions := token.NewFileSet()
	tree, err := parser.ParseFile(positions, file, source, parser.ParseComments|parser.SkipObjectResolution)
	if err != nil {
		return nil
	}
	lines := strings.Split(string(source), "\n")
	ast.Inspect(tree, func(node ast.Node) bool {
		if declaration, ok := node.(*ast.GenDecl); ok && declaration.Tok == token.CONST {
			return false
		} else if !buildsSQL(node) {
			return true
		}
		first, last := positions.PositionFor(node.Pos(), false).Line, positions.PositionFor(node.End(), false).Line
		if !sqlWaiver().MatchString(strings.Join(lines[max(0, first-2):last], "\n")) {
			hits = append(hits, hit{kind: sqlInjection, path: file, first: first, last: last})
		}
		return false
	})
	return hits
}

func buildsSQL(node ast.Node) bool {
	isSQL := func(expr ast.Expr) bool {
		literal, ok := expr.(*ast.BasicLit)
		return ok && sqlStart().MatchString(literal.Value)
	}
	switch node := node.(type) {
	case *ast.CallExpr:
		function, ok := node.Fun.(*ast.SelectorExpr)
		return ok && function.Sel.Name == "Sprintf" && len(node.Args) > 1 && isSQL(node.Args[0])
	case *ast.BinaryExpr:
		var first ast.Expr
		varies := false
		for sum := node; sum != nil && sum.Op == token.ADD; sum, _ = sum.X.(*ast.BinaryExpr) {
			_, constant := sum.Y.(*ast.BasicLit)
			first, varies = sum.X, varies || !constant
		}
		return varies && isSQL(first)
	}
	return false
}
