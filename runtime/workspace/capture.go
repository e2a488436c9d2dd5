package workspace

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/conductor/conductor/runtime/git"
	"github.com/conductor/conductor/runtime/machine"
)

// Change is what a job left in a worktree.
type Change struct {
	// From is the commit that the job started on, and Head the one that it left
	// checked out. They differ if it made commits of its own.
	From, Head machine.Rev
	// Tree holds the files as they are now.
	Tree string
}

// Empty reports that the job left neither a commit nor an edit.
func (c Change) Empty() bool { return c.Head == c.From && c.Tree == c.From.Tree }

// Capture stores the worktree's files as a tree.
func (t *Tree) Capture(ctx context.Context) (Change, error) {
	change := Change{From: t.at, Head: t.at}
	if head, _ := os.ReadFile(filepath.Join(t.GitDir, "HEAD")); string(head) != t.at.Commit+"\n" {
		// A job that broke its HEAD has still left its files.
		if out, err := t.Git(ctx, "rev-parse", "HEAD", "HEAD^{tree}"); err == nil {
			change.Head.Commit, change.Head.Tree, _ = strings.Cut(out, "\n")
		}
	}
	var err error
	change.Tree, err = t.snapshot(ctx)
	if err == nil && change.Head != change.From && change.Head.Tree != change.Tree {
		// Its commits may track files that are ignored, which a snapshot from the
		// starting commit does not see.
		if _, err = t.Git(ctx, "read-tree", "--reset", change.Head.Commit); err == nil {
			change.Tree, err = t.snapshot(ctx)
		}
	}
	return change, err
}

func (t *Tree) snapshot(ctx context.Context) (string, error) {
	var complaints strings.Builder
	err := t.addAll(ctx, &complaints)
	if strings.Contains(complaints.String(), "embedded git repository") || strings.Contains(complaints.String(), "does not have a commit checked out") {
		if err = t.dissolveRepositories(ctx); err == nil {
			err = t.addAll(ctx, nil)
		}
	}
	if err != nil {
		return "", err
	}
	return t.Git(ctx, "write-tree")
}

func (t *Tree) addAll(ctx context.Context, complaints io.Writer) error {
	// add also records the new times of a file whose content is as it was, without naming it.
	stale, err := t.Git(ctx, "diff-files", "--name-only", "-z", "--ignore-submodules")
	if err != nil {
		return err
	}
	recorded := git.Fields(stale)
	add := t.call("add", "--all", "--verbose")
	add.Stderr = complaints
	report, err := t.pool.Repo.Output(ctx, add)
	for line := range strings.SplitSeq(report+"\n", "'\n") {
		if path, ok := strings.CutPrefix(line, "add '"); ok {
			recorded = append(recorded, path)
		}
	}
	t.settle(recorded)
	return err
}

// dissolveRepositories turns each repository that a job made inside the worktree
// into plain files. Git would commit only a pointer to it, and the gates would then
// pass on files that the branch does not have.
func (t *Tree) dissolveRepositories(ctx context.Context) error {
	if _, err := t.Git(ctx, "read-tree", "--reset", t.at.Commit); err != nil {
		return err
	}
	untracked, err := t.Git(ctx, "ls-files", "--others", "--exclude-standard", "-z")
	for _, path := range git.Fields(untracked) {
		// A submodule has a file there, and is left as one.
		own := filepath.Join(t.Dir, path, ".git")
		if info, statErr := os.Lstat(own); statErr == nil && info.IsDir() {
			err = errors.Join(err, removeAll(own))
		}
	}
	return err
}

// Commit puts what the job left uncommitted on top of its own commits.
func (t *Tree) Commit(ctx context.Context, change Change, message string) (machine.Rev, error) {
	if change.Tree == change.Head.Tree {
		return change.Head, nil
	}
	return t.pool.Repo.Commit(ctx, change.Tree, message, change.Head.Commit)
}

// Keep points ref at the result of Commit, unless the job changed nothing. Both are
// on disk when it returns, and the worktree can be lent again.
func (t *Tree) Keep(ctx context.Context, rev machine.Rev, ref string) error {
	var refs []string
	if rev != t.at {
		refs = []string{ref}
	}
	if err := t.standAt(ctx, rev, refs...); err != nil {
		return err
	}
	t.state, t.unsaved = exact, false
	return os.RemoveAll(t.file(claimFile))
}

// Untouched spares the next job a restore, when this one ran nothing.
func (t *Tree) Untouched() { t.state = exact }
