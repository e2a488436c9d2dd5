package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/conductor/conductor/runtime/local"
	"github.com/conductor/conductor/runtime/machine"
)

// application holds the flags of `apply`.
type application struct {
	request
	driving
	autoApprove, installTools bool
	engine                    string
	// saved identifies the plan file that is applied, if any.
	saved []byte
}

func (a *app) applyCommand() *cobra.Command {
	var opts application
	command := &cobra.Command{
		Use:        "apply TASK | PLANFILE",
		SuggestFor: []string{"run", "start", "new"},
		Short:      "Run a task, or a saved plan, to a reviewed branch or pull request",
		Example:    "  conductor apply 'Fix the off-by-one in the pager'\n  conductor apply --task-file task.md --tier standard --budget 30\n  conductor apply --issue ENG-123 --policy std/concerto\n  conductor apply login.plan",
		RunE:       func(cmd *cobra.Command, args []string) error { return a.apply(cmd.Context(), &opts, args) },
	}
	opts.request.register(command.Flags())
	opts.driving.register(command.Flags())
	command.Flags().BoolVar(&opts.autoApprove, "auto-approve", false, "start without asking; approvals inside the run still wait for a person")
	command.Flags().BoolVar(&opts.installTools, "install-tools", false, installToolsUsage)
	command.Flags().StringVar(&opts.engine, "engine", localEngine, "have `ENGINE` drive the run: local, or temporal for the workers of a Temporal service")
	return a.withPolicyFlag(command)
}

func (a *app) apply(ctx context.Context, opts *application, args []string) error {
	w, err := a.workplace(ctx)
	if err = errors.Join(err, opts.checkParallelism()); err != nil {
		return err
	}
	if err := a.chooseEngine(ctx, w, opts); err != nil {
		return err
	}
	p, err := a.proposeToApply(ctx, w, opts, args)
	if err == nil && p.home == nil {
		if w, err = a.offerRepository(ctx, w, p, opts.autoApprove); err == nil {
			err = p.locate(ctx, w)
		}
	}
	if err != nil {
		return err
	}
	var session *local.Session
	secrets, err := a.secrets(p.Policy.Plan, p.Policy.Dir)
	if err != nil && !opts.onWorkers { // they have their own
		return err
	}
	err = a.withDraft(ctx, w, p, func(draft *local.Draft) error {
		draft.Reveal(secrets)
		outset, err := outsetOf(ctx, w, draft, p)
		if err == nil {
			session, err = a.begin(ctx, w, outset, p, opts)
		}
		return err
	})
	if err != nil {
		return err
	}
	return a.drive(ctx, w, session, opts.driving)
}

func (a *app) proposeToApply(ctx context.Context, w *workplace, opts *application, args []string) (*proposal, error) {
	if saved, err := readPlanArgument(args); err != nil {
		return nil, err
	} else if saved != nil {
		opts.autoApprove = true // saving it was the confirmation
		if opts.saved, err = json.Marshal(saved.Pin); err != nil {
			return nil, err
		}
		p, err := a.proposeSaved(ctx, w, &opts.request, saved)
		if err != nil {
			return nil, fmt.Errorf("the saved plan %s is refused: %w", args[0], err)
		}
		return p, nil
	}
	p, err := a.propose(ctx, &opts.request, args)
	if err == nil {
		err = p.estimateUnless(true)
	}
	switch {
	case err != nil:
		return nil, err
	case p.Pin.Task == "":
		return nil, errors.New("apply needs a task or a saved plan, as in: conductor apply 'Fix the off-by-one in the pager'")
	case p.Classification == nil && p.Policy.Plan.Classifier == nil:
		return nil, unsettled(p.Policy.Plan, p.given)
	}
	return p, nil
}

var errNotConfirmed = errors.New("the plan was not confirmed, so nothing was run; to start without being asked, pass --auto-approve")

// begin does all that comes before the first step, in order of rising cost.
func (a *app) begin(ctx context.Context, w *workplace, draft outset, p *proposal, opts *application) (*local.Session, error) {
	uncommitted := make(chan bool, 1)
	go func() {
		dirty, _ := p.home.HasUncommittedWork(ctx) // it decides only whether to say so
		uncommitted <- dirty
	}()
	if err := preflight(ctx, w, draft, p, opts.saved); err != nil {
		return nil, err
	}
	needs, err := a.provide(ctx, p, opts)
	if err != nil {
		return nil, err
	}
	spendsFirst := p.Classification == nil || p.needsShaping()
	if spendsFirst {
		a.warnIfUnconfined(ctx, p)
		if !opts.autoApprove && !a.canAsk(ctx) {
			return nil, errNotConfirmed
		}
	}
	if err := a.consult(ctx, draft, p); err != nil {
		return nil, err
	}
	if err := unmet(needs, p.Tiers()); err != nil { // the tier may have been settled just now
		return nil, err
	}
	if err := checkHasTest(p); err != nil { // a bare repository's tier was open until now
		return nil, err
	}
	p.Branch = draft.Branch()
	a.log.Plan(p.Proposal)
	if a.driver != nil {
		a.log.Textf("\nThe budget counts each subagent once it has ended. This session's own turns come on top.")
	}
	a.log.Textf("")
	if <-uncommitted {
		a.log.Warnf("Your checkout has uncommitted changes. They stay as they are, and are not included: the run starts from commit %.10s.\n", p.Pin.Base.Commit)
	}
	if !spendsFirst || !opts.autoApprove {
		a.warnIfUnconfined(ctx, p)
	}
	if !opts.autoApprove && !a.confirm(ctx, "Run this plan?") {
		return nil, errNotConfirmed
	}
	p.complete()
	return draft.Begin(ctx)
}

// preflight refuses what is bound to fail, or has been done already.
func preflight(ctx context.Context, w *workplace, draft outset, p *proposal, savedPlan []byte) error {
	if err := checkHasTest(p); err != nil {
		return err
	}
	if savedPlan != nil {
		if err := claim(ctx, w, draft, "this plan", savedPlan, func(string) bool { return true }); err != nil {
			return err
		}
	}
	if issue := p.Pin.Issue; issue != nil {
		notCancelled := func(id string) bool {
			run, err := w.Store.Read(id, nil)
			return err != nil || run.Status(false) != machine.Ended
		}
		if err := claim(ctx, w, draft, issue.Key, []byte(issue.URL), notCancelled); err != nil {
			return err
		}
	}
	for _, tier := range p.reachableTiers() {
		if err := draft.CheckExecutors(ctx, tier.Executors()...); err != nil {
			return err
		}
	}
	return errors.Join(draft.CheckContainers(ctx), draft.CheckOutlets(ctx))
}

func claim(ctx context.Context, w *workplace, draft outset, name string, subject []byte, stillCounts func(id string) bool) error {
	earlier, err := draft.Claim(ctx, subject, func(id string) bool { return w.Refresh(ctx, id) != nil || stillCounts(id) })
	if earlier != "" {
		return fmt.Errorf("%s was already applied, as run %s; see it with: conductor status --run %[2]s", name, earlier)
	}
	return err
}
