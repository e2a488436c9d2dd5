package cli

import (
	"os"
	"slices"
	"strings"

	"golang.org/x/term"
)

// enclosingAgent names the coding agent whose shell tool started this process, by the
// variable that each sets there. A process can unset those, so this stops a model that
// takes a short cut, and not one that sets out to deceive.
func enclosingAgent() string {
	onTerminal := func(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }
	switch {
	case os.Getenv("CLAUDE_CODE_CHILD_SESSION") != "",
		// Older versions set only this one, which a person's terminal in an IDE may have too.
		os.Getenv("CLAUDECODE") != "" && !slices.ContainsFunc([]*os.File{os.Stdin, os.Stdout, os.Stderr}, onTerminal):
		return "Claude Code"
	case os.Getenv("CODEX_THREAD_ID") != "":
		return "Codex"
	case os.Getenv("GEMINI_CLI") != "":
		return "Gemini CLI"
	}
	return ""
}

// personsEnvironment is for a conductor that acts, with no terminal, for a caller who is
// known to be a person. It lacks what would make that one take them for an agent.
func personsEnvironment() []string {
	return slices.DeleteFunc(os.Environ(), func(entry string) bool { return strings.HasPrefix(entry, "CLAUDECODE=") })
}
