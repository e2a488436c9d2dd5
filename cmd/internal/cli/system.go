package cli

import (
	"fmt"
	"runtime"
	"slices"
	"strings"

	"github.com/spf13/cobra"
)

// portable are the commands that start no agent and none of a project's programs.
var portable = []string{"init", "fmt", "validate", "plan", "classify", "graph", "test", "diff", "lsp", "completion", "version", "help"}

// checkSystem refuses the other commands on Windows, where conductor can neither confine
// a program nor end its descendants, and has no sh to give a command to.
func checkSystem(command *cobra.Command) error {
	if runtime.GOOS != "windows" || !command.HasParent() {
		return nil
	}
	for command.Parent().HasParent() {
		command = command.Parent()
	}
	refused := command.Name()
	if ask, _ := command.Flags().GetBool("ask"); ask { // it fails where there is no such flag
		refused += " --ask"
	} else if slices.Contains(portable, refused) || refused == cobra.ShellCompRequestCmd {
		return nil
	}
	return fmt.Errorf("conductor %s does not work on Windows; run it in WSL 2, with conductor for Linux. These work here: %s", refused, strings.Join(portable, ", "))
}
