package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/conductor/conductor/cmd/internal/view"
	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/stdlib/survey"
	"github.com/conductor/conductor/stdlib/survey/harden"
)

type hardenOptions struct {
	surveyOptions
	fix, update bool
	specs       string
}

func (a *app) hardenCommand() *cobra.Command {
	var options hardenOptions
	command := &cobra.Command{
		Use:     "harden",
		Short:   "Look for secrets, dangerous calls and vulnerable dependencies",
		Example: "  conductor harden --domain secrets\n  conductor harden --update-database --sarif harden.sarif\n  conductor harden --fix",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return a.harden(cmd.Context(), options) },
	}
	flags := command.Flags()
	flags.BoolVar(&options.fix, "fix", false, "make the fixes that preserve behaviour, if the tests pass with them, and write specs for the rest")
	flags.StringVar(&options.specs, "specs", "TODO", "with --fix, write the specs to `DIR`, from the repository's root")
	flags.BoolVar(&options.update, "update-database", false, "first download OSV's advisories for the project's ecosystems")
	a.withSurveyFlags(command, &options.surveyOptions)
	_ = flags.MarkHidden("offline") // the flag is there; scanning never uses the network
	return command
}

func (a *app) harden(ctx context.Context, options hardenOptions) error {
	domains, err := survey.Choose(harden.Scope(nil).Domains(), options.domains)
	if err = errors.Join(err, harden.CheckSpecFolder(options.specs)); err != nil {
		return err
	}
	project, err := a.openProject(ctx, options.surveyOptions)
	if err != nil {
		return err
	}
	defer project.Close()
	if options.update && !options.offline {
		if err := harden.UpdateDatabases(ctx, project, func(ecosystem string) { a.progressf("Downloading the advisories for %s…", ecosystem) }); err != nil {
			return err
		}
	}
	var result view.Hardening
	if options.fix { // first, so that the findings have the lines as they end up
		a.progressf("Trying fixes in a copy of the project…")
		if result.Fixing, err = harden.FixSafely(ctx, project); err != nil {
			return err
		}
	}
	if result.Report, err = a.examine(ctx, project, domains); err != nil {
		return err
	}
	if !options.fix {
		return a.showSurvey(result.Report, options.surveyOptions)
	}
	result.Todos, err = harden.WriteSpecs(project.Dir, options.specs, result.Report, func(f runtime.Finding) bool { return f.Severity != runtime.Low })
	if err = errors.Join(err, a.concludeSurvey(result.Report, options.surveyOptions)); err != nil {
		return err
	}
	return show(a, result, func() { a.out.Hardening(result) })
}
