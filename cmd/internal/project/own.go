package project

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/conductor/conductor/lang"
)

// OwnFiles lists the paths of the policy's roots and tests, and of what they import from its own
// folder or repository. It fetches nothing, and passes over imports that are wrong.
func (l Location) OwnFiles() (paths []string) {
	files := resolver{dir: l.Dir}
	tests, _ := l.TestFiles()
	names := slices.Concat(l.Roots, slices.DeleteFunc(tests, func(name string) bool { return !lang.OnDisk(name) }))
	seen := map[string]bool{}
	for i := 0; i < len(names) && len(paths) < lang.MaxFiles; i++ {
		file := resolve(l.Dir, names[i])
		if seen[file] {
			continue
		}
		seen[file], paths = true, append(paths, file)
		data, _ := files.ReadFile(file)
		text, _ := lang.DecodeText(data)
		body, _ := lang.Parse(file, text)
		if body == nil {
			continue
		}
		for _, block := range body.Blocks {
			if block.Type != "import" || len(block.Labels) == 0 || !lang.OnDisk(block.Labels[0]) {
				continue
			}
			target := resolve(filepath.Dir(file), block.Labels[0])
			if Within(l.Dir, target) || Within(enclosing(l.Dir), target) {
				imported, _ := FilesAt(target)
				names = append(names, imported...)
			}
		}
	}
	return paths
}

// FilesAt lists a file, or the .hcl files of a folder.
func FilesAt(target string) ([]string, error) {
	if info, err := os.Stat(target); err != nil {
		return nil, err
	} else if !info.IsDir() {
		return []string{target}, nil
	}
	names, err := filesIn(nil, target, func(name string) bool { return isPolicyFile(name) || isTestFile(name) })
	if err == nil && len(names) == 0 {
		err = fmt.Errorf("%s has no .hcl files", target)
	}
	for i, name := range names {
		names[i] = filepath.Join(target, name)
	}
	return names, err
}

// Within reports whether a path is in a folder or beneath it.
func Within(dir, target string) bool {
	relative, err := filepath.Rel(dir, target)
	return err == nil && filepath.IsLocal(relative)
}

// IsRoot reports whether a file of this name is one that a project's policy starts from.
func IsRoot(name string) bool {
	return name == lang.MainFile || strings.HasSuffix(name, "."+lang.MainFile)
}
