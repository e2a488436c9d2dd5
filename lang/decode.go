package lang

import (
	"fmt"
	"slices"
	"unicode/utf8"

	"github.com/hashicorp/hcl/v2/hclsyntax"
)

const maxNameLength = 100

// validName is stricter than HCL, because a name becomes part of file names and git refs.
func validName(name string) bool {
	for _, char := range []byte(name) {
		if char >= utf8.RuneSelf || !isWordByte(char) {
			return false
		}
	}
	return name != "" && len(name) <= maxNameLength && name[0] != '-' && !isDigit(name[0])
}

// decodeBlock checks a block against the schema of its parent. It returns nil
// if the block cannot be made sense of.
func (l *loader) decodeBlock(syntax *hclsyntax.Block, parent *BlockSchema) *Block {
	schema := parent.Block(syntax.Type)
	if schema == nil {
		if schema = l.unknownBlock(syntax, parent); schema == nil {
			return nil
		}
	}
	return l.decodeLabelled(syntax, schema, 0)
}

// decodeLabelled decodes a block whose own labels follow the first skip labels.
func (l *loader) decodeLabelled(syntax *hclsyntax.Block, schema *BlockSchema, skip int) *Block {
	block := &Block{Schema: schema, DefRange: syntax.DefRange(), NameRange: syntax.TypeRange}
	labels, ranges := syntax.Labels[skip:], syntax.LabelRanges[skip:]
	switch {
	case schema.Named && len(labels) == 0:
		l.errorf(block.DefRange, "Missing name", "Give this block a name: %s \"NAME\" { … }.", schema.Type)
		l.partial = true
		return nil
	case schema.Named && len(labels) > 1:
		l.errorf(ranges[1], "Extra label", "%s has one name. Remove this label.", capitalized(describe(schema)))
	case !schema.Named && len(labels) > 0:
		l.errorf(ranges[0], "Extra label", "%s has no name. Remove this label.", capitalized(describe(schema)))
	}
	if schema.Named {
		block.Name, block.NameRange = labels[0], ranges[0]
		if !schema.FreeName && !validName(block.Name) {
			l.errorf(block.NameRange, "Invalid name",
				"A name is up to %d ASCII letters, digits, underscores and dashes, and starts with a letter or underscore.", maxNameLength)
		}
	}
	l.decodeAttrs(block, syntax.Body)
	siblings := newNamespace(block, len(syntax.Body.Blocks))
	for _, nested := range syntax.Body.Blocks {
		if decoded := l.decodeBlock(nested, schema); decoded != nil {
			l.declare(siblings, decoded)
		} else {
			l.doubted[block.DefRange] = true
		}
	}
	return block
}

func (l *loader) decodeAttrs(block *Block, body *hclsyntax.Body) {
	block.Attrs = make([]*Attr, 0, len(body.Attributes))
	for _, syntax := range body.Attributes {
		attr := &Attr{Name: syntax.Name, Schema: block.Schema.Attr(syntax.Name), Expr: syntax.Expr, NameRange: syntax.NameRange}
		if attr.Schema == nil && !block.Schema.Open {
			if attr.Schema = l.unknownAttr(syntax, block.Schema, body); attr.Schema == nil {
				l.doubted[block.DefRange], l.doubted[block.NameRange] = true, true
				continue
			}
			attr.Name = attr.Schema.Name
		}
		block.Attrs = append(block.Attrs, attr)
	}
	slices.SortFunc(block.Attrs, func(a, b *Attr) int { return a.NameRange.Start.Byte - b.NameRange.Start.Byte })
}

// namespace keeps the names of a block's children unique.
type namespace struct {
	parent   *Block
	declared map[blockKey]*Block
}

type blockKey struct{ blockType, name string }

func newNamespace(parent *Block, size int) namespace {
	if size == 0 {
		return namespace{parent: parent}
	}
	return namespace{parent, make(map[blockKey]*Block, size)}
}

func (l *loader) declare(into namespace, block *Block) {
	key := blockKey{block.Schema.Type, block.Name}
	if first := into.declared[key]; first != nil && !block.Schema.Adds {
		wayOut := "Rename or remove one of them."
		if into.parent.Schema == Language {
			wayOut = fmt.Sprintf("Rename one of them, or change the first with %s { … }.", overrideHeader(first))
		}
		l.errorf(block.NameRange, "Duplicate name", "%s is already declared at %s. %s", block.Address(), Where(first.DefRange), wayOut)
		return
	}
	into.declared[key] = block
	into.parent.Blocks = append(into.parent.Blocks, block)
}

// requireAttrs runs after overrides, which may supply what a declaration lacks.
func (l *loader) requireAttrs(block *Block) {
	for i := range block.Schema.Attrs {
		if attr := &block.Schema.Attrs[i]; attr.Required && block.Attr(attr.Name) == nil && !l.doubted[block.DefRange] {
			l.errorf(block.DefRange, "Missing attribute", "%s needs %q, which is %s.", block.Address(), attr.Name, attr.Type.Name)
		}
	}
	for _, nested := range block.Blocks {
		l.requireAttrs(nested)
	}
}
