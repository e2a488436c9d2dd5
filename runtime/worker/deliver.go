package worker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/conductor/conductor/runtime/git"
	"github.com/conductor/conductor/runtime/machine"
	"github.com/conductor/conductor/runtime/process"
	"github.com/conductor/conductor/runtime/workspace"
)

func (w *Worker) combine(ctx context.Context, job machine.Job, result *machine.Result) error {
	rev, err := w.Repo.CombineDespite(ctx, job.Parents, fmt.Sprintf("Combine the work before %s\n\nConductor-Run: %s\n", job.Node.ID, w.RunID), w.regenerated(job))
	if conflict, ok := errors.AsType[*git.ConflictError](err); ok {
		var commits []string
		for _, parent := range job.Parents {
			commits = append(commits, fmt.Sprintf("%.12s", parent.Commit))
		}
		return needsPerson(fmt.Errorf("%w. In the run's worktree or on the branch %s, `git merge` each of %s, commit, and resume",
			conflict, job.Branch, strings.Join(commits, ", ")))
	}
	if err == nil {
		err = w.Repo.SetRef(ctx, w.ref("work", job), rev.Commit)
	}
	result.Rev = &rev
	return needsPerson(err)
}

func (w *Worker) deliver(ctx context.Context, job machine.Job, result *machine.Result) (err error) {
	rev, delivery := job.Start, job.Delivery
	pushed := w.pushedPart(ctx, job)
	if job.Repo.Squash && delivery.Final && rev.Tree != job.Base.Tree {
		if onto := cmp.Or(pushed, delivery.Onto); onto.Tree == rev.Tree {
			rev = onto
		} else if rev, err = w.squash(ctx, job, onto); err != nil {
			return needsPerson(err)
		}
		result.Rev = &rev
	}
	if job.Branch != "" {
		err = w.Branch(job.Branch).Move(ctx, rev.Commit)
	}
	if err == nil && delivery.Proposal != nil {
		result.PullRequest, err = w.publish(ctx, job, pushed, rev)
	}
	return needsPerson(err)
}

const (
	hookTime = time.Hour
	// signingTime is short, since nobody may be there to type a passphrase.
	signingTime = 2 * time.Minute
)

// squash makes one commit of the change since onto, which is hooked and signed as
// the user's own commits are.
func (w *Worker) squash(ctx context.Context, job machine.Job, onto machine.Rev) (machine.Rev, error) {
	tree, err := w.take(ctx, job, workspace.Inspect)
	if err != nil {
		return machine.Rev{}, err
	}
	defer w.Pool.Release(tree)
	title := w.Title
	if job.Item != nil {
		title = cmp.Or(job.Item.Title, job.Item.Key)
	}
	subject, body := subjectAndBody(title)
	message := fmt.Sprintf("%s\n\n%sConductor-Run: %s\n", subject, body, w.RunID)

	// Hooks run the agents' code, so they are confined like any command.
	err = w.superviseStrictly(ctx, job, tree, func() error {
		return w.run(ctx, job, tree, machine.Command{
			Display: "git commit", Stdin: message, Timeout: hookTime,
			Argv: []string{"sh", "-c", `git reset --quiet --soft "$1" && git commit --quiet --file=-`, "-", onto.Commit},
		})
	})
	if err != nil {
		return machine.Rev{}, err
	}
	change, err := tree.Capture(ctx)
	if err != nil {
		return machine.Rev{}, err
	}
	if change.Head.Tree != job.Start.Tree {
		return machine.Rev{}, errors.New("a commit hook changed files that the gates had already judged; add a step that makes the same changes before the gates")
	}
	rev, err := w.sign(ctx, job, onto, change.Head)
	if err != nil {
		return rev, err
	}
	return rev, w.Repo.SetRef(ctx, w.ref("work", job), rev.Commit)
}

// sign makes the commit again outside the sandbox, where the user's keys are, if
// their git configuration asks for signatures.
func (w *Worker) sign(ctx context.Context, job machine.Job, onto, rev machine.Rev) (machine.Rev, error) {
	message, err := w.Repo.Run(ctx, "log", "-1", "--no-show-signature", "--format=%B", rev.Commit)
	if err != nil {
		return rev, err
	}
	argv := []string{"git", "-c", "i18n.commitEncoding=UTF-8", "commit-tree", rev.Tree, "-p", onto.Commit}
	if held, err := w.Repo.IsAncestor(ctx, job.Base.Commit, onto.Commit); err != nil {
		return rev, err
	} else if !held { // a blocker has run again since the last push
		argv = append(argv, "-p", job.Base.Commit)
	}
	if wanted, _ := w.Repo.Run(ctx, "config", "--type=bool", "commit.gpgSign"); wanted == "true" {
		argv = append(argv, "--gpg-sign")
	}
	ctx, cancel := withDeadline(ctx, signingTime)
	defer cancel()
	var commit strings.Builder
	stderr := &process.Tail{Limit: excerptSize}
	site := process.Site{Dir: w.Repo.Dir, Env: append(process.Environ(), w.Repo.Identity()...), Owner: w.owner(job)}
	if err := site.Run(ctx, process.Command{Argv: argv, Stdin: strings.NewReader(message), Stdout: &commit, Stderr: stderr}); err != nil {
		return rev, fmt.Errorf("the delivered commit could not be signed: %w\n%s", err, stderr)
	}
	rev.Commit = strings.TrimSpace(commit.String())
	return rev, nil
}
