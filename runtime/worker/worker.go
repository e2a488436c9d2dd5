// Package worker performs the jobs that the state machine calls for. It decides
// nothing about what runs next, so every driver can use it.
package worker

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hashicorp/go-hclog"

	"github.com/conductor/conductor/compiler"
	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/brief"
	"github.com/conductor/conductor/runtime/confine"
	"github.com/conductor/conductor/runtime/consensus"
	"github.com/conductor/conductor/runtime/git"
	"github.com/conductor/conductor/runtime/guard"
	"github.com/conductor/conductor/runtime/hook"
	"github.com/conductor/conductor/runtime/machine"
	"github.com/conductor/conductor/runtime/secret"
	"github.com/conductor/conductor/runtime/workspace"
)

// Config is what a worker needs to know about its run, and about the one
// repository that it works on.
type Config struct {
	RunID string
	// Owner marks the run's processes, apart from those that other workers start for it.
	Owner string
	Task  string
	// Title is the task in one line, and Issue the key of its ticket, if it has one.
	Title, Issue string
	Plan         *compiler.Plan
	Place        machine.Place
	// HasAgents is false for a tier of commands alone. Those run no code but the
	// user's own, so they are not confined and keep the whole environment.
	HasAgents bool

	Repo *git.Repo
	// Base is the repository's pinned commit.
	Base machine.Rev
	Pool *workspace.Pool
	// BaseCopy returns a folder with the pinned commit of the named repository, for reading.
	BaseCopy func(ctx context.Context, repo string) (string, error)
	// Branch returns the same value for the same name.
	Branch func(name string) *git.Branch
	// Outlet is called only where there is to be a pull request.
	Outlet func() (*Outlet, error)
	// StillDue, if set, is asked before a push, and refuses a job that another has replaced.
	StillDue func(context.Context, machine.Job) error
	// StateDir holds the records of all runs, and LogDir the logs of this one.
	StateDir, LogDir string

	Hooks     hook.Runner
	Recalled  []machine.Recollection
	Executors *Executors
	Checks    map[string]runtime.CheckKind
	Secrets   *secret.Redactor
	// Sensitive has the values of the plan's sensitive variables.
	Sensitive map[string]string
	Log       hclog.Logger
}

// Worker performs a run's jobs in one repository. It is safe for concurrent use.
type Worker struct {
	Config
	sandbox func() (*confine.Sandbox, error)
	setting func() (brief.Setting, error)
	env     func() []string
	rules   func() guard.Rules
	// agentsSince is zero for a tier that has none.
	agentsSince  time.Time
	lastSighting atomic.Pointer[sighting]
}

// New does no work: what only some jobs need is found out on first use.
func New(ctx context.Context, config Config) *Worker {
	w := &Worker{Config: config}
	if config.HasAgents {
		w.agentsSince = time.Now()
	}
	w.sandbox = sync.OnceValues(func() (*confine.Sandbox, error) { return w.newSandbox(context.WithoutCancel(ctx)) })
	w.env = sync.OnceValue(func() []string { return w.environment(nil) })
	w.rules = sync.OnceValue(func() guard.Rules {
		return guard.Rules{Pinned: w.pinnedPaths(), Commands: w.gateCommands(), Secrets: w.Secrets}
	})
	w.setting = sync.OnceValues(func() (brief.Setting, error) { return w.newSetting(ctx) })
	return w
}

// Do performs a job. Whatever goes wrong is in the result, and any commit that
// the result names is on disk.
func (w *Worker) Do(ctx context.Context, job machine.Job) *machine.Result {
	w.Log.Debug("job starts", "node", job.Node.ID, "work", job.Work, "attempt", job.Attempt, "commit", job.Start.Commit)
	result := &machine.Result{}
	if job.Work.CallsModel() {
		result.CostUSD = new(0.0) // until an executor is called, nothing is spent
	}
	if err := w.perform(ctx, job, result); err != nil {
		*result = machine.Result{Failure: w.failure(ctx, err), Saved: result.Saved, CostUSD: result.CostUSD, Usage: result.Usage, Model: result.Model, Program: result.Program}
	}
	w.Log.Debug("job ends", "node", job.Node.ID, "work", job.Work, "failure", result.Failure)
	return result
}

func (w *Worker) perform(ctx context.Context, job machine.Job, result *machine.Result) error {
	if job.Err != nil {
		return needsPerson(fmt.Errorf("%w; rerun the step that gave the value, or mend the policy and adopt it", job.Err))
	}
	switch job.Work {
	case machine.Prepare:
		return w.prepare(ctx, job)
	case machine.Combine:
		return w.combine(ctx, job, result)
	case machine.CallAgent, machine.RunCommand:
		return w.step(ctx, job, result)
	case machine.RunChecks:
		return w.checks(ctx, job, result)
	case machine.CallJudge:
		return w.judge(ctx, job, result)
	case machine.Tally:
		result.Findings = consensus.Tally(job.Ballots, len(job.Node.Agents()))
		return nil
	case machine.Deliver:
		return w.deliver(ctx, job, result)
	}
	return fmt.Errorf("unknown work %q", job.Work)
}

// needsPerson marks an error that is no fault of the step, so no retry is spent.
func needsPerson(err error) error {
	if _, vetoed := errors.AsType[*hook.VetoError](err); err == nil || vetoed {
		return err
	}
	return &runtime.NeedsPersonError{Reason: err.Error()}
}

func (w *Worker) failure(ctx context.Context, err error) *machine.Failure {
	failure := &machine.Failure{Kind: machine.Errored, Message: w.Secrets.String(err.Error())}
	if _, ok := errors.AsType[*trespassError](err); ok {
		failure.Kind = machine.NeedsPerson
	} else if ctx.Err() != nil {
		failure.Kind, failure.Message = machine.Interrupted, "interrupted"
	} else if veto, ok := errors.AsType[*hook.VetoError](err); ok {
		return veto.Failure()
	} else {
		failure = FailureOf(err, failure.Message)
	}
	return failure
}

// FailureOf says what an executor's error costs.
func FailureOf(err error, message string) *machine.Failure {
	failure := &machine.Failure{Kind: machine.Errored, Message: message}
	if limit, ok := errors.AsType[*runtime.UsageLimitError](err); ok {
		failure.Kind, failure.Until = machine.Limited, limit.ResetsAt
	} else if _, ok := errors.AsType[*runtime.OverloadedError](err); ok {
		failure.Kind = machine.Overloaded
	} else if _, ok := errors.AsType[*runtime.NeedsPersonError](err); ok {
		failure.Kind = machine.NeedsPerson
	}
	return failure
}

// ref names a commit that a job made. Serials are never reused, so no ref is
// ever moved and no work is ever dropped.
func (w *Worker) ref(kind string, job machine.Job) string {
	return git.RunRef(w.RunID, kind, job.Node.ID, int64(job.Serial))
}
