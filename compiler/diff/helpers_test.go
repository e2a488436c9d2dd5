package diff_test

import (
	"maps"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/conductor/conductor/compiler"
	"github.com/conductor/conductor/compiler/diff"
	"github.com/conductor/conductor/lang"
	"github.com/conductor/conductor/stdlib"
)

// files is a policy's folder, in which every .hcl file is a root.
type files map[string]string

func (f files) compile() (*compiler.Plan, hcl.Diagnostics) {
	sources := &lang.Sources{Files: maps.Clone(f)}
	sources.Files[lang.InstalledFile] = "claude\n"
	roots := slices.DeleteFunc(slices.Sorted(maps.Keys(f)), func(name string) bool { return path.Ext(name) != ".hcl" })
	policy, diags := lang.Layers{}.Load(roots, sources)
	return compiler.Compile(policy, diags, stdlib.Catalog())
}

func (f files) plan(tb testing.TB) *compiler.Plan {
	tb.Helper()
	plan, diags := f.compile()
	if diags.HasErrors() {
		tb.Fatal(diags)
	}
	return plan
}

// gravest returns "" for no change.
func gravest(changes []diff.Change) diff.Direction {
	for _, direction := range diff.Directions() {
		if slices.ContainsFunc(changes, func(change diff.Change) bool { return change.Direction == direction }) {
			return direction
		}
	}
	return ""
}

// site is a block as it is written in one of the files.
type site struct {
	*hclsyntax.Block
	files files
	// path is such as "workflow.main/phase.build/step.vet", and types the same without the labels.
	path, types string
	schema      *lang.BlockSchema
}

func (f files) sites() (sites []site) {
	var visit func(parent site, body *hclsyntax.Body)
	visit = func(parent site, body *hclsyntax.Body) {
		for _, block := range body.Blocks {
			name := strings.Join(append([]string{block.Type}, block.Labels...), ".")
			found := site{block, f, path.Join(parent.path, name), path.Join(parent.types, block.Type), parent.schema.Block(block.Type)}
			sites = append(sites, found)
			visit(found, block.Body)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(f)) {
		if path.Ext(name) == ".hcl" {
			body, _ := lang.Parse(name, f[name])
			visit(site{schema: lang.Language}, body)
		}
	}
	return sites
}

func (s site) text(at hcl.Range) string { return s.files[at.Filename][at.Start.Byte:at.End.Byte] }

// get returns an attribute's expression, or "".
func (s site) get(name string) string {
	if attr := s.Body.Attributes[name]; attr != nil {
		return s.text(attr.Expr.Range())
	}
	return ""
}

// replace returns the files with other text in one place.
func (s site) replace(at hcl.Range, text string) files {
	edited, was := maps.Clone(s.files), s.files[at.Filename]
	edited[at.Filename] = was[:at.Start.Byte] + text + was[at.End.Byte:]
	return edited
}

func (s site) remove() files { return s.replace(s.Range(), "") }

// add puts text at the end of the block.
func (s site) add(text string) files {
	inside := s.text(hcl.RangeBetween(s.OpenBraceRange, s.CloseBraceRange))
	return s.replace(hcl.RangeBetween(s.OpenBraceRange, s.CloseBraceRange), "{\n"+inside[1:len(inside)-1]+"\n"+text+"\n}")
}

// set gives an attribute an expression or, for "", removes it.
func (s site) set(name, expression string) files {
	switch attr := s.Body.Attributes[name]; {
	case attr == nil:
		return s.add(name + " = " + expression)
	case expression == "":
		return s.replace(attr.SrcRange, "")
	default:
		return s.replace(attr.Expr.Range(), expression)
	}
}
