package deadcode

import (
	"fmt"
	"path"
	"strings"
	"sync"

	"github.com/conductor/conductor/stdlib/survey/internal/source"
)

// conventional holds the names of files and folders that frameworks and tools load by place.
var conventional = sync.OnceValue(func() source.Set {
	return source.SetOf(`__init__ __main__ actions admin api app apps asgi assets bin channels cli commands composables config content
controllers entry error functions handler handlers hooks index instrumentation jobs layout layouts loading locales main management manage
middleware models not-found page pages plugins proxy public root route routes seeds server service-worker settings setupTests
static sw tasks templates templatetags theme urls versions worker workers wsgi www`)
})

// isLoadedByPlace goes by the part of the file's path that lies beneath home.
func isLoadedByPlace(file *source.File, home string) bool {
	name := file.Name()
	if conventional()[source.Stem(name)] || strings.Count(name, ".") > 1 || strings.ContainsAny(name, "+[$") {
		return true
	}
	for part := range strings.SplitSeq(strings.TrimPrefix(file.Dir+"/", home+"/"), "/") {
		// These usually hold ordinary modules, and only a file of the name is special.
		ordinary := part == "hooks" || part == "models" || part == "config" || part == "main" ||
			file.Language == source.Python && (part == "app" || part == "api")
		if conventional()[part] && !ordinary || strings.Contains(part, "migrat") || strings.HasPrefix(part, ".") {
			return true
		}
	}
	return false
}

// orphans reports the files that nothing imports, and that no other file names.
func (s *search) orphans() {
	loaded, tested := source.Set{}, source.Set{}
	for _, file := range s.tree.Files {
		loaded[file.Dir] = loaded[file.Dir] || file.Loader && file.Role == source.Product
		tested[file.Dir] = tested[file.Dir] || file.Language == source.Go && (file.Role != source.Product || strings.Contains(file.Text, "//go:generate"))
	}
	// A suspect is a file, or the folder of a Go package.
	var suspects []*source.File
	named, seen := map[string]bool{}, source.Set{}
	for _, file := range s.tree.Files {
		if unit := unitOf(file); file.Role == source.Product && !s.graph.Used[unit] && !seen[unit] && s.needsImporter(file, loaded) {
			suspects, seen[unit], named[source.Stem(unit)] = append(suspects, file), true, false
		}
	}
	for _, file := range s.tree.Files {
		if len(suspects) == 0 || isProse(file) {
			continue
		}
		own := source.Stem(unitOf(file))
		for stem := range file.Stems() {
			if _, suspect := named[stem]; suspect && (stem != own || !seen[unitOf(file)]) {
				named[stem] = true
			}
		}
	}
	for _, file := range suspects {
		switch {
		case named[source.Stem(unitOf(file))]:
		case file.Language == source.Go:
			s.report.Add(file, 0, !tested[file.Dir], "orphan_file", fmt.Sprintf("nothing imports the internal package %s", file.Dir))
		default:
			s.report.Add(file, 0, false, "orphan_file", "nothing imports this file, or names it")
		}
	}
}

func unitOf(file *source.File) string {
	if file.Language == source.Go {
		return file.Dir
	}
	return file.Path
}

// needsImporter reports whether a file can be reached only by an import within the project.
func (s *search) needsImporter(file *source.File, loaded source.Set) bool {
	if file.Language == source.Go {
		return isInternal(file.Dir) && file.Package != "main" && len(file.Functions) > 0
	}
	if !file.IsCode() || strings.HasPrefix(file.Text, "#!") || loaded[file.Dir] || loaded[path.Dir(file.Dir)] {
		return false
	}
	if file.Language == source.Python {
		isScript := strings.Contains(file.Text, "__main__") || len(file.Functions) == 0 && !strings.Contains(file.Text, "\nclass ")
		return !isScript && !isLoadedByPlace(file, ".") && (!s.isPythonLibrary(file.Dir) || file.Name()[0] == '_')
	}
	manifest := s.graph.Package(file.Dir)
	if manifest == nil {
		return !isLoadedByPlace(file, ".")
	}
	// Without `exports`, or with a wildcard in it, any file of a library can be imported.
	open := manifest.IsLibrary() && (manifest.Exports == nil || strings.Contains(string(manifest.Exports), "*"))
	exports := strings.Contains(file.Text, "export") || file.Language == source.Component
	return exports && !open && !manifest.Declares("nuxt") && !isLoadedByPlace(file, manifest.Dir)
}
