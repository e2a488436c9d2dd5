//go:build unix

package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/conductor/conductor/runtime/machine"
	"github.com/conductor/conductor/stdlib/executor/claude/claudetest"
)

// model plays every agent of std/sdlc's two lower tiers. The builder writes the
// first set of files, and the second when it is asked for a fix.
type model struct {
	signal     float64
	first, fix map[string]string
}

func (m model) move(c claudetest.Conversation) claudetest.Move {
	asksFor := func(field string) bool { return strings.Contains(string(c.Schema), `"`+field+`"`) }
	switch {
	case asksFor("signals"):
		return claudetest.Answer(fmt.Sprintf(`{"outputs": {"signals": {"scope": %v, "type": %[1]v, "risk": %[1]v, "ambiguity": %[1]v, "intent_sensitivity": %[1]v}}}`, m.signal))
	case asksFor("verdict"):
		return claudetest.Answer(`{"verdict": "pass"}`)
	case asksFor("analysis"):
		return claudetest.Answer(`{"outputs": {"analysis": {"summary": "s", "files": [], "conventions": [], "acceptance_criteria": ["It works"], "risks": []}}}`)
	case asksFor("plan"):
		return claudetest.Answer(`{"outputs": {"plan": {"approach": "a", "steps": [], "tests": [], "risks": []}}}`)
	case asksFor("security_review"):
		return claudetest.Answer(`{"outputs": {"security_review": {"summary": "s", "findings": []}}}`)
	}
	files := m.first
	if strings.Contains(c.Prompt, "## What to fix") {
		files = m.fix
	}
	var moves []claudetest.Move
	for _, name := range slices.Sorted(maps.Keys(files)) {
		moves = append(moves, claudetest.Bash("rm -f "+name), claudetest.Write(name, files[name]))
	}
	return claudetest.InOrder(append(moves, claudetest.Bash("git add -A && git commit -qm 'By the agent'"), claudetest.Answer(`{"summary": "Built"}`))...)(c)
}

// withClaude puts the real CLI on the user's PATH, talking to a scripted server.
func (u *user) withClaude(script claudetest.Script) *claudetest.Server {
	u.Helper()
	cli, bin := claudetest.CLI(u), u.TempDir()
	must(u, os.Symlink(cli, filepath.Join(bin, "claude")))
	server := claudetest.NewServer(u, script)
	u.env = slices.Concat(u.env, server.Env(u), []string{"PATH=" + bin + ":" + os.Getenv("PATH")})
	return server
}

func TestDemoFlowWithClaudeCode(t *testing.T) {
	t.Parallel()
	files := example(t, "wordcount", nil)
	delete(files, "scripted.conductor.hcl")
	u := newUser(t, files)
	u.sh("echo 'An uncommitted instruction.' >AGENTS.md")
	server := u.withClaude(model{1.5, example(t, "wordcount/_scripted/first", nil), example(t, "wordcount/_scripted/fixed", nil)}.move)

	result := u.conductor(0, "apply", "--auto-approve", "--task-file", "task.md", "--json")
	status := u.status()
	if verify := status.Find("gate.verify"); status.Tier != "minor" || verify.FixCycles != 1 || verify.Verdict != machine.Pass || status.Scripted {
		t.Errorf("tier %s, and gate.verify is %+v", status.Tier, verify)
	}
	if status.Calls != 12 || status.UnpricedCalls != 0 || status.CostUSD <= 0 || !json.Valid([]byte(result.stdout)) {
		t.Errorf("%d calls cost %v, and %d of them were unpriced", status.Calls, status.CostUSD, status.UnpricedCalls)
	}
	contains(t, u.sh("git log --format=%s "+status.Branch), "By the agent\nBy the agent\nStart")
	contains(t, u.sh("git worktree add -q --detach ../result "+status.Branch+" && cd ../result && echo b a b c | go run . -top 2"), "2 b\n1 a")

	sawFailure := false
	for _, request := range server.Requests() {
		contains(t, request.Prompt, "Use the standard library only", "No dependencies outside the standard library")
		if strings.Contains(request.Body, "An uncommitted instruction") {
			t.Error("an agent got instructions that are not in the base commit")
		}
		sawFailure = sawFailure || strings.Contains(request.Prompt, "FAIL: TestTopBreaksTiesAlphabetically")
	}
	if !sawFailure {
		t.Error("the builder was never shown the failing test")
	}
}

// With no policy, the set-up and test commands are found, and really run: the
// builder's first try fails the project's tests.
func TestNoPolicy(t *testing.T) {
	t.Parallel()
	for name, project := range map[string]struct {
		needs      []string
		files      map[string]string
		code       string
		wrong, fix string
	}{
		"go": {
			files: map[string]string{
				"go.mod": "module example.com/calc\n\ngo 1.24\n", "calc.go": "package calc\n\nconst Two = 2\n",
				"calc_test.go": "package calc\n\nimport \"testing\"\n\nfunc TestTwo(t *testing.T) {\n\tif Two != 2 {\n\t\tt.Fail()\n\t}\n}\n",
			},
			code: "calc.go", wrong: "package calc\n\nconst Two, Three = 3, 3\n", fix: "package calc\n\nconst Two, Three = 2, 3\n",
		},
		"node": {
			needs: []string{"npm"},
			files: map[string]string{
				"package.json":     `{"name": "calc", "scripts": {"test": "node --test"}, "dependencies": {"one": "file:one"}}`,
				"one/package.json": `{"name": "one", "version": "1.0.0"}`, "one/index.js": "module.exports = 1\n",
				"calc.js":      "exports.two = require('one') + 1\n",
				"calc.test.js": "require('node:test')('two', () => require('node:assert').equal(require('./calc').two, 2))\n",
			},
			code: "calc.js", wrong: "exports.two = exports.three = 3\n", fix: "exports.two = require('one') + 1\nexports.three = 3\n",
		},
		"python": {
			needs: []string{"python3"},
			files: map[string]string{
				"pyproject.toml": "[project]\nname = \"calc\"\nversion = \"1\"\n", "calc.py": "TWO = 2\n",
				"tests/test_calc.py": "import unittest\n\nimport calc\n\n\nclass Calc(unittest.TestCase):\n    def test_two(self):\n        self.assertEqual(calc.TWO, 2)\n",
			},
			code: "calc.py", wrong: "TWO = THREE = 3\n", fix: "TWO, THREE = 2, 3 # mended\n",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			require(t, project.needs...)
			u := newUser(t, project.files)
			u.env = append(u.env, "npm_config_offline=true", "npm_config_update_notifier=false")
			u.withClaude(model{1, map[string]string{project.code: project.wrong}, map[string]string{project.code: project.fix}}.move)
			contains(t, u.conductor(0, "apply", "--auto-approve", "Add three").stderr, "std/sdlc (there is no conductor.hcl here)", "(detected)", "gate.verify failed")
			status := u.status()
			if changed := u.sh("git diff --name-only main " + status.Branch); status.Tier != "trivial" || changed != project.code {
				t.Errorf("tier %s changed %q", status.Tier, changed)
			}
			if left := u.sh("git status --porcelain --ignored"); left != "" {
				t.Errorf("the checkout now has %s", left)
			}
		})
	}
}

// A subscriber has an old key exported.
func TestBillingIsShownAndPinned(t *testing.T) {
	t.Parallel()
	const policy = `
tier "only" { workflow = workflow.main }
agent "reader" {}
workflow "main" {
  phase "read" {
    step "read" { agent = agent.reader }
  }
}
`
	u := newUser(t, map[string]string{"conductor.hcl": policy})
	server := u.withClaude(claudetest.InOrder(claudetest.Answer(`{}`)))
	u.env = append(u.env, "CLAUDE_CODE_OAUTH_TOKEN=made-up-subscription")
	contains(t, u.conductor(0, "plan").stdout, "per token", "ANTHROPIC_API_KEY", "subscription")

	writeFiles(t, u.dir, map[string]string{"conductor.hcl": policy + `executor "default" { billing = "subscription" }`})
	u.conductor(0, "apply", "--auto-approve", "Read")
	if request := server.Requests()[0]; request.APIKey != "" || request.Bearer != "made-up-subscription" {
		t.Errorf("the call had the key %q and the token %q", request.APIKey, request.Bearer)
	}
}
