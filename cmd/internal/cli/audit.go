package cli

import (
	"slices"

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
		RunE: func(cmd *cobra.Command, _ []string) error {
			var trail audit.Trail
			var byEvent [][]audit.Entry // none is shown until the whole journal is accepted
			_, _, err := a.readRun(cmd.Context(), func(event machine.Event, state *machine.State) {
				byEvent = append(byEvent, trail.Follow(event, state))
			})
			if err != nil {
				return err
			}
			entries := slices.Concat(byEvent...)
			if !a.json {
				a.out.Audit(entries)
				return nil
			}
			for _, entry := range entries {
				if err := view.JSON(a.out, entry); err != nil {
					return err
				}
			}
			return nil
		},
	})
}
