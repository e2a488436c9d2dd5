package results

import (
	"strings"

	"github.com/conductor/conductor/lang/lazy"
)

// excerptHalf is how much is kept from each end of some output.
const excerptHalf = 2000

// excerpt keeps the start and the end of any amount of text.
type excerpt struct {
	start, end string
	cut        bool
}

func (e *excerpt) add(text string) {
	room := min(excerptHalf-len(e.start), len(text))
	e.start += strings.Clone(text[:room])
	if e.end += text[room:]; len(e.end) > excerptHalf {
		e.end, e.cut = strings.Clone(e.end[len(e.end)-excerptHalf:]), true
	}
}

// noise matches colour codes, and stack frames that are inside a JavaScript runner.
var noise = lazy.Regexp(`\x1b\[[0-9;]*m|(?m)^\s+at .*(node:|node_modules/).*\n?`)

func (e *excerpt) String() string {
	text := e.start + e.end
	if e.cut {
		text = e.start + "\n[...]\n" + e.end
	}
	return strings.TrimSpace(strings.ToValidUTF8(noise().ReplaceAllString(text, ""), ""))
}

func shorten(text string) string {
	var e excerpt
	e.add(text)
	return e.String()
}
