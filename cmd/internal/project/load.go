package project

import (
	"maps"
	"os"
	"slices"

	"github.com/hashicorp/hcl/v2"

	"github.com/conductor/conductor/cmd/internal/project/modules"
	"github.com/conductor/conductor/compiler"
	"github.com/conductor/conductor/lang"
	"github.com/conductor/conductor/runtime/machine"
	"github.com/conductor/conductor/stdlib"
)

// Policy is a compiled policy and where it came from.
type Policy struct {
	Location
	Plan *compiler.Plan
	// Sensitive has the values that were given for sensitive variables, to be masked.
	Sensitive []string
}

// InvalidError is a policy that does not compile.
type InvalidError struct {
	Diagnostics hcl.Diagnostics
	Sources     *lang.Sources
	// Dir is the folder that the names of the sources start from.
	Dir string
}

func (e *InvalidError) Error() string { return e.Diagnostics.Error() }

func (e *InvalidError) Unwrap() error { return e.Diagnostics }

// Declarations loads the policy without compiling it. One that needs a test command and
// gives none is completed with the commands that are found in the repository.
func (l Location) Declarations() (policy *lang.Policy, diags hcl.Diagnostics, err error) {
	cache := &modules.Cache{Offline: l.Offline}
	files := resolver{modules: cache, dir: l.Dir, unsaved: l.Unsaved, at: l.Files, texts: map[string]string{}}
	layers, err := l.layers(files)
	if err != nil {
		return nil, nil, err
	}
	layers.Cache = l.Cache
	layers.Inputs = withEnvironment(l.Inputs)
	added := l.Trial.addTo(files)
	if len(l.Roots) == 0 {
		files.texts[lang.DetectedFile] = l.starter(l.Std, l.seatable(files, layers)).Text
	} else if policy, diags = layers.Load(slices.Concat(l.Roots, added), files); lacksTest(policy) {
		files.texts[lang.DetectedFile] = l.completion(policy.Root)
	}
	if files.texts[lang.DetectedFile] != "" {
		policy, diags = layers.Load(slices.Concat(l.Roots, []string{lang.DetectedFile}, added), files)
	}
	return policy, diags, nil
}

// Load compiles the policy.
func (l Location) Load() (*Policy, error) {
	policy, diags, err := l.Declarations()
	if err != nil {
		return nil, err
	}
	plan, diags := compiler.Compile(policy, diags, stdlib.Catalog())
	if diags.HasErrors() {
		return nil, &InvalidError{Diagnostics: diags, Sources: policy.Sources, Dir: l.Dir}
	}
	loaded := &Policy{Location: l, Plan: plan}
	for _, variable := range plan.Sensitive {
		if given, ok := policy.Given[variable.Name]; ok {
			loaded.Sensitive = append(loaded.Sensitive, given.Value.AsString())
		}
	}
	return loaded, nil
}

// DirOf returns a folder of one of the policy's repositories.
func (p *Policy) DirOf(repo *compiler.Repo) string {
	if repo.Path == "" {
		return p.Enclosing
	}
	return resolve(p.Dir, repo.Path)
}

// RoughPlace says where the repositories are without asking git, so a folder may be
// inside its repository and not at the top.
func (p *Policy) RoughPlace() machine.Place {
	place := machine.Place{RepoDir: p.DirOf(p.Plan.Repo), PolicyDir: p.Dir, Policy: p.Flag, OtherDirs: map[string]string{}}
	for _, repo := range p.Plan.Repos[1:] {
		place.OtherDirs[repo.Name] = p.DirOf(repo)
	}
	return place
}

// Differences lists the files and given variables that only one of two policies has, or that differ.
func Differences(a, b *lang.Sources) (names []string) {
	for name, text := range a.Files {
		if other, ok := b.Files[name]; !ok || other != text {
			names = append(names, name)
		}
	}
	for name := range b.Files {
		if _, ok := a.Files[name]; !ok {
			names = append(names, name)
		}
	}
	for _, name := range slices.Concat(slices.Collect(maps.Keys(a.Values)), slices.Collect(maps.Keys(b.Values))) {
		if a.Values[name] != b.Values[name] && !slices.Contains(names, "var."+name) {
			names = append(names, "var."+name)
		}
	}
	if len(names) == 0 && (!slices.Equal(a.Roots, b.Roots) || !slices.Equal(a.Global, b.Global) || !slices.Equal(a.Notes, b.Notes) ||
		!maps.EqualFunc(a.Modules, b.Modules, slices.Equal)) {
		return []string{"the list of policy files"}
	}
	return slices.Sorted(slices.Values(names))
}

// Drift lists the project's own policy files that differ from the pinned ones.
// It parses nothing, so it is quick and works on a policy with errors.
func (l Location) Drift(pinned *lang.Sources) (names []string) {
	for _, root := range l.Roots {
		if _, ok := pinned.Files[root]; !ok {
			names = append(names, root)
		}
	}
	for name, was := range pinned.Files {
		if !lang.OnDisk(name) {
			continue
		}
		data, err := os.ReadFile(resolve(l.Dir, name))
		if now, _ := lang.DecodeText(data); err != nil || now != was {
			names = append(names, name)
		}
	}
	return slices.Sorted(slices.Values(names))
}
