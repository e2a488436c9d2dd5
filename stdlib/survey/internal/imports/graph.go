// Package imports resolves a project's imports against its files and manifests.
package imports

import (
	"fmt"
	"slices"

	"github.com/conductor/conductor/stdlib/survey/internal/source"
)

// Graph is what a tree's imports lead to.
type Graph struct {
	// Used holds the files, and the folders of the Go packages, that another imports.
	Used   source.Set
	Faults []Fault
	// Assets counts the imports of pictures, fonts and style sheets.
	Assets int
	// Standard holds the Go imports that only the standard library can supply.
	Standard []StandardSite

	scripts *scripts
}

// Site is an import in its file.
type Site struct {
	File *source.File
	source.Import
}

// StandardSite is an import from Go's standard library.
type StandardSite struct {
	Site
	// Release is the oldest Go that the importing module allows, such as go1.22.
	Release string
}

// Fault is an import that leads nowhere, or a manifest that cannot be read.
type Fault struct {
	Site
	// Certain is false where a tool or an installed package may supply it.
	Certain       bool
	Kind, Message string
}

// The kinds of fault.
const (
	Unresolved  = "unresolved_import"
	Undeclared  = "undeclared_package"
	BadManifest = "bad_manifest"
	// MissingAsset is an import of a picture, font or style sheet.
	MissingAsset = "missing_asset"
)

// Of returns the tree's graph, which the first caller builds.
func Of(tree *source.Tree) *Graph { return source.Derived(tree, build) }

func build(tree *source.Tree) *Graph {
	graph := &Graph{Used: source.Set{}}
	graph.scripts = newScripts(tree, graph)
	modules, python := newGoModules(tree, graph), newPython(tree, graph)
	for _, file := range tree.Files {
		for _, imported := range file.Imports {
			switch site := (Site{file, imported}); file.Language {
			case source.Go:
				modules.resolve(site)
			case source.Python:
				python.resolve(site)
			default:
				graph.scripts.resolve(site)
			}
		}
	}
	graph.Faults = slices.DeleteFunc(graph.Faults, func(fault Fault) bool { return graph.scripts.quoted[fault.File.Path] })
	return graph
}

// fault records nothing for an import whose failure the code expects.
func (g *Graph) fault(site Site, certain bool, kind, format string, args ...any) {
	if !site.Optional && site.File.Role != source.Foreign {
		g.Faults = append(g.Faults, Fault{site, certain, kind, fmt.Sprintf(format, args...)})
	}
}

func (g *Graph) badManifest(file *source.File, offset int) {
	g.fault(Site{file, source.Import{Offset: offset}}, true, BadManifest, "%s cannot be parsed", file.Name())
}
