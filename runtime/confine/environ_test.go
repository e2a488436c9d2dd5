package confine_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/conductor/conductor/runtime/confine"
)

func TestEnvironWithholdsCredentials(t *testing.T) {
	for name := range strings.FieldsSeq(`GH_TOKEN GITHUB_TOKEN GH_ENTERPRISE_TOKEN MY_GITHUB_PAT GITLAB_TOKEN CI_JOB_TOKEN CI_REPOSITORY_URL
		ACTIONS_ID_TOKEN_REQUEST_TOKEN JIRA_API_TOKEN LINEAR_API_KEY SLACK_WEBHOOK_URL AWS_ACCESS_KEY_ID AWS_SECRET_ACCESS_KEY
		GOOGLE_APPLICATION_CREDENTIALS AZURE_CLIENT_SECRET TF_TOKEN_example_com NPM_TOKEN NODE_AUTH_TOKEN npm_config__authToken
		CARGO_REGISTRY_TOKEN TWINE_PASSWORD ANTHROPIC_API_KEY CLAUDE_CODE_OAUTH_TOKEN OPENAI_API_KEY SSH_AUTH_SOCK GIT_ASKPASS
		TEMPORAL_API_KEY TEMPORAL_TLS_CLIENT_KEY_DATA TEMPORAL_GRPC_META_AUTHORIZATION TEMPORAL_CODEC_AUTH`) {
		env := []string{name + "=x"}
		if got := confine.Environ(env, nil); len(got) != 0 {
			t.Errorf("%s was passed on", name)
		}
		if got := confine.Environ(env, []string{name}); !slices.Equal(got, []string{name + "=x"}) {
			t.Errorf("%s was to be kept, got %q", name, got)
		}
	}
	if got := confine.Environ([]string{"ANY_NAME=ghp_" + strings.Repeat("0", 36)}, nil); len(got) != 0 {
		t.Errorf("a forge token was passed on: %q", got)
	}
}

func TestEnvironKeepsWhatBuildsNeed(t *testing.T) {
	env := strings.Fields(`PATH=/bin HOME=/home/a CI=true GITHUB_SHA=1 AWS_REGION=a ANTHROPIC_BASE_URL=b CLAUDE_CODE_MAX_OUTPUT_TOKENS=1
		CLAUDE_CODE_SKIP_BEDROCK_AUTH=1 DATABASE_PASSWORD=c SECRET_KEY_BASE=d NODE_PATH=e GIT_AUTHOR_NAME=f GIT_CONFIG_GLOBAL=/g`)
	if diff := cmp.Diff(env, confine.Environ(env, nil)); diff != "" {
		t.Error(diff)
	}
}

func TestEnvironCleansGitSettings(t *testing.T) {
	got := confine.Environ(strings.Fields(`GIT_CONFIG_COUNT=2 GIT_CONFIG_KEY_0=http.extraHeader GIT_CONFIG_VALUE_0=token
		GIT_CONFIG_KEY_1=url.https://a:token@example.com/.insteadOf GIT_CONFIG_VALUE_1=short: GIT_CONFIG_PARAMETERS='http.extraheader'='token'`), nil)
	want := strings.Fields(`GIT_CONFIG_COUNT=2 GIT_CONFIG_KEY_0=http.extraHeader GIT_CONFIG_VALUE_0=
		GIT_CONFIG_KEY_1=url.https://example.com/.insteadOf GIT_CONFIG_VALUE_1=short: GIT_CONFIG_PARAMETERS=`)
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}
