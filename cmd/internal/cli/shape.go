package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/conductor/conductor/cmd/internal/view"
	"github.com/conductor/conductor/compiler"
	"github.com/conductor/conductor/lang"
	"github.com/conductor/conductor/runtime/contract"
	"github.com/conductor/conductor/runtime/local"
	"github.com/conductor/conductor/stdlib"
)

func (a *app) shapeCommand() *cobra.Command {
	var (
		req request
		out string
	)
	command := &cobra.Command{
		Use:     "shape IDEA",
		Short:   "Turn a rough idea into a contract with Given-When-Then criteria",
		Example: "  conductor shape 'Let people reset their password' --out task.md\n  conductor apply --task-file task.md",
		RunE: func(cmd *cobra.Command, args []string) error {
			p, err := a.propose(cmd.Context(), &req, args)
			if err != nil {
				return err
			}
			shaped, err := a.shapeAlone(cmd.Context(), p)
			if err != nil {
				return err
			}
			if out != "" {
				if err := os.WriteFile(out, []byte(p.Pin.Task+"\n"), 0o644); err != nil {
					return fmt.Errorf("%w\nThe contract was:\n\n%s", err, p.Pin.Task)
				}
				a.log.Textf("Saved. To run it: conductor apply --task-file %s", view.Word(out))
			}
			return show(a, view.ContractDocumentOf(shaped, p.Pin), func() { a.out.Textf("%s", p.Pin.Task) })
		},
	}
	req.registerTask(command.Flags())
	req.caps.register(command.Flags())
	command.Flags().StringVar(&out, "out", "", "also write the contract to `FILE`")
	return a.withPolicyFlag(command)
}

func (a *app) shapeAlone(ctx context.Context, p *proposal) (shaped contract.Contract, err error) {
	if p.Pin.Task == "" {
		return shaped, errors.New("shape needs an idea, as in: conductor shape 'Let people reset their password'")
	}
	if shaped, wellFormed := contract.Parse(p.Pin.Task); wellFormed {
		a.log.Textf("This is a contract already, so it is left as it is.")
		return shaped, nil
	}
	shaper, shaperErr := a.shaperOf(p.Policy.Plan)
	w, err := a.workplace(ctx)
	if err = errors.Join(shaperErr, err); err != nil {
		return shaped, err
	}
	if err := errors.Join(p.locate(ctx, w), requireSandbox(ctx, p.Policy.Plan.Sandbox, executorsOf(shaper))); err != nil {
		return shaped, err
	}
	err = a.withDraft(ctx, w, p, func(draft *local.Draft) error {
		a.warnIfUnconfined(ctx, p)
		if err := draft.CheckExecutors(ctx, shaper.Executor); err != nil {
			return err
		}
		if shaped, err = a.shape(ctx, draft, p, shaper); err != nil {
			return err
		}
		return draft.Discard()
	})
	return shaped, err
}

// shaperOf returns the policy's shaper, or else the standard one on the policy's executor.
func (a *app) shaperOf(plan *compiler.Plan) (*compiler.Agent, error) {
	if plan.Shaper != nil {
		return plan.Shaper, nil
	}
	dir, err := here()
	if err != nil {
		return nil, err
	}
	standard, err := a.loadPolicyFrom(dir, stdlib.ShapingPolicy, nil)
	if err != nil {
		return nil, err
	}
	borrowed := *standard.Plan.Shaper
	borrowed.Executor = plan.Executors[lang.DefaultExecutor]
	return &borrowed, nil
}

// mostRounds of questions are enough for any real gap.
const mostRounds = 3

// shape replaces the proposal's task with a contract, asking the person about gaps.
func (a *app) shape(ctx context.Context, draft outset, p *proposal, shaper *compiler.Agent) (contract.Contract, error) {
	answers := p.request.answers
	for round := 0; ; round++ {
		a.progressf("Asking %s to shape the task…", shaper.Name)
		shaped, err := draft.Shape(ctx, shaper, answers, p.earlyBudget())
		switch {
		case err != nil:
			return contract.Contract{}, err
		case shaped.Contract != nil:
			p.Pin.Task = strings.TrimSpace(shaped.Contract.Markdown())
			a.log.Textf("Shaped%s. %s", view.IfScripted(shaper), view.Spent(p.Pin.Shaping))
			return *shaped.Contract, nil
		case shaped.Refusal != nil:
			return contract.Contract{}, fmt.Errorf("the task is refused as a %s%s: %s", strings.ReplaceAll(shaped.Refusal.Kind, "_", " "), view.IfScripted(shaper), shaped.Refusal.Reason)
		case !a.hasPerson() || round == mostRounds:
			return contract.Contract{}, fmt.Errorf("the task has gaps that only you can fill; add to it, or give each answer with --answer TEXT:\n- %s", strings.Join(shaped.Questions, "\n- "))
		}
		for _, question := range shaped.Questions {
			a.log.Question(question)
			answer := a.readLine(ctx)
			if answer == "" {
				return contract.Contract{}, errors.New("a question was not answered, so the task was not shaped")
			}
			answers = append(answers, question+"\n"+answer)
		}
	}
}
