package detect

import (
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/conductor/conductor/runtime"
)

// ReportVariable names the place where a test command leaves its results.
const ReportVariable = runtime.ReportVariable

// Reporting is a test command that gives the result of each test: it prints
// `go test -json`, or writes JUnit XML or Jest's JSON into the folder that
// ReportVariable names. It carries on past a runner that fails, and fails itself.
type Reporting struct {
	Argv []string
	// Files must be in that folder first. It maps their names to their text.
	Files map[string]string
	// HeadOnly is set if tests share files with the code, so that the two cannot be
	// taken from different commits.
	HeadOnly bool
}

// Report adapts a project's test command, which may be nil. Where that names no
// runner that it knows, as `make test` does not, it adapts the command that
// Commands finds.
func Report(project fs.FS, test []string) (Reporting, bool) {
	if reporting, ok := adapt(tree{project}, test); ok {
		return reporting, true
	}
	return adapt(tree{project}, []string{"sh", "-c", Commands(project).Test})
}

// Adapt is Report that puts no other command in the place of the given one.
func Adapt(project fs.FS, test []string) (Reporting, bool) { return adapt(tree{project}, test) }

// exitFile holds the status of a command that failed. A variable would be lost
// in a subshell.
const exitFile = `"$` + ReportVariable + `/exit"`

func adapt(project tree, test []string) (Reporting, bool) {
	shell, script := asScript(test)
	a := adapter{project: project, files: map[string]string{}}
	script = a.script(script, ".", 0)
	script = fmt.Sprintf("(\n%s\n) || exit\nif [ -s %s ]; then exit \"$(cat %[2]s)\"; fi", script, exitFile)
	return Reporting{Argv: append(shell, script), Files: a.files, HeadOnly: a.headOnly}, a.runners > 0
}

func asScript(argv []string) (shell []string, script string) {
	if last := len(argv) - 1; last >= 2 && isProgram(argv[0], "sh", "bash", "dash", "zsh") && strings.HasSuffix(argv[last-1], "c") {
		return slices.Clone(argv[:last]), argv[last]
	}
	words := make([]string, len(argv))
	for i, argument := range argv {
		words[i] = quote(argument)
	}
	return []string{"sh", "-c"}, strings.Join(words, " ")
}

// adapter rewrites a script. Runners get flags and not variables such as GOFLAGS,
// which would also reach the programs that the tests start.
type adapter struct {
	project  tree
	files    map[string]string
	runners  int
	headOnly bool
}

// guards are the commands whose failure means that what follows must not run.
var guards = []string{"cd", ".", "source", "export", "set", "test", "[", "[[", "command", "which", "type"}

// script adapts a script that starts in dir and is depth package scripts deep.
func (a *adapter) script(script, dir string, depth int) string {
	invocations, rest := splitScript(script)
	var adapted strings.Builder
	for i, call := range invocations {
		if call.words[0] == "cd" && len(call.words) == 2 {
			dir = path.Join(dir, unquote(call.words[1]))
		}
		if strings.Contains(call.before, ")") {
			dir = "."
		}
		words, isRunner := a.invocation(call.words, dir, depth)
		text := strings.Join(words, " ")
		// A linter or another stack's tests may fail for the very reason that is
		// being looked into, and must not hide the results that follow.
		hidesNext := i+1 < len(invocations) && strings.HasPrefix(invocations[i+1].before, "&&")
		if isRunner || hidesNext && !slices.Contains(guards, words[0]) {
			text = fmt.Sprintf("{ %s || echo $? >%s; }", text, exitFile)
		}
		adapted.WriteString(call.before + text + " ")
	}
	return adapted.String() + rest
}

// invocation adapts one command, and reports whether it runs tests.
func (a *adapter) invocation(words []string, dir string, depth int) ([]string, bool) {
	if onlyMentions(words) {
		return words, false
	}
	for _, adapt := range []func([]string) []string{a.goTest, a.unittest, a.pytest, a.nodeTest, a.jestOrVitest, a.cargoTest} {
		if adapted := adapt(words); adapted != nil {
			a.runners++
			return adapted, true
		}
	}
	if adapted := a.packageScript(words, dir, depth); adapted != nil {
		return adapted, true
	}
	return words, false
}

// onlyMentions reports whether a command may name a runner and not run tests.
func onlyMentions(words []string) bool {
	return slices.Contains(guards, words[0]) || words[0] == "echo" || slices.Contains(words, "--version") ||
		findProgram(words, "pip", "pip3") >= 0 ||
		len(words) > 1 && slices.Contains([]string{"install", "i", "add", "sync"}, words[1]) && findProgram(words[:1], "pytest", "jest", "vitest") < 0
}

// reportFile is a word for a file that no other runner of the script writes.
func (a *adapter) reportFile(extension string) string {
	return fmt.Sprintf(`"$%s/%d.%s"`, ReportVariable, a.runners, extension)
}

func (*adapter) goTest(words []string) []string {
	at := findProgram(words, "go")
	if at < 0 {
		return nil
	}
	at = afterChangeOfFolder(words, at+1)
	if at >= len(words) || words[at] != "test" {
		return nil
	}
	return slices.Insert(slices.Clone(words), afterChangeOfFolder(words, at+1), "-json", "-count=1")
}

func (a *adapter) cargoTest(words []string) []string {
	at := findProgram(words, "cargo")
	if at < 0 || at+1 >= len(words) || words[at+1] != "test" {
		return nil
	}
	a.headOnly = true
	words = slices.DeleteFunc(slices.Clone(words), func(word string) bool { return word == "-q" || word == "--quiet" || word == "--no-fail-fast" })
	return slices.Insert(words, slices.Index(words, "test")+1, "--no-fail-fast")
}

// afterChangeOfFolder steps over -C, which Go takes only as the first flag.
func afterChangeOfFolder(words []string, at int) int {
	switch {
	case at+1 < len(words) && words[at] == "-C":
		return at + 2
	case at < len(words) && strings.HasPrefix(words[at], "-C="):
		return at + 1
	}
	return at
}
