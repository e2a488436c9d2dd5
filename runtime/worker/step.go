package worker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"unicode"

	"github.com/conductor/conductor/compiler"
	"github.com/conductor/conductor/runtime/brief"
	"github.com/conductor/conductor/runtime/machine"
	"github.com/conductor/conductor/runtime/workspace"
)

func (w *Worker) step(ctx context.Context, job machine.Job, result *machine.Result) error {
	use := workspace.Write
	if job.Node.Writes == nil && (job.Node.Agent != nil || job.Node.Command.Builtin != nil || inContainer(job, job.Commands[0].Argv)) {
		use = workspace.Inspect
	} else if job.Node.Writes == nil {
		use = workspace.Share
	}
	tree, err := w.take(ctx, job, use)
	if err != nil {
		return err
	}
	defer w.Pool.Release(tree)

	how := watch{owner: w.owner(job), tree: tree, step: job.Serial}
	capture := sync.OnceValues(func() (workspace.Change, error) { return tree.Capture(ctx) })
	if use == workspace.Write {
		how.meanwhile = func() { _, _ = capture() } // keep gets the result
	}
	trespass, err := w.supervise(ctx, how, func() error {
		switch {
		case job.Node.Agent != nil:
			return w.ask(ctx, job, tree, result)
		case job.Node.Command.Builtin != nil:
			return w.builtinStep(ctx, job, tree, result)
		}
		return w.run(ctx, job, tree, job.Commands[0])
	})
	if use == workspace.Write {
		if err = w.keep(ctx, job, tree, capture, result, err); err == nil && result.Commands != nil {
			err = needsPerson(w.writePolicy(ctx, job, tree, result))
		}
	} else if err == nil {
		err = w.checkDelivered(ctx, job, job.Start.Tree, result)
	}
	switch {
	case trespass == nil:
	case err != nil:
		return errors.Join(trespass, err)
	default:
		result.Concerns, result.Rev = append(result.Concerns, trespass.concerns...), cmp.Or(result.Rev, &job.Start)
	}
	return err
}

func (w *Worker) ask(ctx context.Context, job machine.Job, tree *workspace.Tree, result *machine.Result) error {
	setting, err := w.settingOf(job)
	if err != nil {
		return err
	}
	raw, err := w.call(ctx, job, tree, brief.ForStep(setting, job.Node, job.Call), result)
	if err != nil {
		return err
	}
	answer, err := brief.ReadAnswer(job.Node, raw)
	if err == nil && job.Call.Proposes && answer.Question == "" {
		result.Commands, err = brief.ReadCommands(raw)
	}
	result.Rationale = answer.Rationale
	result.Outputs, result.Summary, result.NotApplicable, result.Question = answer.Outputs, answer.Summary, answer.NotApplicable, answer.Question
	return err
}

// keep commits what a step wrote. If the step failed, or its change is refused,
// the commit goes to a ref of its own and not to the run's branch.
func (w *Worker) keep(ctx context.Context, job machine.Job, tree *workspace.Tree, capture func() (workspace.Change, error), result *machine.Result, stepErr error) error {
	change, err := capture()
	if err != nil {
		return needsPerson(errors.Join(stepErr, fmt.Errorf("the work in %s could not be committed: %w", tree.Dir, err)))
	}
	submodules, err := tree.ChangedSubmodules(ctx)
	for _, path := range submodules {
		err = errors.Join(err, tree.CopyOut(path, w.asideDir(job)))
	}
	if err != nil {
		return needsPerson(err)
	} else if len(submodules) > 0 {
		stepErr = needsPerson(fmt.Errorf("it changed the submodules %s, and no commit of this repository can hold that work; a copy is in %s", list(submodules), w.asideDir(job)))
	}
	summary := result.Summary
	if stepErr != nil {
		summary = "unfinished work"
	}
	var vetting sync.WaitGroup
	if stepErr == nil {
		vetting.Go(func() { stepErr = w.vet(ctx, job, tree, change, result) })
	}
	rev, err := tree.Commit(ctx, change, w.commitMessage(job, summary))
	vetting.Wait()
	ref := w.ref("work", job)
	if stepErr != nil {
		ref = w.ref("saved", job)
	}
	if err == nil {
		err = tree.Keep(ctx, rev, ref)
	}
	switch {
	case err != nil:
		return needsPerson(errors.Join(stepErr, err))
	case change.Empty():
	case stepErr != nil:
		result.Saved = ref
	default:
		result.Rev = &rev
	}
	return stepErr
}

// Salvage commits whatever is in a worktree to ref, and returns nil if there was nothing.
func (w *Worker) Salvage(ctx context.Context, tree *workspace.Tree, message, ref string) (*machine.Rev, error) {
	sandbox, err := w.sandbox()
	if err == nil {
		err = sandbox.Collect(ctx, workspaceOf(tree))
	}
	var change workspace.Change
	if err == nil {
		change, err = tree.Capture(ctx)
	}
	var rev machine.Rev
	if err == nil {
		rev, err = tree.Commit(ctx, change, message)
	}
	if err == nil {
		err = tree.Keep(ctx, rev, ref)
	}
	if err != nil {
		return nil, fmt.Errorf("save the work in %s: %w", tree.Dir, err)
	} else if change.Empty() {
		return nil, nil
	}
	return &rev, nil
}

func (w *Worker) commitMessage(job machine.Job, summary string) string {
	if job.Call == nil && summary == "" {
		summary = job.Commands[0].Display
	}
	subject, body := subjectAndBody(cmp.Or(summary, job.Node.Description, "done"))
	values := compiler.Placeholders{Run: w.RunID, Issue: w.Issue, Step: job.Node.ID[strings.LastIndexByte(job.Node.ID, '.')+1:], Summary: subject}
	if job.Item != nil {
		values.Item = job.Item.Key
	}
	trailers := fmt.Sprintf("Conductor-Run: %s\nConductor-Node: %s\n", w.RunID, job.Node.ID)
	if job.Call != nil && job.Call.Executor.Scripted {
		values.Step, trailers = values.Step+" (scripted)", trailers+"Conductor-Scripted: true\n"
	}
	return strings.TrimSpace(job.Repo.CommitMessage.Fill(values)) + "\n\n" + body + trailers
}

// subjectAndBody splits text for a commit message, and takes out control
// characters, which `git log` would pass to a terminal.
func subjectAndBody(text string) (subject, body string) {
	const longestSubject = 72
	text = strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return -1
		}
		return r
	}, strings.TrimSpace(text))
	subject, body, _ = strings.Cut(text, "\n")
	if runes := []rune(subject); len(runes) > longestSubject {
		subject, body = string(runes[:longestSubject-1])+"…", text
	}
	if body = strings.TrimSpace(body); body != "" {
		body += "\n\n"
	}
	return subject, body
}
