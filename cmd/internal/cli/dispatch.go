package cli

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/conductor/conductor/cmd/internal/view"
	"github.com/conductor/conductor/runtime/report"
	"github.com/conductor/conductor/runtime/store"
	"github.com/conductor/conductor/stdlib/executor/dispatch"
)

// What Claude Code sets for the programs that it starts. Only a hook gets pluginVariable.
const (
	sessionVariable = "CLAUDE_CODE_SESSION_ID"
	pidVariable     = "CLAUDE_PID"
	pluginVariable  = "CLAUDE_PLUGIN_ROOT"
)

func deskOf(session string) (dispatch.Desk, error) {
	home, err := store.Home()
	if err != nil {
		return dispatch.Desk{}, err
	}
	return dispatch.DeskOf(home, session)
}

func (a *app) dispatchCommand() *cobra.Command {
	command := &cobra.Command{Use: "dispatch", Short: "Serve the plugin's orchestrator, inside Claude Code"}
	var wait time.Duration
	advise := func(cmd *cobra.Command, tickets []string) error { return a.advise(cmd.Context(), tickets, wait) }
	for _, ofOrchestrator := range []*cobra.Command{
		{Use: "next", Short: "Wait until there is something to do, and say what", Args: cobra.NoArgs, RunE: advise},
		{Use: "report TICKET...", Short: "Hand in what subagents have answered, then do as next does", Args: cobra.MinimumNArgs(1), RunE: advise},
	} {
		// The Bash tool gives a command two minutes.
		ofOrchestrator.Flags().DurationVar(&wait, "wait", 90*time.Second, "return after `DURATION` at the latest")
		command.AddCommand(ofOrchestrator)
	}
	command.AddCommand(
		&cobra.Command{Use: "hook", Hidden: true, Args: cobra.NoArgs, RunE: func(cmd *cobra.Command, _ []string) error { return a.dispatchHook(cmd.Context()) }},
		&cobra.Command{Use: "drive", Hidden: true, Args: cobra.NoArgs, RunE: func(cmd *cobra.Command, _ []string) error { return a.serveSession(cmd.Context()) }},
		&cobra.Command{Use: "shell TICKET SCRIPT", Hidden: true, Args: cobra.ExactArgs(2), RunE: func(cmd *cobra.Command, args []string) error {
			desk, err := deskOf(os.Getenv(sessionVariable))
			if err != nil {
				return err
			}
			ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
			defer stop()
			a.exitCode, err = desk.Shell(ctx, args[0], args[1], os.Stdout, os.Stderr)
			return err
		}},
	)
	return command
}

// advise reports the tickets, if there are any, and tells the orchestrator what to do next.
func (a *app) advise(ctx context.Context, tickets []string, wait time.Duration) error {
	desk, err := deskOf(os.Getenv(sessionVariable))
	if err != nil {
		return err
	}
	for _, ticket := range tickets {
		err = errors.Join(err, desk.Report(ticket))
	}
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, wait)
	defer cancel()
	board, err := desk.Next(ctx)
	if err != nil {
		return err
	}
	document := struct {
		FormatVersion int `json:"format_version"`
		dispatch.Board
	}{report.FormatVersion, board}
	return show(a, document, func() {
		if board.Output != "" {
			a.out.Textf("%s", board.Output)
			a.out.Textf("")
		}
		a.out.Textf("TO DO: %s", board.Advice())
	})
}

func (a *app) dispatchHook(ctx context.Context) error {
	if os.Getenv(pluginVariable) == "" {
		return errors.New("this command is for the plugin's hooks alone")
	}
	event, err := readEvent[dispatch.Event](a.in)
	if err != nil {
		return err
	}
	desk, deskErr := deskOf(event.Session)
	self, err := os.Executable()
	if err = errors.Join(deskErr, err); err != nil {
		return err
	}
	var response dispatch.Response
	if event.Name != dispatch.CommandTyped {
		response, err = desk.Handle(ctx, event, self)
	} else if response, err = obey(ctx, desk, event, self); err != nil {
		response, err = dispatch.Block("conductor: "+err.Error()), nil
	}
	if response != (dispatch.Response{}) {
		return view.JSON(a.out, response)
	}
	return err
}
