package imports

import (
	"encoding/json"
	"errors"
	"path"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/conductor/conductor/stdlib/survey/internal/source"
)

// Package is a package.json.
type Package struct {
	Dir string `json:"-"`

	Name                 string
	Private              bool
	Main, Module         string
	Exports              json.RawMessage
	Imports              map[string]json.RawMessage
	Dependencies         map[string]string
	DevDependencies      map[string]string
	PeerDependencies     map[string]string
	OptionalDependencies map[string]string
	PeerDependenciesMeta map[string]json.RawMessage

	broken bool
}

// IsLibrary reports whether other packages may import from this one.
func (p *Package) IsLibrary() bool {
	return p.Exports != nil || p.Module != "" || !p.Private && p.Main != ""
}

// Declares reports whether the package depends on another, in any way.
func (p *Package) Declares(name string) bool {
	for _, list := range []map[string]string{p.Dependencies, p.DevDependencies, p.PeerDependencies, p.OptionalDependencies} {
		if _, ok := list[name]; ok {
			return true
		}
	}
	return p.PeerDependenciesMeta[name] != nil
}

// Package returns the package.json nearest above a folder, or nil.
func (g *Graph) Package(dir string) *Package {
	for dir := range source.Upward(dir) {
		if found := g.scripts.packages[dir]; found != nil {
			return found
		}
	}
	return nil
}

func (s *scripts) addPackage(file *source.File) {
	manifest := &Package{Dir: file.Dir}
	// A field of an unexpected type is passed over, as package managers do.
	if syntax := (*json.SyntaxError)(nil); errors.As(json.Unmarshal([]byte(file.Text), manifest), &syntax) {
		manifest.broken = true
		if !strings.Contains(file.Text, "{{") && !strings.Contains(file.Text, "<%") {
			s.graph.badManifest(file, int(syntax.Offset)-1)
		}
	}
	s.packages[file.Dir] = manifest
	s.workspace[manifest.Name] = true
	// Subpath imports resolve as `paths` do.
	subpaths := &compilerSettings{paths: map[string][]string{}, pathsDir: file.Dir}
	for pattern, value := range manifest.Imports {
		subpaths.paths[pattern] = targetsOf(value)
	}
	s.settings[file.Dir] = append(s.settings[file.Dir], subpaths)
}

// targetsOf returns a subpath's targets under every condition.
func targetsOf(value json.RawMessage) (targets []string) {
	var target string
	if json.Unmarshal(value, &target) == nil && strings.HasPrefix(target, "./") {
		return []string{target}
	}
	var conditions map[string]json.RawMessage
	if json.Unmarshal(value, &conditions) != nil {
		return []string{"node_modules"} // another package, or a list of fallbacks
	}
	for _, inner := range conditions {
		targets = append(targets, targetsOf(inner)...)
	}
	return targets
}

// compilerSettings is what a tsconfig.json or jsconfig.json says of imports.
type compilerSettings struct {
	baseURL string
	// paths are relative to baseURL, or without one to pathsDir.
	paths    map[string][]string
	pathsDir string
	// merged says that several folders are presented as one.
	merged bool
}

// readSettings follows `extends` within the tree.
func (s *scripts) readSettings(name string, into *compilerSettings, seen source.Set) {
	file := s.tree.File(name)
	if file == nil {
		file = s.tree.File(name + ".json")
	}
	if file == nil || seen[file.Path] {
		return
	}
	seen[file.Path] = true
	var config struct {
		Extends         json.RawMessage
		CompilerOptions struct {
			BaseURL  *string
			Paths    map[string][]string
			RootDirs []string
		}
	}
	plain, err := hujson.Standardize([]byte(file.Text + "\n"))
	if err != nil || json.Unmarshal(plain, &config) != nil {
		return
	}
	parents := []string{""}
	if json.Unmarshal(config.Extends, &parents[0]) != nil {
		_ = json.Unmarshal(config.Extends, &parents) // it is a list, or absent
	}
	for _, parent := range parents {
		s.readSettings(path.Join(file.Dir, parent), into, seen)
	}
	options := config.CompilerOptions
	if options.BaseURL != nil {
		into.baseURL = path.Join(file.Dir, *options.BaseURL)
	}
	if options.Paths != nil {
		into.paths, into.pathsDir = options.Paths, file.Dir
	}
	into.merged = into.merged || options.RootDirs != nil
}

// candidates returns the places that `paths` gives for a specifier. A pattern that
// matches everything is no sign that the specifier is the project's own.
func (c *compilerSettings) candidates(specifier string) (places []string, claimed bool) {
	base := c.pathsDir
	if c.baseURL != "" {
		base = c.baseURL
		places = append(places, path.Join(base, specifier))
	}
	for pattern, targets := range c.paths {
		prefix, suffix, wild := strings.Cut(pattern, "*")
		rest, starts := strings.CutPrefix(specifier, prefix)
		middle, ends := strings.CutSuffix(rest, suffix)
		if !starts || !ends || !wild && rest != "" {
			continue
		}
		claimed = claimed || prefix != ""
		for _, target := range targets {
			places = append(places, path.Join(base, strings.Replace(target, "*", middle, 1)))
		}
	}
	return places, claimed
}
