package plugin

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/conductor/conductor/stdlib/executor/dispatch"
)

const hooksFile = "hooks/hooks.json"

// CheckInstalled refuses the plugin in a folder unless it has the hooks that this conductor
// relies on. Its agents may be of any version, since each call is held to the run's policy.
func CheckInstalled(dir string) error {
	if found, err := os.ReadFile(filepath.Join(dir, hooksFile)); err == nil && digest(found) == digest([]byte(encode(hooks()))) {
		return nil
	}
	return fmt.Errorf("the installed plugin does not have the hooks of this version of conductor. Bring its folder up to date, with git or `conductor plugin DIR`, "+
		"run `claude plugin update %s`, and start Claude Code again", ID)
}

type hookFile struct {
	Hooks map[string][]hookGroup `json:"hooks"`
}

type hookGroup struct {
	Matcher string        `json:"matcher,omitempty"`
	Hooks   []hookCommand `json:"hooks"`
}

type hookCommand struct {
	Type    string `json:"type"`
	Command string `json:"command"`
	Seconds int    `json:"timeout"`
}

// hooks are silent where conductor is not installed, until one of its commands is typed.
func hooks() hookFile {
	const (
		serve    = "dispatch hook"
		writers  = "Bash|Monitor|Write|Edit|NotebookEdit"
		silently = "exit 0"
		loudly   = "{ echo 'The conductor program is not on PATH. Install it, start Claude Code again, and repeat the command.' >&2; exit 2; }"
	)
	call := func(matcher, arguments, ifMissing string) hookGroup {
		return hookGroup{matcher, []hookCommand{{"command", "command -v conductor >/dev/null || " + ifMissing + "; exec conductor " + arguments, 60}}}
	}
	ownAgents := "^" + dispatch.Prefix
	return hookFile{map[string][]hookGroup{
		"SessionStart":          {call("", "hook session-start", silently)},
		dispatch.CommandTyped:   {call("^"+dispatch.Prefix+"(conduct|run|shape|setup)$", serve, loudly)},
		dispatch.BeforeTool:     {call(writers, "hook pre-tool-use", silently), call("", serve, silently)},
		"PostToolUse":           {call(writers, "hook post-tool-use", silently)},
		dispatch.ToolFailed:     {call(writers, "hook post-tool-use", silently), call("Agent", serve, silently)},
		dispatch.SubagentStart:  {call(ownAgents, serve, silently)},
		dispatch.SubagentStop:   {call(ownAgents, serve, silently)},
		dispatch.ProviderFailed: {call("", serve, silently)},
		dispatch.TurnEnd:        {call("", serve, silently)},
		dispatch.SessionEnd:     {call("", serve, silently)},
	}}
}
