package codex_test

import (
	"fmt"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/conductor/conductor/stdlib/executor/internal/executortest"
	"github.com/conductor/conductor/stdlib/executor/modeltest"
)

// allowRetries has the CLI retry a failed request, as it does outside tests.
func allowRetries(r *executortest.Rig) {
	configure(r, strings.NewReplacer("stream_max_retries = 0", "stream_max_retries = 1").Replace)
}

func TestFailuresAreClassifiedAndKeepTheirTokens(t *testing.T) {
	reset := time.Now().Add(50 * time.Hour).Truncate(time.Second)
	limit := modeltest.Fail(429, "usage_limit_reached", "No more").WithFields(fmt.Sprintf(`{"resets_at":%d}`, reset.Unix()))
	for name, test := range map[string]struct {
		move     modeltest.Move
		then     executortest.Handling
		want     string
		resetsAt time.Time
	}{
		"login":         {move: modeltest.Fail(401, "invalid_api_key", "bad key"), then: executortest.Ask, want: "codex login"},
		"no credit":     {move: modeltest.Fail(429, "insufficient_quota", "none"), then: executortest.Ask, want: "add credit"},
		"unknown model": {move: modeltest.Fail(404, "model_not_found", "none"), then: executortest.Ask, want: "check its name"},
		"rate limit":    {move: modeltest.Fail(429, "rate_limit_exceeded", "slow down"), then: executortest.Pause, want: "429"},
		"server error":  {move: modeltest.Fail(500, "server_error", "down"), then: executortest.BackOff, want: "high demand"},
		"overload":      {move: modeltest.Fail(529, "busy", "usage limit service is down"), then: executortest.BackOff, want: "529"},
		"overflow":      {move: modeltest.Fail(400, "context_length_exceeded", "too long"), then: executortest.Retry, want: "ran out of context"},
		"bad request":   {move: modeltest.Fail(400, "invalid_request_error", "no good"), then: executortest.Retry, want: "no good"},
		"usage limit":   {move: limit, then: executortest.Pause, want: "usage limit", resetsAt: reset.Truncate(time.Minute).Add(time.Minute)},
		"usage limit with windows": {move: limit.WithHeaders(map[string]string{
			"x-codex-primary-used-percent": "12", "x-codex-primary-reset-at": strconv.FormatInt(reset.Unix()+9, 10),
			"x-codex-secondary-used-percent": "100", "x-codex-secondary-reset-at": strconv.FormatInt(reset.Unix(), 10),
		}), then: executortest.Pause, want: "usage limit", resetsAt: reset},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, func(c modeltest.Conversation) modeltest.Move {
				if c.Turn == 0 && c.Schema != nil {
					return modeltest.Bash("true")
				}
				return test.move
			})
			reply, resetsAt := r.WantFailure(test.then, test.want)
			r.WantResponses(reply, 1)
			if !resetsAt.Equal(test.resetsAt) {
				t.Errorf("it resets at %v, want %v", resetsAt, test.resetsAt)
			}
		})
	}
}

func TestAServerThatIsDownIsNotRetriedForEver(t *testing.T) {
	r, down := newRig(t, nil), httptest.NewServer(nil)
	down.Close()
	configure(r, strings.NewReplacer(r.Server.URL, down.URL).Replace)
	allowRetries(r)
	r.WantFailure(executortest.BackOff, "cannot be reached")
}

func TestAPassingErrorIsRetriedInSight(t *testing.T) {
	var requests atomic.Int32
	r := newRig(t, func(modeltest.Conversation) modeltest.Move {
		if requests.Add(1) == 1 {
			return modeltest.Fail(529, "busy", "just this once")
		}
		return executortest.Done()
	})
	allowRetries(r)
	r.WantDone()
	executortest.WantText(t, r.Request.Log, "just this once", "a retry follows")
}

func TestALongRetryAfterIsNotSatOut(t *testing.T) {
	for status, want := range map[int]executortest.Handling{429: executortest.Pause, 503: executortest.BackOff} {
		r := newRig(t, modeltest.InOrder(modeltest.Fail(status, "later", "later").WithHeaders(map[string]string{"Retry-After": "3600"})))
		configure(r, strings.NewReplacer("request_max_retries = 0", "", "stream_max_retries = 0", "").Replace)
		began := time.Now()
		_, resetsAt := r.WantFailure(want, strconv.Itoa(status))
		if want == executortest.Pause && resetsAt.Before(began.Add(59*time.Minute)) {
			t.Errorf("it resets at %v", resetsAt)
		}
	}
}

func TestACLIThatCannotStartSaysWhy(t *testing.T) {
	r := newRig(t, nil)
	configure(r, func(string) string { return "model = = 1" })
	r.WantBilling(false, "config.toml")
	r.Settings["command"] = []string{"no-such-codex"}
	r.WantBilling(false, "npm install -g @openai/codex")
}

func TestACLIThatDiesSaysWhyWithoutItsTrace(t *testing.T) {
	r := newRig(t, modeltest.InOrder(modeltest.Bash("true"), modeltest.Bash("kill -9 $PPID")))
	reply, err := r.Call()
	if then, _ := executortest.HandlingOf(err); then != executortest.Retry || strings.Contains(fmt.Sprint(err, r.Request.Log), "codex_otel") {
		t.Errorf("error %v, log:\n%s", err, r.Request.Log)
	}
	r.WantResponses(reply, 1)
}

func TestCallsAtOnceOnTheBuiltInProvider(t *testing.T) {
	r := newRig(t, modeltest.InOrder(executortest.Done()))
	configure(r, strings.NewReplacer(`model_provider = "scripted"`, `openai_base_url = "`+r.Server.URL+`/v1"`).Replace)
	ownDatabases(t)
	r.Unchecked = nil // the check also sets up Codex's folder, as it does before a run
	executor := r.Executor()
	var calls sync.WaitGroup
	for range 3 {
		request := executortest.Request(t)
		request.Site.Env = r.Request.Site.Env
		calls.Go(func() {
			if _, err := executor.Call(t.Context(), request); err != nil {
				t.Errorf("error %v, log:\n%s", err, request.Log)
			}
		})
	}
	calls.Wait()
}
