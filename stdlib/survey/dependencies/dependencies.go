// Package dependencies checks that every import leads to a file, to the standard
// library or to a declared package.
package dependencies

import (
	"context"
	"fmt"
	"go/version"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/conductor/conductor/stdlib/survey"
	"github.com/conductor/conductor/stdlib/survey/build"
	"github.com/conductor/conductor/stdlib/survey/internal/imports"
	"github.com/conductor/conductor/stdlib/survey/internal/source"
)

// Domain is `dependencies`.
var Domain = survey.Domain{Name: "dependencies", Needs: needs, OtherNeeds: source.CoverageNeeds("dependencies"), Check: check}

var goTool = survey.Tool{Name: "go", Manual: "install Go from https://go.dev/dl/"}

func needs(project *survey.Project) []survey.Tool {
	if slices.ContainsFunc(project.Files, func(name string) bool { return path.Base(name) == "go.mod" }) {
		return []survey.Tool{goTool}
	}
	return nil
}

func check(ctx context.Context, project *survey.Project) survey.Result {
	return source.Survey(ctx, project, func(tree *source.Tree, report *source.Report) {
		if !report.CoverCode(tree) {
			return
		}
		graph := imports.Of(tree)
		advised := source.Set{}
		for _, fault := range graph.Faults {
			// One line in a manifest mends all the imports of a package.
			repeats := !fault.Certain && fault.Kind == imports.Undeclared && advised[fault.Message]
			advised[fault.Message] = advised[fault.Message] || fault.File.Role == source.Product
			if fault.Kind != imports.MissingAsset && !repeats {
				report.Add(fault.File, fault.Offset, fault.Certain, fault.Kind, fault.Message)
			}
		}
		if len(graph.Standard) > 0 {
			checkStandard(ctx, project, graph.Standard, report)
		}
		checkRust(build.Cargo(ctx, project), report)
		if needs(project) == nil && isMostlyGo(tree) {
			report.Unchecked("the Go files belong to no module", "run go mod init")
		}
	})
}

// checkRust passes on the compiler's errors for a missing import, path, crate or module.
func checkRust(compiled build.Compiled, report *source.Report) {
	compiled.Limit(report)
	for _, finding := range compiled.Findings {
		if code, _, _ := strings.Cut(finding.Message, ":"); slices.Contains([]string{"error[E0432]", "error[E0433]", "error[E0463]", "error[E0583]"}, code) {
			finding.Type = imports.Unresolved
			report.Findings = append(report.Findings, finding)
		}
	}
}

func isMostlyGo(tree *source.Tree) bool {
	lead := 0
	for _, file := range tree.Files {
		if file.Role == source.Product && file.Language == source.Go {
			lead++
		} else if file.Role == source.Product && file.IsCode() {
			lead--
		}
	}
	return lead > 0
}

// checkStandard asks the project's own Go, since each release adds packages.
func checkStandard(ctx context.Context, project *survey.Project, sites []imports.StandardSite, report *source.Report) {
	var printed strings.Builder
	err := project.RunTool(ctx, goTool, []string{"env", "GOVERSION", "GOROOT"}, nil, &printed, nil)
	installed, root, _ := strings.Cut(strings.TrimSpace(printed.String()), "\n")
	installed, _, _ = strings.Cut(installed, " ")
	library := filepath.Join(root, "src")
	if err == nil {
		_, err = os.Stat(filepath.Join(library, "fmt"))
	}
	if err != nil {
		report.Unchecked("imports of Go's standard library were not checked: "+err.Error(), goTool.Remedy()+", and see that `go env GOROOT` works in the project")
		return
	}
	exists := map[string]bool{}
	for _, site := range sites {
		if _, known := exists[site.Path]; !known {
			entries, _ := os.ReadDir(filepath.Join(library, filepath.FromSlash(path.Clean("/"+site.Path)))) // no folder, no package
			exists[site.Path] = slices.ContainsFunc(entries, func(entry os.DirEntry) bool { return strings.HasSuffix(entry.Name(), ".go") })
		}
		switch {
		case exists[site.Path]:
		case version.Compare(version.Lang(installed), version.Lang(site.Release)) < 0:
			report.Unchecked(fmt.Sprintf("%s needs %s, and its import %q is unknown to %s", site.File.Path, site.Release, site.Path, installed), "install "+site.Release)
		default:
			// A build constraint may keep the file for another release.
			constrained := strings.Contains(site.File.Text[:site.Offset], "//go:build ")
			report.Add(site.File, site.Offset, !constrained, imports.Unresolved, fmt.Sprintf("import %q: it is in neither the standard library nor a required module", site.Path))
		}
	}
}
