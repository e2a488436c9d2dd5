package lang

import (
	"fmt"
	"slices"
	"strings"
)

// wrongType says what to write for an override whose first label is no top-level block.
func (l *loader) wrongType(label string) string {
	if blockType, name, dotted := strings.Cut(label, "."); dotted && Language.Block(blockType) != nil {
		return fmt.Sprintf("The type and the name are two labels: override %q %q.", blockType, name)
	}
	if wayOut := l.otherType(label); wayOut != "" {
		return wayOut
	}
	var shortest []string
	Language.Walk(func(path []string, schema *BlockSchema) {
		if schema.Type == label && (shortest == nil || len(path) <= len(shortest)) {
			shortest = path
		}
	})
	if shortest != nil {
		return fmt.Sprintf(`It is changed through the block that holds it: override %q "NAME" { %s "NAME" { … }%s.`,
			shortest[0], strings.Join(shortest[1:], ` "NAME" { `), strings.Repeat(" }", len(shortest)-1))
	}
	return Suggest(label, blockTypes(Language))
}

// otherType points to a declaration of this name, or returns "".
func (l *loader) otherType(name string) string {
	for _, schema := range Language.Blocks {
		if block := l.top.declared[blockKey{schema.Type, name}]; block != nil && name != "" {
			return fmt.Sprintf("Did you mean %s?", overrideHeader(block))
		}
	}
	return ""
}

// wrongName says what to write for an override of a block that is not declared.
func (l *loader) wrongName(change *Block) string {
	if len(l.diags) >= maxSuggestions {
		return `Declare it, without "override".`
	}
	others := namesOf(l.top.parent.All(change.Schema.Type))
	_, isNear := Nearest(change.Name, others)
	switch wayOut := l.otherType(change.Name); {
	case wayOut != "" && !isNear:
		return wayOut
	case len(others) > 0:
		return Suggest(change.Name, others)
	case !slices.ContainsFunc(l.top.parent.Blocks, func(block *Block) bool { return block.Schema == tierBlock }):
		l.partial = true // the whole of a standard policy is missing
		return `Import the policy that declares it, as in import "std/sdlc" {}, or declare it without "override".`
	}
	return `Declare it, without "override".`
}
