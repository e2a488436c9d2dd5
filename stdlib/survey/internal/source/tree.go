// Package source reads and parses a project's files, once for all the domains that
// look at them.
package source

import (
	"context"
	"errors"
	"io/fs"
	"iter"
	"maps"
	"path"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/conductor/conductor/stdlib/survey"
)

// Tree is a project's files. It is safe for concurrent use.
type Tree struct {
	Files []*File
	// FS also holds what git ignores, such as installed packages.
	FS fs.FS

	byPath   map[string]*File
	children map[string][]string
	// opaque holds the symbolic links and submodules, beneath which anything may lie.
	opaque  map[string]bool
	ignores ignores
	// former is what a gate's base ignores. It is nil unless the change touches that.
	former  ignores
	derived sync.Map
}

// Of returns the project's tree, which the first caller reads.
func Of(ctx context.Context, project *survey.Project) (*Tree, error) {
	return survey.Shared(project, "source", func() (*Tree, error) { return read(ctx, project) })
}

// Derived returns the tree's one value of type T, which the first caller builds.
func Derived[T any](tree *Tree, build func(*Tree) T) T {
	get, _ := tree.derived.LoadOrStore(reflect.TypeFor[T](), sync.OnceValue(func() T { return build(tree) }))
	return get.(func() T)()
}

func read(ctx context.Context, project *survey.Project) (*Tree, error) {
	names := project.Files
	all := make([]File, len(names))
	workers := runtime.GOMAXPROCS(0)
	var group errgroup.Group
	for worker := range workers {
		group.Go(func() error {
			var buffer tokens
			at := cursor{project: project}
			defer at.close()
			for i := worker; i < len(names) && ctx.Err() == nil; i += workers {
				all[i].load(&at, names[i], &buffer)
			}
			return ctx.Err()
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	tree := &Tree{
		FS: project.FS, byPath: make(map[string]*File, len(names)), children: map[string][]string{".": nil},
		opaque: map[string]bool{}, ignores: ignores{},
	}
	for i := range all {
		if file := &all[i]; !errors.Is(file.Err, fs.ErrNotExist) {
			tree.add(file)
		}
	}
	if texts := project.FormerIgnores(); len(texts) > 0 {
		tree.former = maps.Clone(tree.ignores)
		for dir, text := range texts {
			tree.former[dir] = ignoreRules(decode([]byte(text)))
		}
	}
	if project.Changed(".gitmodules") { // a real submodule has a folder, if only an empty one
		maps.DeleteFunc(tree.opaque, func(name string, _ bool) bool { return !tree.onDisk(name) })
	}
	return tree, nil
}

func (t *Tree) add(file *File) {
	t.Files = append(t.Files, file)
	t.byPath[file.Path] = file
	for name, known := file.Path, false; !known; name = path.Dir(name) {
		dir := path.Dir(name)
		_, known = t.children[dir]
		t.children[dir] = append(t.children[dir], path.Base(name))
	}
	switch {
	case file.opaque:
		t.opaque[file.Path] = true
	case file.Name() == ".gitignore":
		t.ignores[file.Dir] = ignoreRules(file.Text)
	case file.Path == ".gitmodules":
		for line := range strings.Lines(file.Text) {
			if key, value, _ := strings.Cut(line, "="); strings.TrimSpace(key) == "path" {
				t.opaque[strings.TrimSpace(value)] = true
			}
		}
	}
}

// File returns the file at a path, or nil.
func (t *Tree) File(name string) *File { return t.byPath[name] }

// IsDir reports whether a path is a folder that holds a file.
func (t *Tree) IsDir(name string) bool {
	_, ok := t.children[name]
	return ok
}

// Has reports whether a path is a file or a folder. Letter case counts on every system.
func (t *Tree) Has(name string) bool { return t.byPath[name] != nil || t.IsDir(name) }

// Children returns the names of the files and folders in a folder.
func (t *Tree) Children(dir string) []string { return t.children[dir] }

// Untracked reports whether git would not hold a path: it lies outside, in a submodule
// or beyond a symbolic link, or is ignored.
func (t *Tree) Untracked(name string) bool { return t.hidden(name, t.ignores) }

// Unknowable reports whether the tree cannot say that a path is missing: it is
// untracked, so that a build may make it. What only a gate's own change ignores must
// really be there.
func (t *Tree) Unknowable(name string) bool {
	return t.Untracked(name) && (t.former == nil || t.hidden(name, t.former) || t.onDisk(name))
}

// Made is for a caller of Unknowable that can only guess at a file's name. It reports
// whether a gate's change ignores more, and an untracked file matches a pattern.
func (t *Tree) Made(patterns ...string) bool {
	return t.former != nil && slices.ContainsFunc(patterns, func(pattern string) bool {
		names, _ := fs.Glob(t.FS, pattern) // a bad pattern matches nothing
		return slices.ContainsFunc(names, t.Untracked)
	})
}

func (t *Tree) onDisk(name string) bool {
	_, err := fs.Lstat(t.FS, name)
	return err == nil
}

func (t *Tree) hidden(name string, rules ignores) bool {
	if !fs.ValidPath(name) {
		return true
	}
	for dir := range Upward(name) {
		if t.opaque[dir] || rules.match(dir, dir != name) {
			return true
		}
	}
	return false
}

// Upward yields a folder of the tree and each above it, ending with ".".
func Upward(dir string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for dir := dir; yield(dir) && dir != "."; {
			if slash := strings.LastIndexByte(dir, '/'); slash > 0 {
				dir = dir[:slash]
			} else {
				dir = "."
			}
		}
	}
}
