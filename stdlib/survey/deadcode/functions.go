package deadcode

import (
	"fmt"
	"slices"
	"strings"

	"github.com/conductor/conductor/stdlib/survey/internal/source"
)

// candidate is a function that only the project can call.
type candidate struct {
	file *source.File
	source.Function
	// scope is the file or folder from which it can be called, or empty for anywhere.
	scope string
}

func (s *search) functions() {
	var candidates []candidate
	// mentions counts by name, and then by scope.
	mentions := map[string]map[string]int{}
	for _, file := range s.tree.Files {
		for _, function := range file.Functions {
			if scope, ok := s.scopeOf(file, function); ok && file.Role != source.Foreign && !file.NewlyGenerated {
				candidates = append(candidates, candidate{file, function, scope})
				if mentions[function.Name] == nil {
					mentions[function.Name] = map[string]int{}
				}
				mentions[function.Name][scope] = 0
			}
		}
	}
	for _, file := range s.tree.Files {
		if len(candidates) == 0 || isProse(file) {
			continue
		}
		for offset, word := range file.Words() {
			// Go's assembly puts a middle dot before a function's name.
			if scopes := mentions[strings.TrimPrefix(word, "·")]; scopes != nil {
				count(scopes, "", file.Dir)
				if before := file.Text[:offset]; !strings.HasSuffix(before, ".") || strings.HasSuffix(before, "...") {
					count(scopes, file.Path)
				}
			}
		}
	}
	for _, c := range candidates {
		if mentions[c.Name][c.scope] == 1 {
			// A framework may call what is exported, by a name that the project never spells.
			s.report.Add(c.file, c.Offset, !c.Exported && !isServed(c.file), "unused_function", fmt.Sprintf("function %s is never used", c.Name))
		}
	}
}

// isServed reports whether a script lies where copies of libraries do, which cannot be
// told from the project's own.
func isServed(file *source.File) bool {
	return file.Language == source.Script && slices.ContainsFunc(strings.Split(file.Dir, "/"), func(folder string) bool {
		return folder == "static" || folder == "public" || folder == "assets"
	})
}

func count(mentions map[string]int, scopes ...string) {
	for _, scope := range scopes {
		if _, ok := mentions[scope]; ok {
			mentions[scope]++
		}
	}
}

// scopeOf is false for an entry point, and for a part of a library's API.
func (s *search) scopeOf(file *source.File, function source.Function) (scope string, ok bool) {
	imported := s.graph.Used[file.Path] && file.Role == source.Product
	switch name := function.Name; {
	case file.Language == source.Go && !function.Exported:
		return file.Dir, name != "main" && name != "init" && name[0] != '_'
	case file.Language == source.Go:
		return "", file.Role == source.Product && (file.Package == "main" || isInternal(file.Dir))
	case file.Language == source.Python && !function.Exported:
		return "", name != "_" && !file.Reflective
	case file.Language == source.Python:
		return "", imported && !s.isPythonLibrary(file.Dir) && !file.Reflective
	case !function.Exported:
		return file.Path, name[0] != '_' && !strings.Contains(file.Name(), ".d.")
	}
	manifest := s.graph.Package(file.Dir)
	return "", imported && manifest != nil && !manifest.IsLibrary() && !isLoadedByPlace(file, manifest.Dir)
}
