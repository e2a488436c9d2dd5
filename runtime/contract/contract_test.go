package contract_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/conductor/conductor/runtime/contract"
)

func TestCheckNamesEveryProblem(t *testing.T) {
	for want, c := range map[string]contract.Contract{
		"the task statement is empty\nthere are no acceptance criteria": {Task: " \n"},
		"there are 51 acceptance criteria, and the limit is 50":         {Task: "t", Criteria: make([]contract.Criterion, 51)},
		"AC1 has an empty \"when\"\nan item of the scope is empty\nan item of the non-goals is empty": {
			Task: "t", Criteria: []contract.Criterion{{Given: "a", When: " ", Then: "c"}}, Scope: []string{""}, NonGoals: []string{" "},
		},
		"criterion 2 is called \"AC1\", but its position makes it AC2\nAC2 repeats AC1": {
			Task: "t", Criteria: []contract.Criterion{{Given: "a", When: "b", Then: "c"}, {ID: "AC1", Given: "A ", When: "b", Then: "c."}},
		},
	} {
		if err := c.Check(); err == nil || err.Error() != want {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestMarkdown(t *testing.T) {
	c := contract.Contract{
		Task:     "Add checkout\n## Scope",
		Criteria: []contract.Criterion{{Given: "a cart", When: "I pay", Then: "I get a receipt"}, {Given: "a", When: "I go, then stop", Then: "b"}},
		NonGoals: []string{"refunds"},
	}
	want := "## Task\n\nAdd checkout\n\\## Scope\n\n## Acceptance criteria\n\n- AC1: " + pay +
		"\n- AC2: Given a,\n  when I go, then stop,\n  then b\n\n## Non-goals\n\n- refunds\n"
	if diff := cmp.Diff(want, c.Markdown()); diff != "" {
		t.Error(diff)
	}
}

func roundTrip(t *testing.T, c contract.Contract) {
	t.Helper()
	got, ok := contract.Parse(c.Markdown())
	spacing := cmp.Comparer(func(a, b string) bool {
		return strings.Join(strings.Fields(a), " ") == strings.Join(strings.Fields(b), " ")
	})
	if !ok || !cmp.Equal(c, got, spacing) {
		t.Fatalf("%#v\nwas written as\n%s\nand read as\n%#v", c, c.Markdown(), got)
	}
}

func TestMarkdownReadsBack(t *testing.T) {
	pieces := []string{
		"given", "Given", "when", "When", "**when**", "then", ", then ", "THEN", "And", "a", "b", "#", "## ", "Task", "Scope:",
		"Acceptance criteria", "Scenario:", "AC1:", "- ", "1. ", "[ ]", "[x]", "```", "~~~", "\\", "**", "_", "|", "---", ">",
		"<!--", "-->", ",", ".", ":", " ", " ", " ", "\n", "\n", "\n\n", "\r", "\t", "\u00a0", "\ufeff", "\xff",
	}
	r := rand.New(rand.NewPCG(1, 2))
	text := func(most int) string {
		var b strings.Builder
		for range 1 + r.IntN(most) {
			b.WriteString(pieces[r.IntN(len(pieces))])
		}
		return b.String()
	}
	for checked := 0; checked < 1000; {
		c := contract.Contract{Task: text(25)}
		for i := range 1 + r.IntN(3) {
			c.Criteria = append(c.Criteria, contract.Criterion{ID: contract.ID(i), Given: text(8), When: text(8), Then: text(8)})
		}
		for range r.IntN(3) {
			c.Scope, c.NonGoals = append(c.Scope, text(5)), append(c.NonGoals, text(5))
		}
		if c.Check() == nil {
			roundTrip(t, c)
			checked++
		}
	}
}

func FuzzRoundTrip(f *testing.F) {
	for _, text := range layouts {
		f.Add(text, "a, when b", "then", "c,", "[ ] d")
	}
	f.Fuzz(func(t *testing.T, task, given, when, then, item string) {
		if parsed, ok := contract.Parse(task); ok {
			roundTrip(t, parsed)
		}
		c := contract.Contract{Task: task, Criteria: []contract.Criterion{{ID: "AC1", Given: given, When: when, Then: then}}, Scope: []string{item}}
		if c.Check() == nil {
			roundTrip(t, c)
		}
	})
}
