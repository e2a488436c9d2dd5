//go:build unix

package main

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/conductor/conductor/stdlib/executor/claude/claudetest"
	"github.com/conductor/conductor/stdlib/executor/codex/codextest"
	"github.com/conductor/conductor/stdlib/executor/gemini/geminitest"
	"github.com/conductor/conductor/stdlib/executor/modeltest"
)

// onlyCLI makes a real CLI the user's only one, talking to a scripted server.
func (u *user) onlyCLI(kind string, script modeltest.Script) *modeltest.Server {
	u.Helper()
	var server *modeltest.Server
	var cli string
	var env []string
	if kind == "codex" {
		own := codextest.NewServer(u, script)
		server, cli, env = own.Server, codextest.CLI(u), own.Env(u)
	} else {
		own := geminitest.NewServer(u, script)
		server, cli, env = own.Server, geminitest.CLI(u), own.Env(u)
	}
	bin := u.TempDir()
	must(u, os.Symlink(cli, filepath.Join(bin, kind)))
	must(u, os.WriteFile(filepath.Join(bin, "claude"), []byte("#!/bin/sh\nexit 1\n"), 0o755))
	u.env = slices.Concat(u.env, env, []string{"PATH=" + bin + ":" + os.Getenv("PATH")})
	return server
}

// vendorRates are the built-in prices of input and output for each kind's opus and sonnet.
var vendorRates = map[string]map[string][2]float64{
	"codex":  {"gpt-6-astra": {10, 50}, "gpt-6.1-sol": {2, 10}},
	"gemini": {"gemini-3.1-pro-preview": {2, 12}, "gemini-3.8-flash": {1.5, 7.5}},
}

// wantCost holds the run's cost to what the server was asked, at the given rates.
func (u *user) wantCost(server *modeltest.Server, rates map[string][2]float64) {
	u.Helper()
	want := 0.0
	for _, request := range server.Requests() {
		rate, known := rates[strings.TrimSuffix(request.Model, "-customtools")]
		if !known {
			u.Errorf("%s was called", request.Model)
		}
		want += (modeltest.InputTokens*rate[0] + modeltest.OutputTokens*rate[1]) / 1e6
	}
	if status := u.status(); status.UnpricedCalls != 0 || want == 0 || math.Abs(status.CostUSD-want) > 1e-6 {
		u.Errorf("the run cost %v with %d unpriced calls, want %v", status.CostUSD, status.UnpricedCalls, want)
	}
}

func calculatorWith(policy string) map[string]string {
	files := calculators["go"].files()
	files["conductor.hcl"] = policy + "\nrepo \"app\" {\npath = \".\"\ntest = \"go test ./...\"\n}\n"
	return files
}

func TestSDLCWithOneOtherVendorInTheSandbox(t *testing.T) {
	t.Parallel()
	require(t, "sandbox")
	for kind, rates := range vendorRates {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			u := newUser(t, calculatorWith(fmt.Sprintf("import \"std/sdlc\" {}\nexecutor \"default\" { kind = %q }", kind)))
			server := u.onlyCLI(kind, func(c modeltest.Conversation) modeltest.Move {
				if strings.Contains(string(c.Schema), `"analysis"`) {
					return model{}.move(c)
				}
				return modeltest.InOrder(
					modeltest.Write("net_test.go", "package calc\nimport (\"net\"; \"testing\")\n"+
						"func TestListens(t *testing.T) { if _, err := net.Listen(\"tcp\", \"127.0.0.1:0\"); err != nil { t.Fatal(err) } }\n"),
					modeltest.Bash("touch "+u.dir+"/stray; go test ./... && git add -A && git commit -qm 'By the agent'"),
					modeltest.Answer(`{"summary": "Built"}`),
				)(c)
			})
			contains(t, u.conductor(0, "plan", "--tier", "trivial").stdout, "per token, through")

			u.conductor(0, "apply", "--auto-approve", "--tier", "trivial", "Add a test")
			contains(t, u.sh("git log --format=%s "+u.status().Branch), "By the agent\nStart")
			if changed := u.sh("git status --porcelain"); changed != "" {
				t.Errorf("the checkout changed: %s", changed)
			}
			u.wantCost(server, rates)
		})
	}
}

func TestConcertoWithOneOtherVendorAtTheUsersOwnPrices(t *testing.T) {
	t.Parallel()
	for kind, builtIn := range vendorRates {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			policy, rates := fmt.Sprintf("import \"std/concerto\" {}\nexecutor \"default\" { kind = %q }\nsandbox { enabled = false }\n", kind), map[string][2]float64{}
			for name, rate := range builtIn {
				policy += fmt.Sprintf("model %q { output = 400 }\n", name)
				rates[name] = [2]float64{rate[0], 400}
			}
			u := newUser(t, calculatorWith(policy))
			server := u.onlyCLI(kind, concertoModel)

			u.conductor(0, "apply", "--auto-approve", "abs is wrong")
			contains(t, u.sh("git show "+u.status().Results[0].Branch+":calc.go"), "max(n, -n)")
			u.wantCost(server, rates)
		})
	}
}

const oneBuilder = `
artifact "code" {}
agent "builder" {
  prompt   = "Build it."
  model    = "opus"
  produces = [artifact.code]
  writes   = ["**"]
}
tier "only" { workflow = workflow.main }
workflow "main" {
  phase "build" {
    step "build" { agent = agent.builder }
  }
}
`

var committer = modeltest.InOrder(modeltest.Write("a.txt", "a\n"), modeltest.Bash("git add -A && git commit -qm 'By the agent'"), modeltest.Answer(`{}`))

func TestAnACPAgentInTheSandbox(t *testing.T) {
	t.Parallel()
	require(t, "sandbox")
	u := newUser(t, map[string]string{"conductor.hcl": oneBuilder + `executor "default" {
  kind    = "acp"
  command = ["gemini", "--acp"]
}`})
	server := u.onlyCLI("gemini", committer)
	u.conductor(0, "apply", "--auto-approve", "Add a file")
	contains(t, u.sh("git log --format=%s "+u.status().Branch), "By the agent\nStart")
	u.wantCost(server, vendorRates["gemini"])
}

func TestAFallbackToAnotherVendorKeepsTheModelsStrength(t *testing.T) {
	t.Parallel()
	u := newUser(t, map[string]string{"conductor.hcl": oneBuilder + fmt.Sprintf(`executor "spare" {
  kind    = "claude"
  command = [%q]
}
executor "default" {
  kind     = "codex"
  fallback = executor.spare
}`, claudetest.CLI(t))})
	spare := claudetest.NewServer(t, committer)
	u.env = append(u.env, spare.Env(t)...)
	limited := u.onlyCLI("codex", modeltest.InOrder(modeltest.Fail(429, "usage_limit_reached", "No more")))

	u.conductor(0, "apply", "--auto-approve", "Add a file")
	if first, second := limited.Requests(), spare.Requests(); len(first) != 1 || first[0].Model != "gpt-6-astra" || !strings.Contains(second[0].Model, "opus") {
		t.Errorf("%d requests went to %s, and the next to %s", len(first), first[0].Model, second[0].Model)
	}
}
