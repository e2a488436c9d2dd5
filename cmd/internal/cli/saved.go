package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"strings"

	"github.com/conductor/conductor/cmd/internal/project"
	"github.com/conductor/conductor/cmd/internal/view"
	"github.com/conductor/conductor/compiler"
	"github.com/conductor/conductor/lang"
	"github.com/conductor/conductor/lang/lazy"
	"github.com/conductor/conductor/runtime/machine"
	"github.com/conductor/conductor/runtime/store"
)

// fileName matches one word with an extension or a slash, which nobody means as a task.
var fileName = lazy.Regexp(`^[\w.~/-]*(/[\w.-]+|\.[a-z]+)$`)

// readPlanArgument returns nil if the argument is a task. A mistyped or damaged
// plan file is an error, so that its name is never sent to an agent as a task.
func readPlanArgument(args []string) (*store.SavedPlan, error) {
	if len(args) != 1 {
		return nil, nil
	}
	if info, err := os.Stat(args[0]); err != nil || !info.Mode().IsRegular() {
		if fileName().MatchString(args[0]) {
			return nil, fmt.Errorf("there is no saved plan %s; if that is the task, say it in a sentence", args[0])
		}
		return nil, nil
	}
	data, err := os.ReadFile(args[0])
	if err != nil {
		return nil, err
	}
	text, _ := lang.DecodeText(data) // what is not text is not a plan either
	saved, err := store.ParsePlan(text)
	if errors.Is(err, store.ErrNotAPlan) {
		return nil, fmt.Errorf("%s is %w\nTo use a file as the task, pass --task-file %s", args[0], err, view.Word(args[0]))
	} else if err != nil {
		return nil, fmt.Errorf("the saved plan %s is refused: %w", args[0], err)
	}
	return saved, nil
}

// proposeSaved accepts a saved plan only if planning now would give the same one.
func (a *app) proposeSaved(ctx context.Context, w *workplace, req *request, saved *store.SavedPlan) (*proposal, error) {
	if req.tier != "" || len(req.signals) > 0 || req.taskFile+req.issue != "" {
		return nil, errors.New("it has its own task and tier, so it goes without --task-file, --issue, --tier and --signal")
	}
	a.policy = cmp.Or(a.policy, saved.Policy)
	if saved.Sources != nil {
		a.variables.pinned = saved.Sources.PinnedInputs()
	}
	policy, err := a.loadPolicyLike(saved.Sources)
	if err = errors.Join(err, req.checkCaps()); err != nil {
		return nil, err
	}
	if _, _, err := saved.Verify(a.compiler.Compile); err != nil {
		return nil, err
	}
	if changed := project.Differences(saved.Sources, policy.Plan.Sources); len(changed) > 0 {
		return nil, fmt.Errorf("the policy has changed since it was saved, in %s; plan again", strings.Join(changed, ", "))
	}
	a.compiler.Remember(policy.Plan)
	pin := saved.Pin
	p := newProposal(ctx, policy, req, &pin)
	p.Classification, p.BudgetOf = &saved.Classification, func(*compiler.Tier) machine.Budget { return req.applyTo(saved.Budget) }
	if err := p.locate(ctx, w); err != nil {
		return nil, err
	}
	for _, repo := range policy.Plan.Repos {
		_, was := saved.BaseOf(repo.Name)
		if name, now := pin.BaseOf(repo.Name); now != was {
			return nil, fmt.Errorf("the base has moved since it was saved: %s was at %.10s, and is at %.10s; plan again", name, was.Commit, now.Commit)
		}
	}
	if !maps.Equal(pin.Destinations, saved.Destinations) {
		return nil, errors.New("its results would now go elsewhere, since a remote or a forge's token has changed; plan again")
	}
	return p, nil
}
