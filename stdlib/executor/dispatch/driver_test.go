package dispatch_test

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/zclconf/go-cty/cty"

	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/process"
	"github.com/conductor/conductor/stdlib/executor/dispatch"
)

// Whole runs through the real Claude Code are in cmd/conductor.

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// attach returns a driver, and the context that it interrupts.
func attach(t *testing.T, home string, patience time.Duration) (context.Context, dispatch.Desk, *dispatch.Driver) {
	t.Helper()
	desk, err := dispatch.DeskOf(home, "session")
	must(t, err)
	output, err := desk.Clear()
	must(t, err)
	must(t, os.WriteFile(output, nil, 0o600))
	plugin, err := filepath.Abs("../../../.claude-plugin/conductor")
	must(t, err)
	ctx, interrupt := context.WithCancel(t.Context())
	driver, err := dispatch.Attach(ctx, desk, dispatch.Session{Plugin: plugin, Patience: patience}, interrupt)
	must(t, err)
	t.Cleanup(func() { must(t, driver.Close()) })
	return ctx, desk, driver
}

// offer returns once the ticket has been taken or withdrawn.
func offer(ctx context.Context, driver *dispatch.Driver, env ...string) (runtime.Executor, error) {
	none := cty.NullVal(cty.String)
	settings := cty.ObjectVal(map[string]cty.Value{"command": cty.NullVal(cty.List(cty.String)), "model": none, "billing": none})
	executor, err := driver.Kind(func(string) dispatch.Folders { return dispatch.Folders{} }).New(ctx, settings, "")
	if err != nil {
		return nil, err
	}
	return executor.(runtime.Waiter).Wait(ctx, runtime.Request{Node: "step.read", ReadOnly: true, Log: io.Discard, Site: process.Site{Owner: "no-run/step.read", Env: env}})
}

func TestAnIdleSessionInterruptsItsRun(t *testing.T) {
	ctx, _, driver := attach(t, t.TempDir(), time.Millisecond)
	if reply := driver.Ask(ctx); reply != "" || ctx.Err() == nil {
		t.Errorf("the reply is %q, and the run's context %v", reply, ctx.Err())
	}
	ctx, _, driver = attach(t, t.TempDir(), time.Millisecond)
	if _, err := offer(ctx, driver); err == nil || ctx.Err() == nil {
		t.Errorf("the call ended with %v, and the run's context with %v", err, ctx.Err())
	}
}

func TestATicketHoldsNoValueOfTheEnvironment(t *testing.T) {
	t.Setenv("DATABASE_PASSWORD", "made-up-password")
	home := t.TempDir()
	ctx, desk, driver := attach(t, home, time.Hour)
	call, withdraw := context.WithCancel(ctx)
	ended := make(chan error)
	go func() {
		_, err := offer(call, driver, "DATABASE_PASSWORD=made-up-password")
		ended <- err
	}()
	board, err := desk.Next(ctx)
	must(t, err)
	id := board.Ready[0].Prompt
	ticket, err := os.ReadFile(filepath.Join(home, "sessions", "session", id, "ticket.json"))
	must(t, err)
	if !strings.Contains(string(ticket), "DATABASE_PASSWORD") || strings.Contains(string(ticket), "made-up-password") {
		t.Errorf("the ticket is %s", ticket)
	}
	withdraw()
	if <-ended == nil {
		t.Error("the call was not withdrawn")
	}
	if err := desk.Report(id); err == nil || !strings.Contains(err.Error(), "no open ticket") {
		t.Errorf("the report of a withdrawn ticket gave %v", err)
	}
}

func TestASessionsIDIsNoPath(t *testing.T) {
	for _, id := range []string{"", ".", "..", "../projects", "a/b", "/"} {
		if _, err := dispatch.DeskOf(t.TempDir(), id); err == nil {
			t.Errorf("%q was taken", id)
		}
	}
}
