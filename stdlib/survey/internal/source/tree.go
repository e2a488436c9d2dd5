// Package source reads and parses a project's files, once for all the domains that
// look at them.
package source

import (
	"context"
	"errors"
	"io/fs"
	"iter"
	"path"
	"reflect"
	"runtime"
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
	ignores map[string][]ignoreRule
	derived sync.Map
}

// Of returns the project's tree, which the first caller reads.
func Of(ctx context.Context, project *survey.Project) (*Tree, error) {
	return survey.Shared(project, "source", func() (*Tree, error) { return read(ctx, project.FS, project.Files) })
}

// Derived returns the tree's one value of type T, which the first caller builds.
func Derived[T any](tree *Tree, build func(*Tree) T) T {
	get, _ := tree.derived.LoadOrStore(reflect.TypeFor[T](), sync.OnceValue(func() T { return build(tree) }))
	return get.(func() T)()
}

func read(ctx context.Context, files fs.FS, names []string) (*Tree, error) {
	all := make([]File, len(names))
	workers := runtime.GOMAXPROCS(0)
	var group errgroup.Group
	for worker := range workers {
		group.Go(func() error {
			var buffer tokens
			for i := worker; i < len(names) && ctx.Err() == nil; i += workers {
				all[i].load(files, names[i], &buffer)
			}
			return ctx.Err()
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	tree := &Tree{
		FS: files, byPath: make(map[string]*File, len(names)), children: map[string][]string{".": nil},
		opaque: map[string]bool{}, ignores: map[string][]ignoreRule{},
	}
	for i := range all {
		if file := &all[i]; !errors.Is(file.Err, fs.ErrNotExist) {
			tree.add(file)
		}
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

// Unknowable reports whether the tree cannot say that a path is missing: it lies
// outside, in a submodule or beyond a symbolic link, or git ignores it, so that a
// build may make it.
func (t *Tree) Unknowable(name string) bool {
	if !fs.ValidPath(name) {
		return true
	}
	for dir := range Upward(name) {
		if t.opaque[dir] || t.ignored(dir, dir != name) {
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
