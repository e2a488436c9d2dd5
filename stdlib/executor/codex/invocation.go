package codex

import (
	"encoding/json"
	"maps"
	"path/filepath"
	"slices"
	"strings"
)

// fixedSettings override the user's.
var fixedSettings = []string{
	// The worktree's instructions, which an agent may have edited.
	"project_doc_max_bytes=0", "skills.include_instructions=false",
	// Notes kept between calls would let a writer instruct its judge.
	"features.memories=false",
	// Tools that act beyond the worktree, or go on after the answer.
	"features.plugins=false", "features.apps=false", "features.goals=false", "agents.enabled=false",
	// A snapshot holds the environment, and is written to Codex's own folder.
	"features.shell_snapshot=false",
	// A login shell would set a PATH of its own, and find other tools than the checks do.
	"allow_login_shell=false",
	"features.unbounded_connection_retries=false",
}

func arguments(command []string, worktree string, user account, withKey bool) []string {
	// A worktree would otherwise share the trust that the user gave its repository,
	// and its .codex folder could then run hooks and MCP servers.
	resolved, _ := filepath.EvalSymlinks(worktree)
	settings := slices.Concat(fixedSettings, []string{
		"projects=" + tableOf(slices.Compact([]string{worktree, resolved}), `{trust_level="untrusted"}`),
		"mcp_servers=" + tableOf(slices.Sorted(maps.Keys(user.MCPServers)), "{enabled=false}"),
	})
	if withKey { // it must not replace the stored login
		settings = append(settings, `cli_auth_credentials_store="ephemeral"`)
	}
	argv := append(slices.Clone(command), "app-server")
	for _, setting := range settings {
		argv = append(argv, "-c", setting)
	}
	return argv
}

// tableOf writes an inline TOML table. A dotted key would be split inside a name.
func tableOf(keys []string, value string) string {
	entries := make([]string, len(keys))
	for i, key := range keys {
		quoted, _ := json.Marshal(key) // every string can be encoded, and TOML has the same escapes
		entries[i] = string(quoted) + "=" + value
	}
	return "{" + strings.Join(entries, ",") + "}"
}
