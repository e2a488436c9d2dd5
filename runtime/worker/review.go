package worker

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/conductor/conductor/lang"
	"github.com/conductor/conductor/runtime/git"
	"github.com/conductor/conductor/runtime/guard"
	"github.com/conductor/conductor/runtime/machine"
	"github.com/conductor/conductor/runtime/secret"
	"github.com/conductor/conductor/runtime/workspace"
)

// review looks through an agent's change for secrets, and for edits that would
// weaken the gates that judge it. A tier of commands alone is held only to storing no
// secret, and only if the policy has a sensitive variable.
func (w *Worker) review(ctx context.Context, job machine.Job, change workspace.Change, result *machine.Result) error {
	rules := guard.Rules{Secrets: w.Secrets}
	if w.HasAgents {
		rules = w.rules()
		rules.Fixing = job.Call != nil && job.Call.Fixing
	} else if len(w.Plan.Sensitive) == 0 {
		return nil
	}
	report, err := w.reviewPatch(ctx, rules, w.Repo.DiffTree("-p"), change.From.Tree, change.Tree)
	if err == nil && change.Head != change.From { // its own commits are kept, with all that they ever held
		var leaks []string
		leaks, err = w.leaksIn(ctx, change.From, change.Head)
		report.Leaks = append(report.Leaks, leaks...)
	}
	switch {
	case err != nil:
		return needsPerson(err)
	case len(report.Leaks) > 0:
		return fmt.Errorf("it wrote a secret from the environment into %s; read secrets when the program runs, and never store them",
			list(slices.Compact(slices.Sorted(slices.Values(report.Leaks)))))
	}
	if w.HasAgents {
		result.Concerns = report.Concerns
	}
	return nil
}

// leaksIn lists where the commits after from, up to to, add a known secret.
func (w *Worker) leaksIn(ctx context.Context, from, to machine.Rev) ([]string, error) {
	span := from.Commit + ".." + to.Commit
	history, patchErr := w.reviewPatch(ctx, guard.Rules{Secrets: w.Secrets}, git.Call{Args: []string{"log", "-p", "-m", "--no-show-signature", "--format="}}, span)
	messages, err := w.Repo.Run(ctx, "log", "--no-show-signature", "--format=%B", span)
	for line := range strings.Lines(messages) {
		if kind, found := w.Secrets.Find(line); found && kind == secret.Known {
			history.Leaks = append(history.Leaks, "a commit's message")
		}
	}
	return history.Leaks, errors.Join(patchErr, err)
}

func (w *Worker) reviewPatch(ctx context.Context, rules guard.Rules, call git.Call, revisions ...string) (guard.Report, error) {
	patch, writer := io.Pipe()
	defer patch.Close() //nolint:errcheck // closing a pipe cannot fail
	call.Args, call.Stdout = slices.Concat(call.Args, guard.DiffOptions, revisions), writer
	go func() { writer.CloseWithError(w.Repo.Exec(ctx, call)) }()
	return guard.Review(patch, rules)
}

// pinnedPaths lists the files of the repository that make up the policy: its
// sources, and those that its executors' settings and its hooks name.
func (w *Worker) pinnedPaths() (paths []string) {
	add := func(name string) {
		if !filepath.IsAbs(name) {
			name = filepath.Join(w.Place.PolicyDir, name)
		}
		if inside, err := filepath.Rel(w.Repo.Dir, name); err == nil && filepath.IsLocal(inside) {
			paths = append(paths, filepath.ToSlash(inside))
		}
	}
	for name := range w.Plan.Sources.Files {
		if lang.OnDisk(name) {
			add(name)
		}
	}
	for _, executor := range w.Plan.Executors {
		for _, name := range namedFiles(executor) {
			add(name)
		}
	}
	for _, name := range w.unconfinedFiles() {
		add(name)
	}
	return paths
}

func (w *Worker) gateCommands() []string {
	var commands []string
	for _, repo := range w.Plan.Repos {
		commands = append(commands, repo.Test.String(), repo.TestReport.String())
		for _, domain := range repo.Survey.Domains {
			commands = append(commands, strings.Join(domain.Run, " "))
		}
	}
	for _, tier := range w.Plan.Tiers {
		for node := range tier.AllNodes() {
			if node.Gate == nil {
				continue
			}
			for _, check := range node.Gate.Checks {
				commands = append(commands, check.Command.String())
			}
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(commands)))
}
