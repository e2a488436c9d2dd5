package gemini

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/stdlib/executor/internal/agentcli"
)

// The CLI takes few settings from flags, and a file of system settings only if
// root owns it. So each call has a home folder of its own, with the user's login
// and a copy of their settings. No history or memory outlasts the call.

// maxAttempts at one request have 35 s of delays between them.
const maxAttempts = 4

// lent are the user's own files that a call sees.
var lent = []string{loginFile, "google_accounts.json", "gemini-credentials.json", "installation_id", "GEMINI.md", "policies/*.toml"}

func environment(home string) []string {
	return []string{
		"GEMINI_CLI_HOME=" + home,
		// This keeps out the worktree's settings, hooks, skills and GEMINI.md.
		"GEMINI_CLI_TRUST_WORKSPACE=false",
		"GEMINI_CLI_NO_RELAUNCH=true", "GEMINI_SANDBOX=false", "GEMINI_SYSTEM_MD=false", "NO_BROWSER=true",
	}
}

// makeHome returns a folder to remove, even with an error.
func makeHome(user account, chosen method, request runtime.Request) (string, error) {
	home, err := os.MkdirTemp("", "conductor-gemini-")
	if err != nil {
		return "", err
	}
	dir := filepath.Join(home, ".gemini")
	policies := filepath.Join(dir, "policies")
	err = errors.Join(os.MkdirAll(policies, 0o700), os.WriteFile(filepath.Join(policies, "conductor-call.toml"), []byte(policy(request.ReadOnly)), 0o600))
	for _, pattern := range lent {
		names, _ := fs.Glob(os.DirFS(user.dir), pattern) // the patterns are well formed
		for _, name := range names {
			err = errors.Join(err, lend(filepath.Join(user.dir, name), filepath.Join(dir, name)))
		}
	}
	return home, errors.Join(err, writeSettings(home, user, chosen, request.Limits.MaxTurns))
}

// lend links to a file, so that what the CLI writes there is kept. It copies a
// policy, since the CLI skips one that is a link, and where links are not allowed.
func lend(from, to string) error {
	if filepath.Ext(from) != ".toml" && os.Symlink(from, to) == nil {
		return nil
	}
	data, err := os.ReadFile(from)
	return errors.Join(err, os.WriteFile(to, data, 0o600))
}

// object is a part of the user's settings, most of which conductor only passes on.
type object = map[string]any

func writeSettings(home string, user account, chosen method, maxTurns int) error {
	settings := object{}
	if err := json.Unmarshal(user.settings, &settings); err != nil || settings == nil {
		return cmp.Or(err, errors.New("they are not an object"))
	}
	for path, value := range (object{
		"security.auth.selectedType": chosen,
		// With folder trust on, the CLI refuses to run unattended in an untrusted folder.
		"security.folderTrust.enabled": false,
		"advanced.ignoreLocalEnv":      true,
		"general.maxAttempts":          min(cmp.Or(user.known.General.MaxAttempts, maxAttempts), maxAttempts),
		"general.defaultApprovalMode":  "default",
		"general.plan.enabled":         false,
		"model.maxSessionTurns":        cmp.Or(maxTurns, -1),
		"skills.enabled":               false,
		"experimental.enableAgents":    false,
		"experimental.autoMemory":      false,
		"ide.enabled":                  false,
		"ui.showCompatibilityWarnings": false,
		"mcpServers":                   object{},
		"policyPaths":                  []string{},
	}) {
		set(settings, path, value)
	}
	encoded, err := json.Marshal(settings)
	return errors.Join(err, os.WriteFile(filepath.Join(home, ".gemini", "settings.json"), encoded, 0o600))
}

func set(settings object, path string, value any) {
	name, rest, nested := strings.Cut(path, ".")
	if !nested {
		settings[name] = value
		return
	}
	inner, ok := settings[name].(object)
	if !ok {
		inner = object{}
		settings[name] = inner
	}
	set(inner, rest, value)
}

// policy withdraws tools, and has a forbidden command put to conductor even if a
// rule of the user's allows it. The user's rules that deny still hold.
func policy(readOnly bool) string {
	withdrawn := []string{"enter_plan_mode", "exit_plan_mode", "ask_user", "invoke_agent"}
	if readOnly {
		withdrawn = append(withdrawn, "write_file", "replace")
	}
	tools, _ := json.Marshal(withdrawn) // also a TOML array
	forbidden, _ := json.Marshal(agentcli.ForbiddenCommands)
	return fmt.Sprintf(`[[rule]]
toolName = %s
decision = "deny"
priority = 999

[[rule]]
toolName = "run_shell_command"
commandPrefix = %s
decision = "ask_user"
priority = 999
`, tools, forbidden)
}
