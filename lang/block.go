// Package lang turns policy files into declarations that keep their source
// ranges. It follows imports and applies overrides, and evaluates nothing.
package lang

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// Policy is every declaration of a policy, with its overrides applied.
type Policy struct {
	// Root holds the top-level blocks, earlier layers first.
	Root    *Block
	Sources *Sources
	// Given has the variables that are set from outside, sensitive ones included.
	Given map[string]Given
	// Partial is set if a block was left out for an error, so that any name may be missing.
	Partial bool
	// doubted has the headers of the blocks that lost an attribute to an error.
	doubted map[hcl.Range]bool
	modules map[string]*Module
}

// Echoes reports an error about a block as a whole, such as that it lacks something,
// when one of its attributes was not understood and may be that very thing.
func (p *Policy) Echoes(diag *hcl.Diagnostic) bool {
	return diag.Subject != nil && p.doubted[*diag.Subject]
}

// Block is a declaration that fits its schema.
type Block struct {
	Schema *BlockSchema
	Name   string
	// DefRange covers the block's type and label. NameRange covers the label,
	// or the type where there is none.
	DefRange, NameRange hcl.Range
	// Layer is 0 for a declaration, and n for a block that the nth override added.
	Layer  int
	Attrs  []*Attr
	Blocks []*Block
}

// Attr is an attribute whose expression is not yet evaluated.
type Attr struct {
	Name string
	// Schema is nil for an attribute that an open block does not list.
	Schema    *AttrSchema
	Expr      hclsyntax.Expression
	NameRange hcl.Range
	// Layer is 0 for a declaration, and n for a value that the nth override set.
	Layer int
	// Replaced is the attribute that this one overrode, if any.
	Replaced *Attr
}

// Attr returns the named attribute, or nil if it or the block is absent.
func (b *Block) Attr(name string) *Attr {
	if b == nil {
		return nil
	}
	for _, attr := range b.Attrs {
		if attr.Name == name {
			return attr
		}
	}
	return nil
}

// All returns the nested blocks of one type, in order.
func (b *Block) All(blockType string) []*Block {
	if b == nil {
		return nil
	}
	var found []*Block
	for _, nested := range b.Blocks {
		if nested.Schema.Type == blockType {
			found = append(found, nested)
		}
	}
	return found
}

// Find returns a nested block, or nil. A block without a label has the name "".
func (b *Block) Find(blockType, name string) *Block {
	if b == nil {
		return nil
	}
	for _, nested := range b.Blocks {
		if nested.Name == name && nested.Schema.Type == blockType {
			return nested
		}
	}
	return nil
}

// Address is how expressions and messages refer to the block, such as "step.plan".
func (b *Block) Address() string {
	if !b.Schema.Named {
		return b.Schema.Type
	}
	return b.Schema.Type + "." + b.Name
}

// History returns the attribute's values from the declaration to the last override.
func (a *Attr) History() []*Attr {
	if a == nil {
		return nil
	}
	return append(a.Replaced.History(), a)
}

// Reference reads an expression of the form TYPE.NAME.
func Reference(expr hcl.Expression) (blockType, name string, ok bool) {
	scoped, isTraversal := expr.(*hclsyntax.ScopeTraversalExpr)
	if !isTraversal || len(scoped.Traversal) != 2 {
		return "", "", false
	}
	attr, ok := scoped.Traversal[1].(hcl.TraverseAttr)
	return scoped.Traversal.RootName(), attr.Name, ok
}
