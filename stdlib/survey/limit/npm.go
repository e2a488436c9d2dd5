package limit

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/conductor/conductor/stdlib/survey"
)

// npmPackage is a package.json, or an entry of package-lock.json.
type npmPackage struct {
	Dependencies, OptionalDependencies map[string]string
	// License is a string, or in old packages an object; Licenses is a choice of those.
	License, Licenses json.RawMessage
	Dev, Link         bool
}

func (n npmPackage) licence(dir string) string {
	var text string
	var choice []struct{ Type string }
	if json.Unmarshal(n.License, &text) != nil {
		list := cmp.Or(string(n.Licenses), string(n.License))
		if !strings.HasPrefix(list, "[") {
			list = "[" + list + "]"
		}
		_ = json.Unmarshal([]byte(list), &choice) // anything else declares nothing
		var types []string
		for _, one := range choice {
			types = append(types, one.Type)
		}
		text = strings.Join(types, " OR ")
	}
	if licence := declared(text); licence != "" {
		return licence
	}
	return inFolder(dir)
}

func readPackage(dir string) (manifest npmPackage, err error) {
	text, err := readText(os.DirFS(dir), "package.json")
	if err == nil {
		err = json.Unmarshal([]byte(text), &manifest)
	}
	return manifest, err
}

// npmDependencies leaves out those for development. npm's lock file has the licences,
// so with one nothing need be installed.
func npmDependencies(_ context.Context, p *survey.Project, file string) (dependencies []dependency, err error) {
	for folder := path.Dir(file); ; folder = path.Dir(folder) {
		var lock struct{ Packages map[string]npmPackage }
		lockFile := path.Join(folder, "package-lock.json")
		if text, err := readText(p.FS, lockFile); err == nil && p.Has(lockFile) && json.Unmarshal([]byte(text), &lock) == nil {
			place, _ := filepath.Rel(folder, path.Dir(file))
			if entry, covered := lock.Packages[strings.TrimSuffix(filepath.ToSlash(place), ".")]; covered {
				// A lock file that lags behind the manifest would hide what was added.
				manifest, err := readPackage(filepath.Join(p.Dir, path.Dir(file)))
				if err != nil || !maps.Equal(manifest.Dependencies, entry.Dependencies) {
					break
				} else if place != "." { // the workspace's root answers for it
					return nil, nil
				}
				return locked(lock.Packages, filepath.Join(p.Dir, folder), file), nil
			}
		}
		if folder == "." {
			break
		}
	}
	return installedPackages(p, file)
}

func locked(packages map[string]npmPackage, dir, file string) (dependencies []dependency) {
	const modules = "node_modules/"
	for _, place := range slices.Sorted(maps.Keys(packages)) {
		entry, at := packages[place], strings.LastIndex(place, modules)
		if at < 0 || entry.Dev || entry.Link || !filepath.IsLocal(place) {
			continue
		}
		if installed, err := readPackage(filepath.Join(dir, place)); entry.License == nil && err == nil {
			entry = installed
		}
		dependencies = append(dependencies, dependency{place[at+len(modules):], entry.licence(filepath.Join(dir, place)), file})
	}
	return dependencies
}

// installedPackages follows dependencies as Node does, which suits any package manager
// that fills node_modules.
func installedPackages(p *survey.Project, file string) (dependencies []dependency, err error) {
	start := filepath.Join(p.Dir, path.Dir(file))
	own, err := readPackage(start)
	if err != nil {
		return nil, err
	}
	var missing []string
	seen := map[string]bool{}
	var follow func(dir string, manifest npmPackage)
	follow = func(from string, manifest npmPackage) {
		for _, name := range slices.Concat(slices.Sorted(maps.Keys(manifest.Dependencies)), slices.Sorted(maps.Keys(manifest.OptionalDependencies))) {
			dir, installed, found := resolve(p.Dir, from, name)
			if _, optional := manifest.OptionalDependencies[name]; !found && !optional {
				missing = append(missing, name)
			}
			if found && !seen[dir] && strings.Contains(dir, "node_modules") { // anything else is a workspace, with a manifest of its own
				seen[dir], dependencies = true, append(dependencies, dependency{name, installed.licence(dir), file})
				follow(dir, installed)
			}
		}
	}
	follow(start, own)
	return dependencies, notInstalled(missing)
}

func resolve(root, from, name string) (dir string, manifest npmPackage, found bool) {
	for ; filepath.IsLocal(name); from = filepath.Dir(from) {
		if dir, err := filepath.EvalSymlinks(filepath.Join(from, "node_modules", name)); err == nil {
			manifest, err = readPackage(dir)
			return dir, manifest, err == nil
		} else if from == root || from == filepath.Dir(from) {
			break
		}
	}
	return "", manifest, false
}
