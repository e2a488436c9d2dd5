package cli

import (
	"context"
	"errors"
	"os"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/conductor/conductor/runtime/local"
	"github.com/conductor/conductor/runtime/process"
	"github.com/conductor/conductor/runtime/report"
)

// backgroundName is the hidden command that drives a detached run.
const backgroundName = "background"

// handOver passes a session to a conductor in the background, and prints nothing.
// It returns once that one holds the run.
func handOver(ctx context.Context, session *local.Session, parallelism int) (*report.Status, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, errors.Join(err, session.Abandon())
	}
	return session.HandOver(ctx, []string{self, backgroundName, "--run", session.State().ID, "--parallelism", strconv.Itoa(parallelism)})
}

// detach is drive under --detach. The run's id is all that goes to stdout.
func (a *app) detach(ctx context.Context, session *local.Session, opts driving) error {
	status, err := handOver(ctx, session, opts.parallelism)
	if err != nil {
		return err
	}
	return a.showDetached(status)
}

func (a *app) showDetached(status *report.Status) error {
	a.log.Textf("The run goes on in the background. To watch it: conductor status --run %s --watch", status.RunID)
	_ = a.log.Flush() // progress comes before the result
	return show(a, status, func() { a.out.Textf("%s", status.RunID) })
}

func (a *app) backgroundCommand() *cobra.Command {
	var opts driving
	command := &cobra.Command{
		Use:    backgroundName,
		Hidden: true,
		Args:   cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			ctx := cmd.Context()
			start, err := process.Backgrounded[local.Handover]()
			if err != nil {
				return err
			}
			a.signals.guard(start.Order.RunID) // before cancel can learn of this process
			var session *local.Session
			w, _, err := a.findRun(ctx)
			if err == nil {
				session, err = w.TakeOver(ctx, start)
			}
			if start.Ready(err); err != nil {
				return err
			}
			return a.drive(ctx, w, session, opts)
		},
	}
	opts.registerParallelism(command.Flags())
	return a.withRunFlag(command)
}
