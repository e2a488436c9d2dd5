// Package brd reads a business requirements document, its specs and its tracker, as
// models and people write them.
package brd

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Requirement is one requirement as the document states it.
type Requirement struct {
	ID, Description, Category, Priority string
	Criteria                            []string
	Withdrawn                           bool
	Line                                int
}

// Problem is something in a document that has to be put right.
type Problem struct {
	Line    int
	Message string
}

// Parse returns the requirements in order of id, each id once.
func Parse(text string) (requirements []Requirement, problems []Problem) {
	var drafts []*draft
	var open *draft
	seen := map[string]bool{}
	refused := false // since the last requirement began
	for _, l := range linesOf(text) {
		next := begin(l)
		if next != nil && (open == nil || !open.holds(l, seen[next.ID])) {
			open, drafts, seen[next.ID], refused = next, append(drafts, next), true, false
			continue
		}
		if id := syntax().foreignID.FindString(l.plain); next == nil && id != "" && (l.level > 0 || strings.HasPrefix(l.text, "**")) && len(IDsIn(l.plain[len(id):])) == 0 {
			problems = append(problems, Problem{l.number, fmt.Sprintf("%s looks like a requirement, but would not be tracked. Give it the next free id of the form REQ-001.", id)})
			open, refused = nil, true
		}
		namesNew := l.isTitle() && slices.ContainsFunc(IDsIn(l.plain), func(id string) bool { return !seen[id] })
		if open != nil && (namesNew && len(open.criteria) > 0 || !open.take(l)) {
			open = nil
		}
		// A heading near the top, such as "## Acceptance criteria", is about the whole document.
		if name, _ := l.label(); open == nil && !refused && name == "acceptance criteria" && (l.level == 0 || l.level > 2) {
			problems = append(problems, Problem{l.number, `These acceptance criteria belong to no requirement, and would not be tracked. Put an id at the very start of their heading, as in "### REQ-001: A user can sign in".`})
		}
	}
	requirements, unsound := settle(drafts)
	return requirements, append(problems, unsound...)
}

// begin returns nil unless the line may start a requirement.
func begin(l line) *draft {
	match := syntax().leadingID.FindStringSubmatch(l.plain)
	if match == nil {
		return nil
	}
	title := l.plain[len(match[0]):]
	first, _ := utf8.DecodeRuneInString(title)
	marked := l.level > 0 || match[2] != "" || strings.HasPrefix(l.text, "**")
	if !marked && (unicode.IsLower(first) || !l.item && !l.row && l.follows && !unicode.IsUpper(first)) { // "REQ-001 assumes that…"
		return nil
	}
	d := &draft{Requirement: Requirement{ID: canonical(match[1]), Line: l.number}, start: l}
	before, _, struck := strings.Cut(l.text, "~~")
	before = strings.TrimSpace(emphasis().Replace(before))
	d.Withdrawn = struck && (before == "" || before == strings.TrimSpace(match[0]) && strings.HasSuffix(strings.TrimRight(l.text, "*"), "~~")) || syntax().withdrawn.MatchString(title)
	if at := strings.Index(strings.ToLower(title), "acceptance criteria:"); at >= 0 && len(strings.ToLower(title)) == len(title) {
		d.enter(inCriteria, title[at+len("acceptance criteria:"):])
		title = title[:at]
	}
	d.title = strings.TrimSpace(title)
	if match[2] != "" && slices.ContainsFunc(l.columns, isCriteriaLabel) {
		d.takeCells(l)
	}
	return d
}

// settle tells definitions from mentions, such as a line under "Assumptions" that
// starts with an id: a mention has no criteria, and its id is defined elsewhere.
func settle(drafts []*draft) (requirements []Requirement, problems []Problem) {
	slices.SortStableFunc(drafts, func(a, b *draft) int { return cmp.Or(CompareIDs(a.ID, b.ID), b.weight()-a.weight()) })
	var definition *draft
	for _, d := range drafts {
		switch last := len(requirements) - 1; {
		case last < 0 || requirements[last].ID != d.ID:
			definition, requirements = d, append(requirements, d.finish())
		case d.Withdrawn && len(d.criteria) == 0:
			requirements[last].Withdrawn = true
		case d.start.row && !definition.start.row: // a summary
		case len(d.criteria) > 0, d.start.level > 0 && d.stated:
			problems = append(problems, Problem{d.Line, fmt.Sprintf("%s is also defined on line %d. Give the newer one the next free id, or change the older one where it stands.", d.ID, requirements[last].Line)})
		}
	}
	for _, r := range requirements {
		if !r.Withdrawn && r.Description == "" {
			problems = append(problems, Problem{r.Line, r.ID + " has no description. State the need after its id."})
		}
		if !r.Withdrawn && len(r.Criteria) == 0 {
			problems = append(problems, Problem{r.Line, r.ID + ` has no acceptance criteria. Beneath it, write "Acceptance criteria:" and then a list, with one item for each.`})
		}
	}
	return requirements, problems
}
