package words

import (
	"iter"
	"slices"
	"strings"
)

// Gap, in a phrase, stands for up to MaxGap words of the same sentence.
const (
	Gap    = "..."
	MaxGap = 4
)

// Text is prose that has been read for searching.
type Text struct {
	source string
	words  []word
	// starts has, for each stem, the places in words where it occurs.
	starts map[string][]int32
}

type word struct {
	stem string
	// whole is the stem of all of an identifier, on the first of its parts.
	whole      string
	parts      int32
	start, end int32
	sentence   int32
}

// Match is where a phrase occurs: the words from First up to, and without, End.
type Match struct{ First, End int }

// Read indexes a text. An identifier such as "PayPal" counts both as one word and as its parts.
func Read(source string) *Text {
	t := &Text{source: source, starts: map[string][]int32{}}
	var sentence, before int32
	for start, end := range Split(source) {
		if endsSentence(source[before:start]) {
			sentence++
		}
		before = int32(end)
		first, at := len(t.words), int32(start)
		for part := range Humps(source[start:end]) {
			stem := Stem(part)
			t.starts[stem] = append(t.starts[stem], int32(len(t.words)))
			t.words = append(t.words, word{stem: stem, start: at, end: at + int32(len(part)), sentence: sentence})
			at += int32(len(part))
		}
		if head := &t.words[first]; len(t.words) > first+1 {
			head.whole, head.parts = Stem(source[start:end]), int32(len(t.words)-first)
			t.starts[head.whole] = append(t.starts[head.whole], int32(first))
		}
	}
	return t
}

// Len counts the words.
func (t *Text) Len() int { return len(t.words) }

// Stem returns the stem of a word.
func (t *Text) Stem(at int) string { return t.words[at].stem }

// Quote returns a match as it was written, on one line.
func (t *Text) Quote(m Match) string {
	return strings.Join(strings.Fields(t.source[t.words[m.First].start:t.words[m.End-1].end]), " ")
}

// Find yields each occurrence of a phrase. Punctuation does not count, so
// "sign-in" finds "sign in". A phrase may hold a Gap, and "add|new" is either word.
func (t *Text) Find(phrase string) iter.Seq[Match] {
	return func(yield func(Match) bool) {
		var steps []step
		for field := range strings.FieldsSeq(phrase) {
			steps = appendSteps(steps, field)
			if len(steps) > 0 && !slices.ContainsFunc(steps[0].stems, func(stem string) bool { return t.starts[stem] != nil }) {
				return // most phrases end here, with one word read
			}
		}
		if len(steps) == 0 {
			return
		}
		for _, stem := range steps[0].stems {
			for _, first := range t.starts[stem] {
				if end, ok := t.follow(steps, int(first)); ok && !yield(Match{int(first), end}) {
					return
				}
			}
		}
	}
}

// step is one word of a phrase, or with no stems a Gap.
type step struct{ stems []string }

func appendSteps(steps []step, field string) []step {
	if field == Gap && len(steps) > 0 {
		return append(steps, step{})
	}
	for start, end := range Split(field) {
		stem := Stem(field[start:end])
		if last := len(steps) - 1; last >= 0 && start > 0 && field[start-1] == '|' {
			steps[last].stems = append(steps[last].stems, stem)
		} else {
			steps = append(steps, step{[]string{stem}})
		}
	}
	return steps
}

// follow matches the steps from the word at on, and returns where they end.
func (t *Text) follow(steps []step, at int) (end int, ok bool) {
	if len(steps) == 0 {
		return at, true
	}
	if steps[0].stems == nil {
		for next := at; next <= at+MaxGap && next < len(t.words) && t.words[next].sentence == t.words[at-1].sentence; next++ {
			if end, ok := t.follow(steps[1:], next); ok {
				return end, true
			}
		}
		return 0, false
	}
	if at >= len(t.words) {
		return 0, false
	}
	if w := &t.words[at]; w.parts > 0 && slices.Contains(steps[0].stems, w.whole) {
		return t.follow(steps[1:], at+int(w.parts))
	} else if slices.Contains(steps[0].stems, w.stem) {
		return t.follow(steps[1:], at+1)
	}
	return 0, false
}

// Phrases yields the phrases of a list that has commas or line ends between them.
func Phrases(list string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for phrase := range strings.FieldsFuncSeq(list, func(r rune) bool { return r == ',' || r == '\n' }) {
			if phrase = strings.TrimSpace(phrase); phrase != "" && !yield(phrase) {
				return
			}
		}
	}
}
