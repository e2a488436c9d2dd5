package lang

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// unknownAttr reports an attribute that the schema lacks. For a misspelling it
// returns what was meant, so that one slip causes one error.
func (l *loader) unknownAttr(attr *hclsyntax.Attribute, schema *BlockSchema, body *hclsyntax.Body) *AttrSchema {
	diag, meant := schema.refuseAttr(attr.Name, attr.NameRange, func(name string) bool { return body.Attributes[name] != nil })
	l.diags = append(l.diags, diag)
	if schema == Language && meansImport(attr.Name) && Language.Block(attr.Name) == nil {
		l.unreadable = append(l.unreadable, Errorf(attr.NameRange, "Misplaced attribute", "An import is a block. %s", importAdvice))
	}
	return meant
}

// RefuseAttr makes the error for an attribute that an open block has kept and has
// no use for. If it is a misspelling, meant is the attribute that the block lacks.
func (b *Block) RefuseAttr(attr *Attr) (diag *hcl.Diagnostic, meant *AttrSchema) {
	return b.Schema.refuseAttr(attr.Name, attr.NameRange, func(name string) bool { return b.Attr(name) != nil })
}

func (s *BlockSchema) refuseAttr(name string, at hcl.Range, given func(name string) bool) (diag *hcl.Diagnostic, meant *AttrSchema) {
	if near, _ := Nearest(name, blockTypes(s)); near != "" && (name == near || name == near+"s") {
		return Errorf(at, "Misplaced attribute", "%q is a block, not an attribute. Write it without the equals sign: %s { … }.%s", near, s.Block(near).header(), elsewhere(name)), nil
	}
	var names []string
	for _, known := range s.Attrs {
		names = append(names, known.Name)
	}
	refuse := func(wayOut string) *hcl.Diagnostic {
		return Errorf(at, "Unknown attribute", "%q is not an attribute of %s. %s", name, describe(s), wayOut)
	}
	for _, word := range otherWordsFor(name) {
		if s.Attr(word) != nil && !given(word) {
			return refuse(fmt.Sprintf("Did you mean %q?", word)), s.Attr(word)
		}
	}
	if near, isNear := Nearest(name, names); isNear && !given(near) {
		meant = s.Attr(near)
	}
	homes := homesOf(func(other *BlockSchema) bool { return other.Attr(name) != nil })
	switch {
	case homes == "" && (s == Language || s == importBlock):
		return refuse(fmt.Sprintf(variableAdvice, name)), nil
	case homes == "":
		return refuse(cmp.Or(adviceOn(name), suggestOrRemove(name, names))), meant
	}
	wayOut := "It belongs " + within(homes) + "."
	if meant != nil {
		wayOut += " " + Suggest(name, names)
		if !meant.Required {
			meant = nil
		}
	}
	return Errorf(at, "Misplaced attribute", "%q is not an attribute of %s. %s", name, describe(s), wayOut), meant
}

// unknownBlock is unknownAttr for blocks.
func (l *loader) unknownBlock(block *hclsyntax.Block, parent *BlockSchema) *BlockSchema {
	if parent.Attr(block.Type) != nil {
		l.errorf(block.TypeRange, "Misplaced block", "%q is an attribute, not a block. Write it as %s = ….", block.Type, block.Type)
		return nil
	}
	homes := homesOf(func(s *BlockSchema) bool { return s.Block(block.Type) != nil })
	if slices.Contains(directives, block.Type) {
		homes = describe(Language)
	}
	if homes != "" {
		l.errorf(block.TypeRange, "Misplaced block", "%q cannot be %s. It belongs %s.", block.Type, within(describe(parent)), within(homes))
		l.partial = l.partial || l.mayBeMissed(block)
		return nil
	}
	names := blockTypes(parent)
	if parent == Language {
		names = append(names, directives...)
	}
	near, _ := Nearest(block.Type, names)
	wayOut := suggestOrRemove(block.Type, names)
	isImport := parent == Language && meansImport(block.Type)
	switch words := otherWordsFor(block.Type); {
	case isImport && near != "import":
		wayOut = importAdvice
	case len(words) > 0 && parent.Block(words[0]) != nil:
		near, wayOut = words[0], fmt.Sprintf("Did you mean %q?", words[0])
	case adviceOn(block.Type) != "":
		near, wayOut = "", adviceOn(block.Type)
	}
	l.errorf(block.TypeRange, "Unknown block", "There is no %q block %s. %s", block.Type, within(describe(parent)), wayOut)
	if isImport {
		l.unreadable = append(l.unreadable, l.diags[len(l.diags)-1])
	}
	l.partial = l.partial || near == "" && len(block.Labels) > 0
	return parent.Block(near)
}

// mayBeMissed reports whether something may refer to a block that is left out.
func (l *loader) mayBeMissed(block *hclsyntax.Block) bool {
	if len(l.diags) > maxSuggestions || block.Type == "phase" || slices.Contains(directives, block.Type) {
		return true
	}
	for _, text := range l.sources.Files {
		if len(block.Labels) > 0 && strings.Contains(text, block.Type+"."+block.Labels[0]) {
			return true
		}
	}
	return false
}

func (s *BlockSchema) header() string {
	if s.Named {
		return s.Type + ` "NAME"`
	}
	return s.Type
}

// elsewhere says where the name of a block is also that of an attribute.
func elsewhere(name string) string {
	if homes := homesOf(func(other *BlockSchema) bool { return other.Attr(name) != nil }); homes != "" {
		return " The attribute belongs " + within(homes) + "."
	}
	return ""
}

func suggestOrRemove(given string, names []string) string {
	if len(names) == 0 {
		return "Remove it."
	}
	return Suggest(given, names)
}

func blockTypes(parent *BlockSchema) []string {
	var types []string
	for _, nested := range parent.Blocks {
		types = append(types, nested.Type)
	}
	return types
}

// homesOf lists the blocks of the language that satisfy holds, as prose.
func homesOf(holds func(*BlockSchema) bool) string {
	var homes []string
	visit := func(_ []string, schema *BlockSchema) {
		if holds(schema) && !slices.Contains(homes, describe(schema)) {
			homes = append(homes, describe(schema))
		}
	}
	visit(nil, Language)
	Language.Walk(visit)
	return strings.Join(homes, " or ")
}

func describe(schema *BlockSchema) string {
	switch schema {
	case Language:
		return "the top level"
	case gateBlock:
		return "a top-level gate block"
	case placedGateBlock:
		return "the gate block in a phase"
	}
	if strings.ContainsRune("aeiou", rune(schema.Type[0])) {
		return fmt.Sprintf("an %s block", schema.Type)
	}
	return fmt.Sprintf("a %s block", schema.Type)
}

func within(place string) string {
	if strings.HasPrefix(place, describe(Language)) {
		return "at " + place
	}
	return "in " + place
}

func capitalized(text string) string { return strings.ToUpper(text[:1]) + text[1:] }
