//go:build unix

package main

import (
	"path/filepath"
	"slices"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/conductor/conductor/internal/need"
	"github.com/conductor/conductor/stdlib/survey"
)

// tool NAME puts a real tool on the script's PATH. Without it the script is skipped,
// or fails in CI.
func tool(ts *testscript.TestScript, _ bool, args []string) {
	tools := survey.Tools()
	path, err := tools[slices.IndexFunc(tools, func(tool survey.Tool) bool { return tool.Name == args[0] })].Find()
	need.Met(ts.Value(testKey{}).(testscript.T), err)
	ts.Setenv("PATH", filepath.Dir(path)+":"+ts.Getenv("PATH"))
}

// testKey finds a script's test.
type testKey struct{}
