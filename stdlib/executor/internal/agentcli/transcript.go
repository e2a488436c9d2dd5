package agentcli

import (
	"fmt"
	"io"
	"strings"
	"unicode"
)

// maxExcerpt is how many bytes of a tool call, tool result or error are shown.
const maxExcerpt = 300

// Transcript tells a person what an agent said and did.
type Transcript struct{ Log io.Writer }

// Notef writes a line, without the control characters that would steer a terminal.
func (t Transcript) Notef(format string, args ...any) {
	t.Say(fmt.Sprintf(format, args...) + "\n")
}

// Say is Notef for a piece of a line.
func (t Transcript) Say(text string) {
	fmt.Fprint(t.Log, strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return -1
		}
		return r
	}, text))
}

// Clip makes text one short line. It drops whole words, because half of a
// secret would get past whatever redacts the log.
func Clip(text string) string {
	var words []string
	room := maxExcerpt
	for word := range strings.FieldsSeq(text) {
		if room -= len(word) + 1; room < 0 {
			words = append(words, "…")
			break
		}
		words = append(words, word)
	}
	return strings.Join(words, " ")
}

// MaxEvent is the size of the longest event of a CLI that is read, in bytes.
const MaxEvent = 16 << 20
