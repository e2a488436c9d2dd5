package contract_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/conductor/conductor/runtime/contract"
)

const (
	pay   = "Given a cart, when I pay, then I get a receipt"
	leave = "Given no cart, when I leave, then nothing is sent"
	head  = "## Task\nAdd checkout\n## Acceptance criteria\n"
)

var layouts = map[string]string{
	"hash headings":    head + "- " + pay + "\n- " + leave,
	"bold headings":    "**Task**\nAdd checkout\n\n**Acceptance Criteria:**\n1. " + pay + "\n2) " + leave,
	"bold labels":      "**Task:** Add checkout\n**Acceptance criteria**:\n* " + pay + "\n* " + leave,
	"plain labels":     "task: Add checkout\nACCEPTANCE CRITERIA:\n- [ ] " + pay + "\n- [x] " + leave,
	"underlined":       "Task\n====\nAdd checkout\n\nAcceptance criteria\n---\n" + pay + "\n" + leave,
	"no headings":      "# Add checkout\n\n" + pay + "\n\n" + leave,
	"task heading":     "## Task\nAdd checkout\n\n- " + pay + "\n- " + leave,
	"IDs":              head + "AC7: " + pay + "\n- **AC-9** - " + leave,
	"Windows":          "\ufeff" + strings.ReplaceAll(head+"- "+pay+"\n- "+leave+"\n", "\n", "\r\n"),
	"no commas":        head + "- GIVEN a cart WHEN I pay THEN I get a receipt\n- given no cart when I leave then nothing is sent",
	"bold keywords":    head + "- **Given** a cart **When** I pay **Then** I get a receipt\n- __Given:__ no cart, *when* I leave, **then**: nothing is sent",
	"wrapped":          head + "- Given a\n  cart, when I\n  pay, then I get\n  a receipt\n- Given no cart, when I leave, then nothing\nis sent",
	"a bullet a step":  head + "- Given a cart\n- When I pay\n- Then I get a receipt\n- Given no cart\n  - When I leave\n  - Then nothing is sent",
	"a paragraph each": head + "Given a cart\n\nWhen I pay\n\nThen I get a receipt\n\n" + leave,
	"Gherkin":          "Feature: Add checkout\n\n  Scenario: paying\n    Given a cart\n    When I pay\n    Then I get a receipt\n  Scenario: leaving\n    " + leave,
	"fenced":           "Add checkout\n\n```gherkin\nScenario: paying\n" + pay + "\n" + leave + "\n```\n",
	"titles":           head + "All of these hold:\n\n1. Paying\n   " + pay + "\n2. **Leaving:** " + leave,
	"subheadings":      head + "<!-- one a line -->\n### Happy path\n- " + pay + "\n### AC2: Leaving\n- " + leave,
	"comments":         "<!-- Such as:\n- Given x, when y, then z\n## Scope\n-->\n# Add checkout\n<!-- a --> <!-- b\n-->\n## Criteria\n- " + pay + "\n<!--\n- be fast\n--> - " + leave,
	"tags":             "@shop\nFeature: Add checkout\n\n  @smoke @slow\n  @wip\n  Scenario: paying\n    " + pay + "\n\n  @rare\n  Scenario: leaving\n    " + leave,
	"fenced tags":      "Add checkout\n\n```gherkin\n@smoke\nScenario: paying\n" + pay + "\n@rare\nScenario: leaving\n" + leave + "\n```\n",
	"quoted":           head + "> " + pay + "\n>\n> " + leave,
	"columns":          head + "| # | Given | When | Then |\n|-|-|-|-|\n| 1 | a cart | I pay | I get a receipt |\n| 2 | no cart | when I leave | nothing is sent |",
	"cells":            "Add checkout\n\n| ID | Text |\n|-|-|\n| AC1 | " + pay + " |\n| AC2 | " + leave + " |",
}

func TestLayoutsReadAlike(t *testing.T) {
	want := contract.Contract{Task: "Add checkout", Criteria: []contract.Criterion{
		{ID: "AC1", Given: "a cart", When: "I pay", Then: "I get a receipt"},
		{ID: "AC2", Given: "no cart", When: "I leave", Then: "nothing is sent"},
	}}
	for name, text := range layouts {
		got, ok := contract.Parse(text)
		if diff := cmp.Diff(want, got); !ok || diff != "" {
			t.Errorf("%s: ok = %v\n%s", name, ok, diff)
		}
	}
}

func TestCriteriaSplitAtTheirKeywords(t *testing.T) {
	for text, want := range map[string][3]string{
		"Given a\nAnd b\nWhen c\n**And** d\nThen e\nBut not f":        {"a and b", "c and d", "e but not f"},
		"Given a\nGiven b\nWhen c\nThen d":                            {"a and b", "c", "d"},
		"Given a log of when it ran, when I go and then stop, then b": {"a log of when it ran", "I go and then stop", "b"},
		"- Given a, when b, then it shows\n  when it was sent":        {"a", "b", "it shows when it was sent"},
		"- Given a, when b, then the sum is\n  given in euros":        {"a", "b", "the sum is given in euros"},
		"- Given a, when b, then it lists:\n  - c\n  - d":             {"a", "b", "it lists: - c - d"},
		"Given a. When b. Then c.":                                    {"a", "b", "c."},
		"**Given**\na\n**When**\nb\n**Then**\nC":                      {"a", "b", "C"},
	} {
		c, ok := contract.Parse(head + text)
		if !ok || len(c.Criteria) != 1 {
			t.Errorf("%q: got %+v, %v", text, c, ok)
		} else if got := c.Criteria[0]; [3]string{got.Given, got.When, got.Then} != want {
			t.Errorf("%q: got %#v, want %q", text, got, want)
		}
	}
}

func TestOtherSectionsAreKept(t *testing.T) {
	got, _ := contract.Parse("# Checkout\n\nIt is missing.\n```sh\n# Scope\n```\n## Criteria\n- " + pay +
		"\n## Notes\nSee the sketch.\n## In scope\n- the cart\n  page\n- [ ] the API\n\nOut of scope: refunds\n## More cases\n- " + leave)
	want := contract.Contract{
		Task:     "Checkout\n\nIt is missing.\n```sh\n# Scope\n```\n\n## Notes\nSee the sketch.\n\n## More cases",
		Criteria: got.Criteria,
		Scope:    []string{"the cart page", "the API"},
		NonGoals: []string{"refunds"},
	}
	if diff := cmp.Diff(want, got); diff != "" || len(got.Criteria) != 2 {
		t.Errorf("%d criteria\n%s", len(got.Criteria), diff)
	}
}

func TestWhatOnlyLooksLikeACommentOrATagStays(t *testing.T) {
	for _, task := range []string{"Ask\n@ann\nfirst", "Strip\n```html\n<!--\nthis\n-->\n```", "Mend\n<!-- with no end"} {
		if got, _ := contract.Parse(task + "\n## Criteria\n- " + pay); got.Task != task {
			t.Errorf("got %q, want %q", got.Task, task)
		}
	}
	c, _ := contract.Parse(head + pay)
	c.Task = "Keep\n<!-- this\n-->\n@tag\nScenario: too"
	roundTrip(t, c)
}

func TestALeadInStaysInTheTask(t *testing.T) {
	const task = "Checkout\n\nAdd it without a new table, so that:"
	if got, _ := contract.Parse(task + "\n- " + pay); got.Task != task {
		t.Errorf("got %q", got.Task)
	}
}

func TestWhatIsNotWellFormed(t *testing.T) {
	var many strings.Builder
	for i := range contract.MaxCriteria + 1 {
		fmt.Fprintf(&many, "- %s %d\n", pay, i)
	}
	for name, text := range map[string]string{
		"nothing":              "",
		"no task":              "## Acceptance criteria\n- " + pay,
		"only a criterion":     pay,
		"no criteria":          head,
		"prose":                "Fix it. Users are given a token when they log in and then lose it.",
		"prose from Given":     "Fix it\n\nGiven the deadline, ship it when you can, then tell me.",
		"wishes":               head + "- fast\n- pretty",
		"wish first":           head + "- be fast\n- " + pay,
		"wish last":            head + "- " + pay + "\n- be fast",
		"wish first, no head":  "Add checkout\n\n- be fast\n- " + pay,
		"wish last, no head":   "Add checkout\n\n- " + pay + "\n- be fast",
		"wish on a line":       head + pay + "\nIt must be fast",
		"wish in a paragraph":  head + "- " + pay + "\n\nit must be fast",
		"wish nested":          head + "- " + pay + "\n  - be fast",
		"wish with an ID":      head + "AC1: be fast\nAC2: " + pay,
		"wish in bold":         head + "- **Be fast**\n- " + pay,
		"wish in a subsection": head + "- " + pay + "\n### More\n- be fast",
		"wish in a row":        head + "| Text |\n|-|\n| be fast |\n| " + pay + " |",
		"short row":            head + "| # | Given | When | Then |\n|-|-|-|-|\n|",
		"empty cell":           head + "| Given | When | Then |\n|-|-|-|\n| a | | c |",
		"no when":              head + "- Given a, then b\n- " + pay,
		"no then":              head + "- Given a, when b\n- " + pay,
		"no then, on a line":   head + "Given a, when b\n" + pay,
		"no given":             head + "- " + pay + "\n- When a, then b",
		"empty part":           head + "- Given a, when, then b",
		"out of order":         head + "- Given a, then b, when c",
		"two in one":           head + "- " + pay + ". " + leave,
		"empty scenario":       head + "Scenario: a\nScenario: b\n" + pay,
		"background":           "Feature: x\nBackground:\n  Given a\nScenario: b\n  " + pay,
		"repeated":             head + "- " + pay + "\n- " + pay,
		"too many":             head + many.String(),
	} {
		if c, ok := contract.Parse(text); ok {
			t.Errorf("%s: accepted as %+v", name, c)
		}
	}
}

// However often one thing is repeated, what follows it is still read.
func TestALongRunOfOneThing(t *testing.T) {
	for _, unit := range []string{"when then ", "and x\n", "```x\n", "- Given a\n", "# h\n", "<!--\n", "<!---->", "@a\n", "*", "|"} {
		text := head + "- Given a, when b, then c\n" + strings.Repeat(unit, 1<<17/len(unit)) + "\n## Criteria\n- a wish"
		if _, ok := contract.Parse(text); ok {
			t.Errorf("%q: the wish at the end was missed", unit)
		}
	}
}
