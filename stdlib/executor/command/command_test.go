package command_test

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/stdlib/executor/command"
	"github.com/conductor/conductor/stdlib/executor/internal/executortest"
)

func shell(t *testing.T, script string) runtime.Executor {
	t.Helper()
	executor, err := executortest.New(t, command.Kind(), t.TempDir(), map[string]any{"command": []string{"sh", "-c", script}})
	if err != nil {
		t.Fatal(err)
	}
	return executor
}

func TestProgramIsFoundFromThePolicyAndRunsInTheWorktree(t *testing.T) {
	policy := t.TempDir()
	executortest.WriteFiles(t, policy, map[string]string{"bin/agent": "#!/bin/sh\necho \"$1\" >made; echo out; echo err >&2; echo {}"})
	t.Chdir(policy)
	executor, err := executortest.New(t, command.Kind(), ".", map[string]any{"command": []string{"bin/agent", "a b"}})
	if err != nil {
		t.Fatal(err)
	}
	request := executortest.Request(t)
	if _, err := executor.Call(t.Context(), request); err != nil {
		t.Fatal(err)
	}
	executortest.WantText(t, executortest.ReadFile(t, request.Site.Dir, "made"), "a b\n")
	executortest.WantText(t, request.Log, "out", "err")
}

func TestNewRefusesWhatCannotRun(t *testing.T) {
	policy := t.TempDir()
	executortest.WriteFiles(t, policy, map[string]string{"plain": "text", "folder/file": ""})
	for want, argv := range map[string][]string{
		"names no program":                 {},
		"conductor-nothing is not on PATH": {"conductor-nothing"},
		"/missing does not exist":          {"./missing"},
		"/plain is not executable":         {"./plain"},
		"is a directory":                   {"./folder"},
	} {
		_, err := executortest.New(t, command.Kind(), policy, map[string]any{"command": argv})
		executortest.WantText(t, err, want)
	}
}

func TestRequestOnStdin(t *testing.T) {
	first := executortest.Request(t)
	first.Schema = json.RawMessage(`{"type": "object"}`)
	fix := first
	fix.Model, fix.Attempt, fix.Note = "opus", 2, "Try again."
	fix.Inputs = map[string]json.RawMessage{"task": json.RawMessage(`"Add it"`)}
	fix.Findings = []runtime.Finding{{Severity: runtime.High, Message: "Broken"}}

	for want, request := range map[string]runtime.Request{
		`{"node":"step.build","agent":"builder","model":"","attempt":1,"prompt":"Build it.","schema":{"type":"object"},"inputs":{}}`: first,
		`{"node":"step.build","agent":"builder","model":"opus","attempt":2,"prompt":"Build it.","schema":{"type":"object"},"inputs":{"task":"Add it"},` +
			`"findings":[{"severity":"high","message":"Broken"}],"note":"Try again."}`: fix,
	} {
		reply, err := shell(t, "cat").Call(t.Context(), request)
		if err != nil || string(reply.Answer) != want {
			t.Errorf("the program read %s (error %v), want %s", reply.Answer, err, want)
		}
	}
}

func TestReplies(t *testing.T) {
	const fiveMB = `head -c 5000000 /dev/zero | tr '\0' x`
	for _, test := range []struct {
		name, script, answer, err string
		cost                      *float64
	}{
		{name: "last line", script: `echo '{"cost_usd":9}'; echo '{"cost_usd":0.4}'`, answer: `{"cost_usd":0.4}`, cost: new(0.4)},
		{name: "CRLF and blank lines", script: `printf 'hi\r\n{}\r\n \r\n\n'`, answer: `{}`},
		{name: "no final newline", script: `printf 'hi\n{}'`, answer: `{}`},
		{name: "free", script: `echo '{"cost_usd":0}'`, answer: `{"cost_usd":0}`, cost: new(0.0)},
		{name: "negative cost", script: `echo '{"cost_usd":-1}'`, answer: `{"cost_usd":-1}`},
		{name: "cost as text", script: `echo '{"cost_usd":"1"}'`, answer: `{"cost_usd":"1"}`},
		{name: "null cost", script: `echo '{"cost_usd":null}'`, answer: `{"cost_usd":null}`},
		{name: "not JSON", script: `echo '{}'; echo done`, answer: `done`},
		{name: "huge line before", script: fiveMB + `; echo; echo {}`, answer: `{}`},
		{name: "huge answer", script: `echo {}; ` + fiveMB, err: "limit of 4 MiB"},
		{name: "silence", script: `true`, err: "printed nothing"},
		{name: "failure with a cost", script: `echo '{"cost_usd":0.25}'; seq 99999 >&2; echo no disk >&2; exit 3`, err: "99999\nno disk", cost: new(0.25)},
		{name: "silent failure", script: `exit 3`, err: "exit status 3"},
	} {
		t.Run(test.name, func(t *testing.T) {
			request := executortest.Request(t)
			request.Prompt = strings.Repeat("More than a pipe holds, and never read. ", 10_000)
			reply, err := shell(t, test.script).Call(t.Context(), request)
			if (err != nil) != (test.err != "") || err != nil && len(err.Error()) > 4096 {
				t.Fatalf("error %v, want a short one with %q", err, test.err)
			}
			executortest.WantText(t, err, test.err)
			if string(reply.Answer) != test.answer {
				t.Errorf("answer %s, want %s", reply.Answer, test.answer)
			}
			if diff := cmp.Diff(test.cost, reply.CostUSD); diff != "" {
				t.Errorf("cost (-want +got):\n%s", diff)
			}
		})
	}
}

func TestProgramThatAnswersAndStaysIsEnded(t *testing.T) {
	executortest.GiveNoGrace(t)
	request := executortest.Request(t)
	reply, err := shell(t, `sleep 600 & echo $! >pid; printf '{"summary":"ok"}'; wait`).Call(t.Context(), request)
	if err != nil || string(reply.Answer) != `{"summary":"ok"}` {
		t.Fatalf("answer %s, error %v", reply.Answer, err)
	}
	executortest.WantEnded(t, request.Site.Dir, "pid")
	executortest.WantText(t, request.Log, "so it was ended")
}

func TestProgramThatGoesOnAfterAnAnswerIsLeftToWork(t *testing.T) {
	executortest.GiveNoGrace(t)
	script := `cat lines; sleep 0.6; echo '{"summary":"final"}'`
	request := executortest.Request(t)
	executortest.WriteFiles(t, request.Site.Dir, map[string]string{"lines": `{"summary":"draft"}` + "\n" + `{"level":"info"}` + "\n"})
	reply, err := shell(t, script).Call(t.Context(), request)
	if err != nil || string(reply.Answer) != `{"summary":"final"}` {
		t.Fatalf("answer %s, error %v", reply.Answer, err)
	}
}

func TestCancellation(t *testing.T) {
	request := executortest.Request(t)
	ctx := executortest.CancelOnFile(t, request.Site.Dir, "pid")
	if _, err := shell(t, `sleep 600 & echo $! >pid; wait`).Call(ctx, request); !errors.Is(err, context.Canceled) {
		t.Errorf("error %v, want a cancellation", err)
	}
	executortest.WantEnded(t, request.Site.Dir, "pid")
}

func TestReportedFaults(t *testing.T) {
	reset := time.Date(2030, 1, 2, 3, 4, 5, 0, time.UTC)
	for _, test := range []struct {
		report, says string
		then         executortest.Handling
		resetsAt     time.Time
	}{
		{report: `{"kind":"usage_limit","message":"Weekly","resets_at":"2030-01-02T04:04:05+01:00"}`, says: "Weekly", then: executortest.Pause, resetsAt: reset},
		{report: `{"kind":"usage_limit","resets_at":"noon"}`, says: "usage limit", then: executortest.Pause},
		{report: `{"kind":"overloaded","message":"Busy"}`, says: "Busy", then: executortest.BackOff},
		{report: `{"kind":"login","message":"Run agent login"}`, says: "Run agent login", then: executortest.Ask},
		{report: `{"kind":"usage-limit"}`, says: `is not "usage_limit"`, then: executortest.Retry},
		{report: `"It broke"`, says: "It broke", then: executortest.Retry},
	} {
		for _, exit := range []string{"0", "7"} {
			script := `echo '{"verdict":"pass","cost_usd":0.5,"error":` + test.report + `}'; exit ` + exit
			reply, err := shell(t, script).Call(t.Context(), executortest.Request(t))
			if then, at := executortest.HandlingOf(err); then != test.then || !at.Equal(test.resetsAt) || reply.Answer != nil || *reply.CostUSD != 0.5 {
				t.Errorf("%s: reply %+v, error %#v", script, reply, err)
			}
			executortest.WantText(t, err, test.says)
		}
	}
}

func TestQuotedFaultsAreNotFaults(t *testing.T) {
	const fault = `{"error":{"kind":"usage_limit"}}`
	script := `echo '` + fault + `'; echo '{"error":null,"outputs":` + fault + `}'; echo '` + fault + `' >&2`
	if _, err := shell(t, script).Call(t.Context(), executortest.Request(t)); err != nil {
		t.Error(err)
	}
}

func TestUsageIsReportedEvenByAFailure(t *testing.T) {
	for usage, want := range map[string][]runtime.Usage{
		`{"input_tokens":3,"output_tokens":0}`:                                       {{Model: "asked", Input: 3}},
		`[{"model":"a","input_tokens":1,"cached_input_tokens":2,"output_tokens":3}]`: {{Model: "a", Input: 1, CachedInput: 2, Output: 3}},
		`{"prompt_tokens":3,"completion_tokens":4}`:                                  nil,
		`{"input_tokens":-1,"output_tokens":4}`:                                      nil,
		`"lots"`:                                                                     nil,
	} {
		request := executortest.Request(t)
		request.Model = "asked"
		reply, err := shell(t, `echo '{"usage":`+usage+`}'; exit 1`).Call(t.Context(), request)
		if diff := cmp.Diff(want, reply.Usage); diff != "" || err == nil {
			t.Errorf("%s gave the error %v and:\n%s", usage, err, diff)
		}
	}
}
