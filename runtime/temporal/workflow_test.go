package temporal

import (
	"context"
	"slices"
	"testing"
	"time"

	"github.com/hashicorp/go-hclog"
	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/testsuite"
	"go.temporal.io/sdk/worker"

	"github.com/conductor/conductor/runtime/relay"
)

// A person sees that the run has halted once the turn is pushed, which is before the workflow ends.
func TestOrderDuringTheLastTurnOfACancelledWorkflowGoesOn(t *testing.T) {
	var suite testsuite.WorkflowTestSuite
	suite.SetLogger(hclog.NewNullLogger())
	env := suite.NewTestWorkflowEnvironment().SetTestTimeout(time.Minute).SetWorkerOptions(worker.Options{DeadlockDetectionTimeout: time.Minute})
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
