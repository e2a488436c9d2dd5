package confine

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// The lists in this file name places by pattern; see expand.

var globalGitConfig = []string{"~/.gitconfig", "$XDG_CONFIG_HOME/git/config", "~/.config/git/config", "$GIT_CONFIG_GLOBAL", "/etc/gitconfig", "$GIT_CONFIG_SYSTEM"}

// startupFiles run in every shell that the user opens later.
var startupFiles = []string{
	"~/.profile", "~/.bashrc", "~/.bash_profile", "~/.bash_login", "~/.bash_logout", "~/.bash_aliases",
	"$ZDOTDIR/.zshenv", "$ZDOTDIR/.zprofile", "$ZDOTDIR/.zshrc", "$ZDOTDIR/.zlogin", "~/.zshenv",
	"$XDG_CONFIG_HOME/fish/config.fish", "$XDG_CONFIG_HOME/fish/conf.d",
}

// otherSettings can also make a program run code, outside the sandbox and later.
var otherSettings = []string{
	"$XDG_CONFIG_HOME/git", "$XDG_CONFIG_HOME/conductor",
	"$XDG_CONFIG_HOME/systemd", "$XDG_CONFIG_HOME/autostart", "$XDG_CONFIG_HOME/environment.d", "~/Library/LaunchAgents",
	"$CLAUDE_CONFIG_DIR/settings.json", "$CLAUDE_CONFIG_DIR/settings.local.json", "$CLAUDE_CONFIG_DIR/CLAUDE.md",
	"$CLAUDE_CONFIG_DIR/hooks", "$CLAUDE_CONFIG_DIR/agents", "$CLAUDE_CONFIG_DIR/commands", "$CLAUDE_CONFIG_DIR/skills", "$CLAUDE_CONFIG_DIR/plugins",
	"$CODEX_HOME/config.toml", "$CODEX_HOME/hooks.json", "$CODEX_HOME/AGENTS.md", "$CODEX_HOME/AGENTS.override.md", "$CODEX_HOME/rules", "$CODEX_HOME/.env",
	"$GEMINI_CLI_HOME/.gemini/settings.json", "$GEMINI_CLI_HOME/.gemini/GEMINI.md", "$GEMINI_CLI_HOME/.gemini/.env",
	"$GEMINI_CLI_HOME/.gemini/extensions", "$GEMINI_CLI_HOME/.gemini/policies",
}

// secretStore is a group of places that hold credentials or act with them.
type secretStore struct {
	places []string
	// logins are the beginnings of the names of variables by which an executor
	// shows that it signs in with this store.
	logins []string
	// cli is the variable for the key of the agent CLI that keeps its login here. An
	// executor that may have that key has the login too.
	cli string
}

var secretStores = []secretStore{
	{places: []string{"$CLAUDE_CONFIG_DIR/.credentials.json"}, cli: "ANTHROPIC_API_KEY"},
	{places: []string{"$CODEX_HOME/auth.json"}, cli: "CODEX_API_KEY"},
	{places: []string{"$GEMINI_CLI_HOME/.gemini/oauth_creds.json", "$GEMINI_CLI_HOME/.gemini/gemini-credentials.json", "$GEMINI_CLI_HOME/.gemini/.env"}, cli: "GEMINI_API_KEY"},
	{
		places: []string{"~/.aws", "$AWS_SHARED_CREDENTIALS_FILE", "$AWS_CONFIG_FILE", "$AWS_WEB_IDENTITY_TOKEN_FILE", "$AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE", "/run/secrets/eks.amazonaws.com"},
		logins: []string{"AWS_", "CLAUDE_CODE_USE_BEDROCK", "CLAUDE_CODE_USE_MANTLE", "CLAUDE_CODE_USE_ANTHROPIC_AWS"},
	},
	{
		places: []string{"~/.config/gcloud", "$CLOUDSDK_CONFIG", "$GOOGLE_APPLICATION_CREDENTIALS", "~/.boto", "~/.gsutil"},
		logins: []string{"GOOGLE_APPLICATION_CREDENTIALS", "GOOGLE_GENAI_USE_VERTEXAI", "GOOGLE_CLOUD_PROJECT", "CLOUDSDK_", "CLAUDE_CODE_USE_VERTEX", "CLAUDE_CODE_USE_ANTHROPIC_GOOGLE_CLOUD"},
	},
	{
		places: []string{"~/.azure", "$AZURE_CONFIG_DIR", "$AZURE_FEDERATED_TOKEN_FILE"},
		logins: []string{"AZURE_CLIENT_", "AZURE_CONFIG_DIR", "CLAUDE_CODE_USE_FOUNDRY"},
	},
	{places: []string{
		// Keys, keyrings and their agents.
		"~/.ssh", "$SSH_AUTH_SOCK", "/tmp/ssh-*/agent.*", "$XDG_RUNTIME_DIR/ssh-agent.socket", "$XDG_RUNTIME_DIR/openssh_agent",
		"~/.gnupg", "$GNUPGHOME", "$XDG_RUNTIME_DIR/gnupg", "~/.password-store", "~/.1password", "$XDG_CONFIG_HOME/op", "$XDG_CONFIG_HOME/sops",
		"$XDG_DATA_HOME/keyrings", "$XDG_DATA_HOME/kwalletd", "$XDG_RUNTIME_DIR/keyring", "$XDG_RUNTIME_DIR/gcr",
		// Forges and trackers.
		"~/.git-credentials", "$XDG_CONFIG_HOME/git/credentials", "~/.git-credential-cache", "$XDG_CACHE_HOME/git/credential", "~/.gitcookies", "~/.gcm",
		"~/.netrc", "$NETRC", "$XDG_CONFIG_HOME/gh", "$GH_CONFIG_DIR", "$XDG_CONFIG_HOME/glab-cli", "$GLAB_CONFIG_DIR",
		"$XDG_CONFIG_HOME/hub", "$XDG_CONFIG_HOME/tea", "$XDG_CONFIG_HOME/.jira", "$VSCODE_GIT_IPC_HANDLE",
		// Browsers' profiles: their cookies open forges, and their history has the link of `conductor ui`.
		"$XDG_CONFIG_HOME/google-chrome", "$XDG_CONFIG_HOME/chromium", "$XDG_CONFIG_HOME/microsoft-edge", "$XDG_CONFIG_HOME/BraveSoftware", "~/.mozilla/firefox", "$XDG_CONFIG_HOME/mozilla/firefox",
		"~/snap/firefox/common/.mozilla", "~/snap/chromium/common/chromium", "~/Library/Application Support/Google/Chrome", "~/Library/Application Support/Firefox",
		// Other clouds, and clusters.
		"~/.kube", "$KUBECONFIG", "/run/secrets/kubernetes.io", "~/.oci", "~/.s3cfg", "~/.fly/config.yml", "$XDG_CONFIG_HOME/doctl", "$XDG_CONFIG_HOME/rclone",
		"$XDG_CONFIG_HOME/temporalio", "~/Library/Application Support/temporalio", "$TEMPORAL_CONFIG_FILE", "$TEMPORAL_TLS_CLIENT_KEY_PATH",
		"~/.vault-token", "~/.terraform.d/credentials.tfrc.json", "~/.pulumi/credentials.json",
		// Publishing.
		"~/.docker/config.json", "$DOCKER_CONFIG/config.json", "$XDG_CONFIG_HOME/containers/auth.json", "$XDG_RUNTIME_DIR/containers/auth.json",
		"~/.pypirc", "$CARGO_HOME/credentials", "$CARGO_HOME/credentials.toml", "~/.gem/credentials",
		// Services that would run a command outside the sandbox.
		"/var/run/docker.sock", "$DOCKER_HOST", "$XDG_RUNTIME_DIR/docker.sock", "~/.docker/run", "~/.docker/desktop",
		"/run/containerd/containerd.sock", "/run/podman/podman.sock", "$XDG_RUNTIME_DIR/podman",
		"$XDG_RUNTIME_DIR/bus", "$XDG_RUNTIME_DIR/systemd", "/run/dbus/system_bus_socket", "/run/systemd/private", "$TMUX_TMPDIR/tmux-$UID",
	}},
}

var defaultFolders = map[string]string{
	"XDG_CONFIG_HOME":   "~/.config",
	"XDG_DATA_HOME":     "~/.local/share",
	"XDG_CACHE_HOME":    "~/.cache",
	"XDG_RUNTIME_DIR":   "/run/user/$UID",
	"ZDOTDIR":           "~",
	"CLAUDE_CONFIG_DIR": "~/.claude",
	"CODEX_HOME":        "~/.codex",
	"GEMINI_CLI_HOME":   "~",
	"CARGO_HOME":        "~/.cargo",
	"TMUX_TMPDIR":       "/tmp",
}

// expand turns patterns into absolute paths. A pattern starts with ~, with a
// variable that holds one or more paths, or with a slash, and then it may have
// wildcards. $UID is the user's number.
func expand(patterns ...string) (paths []string) {
	withUID := func(text string) string { return strings.ReplaceAll(text, "$UID", strconv.Itoa(os.Getuid())) }
	for _, pattern := range patterns {
		pattern = withUID(pattern)
		first, rest, _ := strings.Cut(pattern, "/")
		switch name, isVariable := strings.CutPrefix(first, "$"); {
		case isVariable:
			value := cmp.Or(strings.TrimPrefix(os.Getenv(name), "unix://"), withUID(defaultFolders[name]))
			for _, start := range filepath.SplitList(value) {
				paths = append(paths, filepath.Join(expandHome(start), rest))
			}
		case first == "" && strings.Contains(rest, "*"):
			matches, _ := filepath.Glob(pattern) // the patterns are well formed
			paths = append(paths, matches...)
		default:
			paths = append(paths, expandHome(pattern))
		}
	}
	// A variable is often set to /dev/null, to mean no file at all.
	return slices.DeleteFunc(paths, func(path string) bool { return !filepath.IsAbs(path) || path == os.DevNull })
}

func expandHome(path string) string {
	home, err := os.UserHomeDir()
	if first, rest, _ := strings.Cut(path, "/"); first == "~" && err == nil {
		return filepath.Join(home, rest)
	}
	return path
}

// secretPlaces returns what to hide from a job whose executor signs in with the
// variables named in credentials. The place that a passed variable names stays.
func secretPlaces(credentials, passed []string) (paths []string) {
	for _, store := range secretStores {
		if slices.Contains(credentials, store.cli) || slices.ContainsFunc(credentials, store.serves) {
			continue
		}
		paths = append(paths, expand(store.places...)...)
	}
	return slices.DeleteFunc(paths, func(path string) bool {
		return slices.ContainsFunc(passed, func(name string) bool { return slices.Contains(expand("$"+name), path) })
	})
}

func (s secretStore) serves(variable string) bool {
	if slices.Contains([]string{"", "0", "false"}, os.Getenv(variable)) {
		return false
	}
	return slices.ContainsFunc(s.logins, func(start string) bool { return strings.HasPrefix(variable, start) })
}

// reserveGlobalConfig creates git's and our global settings, empty, since only what
// exists can be made read-only. It adds no ~/.gitconfig for a user who keeps the
// settings elsewhere, because git would then write there instead. Errors are
// dropped: what this process cannot create, a confined one cannot either.
func reserveGlobalConfig() {
	for _, folder := range expand("$XDG_CONFIG_HOME/git", "$XDG_CONFIG_HOME/conductor") {
		if exists(filepath.Dir(filepath.Dir(folder))) {
			_ = os.MkdirAll(folder, 0o700)
		}
	}
	files := expand(cmp.Or(os.Getenv("GIT_CONFIG_GLOBAL"), "~/.gitconfig"))
	if len(files) == 0 || slices.ContainsFunc(expand("$XDG_CONFIG_HOME/git/config"), exists) {
		return
	}
	if file, err := os.OpenFile(files[0], os.O_CREATE|os.O_EXCL, 0o644); err == nil {
		_ = file.Close()
	}
}
