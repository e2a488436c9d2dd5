package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/conductor/conductor/cmd/internal/view"
	"github.com/conductor/conductor/lang"
	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/process"
	"github.com/conductor/conductor/runtime/report"
	"github.com/conductor/conductor/stdlib/survey"
)

func (a *app) toolsCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "tools [install NAME…]",
		Short:   "List the outside programs that built-in checks run, or install pinned versions",
		Example: "  conductor tools\n  conductor tools install gosec ruff",
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			tools := survey.Tools()
			if len(args) > 0 {
				if tools, err = toolsToInstall(args); err != nil {
					return err
				}
				for _, tool := range tools {
					if _, installed := tool.Installed(); !installed {
						err = errors.Join(err, a.install(cmd.Context(), &runtime.Need{Name: tool.Name, Version: tool.Version, Install: tool.Install}))
					}
				}
			}
			if err != nil {
				return err
			}
			document := view.Tools{FormatVersion: report.FormatVersion}
			for _, tool := range tools {
				document.Tools = append(document.Tools, tool.Need())
			}
			return show(a, document, func() { a.out.Needs(document.Tools) })
		},
	}
}

func toolsToInstall(args []string) (tools []survey.Tool, err error) {
	if args[0] != "install" || len(args) == 1 {
		return nil, errors.New("name what to install, as in: conductor tools install gosec")
	}
	var names []string
	for _, tool := range survey.Tools() {
		names = append(names, tool.Name)
	}
	for _, name := range args[1:] {
		at := slices.Index(names, name)
		if at < 0 {
			return nil, fmt.Errorf("there is no tool %q. %s", name, lang.Suggest(name, names))
		}
		tools = append(tools, survey.Tools()[at])
	}
	return tools, nil
}

// install shows what the package manager printed only if it fails.
func (a *app) install(ctx context.Context, need *runtime.Need) (err error) {
	a.progressf("Installing %s %s…", need.Name, need.Version)
	printed := &process.Tail{Limit: 4 << 10}
	if need.Path, err = need.Install(ctx, printed); err != nil {
		return fmt.Errorf("%w\n%s", err, printed.String())
	}
	return nil
}
