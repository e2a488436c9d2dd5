package compiler_test

import (
	"slices"
	"testing"

	"github.com/conductor/conductor/compiler"
)

func TestIntentInMarkdownAsPeopleWriteIt(t *testing.T) {
	for name, c := range map[string]struct {
		markdown string
		limits   []string
	}{
		"underlined heading":      {"Notes\n=====\n\nHard limits\n-----------\n- a\n", []string{"a"}},
		"underlined next heading": {"## Hard limits\n- a\n\nStyle\n---\n- tabs\n", []string{"a"}},
		"subheading on the topic": {"## Hard limits\n### Hard limits on data\n- a\n### Network\n- b\n## Style\n- tabs\n", []string{"a", "b"}},
		"rules":                   {"## Hard limits\n- a\n---\n- b\n\n* * *\n", []string{"a", "b"}},
		"comments":                {"## Hard limits\n<!--\n- old\n-->\n<!-- - older -->\n- a\n- No `<!--` in pages\n- b\n", []string{"a", "No `<!--` in pages", "b"}},
		"comment left open":       {"<!-- to do\n## Hard limits\n- a\n", []string{"a"}},
		"fence in a fence":        {"````md\n```\n## Hard limits\n- no\n```\n````\n## Hard limits\n- a\n", []string{"a"}},
		"another language":        {"## Objective-C\n- Use ARC\n", nil},
	} {
		intent := compiler.IntentIn(c.markdown)
		var limits []string
		for _, limit := range intent.HardLimits {
			limits = append(limits, limit.Text)
		}
		if !slices.Equal(limits, c.limits) || len(intent.Objectives) > 0 {
			t.Errorf("%s: the limits are %q, and the objectives %q", name, limits, intent.Objectives)
		}
	}
	if got := compiler.IntentIn("## Objective\n- Ship\n").Objectives; !slices.Equal(got, []string{"Ship"}) {
		t.Errorf("the objectives are %q", got)
	}
}
