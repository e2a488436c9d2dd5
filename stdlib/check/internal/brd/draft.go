package brd

import (
	"cmp"
	"slices"
	"strings"

	"github.com/conductor/conductor/lang/lazy"
)

// part is the part of a requirement that is being read.
type part int

const (
	inDescription part = iota
	inCriteria
	inRemarks
)

// draft is a requirement that is being read.
type draft struct {
	Requirement
	start line
	title string
	body  []string
	// criteria has the lines of each.
	criteria [][]string
	part     part
	// stated is set once it has a category or a priority.
	stated bool
	// itemIndent is that of the line which began the latest criterion.
	itemIndent int
	// itemised is set if that line was a list item, and aside during a paragraph after it.
	itemised, aside bool
}

// weight ranks the drafts of one id by how much each is like a definition.
func (d *draft) weight() int { return 2*min(1, len(d.criteria)) + min(1, d.start.level) }

// holds reports whether a line that starts with an id is only a part of this requirement.
func (d *draft) holds(l line, known bool) bool {
	nested := l.level == 0 && d.start.level == 0 && l.indent > d.start.indent
	beneath := l.level == 0 && d.start.level > 0 && (l.follows || d.part == inDescription)
	return (nested || beneath) && (known || d.part == inRemarks)
}

// take returns false if the line is past the requirement's end.
func (d *draft) take(l line) bool {
	name, value := l.label()
	if l.level > 0 && (l.level <= d.start.level || d.start.level == 0) && (!isCriteriaLabel(name) || len(d.criteria) > 0) {
		return false
	}
	if d.start.item && l.level == 0 && l.indent <= d.start.indent && !l.item && !l.follows && !isCriteriaLabel(name) && d.part != inDescription {
		return false
	}
	// A criterion may itself read "Status: 404".
	listed := d.part == inCriteria && l.item && (len(d.criteria) == 0 || l.follows && l.indent >= d.itemIndent) && !strings.HasPrefix(l.text, "**")
	if name == "category" || name == "priority" || name == "source" || name == "status" && strings.HasPrefix(strings.ToLower(value), "withdrawn") {
		listed = listed && l.indent > d.itemIndent
	}
	switch {
	case isCriteriaLabel(name):
		d.enter(inCriteria, value)
	case !listed && len(d.criteria) > 0 && isSectionLabel(name):
		d.part = inRemarks
	case !listed && d.takeField(name, value, l):
	case d.part == inCriteria, d.part == inDescription && (l.checkbox || syntax().criterion.MatchString(l.plain) && (l.item || len(d.body) > 0)):
		d.part = inCriteria
		d.takeCriterion(l)
	case d.part == inDescription && l.level == 0:
		d.body = append(d.body, cmp.Or(l.plain, l.text))
	}
	return true
}

func isCriteriaLabel(name string) bool {
	return slices.Contains([]string{"acceptance criteria", "acceptance criterion", "acceptance tests", "acceptance", "criteria", "success criteria", "ac", "done when"}, name)
}

// isSectionLabel knows the parts of a document that stand around its requirements.
func isSectionLabel(name string) bool {
	return slices.Contains([]string{"goal", "goals", "requirements", "constraints", "non-goals", "out of scope", "assumptions", "open decisions", "open questions", "risks"}, name)
}

func (d *draft) enter(next part, value string) {
	d.part = next
	switch value = strings.TrimSpace(value); {
	case value == "":
	case next == inCriteria:
		d.addCriterion(value)
	case next == inDescription:
		d.body = append(d.body, value)
	}
}

func (d *draft) addCriterion(text string) {
	if !slices.Contains([]string{"tbd", "todo", "none", "n/a", ""}, strings.ToLower(strings.Trim(text, " .…-*_"))) {
		d.criteria = append(d.criteria, []string{text})
	}
}

var fields = lazy.Regexp(`(?i)\b(category|priority|status)\s*[:|]\s*([\w-]+)`)

// takeField returns false unless the line is a field. Several may share a line.
func (d *draft) takeField(name, value string, l line) bool {
	switch name {
	case "description", "requirement", "need", "statement":
		d.enter(inDescription, value)
	case "withdrawn":
		d.Withdrawn, d.part = true, inRemarks
	case "category", "priority", "status", "source", "sources", "rationale", "reason", "note", "notes", "depends on", "dependencies", "related", "threat", "threats",
		"replaces", "replaced by", "supersedes", "superseded by", "goal", "out of scope", "assumptions", "open decisions", "open questions":
		for _, field := range fields().FindAllStringSubmatch(l.plain, -1) {
			switch word := strings.ToLower(field[2]); strings.ToLower(field[1]) {
			case "category":
				d.Category, d.stated = word, true
			case "priority":
				d.Priority, d.stated = word, true
			default:
				d.Withdrawn = d.Withdrawn || word == "withdrawn"
			}
		}
		if value == "" {
			d.part = inRemarks
		}
	default:
		return false
	}
	return true
}

// takeCriterion joins wrapped lines and nested items to the criterion above them.
func (d *draft) takeCriterion(l line) {
	text, last := cmp.Or(l.plain, l.text), len(d.criteria)-1
	continues := l.indent > d.itemIndent || l.follows && !l.item && !l.row && l.level == 0 && !strings.HasPrefix(text, "AC") && !strings.HasPrefix(text, "Scenario")
	prose := !l.item && !l.row && !l.fenced && l.indent <= d.itemIndent && !syntax().criterion.MatchString(text)
	d.aside = prose && d.itemised && (d.aside || !l.follows)
	switch {
	case d.aside:
	case last >= 0 && continues:
		d.criteria[last] = append(d.criteria[last], text)
	case !l.item && strings.HasSuffix(text, ":"): // the name of a group of them
	default:
		d.itemIndent, d.itemised = l.indent, l.item
		d.addCriterion(text)
	}
}

func (d *draft) finish() Requirement {
	r := d.Requirement
	r.Description = d.title
	if body := strings.Join(d.body, " "); d.title == "" || body == "" || strings.ContainsAny(d.title[len(d.title)-1:], ".:!?") {
		r.Description = strings.TrimSpace(d.title + " " + body)
	} else {
		r.Description += ". " + body
	}
	r.Category, r.Priority = cmp.Or(r.Category, "functional"), cmp.Or(r.Priority, "medium")
	for _, lines := range d.criteria {
		r.Criteria = append(r.Criteria, strings.Join(lines, " "))
	}
	return r
}
