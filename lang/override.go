package lang

import (
	"fmt"
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// DefaultExecutor names the executor of agents that name none. It exists, and
// can be overridden, whether or not a policy declares it.
const DefaultExecutor = "default"

// override applies `override "TYPE" "NAME" { … }` to an earlier declaration.
func (l *loader) override(syntax *hclsyntax.Block) {
	if len(syntax.Labels) == 0 {
		l.errorf(syntax.DefRange(), "Missing name", `Say what to override, as in override "gate" "review" { … }.`)
		return
	}
	schema := Language.Block(syntax.Labels[0])
	switch {
	case schema == nil:
		l.errorf(syntax.LabelRanges[0], "Unknown block", "There is no %q block to override. %s",
			syntax.Labels[0], l.wrongType(syntax.Labels[0]))
		return
	case schema.Adds:
		l.errorf(syntax.LabelRanges[0], "Cannot override",
			"A later layer may add to %[1]s and never take from it. Write another %[1]s block instead.", schema.Type)
		return
	}
	known := len(l.diags)
	change := l.decodeLabelled(syntax, schema, 1)
	if change == nil {
		return
	}
	l.overrides++
	setLayer(change, l.overrides)

	target := l.top.declared[blockKey{schema.Type, change.Name}]
	switch {
	case target != nil:
		l.merge(target, change)
	case schema == executorBlock && change.Name == DefaultExecutor:
		l.declare(l.top, change)
	default:
		if l.otherType(change.Name) != "" {
			l.diags = l.diags[:known] // its body is likely that of the other type
		}
		l.errorf(change.NameRange, "Nothing to override", "No %s is declared. %s", change.Address(), l.wrongName(change))
	}
}

// maxSuggestions keeps a large policy full of wrong names from taking quadratic time.
const maxSuggestions = 50

func setLayer(block *Block, layer int) {
	block.Layer = layer
	for _, attr := range block.Attrs {
		attr.Layer = layer
	}
	for _, nested := range block.Blocks {
		setLayer(nested, layer)
	}
}

// merge replaces attributes, merges nested blocks of the same name and inserts
// the rest. Replaced values stay reachable, for maps to be merged by key.
func (l *loader) merge(target, change *Block) {
	dropOutdated(target, change)
	for _, attr := range change.Attrs {
		attr.Replaced = target.Attr(attr.Name)
		if at := slices.Index(target.Attrs, attr.Replaced); at >= 0 {
			target.Attrs[at] = attr
		} else {
			target.Attrs = append(target.Attrs, attr)
		}
	}
	if len(change.Blocks) == 0 {
		return
	}
	present := make(map[blockKey]*Block, len(target.Blocks))
	for _, nested := range target.Blocks {
		present[blockKey{nested.Schema.Type, nested.Name}] = nested
	}
	for _, nested := range change.Blocks {
		existing := present[blockKey{nested.Schema.Type, nested.Name}]
		if existing == nil || nested.Schema.Adds {
			target.Blocks = slices.Insert(target.Blocks, l.position(target, nested), nested)
			continue
		}
		if before := takeBefore(nested); before != nil {
			l.errorf(before.NameRange, "Cannot move a block", "%s is already placed at %s, and an override cannot reorder it. Remove \"before\".",
				nested.Address(), Where(existing.DefRange))
		}
		l.merge(existing, nested)
	}
}

// dropOutdated removes the attributes that mean nothing once a change has made an
// executor or a check one of another kind.
func dropOutdated(target, change *Block) {
	drop := func(names ...string) {
		target.Attrs = slices.DeleteFunc(target.Attrs, func(attr *Attr) bool { return attr.Schema == nil || slices.Contains(names, attr.Name) })
	}
	switch isCheck := target.Schema == checkBlock; {
	case target.Schema == executorBlock && changes(target, change, "kind"), isCheck && changes(target, change, "use"):
		drop()
	case isCheck && target.Attr("run") != nil && change.Attr("use") != nil:
		drop("run", "env")
	case isCheck && target.Attr("use") != nil && change.Attr("run") != nil:
		drop("use")
	}
}

func changes(target, change *Block, name string) bool {
	was, now := target.Attr(name), change.Attr(name)
	if was == nil || now == nil {
		return false
	}
	old, _ := PlainString(was.Expr)
	replacement, _ := PlainString(now.Expr)
	return old != replacement
}

// position says where an override's new block goes among parent's blocks.
func (l *loader) position(parent, added *Block) int {
	before := takeBefore(added)
	if before == nil {
		return len(parent.Blocks)
	}
	blockType, name, _ := Reference(before.Expr)
	if at := slices.Index(parent.Blocks, parent.Find(blockType, name)); at >= 0 {
		return at
	}
	wayOut := "Remove it to add this block at the end."
	if len(l.diags) < maxSuggestions && len(parent.Blocks) > 0 {
		var addresses []string
		for _, sibling := range parent.Blocks {
			addresses = append(addresses, sibling.Address())
		}
		wayOut = Suggest(blockType+"."+name, addresses)
		if text, _ := PlainString(before.Expr); slices.Contains(addresses, text) {
			wayOut = "Write " + text + ", without quotes."
		}
	}
	l.errorf(before.Expr.Range(), "Unknown position", "\"before\" must refer to a block in %s. %s", parent.Address(), wayOut)
	return len(parent.Blocks)
}

func takeBefore(block *Block) *Attr {
	before := block.Attr(beforeAttr.Name)
	block.Attrs = slices.DeleteFunc(block.Attrs, func(attr *Attr) bool { return attr == before })
	return before
}

// refuseStrayBefore reports each `before` that no override has consumed.
func (l *loader) refuseStrayBefore(block *Block) {
	if before := block.Attr(beforeAttr.Name); before != nil && before.Schema != nil {
		l.errorf(before.NameRange, "Misplaced attribute",
			"\"before\" places a block that an override adds. Here, write the blocks in order, or use \"after\" between steps.")
	}
	for _, nested := range block.Blocks {
		l.refuseStrayBefore(nested)
	}
}

func overrideHeader(block *Block) string {
	if !block.Schema.Named {
		return fmt.Sprintf("override %q", block.Schema.Type)
	}
	return fmt.Sprintf("override %q %q", block.Schema.Type, block.Name)
}

func namesOf(blocks []*Block) []string {
	names := make([]string, len(blocks))
	for i, block := range blocks {
		names[i] = block.Name
	}
	return names
}
