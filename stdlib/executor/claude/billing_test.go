package claude_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/conductor/conductor/stdlib/executor/claude"
	"github.com/conductor/conductor/stdlib/executor/internal/executortest"
	"github.com/conductor/conductor/stdlib/executor/modeltest"
)

// What the plan says must be what the server sees.
func TestBillingAgreesWithTheCLI(t *testing.T) {
	const keysInSettings = `{"apiKeyHelper":"echo from-helper","env":{"ANTHROPIC_API_KEY":"from-settings"}}`
	for _, test := range []struct {
		name, billing, env, settings string
		subscribed                   bool
		says, sends, refuses         string
	}{
		{name: "key", env: "ANTHROPIC_API_KEY=old", says: "per token, through ANTHROPIC_API_KEY"},
		{name: "subscription", subscribed: true, says: "your Claude subscription", sends: "made-up-login"},
		{name: "old key", env: "ANTHROPIC_API_KEY=old", subscribed: true, says: "ANTHROPIC_API_KEY, which overrides your Claude login", sends: "old"},
		{name: "helper alone", settings: `{"apiKeyHelper":"echo from-helper"}`, says: "per token, through the apiKeyHelper"},
		{name: "helper", settings: `{"apiKeyHelper":"echo from-helper"}`, subscribed: true, says: "settings, which overrides", sends: "from-helper"},
		{
			name: "pinned past a key, a gateway and settings", billing: "subscription", env: "ANTHROPIC_API_KEY=old ANTHROPIC_AUTH_TOKEN=old",
			settings: keysInSettings, subscribed: true, says: "is not used", sends: "made-up-login",
		},
		{name: "pinned to a token", billing: "subscription", env: "CLAUDE_CODE_OAUTH_TOKEN=token", says: "your Claude subscription", sends: "token"},
		{name: "no subscription", billing: "subscription", env: "ANTHROPIC_API_KEY=old", says: "subscription", refuses: "claude auth login"},
		{name: "pinned to a key", billing: "api", env: "ANTHROPIC_API_KEY=old", subscribed: true, says: "per token"},
		{name: "pinned to a gateway", billing: "api", env: "ANTHROPIC_AUTH_TOKEN=gate", subscribed: true, says: "per token", sends: "gate"},
		{name: "no key", billing: "api", subscribed: true, says: "no key was found", refuses: "set ANTHROPIC_API_KEY"},
		{name: "token is no key", billing: "api", env: "CLAUDE_CODE_OAUTH_TOKEN=token", says: "no key was found", refuses: "set ANTHROPIC_API_KEY"},
		{name: "misspelt", billing: "free", says: `must be "subscription" or "api"`, refuses: `must be "subscription" or "api"`},
	} {
		t.Run(test.name, func(t *testing.T) {
			r := newRig(t, modeltest.InOrder(done))
			r.Env = slices.Concat(r.Env, []string{"ANTHROPIC_API_KEY="}, strings.Fields(test.env))
			modeltest.UseEnv(t, r.Env)
			if test.settings != "" {
				r.writeUserFile("settings.json", test.settings)
			}
			if test.subscribed {
				r.subscribe()
			}
			if test.billing != "" {
				r.Settings["billing"] = test.billing
			}
			says := claude.Kind().Billing(executortest.Settings(t, claude.Kind(), r.Settings))
			if !strings.Contains(says, test.says) || strings.Contains(says, "overrides") != strings.Contains(test.says, "overrides") {
				t.Errorf("the plan says %q, want %q", says, test.says)
			}
			r.WantBilling(test.refuses == "", test.refuses)
			if test.sends == "" {
				return
			}
			if last := r.wantDone(); last.APIKey != test.sends && (last.APIKey != "" || last.Bearer != test.sends) {
				t.Errorf("the server got the key %q and the token %q, want %q", last.APIKey, last.Bearer, test.sends)
			}
		})
	}
}

func TestCloudCredentialsCountOnlyWhenTheCloudIsOn(t *testing.T) {
	home := t.TempDir()
	modeltest.UseEnv(t, []string{"HOME=" + home, "CLAUDE_CODE_USE_BEDROCK=0"})
	want := func(given map[string]any, aws, google bool, says string) {
		t.Helper()
		settings := executortest.Settings(t, claude.Kind(), given)
		names := claude.Kind().Credentials(settings)
		if !slices.Contains(names, "ANTHROPIC_API_KEY") || slices.Contains(names, "AWS_SECRET_ACCESS_KEY") != aws || slices.Contains(names, "GOOGLE_APPLICATION_CREDENTIALS") != google {
			t.Errorf("credentials %q", names)
		}
		executortest.WantText(t, claude.Kind().Billing(settings), says)
	}
	want(nil, false, false, "no Claude login")
	executortest.WriteFiles(t, home, map[string]string{".claude.json": `{"oauthAccount":{}}`})
	want(nil, false, false, "is logged in to")
	executortest.WriteFiles(t, home, map[string]string{".claude.json": `{"oauthAccount":{},"primaryApiKey":"made-up"}`})
	want(nil, false, false, "Console")
	t.Setenv("CLAUDE_CODE_USE_ANTHROPIC_GOOGLE_CLOUD", "1")
	want(nil, false, true, "Claude Platform on Google Cloud")
	executortest.WriteFiles(t, home, map[string]string{".claude/settings.json": `{"env":{"CLAUDE_CODE_USE_VERTEX":1}}`})
	want(nil, false, true, "Vertex")
	t.Setenv("CLAUDE_CODE_USE_ANTHROPIC_AWS", "1")
	want(nil, true, false, "Claude Platform on AWS")
	t.Setenv("CLAUDE_CODE_USE_MANTLE", "1")
	want(nil, true, false, "CLAUDE_CODE_USE_MANTLE")
	t.Setenv("CLAUDE_CODE_USE_BEDROCK", "true")
	want(nil, true, false, "Bedrock")
	executortest.WantText(t, claude.Kind().Credentials(executortest.Settings(t, claude.Kind(), nil)), "CLAUDE_CODE_USE_BEDROCK")
	want(map[string]any{"billing": "subscription"}, false, false, "is not used")
}
