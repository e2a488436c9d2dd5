package brd_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/conductor/conductor/stdlib/check/internal/brd"
)

func render(text string) (lines []string) {
	requirements, problems := brd.Parse(text)
	for _, r := range requirements {
		line := fmt.Sprintf("%s %s/%s %s %q", r.ID, r.Category, r.Priority, r.Description, r.Criteria)
		if r.Withdrawn {
			line = r.ID + " withdrawn"
		}
		lines = append(lines, line)
	}
	for _, problem := range problems {
		first, _, _ := strings.Cut(problem.Message, ". ")
		lines = append(lines, fmt.Sprintf("line %d: %s", problem.Line, first))
	}
	return lines
}

func TestFormsOfOneRequirement(t *testing.T) {
	want := []string{`REQ-001 security/high Sign in ["Good is let in" "Bad gets 401"]`}
	for name, text := range map[string]string{
		"as the prompt asks": "# BRD\n### REQ-001: Sign in\n- Category: security\n- Priority: high\n- Source: the task\nAcceptance criteria:\n- Good is let in\n- Bad gets 401\n\n## Out of scope\n- Passkeys",
		"bold fields":        "#### 3.1 REQ-001 — Sign in\n\n**Category:** Security · **Priority:** High\n\n**Acceptance Criteria**\n\n1. Good is let in\n2. Bad gets\n   401\n\n---\n\n**Out of scope:**\n- Passkeys",
		"subheadings":        "## [REQ-001] Sign in\n**Priority**: high  \n**Category**: security\n### Acceptance criteria\n- [ ] Good is let in\n- [x] Bad gets 401\n### Notes\nAsk Legal",
		"a table of fields":  "### REQ-1. Sign in\n| Field | Value |\n|---|---|\n| Category | security |\n| Priority | high |\n\nAcceptance criteria (both):\n* Good is let in\n* Bad gets `401`",
		"a row":              "| Id | Requirement | Priority | Category | Acceptance criteria |\n|--|--|--|--|--|\n| **REQ-001** | Sign in | High | Security | 1. Good is let in<br/>2. Bad gets 401 |\n\nThat is all.",
		"a summary":          "| Id | Criteria |\n|--|--|\n| REQ-001 | 2 |\n\n### REQ-001: Sign in\nCategory: security\nPriority: high\nAC:\n- Good is let in\n- Bad gets 401",
		"a list":             "- **REQ-001**: Sign in\n  - Category: security\n  - Priority: high\n  - Acceptance criteria:\n    - Good is let in\n    - Bad gets 401\n\nThat is all for now.",
		"a paragraph":        "REQ-001 Sign in\nCategory: security, Priority: high\n\nAcceptance:\n\n\tGood is let in\n\n\tBad gets 401\n\n# Appendix\nMore",
		"underlined":         "REQ-001: Sign in\n---\ncategory: security\npriority: high\n- [ ] Good is let in\n- [ ] Bad gets 401\n\nAppendix\n---\nMore",
		"a description":      "## REQ-001\nDescription: Sign in\nCategory: security\nPriority: high\nAcceptance criteria:\n\nSuccess:\n- Good is let in\n\nFailure:\n- Bad gets 401",
		"mentions and examples": "| Id | Title |\n|---|---|\n| REQ-001 | Sign in |\n\n<!--\n### REQ-002: Template\n-->\n```\n### REQ-003: Example\n```\n" +
			"### REQ-001: Sign in\nCategory: security\nPriority: high\nAcceptance criteria:\n- Good is let in\n- Bad gets 401\n## Assumptions\n- REQ-001: there are accounts\n- REQ-004 will come later",
	} {
		if diff := cmp.Diff(want, render(text)); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestDocuments(t *testing.T) {
	const one = "### REQ-001: One\nAcceptance criteria:\n- a\n"
	const first = `REQ-001 functional/medium One ["a"]`
	for text, want := range map[string][]string{
		"":                          nil,
		one + "\n" + one:            {first, "line 5: REQ-001 is also defined on line 1"},
		one + "### REQ-SEC-1: Two":  {first, "line 4: REQ-SEC-1 looks like a requirement, but would not be tracked"},
		one + "### REQ-001a: Two":   {first, "line 4: REQ-001a looks like a requirement, but would not be tracked"},
		one + "- **NFR-001**: Fast": {first, "line 4: NFR-001 looks like a requirement, but would not be tracked"},
		one + "### REQ-002\nAcceptance criteria: TBD":                        {first, "REQ-002 functional/medium  []", "line 4: REQ-002 has no description", "line 4: REQ-002 has no acceptance criteria"},
		one + "### ~~REQ-002: Two~~\n### REQ-003: Three (withdrawn)":         {first, "REQ-002 withdrawn", "REQ-003 withdrawn"},
		one + "- **Status:** Withdrawn, for REQ-002":                         {"REQ-001 withdrawn"},
		one + "### REQ-002: Two\nAC: b\n#### As in REQ-001\n- c":             {first, `REQ-002 functional/medium Two ["b" "As in REQ-001" "c"]`},
		one + "- Status: withdrawn":                                          {"REQ-001 withdrawn"},
		one + "- Status: 404 for a stranger\n- Notes: are kept":              {`REQ-001 functional/medium One ["a" "Status: 404 for a stranger" "Notes: are kept"]`},
		"## REQ-001: Money can be withdrawn\nAC: a":                          {`REQ-001 functional/medium Money can be withdrawn ["a"]`},
		"## REQ-001: Withdrawn money is logged\nAC: a":                       {`REQ-001 functional/medium Withdrawn money is logged ["a"]`},
		"## REQ-1000: Last\nAC: z\n## REQ-999: Early\nIt must:\n- go\nAC: y": {`REQ-999 functional/medium Early. It must: go ["y"]`, `REQ-1000 functional/medium Last ["z"]`},
		one + "### REQ-002: Two\n- REQ-001: comes first\nCriteria:\n- REQ-001: still holds\n  - on Sundays": {
			first, `REQ-002 functional/medium Two. REQ-001: comes first ["REQ-001: still holds on Sundays"]`,
		},
		"## REQ-001: The limit is 5, not ~~3~~\nAC: a\n## REQ-002: ~~Two~~\n## REQ-003: A new state: withdrawn\nAC: c": {
			`REQ-001 functional/medium The limit is 5, not 3 ["a"]`, "REQ-002 withdrawn", `REQ-003 functional/medium A new state: withdrawn ["c"]`,
		},
		"### REQ-001: One\nAcceptance criteria:\n```gherkin\nScenario: A\n  Given b\n  Then c\nScenario: D\n  Given e\n```": {
			`REQ-001 functional/medium One ["Scenario: A Given b Then c" "Scenario: D Given e"]`,
		},
	} {
		if diff := cmp.Diff(want, render(text)); diff != "" {
			t.Errorf("%q: %s", text, diff)
		}
	}
}

func TestCriteriaUnderNoIDAreRefused(t *testing.T) {
	for _, title := range []string{"### Reset (REQ-002)", "### 🔒 REQ-002: Reset", "### Reset\n**ID:** REQ-002", "### Reset", "**Reset (REQ-002)**"} {
		got := render("### REQ-001: One\nAC: a\n\n" + title + "\nAcceptance criteria:\n- b")
		if len(got) != 2 || got[0] != `REQ-001 functional/medium One ["a"]` || !strings.Contains(got[1], "belong to no requirement") {
			t.Errorf("%q gives %q", title, got)
		}
	}
}

// Otherwise a later run's first words would reword the last requirement, and reopen it.
func TestWhatFollowsTheCriteriaIsNoPartOfThem(t *testing.T) {
	for _, rest := range []string{
		"**Constraints**\n- Use Go", "Constraints:\n- Use Go", "- **Constraints:** few\n  - Use Go", "**Non-goals**\n- Speed", "## Success criteria\n- Sales rise",
		"**Task: add a cart**\n\n**Goal:** to sell\n\n**Requirements:**", "The security review\nadded those below.",
	} {
		if got := render("### REQ-001: One\nAcceptance criteria:\n- a\n\n**Failures**\n- b\nand c\n\n" + rest); !slices.Equal(got, []string{`REQ-001 functional/medium One ["a" "b and c"]`}) {
			t.Errorf("%q gives %q", rest, got)
		}
	}
}

func TestWhatASpecCovers(t *testing.T) {
	for text, want := range map[string]string{
		"# Cart\nRequirements: REQ-002, req-3\n\nIt calls REQ-009's code.\nRequirement: REQ-008": "REQ-002 REQ-003",
		"# Cart\n- **Requirements:** REQ-002 to REQ-004\n- **Depends on:** REQ-001":              "REQ-002 REQ-003 REQ-004",
		"# Cart\n## Requirements\n\n- REQ-002: Add\n- REQ-003: Remove\n## Files\n- REQ-009":      "REQ-002 REQ-003",
		"# Cart (REQ-002)\nIt calls REQ-009's code.":                                             "REQ-002 REQ-007",
	} {
		if got := strings.Join(brd.ParseSpec("specs/REQ-007-cart.md", text).Covers, " "); got != want {
			t.Errorf("%q covers %s, want %s", text, got, want)
		}
	}
}

func TestSpecsFollowWhatTheyDependOn(t *testing.T) {
	for seed := range uint64(50) {
		random := rand.New(rand.NewPCG(seed, 0))
		var specs []brd.Spec
		needs := map[string][]string{}
		for n := range 12 {
			name, text := fmt.Sprintf("part%d.md", n), fmt.Sprintf("Requirements: REQ-%d\n## Dependencies\n", n)
			for range min(n, random.IntN(3)) {
				other := random.IntN(n)
				needs[name] = append(needs[name], fmt.Sprintf("part%d.md", other))
				text += fmt.Sprintf([]string{"- REQ-%03d\n", "- specs/part%d.md\n", "- part%d\n"}[random.IntN(3)], other)
			}
			specs = append(specs, brd.ParseSpec(name, text))
		}
		random.Shuffle(len(specs), func(i, j int) { specs[i], specs[j] = specs[j], specs[i] })
		ordered, circular := brd.InBuildOrder(specs)
		var built []string
		for _, spec := range ordered {
			if slices.ContainsFunc(needs[spec.Path], func(need string) bool { return !slices.Contains(built, need) }) {
				t.Fatalf("seed %d: %s needs %v, and follows only %v", seed, spec.Path, needs[spec.Path], built)
			}
			built = append(built, spec.Path)
		}
		if len(built) != len(specs) || len(circular) > 0 {
			t.Fatalf("seed %d: built %v, with %d cycles", seed, built, len(circular))
		}
	}
	ordered, circular := brd.InBuildOrder([]brd.Spec{brd.ParseSpec("a.md", "After: b.md"), brd.ParseSpec("b.md", "After: a.md")})
	if len(ordered) != 2 || len(circular) != 1 {
		t.Errorf("a cycle gives %v, cut at %v", ordered, circular)
	}
}

func TestADependencyIsAWholeName(t *testing.T) {
	ordered, circular := brd.InBuildOrder([]brd.Spec{
		brd.ParseSpec("till.md", "Depends on: shopping-cart.md, REQ-004"), brd.ParseSpec("cart.md", "Depends on: till.md"),
		brd.ParseSpec("shopping-cart.md", ""), brd.ParseSpec("tax.md", "Requirements: REQ-004"),
	})
	var got []string
	for _, spec := range ordered {
		got = append(got, spec.Path)
	}
	if !slices.Equal(got, []string{"shopping-cart.md", "tax.md", "till.md", "cart.md"}) || len(circular) > 0 {
		t.Errorf("the order is %v, with cycles at %v", got, circular)
	}
}

func FuzzParse(f *testing.F) {
	f.Add("### REQ-001: One\nAcceptance criteria:\n- a\n| x |\n|--|\n```\n")
	f.Add("- **REQ-2** İ acceptance criteria: b\n---\n## Requirements\n")
	f.Fuzz(func(t *testing.T, text string) {
		brd.ParseSpec("a.md", text)
		requirements, _ := brd.Parse(text)
		for i := 1; i < len(requirements); i++ {
			if brd.CompareIDs(requirements[i-1].ID, requirements[i].ID) >= 0 {
				t.Errorf("%s comes before %s", requirements[i-1].ID, requirements[i].ID)
			}
		}
	})
}
