package temporal

import (
	"context"
	"slices"
	"testing"
	"time"

	"github.com/hashicorp/go-hclog"
	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/testsuite"
	"go.temporal.io/sdk/worker"

	"github.com/conductor/conductor/runtime/relay"
)

func newEnvironment() *testsuite.TestWorkflowEnvironment {
	var suite testsuite.WorkflowTestSuite
	suite.SetLogger(hclog.NewNullLogger())
	return suite.NewTestWorkflowEnvironment().SetTestTimeout(time.Minute).SetWorkerOptions(worker.Options{DeadlockDetectionTimeout: time.Minute})
}

func TestJobIsOfferedAgainOnlyIfNoWorkerBeganIt(t *testing.T) {
	env, offers := newEnvironment(), 0
	env.RegisterActivityWithOptions(func(context.Context, relay.Ticket) (relay.Report, error) {
		if offers++; offers == 1 {
			return relay.Report{}, temporal.NewHeartbeatTimeoutError()
		}
		return relay.Report{}, temporal.NewHeartbeatTimeoutError(begun)
	}, activity.RegisterOptions{Name: performActivity})
	env.ExecuteWorkflow(ask, relay.Ticket{})
	var trouble string
	if err := env.GetWorkflowResult(&trouble); err != nil || offers != 2 || trouble != "it stopped answering" {
		t.Errorf("after %d offers, the trouble is %q (%v)", offers, trouble, err)
	}
}

// A person sees that the run has halted once the turn is pushed, which is before the workflow ends.
func TestOrderDuringTheLastTurnOfACancelledWorkflowGoesOn(t *testing.T) {
	env := newEnvironment()
	var halts []bool
	env.RegisterActivityWithOptions(func(_ context.Context, turn relay.Turn) (relay.Outlook, error) {
		switch halts = append(halts, turn.Halt); len(halts) {
		case 1:
			env.CancelWorkflow()
			return relay.Outlook{Driven: true}, nil
		case 2:
			env.UpdateWorkflow(orderUpdate, "resume", &testsuite.TestUpdateCallback{}, relay.Order{})
		}
		return relay.Outlook{}, nil
	}, activity.RegisterOptions{Name: advanceActivity})
	env.ExecuteWorkflow(Run, relay.Turn{First: true})
	if want := []bool{false, true, false}; env.GetWorkflowError() != nil || !slices.Equal(halts, want) {
		t.Errorf("the turns that halt are %v (%v), want %v", halts, env.GetWorkflowError(), want)
	}
}
