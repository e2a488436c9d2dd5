package claude

import (
	"slices"
	"strings"
)

var (
	editTools    = []string{"Edit", "Write", "NotebookEdit"}
	defaultTools = slices.Concat([]string{"Read", "Glob", "Grep", "Bash", "WebFetch", "WebSearch"}, editTools)
)

// editInWorktree covers every edit tool. In a rule given as an argument, "/" is
// the folder where the CLI started; "./" would move with each cd of the shell.
const editInWorktree = "Edit(/**)"

// Edits reports whether the named tool changes files.
func Edits(tool string) bool { return slices.Contains(editTools, tool) }

// Tools returns what an agent gets of the given tools, or with nil of the default
// ones. A tool is a name, or a rule such as "Bash(go test *)".
func Tools(given []string, readOnly bool) []string {
	if given == nil {
		given = defaultTools
	}
	return slices.DeleteFunc(slices.Clone(given), func(rule string) bool {
		name, _, _ := strings.Cut(rule, "(")
		return readOnly && Edits(name)
	})
}

// permissionArguments offers and allows an agent's Tools.
func permissionArguments(tools []string, readOnly bool) []string {
	var offered, allowed []string
	for _, rule := range Tools(tools, readOnly) {
		name, _, narrowed := strings.Cut(rule, "(")
		if Edits(name) && !narrowed {
			rule = editInWorktree
		}
		offered, allowed = append(offered, name), append(allowed, rule)
	}
	// dontAsk refuses what is not allowed, and unlike bypassPermissions it works as root.
	arguments := []string{"--permission-mode=dontAsk", "--tools=" + strings.Join(offered, ",")}
	for _, rule := range slices.Compact(allowed) {
		arguments = append(arguments, "--allowedTools="+rule)
	}
	for _, rule := range denyRules() {
		arguments = append(arguments, "--disallowedTools="+rule)
	}
	return arguments
}
