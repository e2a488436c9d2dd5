package agentcli

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/conductor/conductor/runtime"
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

var (
	wrappers = []string{"env", "command", "exec", "timeout", "nice", "nohup", "sudo", "xargs"}
	shells   = []string{"sh", "bash", "zsh", "dash"}
	// valueOptions come before a subcommand, and take the next word.
	valueOptions = []string{"-C", "-c", "--git-dir", "--work-tree", "-R", "--repo"}
)

// maxParsed bounds the parser's recursion, in bytes.
const maxParsed = 256 << 10

// ForbiddenIn returns the one of ForbiddenCommands that a shell script runs, or "".
// A script that only mentions one, in a string or a here-document, runs none.
func ForbiddenIn(script string) (found string) {
	statements := syntax.NewParser().StmtsSeq(strings.NewReader(script[:min(len(script), maxParsed)]))
	for statement, err := range statements {
		if err != nil { // a shell too runs what comes before a syntax error
			continue
		}
		syntax.Walk(statement, func(node syntax.Node) bool {
			if call, ok := node.(*syntax.CallExpr); ok && found == "" {
				words := make([]string, len(call.Args))
				for i, word := range call.Args {
					words[i] = unquoted(word.Parts, "")
				}
				found = ForbiddenArgv(words)
			}
			return found == ""
		})
	}
	return found
}

// ForbiddenArgv is ForbiddenIn for a program and its arguments.
func ForbiddenArgv(words []string) string {
	for len(words) > 0 && (slices.Contains(wrappers, path.Base(words[0])) || strings.Contains(words[0], "=") || strings.IndexAny(words[0], "-0123456789") == 0) {
		words = words[1:]
	}
	if len(words) == 0 {
		return ""
	}
	command := path.Base(words[0])
	if runsScript(words) {
		return ForbiddenIn(words[2])
	}
	for i := 1; i < len(words) && strings.Count(command, " ") < 2; i++ {
		if slices.Contains(valueOptions, words[i]) {
			i++
		} else if !strings.HasPrefix(words[i], "-") {
			if command += " " + words[i]; slices.Contains(ForbiddenCommands, command) {
				return command
			}
		}
	}
	return ""
}

// unquoted returns a word as a shell would pass it on, with "$_" for what only
// a shell could know. escapable lists what a backslash escapes; "" is anything.
func unquoted(parts []syntax.WordPart, escapable string) string {
	var text strings.Builder
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.SglQuoted:
			text.WriteString(part.Value)
		case *syntax.DblQuoted:
			text.WriteString(unquoted(part.Parts, "\"\\$`"))
		case *syntax.Lit:
			for i, value := 0, part.Value; i < len(value); i++ {
				if value[i] == '\\' && i+1 < len(value) && (escapable == "" || strings.IndexByte(escapable, value[i+1]) >= 0) {
					i++
				}
				text.WriteByte(value[i])
			}
		default:
			text.WriteString("$_")
		}
	}
	return text.String()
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
