package confine

import (
	"slices"
	"strings"

	"github.com/conductor/conductor/lang/lazy"
)

// A variable is a credential if its name has a word from each of these lists, as
// GH_TOKEN and MY_GITLAB_PAT do. DATABASE_PASSWORD, which tests may need, is not.
var (
	serviceWords = strings.Fields(`
		GH GITHUB GITLAB GLAB GL GITEA FORGEJO BITBUCKET GIT CI ACTIONS BUILDKITE CIRCLE CONDUCTOR
		JIRA ATLASSIAN LINEAR SLACK TEMPORAL
		AWS AZURE ARM GOOGLE GCP GCLOUD CLOUDSDK DIGITALOCEAN CLOUDFLARE CF HEROKU VERCEL NETLIFY FLY HCLOUD LINODE OCI
		VAULT OP SOPS TF TFE PULUMI KUBE
		NPM NODE YARN PYPI TWINE UV POETRY CARGO GEM RUBYGEMS NUGET DOCKER DOCKERHUB SONATYPE OSSRH GPG COSIGN SSH
		ANTHROPIC CLAUDE OPENAI CODEX GEMINI OPENROUTER MISTRAL GROQ XAI DEEPSEEK COHERE TOGETHER CURSOR COPILOT HF HUGGINGFACE`)
	secretWords = strings.Fields(`TOKEN AUTHTOKEN ACCESSTOKEN KEY APIKEY SECRET PASSWORD PASSPHRASE PAT JWT CREDENTIALS WEBHOOK`)
)

// credentialVariables are the credentials and agent sockets that follow no pattern.
var credentialVariables = strings.Fields(`
	SSH_AUTH_SOCK SSH_AGENT_PID SSH_ASKPASS GIT_ASKPASS GPG_AGENT_INFO GNOME_KEYRING_CONTROL DBUS_SESSION_BUS_ADDRESS VSCODE_GIT_IPC_HANDLE
	CI_REPOSITORY_URL SYSTEM_ACCESSTOKEN DOCKER_AUTH_CONFIG NPM_CONFIG__AUTH KUBECONFIG AZURE_STORAGE_CONNECTION_STRING ANTHROPIC_CUSTOM_HEADERS
	TEMPORAL_GRPC_META_AUTHORIZATION TEMPORAL_CODEC_AUTH`)

// knownToken matches the tokens that say whose they are, under whatever name.
var knownToken = lazy.Regexp(`\b(gh[pousr]_|github_pat_|glpat-|lin_api_|xox[bp]-|sk-ant-|sk-proj-)[\w-]{20}`)

// Environ returns env without forge, tracker, cloud, publishing and model
// credentials and without agent sockets, except for the variables named in keep.
// It needs no sandbox, and does not change env.
func Environ(env, keep []string) []string {
	kept := make([]string, 0, len(env))
	for _, entry := range env {
		name, value, _ := strings.Cut(entry, "=")
		switch {
		case slices.Contains(keep, name):
			kept = append(kept, entry)
		case strings.HasPrefix(name, "GIT_CONFIG_"):
			kept = append(kept, name+"="+scrubbedGitVariable(env, name, value))
		case !isCredential(name) && !knownToken().MatchString(value):
			kept = append(kept, entry)
		}
	}
	return kept
}

func isCredential(name string) bool {
	name = strings.ToUpper(name)
	words := strings.Split(name, "_")
	hasOneOf := func(list []string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(list, word) })
	}
	return slices.Contains(credentialVariables, name) || hasOneOf(secretWords) && hasOneOf(serviceWords)
}

// scrubbedGitVariable cleans the variables that carry git settings. They cannot
// be dropped, because git refuses to run with a gap in their numbers.
func scrubbedGitVariable(env []string, name, value string) string {
	if name == "GIT_CONFIG_PARAMETERS" && strings.Contains(strings.ToLower(value), ".extraheader") {
		return ""
	}
	carried := setting{value: value}
	if number, isValue := strings.CutPrefix(name, "GIT_CONFIG_VALUE_"); isValue {
		for _, entry := range env {
			if key, found := strings.CutPrefix(entry, "GIT_CONFIG_KEY_"+number+"="); found {
				carried.key = key
			}
		}
	}
	return carried.scrubbed().value
}
