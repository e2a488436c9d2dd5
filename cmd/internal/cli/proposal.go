package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/conductor/conductor/cmd/internal/project"
	"github.com/conductor/conductor/cmd/internal/view"
	"github.com/conductor/conductor/compiler"
	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/contract"
	"github.com/conductor/conductor/runtime/git"
	"github.com/conductor/conductor/runtime/local"
	"github.com/conductor/conductor/runtime/machine"
)

// proposal is a task on its way to becoming a run.
type proposal struct {
	view.Proposal
	request *request
	given   compiler.Signals
	place   machine.Place
	home    *git.Repo
	// asked is the task before any shaping, and bare says that its base has no code yet.
	asked string
	bare  bool
}

func newProposal(ctx context.Context, policy *project.Policy, req *request, pin *machine.Pin) *proposal {
	pin.OwnCaps = req.applyTo(pin.OwnCaps)
	pin.Sources = policy.Plan.Sources
	routes := policy.Routes(ctx)
	for i := range routes {
		if req.onWorkers && routes[i].LacksToken {
			routes[i].Reason = ""
		}
	}
	return &proposal{request: req, Proposal: view.Proposal{Policy: policy, Pin: pin, BudgetOf: req.budgetOf, Routes: routes}}
}

// propose does all that needs no model, and no network but for an issue.
func (a *app) propose(ctx context.Context, req *request, args []string) (*proposal, error) {
	task, err := req.task(args, a.in)
	if err = errors.Join(err, req.checkCaps()); err != nil {
		return nil, err
	}
	policy, err := a.loadPolicy()
	if err == nil {
		err = policy.CheckFolders()
	}
	if err != nil {
		return nil, err
	}
	p := newProposal(ctx, policy, req, &machine.Pin{})
	if p.Pin.Issue = req.ticket; req.ticket != nil {
		task, err = taskOf(*req.ticket)
	} else if req.issue != "" {
		p.Pin.Issue, task, err = fetchIssue(ctx, req.issue, p.Routes)
	}
	if err != nil {
		return nil, err
	}
	if task != "" {
		secrets := local.Secrets(policy.RoughPlace(), policy.Plan.Repos).With(policy.Sensitive...)
		if p.Pin.Task = secrets.String(task); p.Pin.Issue != nil {
			p.Pin.Issue.Title = secrets.String(p.Pin.Issue.Title)
		}
	}
	if p.asked = p.Pin.Task; !compiler.IntentIn(p.asked).Empty() {
		policy.Task = p.asked
		if policy, err = a.load(policy.Location); err != nil {
			return nil, err
		}
		p.Policy, p.Pin.Sources = policy, policy.Plan.Sources
	}
	if p.given, err = req.givenSignals(policy.Plan); err != nil {
		return nil, err
	}
	settled, err := req.settle(policy.Plan, p.given)
	if err == nil {
		p.classify(settled)
	}
	return p, err
}

// locate finds each repository, and pins its base and where its results go.
func (p *proposal) locate(ctx context.Context, w *workplace) (err error) {
	var repos []*git.Repo
	if p.place, repos, err = w.locate(ctx, p.Policy); err != nil {
		return err
	}
	pin := p.Pin
	p.home, pin.OtherBases, pin.Destinations = repos[0], map[string]machine.Base{}, map[string]runtime.Destination{}
	for i, planned := range p.Policy.Plan.Repos {
		rev, name, err := repos[i].Base(ctx, planned.Base)
		if err != nil {
			return err
		}
		if i == 0 {
			pin.Base, pin.BaseName = rev, name
		} else {
			pin.OtherBases[planned.Name] = machine.Base{Name: name, Rev: rev}
		}
		route := &p.Routes[i]
		if route.Reason == "" && name == "HEAD" {
			route.Reason = "no branch is checked out to merge into"
		}
		if route.Reason == "" {
			pin.Destinations[planned.Name] = *route.Destination
		} else if planned.Delivery.Mode == compiler.DeliverPullRequest {
			return fmt.Errorf("repo.%s must end in a pull request, but %s", planned.Name, route.Reason)
		}
	}
	err = p.noteIfBare(ctx)
	p.classify(p.Classification)
	return err
}

func (p *proposal) tier() *compiler.Tier { return p.Policy.Plan.Tier(p.Classification.Tier) }

// complete fills in what the pin lacked until the tier was settled.
func (p *proposal) complete() *machine.Pin {
	p.Pin.Classification, p.Pin.Budget, p.Pin.Outline = *p.Classification, p.BudgetOf(p.tier()), p.tier().Outline()
	return p.Pin
}

func (p *proposal) needsShaping() bool {
	_, wellFormed := contract.Parse(p.Pin.Task)
	return p.Policy.Plan.Shaper != nil && p.Pin.Task != "" && !wellFormed
}

// earlyBudget is that of the task's tier or, while there is none, of the lowest.
func (p *proposal) earlyBudget() machine.Budget {
	if p.Classification != nil {
		return p.BudgetOf(p.tier())
	}
	return p.BudgetOf(p.Policy.Plan.Tiers[0])
}

func (p *proposal) order() local.Order {
	return local.Order{Plan: p.Policy.Plan, Pin: p.Pin, Place: p.place, Home: p.home, FixBase: p.request.fixBase}
}

// withDraft hands a draft to use, and discards it if that fails. Its logs then stay
// until a later run clears them away, and the error says what was spent.
func (a *app) withDraft(ctx context.Context, w *workplace, p *proposal, use func(*local.Draft) error) error {
	if err := requireSandbox(ctx, p.Policy.Plan.Sandbox, p.localExecutors()); err != nil {
		return err
	}
	draft, err := w.Draft(ctx, p.order())
	if err != nil {
		return err
	}
	a.signals.guard(draft.ID())
	if err = draft.Admit(ctx); err == nil {
		err = use(draft)
	}
	if err != nil {
		if spend := p.Pin.EarlySpend(); spend.Calls > 0 {
			a.log.Textf("No run began. %s The logs are in %s.", view.Spent(spend), w.Store.LogDir(draft.ID()))
		}
		return errors.Join(err, draft.Abandon())
	}
	return nil
}

// consult asks the agents that come before a run: the shaper, then the classifier.
func (a *app) consult(ctx context.Context, draft outset, p *proposal) error {
	plan := p.Policy.Plan
	if !p.needsShaping() && p.Classification != nil {
		return nil
	}
	var executors []*compiler.Executor
	for _, agent := range []*compiler.Agent{plan.Shaper, plan.Classifier} {
		if agent != nil {
			executors = append(executors, agent.Executor)
		}
	}
	a.progressf("Setting up a worktree, and trying the base commit…")
	if err := draft.CheckExecutors(ctx, executors...); err != nil {
		return err
	}
	if err := draft.TryBase(ctx); err != nil {
		return err
	}
	if p.needsShaping() {
		if _, err := a.shape(ctx, draft, p, plan.Shaper); err != nil {
			return err
		}
	}
	if p.Classification != nil {
		p.classify(p.Classification) // the task has new words
		return nil
	}
	return a.askClassifier(ctx, draft, p)
}

func (a *app) progressf(format string, args ...any) {
	a.log.Textf(format, args...)
	_ = a.log.Flush() // progress that cannot be shown stops nothing
}
