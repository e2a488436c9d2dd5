package cli

import (
	"io"
	"os"
	"path/filepath"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"

	"github.com/conductor/conductor/cmd/internal/lsp"
	"github.com/conductor/conductor/cmd/internal/project"
	"github.com/conductor/conductor/lang"
)

func (a *app) lspCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "lsp",
		Short: "Serve an editor, over stdin and stdout",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			options := lsp.Options{Policy: a.policy}
			if a.policy != "" && !strings.HasPrefix(a.policy, lang.StdPrefix) {
				if options.Policy, err = filepath.Abs(a.policy); err != nil {
					return err
				} else if _, err = project.Find(".", options.Policy); err != nil {
					return err
				}
			}
			if options.Inputs, err = a.variables.inputs(); err != nil {
				return err
			}
			debug.SetGCPercent(400) // each keystroke makes a plan and drops the last
			return lsp.Serve(cmd.Context(), struct {
				io.ReadCloser
				io.Writer
			}{os.Stdin, os.Stdout}, options)
		},
	}
	command.Flags().Bool("stdio", true, "")
	_ = command.Flags().MarkHidden("stdio") // some clients always pass it
	return a.withPolicyFlag(command)
}
