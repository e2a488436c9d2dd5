package lsp

import (
	"bytes"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// cursor is what the tokens before a place say of it. It needs no parse, so it works in
// a file that is half written.
type cursor struct {
	// blocks are those around it, outermost first.
	blocks []header
	// words are the statement's type and labels so far, or its attribute's name.
	words []string
	// inValue is set after the statement's equals sign, and open has what has opened since.
	inValue bool
	open    []bracket
	// silent is set in a comment and in the text of a heredoc.
	silent bool
}

type header struct {
	words []string
	start int
}

type bracket struct {
	kind hclsyntax.TokenType
	// start is where its content begins, and callee the word before it.
	start  int
	callee string
	// pastKey is set in an object, between a key's equals sign and the end of its value.
	pastKey bool
}

func cursorAfter(text string) (c cursor) {
	tokens, _ := hclsyntax.LexConfig([]byte(text), "", hcl.InitialPos) // errors are to be expected
	previous := ""
	for _, token := range tokens {
		if token.Type == hclsyntax.TokenEOF {
			break
		}
		isComment := token.Type == hclsyntax.TokenComment
		endsLine := bytes.HasSuffix(token.Bytes, []byte("\n"))
		c.silent = isComment && !endsLine && !bytes.HasPrefix(token.Bytes, []byte("/*"))
		if isComment && endsLine {
			token.Type = hclsyntax.TokenNewline
		}
		c.take(token, previous)
		previous = string(token.Bytes)
	}
	c.silent = c.silent || c.inner().kind == hclsyntax.TokenOHeredoc
	return c
}

func (c *cursor) take(token hclsyntax.Token, previous string) {
	depth := len(c.open)
	switch kind := token.Type; {
	case kind == hclsyntax.TokenOBrace && !c.inValue:
		c.blocks, c.words = append(c.blocks, header{c.words, token.Range.Start.Byte}), nil
	case kind == hclsyntax.TokenCBrace && depth == 0:
		c.blocks, c.words, c.inValue = c.blocks[:max(0, len(c.blocks)-1)], nil, false
	case kind == hclsyntax.TokenNewline && depth == 0:
		c.words, c.inValue = nil, false
	case opens(kind):
		c.open = append(c.open, bracket{kind: kind, start: token.Range.End.Byte, callee: previous})
		if !c.inValue && kind == hclsyntax.TokenOQuote {
			c.words = append(c.words, "")
		}
	case closes(kind):
		c.open = c.open[:max(0, depth-1)]
	case kind == hclsyntax.TokenQuotedLit && !c.inValue && len(c.words) > 0:
		c.words[len(c.words)-1] += string(token.Bytes)
	case kind == hclsyntax.TokenIdent && !c.inValue:
		c.words = append(c.words, string(token.Bytes))
	case kind == hclsyntax.TokenEqual && depth == 0:
		c.inValue = len(c.words) > 0
	case depth > 0 && (kind == hclsyntax.TokenEqual || kind == hclsyntax.TokenColon):
		c.open[depth-1].pastKey = true
	case depth > 0 && (kind == hclsyntax.TokenComma || kind == hclsyntax.TokenNewline):
		c.open[depth-1].pastKey = false
	}
}

func opens(kind hclsyntax.TokenType) bool {
	return slices.Contains([]hclsyntax.TokenType{
		hclsyntax.TokenOBrace, hclsyntax.TokenOBrack, hclsyntax.TokenOParen, hclsyntax.TokenOQuote,
		hclsyntax.TokenOHeredoc, hclsyntax.TokenTemplateInterp, hclsyntax.TokenTemplateControl,
	}, kind)
}

func closes(kind hclsyntax.TokenType) bool {
	return slices.Contains([]hclsyntax.TokenType{
		hclsyntax.TokenCBrace, hclsyntax.TokenCBrack, hclsyntax.TokenCParen, hclsyntax.TokenCQuote,
		hclsyntax.TokenCHeredoc, hclsyntax.TokenTemplateSeqEnd,
	}, kind)
}

// inner returns the innermost open bracket or string, if any.
func (c *cursor) inner() bracket {
	if len(c.open) == 0 {
		return bracket{}
	}
	return c.open[len(c.open)-1]
}
