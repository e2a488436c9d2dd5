package words

import "strings"

// leastTitle is the fewest words in a title. A shorter first line is a heading, such as "Bug report".
const leastTitle = 3

// Text is prose that has been read for searching.
type Text struct {
	source string
	words  []word
	// starts has, for each stem, the places in words where it occurs.
	starts map[string][]int32
	title  int
}

type word struct {
	stem string
	// whole is the stem of all of an identifier, on the first of its parts.
	whole      string
	parts      int32
	start, end int32
	// opensClause is set after a line end or a mark such as a colon, and opensSentence after a full stop.
	opensClause, opensSentence bool
}

// Read indexes a text. An identifier such as "PayPal" counts both as one word and as its parts.
func Read(source string) *Text {
	t := &Text{source: source, starts: map[string][]int32{}}
	before := 0
	for start, end := range Split(source) {
		first, at, gap := len(t.words), int32(start), source[before:start]
		for part := range Humps(source[start:end]) {
			stem := Stem(part)
			t.starts[stem] = append(t.starts[stem], int32(len(t.words)))
			t.words = append(t.words, word{stem: stem, start: at, end: at + int32(len(part))})
			at += int32(len(part))
		}
		head := &t.words[first]
		if len(t.words) > first+1 {
			head.whole, head.parts = Stem(source[start:end]), int32(len(t.words)-first)
			t.starts[head.whole] = append(t.starts[head.whole], int32(first))
		}
		head.opensSentence = endsSentence(gap)
		head.opensClause = first == 0 || head.opensSentence || strings.ContainsAny(gap, "\n:,]—–") || strings.Contains(gap, " - ")
		if t.title == 0 && first >= leastTitle && strings.Contains(gap, "\n") {
			t.title = first
		}
		before = end
	}
	return t
}

// Len counts the words.
func (t *Text) Len() int { return len(t.words) }

// Stem returns the stem of a word.
func (t *Text) Stem(at int) string { return t.words[at].stem }

// InTitle reports whether a match starts on the first line that is more than a heading.
func (t *Text) InTitle(m Match) bool { return t.title == 0 || m.First < t.title }

// Quote returns a match as it was written, on one line.
func (t *Text) Quote(m Match) string {
	return strings.Join(strings.Fields(t.source[t.words[m.First].start:t.words[m.End-1].end]), " ")
}
