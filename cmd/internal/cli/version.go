package cli

import (
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/conductor/conductor/runtime/report"
)

// release is set by the linker in a release archive, to what git calls its commit.
var release string

// version is the release's or else the module's, which the Go tool records in the binary.
func version() string {
	if release != "" {
		return release
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "devel"
}

func (a *app) versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print the version",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			document := struct {
				FormatVersion int    `json:"format_version"`
				Version       string `json:"version"`
				Platform      string `json:"platform"`
			}{report.FormatVersion, version(), runtime.GOOS + "/" + runtime.GOARCH}
			return show(a, document, func() { a.out.Textf("conductor %s (%s)", document.Version, document.Platform) })
		},
	}
}
