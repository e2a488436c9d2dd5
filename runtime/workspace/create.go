package workspace

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/conductor/conductor/runtime/git"
	"github.com/conductor/conductor/runtime/machine"
)

// create makes the worktree and sets it up. If it fails, the next job starts over.
func (t *Tree) create(ctx context.Context, at machine.Rev, recipe Recipe) (err error) {
	defer func() {
		if err != nil {
			t.GitDir = ""
		}
	}()
	if err := errors.Join(t.remove(), removeAll(t.meta), os.MkdirAll(t.Scratch(), 0o700)); err != nil {
		return err
	}
	if t.Slot, err = claimSlot(t.pool.Slots, t.meta); err != nil {
		return err
	}
	repo := t.pool.Repo
	err = repo.WithWorktreeLock(func() error {
		_, err := repo.Run(ctx, "worktree", "add", "--quiet", "--detach", "--no-checkout", t.Dir, at.Commit)
		return err
	})
	if err != nil {
		return err
	}
	t.GitDir, t.Local, t.SetupName = t.gitDir(), nil, recipe.SetupName
	if err := errors.Join(t.writeExcludes(ctx, recipe.Ignore), t.writeJobConfig()); err != nil {
		return err
	}
	if err := t.checkOut(ctx, at); err != nil {
		return err
	}
	if recipe.Setup != nil || len(recipe.Copy) > 0 {
		if err := t.setUp(ctx, recipe); err != nil {
			return err
		}
	}
	return t.store()
}

// gitDir is where git keeps the worktree's own files. Its folder's name is
// unique, and remove clears the way, so git has no cause to pick another.
func (t *Tree) gitDir() string {
	return filepath.Join(t.pool.Repo.CommonDir, "worktrees", filepath.Base(t.Dir))
}

// setUp copies files in and runs the set-up command. All that they leave
// untracked is ignored from then on, and changes to tracked files are undone.
func (t *Tree) setUp(ctx context.Context, recipe Recipe) error {
	for _, path := range recipe.Copy {
		if err := copyInto(filepath.Join(t.pool.Repo.Dir, path), t.Dir, path); err != nil {
			return fmt.Errorf("copy %s into the worktree: %w", path, err)
		}
	}
	if recipe.Setup != nil {
		if err := recipe.Setup(ctx, t); err != nil {
			return err
		}
	}
	untracked, err := t.Git(ctx, "ls-files", "--others", "--exclude-standard", "--directory", "-z")
	if err != nil {
		return err
	}
	local := slices.Concat(t.Local, recipe.Copy, t.narrowToCopies(git.Fields(untracked), recipe.Copy))
	t.SetUpAt, t.Copies, t.Local = t.at.Commit, recipe.Copy, slices.Compact(slices.Sorted(slices.Values(local)))
	if err := t.writeExcludes(ctx, recipe.Ignore); err != nil {
		return err
	}
	return t.restore(ctx, t.at)
}

// SetUpAgain repeats the copying and the set-up command among the ignored files that
// the worktree has by now.
func (t *Tree) SetUpAgain(ctx context.Context, recipe Recipe) error {
	err := t.setUp(ctx, recipe)
	t.state = unknown
	return errors.Join(err, t.store())
}

// Remake replaces the worktree with a new one at the same commit.
func (t *Tree) Remake(ctx context.Context, recipe Recipe) error {
	err := t.create(ctx, t.at, recipe)
	t.state = unknown
	return err
}

// narrowToCopies lists the contents of each folder that was made to hold a copy in
// place of that folder, so that a step can still add its own files to it.
func (t *Tree) narrowToCopies(untracked, copies []string) (local []string) {
	for _, path := range untracked {
		if !strings.HasSuffix(path, "/") || !slices.ContainsFunc(copies, func(copied string) bool { return copied != path && strings.HasPrefix(copied, path) }) {
			local = append(local, path)
			continue
		}
		entries, _ := os.ReadDir(filepath.Join(t.Dir, path)) // git has just read it
		for _, entry := range entries {
			inside := path + entry.Name()
			if entry.IsDir() {
				inside += "/"
			}
			local = append(local, t.narrowToCopies([]string{inside}, copies)...)
		}
	}
	return local
}

// IsLocal reports whether a path was copied in or made by the set-up command.
func (t *Tree) IsLocal(path string) bool {
	for _, local := range t.Local {
		if folder := strings.TrimSuffix(local, "/") + "/"; strings.HasPrefix(path+"/", folder) {
			return true
		}
	}
	return false
}
