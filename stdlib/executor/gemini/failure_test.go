package gemini_test

import (
	"net/http/httptest"
	"testing"
	"time"

	"github.com/conductor/conductor/stdlib/executor/internal/executortest"
	"github.com/conductor/conductor/stdlib/executor/modeltest"
)

func TestFailuresAreClassifiedAndKeepTheirTokens(t *testing.T) {
	const spent = `{"details": [
		{"@type": "type.googleapis.com/google.rpc.QuotaFailure", "violations": [{"quotaId": "RequestsPerHour"}]},
		{"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": "7200s"}]}`
	for name, test := range map[string]struct {
		move     modeltest.Move
		then     executortest.Handling
		want     string
		resetsIn time.Duration
	}{
		"login":         {move: modeltest.Fail(401, "UNAUTHENTICATED", "bad key"), then: executortest.Ask, want: "sign in"},
		"no credit":     {move: modeltest.Fail(429, "RESOURCE_EXHAUSTED", "Your project has exceeded its monthly spending cap."), then: executortest.Ask, want: "add credit"},
		"unknown model": {move: modeltest.Fail(404, "NOT_FOUND", "models/none is not found for API version v1beta"), then: executortest.Ask, want: "check its name"},
		"usage limit":   {move: modeltest.Fail(429, "RESOURCE_EXHAUSTED", "No more").WithFields(spent), then: executortest.Pause, want: "No more", resetsIn: 2 * time.Hour},
		"overload":      {move: modeltest.Fail(503, "UNAVAILABLE", "High demand"), then: executortest.BackOff, want: "High demand"},
		"overflow": {
			move: modeltest.Fail(400, "INVALID_ARGUMENT", "The input token count exceeds the maximum number of tokens allowed (1048576)."),
			then: executortest.Retry, want: "ran out of context",
		},
	} {
		t.Run(name, func(t *testing.T) {
			r, began := newRig(t, modeltest.InOrder(modeltest.Bash("true"), test.move)), time.Now()
			reply, resetsAt := r.WantFailure(test.then, test.want)
			r.WantResponses(reply, 1)
			if test.resetsIn > 0 && (resetsAt.Before(began.Add(test.resetsIn)) || resetsAt.After(time.Now().Add(test.resetsIn))) {
				t.Errorf("it resets at %v", resetsAt)
			}
			if requests := len(r.Server.Requests()); requests != 2 {
				t.Errorf("the CLI made %d requests", requests)
			}
		})
	}
}

func TestEndsThatTheCLIMayCallSuccess(t *testing.T) {
	t.Run("empty reply", func(t *testing.T) {
		newRig(t, modeltest.InOrder(modeltest.Text(""))).WantFailure(executortest.Retry, "without one JSON object")
	})
	t.Run("loop", func(t *testing.T) {
		newRig(t, modeltest.InOrder(modeltest.Bash("true"))).WantFailure(executortest.Retry, "loop")
	})
}

func TestMaxTurns(t *testing.T) {
	r := newRig(t, modeltest.InOrder(modeltest.Bash("true")))
	r.Request.Limits.MaxTurns = 2
	reply, _ := r.WantFailure(executortest.Retry, "max_turns")
	r.WantResponses(reply, 2)
}

func TestAServerThatIsDown(t *testing.T) {
	r, down := newRig(t, nil), httptest.NewServer(nil)
	down.Close()
	t.Setenv("GOOGLE_GEMINI_BASE_URL", down.URL)
	r.WantFailure(executortest.BackOff, "cannot be reached")
}

func TestAGoogleLoginThatHasLapsedIsNotWaitedFor(t *testing.T) {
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
