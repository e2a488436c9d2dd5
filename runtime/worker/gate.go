package worker

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/brief"
	"github.com/conductor/conductor/runtime/machine"
	"github.com/conductor/conductor/runtime/process"
	"github.com/conductor/conductor/runtime/workspace"
)

// checks runs all of a gate's checks, so that the fixer hears of every failure at once.
func (w *Worker) checks(ctx context.Context, job machine.Job, result *machine.Result) error {
	if covers := job.Node.Gate.Covers; covers != nil && job.Judged.Tree != "" {
		changed, err := w.Repo.Changed(ctx, job.Judged.Tree, job.Start.Tree)
		if err != nil {
			return needsPerson(err)
		}
		result.CoversChanged = slices.ContainsFunc(changed, covers.Match)
	}
	if len(job.Commands) == 0 {
		return nil
	}
	tree, err := w.take(ctx, job, workspace.Inspect)
	if err != nil {
		return err
	}
	defer w.Pool.Release(tree)
	if err := w.removeStrays(ctx, job, tree, result); err != nil {
		return needsPerson(err)
	}
	for i, check := range job.Commands {
		if i > 0 { // a check may use what an earlier one built, but must see the tree that is judged
			if err := tree.Revert(ctx); err != nil {
				return needsPerson(err)
			}
		}
		if err := w.check(ctx, job, tree, check, result); err != nil {
			return err
		}
	}
	return nil
}

// removeStrays keeps checks from passing on code that the branch does not have. The
// set-up runs again, since it may be what generates such files.
func (w *Worker) removeStrays(ctx context.Context, job machine.Job, tree *workspace.Tree, result *machine.Result) error {
	folder := w.asideDir(job)
	strays, err := tree.RemoveStrays(ctx, job.Base.Commit, job.Start.Commit, folder)
	if err == nil && len(strays) > 0 {
		err = tree.SetUpAgain(ctx, w.recipe(job))
	}
	_, trespassed := errors.AsType[*trespassError](err)
	if _, failed := errors.AsType[*commandError](err); failed && !trespassed { // some set-ups work only once
		err = tree.Remake(ctx, w.recipe(job))
	}
	strays = slices.DeleteFunc(strays, func(name string) bool {
		_, err := os.Lstat(filepath.Join(tree.Dir, name))
		return err == nil
	})
	if len(strays) > 0 {
		result.Findings = append(result.Findings, runtime.Finding{Severity: runtime.Medium, Type: "ignored_file", Path: strays[0], Message: fmt.Sprintf(
			"An agent wrote %s, which git ignores, so the branch lacks it and the checks ran without it. If it belongs in the project, stop ignoring it. A copy is in %s.", list(strays), folder)})
	}
	return err
}

// asideDir is for work that no commit can hold.
func (w *Worker) asideDir(job machine.Job) string {
	return filepath.Join(w.LogDir, fmt.Sprintf("%s.%d.files", job.Node.ID, job.Attempt))
}

// check returns an error if the check could not say yes or no.
func (w *Worker) check(ctx context.Context, job machine.Job, tree *workspace.Tree, check machine.Command, result *machine.Result) error {
	w.note(job, "check %s: %s", check.Name, check.Display)
	perform := w.command
	if check.Builtin != "" {
		perform = w.builtin
	}
	report, err := perform(ctx, job, tree, check)
	if err != nil {
		return fmt.Errorf("check %s: %w", check.Name, err)
	}
	RecordCheck(check, report, result)
	return nil
}

// RecordCheck adds what one check found to its gate's result.
func RecordCheck(check machine.Command, report runtime.CheckReport, result *machine.Result) {
	for _, finding := range report.Findings {
		if check.HardLimit != "" && finding.Fails() {
			finding.Severity, finding.Type, finding.Message = runtime.Critical, runtime.HardLimitFinding, check.HardLimit+"\n"+finding.Message
		}
		result.Findings = append(result.Findings, finding)
	}
	result.Proofs = append(result.Proofs, report.Proofs...)
	result.Checks = append(result.Checks, machine.CheckResult{Name: check.Name, Passed: !slices.ContainsFunc(report.Findings, runtime.Finding.Fails)})
}

// command runs a check that passes by exiting 0.
func (w *Worker) command(ctx context.Context, job machine.Job, tree *workspace.Tree, check machine.Command) (report runtime.CheckReport, err error) {
	var failed error
	err = w.superviseStrictly(ctx, job, tree, func() error {
		failed = w.run(ctx, job, tree, check)
		if _, ran := errors.AsType[*commandError](failed); !ran || process.CouldNotStart(failed) || ctx.Err() != nil {
			return failed
		}
		return nil
	})
	if err == nil && failed != nil {
		report.Findings = []runtime.Finding{{
			Severity: runtime.High, Type: runtime.CheckFinding, Message: w.Secrets.String(fmt.Sprintf("check %s: %v", check.Name, failed)),
		}}
	}
	return report, err
}

func (w *Worker) judge(ctx context.Context, job machine.Job, result *machine.Result) error {
	setting, err := w.settingOf(job)
	if err != nil {
		return err
	}
	diff, err := brief.DiffOf(ctx, w.Repo, job.Base.Commit, job.Start.Commit)
	if err != nil {
		return needsPerson(err)
	}
	return w.consult(ctx, job, brief.ForJudge(setting, job, diff), result, func(raw []byte) error {
		verdict, err := brief.ReadVerdict(raw)
		result.Findings, result.Summary = verdict.Findings, verdict.Summary
		return err
	})
}

// consult calls an agent in a worktree that is thrown away, and hands its answer to read.
func (w *Worker) consult(ctx context.Context, job machine.Job, told brief.Brief, result *machine.Result, read func([]byte) error) error {
	tree, err := w.take(ctx, job, workspace.Inspect)
	if err != nil {
		return err
	}
	defer w.Pool.Release(tree)
	return w.superviseStrictly(ctx, job, tree, func() error {
		raw, err := w.call(ctx, job, tree, told, result)
		if err != nil {
			return err
		}
		return read(raw)
	})
}
