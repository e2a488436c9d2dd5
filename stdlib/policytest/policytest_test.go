package policytest_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/conductor/conductor/compiler"
	"github.com/conductor/conductor/lang"
	"github.com/conductor/conductor/stdlib"
	"github.com/conductor/conductor/stdlib/policytest"
)

const policy = `
tier "only" {
  workflow = workflow.main
  budget { usd = 5 }
}
intent {
  delegation_boundaries {
    human_in_loop "Schema" { paths = ["db/**"] }
  }
}
executor "default" { fallback = executor.spare }
executor "spare" { kind = "claude" }
artifact "plan" { type = object({ risky = bool }) }
agent "planner" { produces = [artifact.plan] }
agent "builder" { writes = ["db/**", "src/**"] }
agent "critic" {}
gate "review" {
  mode   = { only = "blocking" }
  judge  = agent.critic
  covers = ["src/**"]
  check "tests" { run = "false" }
}
workflow "main" {
  phase "build" {
    step "plan" { agent = agent.planner }
    step "lint" { run = "false" }
    step "build" {
      agent = agent.builder
      model = step.plan.plan.risky ? "opus" : "sonnet"
    }
    gate "review" { fix = step.build }
    step "docs" {
      run    = "false"
      writes = ["**"]
    }
    approval "ship" {}
  }
}`

// outcome returns the summary of each mistake or failure.
func outcome(t *testing.T, body string) string {
	t.Helper()
	tests, diags := policytest.Parse("a.test.hcl", fmt.Sprintf("test \"a\" {\n%s\n}\n", strings.ReplaceAll(body, "; ", "\n")), t.TempDir())
	if !diags.HasErrors() {
		report, err := policytest.Run(tests, policytest.Loader{Load: func(variant policytest.Variant) (*compiler.Plan, error) {
			loaded, diags := lang.Layers{Inputs: variant.Inputs}.Load([]string{"conductor.hcl", "more.hcl"},
				&lang.Sources{Files: map[string]string{"conductor.hcl": policy, "more.hcl": variant.Policy}})
			plan, diags := compiler.Compile(loaded, diags, stdlib.Catalog())
			if diags.HasErrors() {
				return nil, diags
			}
			return plan, nil
		}})
		if err != nil {
			t.Fatal(err)
		}
		diags = report.Results[0].Failures
	}
	var summaries []string
	for _, diag := range diags {
		t.Log(diag)
		summaries = append(summaries, diag.Summary)
	}
	return strings.Join(summaries, ", ")
}

func TestRunsAsAnAnswerOrDecisionSays(t *testing.T) {
	for _, body := range []string{
		`expect {; waiting = { ship = "approval" }; calls = 3; order = ["plan", "build", "review", "docs", "ship"]; }`,
		`decision "approval.ship" { action = "approve" }; expect {; status = "done"; waiting = {}; }`,
		`decision "approval.ship" { action = "reject" }; expect { status = "cancelled" }`,
		`answer "step.docs" { files = { "src/a" = "" } }; expect { calls = 4 }`,
		`answer "step.docs" { files = { "README" = "" } }; expect {; calls = 3; gates = { review = ["pass", "pass"] }; }`,
		`answer "step.build" { files = { "db/a" = "" } }; expect { waiting = { build = "protected_change" } }`,
		`answer "step.lint" { error = "exit 1" }; expect {; waiting = { lint = "failed" }; gates = { review = "not_reached" }; order = ["lint", "lint", "lint"]; }`,
		`answer "step.plan" { question = "Why?" }; answer "step.plan" {}; decision "step.plan" {; action = "answer"; note = "So"; }; expect { calls = 4 }`,
		`answer "step.plan" { cost_usd = 6 }; expect { waiting = { build = "budget" } }`,
		`answer "step.plan" { sleep = "13h" }; expect { waiting = { build = "budget" } }`,
		`answer "step.plan" { error_kind = "usage_limit" }; answer "step.plan" {}; expect { waiting = { ship = "approval" } }`,
		`answer "step.plan" { error_kind = "usage_limit" }; expect { not_run = ["build"] }`,
		`answer "step.plan" { error_kind = "login" }; answer "step.plan" {}; decision "step.plan" { action = "resume" }; expect { order = ["build"] }`,
		`answer "gate.review" { verdict = "inconclusive" }; expect { waiting = { review = "gate_inconclusive" } }`,
		`answer "check.tests" { error = "no such program" }; expect {; gates = { review = "inconclusive" }; error = "no such"; }`,
		`answer "gate.review" { findings = [{ severity = "low", message = "Hm" }] }; expect { gates = { review = "pass" } }`,
		`answer "gate.review" { verdict = "fail" }; decision "gate.review" {; action = "approve"; note = "Fine"; }; expect {; fix_cycles = { review = 3 }; order = ["ship"]; }`,
		`answer "step.plan" { outputs = { plan = { risky = 1 } } }; expect { error = "does not fit its type" }`,
		`policy {; agent "critic" {}; }; expect { error = "Duplicate name" }`,
	} {
		if got := outcome(t, body); got != "" {
			t.Errorf("%s: %s", body, got)
		}
	}
}

func TestEachMistakeFailsOnce(t *testing.T) {
	const fine = `; expect { tier = "only" }`
	for body, want := range map[string]string{
		`expect { tier = "other" }`:                        "Wrong tier",
		`expect { status = "done" }`:                       "Wrong status",
		`expect { calls = 1 }`:                             "Wrong number of calls",
		`expect { order = ["build", "plan"] }`:             "Wrong order",
		`expect { order = ["plan", "lint"] }`:              "Wrong order",
		`expect { not_run = ["lint"] }`:                    "It ran",
		`expect { not_run = ["step.lnit"] }`:               "Unknown name",
		`expect { not_run = ["each.a[b].step.lint"] }`:     "Unknown name",
		`expect { gates = { review = "skip" } }`:           "Wrong outcome",
		`expect { gates = { review = ["pass", "pass"] } }`: "Wrong outcome",
		`expect { gates = { plan = "pass" } }`:             "No such gate",
		`expect { fix_cycles = { review = 1 } }`:           "Wrong number of fix cycles",
		`expect { models = { build = "opus" } }`:           "Wrong model",
		`expect { waiting = {} }`:                          "Waiting for more",
		`expect { waiting = { ship = "budget" } }`:         "Not waiting for that",
		`expect { error = "anything" }`:                    "No such error",
		`expect {}`:                                        "Nothing is expected",
		`expect { status = "finished" }`:                   "Invalid value",
		`expect { order = [step.plan] }`:                   "Not a plain value",
		`expect { order = [] }`:                            "Empty list",
		`expect { gates = {} }`:                            "Empty map",
		`expect { gates = "pass" }`:                        "Wrong type",
		`expect { error = "" }`:                            "Invalid value",
		`expect { calls = "many" }`:                        "Unsuitable value type",

		`tier = "big"` + fine:                                                   "The run cannot begin",
		`variables = { unknown = 1 }` + fine:                                    "The run cannot begin",
		`variables = { a = b }` + fine:                                          "Not a plain value",
		`answer "step.biuld" {}` + fine:                                         "Unknown name",
		`answer "step.plan" {}; answer "step.plan" {}` + fine:                   "Unused answer",
		`answer "step.build" { files = { Makefile = "" } }` + fine:              "Unexpected error",
		`answer "step.lint" { verdict = "fail" }` + fine:                        "Unexpected error",
		`answer "step.plan" { outputs = { paln = {} } }` + fine:                 "Unexpected error",
		`decision "gate.review" { action = "approve" }` + fine:                  "Unused decision",
		`decision "approval.ship" { action = "answer" }` + fine:                 "Unexpected error",
		`decision "approval.ship" { action = "accept" }` + fine:                 "Invalid value",
		`policy {; agent "critic" {}; }; expect { error = "Cycle" }`:            "Another error",
		`policy {; agent "critic" {}; }; expect {; error = "Dup"; calls = 0; }`: "There is no run",
	} {
		t.Run(body, func(t *testing.T) {
			if got := outcome(t, body); got != want {
				t.Errorf("got %q, want %q", got, want)
			}
		})
	}
}
