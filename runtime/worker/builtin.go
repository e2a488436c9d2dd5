package worker

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"sync/atomic"

	"github.com/conductor/conductor/compiler"
	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/machine"
	"github.com/conductor/conductor/runtime/process"
	"github.com/conductor/conductor/runtime/workspace"
)

// builtin runs a check or step of the engine's own, and leaves the worktree at the job's commit.
func (w *Worker) builtin(ctx context.Context, job machine.Job, tree *workspace.Tree, check machine.Command) (report runtime.CheckReport, err error) {
	ctx, cancel := withDeadline(ctx, check.Timeout)
	defer cancel()
	bench := &workbench{w: w, job: job, tree: tree}
	report, err = w.Checks[check.Builtin].Run(ctx, runtime.CheckRequest{
		Settings: check.Settings, Base: job.Base.Commit, Head: job.Start.Commit, RunBase: job.RunBase.Commit,
		Test: job.Repo.Test.ConstantArgv(), TestReport: job.Repo.TestReport.ConstantArgv(), Start: job.Repo.Start.ConstantArgv(),
		ContextWindows: w.Plan.ContextWindows(job.Tier), RunDir: filepath.Dir(w.LogDir), Bench: bench,
		Redact: w.Secrets.String, Survey: job.Repo.Survey, AgentsSince: w.agentsSince,
		Advisory: job.Node.Gate != nil && job.Node.Gate.Mode != compiler.Blocking && check.HardLimit == "",
	})
	if bench.moved && err == nil {
		err = bench.CheckOut(ctx, job.Start.Commit)
	}
	for i := range report.Findings {
		report.Findings[i].Message = w.Secrets.String(fmt.Sprintf("check %s: %s", check.Name, report.Findings[i].Message))
	}
	return report, err
}

// builtinStep gives the step's output to each typed artifact that it produces.
func (w *Worker) builtinStep(ctx context.Context, job machine.Job, tree *workspace.Tree, result *machine.Result) error {
	report, err := w.builtin(ctx, job, tree, job.Commands[0])
	if err != nil {
		return err
	}
	result.Summary, result.Requirements = w.Secrets.String(report.Summary), report.Requirements
	for i := range result.Requirements {
		r := &result.Requirements[i]
		r.Description = w.Secrets.String(r.Description)
		for j, test := range r.Tests {
			r.Tests[j] = w.Secrets.String(test)
		}
	}
	for _, artifact := range job.Node.Produces {
		if !artifact.Typed() {
			continue
		}
		if result.Outputs == nil {
			result.Outputs = map[string]json.RawMessage{}
		}
		result.Outputs[artifact.Name] = w.Secrets.JSON(report.Output)
	}
	return nil
}

// regenerated tells the paths that a built-in step of the job's tier makes afresh.
func (w *Worker) regenerated(job machine.Job) func(path string) bool {
	return func(path string) bool {
		for node := range job.Tier.AllNodes() {
			if node.Command != nil && node.Command.Builtin != nil && w.Checks[node.Command.Builtin.Kind].Regenerates && slices.Contains(node.Writes.Patterns(), path) {
				return true
			}
		}
		return false
	}
}

// workbench implements runtime.Workbench.
type workbench struct {
	w     *Worker
	job   machine.Job
	tree  *workspace.Tree
	moved bool
	// started counts the programs, so that each has an owner of its own.
	started atomic.Int64
}

func (b *workbench) Dir() string { return b.tree.Dir }

func (b *workbench) Git(ctx context.Context, args ...string) (string, error) {
	return b.tree.Git(ctx, args...)
}

func (b *workbench) CheckOut(ctx context.Context, commit string, fromHead ...string) error {
	b.moved = commit != b.job.Start.Commit || len(fromHead) > 0
	rev, err := b.w.Repo.Resolve(ctx, commit)
	if err != nil {
		return err
	}
	return b.tree.Visit(ctx, rev, b.job.Start, fromHead)
}

func (b *workbench) Run(ctx context.Context, argv, env []string, stdout io.Writer) error {
	return b.Exec(ctx, argv, env, stdout, nil)
}

func (b *workbench) Exec(ctx context.Context, argv, env []string, stdout, stderr io.Writer) error {
	site, err := b.w.site(b.job, b.tree, nil)
	if err != nil {
		return err
	}
	out := b.w.newOutput(b.job)
	defer out.finish()
	command := process.Command{Argv: argv, Env: env, Stdout: out.stream(b.w.Secrets), Stderr: out.stream(b.w.Secrets)}
	if stdout != nil {
		command.Stdout = io.MultiWriter(command.Stdout, stdout)
	}
	if stderr != nil {
		command.Stderr = io.MultiWriter(command.Stderr, stderr)
	}
	site.Owner = fmt.Sprintf("%s/%d", site.Owner, b.started.Add(1))
	return strictly(b.w.supervise(ctx, watch{owner: site.Owner, tree: b.tree}, func() error { return b.w.builtinRunner(b.job, b.tree, site, command)(ctx, command) }))
}
