package brief_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/conductor/conductor/compiler"
	"github.com/conductor/conductor/lang"
	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/brief"
	"github.com/conductor/conductor/runtime/contract"
)

const policy = `
signal "risk" {
  weight = 1
  min    = 1
  max    = 4
}
tier "only" { workflow = workflow.main }
artifact "plan" {
  type = object({ steps = list(string), size = optional(number, 3), tags = optional(set(string)), pair = optional(tuple([bool, any])) })
}
agent "planner" { produces = [artifact.plan] }
workflow "main" {
  phase "design" {
    step "plan" { agent = agent.planner }
  }
}`

func compile(tb testing.TB) *compiler.Plan {
	tb.Helper()
	sources := &lang.Sources{Files: map[string]string{"p.hcl": policy}}
	loaded, diags := lang.Layers{}.Load([]string{"p.hcl"}, sources)
	plan, diags := compiler.Compile(loaded, diags, compiler.Catalog{DefaultExecutor: "any", Executors: []compiler.ExecutorSchema{{Kind: "any"}}})
	if diags.HasErrors() {
		tb.Fatal(diags)
	}
	return plan
}

// answers maps an answer to its stored value, or to a part of the error.
var answers = map[string]string{
	`{"outputs": {"plan": {"steps": ["a"]}}}`:                               `{"pair":null,"size":3,"steps":["a"],"tags":null}`,
	`{"outputs": {"plan": {"steps": [], "size": null}, "x": 1}, "y": 2}`:    `{"pair":null,"size":3,"steps":[],"tags":null}`,
	`{"outputs": {"plan": {"steps": [], "tags": ["b", "a", "b"]}}}`:         `{"pair":null,"size":3,"steps":[],"tags":["a","b"]}`,
	`{"outputs": {"plan": {"steps": [], "pair": [true, {"k": [1, "s"]}]}}}`: `{"pair":[true,{"k":[1,"s"]}],"size":3,"steps":[],"tags":null}`,
	`{"outputs": {"plan": {"steps": [1]}}}`:                                 "does not fit its type",
	`{"outputs": {"plan": {"steps": [null]}}}`:                              "does not fit its type",
	`{"outputs": {"plan": {"steps": [], "size": "3"}}}`:                     "does not fit its type",
	`{"outputs": {"plan": {"steps": [], "extra": 1}}}`:                      "does not fit its type",
	`{"outputs": {"plan": {"steps": [], "size": 1e999999}}}`:                "does not fit its type",
	`{"outputs": {"plan": {"steps": [], "size": 1e-99999999}}}`:             `{"pair":null,"size":0,"steps":[],"tags":null}`,
	`{"outputs": {"plan": null}}`:                                           "does not fit its type",
	`{"outputs": []}`:                                                       `"outputs" cannot be a JSON array`,
	`{"not_applicable": "Nothing to plan"}`:                                 "always applies",
	`{}`:                                                                    "no outputs.plan",
	`null`:                                                                  "not a JSON object",
	`Done!`:                                                                 "not a JSON object",
}

func TestReadAnswer(t *testing.T) {
	node := compile(t).Tiers[0].Nodes[0]
	for answer, want := range answers {
		result, err := brief.ReadAnswer(node, []byte(answer))
		if got := string(result.Outputs["plan"]); err == nil && got != want || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %s and %v, want %s", answer, got, err, want)
		}
	}
}

// Whatever an agent says, no reader panics, a stored value reads back the same, and
// only the word "pass" passes.
func FuzzAnswers(f *testing.F) {
	for answer := range answers {
		f.Add([]byte(answer))
	}
	f.Add([]byte(`{"verdict": "fail", "findings": [{"severity": "High", "type": "hard-limit", "path": "./a", "line": 1, "message": "m"}]}`))
	f.Add([]byte(`{"verdict": "pass", "outputs": {"signals": {"risk": 2.5}, "reasons": {"risk": "r"}}}`))
	f.Add([]byte(`{"outputs": {"contract": {"task": "Greet", "criteria": [{"given": "a name", "when": "it runs", "then": "it greets"}], "scope": ["main"]}}}`))
	plan := compile(f)
	node := plan.Tiers[0].Nodes[0]
	f.Fuzz(func(t *testing.T, answer []byte) {
		if result, err := brief.ReadAnswer(node, answer); err == nil && result.Question == "" {
			again, err := brief.ReadAnswer(node, []byte(`{"outputs": {"plan": `+string(result.Outputs["plan"])+`}}`))
			if err != nil || string(again.Outputs["plan"]) != string(result.Outputs["plan"]) {
				t.Errorf("%s reads back as %s, %v", result.Outputs["plan"], again.Outputs["plan"], err)
			}
		}
		if result, err := brief.ReadVerdict(answer); err == nil && !slices.ContainsFunc(result.Findings, runtime.Finding.Fails) {
			var said struct{ Verdict string }
			if err := json.Unmarshal(answer, &said); err != nil || said.Verdict != "pass" {
				t.Errorf("%s passes", answer)
			}
		}
		if shaped, err := brief.ReadShaped(answer); err == nil && shaped.Contract != nil {
			if again, wellFormed := contract.Parse(shaped.Contract.Markdown()); !wellFormed || len(again.Criteria) != len(shaped.Contract.Criteria) {
				t.Errorf("%s reads back as %+v", answer, again)
			}
		}
		if result, err := brief.ReadClassification(plan, answer, nil); err == nil {
			if score, err := result.Score.Float64(); err != nil || score < 1 || score > 4 {
				t.Errorf("%s scores %s", answer, result.Score)
			}
		}
	})
}
