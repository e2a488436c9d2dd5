package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/conductor/conductor/cmd/internal/view"
	"github.com/conductor/conductor/runtime/local"
	"github.com/conductor/conductor/runtime/store"
)

func (a *app) planCommand() *cobra.Command {
	var (
		req request
		out string
		ask bool
	)
	command := &cobra.Command{
		Use:   "plan [TASK]",
		Short: "Show what a run would do, for free and offline",
		Example: "  conductor plan\n  conductor plan --tier minor\n" +
			"  conductor plan 'Add a login page' --signal scope=2 --out login.plan",
		RunE: func(cmd *cobra.Command, args []string) error {
			p, err := a.propose(cmd.Context(), &req, args)
			if err != nil {
				return err
			}
			if err := p.estimateUnless(ask); err != nil {
				return err
			}
			if err := a.completePlan(cmd.Context(), p, ask, out); err != nil {
				return err
			}
			return a.showPlan(p, out)
		},
	}
	req.register(command.Flags())
	command.Flags().StringVar(&out, "out", "", "save the plan to `FILE`, for apply to run exactly")
	command.Flags().BoolVar(&ask, "ask", false, "ask the policy's shaper and classifier, which costs model calls")
	return a.withPolicyFlag(command)
}

// completePlan does what --ask and --out need beyond the policy.
func (a *app) completePlan(ctx context.Context, p *proposal, ask bool, out string) error {
	plan, open := p.Policy.Plan, p.Classification == nil
	switch {
	case (ask || out != "") && p.Pin.Task == "":
		return errors.New("--ask and --out need a task")
	case ask && open && plan.Classifier == nil:
		return fmt.Errorf("this policy has no classifier, so %w", unsettled(plan, p.given))
	case !ask && open && (out != "" || len(p.given) > 0):
		return unsettled(plan, p.given)
	case !ask && out != "" && p.needsShaping():
		return errors.New("the task has no Given-When-Then criteria, and a saved plan must; shape it with conductor shape, or pass --ask")
	case !ask && out == "":
		return nil
	}
	w, err := a.workplace(ctx)
	if err != nil {
		return err
	}
	if err := p.locate(ctx, w); err != nil {
		return err
	}
	if ask {
		err = a.withDraft(ctx, w, p, func(draft *local.Draft) error {
			a.warnIfUnconfined(ctx, p)
			if err := a.consult(ctx, draft, p); err != nil {
				return err
			}
			return draft.Discard()
		})
	}
	if err != nil || out == "" {
		return err
	}
	return store.WritePlan(out, p.Policy.Flag, *p.complete())
}

func (a *app) showPlan(p *proposal, out string) error {
	if a.json {
		document := p.Document()
		if p.Pin.Task == "" && len(p.given) == 0 {
			document.Classification = nil // there is nothing to classify
		}
		return view.JSON(a.out, document)
	}
	a.out.Plan(p.Proposal)
	if p.needsShaping() {
		a.out.Textf("\nThe task has no Given-When-Then criteria, so apply will shape it first, which costs a model call.")
	}
	switch open := p.Pin.Task != "" && p.Classification == nil; {
	case out != "":
		a.out.Textf("\nSaved. To run exactly this plan: conductor apply %s", view.Word(out))
	case p.Classification != nil && p.Classification.Estimate && p.Policy.Plan.Classifier != nil:
		a.out.Textf("\nThe tier is an estimate. The classifier agent picks it when you apply; to see that now, use --ask, which costs a model call.")
	case open && p.Policy.Plan.Classifier != nil:
		a.out.Textf("\nThe classifier agent picks the tier when you apply. To see it now, use --ask, which costs a model call; --tier and --signal are free.")
	case open:
		a.out.Textf("\nTo apply this, choose the tier with --tier or --signal.")
	}
	return nil
}
