package lsp

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/conductor/conductor/compiler"
	"github.com/conductor/conductor/lang"
	"github.com/conductor/conductor/stdlib"
)

// spot is a place in a document, and the word or string that it is in.
type spot struct {
	*workspace
	cursor
	doc     *document
	policy  *policy
	catalog compiler.Catalog

	start, offset, end int
	// quoted is set in a string. The cursor is then that of its opening quote.
	quoted bool
	// schema is that of the innermost block, or nil if there is no such block.
	schema *lang.BlockSchema
	// declared has the policy's root, then what each block around the spot declares or
	// overrides. Any of them may be nil.
	declared []*lang.Block
}

func (w *workspace) spotAt(doc *document, at position) *spot {
	offset := doc.offset(at)
	s := &spot{workspace: w, doc: doc, policy: w.declarationsFor(doc, offset), catalog: stdlib.Catalog(), offset: offset}
	outside := func(char rune) bool {
		return !unicode.IsLetter(char) && !unicode.IsDigit(char) && !strings.ContainsRune("_-.", char)
	}
	before := doc.text[:offset]
	if last := strings.LastIndexFunc(before, outside); last >= 0 {
		_, size := utf8.DecodeRuneInString(before[last:])
		s.start = last + size
	}
	s.cursor = cursorAfter(before[:s.start])
	if inner := s.inner(); inner.kind == hclsyntax.TokenOQuote {
		s.quoted, s.start, s.cursor = true, inner.start, cursorAfter(before[:inner.start-1])
		outside = func(char rune) bool { return char == '"' || char == '\n' }
	}
	s.end = offset + strings.IndexFunc(doc.text[offset:]+"\n", outside)
	s.silent = s.silent || strings.HasSuffix(doc.path, lang.TestSuffix)

	s.schema, s.declared = lang.Language, []*lang.Block{s.policy.Root}
	for _, block := range s.blocks {
		var declared *lang.Block
		s.schema, declared = s.nested(block.words)
		s.declared = append(s.declared, declared)
	}
	return s
}

func (s *spot) word() string { return s.doc.text[s.start:s.end] }

func (s *spot) block() *lang.Block { return s.declared[len(s.declared)-1] }

// nested finds the block that a header names within the spot's.
func (s *spot) nested(words []string) (*lang.BlockSchema, *lang.Block) {
	words = append(slices.Clone(words), "", "", "")
	if words[0] == "override" && s.schema == lang.Language {
		words = words[1:]
	}
	if s.schema == nil {
		return nil, nil
	}
	return s.schema.Block(words[0]), s.block().Find(words[0], words[1])
}

// attributes lists those of the spot's block, with the settings of its kind.
func (s *spot) attributes() []lang.AttrSchema {
	if s.schema == nil {
		return nil
	}
	var settings []lang.AttrSchema
	for _, kind := range s.kinds(s.schema.Type) {
		if kind.name == s.kind() {
			settings = kind.settings
		}
	}
	return slices.Concat(s.schema.Attrs, settings)
}

// attribute returns an empty schema for a name that the block does not have.
func (s *spot) attribute(name string) lang.AttrSchema {
	all := s.attributes()
	if at := slices.IndexFunc(all, func(attr lang.AttrSchema) bool { return attr.Name == name }); at >= 0 {
		return all[at]
	}
	return lang.AttrSchema{}
}

// kind is an executor's, or that of a built-in check or step.
type kind struct {
	name, doc string
	settings  []lang.AttrSchema
}

func (s *spot) kinds(blockType string) (kinds []kind) {
	for _, executor := range s.catalog.Executors {
		if blockType == "executor" {
			kinds = append(kinds, kind{executor.Kind, executor.Doc, executor.Settings})
		}
	}
	for _, check := range s.catalog.Checks {
		if blockType == "check" && !check.Step || blockType == "use" && check.Step {
			kinds = append(kinds, kind{check.Kind, check.Doc, check.Settings})
		}
	}
	return kinds
}

func (s *spot) kind() string {
	switch block := s.block(); {
	case block == nil:
		return ""
	case s.schema.Type == "use":
		return block.Name
	case s.schema.Type == "check":
		return plainText(block.Attr("use"))
	case block.Name == lang.DefaultExecutor && block.Attr("kind") == nil:
		return s.catalog.DefaultExecutor
	default:
		return plainText(block.Attr("kind"))
	}
}

func plainText(attr *lang.Attr) (text string) {
	if attr != nil {
		text, _ = lang.PlainString(attr.Expr)
	}
	return text
}

// referenced follows an attribute that names one top-level block.
func (s *spot) referenced(attr *lang.Attr) *lang.Block {
	if attr == nil {
		return nil
	}
	blockType, name, _ := lang.Reference(attr.Expr)
	return s.policy.Root.Find(blockType, name)
}

// named lists the blocks that references of one root can name from here.
func (s *spot) named(root string) []*lang.Block {
	top := s.policy.Root
	switch root {
	case "var":
		return top.All("variable")
	case "local":
		var locals []*lang.Block
		for _, block := range top.All("locals") {
			for _, attr := range block.Attrs {
				locals = append(locals, &lang.Block{Schema: block.Schema, Name: attr.Name, NameRange: attr.NameRange, Attrs: []*lang.Attr{attr}})
			}
		}
		return locals
	case "step", "each", "approval", "phase", "rule":
		if len(s.declared) > 1 && s.declared[1] != nil && !slices.Contains([]string{"agent", "gate"}, s.declared[1].Schema.Type) {
			top = s.declared[1]
		}
		return beneath(top, root)
	}
	return top.All(root)
}

func beneath(parent *lang.Block, blockType string) []*lang.Block {
	if parent == nil {
		return nil
	}
	found := parent.All(blockType)
	for _, nested := range parent.Blocks {
		found = append(found, beneath(nested, blockType)...)
	}
	return found
}
