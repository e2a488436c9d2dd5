package web

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/conductor/conductor/cmd/internal/view"
	"github.com/conductor/conductor/runtime/activity"
	"github.com/conductor/conductor/runtime/git"
	"github.com/conductor/conductor/runtime/local"
	"github.com/conductor/conductor/runtime/machine"
	"github.com/conductor/conductor/runtime/report"
	"github.com/conductor/conductor/runtime/store"
)

// runsKept is how many runs stay in memory, to be followed without a new replay.
const runsKept = 8

// Runs is the one place where the page and the report read runs.
type Runs struct {
	Engine *local.Engine
	// Git says how the user calls git on a repository.
	Git func(repoDir string) []string

	mutex sync.Mutex
	// recent has the latest last.
	recent []*run
}

// run is a run that is being followed.
type run struct {
	runs     *Runs
	id       string
	mutex    sync.Mutex
	follower *store.Follower
	history  view.History
	snapshot *store.Snapshot
	status   *report.Status
}

func (r *Runs) figures(selection report.Selection) (view.FiguresPage, error) {
	stats, err := r.Engine.Store.Stats(selection)
	if err != nil {
		return view.FiguresPage{}, err
	}
	return view.FiguresPageOf(stats), nil
}

// withRun brings a run up to date, and keeps it from changing while use reads it.
func withRun[T any](ctx context.Context, runs *Runs, id string, use func(*run) (T, error)) (none T, err error) {
	if id != filepath.Base(id) || !filepath.IsLocal(id) {
		return none, fmt.Errorf("there is no run %q", id)
	}
	run := runs.follow(id)
	run.mutex.Lock()
	defer run.mutex.Unlock()
	snapshot, changed, err := run.follower.Poll()
	if err != nil {
		return none, err
	}
	if run.snapshot = snapshot; changed {
		repo, _ := git.Find(ctx, snapshot.Place.RepoDir) // the records can be read without it
		run.status = runs.Engine.Describe(context.WithoutCancel(ctx), snapshot, repo)
	}
	return use(run)
}

func (r *Runs) follow(id string) *run {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	found := &run{runs: r, id: id}
	if at := slices.IndexFunc(r.recent, func(known *run) bool { return known.id == id }); at >= 0 {
		found = r.recent[at]
		r.recent = slices.Delete(r.recent, at, at+1)
	} else {
		found.follower = r.Engine.Store.Follow(id, found.history.Visit)
	}
	r.recent = append(r.recent[max(0, len(r.recent)+1-runsKept):], found)
	return found
}

func (r *run) page() view.RunPage {
	return r.history.RunPage(r.snapshot.State, r.status, r.runs.Git, func(node *machine.Node) activity.Action {
		return activity.Latest(r.runs.Engine.Store, r.id, node)
	})
}

func (r *run) find(id string) (*machine.Node, error) {
	if node := r.snapshot.Node(id); node != nil {
		return node, nil
	}
	return nil, fmt.Errorf("run %s has no node %q", r.id, id)
}

func (r *run) node(id string) (view.NodePage, error) {
	node, err := r.find(id)
	if err != nil {
		return view.NodePage{}, err
	}
	return r.describe(node, r.status.Find(id)), nil
}

func (r *run) describe(node *machine.Node, described *report.Node) view.NodePage {
	page := r.history.NodePage(node, described)
	for i, attempt := range page.Attempts {
		for _, kind := range []string{promptKind, transcriptKind} {
			if _, err := os.Stat(r.textPath(attempt, kind)); err == nil {
				page.Attempts[i].Has = append(page.Attempts[i].Has, kind)
			}
		}
	}
	return page
}
