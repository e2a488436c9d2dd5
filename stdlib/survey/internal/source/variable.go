package source

import (
	"cmp"
	"strings"
)

// Variable is a use of an environment variable.
type Variable struct {
	Name   string
	Offset int
	Use    Use
}

// Use says what code does about a variable that is not set.
type Use int

// The uses.
const (
	// Unchecked code goes on with an empty value.
	Unchecked Use = iota
	// Conditional code does so too, but runs only if another variable says so.
	Conditional
	// Required means that the code stops.
	Required
	// Optional means that the code has a default, or tests for a value.
	Optional
	// Assigned means that the code sets the variable.
	Assigned
)

func (f *File) addVariable(t *tokens, i int, use Use) {
	if name := t.at(i); name.text != "" && wordLength(name.text) == len(name.text) {
		f.Variables = append(f.Variables, Variable{name.text, name.offset, use})
	}
}

// useOf judges the read that runs from start up to end.
func (t *tokens) useOf(start, end int) Use {
	if oneOf(t.code(end), "=", "||=", "??=") || t.code(start-1) == "delete" {
		return Assigned
	}
	if use := t.testedAt(start); use != Unchecked {
		return use
	}
	first, _ := t.line(start)
	for i := start - 1; i > first; i-- {
		if oneOf(t.code(i), "=", ":=") {
			if t.code(i-2) == ":" && oneOf(t.code(i-4), "const", "let") {
				i -= 2 // a type lies between
			}
			return cmp.Or(t.laterUse(t.code(i-1), end), t.enclosedUse(start))
		}
	}
	return t.enclosedUse(start)
}

// enclosedUse looks at the few blocks around a read.
func (t *tokens) enclosedUse(i int) Use {
	for range 4 {
		i = int(t.at(i).parent)
		if header, _ := t.line(i); t.code(i) == "{" && t.holds(header, i, "if") && t.holds(header, i, "env", "Getenv") {
			return Conditional
		}
	}
	return Unchecked
}

// laterUse looks for a test of the name that a value was given.
func (t *tokens) laterUse(name string, from int) Use {
	for i := from; i < min(from+5*reach, len(t.list)); i++ {
		if t.code(i) == name {
			if use := t.testedAt(i); use != Unchecked {
				return use
			}
		}
	}
	return Unchecked
}

// testedAt looks on a token's line for a test or a default, and after a test for the
// end of the program.
func (t *tokens) testedAt(i int) Use {
	start, end := t.line(i)
	if t.holds(start, end, "if") {
		_, bodyEnd := t.line(end)
		stops := t.holds(i, bodyEnd, "throw", "raise", "panic", "Fatal", "Fatalf", "Fatalln", "exit", "Exit", "Errorf")
		if stops && (t.holds(start, end, "!", "not", "None", "undefined") || t.holds(start, end, "==") && t.at(end-2).text == "") {
			return Required
		}
		return Optional
	}
	for n := i; n < end; n++ {
		if strings.HasPrefix(strings.ToLower(t.code(n)), "default") {
			return Optional
		}
	}
	callee := strings.ToLower(t.code(int(t.at(i).parent) - 1))
	if strings.HasSuffix(callee, "or") || containsAny(callee, "bool", "default", "fallback", "first", "coalesce", "true", "truthy", "parse") && callee != "parseint" {
		return Optional
	}
	for n := start - 1; n <= end; n++ {
		tests := oneOf(t.code(n), "||", "??", "?", "&&", "or", "and") ||
			n >= start && n < i && oneOf(t.code(n), "!", "not", "typeof", "switch", "elif") ||
			n >= start && n < end && oneOf(t.code(n), "==", "!=", "===", "!==", "?.", "is", "in")
		if tests && !t.apart(min(n, i), max(n, i), t.at(i).parent) {
			return Optional
		}
	}
	return Unchecked
}

// apart reports whether two tokens lie in different items of the list that opens at a place.
func (t *tokens) apart(first, second int, open int32) bool {
	separated := false
	for n := first; n <= second; n++ {
		if open < 0 || t.at(n).parent < open {
			return false
		}
		separated = separated || t.code(n) == "," && t.at(n).parent == open
	}
	return separated
}
