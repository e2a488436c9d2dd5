package source

import (
	"cmp"
	"go/scanner"
	gotoken "go/token"
	"strconv"
	"strings"
)

func (f *File) parseGo(t *tokens) {
	f.lexGo(t)
	f.Package = t.code(1)
	for i, next := range t.list {
		switch {
		case next.kind == literal && (t.code(i-1) == "import" || t.code(i-2) == "import" || t.code(int(next.parent)-1) == "import"):
			f.Imports = append(f.Imports, Import{Path: next.text, Offset: next.offset})
		case next.kind != word:
		case next.text == "func" && next.parent < 0 && next.lineStart && t.at(i+1).kind == word:
			name := t.at(i + 1)
			f.Functions = append(f.Functions, Function{name.text, name.offset, gotoken.IsExported(name.text)})
		case next.text == "os" && t.spell(i+1, ".", "Getenv", "(") && t.argument(i+4):
			f.addVariable(t, i+4, t.useOf(i, i+6))
		case next.text == "os" && t.spell(i+1, ".", "LookupEnv", "(") && t.argument(i+4):
			f.addVariable(t, i+4, cmp.Or(t.useOf(i, i+6), Optional))
		case next.text == "os" && t.spell(i+1, ".", "Setenv", "(") && t.argument(i+4):
			f.addVariable(t, i+4, Assigned)
		}
	}
}

func (f *File) lexGo(t *tokens) {
	t.reset()
	positions := gotoken.NewFileSet().AddFile("", -1, len(f.Text))
	var scan scanner.Scanner
	scan.Init(positions, []byte(f.Text), nil, scanner.ScanComments)
	for end := 0; ; {
		position, kind, text := scan.Scan()
		if kind == gotoken.EOF {
			return
		}
		offset := positions.Offset(position)
		next := token{text: text, offset: offset, kind: word, lineStart: strings.Contains(f.Text[min(end, offset):offset], "\n")}
		switch {
		case kind == gotoken.COMMENT:
			f.goComment(text, offset)
			continue
		case text == "\n":
			continue
		case kind == gotoken.STRING:
			next.kind, next.text = literal, strings.Trim(text, "\"`")
			if strings.Contains(text, "\n") {
				f.blocks = append(f.blocks, span{offset, min(offset+len(text), len(f.Text))})
			}
		case kind.IsOperator():
			next.kind, next.text = symbol, kind.String()
		}
		t.add(next)
		end = offset + len(text)
	}
}

// goComment leaves directives as code, since they use the functions that they name.
func (f *File) goComment(text string, offset int) {
	if patterns, ok := strings.CutPrefix(text, "//go:embed "); ok {
		for patterns = strings.TrimSpace(patterns); patterns != ""; patterns = strings.TrimSpace(patterns) {
			written, err := strconv.QuotedPrefix(patterns)
			pattern, _ := strconv.Unquote(written)
			if err != nil {
				written, _, _ = strings.Cut(patterns, " ")
				pattern = written
			}
			f.References = append(f.References, Reference{strings.TrimPrefix(pattern, "all:"), offset, Embedded})
			patterns = patterns[len(written):]
		}
	}
	if strings.HasPrefix(text, "//go:build ") && containsAny(text, "ignore", "tools", "mage", "generate") {
		f.Role = Foreign
	}
	if !strings.HasPrefix(text, "//go:") && !strings.HasPrefix(text, "//export ") {
		f.comments = append(f.comments, span{offset, min(offset+len(text), len(f.Text))})
	}
}
