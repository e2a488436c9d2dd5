package stubs

import "strings"

// statementEnd returns the end of the line, or of the block, in which the brackets
// opened since at are closed.
func (s *source) statementEnd(at int) int {
	depth, rest := 0, after(s.code, at)
	for i := range len(rest) {
		switch rest[i] {
		case '(', '[', '{':
			depth++
		case ')', ']', '}':
			if depth--; depth < 0 {
				return at + i
			}
		case '\n', ';':
			if depth == 0 {
				return at + i
			}
		}
	}
	return at + len(rest)
}

// functionOf reports whether the code from start to end is the whole body of a
// function, and if so where that function's declaration begins.
func (s *source) functionOf(start, end int) (head int, whole bool) {
	if s.indented {
		return s.indentedFunctionOf(start)
	}
	lead := strings.TrimRight(before(s.code, start), " \t\n")
	opener := max(0, start-reach) + len(lead) - 1
	if opener < 0 {
		return 0, false
	}
	head = s.declarationAt(opener)
	declaration := s.code[head:opener]
	switch {
	case syntax().control.MatchString(declaration) || !strings.Contains(declaration, "("):
		return head, false
	case strings.HasSuffix(lead, "=>"): // C#, where a match arm would end in a comma
		return head, strings.HasPrefix(s.code[start:], "throw") && strings.HasPrefix(s.code[end:], ";")
	}
	isArm := strings.HasSuffix(strings.TrimSpace(declaration), "->") || s.lifetimes && !strings.Contains(declaration, "fn ")
	return head, strings.HasSuffix(lead, "{") && !isArm && strings.HasPrefix(strings.TrimLeft(after(s.code, end), " \t\n;"), "}")
}

// declarationAt goes back from a brace to the start of the line on which its statement begins.
func (s *source) declarationAt(brace int) int {
	lead := strings.TrimRight(before(s.code, brace), " \t\n")
	offset, depth := max(0, brace-reach), 0
	for i := len(lead) - 1; i >= 0; i-- {
		switch lead[i] {
		case ')':
			depth++
		case '(':
			depth--
		case '\n':
			above, below := strings.TrimSpace(lead[:i]), strings.TrimSpace(lead[i:])
			if depth <= 0 && !strings.HasSuffix(above, "||") && !strings.HasSuffix(above, "&&") && strings.IndexAny(below, "|&.") != 0 {
				return offset + i + 1
			}
		}
	}
	return offset
}

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }

// indentedFunctionOf allows a docstring in front of the body.
func (s *source) indentedFunctionOf(start int) (head int, whole bool) {
	lead := before(s.code, start)
	def := strings.LastIndex(lead, "def ")
	if def < 0 {
		return 0, false
	}
	def += start - len(lead)
	between := s.code[min(s.statementEnd(def), start):start]
	if s.lineOf(def) != s.lineOf(start) && indentOf(s.line(s.code, s.lineOf(start))) <= indentOf(s.line(s.code, s.lineOf(def))) {
		return 0, false
	}
	statement := s.code[start:s.statementEnd(start)]
	conditional := strings.Contains(statement, " if ") || strings.Contains(statement, " unless ") || strings.TrimSpace(s.code[s.lineStarts[s.lineOf(start)-1]:start]) != "" && s.lineOf(def) != s.lineOf(start)
	return s.lineStarts[s.lineOf(def)-1], !conditional && strings.Trim(between, " \t\n\"'r") == ""
}

// isAllThatItDoes reports whether a comment is in a function that has no code, or
// only returns nothing in particular.
func (s *source) isAllThatItDoes(comment span) bool {
	lineStart := s.lineStarts[s.lineOf(comment.start)-1]
	start := comment.start
	if own := s.code[lineStart:comment.start]; strings.TrimSpace(own) != "" && !strings.ContainsAny(own, "({") {
		start = lineStart + indentOf(own) // it follows the statement
	} else if s.indented {
		start += len(after(s.code, start)) - len(strings.TrimLeft(after(s.code, start), " \t\n"))
	}
	body := after(s.code, start)
	if s.indented {
		body, _, _ = strings.Cut(body, "\n")
	} else {
		body, _, _ = strings.Cut(strings.ReplaceAll(body, "{}", "[]"), "}")
	}
	if start == len(s.code) || !syntax().idle.MatchString(strings.TrimSpace(body)) || strings.Contains(body, `" `) || strings.Contains(body, "' ") {
		return false
	}
	head, whole := s.functionOf(start, start+len(body))
	return whole && !s.isDeliberate(head, start+len(body))
}

// isDeliberate reports whether a function says, in its name, its comments or its
// message, that it is abstract or unsupported.
func (s *source) isDeliberate(head, end int) bool {
	first := s.lineOf(head)
	for first > 1 && head-s.lineStarts[first-2] < reach {
		above := strings.TrimSpace(s.line(s.code, first-1))
		if strings.TrimSpace(s.line(s.text, first-1)) == "" || above != "" && !strings.HasPrefix(above, "@") {
			break
		}
		first--
	}
	trailing, _, _ := strings.Cut(after(s.text, end), "\n")
	words := strings.NewReplacer("@Override", "", "@override", "", "override ", "").Replace(s.text[s.lineStarts[first-1]:end]) + trailing
	return syntax().deliberate.MatchString(words) || syntax().abstract.MatchString(s.classAround(head))
}

// classAround returns the line that declares a method's class, or "".
func (s *source) classAround(head int) string {
	const farthest = 5000 // lines
	line := s.lineOf(head)
	indent := indentOf(s.line(s.code, line))
	for above := line - 1; above > max(0, line-farthest) && indent > 0 && s.informal; above-- {
		if text := s.line(s.code, above); indentOf(text) < indent && syntax().class.MatchString(text) {
			return text
		}
	}
	return ""
}

// givesReason reports whether an error's message says more than that the code is not
// written. Then the function refuses on purpose.
func (s *source) givesReason(start, end int) bool {
	_, arguments, _ := strings.Cut(s.text[start:end], "(")
	if quote := strings.IndexAny(s.text[start:end], "\"'`"); quote >= 0 {
		arguments = s.text[start+quote : end]
	}
	return strings.Trim(arguments, "() \t\n") != "" && !syntax().unimplemented.MatchString(arguments) && !syntax().later.MatchString(arguments)
}
