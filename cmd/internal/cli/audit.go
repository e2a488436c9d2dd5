package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/conductor/conductor/cmd/internal/view"
	"github.com/conductor/conductor/runtime/audit"
	"github.com/conductor/conductor/runtime/machine"
)

func (a *app) auditCommand() *cobra.Command {
	return a.withRunFlag(&cobra.Command{
		Use:   "audit",
		Short: "List every dispatch, verdict and transition of a run",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return a.audit(cmd.Context()) },
	})
}

// audit shows nothing until the whole journal is accepted.
func (a *app) audit(ctx context.Context) error {
	var trail audit.Trail
	var table view.AuditTable
	var byEvent [][]audit.Entry
	_, _, err := a.readRun(ctx, func(event machine.Event, state *machine.State) {
		if entries := trail.Follow(event, state); a.json {
			byEvent = append(byEvent, entries)
		} else {
			table.Add(entries)
		}
	})
	if err != nil {
		return err
	}
	a.out.Audit(table)
	for _, entries := range byEvent {
		for _, entry := range entries {
			if err := view.JSON(a.out, entry); err != nil {
				return err
			}
		}
	}
	return nil
}
