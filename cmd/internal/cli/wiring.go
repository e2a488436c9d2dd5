package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/hashicorp/go-hclog"
	"github.com/spf13/cobra"

	"github.com/conductor/conductor/cmd/internal/project"
	"github.com/conductor/conductor/cmd/internal/view"
	"github.com/conductor/conductor/lang"
	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/fleet"
	"github.com/conductor/conductor/runtime/git"
	"github.com/conductor/conductor/runtime/local"
	"github.com/conductor/conductor/runtime/machine"
	"github.com/conductor/conductor/runtime/store"
	"github.com/conductor/conductor/stdlib"
	"github.com/conductor/conductor/stdlib/forge"
	"github.com/conductor/conductor/stdlib/notify"
)

func (a *app) withPolicyFlag(command *cobra.Command) *cobra.Command {
	command.Flags().StringVar(&a.policy, "policy", "", "use this `POLICY`: a file, a folder, or a name such as std/sdlc")
	return a.withVarFlags(command)
}

func (a *app) withRunFlag(command *cobra.Command) *cobra.Command {
	command.Flags().StringVar(&a.runID, "run", "", "work on the run whose id is, or ends with, `ID` (default: the latest)")
	return command
}

// here returns the current folder by its real path, as git names it.
func here() (string, error) {
	dir, err := os.Getwd()
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(dir)
}

func (a *app) loadPolicy() (*project.Policy, error) { return a.loadPolicyLike(nil) }

// loadPolicyLike loads the policy here, to compare it with a pinned one, which may be nil.
func (a *app) loadPolicyLike(pinned *lang.Sources) (*project.Policy, error) {
	dir, err := here()
	if err != nil {
		return nil, err
	}
	return a.loadPolicyFrom(dir, a.policy, pinned)
}

func (a *app) loadPolicyFrom(dir, flag string, like *lang.Sources) (*project.Policy, error) {
	location, err := project.Find(dir, flag)
	if err != nil {
		return nil, err
	}
	location.Like = like
	if location.Inputs, err = a.variables.inputs(); err != nil {
		return nil, err
	}
	return a.load(location)
}

func (a *app) load(location project.Location) (*project.Policy, error) {
	policy, err := location.Load()
	if err == nil {
		a.compiler.Remember(policy.Plan)
	}
	return policy, err
}

// workplace is the project around the current folder.
type workplace struct {
	fleet.Client
	// repo is nil outside a repository.
	repo *git.Repo
}

func (a *app) workplace(ctx context.Context) (*workplace, error) {
	return a.workplaceBy(func(dir string) (*git.Repo, error) { return git.Find(ctx, dir) })
}

func (a *app) workplaceBy(find func(dir string) (*git.Repo, error)) (*workplace, error) {
	home, homeErr := store.Home()
	identity, hereErr := here()
	if err := errors.Join(homeErr, hereErr); err != nil {
		return nil, err
	}
	repo, err := find(identity)
	checkout := ""
	if err == nil {
		identity, checkout = repo.CommonDir, repo.Dir
	} else if !errors.Is(err, git.ErrNoRepository) {
		return nil, err
	}
	level := cmp.Or(hclog.LevelFromString(os.Getenv("CONDUCTOR_LOG")), hclog.Warn)
	return &workplace{repo: repo, Client: fleet.Client{Engine: a.inSession(&local.Engine{
		Store: store.New(home, identity, a.compiler.Compile), Checkout: checkout, Person: a.person, Through: enclosingAgent(), Checkpoint: a.checkpoint,
		Kinds: stdlib.Executors(), Checks: stdlib.Checks(), Webhook: notify.Webhook,
		Forge: func(destination runtime.Destination) (runtime.Forge, error) { return forge.Open(destination) },
		Log:   hclog.New(&hclog.LoggerOptions{Name: "conductor", Level: level, Output: view.Interject(os.Stderr)}),
	})}}, nil
}

// repoAt spares a second look-up of the repository around the current folder.
func (w *workplace) repoAt(ctx context.Context, dir string) (*git.Repo, error) {
	if w.repo != nil && w.repo.Dir == dir {
		return w.repo, nil
	}
	return git.Find(ctx, dir)
}

// locate finds the top of each of a policy's repositories.
func (w *workplace) locate(ctx context.Context, policy *project.Policy) (place machine.Place, repos []*git.Repo, err error) {
	place = policy.RoughPlace()
	for i, planned := range policy.Plan.Repos {
		repo, err := w.repoAt(ctx, policy.DirOf(planned))
		if err != nil {
			return place, nil, fmt.Errorf("a run needs a repository: %w", err)
		}
		if repos = append(repos, repo); i == 0 {
			place.RepoDir = repo.Dir
		} else {
			place.OtherDirs[planned.Name] = repo.Dir
		}
	}
	return place, repos, policy.CheckRepos(repos)
}

// gitCommand is how the user calls git on a repository from where they typed this command.
func (a *app) gitCommand(repoDir string) []string {
	if dir, _ := here(); a.chdir == "" && strings.HasPrefix(dir+"/", repoDir+"/") {
		return []string{"git"}
	}
	return []string{"git", "-C", repoDir}
}

// findRun returns the run that --run names, or the latest.
func (a *app) findRun(ctx context.Context) (*workplace, string, error) {
	w, err := a.workplace(ctx)
	if err != nil {
		return nil, "", err
	}
	id, err := w.Store.Resolve(a.runID)
	if err != nil {
		if other := w.Store.Elsewhere(a.runID); other != nil {
			w.Store, w.Checkout, id, err = other, "", a.runID, nil
		} else if fetchErr := a.fetchNamed(ctx, w); fetchErr != nil {
			err = errors.Join(err, fetchErr)
		} else {
			id, err = w.Store.Resolve(a.runID)
		}
	}
	if err == nil {
		a.refresh(ctx, w, id)
	}
	return w, id, err
}

// findRunToShow is findRun for a command that changes nothing. It spares asking git for
// the repository if the likely one has the run, since git named it when the run began.
func (a *app) findRunToShow(ctx context.Context) (*workplace, string, error) {
	w, err := a.workplaceBy(func(dir string) (*git.Repo, error) {
		if repo := git.Guess(dir); repo != nil {
			return repo, nil
		}
		return nil, errors.ErrUnsupported
	})
	if err == nil {
		if id, err := w.Store.Resolve(a.runID); err == nil {
			a.refresh(ctx, w, id)
			return w, id, nil
		}
	}
	return a.findRun(ctx)
}
