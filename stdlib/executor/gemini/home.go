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
	"time"

	"github.com/gofrs/flock"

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

const (
	homePrefix = "conductor-gemini-"
	// inUse is a file that is locked for as long as a home's call lasts.
	inUse = "in-use"
)

// newHome first removes the homes that a killed conductor left, since they may hold a login.
func newHome() (home string, remove func(), err error) {
	locks, _ := fs.Glob(os.DirFS(os.TempDir()), homePrefix+"*/"+inUse) // the pattern is well formed
	for _, name := range locks {
		lock := flock.New(filepath.Join(os.TempDir(), name), flock.SetFlag(os.O_RDONLY))
		// A new one may not be locked yet.
		if info, err := os.Stat(lock.Path()); err == nil && time.Since(info.ModTime()) > 10*time.Second {
			if free, _ := lock.TryLock(); free {
				removeHome(lock)
			}
		}
	}
	if home, err = os.MkdirTemp("", homePrefix); err != nil {
		return "", nil, err
	}
	lock := flock.New(filepath.Join(home, inUse))
	_ = lock.Lock() // where files cannot be locked, no other call gets the lock either
	return home, func() { removeHome(lock) }, nil
}

func removeHome(lock *flock.Flock) {
	_ = lock.Close()
	_ = os.RemoveAll(filepath.Dir(lock.Path())) // what stays is in the temporary folder
}

func furnish(home string, user account, chosen method, request runtime.Request) error {
	dir := filepath.Join(home, ".gemini")
	policies := filepath.Join(dir, "policies")
	err := errors.Join(os.MkdirAll(policies, 0o700), os.WriteFile(filepath.Join(policies, "conductor-call.toml"), []byte(policy(request.ReadOnly)), 0o600))
	for _, pattern := range lent {
		names, _ := fs.Glob(os.DirFS(user.dir), pattern) // the patterns are well formed
		for _, name := range names {
			err = errors.Join(err, lend(filepath.Join(user.dir, name), filepath.Join(dir, name)))
		}
	}
	return errors.Join(err, writeSettings(home, user, chosen, request.Limits.MaxTurns))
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
