package local

import (
	"context"

	"github.com/conductor/conductor/runtime/git"
	"github.com/conductor/conductor/runtime/machine"
	"github.com/conductor/conductor/runtime/report"
	"github.com/conductor/conductor/runtime/store"
)

// Status reads a run and describes it. Git starts up meanwhile in the repository that
// the run is likely to be of, which may be nil.
func (e *Engine) Status(ctx context.Context, id string, likely *git.Repo) (*report.Status, *store.Snapshot, error) {
	var primed *git.Primed
	if likely != nil {
		primed = likely.Prime(ctx, id)
		defer primed.Close()
	}
	run, err := e.Store.Read(id, nil)
	if err != nil {
		return nil, nil, err
	}
	if likely == nil || likely.Dir != run.Place.RepoDir || run.ID != id {
		repo, _ := git.Find(ctx, run.Place.RepoDir) // the records can be read without it
		return e.Describe(ctx, run, repo), run, nil
	}
	status := e.Describe(ctx, run, nil)
	e.addFromRepository(ctx, status, primed, run.Tip)
	return status, run, nil
}

func (e *Engine) addFromRepository(ctx context.Context, status *report.Status, repo report.Repository, tip machine.Rev) {
	if err := status.AddFromRepository(ctx, repo, tip); err != nil {
		e.Log.Warn("the report lacks what only the repository knows", "error", err)
	}
}
