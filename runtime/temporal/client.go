package temporal

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/go-hclog"
	"go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/contrib/envconfig"
	"go.temporal.io/sdk/temporal"

	"github.com/conductor/conductor/runtime/fleet"
	"github.com/conductor/conductor/runtime/local"
	"github.com/conductor/conductor/runtime/relay"
	"github.com/conductor/conductor/runtime/secret"
)

const (
	// requestTime bounds a request that needs only the server, and orderTime one that needs a worker too.
	requestTime = 20 * time.Second
	orderTime   = 2 * time.Minute
	// settleTime lets a worker that has just started be heard of.
	settleTime = 5 * time.Second
)

// Cluster is a Temporal service. It implements fleet.Cluster.
type Cluster struct {
	client  client.Client
	options client.Options
	key     secret.SharedKey
	log     hclog.Logger
	// silence and vacancy time what Trouble has found without a break: no server, and no worker.
	silence, vacancy spell
}

// Dial connects by Temporal's usual settings, from the environment and its configuration file.
func Dial(ctx context.Context, log hclog.Logger) (fleet.Cluster, error) {
	key, err := secret.ReadSharedKey(relay.KeyVariable)
	if err != nil {
		return nil, fmt.Errorf("%w\nWorkers and people all need the same one", err)
	}
	options, err := envconfig.LoadDefaultClientOptions()
	if err != nil {
		return nil, fmt.Errorf("read the settings for Temporal: %w", err)
	}
	options.HostPort, options.Namespace = cmp.Or(options.HostPort, client.DefaultHostPort), cmp.Or(options.Namespace, client.DefaultNamespace)
	options.Logger, options.ConnectionOptions.GetSystemInfoTimeout = quietLog{log}, requestTime
	c := &Cluster{options: options, key: key, log: log}
	ctx, cancel := context.WithTimeout(ctx, requestTime)
	defer cancel()
	if c.client, err = client.DialContext(ctx, options); err != nil {
		return nil, c.unreachable(err)
	}
	return c, nil
}

// quietLog keeps the SDK's own notes for CONDUCTOR_LOG=debug, since what matters of them comes back as errors.
type quietLog struct{ hclog.Logger }

func (l quietLog) Info(message string, pairs ...any) { l.Debug(message, pairs...) }

func (l quietLog) Error(message string, pairs ...any) {
	if message == "Activity error." {
		l.Debug(message, pairs...)
	} else {
		l.Logger.Error(message, pairs...)
	}
}

// Close implements fleet.Cluster.
func (c *Cluster) Close() { c.client.Close() }

func (c *Cluster) unreachable(err error) error {
	return fmt.Errorf("cannot use the namespace %q of Temporal at %s: %w\nCheck TEMPORAL_ADDRESS, TEMPORAL_NAMESPACE and the TLS settings. To try conductor with a server here: temporal server start-dev",
		c.options.Namespace, c.options.HostPort, err)
}

// queue is where a project's workflows and turns go. It depends on the key, so that no
// worker is handed a run that it could not read.
func (c *Cluster) queue(project string) string {
	digest, _ := c.key.Derive("queue of " + project) // it fails only for a length that is not asked for
	first, _, _ := strings.Cut(project, " ")
	return fmt.Sprintf("conductor/%.40s-%x", first[strings.LastIndexByte(first, '/')+1:], digest[:6])
}

func jobQueue(queue, executor string) string {
	if executor == "" {
		return queue + "/commands"
	}
	return queue + "/executor." + executor
}

func workflowID(runID string) string { return "conductor/" + runID }

// Check implements fleet.Cluster.
func (c *Cluster) Check(ctx context.Context, project string, executors []string) error {
	for deadline := time.Now().Add(settleTime); ; time.Sleep(settleTime / 10) {
		absence, err := c.absence(ctx, project, executors)
		if err != nil {
			return c.unreachable(err)
		} else if absence == nil || time.Now().After(deadline) {
			return absence
		}
	}
}

// absence goes by those that poll for workflows. They always do, where those that poll
// for jobs stop while their slots are full.
func (c *Cluster) absence(ctx context.Context, project string, executors []string) (absence, err error) {
	ctx, cancel := context.WithTimeout(ctx, requestTime)
	defer cancel()
	for _, executor := range slices.Concat([]string{""}, executors) {
		queue := c.queue(project)
		if executor != "" {
			queue = jobQueue(queue, executor)
		}
		described, err := c.client.DescribeTaskQueue(ctx, queue, enums.TASK_QUEUE_TYPE_WORKFLOW)
		switch {
		case err != nil:
			return nil, err
		case len(described.GetPollers()) > 0:
		case executor == "":
			return fmt.Errorf("no worker serves %s through Temporal at %s; in a clone of it, and with the same %s, start one with: conductor worker",
				project, c.options.HostPort, relay.KeyVariable), nil
		default:
			return fmt.Errorf("no worker of %s has executor.%s; where it is installed, start one with: conductor worker --executor %[2]s", project, executor), nil
		}
	}
	return nil, nil
}

// Order implements fleet.Cluster. It starts the run's workflow if it has none, as one that waits has not.
func (c *Cluster) Order(ctx context.Context, project string, order relay.Order) error {
	if err := c.Check(ctx, project, nil); err != nil {
		return err
	}
	began := time.Now()
	waiting, cancel := context.WithTimeout(ctx, orderTime)
	defer cancel()
	start := c.client.NewWithStartWorkflowOperation(client.StartWorkflowOptions{
		ID: workflowID(order.RunID), TaskQueue: c.queue(project), WorkflowIDConflictPolicy: enums.WORKFLOW_ID_CONFLICT_POLICY_USE_EXISTING,
	}, RunWorkflow, relay.Turn{RunID: order.RunID, Known: order.Known, First: true, Parallelism: cmp.Or(order.Parallelism, local.DefaultParallelism)})
	update, err := c.client.UpdateWithStartWorkflow(waiting, client.UpdateWithStartWorkflowOptions{
		StartWorkflowOperation: start,
		UpdateOptions:          client.UpdateWorkflowOptions{UpdateName: orderUpdate, Args: []any{order}, WaitForStage: client.WorkflowUpdateStageCompleted},
	})
	if err == nil {
		err = update.Get(waiting, nil)
	}
	if refusal, ok := errors.AsType[*temporal.ApplicationError](err); ok {
		return fmt.Errorf("%s; see how it stands with: conductor status --run %s", refusal.Message(), order.RunID)
	} else if err == nil {
		return nil
	}
	if time.Since(began) > orderTime-settleTime { // the server may see the deadline before the context does
		err = cmp.Or(c.Trouble(ctx, project, order.RunID, nil), fmt.Errorf("no worker of %s has answered within %s", project, orderTime))
	}
	return fmt.Errorf("%w\nThis may still take effect; see whether it has with: conductor status --run %s", err, order.RunID)
}

// Ask implements fleet.Cluster.
func (c *Cluster) Ask(ctx context.Context, project string, ticket relay.Ticket) error {
	options := client.StartWorkflowOptions{ID: workflowID(ticket.RunID), TaskQueue: c.queue(project)}
	asked, err := c.client.ExecuteWorkflow(ctx, options, askWorkflow, ticket)
	if err != nil {
		return c.unreachable(err)
	}
	defer func() { // nobody would read a later answer
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), settleTime)
		defer cancel()
		_ = c.client.CancelWorkflow(ctx, asked.GetID(), asked.GetRunID()) // it has usually ended
	}()
	waiting, cancel := context.WithCancel(ctx)
	defer cancel()
	answered := make(chan error, 1)
	go func() {
		trouble := ""
		err := asked.Get(waiting, &trouble)
		if err == nil && trouble != "" {
			err = fmt.Errorf("the worker that was to ask %s failed: %s", ticket.Node, trouble)
		}
		answered <- err
	}()
	for {
		select {
		case err := <-answered:
			return err
		case <-time.After(settleTime):
			if err := c.Trouble(ctx, project, ticket.RunID, []string{ticket.Executor}); err != nil {
				return err
			}
		}
	}
}
