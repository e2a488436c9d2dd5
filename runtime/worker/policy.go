package worker

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"github.com/conductor/conductor/lang"
	"github.com/conductor/conductor/runtime/machine"
	"github.com/conductor/conductor/runtime/workspace"
)

// writePolicy adds, to the work of a step that proposes commands, a policy file that has
// them, so that later runs need not ask. A project that has a policy keeps it as it is.
func (w *Worker) writePolicy(ctx context.Context, job machine.Job, tree *workspace.Tree, result *machine.Result) error {
	sources, err := w.Plan.Sources.WithCommands(job.Repo.Name, *result.Commands)
	path := filepath.Join(tree.Dir, lang.MainFile)
	if _, absent := os.Lstat(path); err != nil || !sources.Unwritten() || !errors.Is(absent, os.ErrNotExist) {
		return err
	}
	if err := os.WriteFile(path, []byte(sources.Files[lang.DetectedFile]), 0o644); err != nil {
		return err
	}
	change, err := tree.Capture(ctx)
	if err != nil {
		return err
	}
	rev, err := tree.Commit(ctx, change, w.commitMessage(job, "Record the project's commands in "+lang.MainFile))
	if err != nil {
		return err
	}
	result.Rev = &rev
	return tree.Keep(ctx, rev, w.ref("work", job)+"-policy")
}
