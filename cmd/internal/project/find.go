// Package project finds a policy on disk, and loads and compiles it.
package project

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/conductor/conductor/cmd/internal/project/modules"
	"github.com/conductor/conductor/lang"
	"github.com/conductor/conductor/runtime/git"
	"github.com/conductor/conductor/stdlib"
)

// Location is where a policy is.
type Location struct {
	// Dir is the folder that its relative paths start from.
	Dir string
	// Roots are its own files. With none, it is the standard policy called Std.
	Roots []string
	Std   string
	// Flag is what --policy said, in a form that holds from any folder.
	Flag string
	// Enclosing is the top of the repository around the starting folder, or else
	// that folder.
	Enclosing string
	// Files is the commit that the policy is read from, or nil for the checkout.
	Files *git.Snapshot

	// Unsaved has, by path, what an editor holds in place of files.
	Unsaved map[string]string
	Cache   *lang.ParseCache

	// Task, if it is known, may add to the intent.
	Task string
	// Like is the policy of a run or saved plan that this one is to be compared with.
	// What that took from its task and its machine stands in place of this machine's.
	Like *lang.Sources
	// Trial is set when the policy is loaded for a test.
	Trial *Trial
	// Inputs set variables. A later one wins, and any wins over the environment.
	Inputs []lang.Input
	// Offline takes imports from the cache, and asks no repository.
	Offline bool
}

// Find locates the policy that flag names or, for "", the nearest one from dir up
// to the top of its repository.
func Find(dir, flag string) (Location, error) { return FindIn(nil, dir, flag) }

// FindIn is Find among the files of a commit.
func FindIn(files *git.Snapshot, dir, flag string) (Location, error) {
	top := enclosing(dir)
	location := Location{Dir: top, Std: stdlib.DefaultPolicy, Flag: flag, Enclosing: top, Files: files}
	if strings.HasPrefix(flag, lang.StdPrefix) {
		location.Std = flag
		_, err := stdlib.Policies{}.Module(flag)
		return location, err
	}
	if flag != "" {
		return findNamed(location, resolve(dir, flag))
	}
	for ; ; dir = filepath.Dir(dir) {
		roots, err := filesIn(files, dir, IsRoot)
		if files != nil && errors.Is(err, os.ErrNotExist) { // the folder is newer than the commit
			err = nil
		}
		if len(roots) > 0 {
			location.Dir, location.Roots = dir, roots
		}
		if len(roots) > 0 || err != nil || dir == top {
			return location, err
		}
	}
}

func findNamed(location Location, target string) (Location, error) {
	location.Flag, location.Dir = target, target
	info, err := location.Files.Type(target)
	if err != nil {
		return location, fmt.Errorf("read the policy: %w", err)
	}
	if !info.IsDir() {
		location.Dir, location.Roots = filepath.Dir(target), []string{filepath.Base(target)}
		return location, nil
	}
	location.Roots, err = policyFilesIn(location.Files, target)
	return location, err
}

func enclosing(start string) string {
	for dir := start; ; dir = filepath.Dir(dir) {
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			return dir
		}
		if dir == filepath.Dir(dir) {
			return start
		}
	}
}

func resolve(dir, name string) string {
	if filepath.IsAbs(name) {
		return filepath.Clean(name)
	}
	return filepath.Join(dir, name)
}

// filesIn leaves out hidden files, which editors make beside the real ones.
func filesIn(files *git.Snapshot, dir string, wanted func(name string) bool) ([]string, error) {
	names, err := files.Files(dir)
	return slices.DeleteFunc(names, func(name string) bool { return strings.HasPrefix(name, ".") || !wanted(name) }), err
}

func isPolicyFile(name string) bool { return strings.HasSuffix(name, ".hcl") && !isTestFile(name) }

func isTestFile(name string) bool { return strings.HasSuffix(name, lang.TestSuffix) }

func policyFilesIn(files *git.Snapshot, dir string) ([]string, error) {
	names, err := filesIn(files, dir, isPolicyFile)
	if err == nil && len(names) == 0 {
		err = fmt.Errorf("%s has no .hcl files", dir)
	}
	return names, err
}

// resolver implements lang.Resolver over a policy's folder and the standard policies.
type resolver struct {
	dir string
	at  *git.Snapshot
	// texts has the sources that are on no disk, or have been read already.
	texts map[string]string
	// unsaved is as in Location.
	unsaved map[string]string
	modules *modules.Cache
}

func (r resolver) Module(name string) ([]string, error) {
	if remote, ok := lang.RemoteOf(name); ok {
		return r.remoteModule(remote)
	}
	if strings.HasPrefix(name, lang.StdPrefix) {
		return stdlib.Policies{}.Module(name)
	}
	info, err := r.at.Type(resolve(r.dir, name))
	if errors.Is(err, os.ErrNotExist) {
		return nil, fmt.Errorf("there is no file or folder %q. Import a path from this file's folder, a standard policy such as %q, or \"git::URL?ref=COMMIT\"", name, stdlib.DefaultPolicy)
	} else if err != nil || !info.IsDir() {
		return []string{name}, err
	}
	files, err := policyFilesIn(r.at, resolve(r.dir, name))
	for i, file := range files {
		files[i] = lang.LocalName(path.Join(name, file))
	}
	return files, err
}

func (r resolver) ReadFile(name string) ([]byte, error) {
	switch text, known := r.texts[name]; {
	case known:
		return []byte(text), nil
	case strings.HasPrefix(name, lang.StdPrefix):
		return stdlib.Policies{}.ReadFile(name)
	}
	if text, ok := r.unsaved[resolve(r.dir, name)]; ok {
		return []byte(text), nil
	}
	if remote, ok := lang.RemoteOf(name); ok {
		return r.remoteFile(remote)
	}
	return readBounded(r.at, resolve(r.dir, name))
}

func readBounded(files *git.Snapshot, path string) ([]byte, error) {
	file, err := files.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()                                          //nolint:errcheck // it was only read
	return io.ReadAll(io.LimitReader(file, lang.MaxFileSize+1)) // enough for the loader to refuse it
}
