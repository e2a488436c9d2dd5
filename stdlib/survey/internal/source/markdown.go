package source

import (
	"bytes"
	"strconv"
	"strings"
	"sync"
	"unicode"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/parser"

	"github.com/conductor/conductor/lang/lazy"
)

var (
	markdownParser = sync.OnceValue(func() parser.Parser { return parser.New() })
	// explicitID matches the {#name} or {/*name*/} with which site generators name a heading or block.
	explicitID = lazy.Regexp(`\{(?:[: ]*#|/\* *#?)([^\s}*]+)`)
)

// HasFrontMatter reports whether the file starts with settings for a site generator.
func (f *File) HasFrontMatter() bool { return frontMatterEnd(f.Text) > 0 }

func frontMatterEnd(text string) int {
	for _, fence := range []string{"---", "+++"} {
		if strings.HasPrefix(text, fence+"\n") {
			if end := strings.Index(text[3:], "\n"+fence); end >= 0 {
				return end + 7
			}
		}
	}
	return 0
}

func (f *File) parseMarkdown() {
	if f.Role == Foreign {
		return
	}
	text := []byte(f.Text)
	start := frontMatterEnd(f.Text)
	copy(text, bytes.Repeat([]byte("\n"), start))
	repeats, defined := map[string]int{}, Set{}
	_ = ast.Walk(markdownParser().Parse(text), func(node ast.Node, entering bool) (ast.WalkStatus, error) { // the walker returns no error
		if !entering {
			return ast.WalkContinue, nil
		}
		switch node := node.(type) {
		case *ast.Link:
			// Links that share a definition share its fault.
			if target := node.Destination.Value(text); node.Reference == nil || !defined[target] {
				defined[target] = defined[target] || node.Reference != nil
				f.References = append(f.References, Reference{target, node.Pos(), Link})
			}
		case *ast.AutoLink:
			if target := node.Destination.Value(text); strings.Contains(target, "://") {
				f.References = append(f.References, Reference{target, node.Pos(), Link})
			}
		case *ast.Image:
			f.References = append(f.References, Reference{node.Destination.Value(text), node.Pos(), Asset})
		case *ast.Heading:
			name := slug(plainText(node, text))
			if repeats[name]++; repeats[name] > 1 {
				name += "-" + strconv.Itoa(repeats[name]-1)
			}
			f.Anchors = append(f.Anchors, name)
		case *ast.RawHTML:
			if parts := node.Value.Indices(); len(parts) > 0 {
				f.parseHTML(span{parts[0].Start, parts[len(parts)-1].Stop}, nil)
			}
		case *ast.HTMLBlock:
			if lines := node.Value.Segments(); len(lines) > 0 {
				f.parseHTML(span{lines[0].Start, lines[len(lines)-1].Stop}, nil)
			}
		}
		return ast.WalkContinue, nil
	})
	if strings.Contains(f.Text, "{") {
		for _, match := range explicitID().FindAllStringSubmatch(f.Text, -1) {
			f.Anchors = append(f.Anchors, match[1])
		}
	}
}

func plainText(node ast.Node, text []byte) string {
	var plain strings.Builder
	for child := range node.Children() {
		switch child := child.(type) {
		case *ast.Text:
			plain.WriteString(child.Value.Value(text))
		case *ast.CodeSpan:
			plain.WriteString(child.Value.Value(text))
		case *ast.AutoLink:
			plain.WriteString(child.Label.Value(text))
		case *ast.Image:
		default:
			plain.WriteString(plainText(child, text))
		}
	}
	return plain.String()
}

// slug returns the anchor that GitHub gives a heading.
func slug(heading string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == ' ':
			return '-'
		case r == '-' || r == '_' || unicode.In(r, unicode.L, unicode.N, unicode.M):
			return unicode.ToLower(r)
		}
		return -1
	}, heading)
}
