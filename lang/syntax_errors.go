package lang

import (
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// UnclosedBracket is the summary of the error at a brace, bracket or parenthesis that has no end.
const UnclosedBracket = "Unclosed bracket"

// reword replaces a parser's error where the text shows what the slip was. The parser
// reports the place at which it gave up, which can be far below.
func reword(diag *hcl.Diagnostic, text, line string) *hcl.Diagnostic {
	at := *diag.Subject
	if opener, closer := unclosed(at.Filename, text); opener != nil {
		switch {
		case opener.Type == hclsyntax.TokenOHeredoc && diag.Summary == "Unterminated template string":
			return Errorf(span(at.Filename, text, opener.Range.Start.Byte, opener.Range.End.Byte-1), "Unclosed heredoc", "End this text with a line that holds only %s.", closer)
		case opener.Type != hclsyntax.TokenOHeredoc && (diag.Summary == "Unclosed configuration block" || opener.Range.Start.Line < at.Start.Line && strings.HasPrefix(diag.Summary, "Missing")):
			return Errorf(opener.Range, UnclosedBracket, "This %q is never closed. Add its %q.", opener.Bytes, closer)
		}
	}
	match := func(pattern string) []string { return regexp.MustCompile(pattern).FindStringSubmatch(line) }
	switch diag.Summary {
	case "Invalid multi-line string":
		return Errorf(at, "Unclosed string", "End this string with a quote. For text of several lines, put them between <<-EOT and EOT.")
	case "Invalid block definition":
		if match(`"\s*=\s*\{`) != nil {
			return Errorf(at, diag.Summary, "A block has no equals sign. Remove it.")
		} else if match(`^\s*[\w-]+(\s+"[^"]*")+\s*$`) != nil {
			return Errorf(at, diag.Summary, `A block opens on the line of its name. Add "{" here, or "{}" if the block is empty.`)
		}
	case "Argument or block definition required":
		if match(`^\s*\}\s*$`) != nil {
			return Errorf(at, "Extra brace", `This "}" closes nothing. Remove it, or one above it that closes its block too early.`)
		} else if found := match(`^\s*([\w-]+)\s*:`); found != nil {
			return Errorf(at, "Missing equals sign", "Write %s = …, with an equals sign in place of the colon.", found[1])
		}
	case "Invalid expression", "Missing newline after argument", "Invalid single-argument block definition", "Invalid attribute name":
		if found := match(`([\w-]+)\s*=\s*$`); found != nil {
			return Errorf(at, "Missing value", "Give %q a value on this line, or remove it.", found[1])
		} else if found := match(`^[^=]*=\s*(\d+[a-z]\w*|\.?/[\w./ -]*?|[a-z][\w-]* [a-z][\w./ -]*?)\s*\}?\s*$`); found != nil {
			return Errorf(at, "Missing quotes", "Text goes in quotes: %q.", found[1])
		}
	}
	return diag
}

// unclosed finds the bracket or heredoc that lacks its end, if one does. A closing bracket
// that is indented less than the line that it would close belongs to one further out.
func unclosed(name, text string) (opener *hclsyntax.Token, closer string) {
	type opened struct {
		token  *hclsyntax.Token
		indent int
	}
	var stack, suspects []opened
	tokens, _ := hclsyntax.LexConfig([]byte(text), name, hcl.InitialPos)
	line, indent := 0, 0
	for i, token := range tokens {
		startsLine := token.Range.Start.Line != line
		if startsLine {
			line, indent = token.Range.Start.Line, token.Range.Start.Column
		}
		switch token.Type {
		case hclsyntax.TokenOBrace, hclsyntax.TokenOBrack, hclsyntax.TokenOParen, hclsyntax.TokenOHeredoc:
			stack = append(stack, opened{&tokens[i], indent})
		case hclsyntax.TokenCBrace, hclsyntax.TokenCBrack, hclsyntax.TokenCParen, hclsyntax.TokenCHeredoc:
			if len(stack) == 0 {
				return nil, ""
			}
			top := stack[len(stack)-1]
			if token.Type != hclsyntax.TokenCHeredoc && (closerOf(top.token) != string(token.Bytes) || startsLine && indent < top.indent) {
				suspects = append(suspects, top)
			}
			stack = stack[:len(stack)-1]
		}
	}
	if len(stack) == 0 {
		return nil, ""
	}
	if opener = stack[len(stack)-1].token; opener.Type != hclsyntax.TokenOHeredoc {
		if at := slices.IndexFunc(suspects, func(o opened) bool { return o.token.Range.Start.Byte > opener.Range.Start.Byte }); at >= 0 {
			opener = suspects[at].token
		}
	}
	return opener, closerOf(opener)
}

func closerOf(opener *hclsyntax.Token) string {
	return strings.NewReplacer("{", "}", "[", "]", "(", ")", "<<-", "", "<<", "", "\n", "").Replace(string(opener.Bytes))
}
