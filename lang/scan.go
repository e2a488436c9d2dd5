package lang

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

// scanner holds a file to the limits in one pass that allocates nothing for a
// token, at a small share of the cost of lexing it. It follows only what decides
// the shape of the text: comments, strings, brackets and operators.
type scanner struct {
	text string
	at   int
	open []frame
	// last is the first byte of the latest token. lineStart is set if a line has
	// ended since, and splat if it is the end of ".*".
	last             byte
	lineStart, splat bool

	tokens                    int
	callsFile, callsInstalled bool
	// malformed is set after what can only be a syntax error. From there on the
	// scanner takes whatever it is unsure of to be still open.
	malformed bool
	excess    *excess
	// parts are long runs of whole statements, in order.
	parts []part
}

// excess is a limit that the text passes.
type excess struct {
	start, end      int
	summary, detail string
}

type frameKind int

const (
	inBody frameKind = iota
	inObject
	inBrackets // any brackets within which a line end means nothing
	inQuotes
	inHeredoc
)

// frame is a block, bracket or string that is open.
type frame struct {
	kind   frameKind
	closer byte
	start  int
	// In a body: whether it has more than one line, and whether this one has an "=".
	multiline, assigns bool
	// In a body: where the lines start that are in no part yet.
	partStart int
	// In a string: its pieces so far, and the word that ends a heredoc.
	pieces int
	marker string
	// An expression's length is the operators around this frame, those of its
	// current item, and those of the longest item within that.
	outer, own, inner int
	longest           int
}

// scan starts counting tokens at the number that earlier files have used.
func scan(text string, tokens int) *scanner {
	s := &scanner{text: text, tokens: tokens, open: append(make([]frame, 0, 16), frame{})}
	for s.at < len(text) && s.excess == nil {
		if top := s.top(); top.kind >= inQuotes {
			s.stringPiece(top)
		} else {
			s.token(top)
		}
		if s.tokens > MaxTokens {
			s.refuse(s.at-1, "Policy too large", "This passes the limit of %d words, marks and line ends in one policy. Split the work between policies.", MaxTokens)
		}
	}
	return s
}

func (s *scanner) top() *frame { return &s.open[len(s.open)-1] }

func (s *scanner) refuse(start int, summary, format string, args ...any) {
	if s.excess == nil {
		s.excess = &excess{start, s.at, summary, fmt.Sprintf(format, args...)}
	}
}

func (s *scanner) take(prefix string) bool {
	found := strings.HasPrefix(s.text[s.at:], prefix)
	if found {
		s.at += len(prefix)
	}
	return found
}

func (s *scanner) token(top *frame) {
	start, char := s.at, s.text[s.at]
	s.at++
	if char == ' ' || char == '\t' {
		return
	}
	s.tokens++
	switch {
	case char == '\n':
		s.endLine(top)
		return
	case char == '#' || char == '/' && s.take("/"):
		s.at += len(firstLine(s.text[s.at:]))
		return
	case char == '/' && s.take("*"):
		s.comment(start)
		return
	case isDigit(char):
		s.number(start)
	case isWordByte(char) && char != '-':
		s.word(top, start)
	default:
		s.mark(top, char, start)
	}
	s.last, s.lineStart, s.splat = char, false, char == '*' && s.last == '.'
}

func (s *scanner) mark(top *frame, char byte, start int) {
	switch char {
	case '"':
		s.push(frame{kind: inQuotes, start: start})
	case '(':
		s.push(frame{kind: inBrackets, closer: ')', start: start})
	case '[':
		s.operator(top, start)
		s.push(frame{kind: inBrackets, closer: ']', start: start})
	case '{':
		kind := inObject
		if top.kind == inBody && !top.assigns {
			kind = inBody
		}
		s.push(frame{kind: kind, closer: '}', start: start})
	case ')', ']', '}':
		s.closeBracket(top, char)
	case ',':
		top.endItem()
	case '=':
		if top.assigns = true; s.take("=") {
			s.operator(top, start)
		}
	case '&', '|':
		s.take(s.text[start:s.at])
		s.operator(top, start)
	case '<':
		if !s.heredoc(start) {
			s.operator(top, start)
		}
	case '+', '-', '*', '/', '%', '>', '!', '?', '.':
		s.operator(top, start)
	}
}

func (s *scanner) endLine(top *frame) {
	if top.kind == inBody {
		s.endStatement(top)
	}
	s.lineStart, top.multiline, top.assigns = true, true, false
	if top.kind != inBrackets {
		top.endItem()
	}
}

func (f *frame) endItem() {
	f.longest = max(f.longest, f.own+f.inner)
	f.own, f.inner = 0, 0
}

func (s *scanner) operator(top *frame, start int) {
	if top.own++; top.outer+top.own+top.inner > MaxOperators {
		s.refuse(start, "Expression too long", "This passes the limit of %d operators in one expression. Split it between variables.", MaxOperators)
	}
}

func (s *scanner) push(opened frame) {
	opened.outer = s.top().outer + s.top().own
	if s.open = append(s.open, opened); len(s.open) > MaxNesting+1 {
		s.refuse(opened.start, "Nested too deeply", "This passes the limit of %d blocks, brackets and strings open at once. Close some, or move a part to a variable.", MaxNesting)
	}
}

func (s *scanner) pop() {
	closed := s.top()
	closed.endItem()
	s.open = s.open[:len(s.open)-1]
	s.top().inner = max(s.top().inner, closed.longest)
}

// closeBracket leaves a block open where the parser, in skipping the rest of a
// bad line, would skip its brace as well.
func (s *scanner) closeBracket(top *frame, char byte) {
	itemEnded := strings.IndexByte(`{}])"`, s.last) >= 0 || isWordByte(s.last) && s.last != '-' ||
		s.last == '*' && s.splat
	if char != top.closer || top.kind == inBody && (!itemEnded || top.multiline && !s.lineStart) {
		s.malformed = true
		return
	}
	s.pop()
}

func (s *scanner) comment(start int) {
	length := strings.Index(s.text[s.at:], "*/")
	if length < 0 {
		s.refuse(start, "Unclosed comment", `End this comment with "*/".`)
		return
	}
	s.at += length + len("*/")
}

func (s *scanner) word(top *frame, start int) {
	for ; s.at < len(s.text) && isWordByte(s.text[s.at]); s.at++ {
		if s.text[s.at] >= utf8.RuneSelf {
			s.tokens++ // it may be no letter, and then is a token by itself
		}
	}
	switch word := s.text[start:s.at]; {
	case word == "file" || word == "templatefile":
		s.callsFile = true
	case word == "installed":
		s.callsInstalled = true
	case word == "for" && s.last == '{' && top.kind == inObject:
		top.kind = inBrackets
	}
}

func firstLine(text string) string {
	line, _, _ := strings.Cut(text, "\n")
	return line
}

func isDigit(char byte) bool { return '0' <= char && char <= '9' }

func isWordByte(char byte) bool {
	return 'a' <= char|0x20 && char|0x20 <= 'z' || isDigit(char) || char == '_' || char == '-' || char >= utf8.RuneSelf
}
