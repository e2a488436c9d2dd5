package imports

import (
	"path"
	"slices"
	"strings"

	"github.com/conductor/conductor/stdlib/survey/internal/source"
)

// scripts resolves JavaScript and TypeScript. It accepts whatever Node, tsc or a
// bundler would, since it cannot know which of them reads a file.
type scripts struct {
	tree  *source.Tree
	graph *Graph
	// These go by folder.
	packages map[string]*Package
	settings map[string][]*compilerSettings
	aliases  map[string]source.Set
	locked   map[string]source.Set

	// workspace holds the names of the tree's own packages.
	workspace source.Set
	// ambient holds the modules that `declare module` names.
	ambient source.Set
	builtin source.Set
	// quoted holds the files that are imported as text, whose own imports resolve elsewhere.
	quoted source.Set
	// modules maps a path, with or without its extensions, to the files that it may mean.
	modules map[string][]string
}

func newScripts(tree *source.Tree, graph *Graph) *scripts {
	s := &scripts{
		tree: tree, graph: graph, packages: map[string]*Package{}, settings: map[string][]*compilerSettings{},
		aliases: map[string]source.Set{}, locked: map[string]source.Set{},
		workspace: source.Set{}, ambient: source.Set{}, quoted: source.Set{}, builtin: source.SetOf(nodeModules), modules: map[string][]string{},
	}
	for _, file := range tree.Files {
		s.addModule(file)
		switch name := file.Name(); {
		case name == "package.json":
			s.addPackage(file)
		case strings.HasSuffix(name, ".json") && (strings.HasPrefix(name, "tsconfig") || strings.HasPrefix(name, "jsconfig")):
			settings := &compilerSettings{}
			s.readSettings(file.Path, settings, source.Set{})
			s.settings[file.Dir] = append(s.settings[file.Dir], settings)
		}
		s.addAliases(file)
	}
	return s
}

// addModule lets a.ios.js and a.d.ts stand for `a`, and b/index.js for `b`.
func (s *scripts) addModule(file *source.File) {
	if file.Language == source.Go || file.Language == source.Python {
		return
	}
	name := file.Path
	s.modules[name] = append(s.modules[name], name)
	if file.Language == source.Media || file.Language == source.Markdown || file.Language == source.Style || file.Language == source.HTML {
		return
	}
	for extension := path.Ext(name); extension != "" && extension != path.Base(name); extension = path.Ext(name) {
		name = strings.TrimSuffix(name, extension)
		s.modules[name] = append(s.modules[name], file.Path)
		if !slices.Contains([]string{".d", ".ios", ".android", ".native", ".web"}, path.Ext(name)) {
			break
		}
	}
	if path.Base(name) == "index" || file.Name() == "package.json" {
		s.modules[file.Dir] = append(s.modules[file.Dir], file.Path)
	}
}

// use marks the files that a place means, and reports whether there are any.
func (s *scripts) use(place string) bool {
	files := s.modules[place]
	if extension := path.Ext(place); slices.Contains([]string{".js", ".jsx", ".mjs", ".cjs", ".ts"}, extension) {
		// TypeScript's imports name the file that it will emit.
		for _, name := range s.modules[strings.TrimSuffix(place, extension)] {
			if path.Ext(name) != ".js" && path.Ext(name) != ".json" && path.Dir(name) == path.Dir(place) {
				files = append(slices.Clip(files), name)
			}
		}
	}
	for _, name := range files {
		s.graph.Used[name] = true
	}
	return len(files) > 0
}

func (s *scripts) mayBeBuilt(place string) bool {
	return slices.ContainsFunc([]string{"", ".js", ".ts", ".json", "/index.js"}, func(ending string) bool { return s.tree.Unknowable(place + ending) }) ||
		s.tree.Made(place+".*", place+"/index.*", strings.TrimSuffix(place, ".js")+".ts*") ||
		slices.ContainsFunc(strings.Split(place, "/"), func(part string) bool {
			return slices.Contains([]string{"node_modules", "dist", "generated", "__generated__", "_generated", "+types", "$types"}, source.Stem(part))
		})
}

func (s *scripts) resolve(site Site) {
	// A bundler's loaders come before the path, and its options after.
	specifier, options, _ := strings.Cut(site.Path[strings.LastIndexByte(site.Path, '!')+1:], "?")
	if options == "raw" || strings.Contains(site.Path, "raw-loader") {
		s.quoted[path.Join(site.File.Dir, specifier)] = true
	}
	if cut := strings.LastIndexByte(specifier, '#'); cut > 0 {
		specifier = specifier[:cut]
	}
	if isAsset(specifier) && site.File.Role != source.Foreign {
		s.graph.Assets++
	}
	switch first, _, _ := strings.Cut(specifier, "/"); {
	case first == "" || strings.ContainsAny(specifier, ":\\{<") || strings.Contains(site.Path, "!") && first != "." && first != "..":
	case first == "." || first == "..":
		if place := path.Join(site.File.Dir, specifier); !s.use(place) && !s.mayBeBuilt(place) {
			s.missing(site, specifier, !s.mergesFolders(site.File.Dir))
		}
	default:
		s.resolveBare(site, specifier)
	}
}

func (s *scripts) missing(site Site, specifier string, certain bool) {
	kind := Unresolved
	if isAsset(specifier) {
		kind = MissingAsset
	}
	if !s.ambient[specifier] {
		s.graph.fault(site, certain, kind, "import %q: there is no such file", site.Path)
	}
}

func (s *scripts) mergesFolders(dir string) bool {
	for dir := range source.Upward(dir) {
		if slices.ContainsFunc(s.settings[dir], func(c *compilerSettings) bool { return c.merged }) {
			return true
		}
	}
	return false
}

func (s *scripts) resolveBare(site Site, specifier string) {
	found, claimed := false, false
	for dir := range source.Upward(site.File.Dir) {
		for _, settings := range s.settings[dir] {
			places, claims := settings.candidates(specifier)
			claimed = claimed || claims
			for _, place := range places {
				found = s.use(place) || found || claims && s.mayBeBuilt(place)
			}
		}
	}
	if name := packageName(specifier); found || s.builtin[name] || s.declared(site.File.Dir, name) {
		return
	}
	if claimed && !s.workspace[packageName(specifier)] {
		s.missing(site, specifier, true)
	} else {
		s.undeclared(site, specifier)
	}
}

func isAsset(specifier string) bool {
	return source.IsMedia(specifier) || slices.Contains([]string{".css", ".scss", ".less"}, path.Ext(specifier))
}
