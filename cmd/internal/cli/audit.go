package cli

import (
	"github.com/spf13/cobra"

	"github.com/conductor/conductor/cmd/internal/view"
	"github.com/conductor/conductor/runtime/audit"
)

func (a *app) auditCommand() *cobra.Command {
	return a.withRunFlag(&cobra.Command{
		Use:   "audit",
		Short: "List every dispatch, verdict and transition of a run",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			var trail audit.Trail
			if _, _, err := a.readRun(cmd.Context(), trail.Visit); err != nil {
				return err
			}
			if !a.json {
				a.out.Audit(trail.Entries)
				return nil
			}
			for _, entry := range trail.Entries {
				if err := view.JSON(a.out, entry); err != nil {
					return err
				}
			}
			return nil
		},
	})
}
