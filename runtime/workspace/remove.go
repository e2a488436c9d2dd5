package workspace

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"

	"golang.org/x/sync/errgroup"
)

func (t *Tree) remove() error {
	clearSideBySide(t.Dir)
	err := removeAll(t.Dir)
	return errors.Join(err, t.pool.Repo.WithWorktreeLock(func() error { return removeAll(t.gitDir()) }))
}

// removeAll also removes read-only folders, which package caches are made of.
func removeAll(dir string) error {
	if os.RemoveAll(dir) == nil {
		return nil
	}
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700) // the second removal reports what still resists
		}
		return nil
	})
	return os.RemoveAll(dir)
}

// clearSideBySide removes what it can of a folder's entries, several at a time. It follows no link.
func clearSideBySide(dir string) {
	if info, err := os.Lstat(dir); err != nil || !info.IsDir() {
		return
	}
	entries, _ := os.ReadDir(dir) // removeAll reports what is left
	var removing errgroup.Group
	removing.SetLimit(runtime.GOMAXPROCS(0))
	for _, entry := range entries {
		removing.Go(func() error { return os.RemoveAll(filepath.Join(dir, entry.Name())) })
	}
	_ = removing.Wait()
}
