package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/conductor/conductor/runtime/local"
	"github.com/conductor/conductor/runtime/machine"
)

func (a *app) classifyCommand() *cobra.Command {
	var (
		req request
		ask bool
	)
	command := &cobra.Command{
		Use:     "classify TASK",
		Short:   "Show a task's signals, score and tier, for free and offline",
		Example: "  conductor classify 'Fix the off-by-one in the pager'\n  conductor classify --issue ENG-123 --signal scope=3\n  conductor classify --task-file task.md --ask",
		RunE: func(cmd *cobra.Command, args []string) error {
			p, err := a.propose(cmd.Context(), &req, args)
			if err != nil {
				return err
			}
			if err := a.classifyAlone(cmd.Context(), p, ask); err != nil {
				return err
			}
			return show(a, p.ClassificationDocument(), func() { a.out.Classification(p.Proposal) })
		},
	}
	req.registerSource(command.Flags())
	req.registerSignals(command.Flags())
	req.caps.register(command.Flags())
	command.Flags().BoolVar(&ask, "ask", false, "ask the policy's classifier agent, which costs a model call")
	return a.withPolicyFlag(command)
}

func (a *app) classifyAlone(ctx context.Context, p *proposal, ask bool) error {
	plan := p.Policy.Plan
	switch {
	case p.Pin.Task == "" && (len(p.given) == 0 || p.Classification == nil):
		return errors.New("classify needs a task, as in: conductor classify 'Fix the off-by-one in the pager'")
	case p.Classification != nil:
		return nil
	case ask && plan.Classifier == nil:
		return errors.New("this policy has no classifier agent to ask")
	case !ask && len(plan.Rules) > 0:
		return p.estimateUnless(false)
	case !ask:
		advice := "give --signal NAME=VALUE for " + strings.Join(plan.MissingSignals(p.given), ", ")
		if len(plan.Signals) == 0 {
			advice = "declare signals, and rules in a classifier block"
		} else if plan.Classifier != nil {
			advice += ", or pass --ask, which costs a model call"
		}
		return fmt.Errorf("this policy has no rules to classify by; %s", advice)
	}
	w, err := a.workplace(ctx)
	if err == nil {
		err = p.locate(ctx, w)
	}
	if err != nil {
		return err
	}
	return a.withDraft(ctx, w, p, func(draft *local.Draft) error {
		a.warnIfUnconfined(ctx, p)
		if err := draft.CheckExecutors(ctx, plan.Classifier.Executor); err != nil {
			return err
		}
		if err := a.askClassifier(ctx, draft, p); err != nil {
			return err
		}
		return draft.Discard()
	})
}

// estimateUnless settles a task's tier by the policy's rules, unless it is settled
// already or the caller will ask an agent that the policy has.
func (p *proposal) estimateUnless(willAsk bool) error {
	plan := p.Policy.Plan
	if p.Classification != nil || p.Pin.Task == "" || len(plan.Rules) == 0 || willAsk && plan.Classifier != nil {
		return nil
	}
	signals, reasons := plan.Estimate(p.Pin.Task, p.given)
	estimated, err := machine.Classify(plan, signals, machine.ByRules)
	if err != nil {
		return err
	}
	estimated.Reasons = reasons
	p.classify(&estimated)
	return nil
}

func (a *app) askClassifier(ctx context.Context, draft outset, p *proposal) error {
	a.progressf("Asking %s for the task's tier…", p.Policy.Plan.Classifier.Name)
	if err := draft.Classify(ctx, p.given, p.earlyBudget()); err != nil {
		return err
	}
	p.classify(&p.Pin.Classification)
	return nil
}
