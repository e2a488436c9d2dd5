package lang

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// Parse parses text that DecodeText returned, within the limits on a policy
// file. It is for tools that need the syntax of one file. The body is nil if
// there is an error.
func Parse(name, text string) (*hclsyntax.Body, hcl.Diagnostics) {
	if len(text) > MaxFileSize {
		return nil, hcl.Diagnostics{Errorf(span(name, text, 0, 0), "File too large", "%s", sentence(tooLarge(name)))}
	}
	return parseScanned(name, scan(text, 0))
}

// ParseData is Parse for a file of plain values. It also refuses what could
// expand, so that every attribute can be evaluated with a nil context.
func ParseData(name, text string) (*hclsyntax.Body, hcl.Diagnostics) {
	body, diags := Parse(name, text)
	if body != nil {
		diags = RequirePlain(body)
	}
	if diags.HasErrors() {
		return nil, diags
	}
	return body, nil
}

func parseScanned(name string, scanned *scanner) (*hclsyntax.Body, hcl.Diagnostics) {
	text, excess := scanned.text, scanned.excess
	if excess == nil {
		if body := parseInParts(name, scanned); body != nil {
			return body, nil
		}
		return parseText(name, text)
	}
	// After a syntax error, the excess is most likely its echo.
	if scanned.malformed {
		if _, diags := parseText(name, text[:scanned.at]); diags.HasErrors() {
			return nil, diags
		}
	}
	return nil, hcl.Diagnostics{Errorf(span(name, text, excess.start, excess.end), excess.summary, "%s", excess.detail)}
}

// parseText reports only a file's first syntax error: the parser's guesses about
// the rest are seldom right.
func parseText(name, text string) (*hclsyntax.Body, hcl.Diagnostics) {
	source := append(make([]byte, 0, len(text)+1), text...)
	if !strings.HasSuffix(text, "\n") {
		source = append(source, '\n') // a heredoc needs a line end after it
	}
	file, diags := hclsyntax.ParseConfig(source, name, hcl.InitialPos)
	if !diags.HasErrors() {
		body, _ := file.Body.(*hclsyntax.Body)
		return body, nil
	}
	return nil, hcl.Diagnostics{firstSyntaxError(name, text, diags)}
}

func firstSyntaxError(name, text string, diags hcl.Diagnostics) *hcl.Diagnostic {
	SortDiagnostics(diags)
	first := *diags[0]
	var at hcl.Range
	if first.Subject != nil {
		at = *first.Subject
	}
	start := min(at.Start.Byte, len(text))
	if end := max(start, min(at.End.Byte, len(text))); first.Subject == nil || end != at.End.Byte {
		at = span(name, text, start, end)
	}
	first.Subject, first.Context = &at, nil
	lineStart := strings.LastIndexByte(text[:start], '\n') + 1
	line, _, _ := strings.Cut(text[lineStart:], "\n")
	if hints := escapeHint(text[lineStart:at.End.Byte], first.Detail) + spaceHint(line); hints != "" {
		first.Detail += hints
		return &first
	}
	return reword(&first, text, line)
}

// spaceHint points out a space that is not ASCII, as text copied from a web page has.
func spaceHint(line string) string {
	for i, r := range []rune(line) {
		if r > unicode.MaxASCII && unicode.IsSpace(r) || strings.ContainsRune("\u200b\u2060\ufeff", r) {
			return fmt.Sprintf(" Column %d holds %U, a space that is not ASCII. Outside strings and comments, replace it with a plain space.", i+1, r)
		}
	}
	return ""
}

// escapeHint helps with shell syntax such as ${NAME:-x} and %{http_code}, when
// a line goes wrong inside a template sequence.
func escapeHint(line, detail string) string {
	start := max(strings.LastIndex(line, "${"), strings.LastIndex(line, "%{"))
	if start < 0 || strings.Contains(strings.TrimRight(line[start:], "}"), "}") {
		return ""
	}
	opener := line[start : start+2]
	if escape := opener[:1] + opener; !strings.Contains(detail, escape) && !strings.HasSuffix(line[:start+2], escape) {
		return ` To pass "` + opener + `" on as it is, write "` + escape + `".`
	}
	return ""
}

func span(name, text string, start, end int) hcl.Range {
	position := func(offset int) hcl.Pos {
		before := text[:offset]
		column := utf8.RuneCountInString(before[strings.LastIndexByte(before, '\n')+1:])
		return hcl.Pos{Byte: offset, Line: strings.Count(before, "\n") + 1, Column: column + 1}
	}
	return hcl.Range{Filename: name, Start: position(start), End: position(end)}
}
