package lang

import (
	"slices"

	"github.com/zclconf/go-cty/cty"
)

// BlockSchema declares one kind of block. Decoding, name suggestions and the
// language reference are all derived from it.
type BlockSchema struct {
	Type string
	// Named blocks take one label, which is unique among siblings of that type.
	Named bool
	// FreeName lets the label be any text. Other labels must be identifiers,
	// since expressions, node ids and git refs are made from them.
	FreeName bool
	// Adds marks a block that any layer may repeat and none may override.
	Adds bool
	// Open blocks keep attributes that are not listed here, for the compiler
	// to check against its catalogue.
	Open   bool
	Doc    string
	Attrs  []AttrSchema
	Blocks []*BlockSchema
}

// AttrSchema declares one attribute of a block.
type AttrSchema struct {
	Name     string
	Type     Type
	Required bool
	// RunTime attributes may use the task and agents' answers. All others must
	// be known when the policy is compiled.
	RunTime bool
	// Choices are the only strings that it, or each of its elements, may hold.
	Choices []string
	Doc     string
}

// Type is what an attribute holds.
type Type struct {
	// Name completes the sentence "This must be …".
	Name string
	// Value is the type that the expression evaluates to. It is cty.NilType for
	// references and type expressions, which are read from their syntax.
	Value cty.Type
	// OrOne lets a list of one string be written as that string.
	OrOne bool
	// Refers is the type of the blocks that a reference names.
	Refers string
}

// The types of attributes that hold values.
var (
	String    = Type{Name: "a string", Value: cty.String}
	Number    = Type{Name: "a number", Value: cty.Number}
	Count     = Type{Name: "a whole number", Value: cty.Number}
	Bool      = Type{Name: "true or false", Value: cty.Bool}
	Duration  = Type{Name: `a duration such as "90s" or "1h30m"`, Value: cty.String}
	Strings   = Type{Name: "a list of strings", Value: cty.List(cty.String)}
	Globs     = Type{Name: "a glob or a list of globs", Value: cty.List(cty.String), OrOne: true}
	StringMap = Type{Name: "a map of strings", Value: cty.Map(cty.String)}
	Command   = Type{Name: "a shell string or a list of arguments", Value: cty.List(cty.String), OrOne: true}
	AnyValue  = Type{Name: "any value", Value: cty.DynamicPseudoType}
)

// Attr finds an attribute's schema, or returns nil.
func (s *BlockSchema) Attr(name string) *AttrSchema {
	for i := range s.Attrs {
		if s.Attrs[i].Name == name {
			return &s.Attrs[i]
		}
	}
	return nil
}

// Block finds a nested block's schema, or returns nil.
func (s *BlockSchema) Block(blockType string) *BlockSchema {
	for _, nested := range s.Blocks {
		if nested.Type == blockType {
			return nested
		}
	}
	return nil
}

// Walk visits every schema beneath s, parents first, with the block types that
// lead to it.
func (s *BlockSchema) Walk(visit func(path []string, schema *BlockSchema)) {
	s.walk(nil, visit)
}

func (s *BlockSchema) walk(path []string, visit func([]string, *BlockSchema)) {
	for _, nested := range s.Blocks {
		nestedPath := slices.Concat(path, []string{nested.Type})
		visit(nestedPath, nested)
		nested.walk(nestedPath, visit)
	}
}
