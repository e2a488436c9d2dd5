// Package cli is the command line: flags, wiring and exit codes.
package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/conductor/conductor/cmd/internal/project"
	"github.com/conductor/conductor/cmd/internal/view"
	"github.com/conductor/conductor/runtime/report"
	"github.com/conductor/conductor/stdlib/executor/dispatch"
)

// The exit codes.
const (
	exitDone        = 0
	exitError       = 1
	exitCheckFailed = 2
	exitNeedsPerson = 3
	exitInterrupted = 130
)

// app is one invocation.
type app struct {
	// out takes results, and log takes progress, questions and errors.
	out, log *view.Printer
	in       *bufio.Reader

	chdir, policy, runID string
	json, noColour       bool
	// person is whom a job of CI acts for.
	person string
	// checkpoint is where a job of CI keeps its run meanwhile.
	checkpoint func(ctx context.Context, archive []byte) error
	// driver is set where a Claude Code session does the calls, for a command that a person typed there.
	driver *dispatch.Driver

	variables variables
	compiler  project.Compiler
	signals   *signals
	exitCode  int
	temporal  temporalLink
}

// Main runs a command, and returns its exit code.
func Main(args []string) int { return MainWith(args, nil) }

// MainWith is Main for a program that can reach Temporal.
func MainWith(args []string, dial Dial) int {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	a := &app{in: bufio.NewReader(os.Stdin), signals: &signals{cancel: cancel}, temporal: temporalLink{dial: dial, args: args}}
	defer a.temporal.close()
	root := a.rootCommand()
	args = withLongFlags(root, args)
	a.json = slices.Contains(args, "--json") // holds even if the flags cannot be parsed
	a.openStreams()
	root.SetArgs(args)
	if len(args) > 0 && strings.HasPrefix(args[0], cobra.ShellCompRequestCmd) {
		a.addCompletions(root)
	}
	if err := root.ExecuteContext(ctx); err != nil {
		a.fail(ctx, err)
	}
	_ = a.log.Flush() // there is nowhere left to report it
	if err := a.out.Flush(); err != nil && a.exitCode == exitDone {
		return exitError
	}
	return a.exitCode
}

func (a *app) openStreams() {
	a.out, a.log = view.NewPrinter(os.Stdout, a.noColour), view.NewPrinter(os.Stderr, a.noColour)
}

func (a *app) fail(ctx context.Context, err error) {
	if a.exitCode = max(a.exitCode, exitError); ctx.Err() != nil {
		a.exitCode = exitInterrupted
	}
	_ = a.out.Flush() // results first, so that the error is the last thing on the screen
	invalid, isPolicy := errors.AsType[*project.InvalidError](err)
	switch {
	case isPolicy && a.json:
		_ = view.JSON(a.out, view.Validate(invalid))
	case isPolicy:
		a.log.Diagnostics(view.Validate(invalid))
	case a.json:
		_ = view.JSON(a.out, view.Failure{FormatVersion: report.FormatVersion, Error: err.Error()})
		fallthrough
	default:
		a.log.Error(err)
	}
}

func (a *app) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "conductor",
		Short: "Compile a policy for coding agents, and run it to a reviewed branch",
		Long: "conductor compiles a policy for coding agents into one checked DAG per risk tier, and runs it\n" +
			"to a branch or pull request that only a person merges.\n\n" +
			"Exit codes: 0 done, 1 error, 2 a check said no, 3 the run is saved and needs a person, 130 interrupted.",
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
		PersistentPreRunE: func(cmd *cobra.Command, _ []string) error {
			a.openStreams()
			if err := checkSystem(cmd); err != nil || a.chdir == "" {
				return err
			}
			a.temporal.startDir, _ = os.Getwd() // without it, only an absolute --chdir can be handed over
			return os.Chdir(a.chdir)
		},
	}
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see: %s --help", err, cmd.CommandPath())
	})
	flags := root.PersistentFlags()
	flags.StringVar(&a.chdir, "chdir", "", "work in `DIR`")
	flags.BoolVar(&a.json, "json", false, "print the result as JSON")
	flags.BoolVar(&a.noColour, "no-color", false, "print no colours")

	cobra.EnableCommandSorting = false
	for _, group := range []struct {
		title    string
		commands []*cobra.Command
	}{
		{"Work on the policy:", []*cobra.Command{a.initCommand(), a.planCommand(), a.classifyCommand(), a.graphCommand(), a.validateCommand(), a.fmtCommand(), a.testCommand(), a.diffCommand(), a.doctorCommand()}},
		{"Start and follow a run:", []*cobra.Command{a.shapeCommand(), a.applyCommand(), a.statusCommand(), a.logsCommand(), a.auditCommand(), a.runsCommand(), a.statsCommand(), a.uiCommand()}},
		{"Steer a run:", []*cobra.Command{
			a.resumeCommand(), a.approveCommand(), a.rejectCommand(), a.answerCommand(), a.rerunCommand(), a.reviseCommand(), a.cancelCommand(), a.resetCommand(),
		}},
		{"Examine the project:", []*cobra.Command{a.checkCommand(), a.hardenCommand()}},
		{"Take a run elsewhere:", []*cobra.Command{a.reportCommand(), a.exportCommand(), a.importCommand(), a.verifyCommand(), a.ciCommand(), a.workerCommand()}},
	} {
		root.AddGroup(&cobra.Group{ID: group.title, Title: group.title})
		for _, command := range group.commands {
			command.GroupID = group.title
			root.AddCommand(command)
		}
	}
	root.AddCommand(a.toolsCommand(), a.lspCommand(), a.pluginCommand(), a.dispatchCommand(), a.hookCommand(), a.versionCommand(), a.backgroundCommand())
	return root
}

// withLongFlags turns Terraform's spellings, such as -out=FILE, into --out=FILE.
func withLongFlags(root *cobra.Command, args []string) []string {
	if !slices.ContainsFunc(args, func(arg string) bool { return len(arg) > 2 && arg[0] == '-' && arg[1] != '-' }) {
		return args // gathering every command's flags would slow each start
	}
	known := map[string]bool{"help": true, "version": true}
	for _, command := range append(root.Commands(), root) {
		command.LocalFlags().VisitAll(func(flag *pflag.Flag) { known[flag.Name] = true })
	}
	args = slices.Clone(args)
	for i, arg := range args {
		if arg == "--" {
			break
		}
		if name, _, _ := strings.Cut(arg, "="); strings.HasPrefix(name, "-") && known[name[1:]] {
			args[i] = "-" + arg
		}
	}
	return args
}

// show prints a result as JSON, or else for people.
func show[T any](a *app, document T, forPeople func()) error {
	if a.json {
		return view.JSON(a.out, document)
	}
	forPeople()
	return nil
}
