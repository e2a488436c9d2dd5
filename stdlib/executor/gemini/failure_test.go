package gemini_test

import (
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/stdlib/executor/internal/executortest"
	"github.com/conductor/conductor/stdlib/executor/modeltest"
)

// work is a response that costs tokens, and starts no shell.
var work = modeltest.Tool("list_directory", map[string]string{"dir_path": "."})

func TestFailuresAreClassifiedAndKeepTheirTokens(t *testing.T) {
	const spent = `{"details": [
		{"@type": "type.googleapis.com/google.rpc.QuotaFailure", "violations": [{"quotaId": "RequestsPerHour"}]},
		{"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": "7200s"}]}`
	for name, test := range map[string]struct {
		alias    string
		move     modeltest.Move
		then     executortest.Handling
		want     string
		resetsIn time.Duration
	}{
		"login":         {alias: "opus", move: modeltest.Fail(401, "UNAUTHENTICATED", "bad key"), then: executortest.Ask, want: "sign in"},
		"unknown model": {alias: "sonnet", move: modeltest.Fail(404, "NOT_FOUND", "models/none is not found for API version v1beta"), then: executortest.Ask, want: "check its name"},
		"usage limit":   {alias: "sonnet", move: modeltest.Fail(429, "RESOURCE_EXHAUSTED", "No more").WithFields(spent), then: executortest.Pause, want: "No more", resetsIn: 2 * time.Hour},
		"overload":      {alias: "sonnet", move: modeltest.Fail(503, "UNAVAILABLE", "High demand"), then: executortest.BackOff, want: "High demand"},
	} {
		t.Run(name, func(t *testing.T) {
			r, began := newRig(t, modeltest.InOrder(work, test.move)), time.Now()
			r.Request.Model = r.Kind.Schema.Aliases[test.alias]
			reply, resetsAt := r.WantFailure(test.then, test.want)
			r.WantResponses(reply, 1)
			wantPriced(r, reply)
			if test.resetsIn > 0 && (resetsAt.Before(began.Add(test.resetsIn)) || resetsAt.After(time.Now().Add(test.resetsIn))) {
				t.Errorf("it resets at %v", resetsAt)
			}
			if requests := len(r.Server.Requests()); requests != 2 {
				t.Errorf("the CLI made %d requests", requests)
			}
		})
	}
}

// wantPriced fails the test unless the model that was asked for answered, and has a price.
func wantPriced(r *executortest.Rig, reply runtime.Reply) {
	r.Helper()
	if answered := r.Server.Requests()[0].Model; reply.Cost(r.Kind.Schema.Models) == nil || !strings.HasPrefix(answered, r.Request.Model) {
		r.Errorf("%s was answered by %s, with the usage %+v", r.Request.Model, answered, reply.Usage)
	}
}

func TestEndsThatTheCLIMayCallSuccess(t *testing.T) {
	t.Run("empty reply", func(t *testing.T) {
		newRig(t, modeltest.InOrder(modeltest.Text(""))).WantFailure(executortest.Retry, "without one JSON object")
	})
	t.Run("loop", func(t *testing.T) {
		newRig(t, modeltest.InOrder(work)).WantFailure(executortest.Retry, "loop")
	})
}

func TestMaxTurns(t *testing.T) {
	r := newRig(t, modeltest.InOrder(work))
	r.Request.Limits.MaxTurns, r.Request.Model = 2, r.Kind.Schema.Aliases["haiku"]
	reply, _ := r.WantFailure(executortest.Retry, "max_turns")
	r.WantResponses(reply, 2)
	wantPriced(r, reply)
}

func TestAServerThatIsDown(t *testing.T) {
	r, down := newRig(t, nil), httptest.NewServer(nil)
	down.Close()
	t.Setenv("GOOGLE_GEMINI_BASE_URL", down.URL)
	r.WantFailure(executortest.BackOff, "cannot be reached")
}

func TestAGoogleLoginThatHasLapsedIsNotWaitedFor(t *testing.T) {
	executortest.GiveNoGrace(t)
	r := newRig(t, nil)
	writeUserFiles(t, map[string]string{"oauth_creds.json": `{"refresh_token":"made-up","access_token":"made-up","expiry_date":1}`})
	r.Settings["billing"] = "subscription"
	r.WantFailure(executortest.Ask, "sign in")
}

func TestAKeyThatIsChosenAndMissing(t *testing.T) {
	r := newRig(t, nil)
	t.Setenv("GEMINI_API_KEY", "")
	r.WantFailure(executortest.Ask, "GEMINI_API_KEY")
}
