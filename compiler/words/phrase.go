package words

import (
	"iter"
	"slices"
	"strings"
)

const (
	// gapMark, in a phrase, stands for up to maxGap words of the same sentence.
	gapMark = "..."
	maxGap  = 4
)

// Match is where a phrase occurs: the words from First up to, and without, End.
type Match struct{ First, End int }

// step is one word of a phrase.
type step struct {
	// stems are the alternatives that the text holds.
	stems []string
	// forms, if any, are the only spellings of them that count.
	forms []string
	// skips is how many other words may come before it.
	skips int
	// afterStop is set where the phrase itself has a full stop, as "U.S. citizen" does.
	afterStop bool
}

// Find yields each occurrence of a phrase within one sentence. Punctuation does not
// count, so "sign-in" finds "sign in". In a phrase, "add|new" is either word, and
// "..." up to four words. A leading "^" is the start of a line or clause, and a leading
// "=", after that if both are there, allows no inflection. A word after "~" may have one typo.
func (t *Text) Find(phrase string) iter.Seq[Match] {
	return func(yield func(Match) bool) {
		phrase, anchored := strings.CutPrefix(phrase, "^")
		phrase, exact := strings.CutPrefix(phrase, "=")
		// Most phrases are given up at their first word, and this spares them an allocation.
		var room [4]step
		steps := t.stepsOf(room[:0], phrase, exact)
		if len(steps) == 0 {
			return
		}
		var ends, next []int
		for _, stem := range steps[0].stems {
			for _, first := range t.starts[stem] {
				if anchored && !t.words[first].opensClause {
					continue
				}
				ends = t.appendEnds(ends[:0], steps[0], int(first))
				for at := 1; at < len(steps) && len(ends) > 0; at++ {
					ends, next = t.advance(next[:0], steps[at], ends), ends
				}
				if len(ends) > 0 && !yield(Match{int(first), ends[0]}) {
					return
				}
			}
		}
	}
}

// stepsOf appends to an empty steps. It returns nil as soon as it meets a word that the text lacks.
func (t *Text) stepsOf(steps []step, phrase string, exact bool) []step {
	before := 0
	for start, end := range Split(phrase) {
		gap := phrase[before:start]
		if before = end; gap != "|" && gap != "|~" || len(steps) == 0 {
			if len(steps) > 0 && steps[len(steps)-1].stems == nil {
				return nil
			}
			skips := maxGap * strings.Count(gap, gapMark)
			steps = append(steps, step{skips: skips, afterStop: skips == 0 && endsSentence(gap)})
		}
		if stem, last := Stem(phrase[start:end]), &steps[len(steps)-1]; strings.HasSuffix(gap, "~") {
			last.stems = append(last.stems, t.nearStems(stem)...)
		} else if t.starts[stem] != nil {
			if last.stems = append(last.stems, stem); exact {
				last.forms = append(last.forms, phrase[start:end])
			}
		}
	}
	return steps
}

// advance appends, in order, where the step can end if it follows any of from.
func (t *Text) advance(ends []int, s step, from []int) []int {
	for _, start := range from {
		for at := start; at <= start+s.skips && at < len(t.words) && (s.afterStop || !t.words[at].opensSentence); at++ {
			ends = t.appendEnds(ends, s, at)
		}
	}
	slices.Sort(ends)
	return slices.Compact(ends)
}

func (t *Text) appendEnds(ends []int, s step, at int) []int {
	w, end := &t.words[at], at+1
	if w.parts > 0 && slices.Contains(s.stems, w.whole) {
		end = at + int(w.parts)
	} else if !slices.Contains(s.stems, w.stem) {
		return ends
	}
	written := t.source[w.start:t.words[end-1].end]
	if s.forms != nil && !slices.ContainsFunc(s.forms, func(form string) bool { return strings.EqualFold(form, written) }) {
		return ends
	}
	return append(ends, end)
}

// Phrases yields the phrases of a list that has commas or line ends between them.
// A line that starts with "#" is a comment.
func Phrases(list string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for line := range strings.Lines(list) {
			if strings.HasPrefix(strings.TrimSpace(line), "#") {
				continue
			}
			for phrase := range strings.SplitSeq(line, ",") {
				if phrase = strings.TrimSpace(phrase); phrase != "" && !yield(phrase) {
					return
				}
			}
		}
	}
}
