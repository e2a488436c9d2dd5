//go:build unix

package main

import (
	"fmt"
	"maps"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/conductor/conductor/stdlib/executor/claude/claudetest"
)

func TestShopDemo(t *testing.T) {
	t.Parallel()
	demo, err := filepath.Abs("../../examples/shop/demo.sh")
	must(t, err)
	program, err := exec.LookPath("conductor")
	must(t, err)
	u := newUser(t, nil)
	result := u.expect(0, demo, program)
	contains(t, result.stderr, "has 5 items. The run now takes 17 model calls",
		"each.task[discount].step.implement starts: implementer · opus", "each.task[shipping].step.implement starts: implementer · sonnet",
		"AC4 has no test", `receipt.go:21: The commit "Show the discount on the receipt"`)

	scratch := regexp.MustCompile(`CONDUCTOR_HOME=(.*)/state;`).FindStringSubmatch(result.stdout)[1]
	u.dir, u.env = scratch+"/policy", append(u.env, "CONDUCTOR_HOME="+scratch+"/state")
	status, outcomes := u.status(), map[string]string{}
	for _, item := range status.Results {
		outcomes[item.Item] = fmt.Sprintf("%s in %s after %d fixes", item.Outcome, item.Repo, item.FixCycles)
	}
	if want := map[string]string{
		"each.task[discount]": "ready in api after 0 fixes", "each.task[receipt]": "ready in api after 2 fixes",
		"each.task[shipping]": "ready in api after 0 fixes", "each.task[checkout]": "ready in api after 0 fixes",
		"each.task[code-flag]": "ready-for-human in client after 3 fixes",
	}; !maps.Equal(outcomes, want) {
		t.Errorf("outcomes are %v, want %v", outcomes, want)
	}
	contains(t, readFile(t, status.Dir+"/plan.md"), "Take a discount code off a quote", "AC7")
	u.wantBesideItsTest(t, "AC4", "receipt", "an unknown code", "TestReceiptSaysThatACodeIsNotValid")
	branch := "conductor/" + status.RunID + "/"
	u.sh(fmt.Sprintf("cd ../api && for below in receipt shipping; do git merge-base --is-ancestor %s$below %[1]scheckout || exit; done", branch))
	if got := u.sh("for repo in api client; do git -C ../$repo rev-list --count main; done; git -C ../api worktree list | wc -l"); strings.Join(strings.Fields(got), " ") != "1 1 1" {
		t.Errorf("commits on each main, and worktrees of api: %q", got)
	}
	u.conductor(0, "verify", "--commit", branch+"checkout")
	u.conductor(2, "verify", "--commit", branch+"code-flag")
}

// calculator is a project whose abs is wrong, and a change to it with three faults.
type calculator struct {
	needs, manifest, manifestText string
	codeFile, code                string
	oldFile, oldTest              string
	// newTest, which is named weak, passes with the wrong abs too.
	newFile, newTest string
}

var calculators = map[string]calculator{
	"go": {
		"go", "go.mod", "module example.com/calc\n\ngo 1.22\n",
		"calc.go", "package calc\nfunc Add(a, b int) int { return a + b }\nfunc Abs(n int) int { return n }\n",
		"add_test.go", "package calc\nimport \"testing\"\nfunc TestAdd(t *testing.T) { if Add(2, 3) != 5 { t.Fail() } }\n",
		"abs_test.go", "package calc\nimport \"testing\"\nfunc Test_weak(t *testing.T) { if Abs(2) != 2 { t.Fail() } }\n",
	},
	"javascript": {
		"npm", "package.json", `{"scripts": {"test": "node --test"}}`,
		"calc.js", "exports.add = (a, b) => a + b;\nexports.abs = (n) => n;\n",
		"add.test.js", "require('node:test')('adds', () => require('node:assert').equal(require('./calc.js').add(2, 3), 5));\n",
		"abs.test.js", "require('node:test')('Test_weak', () => require('node:assert').equal(require('./calc.js').abs(2), 2));\n",
	},
	"python": {
		"pytest", "pytest.ini", "[pytest]\npython_functions = test_* Test_*\n",
		"calc.py", "def add(a, b): return a + b\ndef absolute(n): return n\n",
		"test_add.py", "from calc import add\ndef test_add(): assert add(2, 3) == 5\n",
		"test_abs.py", "from calc import absolute\ndef Test_weak(): assert absolute(2) == 2\n",
	},
}

func (c calculator) files() map[string]string {
	return map[string]string{
		c.manifest: c.manifestText, c.codeFile: c.code, c.oldFile: c.oldTest, ".gitignore": "__pycache__/\n.pytest_cache/\n",
		"conductor.hcl": `
import "std/concerto" {}
override "variable" "max_fix_cycles" { default = 0 }
executor "default" {
  kind   = "scripted"
  script = "answers.hcl"
}`,
		"answers.hcl": fmt.Sprintf(`
answer "step.split" {
  outputs = { subtasks = [{ id = "abs", title = "Mend abs", description = "Mend abs", repo = "", blocked_by = [], criteria = ["AC1", "AC2"] }] }
}
answer "each.task[abs].step.classify" {
  outputs = { difficulty = { level = "trivial", reason = "One line" } }
}
answer "each.task[abs].step.implement" {
  commit "refactor: Tidy the sum" {
    files = { %q = %q }
  }
  commit "Mend abs" {
    files = { %[1]q = %[3]q, %q = %q }
  }
  outputs = { proof = { tests = { AC1 = ["Test_weak"] } } }
}`, c.codeFile, strings.Replace(c.code, "a + b", "a * b", 1), c.code, c.newFile, c.newTest),
	}
}

func TestFaultsOfProofAreCaughtWithNoReviewer(t *testing.T) {
	t.Parallel()
	for name, project := range calculators {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			require(t, project.needs)
			u := newUser(t, project.files())
			result := u.conductor(3, "apply", "--auto-approve", `## Task
Mend abs
## Acceptance criteria
- Given a negative number, when abs is called, then it is positive
- Given zero, when abs is called, then it is zero`)
			contains(t, result.stdout, "AC2 has no test", "Test_weak", "passes on the base", "(refactor: Tidy the sum) breaks", "ready-for-human")
			if calls := u.status().Calls; calls != 3 {
				t.Errorf("%d calls, want those of the splitter, the classifier and the implementer", calls)
			}
		})
	}
}

func TestConcertoSpendsNothingOnTestsWhoseResultsItCannotRead(t *testing.T) {
	t.Parallel()
	files := calculators["javascript"].files()
	files["package.json"] = `{"scripts": {"test": "node add.test.js"}}`
	u := newUser(t, files)
	contains(t, u.conductor(1, "apply", "--auto-approve", "## Task\nMend abs\n## Acceptance criteria\n- Given zero, when abs is called, then it is zero").stderr,
		"needs the result of each test: set `test_report`")
	contains(t, u.try("conductor", "status").stderr, "no runs here")
}

// concertoModel plays every agent of std/concerto, on the Go calculator.
func concertoModel(c claudetest.Conversation) claudetest.Move {
	asksFor := func(field string) bool { return strings.Contains(string(c.Schema), `"`+field+`"`) }
	switch {
	case asksFor("contract"):
		return claudetest.Answer(`{"outputs": {"contract": {"task": "Mend abs", "criteria": [{"given": "-2", "when": "Abs is called", "then": "it is 2"}]}}}`)
	case asksFor("subtasks"):
		return claudetest.Answer(`{"outputs": {"subtasks": [{"id": "abs", "title": "Mend abs", "description": "d", "repo": "", "blocked_by": [], "criteria": ["AC1"]}]}}`)
	case asksFor("difficulty"):
		return claudetest.Answer(`{"outputs": {"difficulty": {"level": "trivial", "reason": "One line"}}}`)
	case asksFor("verdict"):
		return claudetest.Answer(`{"verdict": "pass"}`)
	}
	return claudetest.InOrder(
		claudetest.Write("abs_test.go", "package calc\nimport \"testing\"\nfunc TestAbs(t *testing.T) { if Abs(-2) != 2 { t.Fail() } }\n"),
		claudetest.Bash("sed 's/return n }/return max(n, -n) }/' calc.go >new && mv new calc.go && git add -A && git commit -qm 'Mend abs'"),
		claudetest.Answer(`{"summary": "Mended", "outputs": {"proof": {"tests": {"AC1": ["TestAbs"]}}}}`),
	)(c)
}

func TestConcertoWithClaudeCode(t *testing.T) {
	t.Parallel()
	files := calculators["go"].files()
	delete(files, "conductor.hcl")
	u := newUser(t, files)
	server := u.withClaude(concertoModel)
	contains(t, u.conductor(0, "shape", "abs is wrong").stdout, "AC1: Given -2, when Abs is called, then it is 2")

	u.conductor(0, "apply", "--auto-approve", "--policy", "std/concerto", "abs is wrong")
	status := u.status()
	if status.Calls != 5 || status.Results[0].FixCycles != 0 {
		t.Errorf("%d calls led to %+v", status.Calls, status.Results)
	}
	contains(t, u.sh("git show "+status.Results[0].Branch+":calc.go"), "max(n, -n)")
	for _, request := range server.Requests() {
		isImplementer := strings.Contains(string(request.Schema), `"proof"`)
		if slices.Contains(request.Tools, "Write") != isImplementer || isImplementer && !strings.Contains(request.Model, "sonnet") {
			t.Errorf("%s had the tools %v for %s", request.Model, request.Tools, request.Schema)
		}
	}
}
