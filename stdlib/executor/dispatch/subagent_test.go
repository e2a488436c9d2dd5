package dispatch_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/stdlib/executor/dispatch"
)

func handle(t *testing.T, desk dispatch.Desk, event string) (response string) {
	t.Helper()
	var decoded dispatch.Event
	must(t, json.Unmarshal([]byte(event), &decoded))
	answer, err := desk.Handle(t.Context(), decoded, "conductor")
	must(t, err)
	encoded, err := json.Marshal(answer)
	must(t, err)
	return string(encoded)
}

func launch(t *testing.T, desk dispatch.Desk, ticket string) (allowed bool) {
	t.Helper()
	return strings.Contains(handle(t, desk, `{"hook_event_name":"PreToolUse","tool_name":"Agent","tool_input":{"prompt":"`+ticket+`"}}`), `"allow"`)
}

const reader = `"agent_id":"a","agent_type":"conductor:any-reader"`

// The first launch waits, as it does while the user is asked for permission.
func TestASubagentThatIsSlowToStartGetsItsOwnTicket(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, desk, driver := attach(t, t.TempDir(), time.Hour)
		for range 2 {
			go offer(ctx, driver) //nolint:errcheck // the board shows what came of it
		}
		synctest.Wait()
		board, err := desk.Next(ctx)
		must(t, err)
		slow, other := board.Ready[0].Prompt, board.Ready[1].Prompt
		if !launch(t, desk, slow) || launch(t, desk, other) || launch(t, desk, other) {
			t.Error("the other ticket took the slow one's turn")
		}
		if !launch(t, desk, slow) {
			t.Error("a launch that came to nothing cannot be tried again")
		}
		handle(t, desk, `{"hook_event_name":"SubagentStart",`+reader+`}`)
		if err := desk.Report(slow); err == nil || !strings.Contains(err.Error(), "still at work") || !launch(t, desk, other) {
			t.Errorf("the slow ticket's report gave %v, or the other still waits", err)
		}
	})
}

// The board is read file by file, while the driver removes them.
func TestTicketsThatAreBeingWithdrawnAreNotOfferedAgain(t *testing.T) {
	const tickets = 40
	ctx, desk, driver := attach(t, t.TempDir(), time.Hour)
	call, withdraw := context.WithCancel(ctx)
	var calls sync.WaitGroup
	defer calls.Wait()
	defer withdraw()
	for range tickets {
		calls.Go(func() {
			if taken, err := offer(call, driver); err == nil {
				_, _ = taken.Call(call, runtime.Request{Log: io.Discard})
			}
		})
	}
	for agent := range tickets {
		board, err := desk.Next(ctx)
		must(t, err)
		launch(t, desk, board.Ready[0].Prompt)
		handle(t, desk, fmt.Sprintf(`{"hook_event_name":"SubagentStart","agent_id":"%d","agent_type":"conductor:any-reader"}`, agent))
	}
	withdraw()
	for working := true; working; {
		board, err := desk.Next(call)
		if err != nil || len(board.Ready) > 0 {
			t.Fatalf("the board is %+v (%v)", board, err)
		}
		working = len(board.AtWork) > 0
	}
}

func TestTheCostIsReadFromTheTranscript(t *testing.T) {
	const (
		first = `{"message":{"role":"user","content":"Go"}}
{"message":{"id":"1","model":"claude-opus-9","content":[{"type":"thinking"}],"usage":{"input_tokens":1000,"output_tokens":1}}}
{"message":{"id":"1","model":"claude-opus-9","content":[{"input":{"message":1}}],"usage":{"input_tokens":1000,"output_tokens":100}}}
{"message":{"id":"2","model":"<synthetic>","content":[{"text":"An error"}],"usage":{"input_tokens":0}}}
`
		last = `{"message":{"id":"3","model":"MODEL","content":[{"text":"{}"}],"usage":{"cache_read_input_tokens":10000,` +
			`"cache_creation_input_tokens":3000,"cache_creation":{"ephemeral_1h_input_tokens":1000}}}}` + "\n"
	)
	for model, want := range map[string]float64{"claude-sonnet-5-6": (4000 + 2000 + 1000 + 5000 + 4000) / 1e6, "another": -1} {
		synctest.Test(t, func(t *testing.T) {
			home := t.TempDir()
			ctx, desk, driver := attach(t, home, time.Hour)
			replies := make(chan runtime.Reply)
			go func() {
				taken, _ := offer(ctx, driver)
				reply, _ := taken.Call(ctx, runtime.Request{Log: io.Discard})
				replies <- reply
			}()
			board, err := desk.Next(ctx)
			must(t, err)
			launch(t, desk, board.Ready[0].Prompt)
			handle(t, desk, `{"hook_event_name":"SubagentStart","transcript_path":"`+filepath.ToSlash(home)+`.jsonl",`+reader+`}`)
			transcript := filepath.Join(home, "subagents", "agent-a.jsonl")
			must(t, os.Mkdir(filepath.Dir(transcript), 0o700))
			must(t, os.WriteFile(transcript, []byte(first), 0o600))
			handle(t, desk, `{"hook_event_name":"SubagentStop","last_assistant_message":"{}",`+reader+`}`)
			must(t, desk.Report(board.Ready[0].Prompt))
			time.Sleep(time.Second) // of the test's own clock: Claude Code writes its transcripts late
			must(t, os.WriteFile(transcript, []byte(first+strings.Replace(last, "MODEL", model, 1)), 0o600))

			got, reply := -1.0, <-replies
			if reply.CostUSD != nil {
				got = *reply.CostUSD
			}
			if string(reply.Answer) != "{}" || math.Abs(got-want) > 1e-9 {
				t.Errorf("with %s, the answer %s cost %v, want %v", model, reply.Answer, got, want)
			}
		})
	}
}
