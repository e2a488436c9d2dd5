package compiler

import (
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/conductor/conductor/lang"
)

// reference is a resolved TYPE.NAME and where it was written.
type reference struct {
	name string
	at   hcl.Range
}

// elements returns the items of a list that is written out, or else the
// expression itself.
func elements(attr *lang.Attr) []hclsyntax.Expression {
	if attr == nil {
		return nil
	}
	if list, ok := attr.Expr.(*hclsyntax.TupleConsExpr); ok {
		return list.Exprs
	}
	return []hclsyntax.Expression{attr.Expr}
}

func (s scope) invalidReference(attr *lang.Attr, element hclsyntax.Expression) {
	refers, at := attr.Schema.Type.Refers, element.Range()
	written := s.sourceAt(at.Filename, at.Start.Byte, at.End.Byte)
	quotes := ""
	if strings.HasPrefix(written, `"`) {
		quotes = ", without quotes"
	}
	root, name, dotted := strings.Cut(strings.Trim(written, `"${}`), ".")
	if !dotted {
		root, name = refers, root
	}
	guess := ""
	if strings.HasPrefix(root, refers) && hclsyntax.ValidIdentifier(name) && (s.declared[refers] == nil || s.declared[refers][name] != nil) {
		guess = " Write " + refers + "." + name + "."
	}
	s.errorf(at, "Invalid reference", "%q must be %s%s.%s", attr.Name, attr.Schema.Type.Name, quotes, guess)
}

// artifactsOf resolves a list of references to artifacts. If it has to leave one
// out, complete is false.
func (s scope) artifactsOf(attr *lang.Attr) (resolved []reference, complete bool) {
	written := elements(attr)
	for _, element := range written {
		if blockType, name, ok := lang.Reference(element); !ok || blockType != "artifact" {
			s.invalidReference(attr, element)
		} else if name, ok = s.declaredName(blockType, name, element.Range()); ok {
			resolved = append(resolved, reference{name, element.Range()})
		}
	}
	return resolved, len(resolved) == len(written)
}

// referenced resolves a reference to one top-level block, or returns nil.
func (s scope) referenced(attr *lang.Attr, blockType string) *lang.Block {
	if attr == nil {
		return nil
	}
	return s.chosenBlock(attr, attr.Expr, blockType)
}

// chosenBlock follows conditions, which must be known at compile time, and checks both
// arms of each.
func (s scope) chosenBlock(attr *lang.Attr, expression hclsyntax.Expression, blockType string) *lang.Block {
	switch written := expression.(type) {
	case *hclsyntax.ParenthesesExpr:
		return s.chosenBlock(attr, written.Expression, blockType)
	case *hclsyntax.ConditionalExpr:
		if s.conditions[written] == nil {
			s.conditions[written] = &lang.Attr{Name: attr.Name, Expr: written.Condition, Schema: &lang.AttrSchema{Type: lang.Bool, Required: true}}
		}
		ifTrue, ifFalse := s.chosenBlock(attr, written.TrueResult, blockType), s.chosenBlock(attr, written.FalseResult, blockType)
		if holds, known := s.constant(s.conditions[written]); known && holds.False() {
			return ifFalse
		}
		return ifTrue
	}
	written, name, ok := lang.Reference(expression)
	if !ok || written != blockType {
		s.invalidReference(attr, expression)
		return nil
	}
	return s.declaredBlock(blockType, name, expression.Range())
}

// elementRange narrows a diagnostic to the item of a list, or the key of a map,
// that is written as text.
func elementRange(attr *lang.Attr, text string) hcl.Range {
	for _, element := range elements(attr) {
		if written, ok := lang.PlainString(element); ok && written == text {
			return element.Range()
		}
	}
	if entry := entryOf(attr, text); entry != nil {
		return entry.KeyExpr.Range()
	}
	return attr.Expr.Range()
}

// valueRange narrows a diagnostic to the value of one key of a map.
func valueRange(attr *lang.Attr, key string) hcl.Range {
	if entry := entryOf(attr, key); entry != nil {
		return entry.ValueExpr.Range()
	}
	return attr.Expr.Range()
}

func entryOf(attr *lang.Attr, key string) *hclsyntax.ObjectConsItem {
	object, ok := attr.Expr.(*hclsyntax.ObjectConsExpr)
	if !ok {
		return nil
	}
	for i, item := range object.Items {
		if writtenKey(item) == key {
			return &object.Items[i]
		}
	}
	return nil
}

// writtenKey returns "" for a key that is computed.
func writtenKey(item hclsyntax.ObjectConsItem) string {
	written := hcl.ExprAsKeyword(item.KeyExpr)
	if keyExpr, ok := item.KeyExpr.(*hclsyntax.ObjectConsKeyExpr); ok && written == "" {
		written, _ = lang.PlainString(keyExpr.Wrapped)
	}
	return written
}
