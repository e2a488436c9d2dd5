package imports

import (
	"path"
	"slices"
	"strings"

	"github.com/conductor/conductor/stdlib/survey/internal/source"
)

type python struct {
	tree     *source.Tree
	graph    *Graph
	standard source.Set
	// modules maps a module's path, less any extension, to its file: for a package its
	// __init__.py, and nil for a folder without one.
	modules map[string]*source.File
	// roots maps a name to the folders from which it could be imported at the top level.
	roots map[string][]string
	// imported holds the top-level name of every absolute import.
	imported source.Set
	names    map[*source.File]source.Set
	projects map[string]*pythonProject
}

func newPython(tree *source.Tree, graph *Graph) *python {
	p := &python{
		tree, graph, source.SetOf(pythonStandard),
		map[string]*source.File{},
		map[string][]string{},
		source.Set{},
		map[*source.File]source.Set{},
		map[string]*pythonProject{},
	}
	for _, file := range tree.Files {
		if file.Language != source.Python && !slices.Contains([]string{".pyi", ".pyx", ".so", ".pyd"}, path.Ext(file.Path)) {
			continue
		}
		module := path.Join(file.Dir, source.Stem(file.Path))
		if path.Base(module) == "__init__" {
			module = file.Dir
		}
		for name := range source.Upward(module) {
			if _, known := p.modules[name]; known {
				break
			}
			p.modules[name] = nil
			if parent := path.Dir(name); !p.isPackage(parent) || parent == "." || path.Base(parent) == "src" {
				p.roots[path.Base(name)] = append(p.roots[path.Base(name)], parent)
			}
		}
		if p.modules[module] == nil {
			p.modules[module] = file
		}
		for _, imported := range file.Imports {
			first, _, _ := strings.Cut(imported.Path, ".")
			p.imported[first] = true
		}
	}
	return p
}

func (p *python) isPackage(dir string) bool { return p.tree.File(path.Join(dir, "__init__.py")) != nil }

// maxRoots bounds the far-off folders that are tried for one import.
const maxRoots = 20

func (p *python) resolve(site Site) {
	dotted := strings.TrimLeft(site.Path, ".")
	relative := strings.ReplaceAll(dotted, ".", "/")
	if dots := len(site.Path) - len(dotted); dots > 0 {
		if place := path.Join(site.File.Dir, strings.Repeat("../", dots-1), relative); !p.use(site, place, true) && !p.mayExist(place) {
			p.graph.fault(site, true, Unresolved, "import %q: there is no such module", site.Path)
		}
		return
	}
	first, _, _ := strings.Cut(dotted, ".")
	// The search path is not known. Folders above the file are likely on it, and any other may be.
	var near []string
	for dir := range source.Upward(site.File.Dir) {
		near = append(near, dir, path.Join(dir, "src"))
	}
	near = slices.DeleteFunc(near, func(root string) bool {
		_, ok := p.modules[path.Join(root, first)]
		return !ok
	})
	roots := slices.Concat(near, p.roots[first][:min(len(p.roots[first]), maxRoots)])
	isExternal := p.standard[first] || len(roots) > 0 && p.declares(site.File, first)
	for _, root := range roots {
		if p.use(site, path.Join(root, relative), !isExternal && len(p.roots[first]) == 1 && p.roots[first][0] == root) {
			return
		}
	}
	switch {
	case isExternal || strings.HasPrefix(first, "_"):
	case len(near) > 0 && (p.isPackage(path.Join(near[0], first)) || !p.mayInstall(site.File)):
		if !slices.ContainsFunc(roots, func(root string) bool { return p.mayExist(path.Join(root, relative)) }) {
			p.graph.fault(site, true, Unresolved, "import %q: there is no such module", site.Path)
		}
	case len(near) > 0:
		p.graph.fault(site, false, Unresolved, "import %q: the project has no such module", site.Path)
	case !p.tree.Unknowable(path.Join(site.File.Dir, first+".py")) && !p.tree.Unknowable(first+".py"):
		p.resolveInstalled(site, first)
	}
}

// use marks the module at a place, and reports whether there is one. If it is surely
// the one meant, the names that are taken from it are checked too.
func (p *python) use(site Site, place string, surely bool) bool {
	file, ok := p.modules[place]
	if !ok {
		return false
	}
	if file != nil {
		p.graph.Used[file.Path] = true
	}
	for _, name := range site.Names {
		inner := path.Join(place, name)
		if module, ok := p.modules[inner]; module != nil {
			p.graph.Used[module.Path] = true
		} else if !ok && surely && !p.mayDefine(file, name, site) && !p.mayExist(inner) {
			p.graph.fault(site, file != nil, Unresolved, "import %q: the module has no %q", site.Path, name)
		}
	}
	return true
}
