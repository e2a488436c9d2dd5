package source

import "strings"

// lexer splits JavaScript, TypeScript or Python into tokens. It refuses nothing: JSX,
// types and syntax newer than it pass through as words and symbols.
type lexer struct {
	file   *File
	tokens *tokens
	text   string
	pos    int
	python bool
	fresh  bool // no token is on this line yet
	// substitutions holds the opening braces of the `${` that are open.
	substitutions []int32
	// plainUntil is the end of a line on which a quote was not closed.
	plainUntil int
}

func (f *File) lex(buffer *tokens, part span) {
	buffer.reset()
	l := lexer{file: f, tokens: buffer, text: f.Text[:part.end], pos: part.start, python: f.Language == Python, fresh: true}
	for l.pos < len(l.text) {
		l.next()
	}
}

func (l *lexer) next() {
	rest := l.text[l.pos:]
	switch c := rest[0]; {
	case c == '\n':
		l.fresh = true
		l.pos++
	case c <= ' ':
		l.pos++
	case isWordByte(c):
		l.emit(word, wordLength(rest))
	case c == '\\':
		l.pos += 2
	case c == '"' || c == '\'':
		l.quoted(rest)
	case c == '#' && (l.python || l.pos == 0), !l.python && strings.HasPrefix(rest, "//"):
		l.comment(lengthThrough(rest, 0, "\n"))
		l.fresh = true
	case l.python:
		l.operator(rest)
	case strings.HasPrefix(rest, "/*"):
		l.comment(lengthThrough(rest, 2, "*/"))
	case c == '/' && l.expectsValue() && l.pattern(rest):
	case c == '`':
		l.template()
	case c == '}' && len(l.substitutions) > 0 && l.substitutions[len(l.substitutions)-1] >= l.tokens.open:
		l.substitutions = l.substitutions[:len(l.substitutions)-1]
		l.emit(symbol, 1)
		l.pos--
		l.template()
	default:
		l.operator(rest)
	}
}

func (l *lexer) emit(kind tokenKind, length int) {
	l.emitText(kind, l.text[l.pos:l.pos+length], length)
}

func (l *lexer) emitText(kind tokenKind, text string, length int) {
	if kind >= literal && strings.Contains(text, "\n") {
		l.file.blocks = append(l.file.blocks, span{l.pos, l.pos + length})
	}
	l.tokens.add(token{text: text, offset: l.pos, kind: kind, lineStart: l.fresh})
	l.pos += length
	l.fresh = false
}

func (l *lexer) comment(length int) {
	l.file.comments = append(l.file.comments, span{l.pos, l.pos + length})
	l.pos += length
}

func (l *lexer) operator(rest string) {
	length := 1
	if len(rest) > 1 && strings.IndexByte("=!|&?", rest[0]) >= 0 && oneOf(rest[:2], "==", "!=", "||", "&&", "??", "?.", "=>") {
		length = 2
		if len(rest) > 2 && rest[2] == '=' {
			length = 3
		}
	}
	l.emit(symbol, length)
}

// quoted takes a quote within a word, or one that its line does not close, for JSX text.
func (l *lexer) quoted(rest string) {
	quote := rest[:1]
	if l.python && len(rest) > 2 && rest[1] == rest[0] && rest[2] == rest[0] {
		quote = rest[:3]
	}
	last := l.tokens.at(len(l.tokens.list) - 1)
	inWord := !l.python && last.kind == word && last.offset+len(last.text) == l.pos && !oneOf(last.text, "from", "import", "return", "case")
	i := len(quote)
	for ; !inWord && l.pos >= l.plainUntil && i < len(rest) && (rest[i] != '\n' || len(quote) == 3); i++ {
		if rest[i] == '\\' {
			i++
		} else if rest[i] == quote[0] && strings.HasPrefix(rest[i:], quote) {
			l.emitText(literal, rest[len(quote):i], i+len(quote))
			return
		}
	}
	l.plainUntil = max(l.plainUntil, l.pos+i)
	l.emit(symbol, 1)
}

// template reads from a backquote, or a substitution's closing brace, to the next
// backquote or substitution.
func (l *lexer) template() {
	rest := l.text[l.pos:]
	for i := 1; i < len(rest); i++ {
		switch {
		case rest[i] == '\\':
			i++
		case rest[i] == '`' && rest[0] == '`':
			l.emitText(literal, rest[1:i], i+1)
			return
		case rest[i] == '`':
			l.emit(computed, i+1)
			return
		case rest[i] == '{' && rest[i-1] == '$' && (i < 2 || rest[i-2] != '\\'):
			l.emit(computed, i)
			l.emit(symbol, 1)
			l.substitutions = append(l.substitutions, l.tokens.open)
			return
		}
	}
	l.pos = len(l.text)
}

// expectsValue tells a regular expression's slash from that of a division or a JSX tag.
func (l *lexer) expectsValue() bool {
	last := l.tokens.at(len(l.tokens.list) - 1)
	if last.kind == word {
		return oneOf(last.text, "return", "typeof", "case", "in", "of", "else", "yield", "await")
	}
	return last.kind == symbol && !oneOf(last.text, ")", "]", "}", "<", ">")
}

func (l *lexer) pattern(rest string) bool {
	inClass := false
	for i := 1; i < min(len(rest), 2000) && rest[i] != '\n'; i++ {
		switch c := rest[i]; {
		case c == '\\':
			i++
		case c == '[' || c == ']':
			inClass = c == '['
		case c == '/' && !inClass:
			l.emit(computed, i+1)
			return true
		}
	}
	return false
}

// lengthThrough returns the length of text up to the end of the first mark after skip.
func lengthThrough(text string, skip int, mark string) int {
	if i := strings.Index(text[skip:], mark); i >= 0 {
		return skip + i + len(mark)
	}
	return len(text)
}
