package claude

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"

	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/stdlib/executor/internal/agentcli"
	"github.com/conductor/conductor/stdlib/executor/internal/executortest"
)

const goodResult = `{"type":"result","is_error":false,"terminal_reason":"completed","structured_output":{"n":1},"total_cost_usd":0.5}`

type reading struct {
	Reply      runtime.Reply
	Error, Log string
}

// fakeCLI is a control, and a clock that moves only when told to.
type fakeCLI struct {
	interrupted bool
	elapsed     time.Duration
}

func (c *fakeCLI) interrupt()     { c.interrupted = true }
func (c *fakeCLI) end()           {}
func (c *fakeCLI) now() time.Time { return time.Unix(1, 0).Add(c.elapsed) }

func read(events string, writeSize int) reading {
	var log strings.Builder
	cli := &fakeCLI{}
	s := newStream(&log, cli, cli.now)
	for piece := range slices.Chunk([]byte(events), writeSize) {
		_, _ = s.Write(piece) // it cannot fail
	}
	reply, err := s.finish().judge(nil)
	return reading{Reply: reply, Error: fmt.Sprint(err), Log: log.String()}
}

// These are streams that a scripted model cannot draw from the real CLI.
func TestUnusualStreams(t *testing.T) {
	for name, test := range map[string]struct{ events, answer string }{
		"noise and new events": {"warning\n[1]\n" + `{"type":"new","message":3}` + "\n" + goodResult, `{"n":1}`},
		"a huge event":         {strings.Repeat("x", agentcli.MaxEvent+1) + "\n" + goodResult, `{"n":1}`},
		"two results":          {goodResult + "\n" + strings.Replace(goodResult, `"n":1`, `"n":2`, 1), `{"n":2}`},
		"work after a result":  {goodResult + "\n" + `{"type":"assistant","message":{"content":"more"}}`, ""},
		"stopped by a hook":    {strings.Replace(goodResult, "completed", "hook_stopped", 1), ""},
		"null output":          {strings.Replace(goodResult, `{"n":1}`, "null", 1), ""},
	} {
		got := read(test.events, 4096)
		if string(got.Reply.Answer) != test.answer || got.Reply.CostUSD == nil || *got.Reply.CostUSD != 0.5 {
			t.Errorf("%s: reply %+v, error %s", name, got.Reply, got.Error)
		}
	}
}

func TestFaultsDoNotPassAsSuccess(t *testing.T) {
	for name, want := range map[string]executortest.Handling{
		"rate_limit": executortest.Pause, "server_error": executortest.BackOff, "authentication_failed": executortest.Ask,
		"billing_error": executortest.Ask, "oauth_org_not_allowed": executortest.Ask, "account_on_hold": executortest.Ask,
		"verification_required": executortest.Ask, "cloud_credential_error": executortest.Ask, "unheard_of": executortest.Retry,
	} {
		cli := &fakeCLI{}
		s := newStream(io.Discard, cli, cli.now)
		fmt.Fprintf(s, `{"type":"assistant","error":%q}`+"\n%s", name, goodResult)
		reply, err := s.finish().judge(nil)
		if got, _ := executortest.HandlingOf(err); got != want || reply.Answer != nil {
			t.Errorf("%s: %s with the answer %s, want %s", name, got, reply.Answer, want)
		}
	}
}

func TestRefusalsAreToldFromLimits(t *testing.T) {
	const limited = "\n" + `{"type":"assistant","error":"rate_limit"}`
	for name, test := range map[string]struct {
		events   string
		then     executortest.Handling
		resetsAt time.Time
	}{
		"a limit beyond the longest retry": {
			events: `{"type":"system","subtype":"api_retry","error":"rate_limit","retry_delay_ms":21600000,"usage_limit":{"resets_at":500000}}`,
			then:   executortest.Pause, resetsAt: time.Unix(500000, 0),
		},
		"credit is needed": {
			events: `{"type":"rate_limit_event","rate_limit_info":{"status":"rejected","errorCode":"credits_required"}}` + limited,
			then:   executortest.Ask,
		},
		"credit is needed until a reset": {
			events: `{"type":"rate_limit_event","rate_limit_info":{"status":"rejected","errorCode":"credits_required","resetsAt":9000}}` + limited,
			then:   executortest.Pause, resetsAt: time.Unix(9000, 0),
		},
		"a cloud's login has lapsed": {
			events: strings.Repeat(`{"type":"system","subtype":"api_retry","error":"cloud_credential_error","retry_delay_ms":500}`+"\n", 2),
			then:   executortest.Ask,
		},
		"the CLI will not start": {
			events: `{"type":"result","subtype":"error_during_execution","is_error":true,"startup_failure_reason":"org_signin_ended","errors":["Sign in"]}`,
			then:   executortest.Ask,
		},
	} {
		cli := &fakeCLI{}
		s := newStream(io.Discard, cli, cli.now)
		fmt.Fprint(s, test.events)
		_, err := s.finish().judge(nil)
		if then, resetsAt := executortest.HandlingOf(err); then != test.then || !resetsAt.Equal(test.resetsAt) {
			t.Errorf("%s: error %#v", name, err)
		}
	}
}

func TestPatienceIsForOneRunOfFailures(t *testing.T) {
	for name, want := range map[string]executortest.Handling{"rate_limit": executortest.Pause, "overloaded": executortest.BackOff, "unknown": executortest.BackOff} {
		cli := &fakeCLI{}
		s := newStream(io.Discard, cli, cli.now)
		retry := func(seconds time.Duration) {
			fmt.Fprintf(s, `{"type":"system","subtype":"api_retry","error":%q,"error_status":null,"retry_delay_ms":%d}`+"\n", name, seconds*1000)
			cli.elapsed += seconds * time.Second
		}
		for range 3 {
			retry(75)
			fmt.Fprintln(s, `{"type":"assistant","message":{"content":"On we go"}}`)
		}
		retry(40)
		if retry(40); cli.interrupted {
			t.Errorf("%s: the session was given up too soon", name)
		}
		retry(40)
		_, err := s.finish().judge(nil)
		if got, resetsAt := executortest.HandlingOf(err); !cli.interrupted || got != want || !resetsAt.IsZero() {
			t.Errorf("%s: interrupted %v, error %#v", name, cli.interrupted, err)
		}
	}
}

const (
	offer      = `{"type":"assistant","message":{"content":[{"type":"tool_use","name":"StructuredOutput","input":{"n":2}}]}}` + "\n"
	overBudget = `{"type":"result","subtype":"error_max_budget_usd","is_error":true}`
)

func TestOnlyAFinishedAnswerOutlivesTheBudget(t *testing.T) {
	const (
		write   = `{"type":"assistant","message":{"content":[{"type":"tool_use","name":"Write"}]}}` + "\n"
		written = `{"type":"user","message":{"content":[{"type":"tool_result"}]}}` + "\n"
		refused = `{"type":"user","message":{"content":[{"type":"tool_result","is_error":true}]}}` + "\n"
	)
	for events, want := range map[string]string{write + written + offer: `{"n":2}`, write + offer: "", offer + write: "", offer + refused: ""} {
		if got := read(events+overBudget, 4096); string(got.Reply.Answer) != want {
			t.Errorf("answer %s, want %s, from:\n%s", got.Reply.Answer, want, events)
		}
	}
}

func FuzzStream(f *testing.F) {
	f.Add(offer+overBudget, uint8(9))
	f.Add(`{"type":"rate_limit_event","rate_limit_info":{"status":"rejected","resetsAt":1e9}}`+"\n"+
		`{"type":"system","subtype":"api_retry","error":"rate_limit","error_status":429,"retry_delay_ms":1e7}`, uint8(5))
	f.Add(goodResult, uint8(7))
	f.Add(`{"type":"assistant","error":"rate_limit","message":{"content":[{"type":"text","text":"\u001b[2J"}]}}`+"\r\n"+`{"type":"result","is_error":true}`, uint8(0))
	f.Add(`{"type":"assistant","message":{"content":[{"type":"tool_use","name":"Bash","input":{"command":"ls"}}]}}`, uint8(30))
	f.Add(`{"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":"a","content":[{"type":"image"}]}]}}`+"\n\xff", uint8(2))
	f.Add(strings.Repeat(`{"type":"system","subtype":"api_retry","error":"authentication_failed"}`+"\n", 2), uint8(99))
	f.Fuzz(func(t *testing.T, events string, writeSize uint8) {
		got := read(events, int(writeSize)+1)
		if diff := cmp.Diff(read(events, len(events)+1), got); diff != "" {
			t.Errorf("the size of the writes matters:\n%s", diff)
		}
		if succeeded := got.Error == fmt.Sprint(nil); succeeded != json.Valid(got.Reply.Answer) {
			t.Errorf("answer %q with error %s", got.Reply.Answer, got.Error)
		}
		if got.Reply.CostUSD != nil && *got.Reply.CostUSD < 0 {
			t.Errorf("negative cost %v", *got.Reply.CostUSD)
		}
		if !utf8.ValidString(got.Log) || strings.ContainsAny(got.Log, "\x00\x1b\r") {
			t.Errorf("the transcript is not plain text: %q", got.Log)
		}
	})
}
