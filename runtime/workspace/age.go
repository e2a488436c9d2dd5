package workspace

import (
	"context"
	"os"
	"path/filepath"
	"time"

	"github.com/conductor/conductor/runtime/git"
)

// ageFiles dates back the files of a new worktree that are of the same second as its index.
// Git cannot tell by its time that such a file is unchanged, so until that second has
// passed every command would read them all again. This has them read once. No job may
// have run yet, so that any later edit gives a file a newer time.
func (t *Tree) ageFiles(ctx context.Context) error {
	index, err := os.Stat(t.file("index"))
	if err != nil {
		return err
	}
	tracked, err := t.Git(ctx, "ls-files", "-z")
	if err != nil {
		return err
	}
	second := index.ModTime().Truncate(time.Second)
	for _, name := range git.Fields(tracked) {
		path := filepath.Join(t.Dir, name)
		if info, err := os.Lstat(path); err == nil && info.Mode().IsRegular() && !info.ModTime().Before(second) {
			_ = os.Chtimes(path, time.Time{}, second.Add(-time.Nanosecond)) // one that keeps its time is only read more often
		}
	}
	if _, err := t.Git(ctx, "update-index", "-q", "--refresh"); err != nil {
		return err
	}
	return t.publishIndex()
}
