package cli

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/conductor/conductor/cmd/internal/view"
	"github.com/conductor/conductor/compiler"
	"github.com/conductor/conductor/runtime/hook"
	"github.com/conductor/conductor/runtime/report"
	"github.com/conductor/conductor/runtime/secret"
	"github.com/conductor/conductor/stdlib/actions"
	"github.com/conductor/conductor/stdlib/forge"
	"github.com/conductor/conductor/stdlib/forge/github"
)

func (a *app) ciCommand() *cobra.Command {
	var (
		people    []string
		stopAfter time.Duration
		start     = application{autoApprove: true, installTools: true}
	)
	command := &cobra.Command{
		Use:   "ci",
		Short: "Take an issue to a pull request, from jobs of GitHub Actions",
		Long: "Act on the event of a job: a label starts the issue's one run, and a /conductor comment steers it. Between\n" +
			"jobs the run is kept in a ref, sealed with $CONDUCTOR_CI_KEY. It prints a summary in Markdown, and exits 0 at a pause.",
		Example: `  conductor ci --people "$PEOPLE" >>"$GITHUB_STEP_SUMMARY"`,
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			out, asJSON := a.out, a.json
			a.out, a.json = a.log, false
			timer := time.AfterFunc(stopAfter, a.signals.cancel)
			j := &job{app: a, start: &start}
			err := j.run(cmd.Context(), people)
			if !timer.Stop() {
				j.remark = fmt.Sprintf("The job's time was up after %s, as --stop-after says.", stopAfter)
			}
			if a.out, a.json = out, asJSON; a.exitCode == exitNeedsPerson {
				a.exitCode = exitDone // it is no failure of the job
			}
			if errors.Is(err, actions.ErrNotNamed) {
				a.exitCode = exitCheckFailed
			}
			if err != nil {
				j.remark = strings.TrimSpace(j.remark + "\n" + err.Error())
			}
			return errors.Join(err, j.summarise(context.WithoutCancel(cmd.Context()), err != nil))
		},
	}
	command.Flags().StringSliceVar(&people, "people", nil, "obey only these `LOGINS`, with commas between them")
	command.Flags().DurationVar(&stopAfter, "stop-after", 5*time.Hour+30*time.Minute, "save the run and stop after `DURATION`, before the runner is taken away")
	_ = command.MarkFlagRequired("people") // it is declared above
	start.caps.register(command.Flags())
	start.registerParallelism(command.Flags())
	return a.withPolicyFlag(command)
}

// muffleRunner keeps issues and agents from commanding the runner, through its log or its files.
func (a *app) muffleRunner() (err error) {
	a.progressf("::stop-commands::%s", rand.Text())
	for _, name := range []string{"GITHUB_ENV", "GITHUB_PATH", "GITHUB_OUTPUT", "GITHUB_STATE", "GITHUB_STEP_SUMMARY"} {
		err = errors.Join(err, os.Unsetenv(name))
	}
	return err
}

func (j *job) summarise(ctx context.Context, failed bool) error {
	summary, secrets := report.Summary{Remark: j.remark, Changes: map[string]string{}}, secret.New(os.Environ())
	var status *report.Status
	if j.id != "" {
		run, err := j.w.Store.Read(j.id, nil)
		if err != nil {
			return err
		}
		status, summary.State, summary.Replies = report.Build(run.State, run.Dir, false), run.State, actions.Replies(run.State)
		for _, wait := range status.Waiting {
			diff, err := j.changeAt(ctx, status, wait)
			if err != nil {
				diff = fmt.Sprintf("The change cannot be shown: %v", err)
			}
			summary.Changes[wait.Node] = j.secrets.String(diff)
		}
	}
	summary.Remark = secrets.String(summary.Remark)
	if failed && j.json { // the error is the one document
		return j.tellIssue(ctx, summary)
	}
	err := show(j.app, view.Job{FormatVersion: report.FormatVersion, Remark: summary.Remark, Replies: summary.Replies, Run: status},
		func() { j.out.Textf("%s", summary.Markdown()) })
	return errors.Join(err, j.out.Flush(), j.tellIssue(ctx, summary))
}

// tellIssue answers on the issue, since GitHub tells nobody of a job that succeeds.
func (j *job) tellIssue(ctx context.Context, summary report.Summary) error {
	if j.destination == nil {
		return nil
	}
	notice := report.Notice{FormatVersion: report.FormatVersion}
	if summary.State != nil {
		notice = report.NoticeOf(summary.State, "")
	}
	notice.Text = j.secrets.String(summary.Comment(j.trigger.JobURL))
	hooks := hook.Runner{Hooks: j.current.Plan.Hooks, RunID: j.id, Dir: j.current.Dir, Secrets: j.secrets, Log: j.w.Log}
	client, err := forge.Open(*j.destination)
	if hub, ok := client.(*github.Client); ok {
		if err = hooks.Ask(ctx, hook.Event{Event: compiler.OnOutbound, Notification: &hook.Notification{Notifier: "issue", Notice: notice}}); err == nil {
			err = hub.Comment(ctx, j.trigger.Number, notice.Text)
		}
	}
	if err != nil {
		return fmt.Errorf("the issue got no comment about this job: %s", j.secrets.String(err.Error()))
	}
	return nil
}

// changeAt returns the work that a person is asked about, which is on no branch that they can see.
func (j *job) changeAt(ctx context.Context, status *report.Status, wait report.Wait) (string, error) {
	for _, result := range status.Results {
		if result.Item == wait.Item && result.Commit != "" {
			repo, err := j.w.repoAt(ctx, result.RepoDir)
			if err != nil {
				return "", err
			}
			return repo.Run(ctx, "diff", "--no-ext-diff", "--no-textconv", "--no-color", "--patch-with-stat", result.BaseCommit, cmp.Or(wait.Rev.Commit, result.Commit))
		}
	}
	return "", nil
}
