package report

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/conductor/conductor/lang/lazy"
)

// markdown builds a page for a forge. Whatever users and agents wrote goes through
// text or fenced, so that it can neither format, link, mention nor command.
type markdown struct{ strings.Builder }

func (m *markdown) linef(format string, args ...any) { fmt.Fprintf(m, format+"\n", args...) }

func (m *markdown) paragraphf(format string, args ...any) { m.linef(format+"\n", args...) }

func (m *markdown) table(header []string, rows [][]string) {
	if len(rows) == 0 {
		return
	}
	m.linef("| %s |\n|%s", strings.Join(header, " | "), strings.Repeat("---|", len(header)))
	for _, row := range rows {
		for _, cell := range row {
			m.WriteString("| " + strings.ReplaceAll(cell, "|", `\|`) + " ")
		}
		m.linef("|")
	}
	m.linef("")
}

func (m *markdown) fenced(content string) {
	content = printable(strings.TrimSpace(content))
	fence := "```"
	for strings.Contains(content, fence) {
		fence += "`"
	}
	m.paragraphf("%s\n%s\n%[1]s", fence, content)
}

// A word joiner after a sign keeps the forge from reading a mention or a reference.
var escapes = strings.NewReplacer(
	`\`, `\\`, "`", "\\`", "*", `\*`, "_", `\_`, "[", `\[`, "]", `\]`, "<", "&lt;", ">", "&gt;", "&", "&amp;", "~", `\~`, "$", `\$`,
	"@", "@\u2060", "#", "\\#\u2060", "!", "!\u2060", "://", ":\u2060//",
)

// piece matches a code span, or what lies between two.
var piece = lazy.Regexp("`[^`]+`|[^`]+|`")

// text makes one line of plain words, in which only `code` keeps its meaning.
func text(words string) string {
	line := piece().ReplaceAllStringFunc(oneLine(words), func(part string) string {
		// Code with a reference in it is escaped too, since a forge may read it even there.
		if len(part) > 1 && part[0] == '`' && !strings.ContainsAny(part, "#@<") && !strings.Contains(part, "://") {
			return part
		}
		return escapes.Replace(part)
	})
	if strings.IndexAny(line, "/-+=") == 0 {
		return `\` + line
	}
	return line
}

func oneLine(words string) string { return strings.Join(strings.Fields(printable(words)), " ") }

func code(words string) string {
	return "`" + strings.ReplaceAll(oneLine(words), "`", "'") + "`"
}

func printable(words string) string {
	return strings.Map(func(r rune) rune {
		if r != '\n' && r != '\t' && unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) {
			return -1
		}
		return r
	}, words)
}

// MarkdownText returns words as one line of Markdown that shows them and does nothing else.
func MarkdownText(words string) string { return escapes.Replace(oneLine(words)) }
