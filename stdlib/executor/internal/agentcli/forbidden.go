package agentcli

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/stdlib/shellscan"
)

// ForbiddenCommands push, merge or approve, which is never for an agent to do.
// They are known by their text, so they stop an agent that means well and are no
// barrier to one that does not.
var ForbiddenCommands = []string{"git push", "git merge", "gh pr merge", "gh pr review", "glab mr merge", "glab mr approve"}

// Forbidden is the error of a call that was stopped at one of ForbiddenCommands.
func Forbidden(command string) error {
	return &runtime.NeedsPersonError{Reason: fmt.Sprintf(
		"the agent tried to run `%s`, which no agent may do, and was stopped; see why in its log before you resume", command)}
}

// ForbiddenIn returns the one of ForbiddenCommands that a shell script runs, or "".
// A script that only mentions one, in a string or a here-document, runs none.
func ForbiddenIn(script string) (found string) {
	finder(&found).Script(script, shellscan.Unknown)
	return found
}

// ForbiddenArgv is ForbiddenIn for a program and its arguments.
func ForbiddenArgv(words []string) (found string) {
	finder(&found).Argv(words, shellscan.Unknown)
	return found
}

func finder(found *string) *shellscan.Scanner {
	return &shellscan.Scanner{Visit: func(call shellscan.Command) {
		if *found != "" || len(call.Args) == 0 {
			return
		}
		command, verbs := shellscan.Program(call.Args[0]), shellscan.Parse(call.Args[1:], "-C", "-c", "--git-dir", "--work-tree", "-R", "--repo")
		for _, verb := range []string{verbs.Operand(0), verbs.Operand(1)} {
			if command += " " + verb; slices.Contains(ForbiddenCommands, command) {
				*found = command
			}
		}
	}}
}

// MayEdit reports whether a request's agent may use an edit tool on the paths.
// Like ForbiddenIn it is a first line, and does not follow symbolic links.
func MayEdit(request runtime.Request, paths ...string) bool {
	dir := request.Site.Dir
	resolved, _ := filepath.EvalSymlinks(dir) // a CLI may report either form
	return !request.ReadOnly && !slices.ContainsFunc(paths, func(path string) bool {
		return !filepath.IsLocal(path) && !inside(dir, path) && !inside(resolved, path)
	})
}

func inside(dir, path string) bool {
	relative, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(relative)
}
