package local

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/conductor/conductor/compiler"
	"github.com/conductor/conductor/runtime/container"
	"github.com/conductor/conductor/runtime/git"
	"github.com/conductor/conductor/runtime/machine"
	"github.com/conductor/conductor/runtime/report"
)

// The checks here refuse a run that is bound to fail, before anything is spent.

func (e *Engine) checkPlace(place machine.Place, plan *compiler.Plan) error {
	for _, repo := range plan.Repos {
		dir := place.DirOf(repo.Name)
		if inside, err := filepath.Rel(dir, e.Store.Home); err == nil && filepath.IsLocal(inside) {
			return fmt.Errorf("runs are kept in %s, which is inside the repository; set CONDUCTOR_HOME to a folder outside it", e.Store.Home)
		}
		for _, name := range repo.Copy {
			if _, err := os.Stat(filepath.Join(dir, name)); err != nil {
				return fmt.Errorf("the policy copies %s into each worktree: %w", name, err)
			}
		}
	}
	return nil
}

func (d *Draft) checkRepositories(ctx context.Context) error {
	for _, depot := range d.depots {
		_, base := d.Order.Pin.BaseOf(depot.name)
		if err := depot.repo.CheckUsable(ctx, base); err != nil {
			return fmt.Errorf("%s: %w", depot.repo.Dir, err)
		}
	}
	return nil
}

// CheckExecutors makes sure that each executor could make a call.
func (d *Draft) CheckExecutors(ctx context.Context, executors ...*compiler.Executor) error {
	for _, executor := range executors {
		if _, err := d.executors.Get(ctx, executor); err != nil {
			return err
		}
	}
	return nil
}

// CheckContainers makes sure that the engine of each repository's container answers.
func (d *Draft) CheckContainers(ctx context.Context) error {
	for _, repo := range d.Order.Plan.Repos {
		if repo.Container == nil {
			continue
		}
		if err := container.Check(ctx, repo.Container, d.place.PolicyDir); err != nil {
			return errors.New(d.secrets.String(err.Error()))
		}
	}
	return nil
}

// CheckOutlets makes sure that each pull request could be pushed and opened, and that
// every notifier has somewhere to go.
func (d *Draft) CheckOutlets(ctx context.Context) error {
	for _, notifier := range d.Order.Plan.Notifiers {
		if err := CheckNotifier(ctx, notifier, d.place.PolicyDir); err != nil {
			return err
		}
	}
	for _, depot := range d.depots {
		if err := d.CheckOutlet(ctx, depot.name); err != nil {
			return err
		}
	}
	return nil
}

// CheckOutlet is CheckOutlets for the pull requests of the named repository.
func (d *Draft) CheckOutlet(ctx context.Context, repo string) error {
	depot := d.depotOf(repo)
	return d.noOutlet(depot, d.checkOutlet(ctx, depot))
}

// CheckPushed is as much of CheckOutlet as needs no token: that the remote has the base.
func (d *Draft) CheckPushed(ctx context.Context, repo string, remote git.Remote) error {
	depot := d.depotOf(repo)
	planned := plannedOf(d.Order.Plan, depot)
	if _, ok := d.Order.Pin.Destinations[planned.Name]; !ok {
		return nil
	}
	name, base := d.Order.Pin.BaseOf(depot.name)
	return d.noOutlet(depot, checkPushed(ctx, remote, report.BaseBranch(name, planned), base))
}

func (d *Draft) noOutlet(depot *depot, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("no pull request can be opened for %s: %s\nTo end at a branch instead, set deliver = \"branch\" in its repo block",
		depot.repo.Dir, d.secrets.String(err.Error()))
}

func (d *Draft) checkOutlet(ctx context.Context, depot *depot) error {
	outlet, err := d.outlet(ctx, d.Order.Plan, d.Order.Pin, depot)
	if outlet == nil {
		return err
	}
	if err := outlet.Forge.CheckAccess(ctx); err != nil {
		return err
	}
	_, base := d.Order.Pin.BaseOf(depot.name)
	if err := checkPushed(ctx, outlet.Remote, outlet.BaseBranch, base); err != nil {
		return err
	}
	return outlet.Remote.CheckPush(ctx, base.Commit, d.Branch())
}

func checkPushed(ctx context.Context, remote git.Remote, branch string, base machine.Rev) error {
	theirs, err := remote.Fetch(ctx, branch)
	if err != nil {
		return err
	} else if theirs == "" {
		return fmt.Errorf("%s has no branch %s to merge into; push it, or name another `base`", remote.Name, branch)
	}
	pushed, err := remote.Repo.IsAncestor(ctx, base.Commit, theirs)
	if err == nil && !pushed {
		return fmt.Errorf("%s has commits that are not on %s, and a pull request would publish them; push them first", branch, remote.Name)
	}
	return err
}
