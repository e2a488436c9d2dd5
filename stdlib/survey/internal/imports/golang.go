package imports

import (
	"errors"
	"path"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/conductor/conductor/stdlib/survey/internal/source"
)

type goModule struct {
	dir, path, release string
	requires           source.Set
	// workspace is the folder of the go.work that uses the module, if one does.
	workspace string
}

type goModules struct {
	tree  *source.Tree
	graph *Graph
	// byDir holds nil for a go.mod that cannot be parsed.
	byDir  map[string]*goModule
	byPath map[string][]*goModule
	// workspaces holds the modules that each go.work uses, and all that they require.
	workspaces map[string]source.Set
	packages   source.Set
}

func newGoModules(tree *source.Tree, graph *Graph) *goModules {
	m := &goModules{tree, graph, map[string]*goModule{}, map[string][]*goModule{}, map[string]source.Set{}, source.Set{}}
	var workspaces []*source.File
	for _, file := range tree.Files {
		switch {
		case file.Language == source.Go:
			m.packages[file.Dir] = true
		case file.Name() == "go.mod":
			m.addModule(file)
		case file.Name() == "go.work":
			workspaces = append(workspaces, file)
		}
	}
	for _, file := range workspaces {
		m.addWorkspace(file)
	}
	return m
}

func (m *goModules) addModule(file *source.File) {
	m.byDir[file.Dir] = nil
	parsed, err := modfile.ParseLax(file.Path, []byte(file.Text), nil)
	if list := (modfile.ErrorList{}); errors.As(err, &list) {
		m.graph.badManifest(file, list[0].Pos.Byte)
	}
	if err != nil || parsed.Module == nil {
		return
	}
	module := &goModule{dir: file.Dir, path: parsed.Module.Mod.Path, requires: source.Set{}}
	if parsed.Go != nil {
		module.release = "go" + parsed.Go.Version
	}
	for _, required := range parsed.Require {
		module.requires[required.Mod.Path] = true
	}
	m.byDir[file.Dir] = module
	m.byPath[module.path] = append(m.byPath[module.path], module)
}

func (m *goModules) addWorkspace(file *source.File) {
	parsed, err := modfile.ParseWork(file.Path, []byte(file.Text), nil)
	if err != nil {
		return // a newer directive, or a fault that the build reports
	}
	visible := source.Set{}
	m.workspaces[file.Dir] = visible
	for _, use := range parsed.Use {
		if module := m.byDir[path.Join(file.Dir, use.Path)]; module != nil {
			module.workspace, visible[module.path] = file.Dir, true
			for required := range module.requires {
				visible[required] = true
			}
		}
	}
}

func (m *goModules) enclosing(dir string) *goModule {
	for dir := range source.Upward(dir) {
		if module, ok := m.byDir[dir]; ok {
			return module
		}
	}
	return nil
}

func (m *goModules) resolve(site Site) {
	own := m.enclosing(site.File.Dir)
	if own == nil || site.Path == "C" {
		return
	}
	supplied, missing := false, ""
	for prefix := range source.Upward(site.Path) {
		for _, module := range m.byPath[prefix] {
			dir := path.Join(module.dir, strings.TrimPrefix(site.Path, prefix))
			if dir != site.File.Dir {
				m.graph.Used[dir] = true
			}
			if module != own && (own.workspace == "" || module.workspace != own.workspace) {
				continue
			}
			if missing = dir; m.packages[dir] && m.enclosing(dir) == module || m.mayBeGenerated(dir) {
				return
			}
		}
		// A parent module that is required does not hold this one's packages.
		supplied = supplied || missing == "" && (own.requires[prefix] || m.workspaces[own.workspace][prefix])
	}
	first, _, _ := strings.Cut(site.Path, "/")
	switch {
	case supplied:
	case missing != "" && !m.packages[missing]:
		m.graph.fault(site, true, Unresolved, "import %q: there are no Go files in %s", site.Path, missing)
	case !strings.Contains(first, ".") && site.File.Role != source.Foreign:
		m.graph.Standard = append(m.graph.Standard, StandardSite{site, own.release})
	default:
		m.graph.fault(site, true, Undeclared, "import %q: %s requires no module that provides it", site.Path, path.Join(own.dir, "go.mod"))
	}
}

func (m *goModules) mayBeGenerated(dir string) bool {
	if m.packages[dir] {
		return false
	}
	if m.tree.Made(path.Join(dir, "*.go")) {
		return true
	}
	for _, name := range []string{"x.go", "x.pb.go", "x_gen.go", "x.gen.go", "x_templ.go", "zz_generated.go"} {
		if m.tree.Unknowable(path.Join(dir, name)) {
			return true
		}
	}
	return false
}
