package results

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
)

// Project ties the places that runners name to the files of a repository.
type Project struct {
	files fs.FS
	// roots are the spellings of the worktree's own path.
	roots    []string
	byName   map[string][]string
	byFolder map[string][]string
	// goTests holds the test functions of each package that has been asked for.
	goTests map[string]map[string]token.Position
}

// NewProject describes the worktree at dir, which holds the given paths.
func NewProject(dir string, files fs.FS, paths []string) *Project {
	p := &Project{
		files: files, roots: []string{dir},
		byName: map[string][]string{}, byFolder: map[string][]string{}, goTests: map[string]map[string]token.Position{},
	}
	if resolved, err := filepath.EvalSymlinks(dir); err == nil {
		p.roots = append(p.roots, resolved)
	}
	for _, file := range slices.Compact(slices.Sorted(slices.Values(paths))) {
		p.byName[path.Base(file)] = append(p.byName[path.Base(file)], file)
		p.byFolder[path.Dir(file)] = append(p.byFolder[path.Dir(file)], file)
	}
	return p
}

// file returns the one file that a runner can mean, or "". The runner may have
// been started in a folder below the root.
func (p *Project) file(reported string) string {
	reported = strings.TrimPrefix(reported, "file://")
	for _, root := range p.roots {
		reported = strings.TrimPrefix(reported, root+"/")
	}
	reported = path.Clean(reported)
	var found []string
	for _, file := range p.byName[path.Base(reported)] {
		if file == reported {
			return file
		}
		if strings.HasSuffix(file, "/"+reported) {
			found = append(found, file)
		}
	}
	if len(found) != 1 {
		return ""
	}
	return found[0]
}

// pythonModule splits a dotted name into a file and the classes within it.
func (p *Project) pythonModule(dotted string) (file string, classes []string) {
	const mostParts = 32
	parts := strings.SplitN(dotted, ".", mostParts)
	for n := len(parts); n > 0; n-- {
		if file := p.file(strings.Join(parts[:n], "/") + ".py"); file != "" {
			return file, parts[n:]
		}
	}
	return "", nil
}

// GoFolder returns the folder of a Go package, or "".
func (p *Project) GoFolder(importPath string) (folder string) {
	longest := 0
	for _, manifest := range p.byName["go.mod"] {
		text, _ := fs.ReadFile(p.files, manifest) // an unreadable manifest declares nothing
		module := modfile.ModulePath(text)
		if rest, ok := strings.CutPrefix(importPath+"/", module+"/"); ok && len(module) > longest {
			if candidate := path.Join(path.Dir(manifest), rest); len(p.byFolder[candidate]) > 0 {
				folder, longest = candidate, len(module)
			}
		}
	}
	return folder
}

// goTest finds a test's function, which `go test` does not say.
func (p *Project) goTest(importPath, name string) token.Position {
	if known, ok := p.goTests[importPath]; ok {
		return known[name]
	}
	found, positions := map[string]token.Position{}, token.NewFileSet()
	for _, file := range p.byFolder[p.GoFolder(importPath)] {
		if !strings.HasSuffix(file, "_test.go") {
			continue
		}
		text, err := fs.ReadFile(p.files, file)
		if err != nil {
			continue
		}
		syntax, _ := parser.ParseFile(positions, file, text, parser.SkipObjectResolution) // what parsed is enough
		for _, declaration := range syntax.Decls {
			if function, ok := declaration.(*ast.FuncDecl); ok && function.Recv == nil {
				found[function.Name.Name] = positions.PositionFor(function.Pos(), false)
			}
		}
	}
	p.goTests[importPath] = found
	return found[name]
}
