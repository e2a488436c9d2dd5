package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/conductor/conductor/runtime/local"
	"github.com/conductor/conductor/runtime/machine"
	"github.com/conductor/conductor/runtime/report"
)

func (a *app) cancelCommand() *cobra.Command {
	var note string
	command := &cobra.Command{
		Use:   "cancel",
		Short: "End a run for good, and keep its branch",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			ctx := cmd.Context()
			w, id, err := a.findRun(ctx)
			if err = errors.Join(refuseAgents(), err); err != nil {
				return err
			}
			if err := a.connectFor(ctx, w, id); err != nil {
				return err
			}
			session, err := w.Seize(ctx, id)
			if err != nil {
				return err
			}
			_, err = a.finish(ctx, session, session.Cancel(ctx, note))
			return err
		},
	}
	command.Flags().StringVar(&note, "note", "", "record `TEXT` as the reason")
	return a.withRunFlag(command)
}

func (a *app) resetCommand() *cobra.Command {
	var autoApprove bool
	command := &cobra.Command{
		Use:   "reset",
		Short: "Remove a run's records and worktrees, after a preview",
		Long:  "Remove a run's journal, logs and worktrees. Its branch and refs stay, and unfinished work is saved to a ref first.",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			reset, err := a.prepareReset(cmd.Context())
			if err != nil {
				return err
			}
			return errors.Join(a.reset(cmd.Context(), reset, autoApprove), reset.Release())
		},
	}
	command.Flags().BoolVar(&autoApprove, "auto-approve", false, "do it without asking")
	return a.withRunFlag(command)
}

func (a *app) prepareReset(ctx context.Context) (*local.Reset, error) {
	w, id, err := a.findRun(ctx)
	if err = errors.Join(refuseAgents(), err); err != nil {
		return nil, err
	}
	run, err := w.Store.Read(id, nil)
	switch mirror, _ := w.Store.Mirror(id); { // Read has reported any error
	case mirror != nil && mirror.Driven:
		return nil, fmt.Errorf("workers are driving run %s, and a reset would remove only the copy here; first end it with: conductor cancel --run %[1]s", id)
	case err == nil:
		return w.PrepareReset(ctx, id, w.Relocated(run.Place))
	case w.repo == nil:
		return nil, fmt.Errorf("%w\nTo reset it, do so from inside its repository", err)
	}
	return w.PrepareReset(ctx, id, machine.Place{RepoDir: w.repo.Dir}) // all that there is to go by
}

func (a *app) reset(ctx context.Context, reset *local.Reset, autoApprove bool) error {
	remains, err := reset.Preview(ctx)
	if err != nil {
		return err
	}
	if !autoApprove {
		a.log.Remains(remains, false)
		if !a.confirm(ctx, "Reset it?") {
			return fmt.Errorf("nothing was removed; to reset without being asked, run: conductor reset --run %s --auto-approve", remains.RunID)
		}
	}
	if remains, err = reset.Do(ctx); err != nil {
		return err
	}
	return show(a, struct {
		FormatVersion int `json:"format_version"`
		local.Remains
	}{report.FormatVersion, remains}, func() { a.out.Remains(remains, true) })
}
