// Package words finds phrases in prose: by whole words, in any case, script and
// ordinary inflection, in time linear in the text.
package words

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Split yields the byte range of each word: a run of letters, marks and digits.
// In a script that puts no spaces between words, each character is one.
func Split(text string) iter.Seq2[int, int] {
	return func(yield func(start, end int) bool) {
		start, alone := -1, false
		for at, r := range text {
			if start >= 0 && r >= utf8.RuneSelf && joins(r) {
				continue
			}
			inWord := unicode.IsLetter(r) || unicode.IsDigit(r)
			unspaced := inWord && r >= utf8.RuneSelf && isUnspaced(r)
			if start >= 0 && (!inWord || alone || unspaced) {
				if !yield(start, at) {
					return
				}
				start = -1
			}
			if inWord && start < 0 {
				start, alone = at, unspaced
			}
		}
		if start >= 0 {
			yield(start, len(text))
		}
	}
}

// joins reports whether r belongs to the character before it: an accent, a soft
// hyphen, or the vowel or final consonant of a decomposed Hangul syllable.
func joins(r rune) bool {
	return unicode.IsMark(r) || r == '\u00ad' || r >= '\u1160' && r <= '\u11ff'
}

// Korean has spaces, but joins particles to the word before them.
func isUnspaced(r rune) bool {
	return unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar)
}

// Humps yields the parts of an identifier: "parseJWTClaims2" has four.
func Humps(word string) iter.Seq[string] {
	return func(yield func(string) bool) {
		start, previous := 0, rune(0)
		for at, r := range word {
			rest := word[at+utf8.RuneLen(r):]
			next, _ := utf8.DecodeRuneInString(rest)
			endsAcronym := unicode.IsUpper(previous) && unicode.IsLower(next) && rest != "s"
			if at > 0 && (unicode.IsDigit(r) != unicode.IsDigit(previous) || unicode.IsUpper(r) && (unicode.IsLower(previous) || endsAcronym)) {
				if !yield(word[start:at]) {
					return
				}
				start = at
			}
			previous = r
		}
		yield(word[start:])
	}
}

// endsSentence reports whether the text between two words parts two sentences
// or paragraphs. The dot of "auth.js" and the end of a wrapped line do not.
func endsSentence(gap string) bool {
	if len(gap) < 2 {
		return false
	}
	at := strings.IndexAny(gap, ".!?;")
	return at >= 0 && strings.ContainsAny(gap[at:], " \n") || strings.Count(gap, "\n") > 1 || strings.Contains(gap, "。")
}
