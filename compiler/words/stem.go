package words

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// Stem returns what the inflections of a word share: "delete", "Deletes" and
// "deleting" have one stem. Unlike a search engine's stemmer it leaves derived
// words apart, since an author is no authorization.
func Stem(word string) string {
	if strings.IndexFunc(word, func(r rune) bool { return r >= utf8.RuneSelf }) < 0 {
		return stemLatin(strings.ToLower(word))
	}
	word = strings.Map(fold, norm.NFKD.String(strings.ReplaceAll(word, "ß", "ss")))
	if first, _ := utf8.DecodeRuneInString(word); unicode.In(first, unicode.Cyrillic, unicode.Greek) {
		return stemCased(word)
	}
	return stemLatin(word)
}

// fold drops case, European accents and soft hyphens.
func fold(r rune) rune {
	if r >= '\u0300' && r <= '\u036f' || r == '\u00ad' {
		return -1
	}
	return unicode.ToLower(unicode.ToUpper(r))
}

func stemLatin(word string) string {
	const vowels = "aeiouy"
	if len(word) <= 2 || word == "news" {
		return word
	}
	if rest, ok := strings.CutSuffix(word, "s"); ok && len(rest) > 2 && !strings.HasSuffix(rest, "s") || word == "ids" {
		word = rest
	}
	rest, inflected := strings.CutSuffix(word, "ing")
	if !inflected && !strings.HasSuffix(word, "eed") {
		rest, inflected = strings.CutSuffix(word, "ed")
	}
	if inflected = inflected && len(rest) > 1 && strings.ContainsAny(rest, vowels); inflected {
		word = rest
	}
	last := len(word) - 1
	switch {
	case inflected && isShort(word):
		return word + "e"
	case word[last] == 'e' && last > 2 && !isShort(word[:last]):
		word, last = word[:last], last-1
	}
	switch {
	case last < 2:
		return word
	case word[last] == 'y':
		return word[:last] + "i"
	case word[last] == word[last-1] && (inflected && !strings.ContainsAny(word[last:], "flsz") && last > 2 || word[last] == 'l' && last > 4):
		return word[:last]
	case last > 3 && word[last] == 's' && word[last-1] != 's': // "aliases" and "alias"
		return word[:last]
	case last > 4 && word[last-1:] == "iz":
		return word[:last-1] + "i" // as "authorise" becomes
	}
	return strings.Replace(word, "ization", "isation", 1)
}

// isShort reports whether a stem is one syllable that ends in a single vowel and
// consonant. There a final e makes another word: "strip" and "stripe".
func isShort(stem string) bool {
	at := strings.IndexAny(stem, "aeiou")
	return at >= 0 && at == len(stem)-2 && !strings.ContainsAny(stem[at+1:], "aeiouwxy")
}

// stemCased drops the case ending of a Cyrillic or Greek word.
func stemCased(word string) string {
	const least = 4
	letters := []rune(word)
	end := len(letters)
	isVowel := func(at int) bool { return strings.ContainsRune("аеиоуыьэюяієαεηιουω", letters[at]) }
	if end > least+1 && isVowel(end-2) && letters[end-2] != 'ь' && strings.ContainsRune("мхвσν", letters[end-1]) {
		end--
	} else if end > least+2 && (strings.HasSuffix(word, "ами") || strings.HasSuffix(word, "ями") || strings.HasSuffix(word, "ыми") || strings.HasSuffix(word, "ого")) {
		end -= 2
	}
	for end > least && isVowel(end-1) {
		end--
	}
	return string(letters[:end])
}
