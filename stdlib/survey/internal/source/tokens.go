package source

import "slices"

type tokenKind uint8

const (
	symbol tokenKind = iota
	word
	// literal is a string. Its text is what lies between the quotes.
	literal
	// computed is a regular expression, or a part of a string with substitutions.
	computed
)

type token struct {
	text   string
	offset int
	// parent is the place of the bracket that encloses the token, or -1.
	parent    int32
	kind      tokenKind
	lineStart bool
}

// tokens are those of one file. Places out of range hold an empty symbol.
type tokens struct {
	list []token
	open int32
}

func (t *tokens) reset() { t.list, t.open = t.list[:0], -1 }

func (t *tokens) add(next token) {
	bracket := byte(0)
	if next.kind == symbol {
		bracket = next.text[0]
	}
	if (bracket == ')' || bracket == ']' || bracket == '}') && t.open >= 0 {
		t.open = t.list[t.open].parent
	}
	next.parent = t.open
	if bracket == '(' || bracket == '[' || bracket == '{' {
		t.open = int32(len(t.list))
	}
	t.list = append(t.list, next)
}

func (t *tokens) at(i int) token {
	if i < 0 || i >= len(t.list) {
		return token{parent: -1, lineStart: true}
	}
	return t.list[i]
}

// code returns the text of a word or symbol.
func (t *tokens) code(i int) string {
	if i < 0 || i >= len(t.list) || t.list[i].kind >= literal {
		return ""
	}
	return t.list[i].text
}

// spell reports whether the given words and symbols start at a place.
func (t *tokens) spell(i int, texts ...string) bool {
	for n, text := range texts {
		if t.code(i+n) != text {
			return false
		}
	}
	return true
}

// argument reports whether the token is a string that is all of an argument or index.
func (t *tokens) argument(i int) bool {
	return t.at(i).kind == literal && oneOf(t.code(i+1), ")", ",", "]")
}

// reach bounds every search around a token, which keeps parsing linear.
const reach = 60

// line returns the places of the first token on a token's line, and of the first after it.
func (t *tokens) line(i int) (start, end int) {
	for start = i; i-start < reach && !t.at(start).lineStart; {
		start--
	}
	for end = i + 1; end-i < reach && !t.at(end).lineStart; {
		end++
	}
	return start, end
}

// holds reports whether any of the words or symbols lies from start up to end.
func (t *tokens) holds(start, end int, texts ...string) bool {
	for i := start; i < end; i++ {
		if slices.Contains(texts, t.code(i)) {
			return true
		}
	}
	return false
}

func oneOf(text string, choices ...string) bool { return slices.Contains(choices, text) }
