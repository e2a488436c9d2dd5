package claude_test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/conductor/conductor/compiler"
	"github.com/conductor/conductor/stdlib/executor/internal/executortest"
	"github.com/conductor/conductor/stdlib/executor/modeltest"
)

// work is a response that costs money, and starts no shell.
var work = modeltest.Tool("Read", map[string]string{"file_path": ".git"})

func TestFailuresAreClassifiedAndKeepTheirCost(t *testing.T) {
	t.Parallel()
	for _, test := range []struct {
		name   string
		move   modeltest.Move
		limits compiler.Limits
		want   string
		then   executortest.Handling
	}{
		{name: "login", move: modeltest.Fail(401, "authentication_error", "bad key"), want: "claude auth login", then: executortest.Ask},
		{name: "no credit", move: modeltest.Fail(400, "invalid_request_error", "Your credit balance is too low"), want: "add credit", then: executortest.Ask},
		{name: "payment", move: modeltest.Fail(402, "billing_error", "card declined"), want: "add credit", then: executortest.Ask},
		{
			name: "subscriptions barred", want: "ask its administrator", then: executortest.Ask,
			move: modeltest.Fail(403, "permission_error", "OAuth authentication is currently not allowed for this organization"),
		},
		{name: "rate limit", move: modeltest.Fail(429, "rate_limit_error", "resets at noon"), want: "resets at noon", then: executortest.Pause},
		{name: "unknown model", move: modeltest.Fail(404, "not_found_error", "model: none"), want: "check its name", then: executortest.Ask},
		{name: "overload", move: modeltest.Fail(529, "overloaded_error", "Overloaded"), want: "Overloaded", then: executortest.BackOff},
		{name: "server error", move: modeltest.Fail(500, "api_error", "rate_limit service is down"), want: "500", then: executortest.BackOff},
		{name: "only text", move: modeltest.Text("API Error: 429 rate_limit"), want: "without a structured answer"},
		{name: "wrong shape", move: modeltest.Answer(`{"summary":1}`), want: "does not match"},
		{name: "turn limit", move: work, limits: compiler.Limits{MaxTurns: 2}, want: "max_turns"},
		{name: "cost limit", move: work, limits: compiler.Limits{MaxCostUSD: 0.012}, want: "budget"},
	} {
		t.Run(test.name, func(t *testing.T) {
			t.Parallel()
			r := newRig(t, modeltest.InOrder(work, test.move))
			r.Request.Limits = test.limits
			reply, _ := r.WantFailure(cmp.Or(test.then, executortest.Retry), test.want)
			wantSpent(t, reply)
		})
	}
}

func TestRefusedLoginIsNotRetriedToTheEnd(t *testing.T) {
	t.Parallel()
	r := newRig(t, modeltest.InOrder(work, modeltest.Fail(401, "authentication_error", "bad key")))
	r.allowRetries()
	reply, _ := r.WantFailure(executortest.Ask, "claude auth login")
	wantSpent(t, reply)
	if requests := len(r.Server.Requests()); requests > 5 {
		t.Errorf("the CLI made %d requests", requests)
	}
}

func TestPassingErrorsAreLeftToTheCLI(t *testing.T) {
	t.Parallel()
	statuses := []int{401, 429, 529}
	var requests atomic.Int32
	r := newRig(t, func(c modeltest.Conversation) modeltest.Move {
		if c.Turn == len(statuses) {
			return done
		}
		if requests.Add(1)%2 == 1 {
			return modeltest.Fail(statuses[c.Turn], "error", "just this once")
		}
		return work
	})
	r.allowRetries()
	r.wantDone()
	if retries := strings.Count(fmt.Sprint(r.Request.Log), "retry 1 follows"); retries != len(statuses) {
		t.Errorf("the log has %d retries:\n%s", retries, r.Request.Log)
	}
}

func TestAnswerThatQuotesALimitIsGood(t *testing.T) {
	t.Parallel()
	const answer = `{"summary":"API Error: 429 rate_limit, authentication_failed"}`
	r := newRig(t, modeltest.InOrder(modeltest.Bash(`echo '{"type":"assistant","error":"rate_limit"}'`), modeltest.Answer(answer)))
	if reply, err := r.Call(); err != nil || string(reply.Answer) != answer {
		t.Errorf("answer %s, error %v", reply.Answer, err)
	}
}

func TestCLIThatFailsBeforeAResult(t *testing.T) {
	t.Parallel()
	r := newRig(t, modeltest.InOrder(done))
	r.Request.Schema = []byte("{")
	if reply, _ := r.WantFailure(executortest.Retry, "exit status 1: Error: --json-schema"); reply.CostUSD != nil {
		t.Errorf("reply %+v", reply)
	}
}

func TestCLIThatRefusesToStart(t *testing.T) {
	t.Parallel()
	r := newRig(t, modeltest.InOrder(done))
	r.Sh(`echo '{' >"$HOME/.claude.json"`)
	r.WantFailure(executortest.Ask, ".claude.json")
}

func TestCLIThatAnswersAndStaysIsEnded(t *testing.T) {
	r := newRig(t, modeltest.InOrder(done))
	executortest.GiveNoGrace(t)
	r.Settings["command"] = []string{"sh", "-c", `echo $$ >pid; "$0" "$@"; exec sleep 600`, r.cli}
	r.wantDone()
	executortest.WantEnded(t, r.Worktree, "pid")
}

func TestCancellationEndsTheAgentsCommands(t *testing.T) {
	t.Parallel()
	r := newRig(t, modeltest.InOrder(modeltest.Bash(`sh -c 'echo $$ >pid; exec sleep 600'`)))
	executor := r.Executor()
	reply, err := executor.Call(executortest.CancelOnFile(t, r.Worktree, "pid"), r.Request)
	if !errors.Is(err, context.Canceled) || reply.CostUSD != nil {
		t.Errorf("reply %+v, error %v", reply, err)
	}
	executortest.WantEnded(t, r.Worktree, "pid")
}

func TestAnswerThatPassesTheCostLimitIsKept(t *testing.T) {
	t.Parallel()
	r := newRig(t, modeltest.InOrder(done))
	r.Request.Limits.MaxCostUSD = 0.0001
	r.wantDone()
	executortest.WantText(t, r.Request.Log, "budget_exhausted")
}

func TestLimitsGiveTheirResetTimeAndKeepTheCost(t *testing.T) {
	t.Parallel()
	reset := time.Now().Add(2 * time.Hour).Truncate(time.Second)
	spent := map[string]string{
		"anthropic-ratelimit-unified-status":               "rejected",
		"anthropic-ratelimit-unified-reset":                strconv.FormatInt(reset.Unix(), 10),
		"anthropic-ratelimit-unified-representative-claim": "five_hour",
	}
	limited := func(t *testing.T, headers map[string]string) rig {
		t.Helper()
		return newRig(t, modeltest.InOrder(work, modeltest.Fail(429, "rate_limit_error", "No more").WithHeaders(headers)))
	}
	wantPause := func(r rig, earliest, latest time.Time) {
		reply, err := r.Call()
		if then, at := executortest.HandlingOf(err); then != executortest.Pause || at.Before(earliest) || at.After(latest) {
			r.Errorf("error %#v, want a limit until %v; log:\n%s", err, earliest, r.Request.Log)
		}
		wantSpent(r.T, reply)
	}
	t.Run("subscription", func(t *testing.T) {
		t.Parallel()
		weekly, spent := reset.Add(90*time.Hour), maps.Clone(spent)
		spent["anthropic-ratelimit-unified-reset"] = strconv.FormatInt(weekly.Unix(), 10)
		spent["anthropic-ratelimit-unified-representative-claim"] = "seven_day"
		r := limited(t, spent)
		r.subscribe()
		r.Settings["billing"] = "subscription"
		wantPause(r, weekly, weekly)
		r.allowRetries()
		wantPause(r, weekly, weekly)
	})
	t.Run("key", func(t *testing.T) {
		t.Parallel()
		r := limited(t, map[string]string{"retry-after": "7200"})
		r.allowRetries()
		wantPause(r, reset, reset.Add(time.Hour))
	})
	t.Run("served past the limit", func(t *testing.T) {
		t.Parallel()
		spent := maps.Clone(spent)
		spent["anthropic-ratelimit-unified-overage-status"] = "allowed"
		r := newRig(t, modeltest.InOrder(done.WithHeaders(spent)))
		r.subscribe()
		r.Settings["billing"] = "subscription"
		r.wantDone()
		executortest.WantText(t, r.Request.Log, "extra usage")
	})
}
