package source

import (
	"iter"
	"slices"
	"sort"
	"strings"
)

func isWordByte(c byte) bool {
	return c|0x20 >= 'a' && c|0x20 <= 'z' || c >= '0' && c <= '9' || c == '_' || c == '$' || c >= 0x80
}

func wordLength(text string) (n int) {
	for n < len(text) && isWordByte(text[n]) {
		n++
	}
	return n
}

// Words yields the offset and text of every name in the file, in code and strings
// but not in comments.
func (f *File) Words() iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		start := 0
		for _, comment := range f.comments {
			if !f.words(span{start, comment.start}, yield) {
				return
			}
			start = max(start, comment.end)
		}
		f.words(span{start, len(f.Text)}, yield)
	}
}

// Prose yields the words of a program's comments and long strings, and of any other file.
func (f *File) Prose() iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		parts := []span{{0, len(f.Text)}}
		if f.IsCode() {
			parts = slices.Concat(f.comments, f.blocks)
		}
		for _, part := range parts {
			if !f.words(part, yield) {
				return
			}
		}
	}
}

func (f *File) words(part span, yield func(int, string) bool) bool {
	for i := part.start; i < part.end; i++ {
		if n := wordLength(f.Text[i:part.end]); n > 0 {
			if !yield(i, f.Text[i:i+n]) {
				return false
			}
			i += n
		}
	}
	return true
}

// Stems yields whatever in the file may name another file, less its folder and
// extension: a run of letters, digits and dashes that touches a slash, dot or quote.
func (f *File) Stems() iter.Seq[string] {
	return func(yield func(string) bool) {
		text := f.Text
		for start := 0; start < len(text); start++ {
			end := start
			for end < len(text) && (isWordByte(text[end]) || text[end] == '-') {
				end++
			}
			touches := end > start && (start > 0 && strings.IndexByte("/.\"'`", text[start-1]) >= 0 ||
				end < len(text) && strings.IndexByte("/.:", text[end]) >= 0)
			if touches && !yield(text[start:end]) {
				return
			}
			start = end
		}
	}
}

// Stem returns the last part of a path up to its first dot.
func Stem(name string) string {
	stem, _, _ := strings.Cut(name[strings.LastIndexByte(name, '/')+1:], ".")
	return stem
}

// Set holds names.
type Set map[string]bool

// SetOf returns the names that white space separates.
func SetOf(names string) Set {
	set := Set{}
	for name := range strings.FieldsSeq(names) {
		set[name] = true
	}
	return set
}

// InProse reports whether an offset lies in a comment or in a string of several lines.
func (f *File) InProse(offset int) bool {
	for _, spans := range [][]span{f.comments, f.blocks} {
		if at := sort.Search(len(spans), func(i int) bool { return spans[i].end > offset }); at < len(spans) && spans[at].start <= offset {
			return true
		}
	}
	return false
}
