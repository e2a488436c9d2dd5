package secret

import (
	"bytes"
	"slices"
	"strings"
)

// Prefix returns the start that a well-known token shares with all of its kind, such
// as "ghp_", which is safe to show. It is empty for any other secret.
func Prefix(token []byte) (longest string) {
	for i := range shapes {
		if prefix := shapes[i].prefix; len(prefix) > len(longest) && bytes.HasPrefix(token, []byte(prefix)) {
			longest = prefix
		}
	}
	return longest
}

// NamesCredential reports whether a name in source code is that of a credential. Code
// has many keys that open nothing, so it asks more than New does of a variable's name.
func NamesCredential(name string) bool {
	words := splitWords(name)
	if n := len(words); n > 1 && words[n-1] == "key" && among(" api access secret private signing encryption master auth ", words[n-2]) {
		return namesSecret(words)
	}
	return len(words) > 0 && endsInSecret(words[len(words)-1]) && namesSecret(words) &&
		!slices.ContainsFunc(words, func(word string) bool {
			return among(" page next continuation csrf verification fake dummy mock sample example test ", word)
		})
}

// Generated reports whether a value looks drawn at random, and not written by a person.
func Generated(value string) bool {
	classes := classesIn(value)
	return !slices.ContainsFunc(splitWords(value), endsInSecret) && !everyday(value) && !sample(value) && random(value) && classes&digits != 0 && classes&(lower|upper) != 0 && !strings.ContainsAny(value, " \t")
}
