package codex

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/conductor/conductor/lang"
	"github.com/conductor/conductor/stdlib/executor/internal/agentcli"
)

const (
	codexKey   = "CODEX_API_KEY"
	openAIKey  = "OPENAI_API_KEY"
	howToLogIn = "run `codex login`, or set " + codexKey
)

// account is what the user's files say of the CLI. It cannot see into a keychain
// or an organisation's managed settings.
type account struct {
	Provider  string `toml:"model_provider"`
	Providers map[string]struct {
		KeyVariable     string            `toml:"env_key"`
		HeaderVariables map[string]string `toml:"env_http_headers"`
		UsesLogin       bool              `toml:"requires_openai_auth"`
	} `toml:"model_providers"`
	Store      string              `toml:"cli_auth_credentials_store"`
	MCPServers map[string]struct{} `toml:"mcp_servers"`
}

// readUserFile returns nothing for a file that cannot be read, of which the CLI
// itself complains.
func readUserFile(name string) []byte {
	home, _ := os.UserHomeDir()
	data, _ := os.ReadFile(filepath.Join(cmp.Or(os.Getenv("CODEX_HOME"), filepath.Join(home, ".codex")), name))
	text, _ := lang.DecodeText(data)
	return []byte(text)
}

func readAccount() (a account) {
	_ = toml.Unmarshal(readUserFile("config.toml"), &a)
	return a
}

// ownProvider reports whether calls go to a provider that has no use for OpenAI's login.
func (a account) ownProvider() bool {
	provider := a.Providers[a.Provider]
	return cmp.Or(a.Provider, "openai") != "openai" && (!provider.UsesLogin || provider.KeyVariable != "")
}

// key returns the variable whose key is used in place of the stored login, if any.
// The general OPENAI_API_KEY is often set for other programs, so it needs the pin.
func (a account) key(pinned agentcli.Billing) (variable, key string) {
	switch {
	case a.ownProvider() || pinned == agentcli.BySubscription:
	case os.Getenv(codexKey) != "":
		variable = codexKey
	case os.Getenv(openAIKey) != "" && pinned == agentcli.ByToken:
		variable = openAIKey
	}
	return variable, os.Getenv(variable)
}

// providerVariables are those that the CLI reads for a provider of the user's own.
func (a account) providerVariables() []string {
	provider := a.Providers[a.Provider]
	names := slices.Sorted(maps.Values(provider.HeaderVariables))
	if provider.KeyVariable != "" {
		names = append(names, provider.KeyVariable)
	}
	if strings.HasPrefix(a.Provider, "amazon-bedrock") {
		names = append(names, "AWS_PROFILE", "AWS_REGION", "AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN", "AWS_BEARER_TOKEN_BEDROCK")
	}
	return names
}

func (a account) unneededKeys() []string {
	if slices.Contains(a.providerVariables(), codexKey) {
		return nil
	}
	return []string{codexKey}
}

// stored returns how the stored login is billed, if a file shows one.
func stored() agentcli.Billing {
	var login struct {
		Key    string    `json:"OPENAI_API_KEY"`
		Mode   string    `json:"auth_mode"`
		Tokens *struct{} `json:"tokens"`
	}
	switch _ = json.Unmarshal(readUserFile("auth.json"), &login); {
	case login.Key != "" && login.Mode != "chatgpt":
		return agentcli.ByToken
	case login.Tokens != nil:
		return agentcli.BySubscription
	}
	return agentcli.Unpinned
}

func (a account) usesKeychain() bool { return a.Store == "keyring" || a.Store == "auto" }

func present() bool {
	if !product.OnPath() {
		return false
	}
	user := readAccount()
	return os.Getenv(codexKey) != "" || user.ownProvider() || user.usesKeychain() || stored() != agentcli.Unpinned
}

func credentials(cty.Value) []string {
	return append(readAccount().providerVariables(), codexKey)
}

func describeBilling(value cty.Value) string {
	given, err := agentcli.ReadSettings(value)
	if err != nil {
		return "unknown: " + err.Error()
	}
	user, login, pinned := readAccount(), stored(), given.Billing
	switch variable, _ := user.key(pinned); {
	case pinned == agentcli.BySubscription && os.Getenv(codexKey) != "":
		return "your ChatGPT subscription; " + codexKey + " is not used"
	case pinned == agentcli.BySubscription:
		return "your ChatGPT subscription"
	case user.ownProvider():
		return fmt.Sprintf("as the provider %q in Codex's settings decides", user.Provider)
	case variable != "" && pinned == agentcli.Unpinned && (login == agentcli.BySubscription || user.usesKeychain()):
		return fmt.Sprintf("per token, through %s, which overrides your Codex login; set billing = %q or %q to choose", variable, agentcli.BySubscription, agentcli.ByToken)
	case variable != "":
		return "per token, through " + variable
	case login == agentcli.ByToken:
		return "per token, through the key that Codex is logged in with"
	case pinned == agentcli.ByToken:
		return "per token, but no key was found"
	case login == agentcli.BySubscription:
		return "your ChatGPT subscription"
	case user.usesKeychain():
		return "the account that Codex is logged in to"
	}
	return "unknown: no Codex login or key was found"
}
