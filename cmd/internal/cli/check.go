package cli

import (
	"context"
	"crypto/rand"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/conductor/conductor/stdlib"
	"github.com/conductor/conductor/stdlib/survey"
)

func (a *app) checkCommand() *cobra.Command {
	var options surveyOptions
	var start string
	command := &cobra.Command{
		Use:     "check",
		Short:   "Check that the project builds, runs and hangs together",
		Example: "  conductor check\n  conductor check --domain links --domain assets --sarif check.sarif",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			domains, err := survey.Choose(stdlib.Completeness(), options.domains)
			if err != nil {
				return err
			}
			project, err := a.openProject(cmd.Context(), options)
			if err != nil {
				return err
			}
			defer project.Close()
			if start != "" {
				project.Start = []string{"sh", "-c", start}
			}
			report, err := a.examine(cmd.Context(), project, domains)
			if err != nil {
				return err
			}
			return a.showSurvey(report, options)
		},
	}
	command.Flags().StringVar(&start, "start", "", "start the app with `COMMAND`, which gets $PORT (default: the repo block's)")
	return a.withSurveyFlags(command, &options)
}

type surveyOptions struct {
	domains []string
	sarif   string
	offline bool
}

func (a *app) withSurveyFlags(command *cobra.Command, options *surveyOptions) *cobra.Command {
	command.Flags().StringSliceVar(&options.domains, "domain", nil, "check only the domain `NAME`; may be repeated")
	command.Flags().StringVar(&options.sarif, "sarif", "", "also write the findings to `FILE` as SARIF")
	command.Flags().BoolVar(&options.offline, "offline", false, "ask no other host about links")
	return a.withPolicyFlag(command)
}

// openProject opens the policy's repository around the current folder, or else its first.
func (a *app) openProject(ctx context.Context, options surveyOptions) (*survey.Project, error) {
	policy, err := a.loadPolicy()
	if err != nil {
		return nil, err
	}
	repo := policy.Plan.Repo
	for _, other := range policy.Plan.Repos {
		if policy.DirOf(other) == policy.Enclosing {
			repo = other
		}
	}
	owner := "survey-" + rand.Text()
	a.signals.notice = "Stopping"
	a.signals.guard(owner)
	project, err := survey.Folder{Dir: policy.DirOf(repo), Repo: repo, SetupIsGuess: policy.Detected(repo.Setup), Owner: owner}.Open(ctx)
	if err == nil && options.offline {
		project.Policy.Offline = true
	}
	return project, err
}

// examine runs domains, and shows how far they are.
func (a *app) examine(ctx context.Context, project *survey.Project, domains []survey.Domain) (survey.Report, error) {
	progress := a.log.SurveyProgress(survey.Names(domains))
	report := survey.Examine(ctx, project, domains, progress.Ended)
	progress.Stop()
	if ctx.Err() != nil {
		return report, fmt.Errorf("interrupted: %w", ctx.Err())
	}
	return report, nil
}

// showSurvey prints a report, and sets the exit code.
func (a *app) showSurvey(report survey.Report, options surveyOptions) error {
	if err := a.concludeSurvey(report, options); err != nil {
		return err
	}
	return show(a, report, func() { a.out.Survey(report) })
}

func (a *app) concludeSurvey(report survey.Report, options surveyOptions) error {
	if options.sarif != "" {
		data, err := report.SARIF()
		if err == nil {
			err = os.WriteFile(options.sarif, append(data, '\n'), 0o644)
		}
		if err != nil {
			return fmt.Errorf("write the SARIF file: %w", err)
		}
	}
	if !report.Passed() {
		a.exitCode = exitCheckFailed
	}
	return nil
}
