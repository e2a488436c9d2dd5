package claude

import (
	"fmt"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/conductor/conductor/stdlib/executor/internal/agentcli"
)

// perTokenVariables each make the CLI pass over a subscription.
func perTokenVariables() []string {
	names := []string{apiKey, gatewayToken}
	for _, c := range clouds {
		names = append(names, c.variable)
	}
	return names
}

// billingSettings are more fields of a JSON object. They blank whatever in the user's own
// settings would outrank a subscription.
func billingSettings(b agentcli.Billing) string {
	if b != agentcli.BySubscription {
		return ""
	}
	return `,"apiKeyHelper":"","env":{"` + strings.Join(perTokenVariables(), `":"","`) + `":""}`
}

func describeBilling(value cty.Value) string {
	given, err := agentcli.ReadSettings(value)
	if err != nil {
		return "unknown: " + err.Error()
	}
	user, pinned := readAccount(), given.Billing
	source, stored := user.perToken(), user.login()
	switch {
	case pinned == agentcli.BySubscription && source != "":
		return "your Claude subscription; " + source + " is not used"
	case pinned == agentcli.BySubscription:
		return "your Claude subscription"
	case source != "" && pinned == agentcli.Unpinned && (stored == subscriptionLogin || stored == keychainLogin):
		return fmt.Sprintf("per token, through %s, which overrides your Claude login; set billing = %q or %q to choose", source, agentcli.BySubscription, agentcli.ByToken)
	case source != "":
		return "per token, through " + source
	case stored == consoleLogin:
		return "per token, through your Claude Console login"
	case pinned == agentcli.ByToken:
		return "per token, but no key was found"
	case stored == subscriptionLogin:
		return "your Claude subscription"
	case stored == keychainLogin:
		return "the account that Claude Code is logged in to"
	}
	return "unknown: no Claude login or key was found"
}
