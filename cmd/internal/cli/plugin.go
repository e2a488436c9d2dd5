package cli

import (
	"errors"
	"maps"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/conductor/conductor/cmd/internal/view"
	"github.com/conductor/conductor/runtime/report"
	"github.com/conductor/conductor/stdlib"
	"github.com/conductor/conductor/stdlib/plugin"
)

func (a *app) pluginCommand() *cobra.Command {
	return a.withPolicyFlag(&cobra.Command{
		Use:   "plugin DIR",
		Short: "Write a Claude Code plugin and marketplace from the policy",
		Long: "Write a Claude Code plugin, with a subagent for each of the policy's agents, and a marketplace that offers it.\n" +
			"All goes into DIR/" + plugin.Folder + ". It replaces only files that it wrote itself, and that nobody has edited.",
		Example: "  conductor plugin .\n  claude plugin marketplace add ./\n  claude plugin install " + plugin.ID,
		Args:    cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			top, absErr := filepath.Abs(args[0])
			dir, err := here()
			if err = errors.Join(absErr, err); err != nil {
				return err
			}
			policy, err := a.loadPolicy()
			if err != nil {
				return err
			}
			plans := []plugin.Policy{{Plan: policy.Plan}}
			if len(policy.Roots) == 0 && policy.Std != stdlib.ShapingPolicy { // what /conductor:run uses then
				concerto, err := (&app{}).loadPolicyFrom(dir, stdlib.ShapingPolicy, nil)
				if err != nil {
					return err
				}
				plans = []plugin.Policy{{Name: policy.Std, Plan: policy.Plan}, {Name: stdlib.ShapingPolicy, Plan: concerto.Plan}}
			}
			files, err := plugin.Files(plans...)
			if err == nil {
				err = plugin.Write(top, files)
			}
			if err != nil {
				return err
			}
			document := struct {
				FormatVersion int      `json:"format_version"`
				Dir           string   `json:"dir"`
				Files         []string `json:"files"`
			}{report.FormatVersion, top, slices.Sorted(maps.Keys(files))}
			return show(a, document, func() {
				a.out.Textf("The plugin is in %s. To install it:\n  claude plugin marketplace add %s\n  claude plugin install %s", filepath.Join(top, plugin.Folder), view.Word(top), plugin.ID)
			})
		},
	})
}
