package words

import (
	"cmp"
	"iter"
	"slices"
	"strconv"
	"strings"
)

// Evidence is a weighted phrase, at its first occurrence in a text.
type Evidence struct {
	Match
	Weight int
}

// weightLine is a line such as "-3: tooltip, dark mode".
type weightLine struct {
	weight  int
	phrases string
	valid   bool
}

// weightLines yields all but blank lines and comments, numbered from 1.
func weightLines(list string) iter.Seq2[int, weightLine] {
	return func(yield func(int, weightLine) bool) {
		number := 0
		for line := range strings.Lines(list) {
			number++
			if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
				continue
			}
			written, phrases, _ := strings.Cut(line, ":")
			weight, err := strconv.ParseInt(strings.TrimSpace(written), 10, 16)
			if !yield(number, weightLine{int(weight), phrases, err == nil && phrases != ""}) {
				return
			}
		}
	}
}

// BadWeightLine returns the number of the first line that is not a whole number,
// a colon and phrases, or 0. It does not read the phrases.
func BadWeightLine(list string) int {
	for number, line := range weightLines(list) {
		if !line.valid {
			return number
		}
	}
	return 0
}

// Weights sums the weights of each phrase of a list.
func Weights(list string) map[string]int {
	weights := map[string]int{}
	for _, line := range weightLines(list) {
		for phrase := range Phrases(line.phrases) {
			weights[phrase] += line.weight
		}
	}
	return weights
}

// Weigh returns the phrases of a weighted list that the text holds, heaviest first.
// Each counts once, however often it occurs.
func (t *Text) Weigh(list string) (found []Evidence) {
	for _, line := range weightLines(list) {
		for phrase := range Phrases(line.phrases) {
			if match, ok := t.First(phrase); ok {
				found = append(found, Evidence{match, line.weight})
			}
		}
	}
	slices.SortStableFunc(found, func(a, b Evidence) int { return cmp.Compare(b.Weight, a.Weight) })
	return found
}

// First returns the earliest occurrence of a phrase.
func (t *Text) First(phrase string) (first Match, ok bool) {
	for match := range t.Find(phrase) {
		if !ok || match.First < first.First {
			first, ok = match, true
		}
	}
	return first, ok
}
