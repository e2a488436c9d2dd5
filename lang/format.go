package lang

import (
	"bytes"
	"errors"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
)

// Format lays out text that DecodeText returned. It changes only the spaces between
// tokens, and ends the last line. Text with an error is returned as it is.
func Format(name, text string) (string, hcl.Diagnostics) {
	if _, diags := Parse(name, text); diags.HasErrors() || text == "" {
		return text, diags
	}
	refuse := func(summary, detail string) (string, hcl.Diagnostics) {
		return text, hcl.Diagnostics{Errorf(span(name, text, 0, 0), summary, "%s", detail)}
	}
	tokens := lex(strings.TrimSuffix(text, "\n") + "\n")
	// hclwrite.Format has no bound, and aligning many lines to a long one is quadratic.
	file := hclwrite.NewEmptyFile()
	file.Body().AppendUnstructuredTokens(tokens)
	var formatted cappedText
	if _, err := file.WriteTo(&formatted); err != nil {
		return refuse("File too large", "Once aligned, "+sentence(tooLarge(name)))
	}
	same := func(a, b *hclwrite.Token) bool { return a.Type == b.Type && bytes.Equal(a.Bytes, b.Bytes) }
	if formatted.String() != text && !slices.EqualFunc(tokens, lex(formatted.String()), same) {
		return refuse("Cannot format", "Taking out spaces would join two words or numbers, as in `list.0 .1`. Write an index in brackets: `list[0][1]`.")
	}
	return formatted.String(), nil
}

// Tokens returns the words and marks of an expression, which no layout or comment changes.
func Tokens(expression string) (tokens []string) {
	for _, token := range lex(expression + "\n") {
		if token.Type != hclsyntax.TokenComment && token.Type != hclsyntax.TokenNewline {
			tokens = append(tokens, string(token.Bytes))
		}
	}
	return tokens
}

// lex takes text that parses.
func lex(text string) hclwrite.Tokens {
	native, _ := hclsyntax.LexConfig([]byte(text), "", hcl.InitialPos)
	tokens := make(hclwrite.Tokens, len(native))
	for i, token := range native {
		tokens[i] = &hclwrite.Token{Type: token.Type, Bytes: token.Bytes}
	}
	return tokens
}

type cappedText struct{ strings.Builder }

func (c *cappedText) Write(data []byte) (int, error) {
	if c.Len()+len(data) > MaxFileSize {
		return 0, errors.ErrUnsupported
	}
	return c.Builder.Write(data)
}

// EncodeLike is the reverse of DecodeText. It gives text the encoding, the byte order
// mark and the first line end of the file that was saved.
func EncodeLike(saved []byte, text string) ([]byte, error) {
	var form encoding.Encoding
	switch {
	case bytes.HasPrefix(saved, []byte("\xff\xfe")):
		form = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	case bytes.HasPrefix(saved, []byte("\xfe\xff")):
		form = unicode.UTF16(unicode.BigEndian, unicode.UseBOM)
	case bytes.HasPrefix(saved, []byte("\ufeff")):
		form = unicode.UTF8BOM
	default:
		form = unicode.UTF8
	}
	decoded, err := form.NewDecoder().Bytes(saved)
	if err != nil {
		return nil, err
	}
	if first, _, _ := bytes.Cut(decoded, []byte("\n")); bytes.HasSuffix(first, []byte("\r")) {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	return form.NewEncoder().Bytes([]byte(text))
}
