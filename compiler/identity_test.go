package compiler_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"github.com/conductor/conductor/compiler"
	"github.com/conductor/conductor/lang"
)

func pinnedPolicy() files {
	return files{
		"build.md": "Build it.\nThen café.\n",
		rootFile: oneTier + `variable "tone" { default = "plain" }
artifact "plan" { type = object({ a = optional(string, "first"), b = optional(bool), c = optional(number) }) }
agent "planner" {
  produces = [artifact.plan]
  prompt   = <<-EOT
    Plan
    ${artifact.task}
  EOT
}
agent "builder" {
  prompt  = "${file("build.md")} ${var.tone} ${artifact.plan.a}"
  writes  = ["src/**"]
  timeout = "1h"
}
gate "review" {
  mode = { only = "blocking" }
  check "tests" { run = "make test" }
}
workflow "main" {
  phase "design" {
    step "plan" { agent = agent.planner }
    step "spare" { agent = agent.planner }
  }
  phase "build" {
    step "replan" { agent = agent.planner }
    step "build" {
      agent = agent.builder
      after = [step.replan]
    }
    gate "review" {}
  }
}
variable "last" {
  default = "line"
}
`,
	}
}

func (f files) edited(edit func(string) string) files {
	result := files{}
	for name, text := range f {
		result[name] = edit(text)
	}
	return result
}

func TestHowAFileIsSavedDoesNotMatter(t *testing.T) {
	crlf := func(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") }
	utf16 := func(order unicode.Endianness) func(string) string {
		return func(text string) string {
			encoded, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(crlf(text))
			return encoded
		}
	}
	want := identity(pinnedPolicy().mustCompile(t))
	for name, save := range map[string]func(string) string{
		"CRLF":      crlf,
		"BOM":       func(text string) string { return "\ufeff" + text },
		"two BOMs":  func(text string) string { return "\ufeff\ufeff" + text },
		"UTF-16 LE": utf16(unicode.LittleEndian),
		"UTF-16 BE": utf16(unicode.BigEndian),
		"no final newline": func(text string) string {
			return strings.Replace(text, "\"line\"\n}\n", "\"line\"\n}", 1)
		},
	} {
		if diff := cmp.Diff(want, identity(pinnedPolicy().edited(save).mustCompile(t))); diff != "" {
			t.Errorf("%s: -want +got:\n%s", name, diff)
		}
	}
}

func TestPinnedSourcesCompileToTheSamePlan(t *testing.T) {
	first := pinnedPolicy().mustCompile(t)
	stored, err := json.Marshal(first.Sources)
	if err != nil {
		t.Fatal(err)
	}
	var sources lang.Sources
	if err := json.Unmarshal(stored, &sources); err != nil {
		t.Fatal(err)
	}
	loaded, diags := lang.Layers{}.Load(sources.Roots, &sources)
	again, diags := compiler.Compile(loaded, diags, catalog)
	if diags.HasErrors() {
		t.Fatal(diags)
	}
	if diff := cmp.Diff(identity(first), identity(again)); diff != "" {
		t.Errorf("-first +again:\n%s", diff)
	}
}

func TestFingerprintFollowsTheWork(t *testing.T) {
	before := pinnedPolicy().mustCompile(t)
	for _, c := range []struct{ old, replacement, changed string }{
		{`"1h"`, `"2h"`, ""},
		{`variable "tone"`, "# A comment.\n\nvariable \"tone\"", ""},
		{"Then café", "Then tea", "step.build"},
		{`"plain"`, `"terse"`, "step.build"},
		{"src/**", "lib/**", "step.build"},
		{"replan", "rethink", "step.build"},
		{"    Plan\n", "    Think\n", "step.plan step.spare step.replan"},
		{`"first"`, `"second"`, "step.plan step.spare step.replan"},
		{"make test", "make check", "gate.review"},
		{"blocking", "advisory", "gate.review"},
	} {
		after := pinnedPolicy().edited(func(text string) string { return strings.ReplaceAll(text, c.old, c.replacement) }).mustCompile(t)
		var changed []string
		for i, was := range before.Tiers[0].Nodes {
			now := after.Tiers[0].Nodes[i]
			renamedInput := c.old == "replan" && was.ID != "step.build"
			if !renamedInput && was.Fingerprint() != now.Fingerprint() {
				changed = append(changed, was.ID)
			}
		}
		if got := strings.Join(changed, " "); got != c.changed {
			t.Errorf("replacing %q changes %q, want %q", c.old, got, c.changed)
		}
	}
}

func TestOutlineAgrees(t *testing.T) {
	tier := pinnedPolicy().mustCompile(t).Tiers[0]
	if err := tier.Outline().Agrees(tier.Outline()); err != nil {
		t.Fatal(err)
	}
	for want, tamper := range map[string]func(*compiler.Outline){
		`the tier is "other", but must be "only"`:                    func(o *compiler.Outline) { o.Name = "other" },
		`phase "design" is missing`:                                  func(o *compiler.Outline) { o.Nodes = o.Nodes[2:] },
		`phase "build" is out of order: "design" must come first`:    func(o *compiler.Outline) { slices.Reverse(o.Nodes) },
		`node "gate.review" is missing`:                              func(o *compiler.Outline) { o.Nodes = o.Nodes[:4] },
		`node "gate.review" does not belong there`:                   func(o *compiler.Outline) { o.Nodes = append(o.Nodes, o.Nodes[4]) },
		`gate.review waits for [], but must wait for [step.build]`:   func(o *compiler.Outline) { o.Nodes[4].After = nil },
		`the mode of gate.review is "skip", but must be "blocking"`:  func(o *compiler.Outline) { o.Nodes[4].Mode = "skip" },
		`the agent of step.plan is "builder", but must be "planner"`: func(o *compiler.Outline) { o.Nodes[0].Agent = "builder" },
		`gate review is "skip", but must be "blocking"`:              func(o *compiler.Outline) { o.Gates["review"] = compiler.Skip },
		`gate audit is not in the policy`:                            func(o *compiler.Outline) { o.Gates["audit"] = compiler.Blocking },
	} {
		stored := tier.Outline()
		tamper(&stored)
		if err := tier.Outline().Agrees(stored); err == nil || err.Error() != want {
			t.Errorf("the error is %v, want %s", err, want)
		}
	}
}

func TestBetween(t *testing.T) {
	plan := inPhase("", `step "fixer" { run = "true" }
		step "beside" { run = "true" }
		approval "first" {}
		step "later" { run = "true" }
		approval "second" {}`).mustCompile(t)
	got := compiler.Between(plan.Tiers[0].Nodes, []*compiler.Node{node(t, plan, "step.fixer")}, node(t, plan, "approval.second"))
	if want := "[approval.first step.later]"; ids(got) != want {
		t.Errorf("got %s, want %s", ids(got), want)
	}
}
