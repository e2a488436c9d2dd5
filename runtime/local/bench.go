package local

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/conductor/conductor/compiler"
	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/git"
	"github.com/conductor/conductor/runtime/machine"
	"github.com/conductor/conductor/runtime/report"
	"github.com/conductor/conductor/runtime/secret"
	"github.com/conductor/conductor/runtime/store"
	"github.com/conductor/conductor/runtime/worker"
	"github.com/conductor/conductor/runtime/workspace"
)

// bench is what both a draft and a run work with.
type bench struct {
	engine *Engine
	hold   *store.Hold
	place  machine.Place
	// depots has one for each repository, and home is the first.
	depots    []*depot
	home      *depot
	executors *worker.Executors
	secrets   *secret.Redactor
	sensitive map[string]string
}

// Reveal gives the values of the policy's sensitive variables, by name, before work starts.
func (b *bench) Reveal(values map[string]string) {
	b.sensitive, b.secrets = values, b.secrets.With(slices.Collect(maps.Values(values))...)
}

// depot is one of a run's repositories.
type depot struct {
	// name is that of its repo block, or "" for the first.
	name string
	repo *git.Repo
	pool *workspace.Pool

	mu       sync.Mutex
	branches map[string]*git.Branch
}

func (d *depot) branch(name string) *git.Branch {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.branches[name] == nil {
		d.branches[name] = &git.Branch{Repo: d.repo, Name: name}
	}
	return d.branches[name]
}

func (e *Engine) poolConfig(repo *git.Repo, id, name string) workspace.Config {
	if name != "" {
		id += "." + name
	}
	return workspace.Config{Repo: repo, Name: id, Root: e.Store.WorktreeRoot(id), Slots: e.Store.SlotDir()}
}

// newBench opens every repository of a place. Home may be nil.
func (e *Engine) newBench(ctx context.Context, hold *store.Hold, place machine.Place, repos []*compiler.Repo, home *git.Repo) (b *bench, err error) {
	b = &bench{
		engine: e, hold: hold, place: place, secrets: Secrets(place, repos),
		executors: &worker.Executors{Kinds: e.Kinds, PolicyDir: place.PolicyDir},
	}
	for _, name := range append([]string{""}, place.OtherNames()...) {
		d := &depot{name: name, repo: home, branches: map[string]*git.Branch{}}
		if name != "" || home == nil {
			if d.repo, err = git.Find(ctx, place.DirOf(name)); err != nil {
				return nil, fmt.Errorf("open a repository of run %s: %w", hold.ID, err)
			}
		}
		d.repo.Owner = e.Owner(hold.ID) + "/git"
		if d.pool, err = workspace.Open(e.poolConfig(d.repo, hold.ID, name)); err != nil {
			return nil, err
		}
		b.depots = append(b.depots, d)
	}
	b.home = b.depots[0]
	return b, nil
}

// depotOf returns the depot of the repo block with this name.
func (b *bench) depotOf(repo string) *depot {
	for _, d := range b.depots[1:] {
		if d.name == repo {
			return d
		}
	}
	return b.home
}

// RemoveWorktrees leaves the work on its refs.
func (b *bench) RemoveWorktrees() (err error) {
	for _, d := range b.depots {
		err = errors.Join(err, d.pool.Remove())
	}
	return err
}

// ref names a commit that no job made. The time keeps it from replacing another.
func (b *bench) ref(kind, name string) string {
	return git.RunRef(b.hold.ID, kind, name, time.Now().UnixMicro())
}

// Secrets knows the secrets in the environment, and in the files that a policy
// copies into its worktrees.
func Secrets(place machine.Place, repos []*compiler.Repo) *secret.Redactor {
	// A copied folder may be a whole cache, which is not where settings are.
	const largestSettings, mostLooked = 256 << 10, 500
	var files [][]byte
	for _, repo := range repos {
		for _, name := range repo.Copy {
			looked := 0
			path, _ := filepath.EvalSymlinks(filepath.Join(place.DirOf(repo.Name), name))
			_ = filepath.WalkDir(path, func(path string, entry fs.DirEntry, err error) error {
				if looked++; err != nil || looked > mostLooked {
					return fs.SkipAll
				}
				if info, err := entry.Info(); err == nil && info.Mode().IsRegular() && info.Size() <= largestSettings {
					data, _ := os.ReadFile(path) // what cannot be read cannot be copied either
					files = append(files, data)
				}
				return nil
			})
		}
	}
	return secret.New(os.Environ(), files...)
}

// newWorker returns a worker for one repository. Of the pin, it needs no tier.
func (b *bench) newWorker(ctx context.Context, d *depot, plan *compiler.Plan, pin *machine.Pin, hasAgents bool) *worker.Worker {
	_, base := pin.BaseOf(d.name)
	config := worker.Config{
		RunID: b.hold.ID, Owner: b.engine.Owner(b.hold.ID), Task: pin.Task, Title: pin.Title(), Plan: plan, Place: b.place, HasAgents: hasAgents,
		Repo: d.repo, Base: base, Pool: d.pool, Branch: d.branch,
		BaseCopy: func(ctx context.Context, repo string) (string, error) {
			_, base := pin.BaseOf(repo)
			return b.home.pool.Snapshot(ctx, b.depotOf(repo).repo, base.Commit)
		},
		Outlet:   sync.OnceValues(func() (*worker.Outlet, error) { return b.outlet(ctx, plan, pin, d) }),
		StateDir: b.engine.Store.Home, LogDir: b.engine.Store.LogDir(b.hold.ID),
		Hooks: b.hooksOf(plan), Recalled: pin.Recalled,
		Executors: b.executors, Checks: b.engine.Checks, Secrets: b.secrets, Sensitive: b.sensitive, Log: b.engine.Log,
	}
	if pin.Issue != nil {
		config.Issue = pin.Issue.Key
	}
	return worker.New(ctx, config)
}

// plannedOf returns a depot's repo block.
func plannedOf(plan *compiler.Plan, d *depot) *compiler.Repo {
	if d.name == "" {
		return plan.Repo
	}
	return plan.RepoNamed(d.name)
}

// outlet makes no request. It returns nil for a repository whose branches are the result.
func (b *bench) outlet(ctx context.Context, plan *compiler.Plan, pin *machine.Pin, d *depot) (*worker.Outlet, error) {
	planned := plannedOf(plan, d)
	destination, ok := pin.Destinations[planned.Name]
	if !ok {
		return nil, nil
	}
	forge, err := b.engine.Forge(destination)
	if err != nil {
		return nil, err
	}
	baseName, _ := pin.BaseOf(d.name)
	outlet := newOutlet(ctx, forge, d.repo, planned, baseName)
	outlet.Destination = destination
	return outlet, nil
}

// Remote returns a repository's remote, with its forge's login.
func (e *Engine) Remote(ctx context.Context, destination runtime.Destination, repo *git.Repo, planned *compiler.Repo) (git.Remote, error) {
	forge, err := e.Forge(destination)
	if err != nil {
		return git.Remote{}, err
	}
	return newOutlet(ctx, forge, repo, planned, "").Remote, nil
}

func newOutlet(ctx context.Context, forge runtime.Forge, repo *git.Repo, planned *compiler.Repo, baseName string) *worker.Outlet {
	return &worker.Outlet{Forge: forge, Remote: LoggedIn(ctx, forge, repo, planned.Delivery.Remote), BaseBranch: report.BaseBranch(baseName, planned)}
}

// LoggedIn returns the named remote, with a forge's login if that is where it leads.
func LoggedIn(ctx context.Context, forge runtime.Forge, repo *git.Repo, name string) git.Remote {
	remote := git.Remote{Repo: repo, Name: name}
	// The token goes only where git will really send it, whatever rewrites the URL.
	fetchURL, _ := repo.Run(ctx, "remote", "get-url", "--", remote.Name)
	pushURLs, _ := repo.Run(ctx, "remote", "get-url", "--push", "--all", "--", remote.Name)
	if user, password, ok := forge.GitLogin(fetchURL); ok && pushURLs == fetchURL {
		remote.User, remote.Password = user, password
	}
	return remote
}
