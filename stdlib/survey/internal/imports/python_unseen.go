package imports

import (
	"path"
	"slices"
	"strings"

	"github.com/conductor/conductor/stdlib/survey/internal/source"
)

// mayExist reports whether a module that has no file may be built, or be made up by
// the nearest module above it.
func (p *python) mayExist(place string) bool {
	name := path.Base(place)
	for parent := range source.Upward(path.Dir(place)) {
		if file, ok := p.modules[parent]; file != nil && p.makesModules(file) {
			return true
		} else if ok {
			break
		}
	}
	return strings.Contains(name, "_pb2") || name == "_version" || p.isCompiled(place) ||
		p.tree.Unknowable(place+".py") || p.tree.Unknowable(place+"/__init__.py") || p.tree.Made(place+".*", place+"/*.py")
}

// isCompiled reports whether a module may come from source in another language.
func (p *python) isCompiled(place string) bool {
	for dir := range source.Upward(place) {
		for _, ending := range []string{".c", ".cc", ".cpp", ".pyx.in", ".py.in", "/Cargo.toml", "/CMakeLists.txt", "/meson.build"} {
			if p.tree.File(path.Clean(dir+ending)) != nil {
				return true
			}
		}
		if setup := p.tree.File(path.Join(dir, "setup.py")); setup != nil && strings.Contains(setup.Text, "ext_modules") {
			return true
		}
	}
	return false
}

func (p *python) wordsOf(file *source.File) source.Set {
	if p.names[file] == nil {
		p.names[file] = source.Set{}
		for _, word := range file.Words() {
			p.names[file][word] = true
		}
		p.names[file]["*"] = slices.ContainsFunc(file.Imports, func(i source.Import) bool { return slices.Contains(i.Names, "*") })
	}
	return p.names[file]
}

func (p *python) makesModules(file *source.File) bool {
	words := p.wordsOf(file)
	return file.Language != source.Python || words["__path__"] || words["meta_path"] || words["modules"] && words["sys"]
}

// mayDefine reports whether a module, which may be nil, may have a name. What a
// package imports from itself can only be a submodule.
func (p *python) mayDefine(file *source.File, name string, site Site) bool {
	if name == "*" || strings.HasPrefix(name, "__") {
		return true
	}
	if file == nil || file == site.File && file.Name() == "__init__.py" && !site.Deferred {
		return false
	}
	words := p.wordsOf(file)
	return words[name] || words["*"] || file.Reflective || file.Err != nil || words["__getattr__"] || words["locals"] || words["exec"] || words["vars"]
}
