package view

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/conductor/conductor/compiler/diff"
	"github.com/conductor/conductor/runtime/report"
)

// Diff is what `diff --json` prints.
type Diff struct {
	FormatVersion int    `json:"format_version"`
	Ref           string `json:"ref"`
	Commit        string `json:"commit"`
	// NeedsReview is set if a change is weaker or unclear.
	NeedsReview bool                   `json:"needs_review"`
	Counts      map[diff.Direction]int `json:"counts"`
	Changes     []diff.Change          `json:"changes"`
}

// NewDiff sums the changes up.
func NewDiff(ref, commit string, changes []diff.Change) Diff {
	result := Diff{FormatVersion: report.FormatVersion, Ref: ref, Commit: commit, Counts: map[diff.Direction]int{}, Changes: changes}
	for _, direction := range diff.Directions() {
		result.Counts[direction] = 0
	}
	for _, change := range changes {
		result.Counts[change.Direction]++
		result.NeedsReview = result.NeedsReview || change.Direction.NeedsReview()
	}
	return result
}

func (d Diff) summary() string {
	since := d.Ref + " (" + short(d.Commit) + ")"
	if strings.HasPrefix(d.Commit, d.Ref) {
		since = short(d.Commit)
	}
	if len(d.Changes) == 0 {
		return "No change: the policy does the same as at " + since + "."
	}
	var parts []string
	for _, direction := range diff.Directions() {
		if n := d.Counts[direction]; n > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", n, direction))
		}
	}
	return fmt.Sprintf("%s since %s: %s.", count(len(d.Changes), "change"), since, strings.Join(parts, ", "))
}

const unclearMeans = "An unclear change may be weaker: only a person can tell."

// diffSection holds the changes that are of the same tiers.
type diffSection struct {
	title   string
	changes []diff.Change
}

func sectionsOf(changes []diff.Change) (sections []diffSection) {
	places := map[string]int{}
	for _, change := range changes {
		title := "The whole policy"
		if len(change.Tiers) > 0 {
			title = "Tier" + when(len(change.Tiers) > 1, "s") + " " + strings.Join(change.Tiers, ", ")
		}
		if _, seen := places[title]; !seen {
			places[title], sections = len(sections), append(sections, diffSection{title: title})
		}
		section := &sections[places[title]]
		section.changes = append(section.changes, change)
	}
	for _, section := range sections {
		gravestFirst(section.changes)
	}
	return sections
}

func gravestFirst(changes []diff.Change) {
	order := diff.Directions()
	slices.SortStableFunc(changes, func(a, b diff.Change) int { return slices.Index(order, a.Direction) - slices.Index(order, b.Direction) })
}

// describeEffect puts on one line what happened to a subject.
func describeEffect(effect diff.Effect) string {
	before, after := aroundDifference(effect.Before, effect.After)
	text := effect.Aspect
	switch whole := text == "added" || text == "removed"; {
	case before != "" && after != "":
		text += ": " + before + " → " + after
	case whole || before+after == "":
		text += when(before+after != "", ": "+before+after)
	case after != "":
		text += " + " + after
	default:
		text += " − " + before
	}
	return text + when(effect.Note != "", " ("+excerpt(effect.Note, 300)+")")
}

// aroundDifference cuts two long texts down to where they start to differ.
func aroundDifference(before, after string) (string, string) {
	const longest, lead = 100, 24
	oneLine := strings.NewReplacer("\n", " ↵ ").Replace
	a, b := []rune(oneLine(before)), []rune(oneLine(after))
	start := 0
	if max(len(a), len(b)) > longest {
		for start < min(len(a), len(b)) && a[start] == b[start] {
			start++
		}
		start = max(0, start-lead)
	}
	cut := func(text []rune) string {
		return when(start > 0, "…") + string(text[start:min(len(text), start+longest)]) + when(len(text) > start+longest, "…")
	}
	return cut(a), cut(b)
}

// Diff prints the changes under their tiers, the gravest first.
func (p *Printer) Diff(d Diff) {
	styles := map[diff.Direction]func(string) span{diff.Weaker: red, diff.Unclear: yellow, diff.Stronger: green, diff.Neutral: faint}
	for _, section := range sectionsOf(d.Changes) {
		p.line(bold(section.title))
		var rows [][]span
		for _, change := range section.changes {
			label := cmp.Or(when(change.Direction.NeedsReview(), strings.ToUpper(string(change.Direction))), string(change.Direction))
			rows = append(rows, []span{styles[change.Direction](label), plain(excerpt(change.Subject, 120)), plain(describeEffect(change.Effect))})
		}
		p.table("  ", rows)
		p.line()
	}
	p.Textf("%s%s", d.summary(), when(d.Counts[diff.Unclear] > 0, " "+unclearMeans))
}

// DiffMarkdown prints a pull request comment. Where not all changes fit, the gravest stay.
func (p *Printer) DiffMarkdown(d Diff) {
	const mostBytes = 60_000 // GitHub takes 65,536 characters
	marks := map[diff.Direction]string{diff.Weaker: "🔴 **Weaker**", diff.Unclear: "🟡 **Unclear**", diff.Stronger: "🟢 Stronger", diff.Neutral: "⚪ Neutral"}
	item := func(change diff.Change) string {
		return "- " + marks[change.Direction] + " " + report.MarkdownText(excerpt(change.Subject, 120)+" · "+describeEffect(change.Effect))
	}
	heading := func(section diffSection) string { return "#### " + report.MarkdownText(section.title) }
	kept, size, titled := slices.Clone(d.Changes), 0, map[string]bool{}
	gravestFirst(kept)
	for i, change := range kept {
		if title := heading(sectionsOf(kept[i : i+1])[0]); !titled[title] {
			titled[title], size = true, size+len(title)+len("\n\n\n")
		}
		if size += len(item(change)) + 1; size > mostBytes {
			kept = kept[:i]
			break
		}
	}
	p.Textf("### Policy changes\n\n%s", report.MarkdownText(excerpt(d.summary(), 500)+when(d.Counts[diff.Unclear] > 0, " "+unclearMeans)))
	for _, section := range sectionsOf(kept) {
		p.Textf("\n%s", heading(section))
		p.line()
		for _, change := range section.changes {
			p.line(plain(item(change)))
		}
	}
	if left := len(d.Changes) - len(kept); left > 0 {
		p.Textf("\n%d more, none graver than these, do not fit here. `conductor diff` lists all.", left)
	}
}
