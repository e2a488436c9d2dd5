package workspace

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"github.com/conductor/conductor/internal/filecopy"
)

// copyInto replaces name, under the folder dir, with a copy of a file or folder. It
// runs outside any sandbox, so it follows no link that leads out of dir: a commit
// could otherwise aim it at the user's own files.
func copyInto(from, dir, name string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close() //nolint:errcheck // it holds no data
	if from, err = filepath.EvalSymlinks(from); err != nil {
		return err
	}
	if err := root.MkdirAll(path.Dir(name), 0o755); err != nil {
		return blameLink(root, name, err)
	}
	if err := root.RemoveAll(name); err != nil {
		return err
	}
	return filepath.WalkDir(from, func(source string, entry fs.DirEntry, err error) error {
		inside, relErr := filepath.Rel(from, source)
		if err = errors.Join(err, relErr); err != nil {
			return err
		}
		return filecopy.Entry(root, path.Join(name, filepath.ToSlash(inside)), source, entry)
	})
}

// blameLink names the link above name that kept its folder from being made, if one did.
func blameLink(root *os.Root, name string, err error) error {
	for folder := path.Dir(name); folder != path.Dir(folder); folder = path.Dir(folder) {
		if target, linkErr := root.Readlink(folder); linkErr == nil {
			return fmt.Errorf("%s is a link to %s, and nothing is copied through a link that leads out of the worktree; commit a folder in its place, or stop copying this", folder, target)
		}
	}
	return err
}

// CopyOut copies a file or folder of the worktree into the folder to.
func (t *Tree) CopyOut(name, to string) error { return copyInto(filepath.Join(t.Dir, name), to, name) }
