package workspace

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/conductor/conductor/runtime/machine"
)

// restore makes the worktree an exact copy of a commit, but for ignored files.
func (t *Tree) restore(ctx context.Context, to machine.Rev) error {
	if err := t.checkOut(ctx, to); err != nil {
		return err
	}
	t.state = unknown
	if _, err := t.Git(ctx, "clean", "-ffdq"); err != nil {
		return err
	}
	t.state = exact
	return nil
}

// Visit restores the worktree to a commit, with some paths as they are in another.
func (t *Tree) Visit(ctx context.Context, at, from machine.Rev, paths []string) error {
	err := t.restore(ctx, at)
	if t.state = unknown; err != nil || len(paths) == 0 {
		return err
	}
	call := t.call("--literal-pathspecs", "restore", "--staged", "--worktree", "--source="+from.Commit, "--pathspec-from-file=-", "--pathspec-file-nul")
	call.Stdin = strings.NewReader(strings.Join(paths, "\x00"))
	return t.pool.Repo.Exec(ctx, call)
}

// Revert undoes changes to tracked files, and keeps untracked ones.
func (t *Tree) Revert(ctx context.Context) error {
	err := t.checkOut(ctx, t.at)
	t.state = unknown
	return err
}

func (t *Tree) checkOut(ctx context.Context, to machine.Rev) error {
	t.state = unknown
	if _, err := t.Git(ctx, "-c", "checkout.workers=0", "read-tree", "--reset", "-u", to.Commit); err != nil {
		return err
	}
	if err := t.standAt(ctx, to); err != nil {
		return err
	}
	if err := t.checkOutSubmodules(ctx, t.Dir, t.pool.Repo.Dir); err != nil {
		return err
	}
	t.state = exact
	return nil
}

// unfinished are the files by which git remembers an operation under way.
var unfinished = []string{
	"index.lock", "HEAD.lock", "MERGE_HEAD", "MERGE_MSG", "CHERRY_PICK_HEAD", "REVERT_HEAD", "rebase-merge", "rebase-apply", "sequencer",
}

// standAt makes git, as the next job will run it, agree with the engine that the
// worktree is at this commit. It points the refs at the commit too.
func (t *Tree) standAt(ctx context.Context, rev machine.Rev, refs ...string) error {
	var updates strings.Builder
	leftovers := unfinished
	if exists(t.pool.Repo.CommonDir, "reftable") { // the worktree then has a table of its own for HEAD and its like
		leftovers = append([]string{"reftable/tables.list.lock"}, unfinished...)
		updates.WriteString("delete CHERRY_PICK_HEAD\ndelete REVERT_HEAD\n")
	}
	for _, name := range leftovers {
		if err := os.RemoveAll(filepath.Join(t.GitDir, name)); err != nil {
			return err
		}
	}
	for _, ref := range append(refs, "HEAD") {
		fmt.Fprintf(&updates, "update %s %s\n", ref, rev.Commit)
	}
	call := t.call("update-ref", "--no-deref", "--stdin")
	call.Stdin = strings.NewReader(updates.String())
	var publishing errgroup.Group
	publishing.Go(t.publishIndex)
	err := t.pool.Repo.Exec(ctx, call)
	if err == nil {
		t.at = rev
	}
	return errors.Join(err, publishing.Wait())
}

// publishIndex gives jobs a copy of the engine's index. The copy keeps the time
// of the original, by which git tells whether a file may have changed unseen.
func (t *Tree) publishIndex() error {
	info, err := os.Stat(t.file("index"))
	if err != nil {
		return err
	}
	if err := copyInto(t.file("index"), t.GitDir, "index"); err != nil {
		return err
	}
	return os.Chtimes(filepath.Join(t.GitDir, "index"), info.ModTime(), info.ModTime())
}
