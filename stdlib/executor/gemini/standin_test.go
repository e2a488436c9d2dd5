package gemini_test

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"testing"
	"time"

	"github.com/gofrs/flock"

	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/stdlib/executor/gemini"
	"github.com/conductor/conductor/stdlib/executor/internal/executortest"
	"github.com/conductor/conductor/stdlib/executor/modeltest"
)

// standIn runs a script in place of the CLI, for a user who has a key.
func standIn(t *testing.T, script string) *executortest.Rig {
	t.Helper()
	env := modeltest.Env(t, "GEMINI_API_KEY=made-up", "GEMINI_CLI_HOME="+t.TempDir())
	return executortest.NewRig(t, gemini.Kind(), nil, env, "sh", "-c", script)
}

// atPrompt is an agent that opens a session, and runs a script when it is prompted.
func atPrompt(script string) string {
	return `reply() { id=${line#*'"id":'}; printf '{"jsonrpc":"2.0","id":%s,%s}\n' "${id%%,*}" "$1"; }
read -r line; reply '"result":{"protocolVersion":1}'; read -r line; reply '"result":{"sessionId":"s"}'; read -r line
` + script
}

func TestVariantsOfTheCLIsErrors(t *testing.T) {
	for _, test := range []struct {
		status   int
		message  string
		then     executortest.Handling
		resetsIn time.Duration
	}{
		{400, "API key not valid. Please pass a valid API key.", executortest.Ask, 0},
		{429, "Your project has exceeded its monthly spending cap.", executortest.Ask, 0},
		{403, "Permission denied", executortest.Ask, 0},
		{429, "Quota exceeded for metric: requests, limit: 0, model: pro. Please retry in 30s.", executortest.Ask, 0},
		{429, "You exceeded your current quota, please check your plan and billing details. Please retry in 41.5s.", executortest.Pause, 41 * time.Second},
		{429, "You have exhausted your capacity on this model. Your quota will reset after 3h2m1s.", executortest.Pause, 3 * time.Hour},
		{429, "You have exhausted your daily quota on this model.", executortest.Pause, 0},
		{429, "No capacity available for model pro on the server", executortest.BackOff, 0},
		{500, "Internal error", executortest.BackOff, 0},
		{529, "Busy", executortest.BackOff, 0},
		{400, "Invalid argument", executortest.Retry, 0},
	} {
		began := time.Now()
		_, resetsAt := standIn(t, atPrompt(fmt.Sprintf(`reply '"error":{"code":%d,"message":%q}'`, test.status, test.message))).WantFailure(test.then, test.message)
		if resetsAt.IsZero() != (test.resetsIn == 0) || test.resetsIn > 0 && resetsAt.Before(began.Add(test.resetsIn)) {
			t.Errorf("%q resets at %v", test.message, resetsAt)
		}
	}
}

func TestAnOverflowIsNamed(t *testing.T) {
	standIn(t, atPrompt(`reply '"error":{"code":400,"message":"The input token count exceeds the maximum number of tokens allowed (1048576)."}'`)).
		WantFailure(executortest.Retry, "ran out of context")
}

func TestTheTokensOfACrashAreCountedOnce(t *testing.T) {
	reply, _ := standIn(t, atPrompt(`cd "$GEMINI_CLI_HOME"; mkdir -p .gemini/tmp/p/chats; cat >.gemini/tmp/p/chats/s.jsonl <<'END'
{"id":"1","model":"a","tokens":{"input":100,"cached":70,"output":20,"thoughts":30}}
{"id":"1","model":"a","tokens":{"input":100,"cached":70,"output":20,"thoughts":30},"toolCalls":[]}
{"id":"2","model":"b","tokens":{"input":1,"output":2}}
{"id":"3","model":"b","tok
END
exit 9`)).WantFailure(executortest.Retry, "exit status 9")
	if want := []runtime.Usage{{Model: "a", Input: 30, CachedInput: 70, Output: 50}, {Model: "b", Input: 1, Output: 2}}; !reflect.DeepEqual(reply.Usage, want) {
		t.Errorf("the usage is %+v", reply.Usage)
	}
}

// The CLI saves a login by renaming a new file over the old.
func TestARefreshedLoginIsKept(t *testing.T) {
	const refresh = `cd "$GEMINI_CLI_HOME/.gemini"; printf '{"refresh_token":"new"}' >next; mv next oauth_creds.json; `
	for script, want := range map[string]string{
		refresh: `{"refresh_token":"new"}`,
		refresh + `printf '{' >oauth_creds.json; `:                               `{"refresh_token":"old"}`,
		`printf theirs >"$GEMINI_CLI_HOME/.gemini/oauth_creds.json"; ` + refresh: "theirs",
	} {
		r := standIn(t, script+"exit 9")
		writeUserFiles(t, map[string]string{"oauth_creds.json": `{"refresh_token":"old"}`})
		r.WantFailure(executortest.Retry, "exit status 9")
		if got := r.Sh(`cat "$GEMINI_CLI_HOME/.gemini/oauth_creds.json"`); got != want {
			t.Errorf("after %s the login is %s, want %s", script, got, want)
		}
	}
}

func TestOnlyHomesInUseAreLeft(t *testing.T) {
	r := standIn(t, "exit 9")
	t.Setenv("TMPDIR", t.TempDir())
	r.Sh(`cd "$TMPDIR"; for home in conductor-gemini-killed conductor-gemini-busy; do mkdir $home; touch -t 202001010000 $home/in-use; done`)
	busy := flock.New(filepath.Join(os.TempDir(), "conductor-gemini-busy", "in-use"))
	if err := busy.Lock(); err != nil {
		t.Fatal(err)
	}
	defer func() { _ = busy.Close() }()
	r.WantFailure(executortest.Retry, "exit status 9")
	if left := r.Sh(`ls "$TMPDIR"`); left != "conductor-gemini-busy\n" {
		t.Errorf("what is left is %q", left)
	}
}

func TestBillingSaysWhoPays(t *testing.T) {
	r := standIn(t, `cat "$GEMINI_CLI_HOME"/.gemini/*.json >&2; echo "<$GEMINI_API_KEY>" >&2; exit 1`)
	bin := t.TempDir()
	executortest.WriteFiles(t, bin, map[string]string{"gemini": "#!/bin/sh"})
	t.Setenv("PATH", bin+string(os.PathListSeparator)+os.Getenv("PATH"))
	r.WantBilling(true, "per token, through a Gemini API key")
	r.Settings["billing"] = "subscription"
	r.WantBilling(false, "not signed in with Google")

	writeUserFiles(t, map[string]string{"oauth_creds.json": `{"refresh_token":"stored"}`})
	r.WantBilling(true, "your Google account's plan")
	for _, seen := range []string{`"selectedType":"oauth-personal"`, `"maxAttempts":4`, "stored", "<>"} {
		r.WantFailure(executortest.Retry, seen)
	}
	delete(r.Settings, "billing")
	r.WantBilling(true, "overrides your Google login")

	writeUserFiles(t, map[string]string{"settings.json": `{"security":{"auth":{"selectedType":"oauth-personal"}}}`})
	r.WantBilling(true, "your Google account's plan")
	r.Settings["billing"] = "api"
	r.WantFailure(executortest.Retry, `"selectedType":"gemini-api-key"`)
	t.Setenv("GEMINI_API_KEY", "")
	r.WantBilling(false, "has no key")
	t.Setenv("GOOGLE_GENAI_USE_VERTEXAI", "true")
	r.WantBilling(true, "Vertex AI")
	executortest.WantText(t, r.Kind.Credentials(executortest.Settings(t, r.Kind, r.Settings)), "GOOGLE_APPLICATION_CREDENTIALS")

	delete(r.Settings, "billing")
	wasPresent := r.Kind.Present()
	r.Sh(`rm "$GEMINI_CLI_HOME/.gemini/oauth_creds.json"`)
	r.WantBilling(false, "nobody is logged in")
	if !wasPresent || r.Kind.Present() {
		t.Errorf("present is %v with a login, and %v without", wasPresent, r.Kind.Present())
	}
	writeUserFiles(t, map[string]string{"settings.json": "{"})
	r.WantBilling(false, "settings.json")
}
