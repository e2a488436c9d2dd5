package claude

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/stdlib/executor/internal/agentcli"
)

// userSettingsOnly keeps out the worktree's hooks, environment and CLAUDE.md,
// which an agent may have edited. The user's settings may carry the login.
const userSettingsOnly = "--setting-sources=user"

// settingsArguments turn conductor's own plugin off, whose hooks would tell an agent what is
// meant for a person's session.
func settingsArguments(b agentcli.Billing) []string {
	return []string{`--settings={"enabledPlugins":{"conductor@conductor":false}` + billingSettings(b) + "}"}
}

// callEnvironment returns what a call adds to the site's environment.
func callEnvironment(site []string) []string {
	added := []string{
		// Work left in the background would outlive the answer.
		"CLAUDE_CODE_DISABLE_BACKGROUND_TASKS=1",
		// Notes kept between calls would let a writer instruct its judge.
		"CLAUDE_CODE_DISABLE_AUTO_MEMORY=1",
		// Otherwise "@path" in a task sends that file, whatever tools the agent has.
		"CLAUDE_CODE_DISABLE_ATTACHMENTS=1",
	}
	// Only a CLI that means to sit out a long limit says how long that is. The
	// stream decides when to stop it, unless the user has counted its retries.
	if !slices.ContainsFunc(site, func(entry string) bool { return strings.HasPrefix(entry, "CLAUDE_CODE_MAX_RETRIES=") }) {
		added = append(added, "CLAUDE_CODE_RETRY_WATCHDOG=1")
	}
	return added
}

// parentSessionVariables tie a process to the Claude Code session that started it.
var parentSessionVariables = []string{
	"CLAUDECODE", "CLAUDE_CODE_ENTRYPOINT", "CLAUDE_CODE_SESSION_ID", "CLAUDE_CODE_SSE_PORT",
	"CLAUDE_CODE_MESSAGING_SOCKET", "CLAUDE_CODE_MESSAGING_TOKEN",
}

func (e executor) arguments(request runtime.Request) []string {
	argv := slices.Concat(e.Command, []string{
		"--print", "--input-format=stream-json", "--output-format=stream-json", "--verbose", "--no-session-persistence",
		userSettingsOnly, "--strict-mcp-config", "--disable-slash-commands",
		"--json-schema=" + string(request.Schema),
	}, settingsArguments(e.Billing))
	if model := cmp.Or(request.Model, e.Model); model != "" {
		argv = append(argv, "--model="+model)
	}
	if turns := request.Limits.MaxTurns; turns > 0 {
		argv = append(argv, "--max-turns="+strconv.Itoa(turns))
	}
	if cost := request.Limits.MaxCostUSD; cost > 0 {
		argv = append(argv, "--max-budget-usd="+strconv.FormatFloat(cost, 'f', -1, 64))
	}
	return append(argv, permissionArguments(request.Limits.Tools, request.ReadOnly)...)
}

// environment makes the CLI the same whether or not conductor was itself started
// from Claude Code, and keeps keys from one that must use a subscription.
func (e executor) environment(inherited []string) []string {
	if e.Billing == agentcli.BySubscription {
		inherited = agentcli.Without(inherited, perTokenVariables()...)
	}
	return agentcli.Without(inherited, parentSessionVariables...)
}
