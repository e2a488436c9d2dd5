package diff_test

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/conductor/conductor/compiler/diff"
	"github.com/conductor/conductor/lang"
)

// rule is an edit of testdata/everything.hcl, and the gravest change that it must show.
type rule struct {
	attr, value string
	want        diff.Direction
}

const (
	weaker, unclear, stronger, neutral = diff.Weaker, diff.Unclear, diff.Stronger, diff.Neutral
	// none is for an attribute that changes nothing about a run, so long as the policy compiles.
	none diff.Direction = ""

	build = "workflow.main/phase.build/"
)

var role = []rule{
	{"description", `"Builds"`, neutral},
	{"prompt", `"Hurry"`, unclear},
	{"model", `"haiku"`, weaker},
	{"retry_model", `"haiku"`, weaker},
	{"accepts", "[artifact.plan, artifact.notes, artifact.code]", none},
	{"requires", "[]", unclear},
	{"produces", "[]", weaker},
	{"writes", `["src/**", "Makefile"]`, weaker},
	{"writes", `["src/a/**"]`, stronger},
	{"writes", `["src/", "src/a"]`, none},
	{"constraints", "[]", weaker},
	{"constraints", `["Few stubs"]`, unclear},
	{"applies_when", `"Sometimes"`, weaker},
}

func checkRules(command, builtin string) map[string][]rule {
	return map[string][]rule{
		command: {{"run", `"true"`, unclear}, {"env", `{ SKIP = "1" }`, unclear}, {"timeout", `"2h"`, neutral}},
		builtin: {{"use", `"harden"`, unclear}, {"except", `["src/**"]`, weaker}},
	}
}

var rules = []map[string][]rule{
	checkRules("gate.review/check.tests", "gate.review/check.stubs"),
	checkRules("intent/hard_limit.routes/check.auth", "intent/hard_limit.routes/check.secrets"),
	{"agent.builder": role, "agent.builder/mode.careful": role},
	{
		"variable.rounds":           {{"description", `"Rounds"`, none}, {"type", "number", none}, {"default", "9", weaker}},
		"variable.token":            {{"sensitive", "true", stronger}},
		"variable.level/validation": {{"condition", "var.level < 9", weaker}, {"error_message", `"No."`, none}},
		"lock":                      {{"min_tier", "tier.large", stronger}, {"hard_limits", "true", stronger}, {"open", "[var.rounds]", weaker}},
		"locals":                    {{"folder", `"lib"`, weaker}},
		"repo.app": {
			{"description", `"App"`, unclear},
			{"path", `"../fork"`, unclear},
			{"path", `"."`, none},
			{"base", `"old"`, unclear},
			{"setup", `"make"`, unclear},
			{"test", `"true"`, unclear},
			{"test", `["sh", "-c", "make test"]`, none},
			{"test", "", weaker},
			{"start", `"serve"`, unclear},
			{"test_report", `"cat old.xml"`, unclear},
			{"container", "", unclear},
			{"ignore", `["*_test.go"]`, unclear},
			{"copy", `[".env"]`, weaker},
			{"squash", "true", neutral},
			{"commit_message", `"{summary}"`, neutral},
			{"commit_style", `"Short"`, unclear},
			{"deliver", `"branch"`, unclear},
			{"branch_name", `"a/{run}/{name}"`, neutral},
			{"remote", `"fork"`, unclear},
			{"forge", `"gitlab"`, unclear},
			{"api_url", `"https://example.com"`, unclear},
			{"project", `"a/b"`, unclear},
		},
		"repo.app/survey":                      {{"exclude", `"src/**"`, weaker}, {"offline", "true", weaker}},
		"repo.app/survey/domain.links":         {{"run", `"true"`, unclear}, {"waive", `"Slow"`, weaker}, {"exclude", `"docs/**"`, weaker}},
		"sandbox":                              {{"enabled", "false", weaker}, {"pass_env", `["KEY"]`, weaker}, {"allow_read", `["~/.ssh"]`, weaker}},
		"intent":                               {{"objectives", `["Ship fast"]`, unclear}},
		"intent/trade_off.Security over speed": {{"rationale", `"Habit"`, unclear}, {"implications", `["None"]`, unclear}},
		"intent/delegation_boundaries":         {{"autonomous", `["Anything"]`, weaker}},
		"intent/delegation_boundaries/human_in_loop.Schema":  {{"paths", `["db/**", "!db/seed/**"]`, weaker}, {"paths", `["db/**", "sql/**"]`, stronger}},
		"intent/delegation_boundaries/human_in_loop.Pricing": {{"paths", `["nowhere"]`, unclear}},
		"intent/hard_limit.routes":                           {{"text", `"Few open routes"`, unclear}, {"keywords", `["route"]`, weaker}, {"paths", "", weaker}},
		"intent/hard_limit.routes/check.auth":                {{"once", "true", none}},
		"hard_limits":                                        {{"lift_to", "tier.small", weaker}, {"lift_to", "", weaker}, {"auto_lift", "true", neutral}, {"judge", "", weaker}},
		"lifecycle":                                          {{"phases", `concat(["design"], ["build"])`, none}},
		"signal.risk":                                        {{"description", `"Always low"`, unclear}, {"weight", "0.5", weaker}, {"min", "0", weaker}, {"max", "5", stronger}},
		"classifier":                                         {{"agent", "agent.lenient", unclear}, {"otherwise", "{ risk = 1 }", weaker}},
		"classifier/rule.docs":                               {{"phrases", `"typo, login"`, weaker}, {"within", `"title"`, unclear}},
		"classifier/rule.auth": {
			{"reason", `"Harmless"`, unclear},
			{"phrases", `"login"`, weaker},
			{"phrases", `"password,login"`, none},
			{"phrases", `"login, password, token"`, stronger},
			{"except", `"login page"`, weaker},
			{"within", `"title"`, weaker},
			{"unless", "rule.docs", weaker},
			{"signals", "{ risk = 3 }", weaker},
		},
		"classifier/rule.money": {
			{"threshold", "6", weaker},
			{"threshold", "4", stronger},
			{"weights", `"5: refund\n-2: tooltip"`, weaker},
			{"weights", `"5: refund, charge\n-2: tooltip, card"`, weaker},
			{"weights", `"5: refund, charge"`, stronger},
			{"weights", `"-2: tooltip\n3: charge, refund\n2: refund, charge"`, none},
		},
		"shaper":      {{"agent", "agent.lenient", unclear}},
		"notify.chat": {{"webhook_env", `"OTHER"`, unclear}, {"on", "[]", weaker}},
		"notify.mail": {{"command", `"true"`, unclear}},
		"hook.audit":  {{"on", `["task"]`, weaker}, {"on", `["task", "outbound", "recall"]`, unclear}, {"command", `"true"`, unclear}, {"timeout", `"2m"`, neutral}},
		"tier.small": {
			{"description", `"Small"`, neutral},
			{"max_score", "3", weaker},
			{"max_score", "1", stronger},
			{"workflow", "workflow.short", weaker},
			{"executor", "executor.other", unclear},
			{"model", `"sonnet"`, weaker},
			{"retry_model", `"haiku"`, weaker},
			{"omit_phases", "[]", none},
		},
		"tier.small/budget": {{"usd", "500", weaker}, {"usd", "5", stronger}, {"calls", "9000", weaker}, {"time", `"48h"`, weaker}},
		"executor.default": {
			{"description", `"Ours"`, neutral}, {"models", `{ opus = "haiku" }`, weaker}, {"on_limit", `"stop"`, neutral}, {"fallback", "executor.other", unclear},
		},
		"executor.seat":  {{"kind", `"codex"`, unclear}, {"command", `["./other"]`, unclear}},
		"model.own":      {{"input", "0", weaker}, {"cached_input", "0", weaker}, {"output", "1", weaker}, {"context_window", "900000", unclear}},
		"artifact.plan":  {{"description", `"Anything"`, unclear}, {"type", "object({ parts = list(string) })", unclear}},
		"artifact.notes": {{"path", `"docs/a.md"`, weaker}},
		"agent.builder": {
			{"intent_constraints", "[]", weaker}, {"executor", "executor.fake", weaker}, {"timeout", `"2h"`, neutral}, {"stall_timeout", `"1h"`, neutral},
		},
		"agent.helper":            {{"tools", `["Read", "Bash"]`, weaker}, {"tools", "", weaker}, {"tools", "[]", stronger}, {"max_turns", "", weaker}, {"max_cost_usd", "1", stronger}},
		"panel.pair":              {{"description", `"Two"`, none}},
		"panel.pair/member.first": {{"executor", "executor.other", unclear}, {"model", `"sonnet"`, weaker}, {"retry_model", `"own"`, unclear}, {"prompt", `"Be kind"`, unclear}},
		"gate.review/check.tests": {{"once", "true", weaker}},
		"gate.review": {
			{"description", `"A formality"`, unclear},
			{"mode", `{ small = "skip", large = "blocking" }`, weaker},
			{"locked", "", weaker},
			{"judge", "agent.lenient", unclear},
			{"panel", "panel.alone", weaker},
			{"panel", "", weaker},
			{"limit_checks", "false", weaker},
			{"criteria", `["It works"]`, weaker},
			{"criteria", `["It works", "It may have tests"]`, unclear},
			{"criteria", `["It has tests", "It works"]`, none},
			{"covers", `"src/**"`, weaker},
			{"retries", "9", weaker},
		},
		"workflow.main": {{"description", `"All"`, none}},
		build + "step.build": {
			{"description", `"Builds"`, neutral},
			{"mode", `"hasty"`, weaker},
			{"model", `artifact.task == "" ? "opus" : "haiku"`, unclear},
			{"retry_model", `"sonnet"`, weaker},
			{"executor", "executor.other", unclear},
			{"prompt", `"Hurry"`, unclear},
			{"env", `{ A = "b" }`, unclear},
			{"writes", `["**", "!docs/**"]`, weaker},
			{"proposes_commands", "true", unclear},
			{"fix_only", "true", weaker},
			{"timeout", `"2h"`, neutral},
			{"stall_timeout", `"1h"`, neutral},
			{"retries", "5", weaker},
		},
		build + "step.look":                {{"agent", "agent.lenient", weaker}},
		build + "step.follow":              {{"from", "", weaker}, {"requires", "[artifact.code]", neutral}},
		build + "step.notes":               {{"run", `"true"`, unclear}, {"stdin", "artifact.task", unclear}, {"after", "", weaker}, {"produces", "", weaker}},
		build + "step.scan/use.harden_fix": {{"specs", `"elsewhere"`, unclear}},
		build + "gate.review":              {{"fix", "", neutral}, {"max_fix_cycles", "1", stronger}, {"criteria", "[]", weaker}, {"covers", "[]", weaker}},
		build + "approval.ship":            {{"message", `"Say yes"`, unclear}, {"fix", "step.follow", neutral}, {"tiers", `["large"]`, weaker}},
		build + "each.part": {
			{"description", `"Parts"`, neutral},
			{"items", "step.plan.plan.extra", unclear},
			{"key", "lower(each.value)", unclear},
			{"depends_on", "[each.value]", unclear},
			{"repo", `"web"`, unclear},
			{"title", "each.value", neutral},
			{"result", `"combined"`, weaker},
			{"max_items", "900", weaker},
			{"fix", "step.plan", neutral},
			{"max_fix_cycles", "9", weaker},
		},
	},
}

// Each attribute of the language has an edit here. For a new one, teach the package what
// a change to it does, and add that edit.
func TestEveryAttributeHasARule(t *testing.T) {
	text, err := os.ReadFile("testdata/everything.hcl")
	if err != nil {
		t.Fatal(err)
	}
	policy := files{"conductor.hcl": string(text)}
	was, sites, ruled := policy.plan(t), policy.sites(), map[*lang.AttrSchema]bool{}
	for _, table := range rules {
		for path, edits := range table {
			at := slices.IndexFunc(sites, func(s site) bool { return s.path == path })
			if at < 0 {
				t.Fatalf("the policy has no %s", path)
			}
			for _, edit := range edits {
				ruled[sites[at].schema.Attr(edit.attr)] = true
				now, diags := sites[at].set(edit.attr, edit.value).compile()
				if diags.HasErrors() {
					t.Errorf("%s, %s = %s: %v", path, edit.attr, edit.value, diags)
				} else if changes := diff.Plans(was, now); gravest(changes) != edit.want {
					t.Errorf("%s, %s = %s: want %q, got %v", path, edit.attr, edit.value, edit.want, changes)
				} else if back := gravest(diff.Plans(now, was)); (back == none) != (edit.want == none) || edit.want == stronger && !back.NeedsReview() {
					t.Errorf("%s, %s = %s is %q, and undoing it is %q", path, edit.attr, edit.value, edit.want, back)
				}
			}
		}
	}
	lang.Language.Walk(func(path []string, schema *lang.BlockSchema) {
		for i, attr := range schema.Attrs {
			if !ruled[&schema.Attrs[i]] && attr.Name != "before" { // which only places a block; the order has its own test
				t.Errorf("no rule for %q in %s", attr.Name, strings.Join(path, " › "))
			}
		}
	})
}
