package claude

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/conductor/conductor/stdlib/executor/internal/agentcli"
)

const (
	apiKey            = "ANTHROPIC_API_KEY"
	gatewayToken      = "ANTHROPIC_AUTH_TOKEN"
	subscriptionToken = "CLAUDE_CODE_OAUTH_TOKEN"
)

// cloud is a provider that a variable switches on.
type cloud struct {
	name, variable string
	credentials    []string
}

var awsCredentials = []string{"AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN", "AWS_WEB_IDENTITY_TOKEN_FILE", "AWS_CONTAINER_AUTHORIZATION_TOKEN"}

var clouds = []cloud{
	{"Amazon Bedrock", "CLAUDE_CODE_USE_BEDROCK", append([]string{"AWS_BEARER_TOKEN_BEDROCK"}, awsCredentials...)},
	{"Amazon Bedrock", "CLAUDE_CODE_USE_MANTLE", append([]string{"AWS_BEARER_TOKEN_BEDROCK"}, awsCredentials...)},
	{"Claude Platform on AWS", "CLAUDE_CODE_USE_ANTHROPIC_AWS", append([]string{"ANTHROPIC_AWS_API_KEY"}, awsCredentials...)},
	{"Google Vertex AI", "CLAUDE_CODE_USE_VERTEX", []string{"GOOGLE_APPLICATION_CREDENTIALS"}},
	{"Claude Platform on Google Cloud", "CLAUDE_CODE_USE_ANTHROPIC_GOOGLE_CLOUD", []string{"GOOGLE_APPLICATION_CREDENTIALS"}},
	{"Microsoft Foundry", "CLAUDE_CODE_USE_FOUNDRY", []string{"ANTHROPIC_FOUNDRY_API_KEY", "ANTHROPIC_FOUNDRY_AUTH_TOKEN", "AZURE_CLIENT_SECRET"}},
}

// account is what the environment and the user's files say of the CLI's login.
// It cannot see into a keychain or an organisation's managed settings.
type account struct {
	KeyHelper string `json:"apiKeyHelper"`
	// Env overrides the environment. The CLI takes numbers and booleans too.
	Env map[string]json.RawMessage `json:"env"`
}

func readAccount() account {
	var a account
	readUserFile(".claude", "settings.json", &a)
	return a
}

// readUserFile decodes one of the CLI's files. The CLI does without one that is
// missing or damaged, and so does this.
func readUserFile[Content any](folder, name string, into *Content) {
	home, _ := os.UserHomeDir()
	if data, err := os.ReadFile(filepath.Join(cmp.Or(os.Getenv("CLAUDE_CONFIG_DIR"), filepath.Join(home, folder)), name)); err == nil {
		_ = json.Unmarshal(data, into)
	}
}

func (a account) variable(name string) string {
	if value, ok := a.Env[name]; ok {
		return strings.Trim(string(value), `"`)
	}
	return os.Getenv(name)
}

func (a account) cloud() (cloud, bool) {
	for _, c := range clouds {
		if slices.Contains([]string{"1", "true", "yes", "on"}, strings.ToLower(a.variable(c.variable))) {
			return c, true
		}
	}
	return cloud{}, false
}

// perToken names what the CLI would use ahead of a subscription, if anything.
func (a account) perToken() string {
	if c, ok := a.cloud(); ok {
		return fmt.Sprintf("%s (%s)", c.name, c.variable)
	}
	for _, name := range []string{gatewayToken, apiKey} {
		if a.variable(name) != "" {
			return name
		}
	}
	if a.KeyHelper != "" {
		return "the apiKeyHelper in Claude Code's settings"
	}
	return ""
}

// login is a kind of login that the CLI keeps.
type login int

const (
	noLogin login = iota
	subscriptionLogin
	consoleLogin
	// keychainLogin is either of the others.
	keychainLogin
)

func (a account) login() login {
	var stored struct {
		Subscription *struct{} `json:"claudeAiOauth"`
	}
	readUserFile(".claude", ".credentials.json", &stored)
	if stored.Subscription != nil || a.variable(subscriptionToken) != "" {
		return subscriptionLogin
	}
	var state struct {
		Account    *struct{}        `json:"oauthAccount"`
		ConsoleKey *json.RawMessage `json:"primaryApiKey"`
	}
	switch readUserFile("", ".claude.json", &state); {
	case state.ConsoleKey != nil:
		return consoleLogin
	case state.Account != nil:
		return keychainLogin
	}
	return noLogin
}

func credentials(value cty.Value) []string {
	names := []string{apiKey, gatewayToken, subscriptionToken, "ANTHROPIC_CUSTOM_HEADERS"}
	given, _ := agentcli.ReadSettings(value) // New reports bad settings
	if c, ok := readAccount().cloud(); ok && given.Billing != agentcli.BySubscription {
		// The switch itself keeps the cloud's folder in sight, for a login that is only there.
		names = slices.Concat(names, []string{c.variable}, c.credentials)
	}
	return names
}

func present() bool {
	if !product.OnPath() {
		return false
	}
	user := readAccount()
	return user.perToken() != "" || user.login() != noLogin
}
