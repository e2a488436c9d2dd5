package compiler

import "github.com/conductor/conductor/compiler/words"

// Mentions returns the first of the phrases that the task holds: as whole words,
// in any case and ordinary inflection, or as parts of an identifier.
func Mentions(task string, phrases []string) (phrase string, ok bool) {
	if len(phrases) == 0 {
		return "", false
	}
	text := words.Read(task)
	for _, phrase := range phrases {
		for range text.Find(phrase) {
			return phrase, true
		}
	}
	return "", false
}
