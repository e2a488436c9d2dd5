package gemini

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"

	"github.com/zclconf/go-cty/cty"

	"github.com/conductor/conductor/lang"
	"github.com/conductor/conductor/stdlib/executor/internal/agentcli"
)

const (
	geminiKey  = "GEMINI_API_KEY"
	googleKey  = "GOOGLE_API_KEY"
	howToLogIn = "run `gemini` and sign in, or set " + geminiKey
)

// method is a way of signing in, by the CLI's name for it.
type method string

const (
	googleLogin method = "oauth-personal"
	apiKey      method = "gemini-api-key"
	vertex      method = "vertex-ai"
	cloudShell  method = "compute-default-credentials"
)

// account is what the environment and the user's files say of the CLI's login.
// It cannot see into a keychain or a system's settings.
type account struct {
	// dir is the user's .gemini folder.
	dir string
	// settings is the user's settings.json without comments, and known a part of it.
	settings []byte
	known    struct {
		General  struct{ MaxAttempts int }
		Security struct{ Auth struct{ SelectedType method } }
	}
	// envFile holds the CLI's own variables from the user's .env file.
	envFile []string
}

var (
	stringOrComment = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`("(?:[^"\\]|\\.)*")|//.*|/\*(?s:.*?)\*/`) })
	envEntry        = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?m)^[ \t]*(?:export[ \t]+)?((?:GEMINI|GOOGLE)_\w+)[ \t]*=[ \t]*(?:"([^"]*)"|'([^']*)'|([^#\r\n]*))`)
	})
)

// readText returns nil for a file that is missing.
func readText(path string) []byte {
	data, err := os.ReadFile(path)
	if text, decodeErr := lang.DecodeText(data); err == nil && decodeErr == nil {
		return []byte(text)
	}
	return data
}

func readAccount() (account, error) {
	home, _ := os.UserHomeDir()
	home = cmp.Or(os.Getenv("GEMINI_CLI_HOME"), home)
	a := account{dir: filepath.Join(home, ".gemini"), settings: []byte("{}")}
	for _, dir := range []string{a.dir, home} {
		if text := readText(filepath.Join(dir, ".env")); text != nil {
			for _, entry := range envEntry().FindAllStringSubmatch(string(text), -1) {
				a.envFile = append(a.envFile, entry[1]+"="+entry[2]+entry[3]+strings.TrimSpace(entry[4]))
			}
			break
		}
	}
	path := filepath.Join(a.dir, "settings.json")
	if text := readText(path); len(text) > 0 {
		a.settings = stringOrComment().ReplaceAll(text, []byte("$1"))
	}
	if err := json.Unmarshal(a.settings, &a.known); err != nil {
		return a, fmt.Errorf("mend Gemini CLI's settings in %s: %w", path, err)
	}
	return a, nil
}

func (a account) variable(name string) (value string) {
	for _, entry := range a.envFile {
		if given, ok := strings.CutPrefix(entry, name+"="); ok {
			value = given
		}
	}
	return cmp.Or(os.Getenv(name), value)
}

// signedIn reports whether there is a trace of a Google login, which may itself be in a keychain.
func (a account) signedIn() bool {
	var accounts struct{ Active string }
	_ = json.Unmarshal(readText(filepath.Join(a.dir, "google_accounts.json")), &accounts)
	return accounts.Active != "" || readText(filepath.Join(a.dir, loginFile)) != nil || a.variable("GOOGLE_CLOUD_ACCESS_TOKEN") != ""
}

// choose picks as the CLI would, among the methods that are billed as pinned. It
// returns "" if there is none.
func (a account) choose(pinned agentcli.Billing) method {
	selected := a.known.Security.Auth.SelectedType
	switch mayLogIn := pinned != agentcli.ByToken; {
	case pinned == agentcli.BySubscription:
		return googleLogin
	case selected != "" && (mayLogIn || selected != googleLogin):
		return selected
	case a.variable("GOOGLE_GENAI_USE_GCA") == "true" && mayLogIn:
		return googleLogin
	case a.variable("GOOGLE_GENAI_USE_VERTEXAI") == "true":
		return vertex
	case a.variable(geminiKey) != "":
		return apiKey
	case (a.variable("CLOUD_SHELL") == "true" || a.variable("GEMINI_CLI_USE_COMPUTE_ADC") == "true") && mayLogIn:
		return cloudShell
	}
	return ""
}

// logIn fails if a call is bound to. The CLI has no command that checks a login.
func logIn(pinned agentcli.Billing) (account, method, error) {
	user, err := readAccount()
	chosen := user.choose(pinned)
	switch {
	case err != nil:
	case pinned == agentcli.BySubscription && !user.signedIn():
		err = errors.New(`billing is "subscription", and Gemini CLI is not signed in with Google; run ` + "`gemini` and sign in")
	case pinned == agentcli.ByToken && chosen == "":
		err = errors.New(`billing is "api", and Gemini CLI has no key; set ` + geminiKey + ", or switch on Vertex AI")
	case chosen == "" || chosen == googleLogin && !user.signedIn():
		err = errors.New("nobody is logged in to Gemini CLI; " + howToLogIn)
	}
	return user, chosen, err
}

func present() bool {
	if !product.OnPath() {
		return false
	}
	_, _, err := logIn(agentcli.Unpinned)
	return err == nil
}

func credentials(value cty.Value) []string {
	given, _ := agentcli.ReadSettings(value) // New reports bad settings
	names := []string{geminiKey, googleKey, "GOOGLE_CLOUD_ACCESS_TOKEN"}
	if _, chosen, _ := logIn(given.Billing); chosen == vertex {
		names = append(names, "GOOGLE_APPLICATION_CREDENTIALS", "GOOGLE_GENAI_USE_VERTEXAI", "GOOGLE_CLOUD_PROJECT")
	}
	return names
}

func describeBilling(value cty.Value) string {
	given, err := agentcli.ReadSettings(value)
	if err != nil {
		return "unknown: " + err.Error()
	}
	user, chosen, err := logIn(given.Billing)
	source := map[method]string{apiKey: "a Gemini API key", vertex: "Vertex AI"}[chosen]
	switch {
	case err != nil:
		return "unknown: " + err.Error()
	case chosen == googleLogin:
		return "your Google account's plan"
	case source == "":
		return fmt.Sprintf("the account that Gemini CLI signs in to by %q", chosen)
	case given.Billing == agentcli.Unpinned && user.signedIn():
		return fmt.Sprintf("per token, through %s, which overrides your Google login; set billing = %q or %q to choose", source, agentcli.BySubscription, agentcli.ByToken)
	}
	return "per token, through " + source
}
