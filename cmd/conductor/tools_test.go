//go:build unix

package main

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/conductor/conductor/stdlib/survey"
)

// tool NAME puts a real tool on the script's PATH. Without it the script is skipped,
// or fails in CI.
func tool(ts *testscript.TestScript, _ bool, args []string) {
	tools := survey.Tools()
	path, err := tools[slices.IndexFunc(tools, func(tool survey.Tool) bool { return tool.Name == args[0] })].Find()
	if err != nil && os.Getenv("CI") == "" {
		ts.Value(skipKey{}).(func(...any))(err)
	}
	ts.Check(err)
	ts.Setenv("PATH", filepath.Dir(path)+":"+ts.Getenv("PATH"))
}

// skipKey finds a script's way to skip itself.
type skipKey struct{}
