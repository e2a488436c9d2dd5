package check

import (
	"context"
	"go/ast"
	"go/parser"
	"go/token"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/conductor/conductor/lang/lazy"
	"github.com/conductor/conductor/stdlib/check/internal/results"
)

// maxRounds bounds the runs of one commit. Go reports ten errors at a time.
const maxRounds = 8

// runIsolated runs the tests so that each gets a result of its own. In Go, one test
// that panics or does not compile takes its whole package with it, so such tests
// are recorded, cut out of the worktree, and the rest run again. It stops early
// once the outcome is enough, which may be nil.
func (s *suite) runIsolated(ctx context.Context, enough func(*outcome) bool) (*outcome, error) {
	var cut []results.Test
	exit := 0
	for round := 1; ; round++ {
		o, err := s.run(ctx)
		if err != nil {
			return nil, err
		}
		if round == 1 {
			exit = o.exit
		}
		obstacles := o.obstacles()
		for _, test := range cut {
			o.Add(test)
		}
		if o.exit = exit; round == maxRounds {
			return o, nil
		}
		progress := false
		for _, place := range obstacles {
			name, removed, err := s.cutOut(place)
			if err != nil {
				return nil, err
			}
			progress = progress || removed
			for _, test := range o.resultsOf(place, name) {
				o.Add(test)
				cut = append(cut, test)
			}
		}
		if !progress || enough != nil && enough(o) {
			return o, nil
		}
	}
}

// obstacle is a line of Go that keeps a package's tests from running.
type obstacle struct {
	pkg, file string
	line      int
	// compileError is empty for a test that ended its process.
	compileError string
}

func (o *outcome) obstacles() (obstacles []obstacle) {
	for _, fault := range o.Faults {
		places := o.compileErrors(fault)
		if !slices.ContainsFunc(places, func(p obstacle) bool { return !strings.HasSuffix(p.file, "_test.go") }) {
			obstacles = append(obstacles, places...)
		}
	}
	for _, test := range o.Tests {
		if test.Halted && test.File != "" {
			obstacles = append(obstacles, obstacle{pkg: test.Package, file: test.File, line: test.Line})
		}
	}
	return obstacles
}

var goError = lazy.Regexp(`(?m)^(\S+\.go):(\d+):\d+: .*`)

func (o *outcome) compileErrors(fault results.Fault) (places []obstacle) {
	if fault.Package == "" || fault.Late {
		return nil
	}
	folder := o.project.GoFolder(fault.Package)
	for _, match := range goError().FindAllStringSubmatch(fault.Output, -1) {
		file := path.Clean(match[1])
		if folder != "" && strings.HasSuffix(file, "_test.go") { // only a package's own tests are compiled with it
			file = path.Join(folder, path.Base(file))
		}
		line, _ := strconv.Atoi(match[2]) // the pattern allows only digits
		places = append(places, obstacle{pkg: fault.Package, file: file, line: line, compileError: match[0]})
	}
	return places
}

// resultsOf returns what is known of a function that was cut out, if it is a test.
func (o *outcome) resultsOf(place obstacle, function string) (tests []results.Test) {
	isTest := slices.ContainsFunc([]string{"Test", "Example", "Fuzz"}, func(prefix string) bool { return strings.HasPrefix(function, prefix) })
	if isTest && place.compileError != "" {
		return []results.Test{{
			Package: place.pkg, File: place.file, Line: place.line, Titles: []string{function},
			Outcome: results.Uncompiled, Output: place.compileError,
		}}
	}
	for _, test := range o.Tests {
		if test.Package == place.pkg && test.Titles[0] == function {
			tests = append(tests, test)
		}
	}
	return tests
}

// cutOut blanks the import or declaration at a place, keeping every other line
// where it is, and returns its name if it is a function. What every test of the
// package depends on is left alone.
func (s *suite) cutOut(place obstacle) (function string, removed bool, err error) {
	text, positions, syntax := s.parseGo(place.file)
	if syntax == nil {
		return "", false, nil
	}
	holds := func(node ast.Node) bool {
		return positions.Position(node.Pos()).Line <= place.line && place.line <= positions.Position(node.End()).Line
	}
	at := slices.IndexFunc(syntax.Decls, func(d ast.Decl) bool { return holds(d) })
	if at < 0 {
		return "", false, nil
	}
	var node ast.Node = syntax.Decls[at]
	switch declaration := node.(type) {
	case *ast.FuncDecl:
		if declaration.Recv == nil {
			function = declaration.Name.Name
		}
		if function == "TestMain" || function == "init" {
			return "", false, nil
		}
	case *ast.GenDecl:
		if declaration.Lparen.IsValid() && declaration.Tok != token.CONST { // constants may count on their order
			if at = slices.IndexFunc(declaration.Specs, func(s ast.Spec) bool { return holds(s) }); at < 0 {
				return "", false, nil
			}
			node = declaration.Specs[at]
		}
	}
	for i := positions.Position(node.Pos()).Offset; i < positions.Position(node.End()).Offset; i++ {
		if text[i] != '\n' {
			text[i] = ' '
		}
	}
	return function, true, s.root.WriteFile(place.file, text, 0o644)
}

// parseGo returns no syntax for a file that cannot be read or parsed.
func (s *suite) parseGo(file string) ([]byte, *token.FileSet, *ast.File) {
	text, err := s.root.ReadFile(file)
	if err != nil {
		return nil, nil, nil
	}
	positions := token.NewFileSet()
	syntax, err := parser.ParseFile(positions, file, text, parser.SkipObjectResolution)
	if err != nil {
		return nil, nil, nil
	}
	return text, positions, syntax
}
