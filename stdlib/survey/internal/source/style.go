package source

import (
	"iter"
	"strings"

	"github.com/tdewolff/parse/v2"
	"github.com/tdewolff/parse/v2/css"
)

func (f *File) parseStyle(part span) {
	for offset, target := range styleTargets(f.Text[part.start:part.end], !strings.HasSuffix(f.Path, ".css")) {
		f.References = append(f.References, Reference{target, part.start + offset, Asset})
	}
}

// styleTargets yields the offset and address of each url(), and of each @import of a
// path. Sass and Less have comments that run to the end of a line.
func styleTargets(text string, lineComments bool) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		if !containsAny(text, "url(", "@import") {
			return
		}
		lexer := css.NewLexer(parse.NewInputString(text))
		importing, commentEnd := false, 0
		for offset := 0; ; {
			kind, data := lexer.Next()
			target := ""
			switch {
			case kind == css.ErrorToken:
				return
			case kind == css.WhitespaceToken, offset < commentEnd:
			case lineComments && strings.HasPrefix(text[offset:], "//"):
				commentEnd = offset + lengthThrough(text[offset:], 0, "\n")
			case kind == css.URLToken:
				_, target, _ = strings.Cut(strings.TrimSuffix(string(data), ")"), "(")
			case kind == css.StringToken && importing:
				target = string(data)
			default:
				importing = string(data) == "@import"
			}
			target = strings.Trim(target, " \t\n\"'")
			// Any other import may name a package or a Sass partial.
			isPath := !importing || strings.HasPrefix(target, ".") && strings.HasSuffix(target, ".css")
			if target != "" && isPath && !yield(offset, target) {
				return
			}
			offset = min(offset+len(data), len(text))
		}
	}
}
