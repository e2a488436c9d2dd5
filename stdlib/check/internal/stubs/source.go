package stubs

import (
	"path"
	"slices"
	"strings"
)

// dialect is as much of a language's syntax as it takes to tell code from words.
type dialect struct {
	// indented languages have # comments, and no braces around a function's body.
	indented bool
	// long lists the quotes of strings that may span lines.
	long []string
	// rawBacktick is set where a backslash in backticks is only a backslash.
	rawBacktick bool
	// informal is set where a method that only fails may be how a class is abstract.
	informal bool
	// lifetimes is set where an apostrophe may stand alone.
	lifetimes bool
}

func dialectOf(file string) (d dialect, known bool) {
	switch path.Ext(file) {
	case ".go":
		return dialect{long: []string{"`"}, rawBacktick: true}, true
	case ".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts", ".vue", ".svelte":
		return dialect{long: []string{"`"}, informal: true}, true
	case ".py":
		return dialect{indented: true, informal: true, long: []string{`"""`, "'''"}}, true
	case ".rb":
		return dialect{indented: true, informal: true}, true
	case ".rs":
		return dialect{long: []string{`"`}, lifetimes: true}, true
	case ".java", ".cs", ".kt", ".swift":
		return dialect{long: []string{`"""`}}, true
	}
	return d, false
}

// span is a range of bytes.
type span struct{ start, end int }

// source is a file, and the same with its comments and the insides of its strings blanked.
type source struct {
	dialect
	text, code string
	comments   []span
	lineStarts []int
}

func newSource(d dialect, text string) *source {
	s := &source{dialect: d, text: text, lineStarts: []int{0}}
	code := []byte(text)
	blank := func(start, end int) {
		for i := start; i < end; i++ {
			if code[i] != '\n' {
				code[i] = ' '
			}
		}
	}
	for at := 0; at < len(text); {
		if end := s.commentEnd(at); end > at {
			s.comments = append(s.comments, span{at, end})
			blank(at, end)
			at = end
		} else if end, quote := s.stringEnd(at); end > at {
			blank(at+quote, end-quote)
			at = end
		} else if at++; text[at-1] == '\\' { // in a regular expression, as in /\/*/
			at++
		}
	}
	for i, c := range code {
		if c == '\n' {
			s.lineStarts = append(s.lineStarts, i+1)
		}
	}
	s.code = string(code)
	return s
}

// commentEnd returns at if no comment starts there.
func (s *source) commentEnd(at int) int {
	rest, closer := s.text[at:], "\n"
	switch {
	case s.indented && rest[0] == '#', !s.indented && strings.HasPrefix(rest, "//"):
	case !s.indented && strings.HasPrefix(rest, "/*"):
		closer = "*/"
	default:
		return at
	}
	if length := strings.Index(rest, closer); length >= 0 {
		return at + length + len(closer)
	}
	return len(s.text)
}

// stringEnd returns at if no string starts there, and else the length of its quotes too.
func (s *source) stringEnd(at int) (end, quoteLength int) {
	rest := s.text[at:]
	if rest[0] != '"' && rest[0] != '\'' && rest[0] != '`' {
		return at, 0
	}
	quote := rest[:1]
	long := slices.IndexFunc(s.long, func(q string) bool { return strings.HasPrefix(rest, q) })
	if long >= 0 {
		quote = s.long[long]
	} else if s.lifetimes && !strings.HasPrefix(rest, `'"'`) {
		return at, 0
	}
	for i := len(quote); i < len(rest); i++ {
		switch {
		case rest[i] == '\\' && (quote != "`" || !s.rawBacktick):
			i++
		case strings.HasPrefix(rest[i:], quote):
			return at + i + len(quote), len(quote)
		case rest[i] == '\n' && long < 0:
			return at + i + 1, 1
		}
	}
	return len(s.text), len(quote)
}

// lineOf returns the number, from 1, of the line that holds a byte.
func (s *source) lineOf(at int) int {
	line, _ := slices.BinarySearch(s.lineStarts, at+1)
	return line
}

// line returns a line of the text or of the code.
func (s *source) line(of string, number int) string {
	line, _, _ := strings.Cut(after(of, s.lineStarts[number-1]), "\n")
	return line
}

// reach bounds each look around a match, which keeps the time linear.
const reach = 2000

func before(text string, at int) string { return text[max(0, at-reach):at] }

func after(text string, at int) string { return text[at:min(len(text), at+reach)] }
