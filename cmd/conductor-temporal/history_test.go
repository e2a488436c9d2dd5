//go:build unix

package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hashicorp/go-hclog"
	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/history/v1"
	"go.temporal.io/api/temporalproto"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"
	"google.golang.org/protobuf/proto"

	"github.com/conductor/conductor/runtime/machine"
	"github.com/conductor/conductor/runtime/temporal"
)

var stepCount = flag.Int("steps", 0, "have TestLongRun take this many steps, on a server with its usual limits")

// histories returns those of the run's latest workflow and of all that it continues, oldest first.
func (p *person) histories() (all []*history.History) {
	p.Helper()
	must(p, p.client.GetWorkflow(p.Context(), "conductor/"+p.run, "").Get(p.Context(), nil))
	for id := ""; id != "" || all == nil; {
		one := p.history(id)
		all, id = append(all, one), one.GetEvents()[0].GetWorkflowExecutionStartedEventAttributes().GetContinuedExecutionRunId()
	}
	slices.Reverse(all)
	return all
}

func (p *person) history(execution string) *history.History {
	p.Helper()
	whole := &history.History{}
	for events := p.client.GetWorkflowHistory(p.Context(), "conductor/"+p.run, execution, false, enums.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT); events.HasNext(); {
		event, err := events.Next()
		must(p, err)
		whole.Events = append(whole.Events, event)
	}
	return whole
}

func replayer(run any) worker.WorkflowReplayer {
	replayer, _ := worker.NewWorkflowReplayerWithOptions(worker.WorkflowReplayerOptions{DisableDeadlockDetection: true}) // these are valid
	replayer.RegisterWorkflowWithOptions(run, workflow.RegisterOptions{Name: temporal.RunWorkflow})
	return replayer
}

// chains is a workflow of commands that each note their name, in chains of ten.
func chains(count int) string {
	var body strings.Builder
	for i := range count {
		fmt.Fprintf(&body, "step \"s%d\" {\n  run = \"echo $CONDUCTOR_NODE >>$OUT/$CONDUCTOR_RUN.calls\"\n", i)
		if i%10 > 0 {
			fmt.Fprintf(&body, "  after = [step.s%d]\n", i-1)
		}
		body.WriteString("}\n")
	}
	return steps(body.String())
}

func TestLongRunStaysInsideHistoryLimits(t *testing.T) {
	takeTurn(t)
	// Temporal warns at these, and ends a workflow at five times as much.
	const mostEvents, mostBytes = 10_240, 10 << 20
	var f *fleet
	count := *stepCount
	if count == 0 {
		f, count = shared.get(t), 20
	} else {
		f = ownFleet(t, ownServer(t))
		for _, name := range []string{"one", "two", "three"} {
			f.worker(t, name, "--slots", "32")
		}
	}
	p, began := f.author(t, chains(count), ""), time.Now()
	p.applies(0, "--parallelism", fmt.Sprint(min(count/10, 96)))
	took := time.Since(began)
	calls := strings.Fields(p.calls())
	equal(t, "the steps that ran", len(calls), count)
	equal(t, "the different ones", len(slices.Compact(slices.Sorted(slices.Values(calls)))), count)

	histories, events, size := p.histories(), 0, 0
	for _, one := range histories {
		events, size = max(events, len(one.GetEvents())), max(size, proto.Size(one))
		must(t, replayer(temporal.Run).ReplayWorkflowHistory(hclog.NewNullLogger(), one))
	}
	t.Logf("%d steps took %s and %d histories, of at most %d events and %d bytes", count, took.Round(time.Second), len(histories), events, size)
	if len(histories) < 2 || events >= mostEvents || size >= mostBytes {
		t.Error("the workflow did not continue as new in time")
	}
}

func TestLargeTasksResultsAndLogsStayOutOfTheHistory(t *testing.T) {
	takeTurn(t)
	const noise = "noise() { head -c $1 /dev/urandom | od -An -vtu1 | tr -s ' \\n' '  '; }\n"
	p := shared.get(t).author(t, steps(`step "talk" { agent = agent.writer }`), noise+`
yes "$(noise 100)" | head -c 4200000 >&2; noise 50000 >&2; echo "the last words" >&2; noise 100000 >large.txt; echo "{\"summary\": \"$(noise 1000)\"}"`)
	p.shell(noise + "noise 60000 >../task.md")
	p.applies(0, "--task-file", "../task.md")
	other := p.colleague()
	log := other.does(0, "logs", "talk")
	if !strings.Contains(log, "only its end follows") || !strings.Contains(log, "the last words") {
		t.Errorf("the log of %d bytes is not cut to its end", len(log))
	}
	if size := len(other.file("large.txt")); size < 300_000 {
		t.Errorf("the file has %d bytes", size)
	}
	for _, one := range p.histories() {
		if size := proto.Size(one); size > 150<<10 { // the task alone has more, and each retry adds a little
			t.Errorf("a history has %d bytes", size)
		}
	}
}

// A workflow that is under way at an upgrade must go on, so no stored history is ever replaced.
func TestStoredHistoriesReplay(t *testing.T) {
	t.Parallel()
	if *record {
		recordHistories(t)
	}
	files, err := filepath.Glob("testdata/histories/*.json")
	if must(t, err); len(files) == 0 {
		t.Fatal("there are no histories")
	}
	changed := func(ctx workflow.Context) error { return workflow.Sleep(ctx, time.Second) }
	for _, file := range files {
		if err := replayer(temporal.Run).ReplayWorkflowHistoryFromJSONFile(hclog.NewNullLogger(), file); err != nil {
			t.Errorf("%s: %v", file, err)
		}
		if replayer(changed).ReplayWorkflowHistoryFromJSONFile(hclog.NewNullLogger(), file) == nil {
			t.Errorf("%s replays on another workflow too", file)
		}
	}
}

// recordHistories stores those of a run that has a decision, a pause, a continuation and a halt.
func recordHistories(t *testing.T) {
	t.Helper()
	p := shared.get(t).author(t, steps(`
approval "begin" {}
step "a" { agent = agent.reader }
step "b" { agent = agent.reader }
each "part" {
  items = ["c", "d", "e", "f", "g", "h", "i"]
  step "run" { run = "true" }
}
step "slow" {
  agent = agent.writer
  after = [step.a, step.b]
}`), `if mkdir $mark.overloaded 2>/dev/null; then echo '{"error": {"kind": "overloaded"}}'; exit; fi`+pausing)
	p.applies(3)
	p.does(0, "approve", "--detach", "--parallelism", "2")
	p.awaitsMark("paused.1")
	must(t, p.client.CancelWorkflow(t.Context(), "conductor/"+p.run, ""))
	histories := p.histories()
	p.does(0, "resume", "--detach")
	p.awaitsMark("paused.2")
	halted := p.client.GetWorkflow(t.Context(), "conductor/"+p.run, "").GetRunID()
	p.does(0, "cancel")
	equal(t, "the status", p.status().Status, machine.Ended)

	host, err := os.Hostname()
	must(t, errors.Join(err, os.MkdirAll("testdata/histories", 0o755)))
	for i, one := range append(histories, p.history(halted)) {
		data, err := temporalproto.CustomJSONMarshalOptions{}.Marshal(one)
		must(t, err)
		data = regexp.MustCompile(`([@"])`+regexp.QuoteMeta(host)+`([@:])`).ReplaceAll(data, []byte("${1}host$2"))
		says(t, string(data), "not "+p.root)
		must(t, os.WriteFile(fmt.Sprintf("testdata/histories/%s-%d.json", p.run, i+1), append(data, '\n'), 0o644))
	}
}
