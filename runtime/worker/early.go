package worker

import (
	"context"
	"errors"
	"fmt"

	"github.com/zclconf/go-cty/cty"

	"github.com/conductor/conductor/compiler"
	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/brief"
	"github.com/conductor/conductor/runtime/machine"
)

// The agents here are asked before a run begins. No tier is known yet, so the caller
// says what all the attempts may cost.

const earlyAttempts = 3

// Classify asks the policy's classifier agent for the signals that are not given. It
// sets the pin's classification, whose spend holds even after an error.
func (w *Worker) Classify(ctx context.Context, pin *machine.Pin, given compiler.Signals, budget machine.Budget) error {
	budget.USD, budget.Calls = budget.USD-pin.Shaping.USD, budget.Calls-pin.Shaping.Calls
	var spend machine.Spend
	err := w.askEarly(ctx, runtime.ClassifierNode, w.Plan.Classifier, &spend, budget,
		func(setting brief.Setting, call *machine.Call) brief.Brief {
			return brief.ForClassifier(setting, w.Plan, call)
		},
		func(raw []byte) (err error) {
			pin.Classification, err = brief.ReadClassification(w.Plan, raw, given)
			return err
		})
	if pin.Classification.Spend = spend; err != nil {
		return fmt.Errorf("%w\nChoose the tier yourself with --tier or --signal", err)
	}
	return nil
}

// Shape asks an agent to turn the task into a contract, given a person's answers to
// its questions. It adds the cost to spend.
func (w *Worker) Shape(ctx context.Context, shaper *compiler.Agent, answers []string, spend *machine.Spend, budget machine.Budget) (shaped brief.Shaped, err error) {
	err = w.askEarly(ctx, runtime.ShaperNode, shaper, spend, budget,
		func(setting brief.Setting, call *machine.Call) brief.Brief {
			return brief.ForShaper(setting, shaper, call, answers)
		},
		func(raw []byte) (err error) {
			shaped, err = brief.ReadShaped(raw)
			return err
		})
	return shaped, err
}

func (w *Worker) askEarly(ctx context.Context, node string, agent *compiler.Agent, spend *machine.Spend, budget machine.Budget,
	write func(brief.Setting, *machine.Call) brief.Brief, read func([]byte) error,
) error {
	call := &machine.Call{Executor: agent.Executor}
	job := machine.Job{Node: &compiler.Node{ID: node, Agent: agent}, Work: machine.CallAgent, Repo: w.Plan.Repo, Base: w.Base, Start: w.Base, Call: call}
	prompt, promptErr := agent.Prompts[0].Eval(w.taskAlone)
	model, modelErr := agent.Model.Eval(w.taskAlone)
	setting, settingErr := w.settingOf(job)
	if err := errors.Join(promptErr, modelErr, settingErr); err != nil {
		return err
	}
	call.Prompts, call.Model = []string{prompt}, agent.Executor.ModelName(model)
	reason := "the budget is spent"
	for attempt := 0; attempt < earlyAttempts && spend.USD < budget.USD && spend.Calls < budget.Calls; attempt++ {
		spend.Calls++
		job.Attempt, call.Turn, call.RemainingUSD = spend.Calls, spend.Calls, budget.USD-spend.USD
		result := machine.Result{CostUSD: new(0.0)}
		err := w.consult(ctx, job, write(setting, call), &result, read)
		if spend.Charge(result.CostUSD); err == nil {
			return nil
		}
		failure := w.failure(ctx, err)
		if failure.Kind == machine.Vetoed {
			spend.Calls--
			return fmt.Errorf("the %s was not asked: %w", node, err)
		}
		if reason, call.LastFailure = failure.Message, failure.Message; failure.Kind != machine.Errored && failure.Kind != machine.Overloaded {
			break
		}
	}
	return fmt.Errorf("the %s gave no usable answer: %s", node, reason)
}

// taskAlone implements expr.Answers before any step has run.
func (w *Worker) taskAlone(_, artifact string) (cty.Value, error) {
	if artifact != compiler.TaskArtifact {
		return cty.NilVal, fmt.Errorf("this agent runs before any step, so it cannot use %s", artifact)
	}
	return cty.StringVal(w.Task), nil
}
