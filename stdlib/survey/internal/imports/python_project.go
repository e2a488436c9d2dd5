package imports

import (
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/conductor/conductor/lang/lazy"
	"github.com/conductor/conductor/stdlib/survey/internal/source"
)

// pythonProject is what the manifests in one folder say. Its sets hold names as they
// may be imported, in lower case.
type pythonProject struct {
	declared source.Set
	// brought holds what a lock file lists.
	brought source.Set
	// installed is nil without a virtual environment.
	installed source.Set
	// unexplained says that a requirement matches no import, and so may be imported by another name.
	unexplained bool
	hasManifest bool
}

var (
	// requirement matches a package's name at the start of a line, a string or a list item.
	requirement = lazy.Regexp(`(?m)(?:^[ \t]*(?:- )?|["']|#egg=)([A-Za-z0-9][\w.-]*)`)
	lockedName  = lazy.Regexp(`(?m)^(?:name = "| {8}")([\w.-]+)"`)
)

func (p *python) project(dir string) *pythonProject {
	if project := p.projects[dir]; project != nil {
		return project
	}
	project := &pythonProject{declared: source.Set{}, brought: source.Set{}}
	p.projects[dir] = project
	names := slices.Clone(p.tree.Children(dir))
	for _, name := range p.tree.Children(path.Join(dir, "requirements")) {
		names = append(names, "requirements/"+name)
	}
	for _, name := range names {
		file := p.tree.File(path.Join(dir, name))
		switch extension := path.Ext(name); {
		case file == nil:
		case name == "pyproject.toml":
			p.addPyproject(project, file)
		case extension == ".lock" && !slices.Contains([]string{"yarn.lock", "bun.lock", "Cargo.lock"}, name):
			data, _ := fs.ReadFile(p.tree.FS, file.Path) // one that cannot be read lists nothing
			for _, match := range lockedName().FindAllSubmatch(data, -1) {
				addImportNames(project.brought, string(match[1]))
			}
		case strings.Contains(name, "requirements") && (extension == ".txt" || extension == ".in"),
			slices.Contains([]string{"setup.py", "setup.cfg", "Pipfile", "tox.ini", "environment.yml", "environment.yaml", "pixi.toml"}, name):
			project.hasManifest = true
			for _, match := range requirement().FindAllStringSubmatch(file.Text, -1) {
				p.declare(project, match[1], name == "requirements.txt")
			}
		}
	}
	if project.hasManifest {
		p.addEnvironment(project, dir)
	}
	return project
}

func (p *python) addPyproject(project *pythonProject, file *source.File) {
	var document map[string]any
	if err := toml.Unmarshal([]byte(file.Text), &document); err != nil {
		offset := 0
		if located := (*toml.DecodeError)(nil); errors.As(err, &located) {
			line, _ := located.Position()
			offset = len(strings.Join(strings.SplitAfter(file.Text, "\n")[:line-1], ""))
		}
		p.graph.badManifest(file, offset)
	}
	project.hasManifest = true
	// Every tool has its own tables, whose names all speak of dependencies.
	var walk func(key string, value any, within bool)
	walk = func(key string, value any, within bool) {
		within = within || strings.Contains(key, "dep") || strings.Contains(key, "require")
		switch value := value.(type) {
		case string:
			if match := requirement().FindStringSubmatch(value); within && match != nil {
				p.declare(project, match[1], key == ".project.dependencies")
			}
		case []any:
			for _, item := range value {
				walk(key, item, within)
			}
		case map[string]any:
			for name, item := range value {
				if strings.HasSuffix(key, "dependencies") && !strings.HasPrefix(key, ".project") {
					p.declare(project, name, key == ".tool.poetry.dependencies")
				}
				walk(key+"."+name, item, within)
			}
		}
	}
	walk("", document, false)
}

func (p *python) declare(project *pythonProject, distribution string, atRunTime bool) {
	names := source.Set{}
	addImportNames(names, distribution)
	explained := false
	for name := range names {
		project.declared[name] = true
		explained = explained || p.imported[name] || pythonTools()[name]
	}
	for _, companion := range pythonCompanions()[normalName(distribution)] {
		addImportNames(project.declared, companion)
	}
	project.unexplained = project.unexplained || atRunTime && !explained && pythonImportNames()[normalName(distribution)] == nil
}

// addEnvironment learns from installed packages which names each supplies.
func (p *python) addEnvironment(project *pythonProject, dir string) {
	for _, pattern := range []string{".venv/lib/*", "venv/lib/*", ".venv/Lib", "venv/Lib"} {
		records, _ := fs.Glob(p.tree.FS, path.Join(dir, pattern, "site-packages/*.dist-info/RECORD")) // an odd folder name matches nothing
		for _, record := range records {
			if project.installed == nil {
				project.installed = source.Set{}
			}
			distribution, _, _ := strings.Cut(path.Base(path.Dir(record)), "-")
			declared := project.declared[normalName(distribution)]
			data, _ := fs.ReadFile(p.tree.FS, record) // one that cannot be read lists nothing
			for line := range strings.Lines(string(data)) {
				if end := strings.IndexAny(line, "/.,"); end > 0 {
					name := strings.ToLower(line[:end])
					project.installed[name] = true
					project.declared[name] = project.declared[name] || declared
				}
			}
		}
	}
}

// inProjects reports whether any project above a file passes a test.
func (p *python) inProjects(file *source.File, test func(*pythonProject) bool) bool {
	for dir := range source.Upward(file.Dir) {
		if test(p.project(dir)) {
			return true
		}
	}
	return false
}

func (p *python) declares(file *source.File, name string) bool {
	return p.inProjects(file, func(project *pythonProject) bool { return project.declared[strings.ToLower(name)] })
}

// mayInstall reports whether a requirement may supply a name that nothing accounts for.
func (p *python) mayInstall(file *source.File) bool {
	return p.inProjects(file, func(project *pythonProject) bool { return project.unexplained && project.installed == nil })
}

// mayBring reports whether there are requirements whose own requirements nothing lists.
func (p *python) mayBring(file *source.File) bool {
	return p.inProjects(file, func(project *pythonProject) bool {
		return len(project.declared) > 0 && len(project.brought) == 0 && project.installed == nil
	})
}

func (p *python) resolveInstalled(site Site, name string) {
	lower := strings.ToLower(name)
	switch {
	case p.declares(site.File, name) || pythonTools()[lower] && site.File.Role != source.Product:
	case strings.Contains(site.File.Text[:min(len(site.File.Text), 2000)], "# /// script"): // it declares its own
	case p.inProjects(site.File, func(project *pythonProject) bool { return project.brought[lower] || project.installed[lower] }):
		p.graph.fault(site, false, Undeclared, "package %q is not declared, and resolves only if something else installs it", name)
	default:
		p.graph.fault(site, !site.Deferred && !p.mayInstall(site.File) && !p.mayBring(site.File), Undeclared, "package %q is not in the project, the standard library or any declared requirement", name)
	}
}
