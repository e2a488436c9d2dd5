// Package deadcode finds files and functions that nothing uses. Any mention of a name
// outside a comment counts as a use, so it misses some and invents few.
package deadcode

import (
	"context"
	"path"
	"strings"

	"github.com/conductor/conductor/stdlib/survey"
	"github.com/conductor/conductor/stdlib/survey/build"
	"github.com/conductor/conductor/stdlib/survey/internal/imports"
	"github.com/conductor/conductor/stdlib/survey/internal/source"
)

// Domain is `dead_code`.
var Domain = survey.Domain{Name: "dead_code", OtherNeeds: source.CoverageNeeds("dead_code"), Check: check}

type search struct {
	tree   *source.Tree
	graph  *imports.Graph
	report *source.Report
	// libraries caches isPythonLibrary by folder.
	libraries map[string]bool
}

func check(ctx context.Context, project *survey.Project) survey.Result {
	return source.Survey(ctx, project, func(tree *source.Tree, report *source.Report) {
		if report.CoverCode(tree) {
			s := search{tree, imports.Of(tree), report, map[string]bool{}}
			s.orphans()
			s.functions()
			s.rust(build.Cargo(ctx, project))
		}
	})
}

// rust passes on the compiler's warnings of what is never used. Only a function blocks,
// as in the other languages.
func (s *search) rust(compiled build.Compiled) {
	compiled.Limit(s.report)
	for _, warning := range compiled.Warnings {
		file := s.tree.File(warning.Path)
		if file != nil && (strings.Contains(warning.Message, " is never ") || strings.Contains(warning.Message, " are never ")) {
			s.report.Add(file, file.Offset(warning.Line), strings.HasPrefix(warning.Message, "function ") && !file.NewlyGenerated, "unused_code", warning.Message)
		}
	}
}

// isPythonLibrary reports whether a folder belongs to a project that is built for others to import.
func (s *search) isPythonLibrary(dir string) bool {
	library, known := s.libraries[dir]
	if !known {
		manifest := s.tree.File(path.Join(dir, "pyproject.toml"))
		library = s.tree.Has(path.Join(dir, "setup.py")) ||
			manifest != nil && (strings.Contains(manifest.Text, "[build-system]") || strings.Contains(manifest.Text, "classifiers")) ||
			dir != "." && s.isPythonLibrary(path.Dir(dir))
		s.libraries[dir] = library
	}
	return library
}

// isProse reports whether a file can only tell of code, and not use it.
func isProse(file *source.File) bool {
	return file.Language == source.Markdown && !strings.HasSuffix(file.Path, ".mdx") && !strings.Contains(file.Text, "<script")
}

func isInternal(dir string) bool { return strings.Contains("/"+dir+"/", "/internal/") }
