package temporal

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/serviceerror"
)

const (
	// outage is how long a run is followed while the server does not answer, and absenceTime
	// while it knows of no worker, as it does not just after a restart.
	outage      = 2 * time.Minute
	absenceTime = 15 * time.Second
)

// Await implements fleet.Cluster.
func (c *Cluster) Await(ctx context.Context, runID string) {
	_ = c.client.GetWorkflow(ctx, workflowID(runID), "").Get(ctx, nil) // Trouble words what matters
}

// findings are what may keep a run from going on.
type findings struct {
	// silence is that of the server, absence that of workers, and failure the workflow's own.
	silence, absence, failure error
}

// Obstacle implements fleet.Cluster.
func (c *Cluster) Obstacle(ctx context.Context, project, runID string, executors []string) error {
	found := c.examine(ctx, project, runID, executors)
	return cmp.Or(found.failure, found.silence, found.absence)
}

// Trouble implements fleet.Cluster.
func (c *Cluster) Trouble(ctx context.Context, project, runID string, executors []string) error {
	found := c.examine(ctx, project, runID, executors)
	silent, vacant := c.silence.lasted(found.silence != nil), c.vacancy.lasted(found.absence != nil)
	switch {
	case found.failure != nil:
		return found.failure
	case silent > outage:
		return found.silence
	case vacant > absenceTime:
		return found.absence
	}
	return nil
}

func (c *Cluster) examine(ctx context.Context, project, runID string, executors []string) findings {
	const mostTries = 5
	asking, cancel := context.WithTimeout(ctx, requestTime)
	defer cancel()
	described, err := c.client.DescribeWorkflow(asking, workflowID(runID), "")
	if _, gone := errors.AsType[*serviceerror.NotFound](err); gone {
		return findings{failure: c.ended(runID)}
	} else if err != nil {
		return findings{silence: c.unreachable(err)}
	}
	switch described.Status {
	case enums.WORKFLOW_EXECUTION_STATUS_FAILED, enums.WORKFLOW_EXECUTION_STATUS_TERMINATED, enums.WORKFLOW_EXECUTION_STATUS_TIMED_OUT:
		return findings{failure: c.ended(runID)}
	}
	for _, activity := range described.RawResponse.GetPendingActivities() {
		if activity.GetAttempt() > mostTries {
			return findings{failure: fmt.Errorf("the workers cannot record the run, and keep trying: %s", activity.GetLastFailure().GetMessage())}
		}
	}
	absence, err := c.absence(ctx, project, executors)
	if err != nil {
		return findings{silence: c.unreachable(err)}
	}
	return findings{absence: absence}
}

func (c *Cluster) ended(runID string) error {
	return fmt.Errorf("the run's workflow has been ended, or Temporal at %s does not have it; nothing finished is lost, so go on with: conductor resume --run %s", c.options.HostPort, runID)
}

// spell is a time through which something has held.
type spell struct{ since time.Time }

func (s *spell) lasted(holds bool) time.Duration {
	if !holds {
		s.since = time.Time{}
		return 0
	} else if s.since.IsZero() {
		s.since = time.Now()
	}
	return time.Since(s.since)
}
