package report

import (
	"iter"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/conductor/conductor/runtime/machine"
)

// PlanPage writes how a run's task was split, for people to read. It is empty
// until some fan-out knows its items.
func PlanPage(state *machine.State) string {
	items := slices.Collect(state.Lines())[1:]
	if len(items) == 0 {
		return ""
	}
	var m markdown
	m.paragraphf("# %s", localText(state.Pin.Title()))
	m.paragraphf("Run `%s` has %d sub-tasks. It makes %s.", state.ID, len(items), Outlook(state))
	var rows [][]string
	for _, criterion := range state.Contract.Criteria {
		rows = append(rows, []string{criterion.ID, localText(criterion.String())})
	}
	m.table([]string{"", "Criterion"}, rows)
	for _, item := range items {
		var blockers []string
		for _, blocker := range item.Blockers {
			blockers = append(blockers, code(blocker.Item.Key))
		}
		m.paragraphf("## %s: %s", localText(item.Item.Key), localText(TitleOf(state, item)))
		if item.Repo.Name != "" {
			m.linef("- Repository: %s", code(item.Repo.Name))
		}
		if len(blockers) > 0 {
			m.linef("- Blocked by: %s", strings.Join(blockers, ", "))
		}
		m.linef("- State: %s", outcomeOf(state, item).Words())
		if item.PullRequest != nil {
			m.linef("- Pull request: %s", item.PullRequest.URL)
		}
		m.fields(item)
	}
	return m.String()
}

// pageWidth is the length above which a field gets a block of its own.
const pageWidth = 100

// localText is text for a page that no forge reads, so nothing in it can mention anyone.
func localText(words string) string { return strings.ReplaceAll(text(words), "\u2060", "") }

// fields ends an item's list with its short fields, and gives each long one a block.
func (m *markdown) fields(line *machine.Line) {
	var blocks markdown
	for label, parts := range fieldsOf(line) {
		words := strings.TrimSpace(strings.Join(parts, "; "))
		if utf8.RuneCountInString(words) <= pageWidth && !strings.Contains(words, "\n") {
			m.linef("- %s: %s", localText(label), localText(words))
			continue
		}
		blocks.paragraphf("%s:", localText(label))
		blocks.fenced(wrapped(strings.Join(parts, "\n\n")))
	}
	m.linef("")
	m.WriteString(blocks.String())
}

// fieldsOf yields what an item holds, by label, but for what has been said already.
func fieldsOf(line *machine.Line) iter.Seq2[string, []string] {
	return func(yield func(string, []string) bool) {
		item := line.Item
		if t := item.Value.Type(); item.Value.IsNull() || !t.IsObjectType() && !t.IsMapType() {
			return
		}
		values, said := item.Value.AsValueMap(), []string{"", item.Key, item.Title, line.Repo.Name, strings.Join(item.DependsOn, "; ")}
		for _, name := range slices.Sorted(maps.Keys(values)) {
			_, size := utf8.DecodeRuneInString(name)
			label, parts := strings.ToUpper(name[:size])+strings.ReplaceAll(name[size:], "_", " "), wordsOf(values[name])
			if !slices.Contains(said, strings.Join(parts, "; ")) && !yield(label, parts) {
				return
			}
		}
	}
}

// wrapped breaks long lines at spaces, since a code block is not wrapped for its reader.
func wrapped(content string) string {
	var b strings.Builder
	for line := range strings.Lines(content) {
		for len(line) > pageWidth+1 {
			at := strings.LastIndexByte(line[:pageWidth+1], ' ')
			if at <= 0 {
				break
			}
			b.WriteString(line[:at] + "\n")
			line = line[at+1:]
		}
		b.WriteString(line)
	}
	return b.String()
}

func wordsOf(value cty.Value) (words []string) {
	for _, part := range cty.DeepValues(value) {
		if word, err := convert.Convert(part, cty.String); err == nil && !word.IsNull() {
			words = append(words, word.AsString())
		}
	}
	return words
}
