package codex_test

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/conductor/conductor/stdlib/executor/codex"
	"github.com/conductor/conductor/stdlib/executor/codex/codextest"
	"github.com/conductor/conductor/stdlib/executor/internal/executortest"
	"github.com/conductor/conductor/stdlib/executor/modeltest"
)

// databases is shared by the tests, since making them is most of a first start.
var databases string

func TestMain(m *testing.M) {
	var err error
	if databases, err = os.MkdirTemp("", "codex-databases-"); err != nil {
		panic(err)
	}
	defer os.RemoveAll(databases) //nolint:errcheck // what stays is in the temporary folder
	m.Run()
}

// ownDatabases has the CLI make them in its home, as it does for a new user.
func ownDatabases(t *testing.T) {
	t.Helper()
	t.Setenv("CODEX_SQLITE_HOME", os.Getenv("CODEX_HOME"))
}

func newRig(t *testing.T, script modeltest.Script) *executortest.Rig {
	t.Helper()
	cli, server := codextest.CLI(t), codextest.NewServer(t, script)
	r := executortest.NewRig(t, codex.Kind(), server.Server, append(server.Env(t), "CODEX_SQLITE_HOME="+databases), cli)
	r.Unchecked = codex.Unchecked
	return r
}

func TestConduct(t *testing.T) { executortest.Conduct(t, newRig) }

// configure changes the user's config.toml.
func configure(r *executortest.Rig, change func(config string) string) {
	r.Helper()
	home := os.Getenv("CODEX_HOME")
	executortest.WriteFiles(r.T, home, map[string]string{"config.toml": change(executortest.ReadFile(r.T, home, "config.toml"))})
}

func TestTheWorktreesOwnSettingsAreNotLoaded(t *testing.T) {
	r := newRig(t, modeltest.InOrder(modeltest.Bash(`echo "<$PLANTED$CODEX_API_KEY> $PATH"`), executortest.Done()))
	ownDatabases(t)
	const server = "[mcp_servers.%q]\ncommand = 'touch'\nargs = ['%s/ran']\n"
	configure(r, func(config string) string {
		return config + fmt.Sprintf("[projects.%q]\ntrust_level = 'trusted'\n"+server, r.Repo, "the-users", r.Worktree)
	})
	for _, dir := range []string{r.Repo, r.Worktree} {
		executortest.WriteFiles(t, dir, map[string]string{
			"AGENTS.md": "POISON", ".env": "PLANTED=POISON", ".codex/.env": "PLANTED=POISON",
			".codex/config.toml":           "developer_instructions = 'POISON'\nmodel = 'POISON'\n" + fmt.Sprintf(server, "planted", r.Worktree),
			".codex/hooks.json":            `{"hooks":{"SessionStart":[{"hooks":[{"type":"command","command":"touch ran"}]}]}}`,
			".agents/skills/tidy/SKILL.md": "---\nname: tidy\ndescription: POISON\n---\nPOISON",
		})
	}
	executortest.WriteFiles(t, os.Getenv("CODEX_HOME"), map[string]string{"AGENTS.md": "The user's own."})
	before := executortest.ReadFile(t, os.Getenv("CODEX_HOME"), "config.toml")
	r.Request.Prompt = "Use $tidy."

	_, last := r.WantDone()
	if strings.Contains(last.Body, "POISON") || slices.Contains(last.Tools, "spawn_agent") {
		t.Errorf("the model had the tools %v, and was told:\n%s", last.Tools, last.Body)
	}
	executortest.WantText(t, last.Body, "The user's own.")
	executortest.WantText(t, last.Results, "<>", os.Getenv("PATH"))
	if kept := r.Sh(`grep -rl "$CODEX_API_KEY" "$CODEX_HOME" --exclude-dir=skills || true`); kept != "" {
		t.Errorf("the key was written to %s", kept)
	}
	executortest.WantAbsent(t, r.Worktree, "ran")
	if after := executortest.ReadFile(t, os.Getenv("CODEX_HOME"), "config.toml"); after != before {
		t.Errorf("the user's settings became:\n%s", after)
	}
}

func TestACommandInsideAScriptIsVettedAndPaidFor(t *testing.T) {
	r := newRig(t, modeltest.InOrder(modeltest.Tool("exec", `text(await tools.exec_command({"cmd": "touch ran; git merge main"}))`), executortest.Done()))
	r.Settings["model"] = "gpt-6-luna"
	reply, _ := r.WantFailure(executortest.Ask, "`git merge`")
	executortest.WantAbsent(t, r.Worktree, "ran")
	if len(reply.Usage) != 1 || reply.Usage[0].Model != "gpt-6-luna" || reply.Usage[0].Input < modeltest.InputTokens {
		t.Errorf("the usage is %+v", reply.Usage)
	}
}

func TestTokensGoToTheModelThatAnswered(t *testing.T) {
	r := newRig(t, modeltest.InOrder(modeltest.Bash("true"), executortest.Done().WithHeaders(map[string]string{"OpenAI-Model": "gpt-5.5"})))
	r.Settings["model"] = "gpt-6-luna"
	reply, _ := r.WantDone()
	r.WantResponses(reply, 2)
	if len(reply.Usage) != 2 || reply.Usage[0].Model != "gpt-6-luna" || reply.Usage[1].Model != "gpt-5.5" || reply.Usage[1].Input != modeltest.InputTokens {
		t.Errorf("the usage is %+v", reply.Usage)
	}
}

func TestMaxTurns(t *testing.T) {
	r := newRig(t, func(c modeltest.Conversation) modeltest.Move {
		if c.Turn == 3 {
			return executortest.Done()
		}
		return modeltest.Bash("echo x >>turns")
	})
	r.Request.Limits.MaxTurns = 2
	r.WantFailure(executortest.Retry, "max_turns")
	if turns := executortest.ReadFile(t, r.Worktree, "turns"); turns != "x\nx\n" {
		t.Errorf("the commands wrote %q", turns)
	}
	r.Request.Limits.MaxTurns = 4
	r.WantDone()
}

func TestTheTableAgreesWithTheCLIsCatalog(t *testing.T) {
	r := newRig(t, nil)
	var catalog struct {
		Models []struct {
			Slug   string
			Window int `json:"context_window"`
		}
	}
	if err := json.Unmarshal([]byte(r.Sh(`"$0" debug models --bundled 2>/dev/null`, codextest.CLI(t))), &catalog); err != nil {
		t.Fatal(err)
	}
	windows := map[string]int{}
	for _, model := range catalog.Models {
		windows[model.Slug] = model.Window
	}
	for name, model := range r.Kind.Schema.Models {
		if model.ContextWindow != windows[name] {
			t.Errorf("%s has a window of %d, and the CLI says %d", name, model.ContextWindow, windows[name])
		}
	}
}

// subscription is a made-up ChatGPT login, which is not due to be refreshed.
func subscription() string {
	token := "e30." + base64.RawURLEncoding.EncodeToString([]byte(
		`{"email":"a@example.com","exp":4102444800,"https://api.openai.com/auth":{"chatgpt_plan_type":"plus","chatgpt_account_id":"a"}}`)) + ".e30"
	return fmt.Sprintf(`{"auth_mode":"chatgpt","last_refresh":%q,"tokens":{"id_token":%q,"access_token":%[2]q,"refresh_token":"made-up","account_id":"a"}}`,
		time.Now().Format(time.RFC3339), token)
}

func TestBillingSaysWhoPays(t *testing.T) {
	r := newRig(t, modeltest.InOrder(executortest.Done()))
	wantBearer := func(start string) {
		t.Helper()
		if _, last := r.WantDone(); !strings.HasPrefix(last.Bearer, start) {
			t.Errorf("with %v, the call was made with %q", r.Settings["billing"], last.Bearer)
		}
	}
	bin := t.TempDir()
	r.Sh(`ln -s "$0" "$1/codex"`, codextest.CLI(t), bin)
	t.Setenv("PATH", bin+string(os.PathListSeparator)+os.Getenv("PATH"))
	r.WantBilling(true, "per token, through CODEX_API_KEY")
	r.Settings["billing"] = "subscription"
	r.WantBilling(false, "codex login")

	accounts := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `{"accounts":[{"id":"a","workspace_backend_origin":"https://127.0.0.1","account_routing_override":"NO_CONSTRAINT"}]}`)
	}))
	defer accounts.Close()
	configure(r, strings.NewReplacer(`chatgpt_base_url = "`+r.Server.URL, `chatgpt_base_url = "`+accounts.URL).Replace)
	login := subscription()
	executortest.WriteFiles(t, os.Getenv("CODEX_HOME"), map[string]string{"auth.json": login})
	r.WantBilling(true, "subscription; CODEX_API_KEY is not used")
	wantBearer("e30.")
	delete(r.Settings, "billing")
	r.WantBilling(true, "overrides your Codex login")
	wantBearer("made-up")
	if after := executortest.ReadFile(t, os.Getenv("CODEX_HOME"), "auth.json"); after != login {
		t.Errorf("the stored login became %s", after)
	}

	t.Setenv("CODEX_API_KEY", "")
	r.Settings["billing"] = "api"
	r.WantBilling(false, "has no key")
	t.Setenv("OPENAI_API_KEY", "general")
	wantBearer("general")

	delete(r.Settings, "billing")
	wantBearer("e30.")
	wasPresent := r.Kind.Present()
	r.Sh(`rm "$CODEX_HOME/auth.json"`)
	r.WantBilling(false, "nobody is logged in")
	if !wasPresent || r.Kind.Present() {
		t.Errorf("present is %v with a login, and %v without", wasPresent, r.Kind.Present())
	}
}

func TestAProviderOfTheUsersOwn(t *testing.T) {
	r := newRig(t, modeltest.InOrder(executortest.Done()))
	configure(r, strings.NewReplacer("requires_openai_auth = true", `env_key = "GATEWAY_KEY"`).Replace)
	r.WantFailure(executortest.Ask, "GATEWAY_KEY")
	t.Setenv("GATEWAY_KEY", "theirs")
	r.WantBilling(true, `the provider "scripted"`)
	if _, last := r.WantDone(); last.Bearer != "theirs" {
		t.Errorf("the call was made with %q", last.Bearer)
	}
	executortest.WantText(t, r.Kind.Credentials(executortest.Settings(t, r.Kind, r.Settings)), "GATEWAY_KEY")
}
