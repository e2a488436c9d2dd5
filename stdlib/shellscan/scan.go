// Package shellscan tells which programs a shell script would run, without running it.
// It looks into wrappers, nested shells and script files, and follows variables and cd
// as far as the text shows them. Every branch counts as taken.
package shellscan

import (
	"maps"
	"path/filepath"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Unknown stands in a word for a part that only running the script would tell.
const Unknown = "\uFFFC"

// Known reports whether a word has no such part.
func Known(word string) bool { return !strings.Contains(word, Unknown) }

// Command is one program, or one redirection to a file.
type Command struct {
	// Args is empty for a redirection.
	Args []string
	// Output is the file of a redirection.
	Output string
	// Dir is where it runs, or Unknown.
	Dir string
	// Stdin is what a here-document, a file or an echo gives it.
	Stdin string
	// Vars has the variables that the script has set so far. It is valid during the visit.
	Vars map[string]string
}

// Path resolves one of the command's arguments as a file name.
func (c Command) Path(name string) string { return resolve(c.Dir, name) }

func resolve(dir, name string) string {
	if filepath.IsAbs(name) || strings.HasPrefix(name, Unknown) {
		return filepath.Clean(name)
	} else if !Known(dir) { // ".." must not cancel what is unknown
		return dir + "/" + name
	}
	return filepath.Join(dir, name)
}

// Scanner reads scripts. Its work is bounded, however they nest or repeat.
type Scanner struct {
	// Visit is called for each command, in order. It may call Script and Argv.
	Visit func(Command)
	// ReadFile returns a file's text, or "". Getenv looks up the environment. Both may be nil.
	ReadFile, Getenv func(string) string

	// written has the files that the script itself has made.
	written      map[string]string
	aliases      map[string]string
	functions    map[string]*syntax.Stmt
	depth, spent int
}

// The bounds. The parser recurses, so a script's size bounds its stack.
const (
	maxScript = 256 << 10
	maxSpent  = 4 << 20
	maxDepth  = 12
)

// shell is the state of one shell process.
type shell struct {
	*Scanner
	dir    string
	vars   map[string]string
	params []string
}

// Script visits the commands of a script that starts in dir, with $1… as given.
func (s *Scanner) Script(text, dir string, params ...string) {
	s.start(dir, params).source(text)
}

// Argv visits a program that is started with no shell.
func (s *Scanner) Argv(args []string, dir string) { s.start(dir, nil).run(args, "") }

func (s *Scanner) start(dir string, params []string) *shell {
	if s.written == nil {
		s.written, s.aliases, s.functions = map[string]string{}, map[string]string{}, map[string]*syntax.Stmt{}
	}
	return &shell{Scanner: s, dir: dir, vars: map[string]string{}, params: params}
}

// spend reports whether there is any allowance left for work of this size.
func (s *Scanner) spend(size int) bool {
	s.spent += size
	return s.spent <= maxSpent
}

func (s *Scanner) nested(work func()) {
	if s.depth++; s.depth <= maxDepth {
		work()
	}
	s.depth--
}

func (sh *shell) fork() *shell {
	child := *sh
	if sh.spend(4 * len(sh.vars)) {
		child.vars = maps.Clone(sh.vars)
	}
	return &child
}

func (sh *shell) source(text string) {
	text = text[:min(len(text), maxScript)]
	if !sh.spend(len(text)) {
		return
	}
	sh.nested(func() {
		// A here-document is read only after the rest of its line, so parse all first.
		statements, whole := parse(text, syntax.LangBash)
		if !whole {
			if others, _ := parse(text, syntax.LangZsh); len(others) > len(statements) {
				statements = others
			}
		}
		for _, statement := range statements {
			sh.statement(statement, "")
		}
	})
}

// parse returns what comes before any syntax error, which a shell too would run.
func parse(text string, dialect syntax.LangVariant) (statements []*syntax.Stmt, whole bool) {
	whole = true
	for statement, err := range syntax.NewParser(syntax.Variant(dialect)).StmtsSeq(strings.NewReader(strings.ToValidUTF8(text, "?"))) {
		if err != nil {
			whole = false
		} else {
			statements = append(statements, statement)
		}
	}
	return statements, whole
}

// statement returns what the statement prints, or Unknown.
func (sh *shell) statement(statement *syntax.Stmt, stdin string) (stdout string) {
	if !sh.spend(16) {
		return Unknown
	}
	var outputs []string
	for _, redirect := range statement.Redirs {
		switch target := sh.text(redirect.Word); redirect.Op {
		case syntax.Hdoc, syntax.DashHdoc:
			stdin = sh.document(redirect)
		case syntax.WordHdoc:
			stdin = target
		case syntax.RdrIn:
			stdin = sh.read(target)
		case syntax.DplIn, syntax.DplOut:
		default:
			sh.Visit(Command{Output: target, Dir: sh.dir})
			if redirect.N == nil || redirect.N.Value == "1" {
				outputs = append(outputs, resolve(sh.dir, target))
			}
		}
	}
	stdout = sh.compound(statement.Cmd, stdin)
	for _, path := range outputs {
		if sh.spend(len(sh.written[path])) {
			sh.written[path] += stdout + "\n"
		}
	}
	return stdout
}

func (sh *shell) compound(command syntax.Command, stdin string) string {
	switch command := command.(type) {
	case nil:
	case *syntax.CallExpr:
		return sh.call(command, stdin)
	case *syntax.BinaryCmd:
		if command.Op == syntax.Pipe || command.Op == syntax.PipeAll {
			return sh.statement(command.Y, sh.statement(command.X, stdin))
		}
		sh.statement(command.X, stdin)
		sh.statement(command.Y, stdin)
	case *syntax.Subshell:
		return sh.fork().statements(command.Stmts, stdin)
	case *syntax.Block:
		return sh.statements(command.Stmts, stdin)
	case *syntax.DeclClause:
		sh.assign(command.Args)
	case *syntax.ForClause:
		sh.loop(command)
	case *syntax.FuncDecl:
		if command.Name != nil {
			sh.functions[command.Name.Value] = command.Body
		}
		body := sh.fork() // it may be called in ways that do not show, as by a trap
		body.params = []string{Unknown}
		body.within(command)
	default:
		sh.within(command)
	}
	return Unknown
}

func (sh *shell) statements(statements []*syntax.Stmt, stdin string) string {
	printed := make([]string, len(statements))
	for i, statement := range statements {
		printed[i] = sh.statement(statement, stdin)
	}
	return strings.Join(printed, "\n")
}

// within visits the statements anywhere beneath a node.
func (sh *shell) within(node syntax.Node) {
	syntax.Walk(node, func(node syntax.Node) bool {
		statement, ok := node.(*syntax.Stmt)
		if ok {
			sh.statement(statement, "")
		}
		return !ok
	})
}

func (sh *shell) loop(loop *syntax.ForClause) {
	const mostRounds = 8
	each, ok := loop.Loop.(*syntax.WordIter)
	if !ok || len(each.Items) == 0 {
		sh.within(loop)
		return
	}
	values := sh.fields(each.Items)
	if len(values) == 0 || len(values) > mostRounds {
		values = append(values[:min(len(values), mostRounds)], Unknown)
	}
	for _, value := range values {
		sh.vars[each.Name.Value] = value
		sh.statements(loop.Do, "")
	}
}

func (sh *shell) read(name string) string {
	if printed, isPipe := strings.CutPrefix(name, substitutedFile); isPipe {
		return printed
	}
	return sh.Contents(resolve(sh.dir, name))
}

// Contents returns a file's text, as the script would have left it so far.
func (s *Scanner) Contents(path string) string {
	text, ok := s.written[path]
	if !ok && s.ReadFile != nil && Known(path) && s.spend(1<<10) {
		text = s.ReadFile(path)
	}
	if !s.spend(len(text) / 16) {
		return ""
	}
	return text
}
