//go:build unix

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"mvdan.cc/sh/v3/syntax"
)

// atHand are the programs of someone who follows the manual here. No agent CLI is among them.
var atHand = []string{"conductor", "git", "sh"}

// outOfReach matches a command that needs a network or a service, or that goes on until it is stopped.
var outOfReach = regexp.MustCompile(`^conductor (ui|worker|revise|lsp|ci|tools install)\b|^conductor .*--(issue|engine|update-database|install-tools|fetch)\b|^git (clone|push|pull|fetch)\b`)

// readersProject has what the manual's commands name.
var readersProject = map[string]string{
	"conductor.hcl": `import "std/sdlc" {}
repo "app" { test = "true" }
override "variable" "other_vendors" { default = [] }
executor "default" {
  kind   = "scripted"
  script = "script/answers.hcl"
}
`,
	"script/answers.hcl": `
answer "classifier" { outputs = { signals = { scope = 1, type = 1, risk = 1, ambiguity = 1, intent_sensitivity = 1 } } }
answer "shaper" { outputs = { contract = { task = "Refuse", criteria = [{ given = "no items", when = "I pay", then = "I cannot" }], scope = [], non_goals = [] } } }
answer "step.analyze_codebase" { outputs = { analysis = { summary = "Small", files = [], conventions = [], acceptance_criteria = [], risks = [] } } }
answer "step.implement" { files = { "pager.txt" = "Fixed\n" } }
answer "*" { verdict = "pass" }
`,
	"waiting.hcl": `
lifecycle { phases = ["build"] }
tier "only" { workflow = workflow.main }
workflow "main" {
  phase "build" {
    step "write" {
      run    = "echo more >>pager.txt"
      writes = ["pager.txt"]
    }
    approval "ship" {
      message = "Ship it?"
      fix     = step.write
    }
  }
}`,
	"policy.test.hcl": "test \"a typo\" {\n  task = \"Fix a typo\"\n  expect { tier = \"trivial\" }\n}\n",
	"checkout.md":     "Reject an empty cart.\n", "a.hcl": "a = 1\n", "shared/b.hcl": "b = 1\n",
}

const (
	haveWaitingRun = `case $(conductor status --json) in *'"status":"waiting"'*) ;; *) conductor apply --policy waiting.hcl --auto-approve Wait || [ $? = 3 ] ;; esac`
	haveRun        = `conductor status || conductor apply --auto-approve --tier trivial Fix`
)

// preludes bring about what the manual takes for granted before a command.
var preludes = map[string]string{
	"approve": haveWaitingRun, "reject": haveWaitingRun, "export": haveWaitingRun, "resume": haveWaitingRun, "cancel": haveWaitingRun,
	"status": haveRun, "logs": haveWaitingRun, "audit": haveWaitingRun, "report": haveWaitingRun,
	"import": `conductor reset --auto-approve`,
	"verify": haveRun + ` && conductor export run.zip && git branch delivered $(git for-each-ref --format='%(refname)' refs/heads/conductor)`,
}

// checkShell runs each statement whose programs are at hand, in order, in a project with
// scripted agents. In any other, conductor only parses the flags that it is given.
func checkShell(t *testing.T, s snippet) {
	t.Helper()
	runShell(t, s.text)
}

func runShell(t *testing.T, script string) (stdout string) {
	t.Helper()
	follower := sync.OnceValue(func() *user { return followerOfTheManual(t) })
	for _, statement := range parseShell(t, script).Stmts {
		calls := commandsIn(statement)
		if len(calls) == 0 || slices.ContainsFunc(calls, func(words []string) bool {
			return !slices.Contains(atHand, words[0]) || outOfReach.MatchString(strings.Join(words, " "))
		}) {
			readerOf(t, nil).wantKnownToConductor(calls)
			continue
		}
		stdout += follower().follow(printed(statement), calls[len(calls)-1])
	}
	return stdout
}

func followerOfTheManual(t *testing.T) *user {
	t.Helper()
	u, bin := newUser(t, readersProject), t.TempDir()
	for _, name := range atHand {
		program, err := exec.LookPath(name)
		must(t, err)
		must(t, os.Symlink(program, filepath.Join(bin, name)))
	}
	u.env = append(u.env, "PATH="+bin, "PR_HEAD=delivered")
	u.sh("git update-ref refs/remotes/origin/main HEAD")
	return u
}

// follow runs a statement, and says yes if it asks. Its innermost or last call chooses the prelude.
func (u *user) follow(statement string, call []string) string {
	u.Helper()
	verb := ""
	if len(call) > 1 && call[0] == "conductor" {
		verb = call[1]
	}
	if prelude := preludes[verb]; prelude != "" {
		u.sh(prelude)
	}
	result := u.try("sh", "-c", "echo yes | {\n"+statement+"\n}")
	if want := map[string]int{"reject": 3}[verb]; result.code != want { // the work comes back for approval
		u.Errorf("%s\nexited %d, want %d\n%s%s", statement, result.code, want, result.stderr, result.stdout)
	}
	u.Log("ran:", statement)
	return result.stdout
}

// wantKnownToConductor relies on --help, which is heeded only once the command is found and every flag is parsed.
func (u *user) wantKnownToConductor(calls [][]string) {
	u.Helper()
	for _, words := range calls {
		if words[0] == "conductor" {
			u.conductor(0, append(words[1:], "--help")...)
			u.Log("parsed:", strings.Join(words, " "))
		}
	}
}

func parseShell(t *testing.T, script string) *syntax.File {
	t.Helper()
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	must(t, err)
	return file
}

func printed(node syntax.Node) string {
	var text strings.Builder
	_ = syntax.NewPrinter().Print(&text, node) // a builder does not fail
	return text.String()
}

// commandsIn lists the words of each command as they are written, less the quotes around them.
func commandsIn(node syntax.Node) (calls [][]string) {
	for node := range syntax.Preorder(node) {
		if call, ok := node.(*syntax.CallExpr); ok && len(call.Args) > 0 {
			var words []string
			for _, word := range call.Args {
				words = append(words, strings.Trim(printed(word), `'"`))
			}
			calls = append(calls, words)
		} else if declaration, ok := node.(*syntax.DeclClause); ok {
			calls = append(calls, []string{declaration.Variant.Value})
		}
	}
	return calls
}

var typed = regexp.MustCompile(`(?m)^\$ (.*\n)`)

// checkTranscript runs what is typed. What it printed was for another project.
func checkTranscript(t *testing.T, s snippet) {
	t.Helper()
	var script strings.Builder
	for _, line := range typed.FindAllStringSubmatch(s.text, -1) {
		script.WriteString(line[1])
	}
	if runShell(t, script.String()) == "" {
		t.Error("no line that starts with $ printed anything")
	}
}

// checkWholeTranscript is for one command whose output is the same in any project.
func checkWholeTranscript(t *testing.T, s snippet) {
	t.Helper()
	contains(t, runShell(t, typed.FindStringSubmatch(s.text)[1]), typed.ReplaceAllString(s.text, ""))
}

// checkSlashCommands holds what is typed in Claude Code to the flags of the command that it stands for.
func checkSlashCommands(t *testing.T, s snippet) {
	t.Helper()
	lines := strings.NewReplacer("/conductor:conduct new", "conductor apply", "/conductor:conduct", "conductor", "'", "").Replace(s.text)
	readerOf(t, nil).wantKnownToConductor(commandsIn(parseShell(t, lines)))
}

func TestCommandsInTheManualsSentencesExist(t *testing.T) {
	t.Parallel()
	u, help := readerOf(t, nil), map[string]string{}
	for _, page := range manualPages(t) {
		for _, quoted := range regexp.MustCompile("`conductor ([a-z]+)([^`\n]*)`").FindAllStringSubmatch(readFile(t, page), -1) {
			if help[quoted[1]] == "" {
				help[quoted[1]] = u.try("conductor", quoted[1], "--help").stdout
			}
			flags := regexp.MustCompile(` --[a-z-]+`).FindAllString(quoted[2], -1)
			if slices.ContainsFunc(append(flags, " --help"), func(flag string) bool { return !strings.Contains(help[quoted[1]], flag+" ") }) {
				t.Errorf("%s: conductor does not know %s", page, quoted[0])
			}
		}
	}
}
