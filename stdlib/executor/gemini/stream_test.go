package gemini_test

import (
	"cmp"
	"fmt"
	"os"
	"reflect"
	"strings"
	"testing"
	"time"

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

func prints(events string, exitCode int) string {
	return fmt.Sprintf("cat <<'END'\n%s\nEND\nexit %d", events, exitCode)
}

func says(text string) string {
	return fmt.Sprintf(`{"type":"message","role":"assistant","content":%s,"delta":true}`+"\n", modeltest.JSON(text))
}

const success = `{"type":"result","status":"success"}`

func TestVariantsOfTheCLIsErrors(t *testing.T) {
	for _, test := range []struct {
		status             int
		errorType, message string
		then               executortest.Handling
		resetsIn           time.Duration
	}{
		{status: 400, message: "API key not valid. Please pass a valid API key.", then: executortest.Ask},
		{status: 403, message: "Permission denied", then: executortest.Ask},
		{status: 429, message: "Quota exceeded for metric: requests, limit: 0, model: pro. Please retry in 30s.", then: executortest.Ask},
		{status: 429, message: "You exceeded your current quota, please check your plan and billing details. Please retry in 41.5s.", then: executortest.Pause, resetsIn: 41 * time.Second},
		{status: 429, message: "You have exhausted your capacity on this model. Your quota will reset after 3h2m1s.", then: executortest.Pause, resetsIn: 3 * time.Hour},
		{status: 429, message: "You have exhausted your daily quota on this model.", then: executortest.Pause},
		{status: 429, message: "No capacity available for model pro on the server", then: executortest.BackOff},
		{status: 500, message: "The rate limit service is down", then: executortest.BackOff},
		{status: 529, message: "Busy", then: executortest.BackOff},
		{status: 400, message: "Invalid argument", then: executortest.Retry},
		{status: 54, errorType: "FatalToolExecutionError", message: "cat said: rate limit", then: executortest.Retry},
	} {
		result := fmt.Sprintf(`{"type":"result","status":"error","error":{"type":%q,"message":"[API Error: %s]"}}`, cmp.Or(test.errorType, "Error"), test.message)
		began := time.Now()
		_, resetsAt := standIn(t, prints(says(executortest.DoneJSON)+result, test.status%256)).WantFailure(test.then, test.message)
		if resetsAt.IsZero() != (test.resetsIn == 0) || test.resetsIn > 0 && resetsAt.Before(began.Add(test.resetsIn)) {
			t.Errorf("%q resets at %v", test.message, resetsAt)
		}
	}
}

func TestAnAnswerCountsOnlyAtAGoodEnd(t *testing.T) {
	answer := says(executortest.DoneJSON)
	for events, want := range map[string]string{
		answer: "without a result",
		answer + `{"type":"tool_use","tool_name":"glob"}` + "\n" + success:                          "without one JSON object",
		answer + `{"type":"error","severity":"warning","message":"Loop detected"}` + "\n" + success: "Loop detected",
		answer + `{"type":"result","status":"error"}`:                                               "no reason",
	} {
		standIn(t, prints(events, 0)).WantFailure(executortest.Retry, want)
	}
}

func TestAnAnswerInPiecesAndItsTokens(t *testing.T) {
	r := standIn(t, prints("not JSON \x1b[2J\n"+`{"type":"new"}`+"\n"+says(`{"summary"`)+says(`:"done"}`)+
		`{"type":"result","status":"success","stats":{"models":{"a":{"total_tokens":150,"input_tokens":100,"cached":70,"output_tokens":20},"b":{"input_tokens":1,"output_tokens":2}}}}`, 0))
	reply, err := r.Call()
	want := []runtime.Usage{{Model: "a", Input: 30, CachedInput: 70, Output: 50}, {Model: "b", Input: 1, Output: 2}}
	if err != nil || string(reply.Answer) != executortest.DoneJSON || !reflect.DeepEqual(reply.Usage, want) || strings.Contains(fmt.Sprint(r.Request.Log), "\x1b") {
		t.Errorf("reply %+v, error %v, log %q", reply, err, r.Request.Log)
	}
}

func TestAPromptThatTheCLIWouldCutIsRefused(t *testing.T) {
	r := standIn(t, prints(says(executortest.DoneJSON)+success, 0))
	r.Request.Prompt = strings.Repeat("x", 8<<20)
	r.WantFailure(executortest.Retry, "8 MiB")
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
