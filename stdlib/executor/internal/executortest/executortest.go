// Package executortest sets up calls for the tests of executors.
package executortest

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/gocty"

	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/process"
	"github.com/conductor/conductor/runtime/process/processtest"
	"github.com/conductor/conductor/stdlib/executor/internal/program"
)

// New makes an executor from the given settings.
func New(t *testing.T, kind runtime.ExecutorKind, policyDir string, given map[string]any) (runtime.Executor, error) {
	t.Helper()
	return kind.New(t.Context(), Settings(t, kind, given), policyDir)
}

// Settings returns settings in the form that the compiler gives them: each of
// its declared type, and null where it is left out.
func Settings(t *testing.T, kind runtime.ExecutorKind, given map[string]any) cty.Value {
	t.Helper()
	settings := map[string]cty.Value{}
	for _, attr := range kind.Schema.Settings {
		value, err := gocty.ToCtyValue(given[attr.Name], attr.Type.Value)
		if err != nil {
			t.Fatalf("setting %s: %v", attr.Name, err)
		}
		settings[attr.Name] = value
	}
	return cty.ObjectVal(settings)
}

// Handling says what the engine does about the error of a call.
type Handling string

// The ways of handling an error.
const (
	Accept  Handling = "accept the answer"
	Retry   Handling = "retry"
	BackOff Handling = "back off"
	Pause   Handling = "pause"
	Ask     Handling = "ask a person"
)

// HandlingOf classifies the error of a call, and gives a usage limit's reset time.
func HandlingOf(err error) (Handling, time.Time) {
	if limit, ok := errors.AsType[*runtime.UsageLimitError](err); ok {
		return Pause, limit.ResetsAt
	}
	if _, ok := errors.AsType[*runtime.OverloadedError](err); ok {
		return BackOff, time.Time{}
	}
	if _, ok := errors.AsType[*runtime.NeedsPersonError](err); ok {
		return Ask, time.Time{}
	}
	if err != nil {
		return Retry, time.Time{}
	}
	return Accept, time.Time{}
}

// Request returns a first call of step.build in an empty worktree. Its Log is a
// fmt.Stringer, and its programs are killed when the test ends.
func Request(t *testing.T) runtime.Request {
	t.Helper()
	site := process.Site{
		Dir:   t.TempDir(),
		Env:   []string{"PATH=" + os.Getenv("PATH")},
		Owner: "test-" + rand.Text(),
	}
	t.Cleanup(func() {
		if err := process.Sweep(site.Owner); err != nil {
			t.Error(err)
		}
	})
	log := &process.Tail{Limit: 1 << 20}
	return runtime.Request{
		Node: "step.build", Agent: "builder", Attempt: 1, Turn: 1,
		Prompt: "Build it.",
		Schema: json.RawMessage(`{"type":"object","properties":{"summary":{"type":"string"}},"required":["summary"]}`),
		Site:   site,
		Log:    log, ErrorLog: log,
	}
}

// WriteFiles writes files beneath dir. Those that start with "#!" are executable.
func WriteFiles(t *testing.T, dir string, files map[string]string) {
	t.Helper()
	for name, content := range files {
		path, mode := filepath.Join(dir, name), os.FileMode(0o644)
		if strings.HasPrefix(content, "#!") {
			mode = 0o755
		}
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), mode); err != nil {
			t.Fatal(err)
		}
	}
}

// ReadFile returns the content of a file that must exist.
func ReadFile(t *testing.T, dir, name string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(dir, name))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// WantAbsent fails the test if a file exists.
func WantAbsent(t *testing.T, dir, name string) {
	t.Helper()
	if _, err := os.Lstat(filepath.Join(dir, name)); err == nil {
		t.Errorf("%s exists, and should not", name)
	}
}

// WantText fails the test unless the text of got holds every part.
func WantText(t *testing.T, got any, parts ...string) {
	t.Helper()
	text := fmt.Sprint(got)
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}

// WantEnded fails the test if the process whose id is in a file still runs.
func WantEnded(t *testing.T, dir, pidFile string) {
	t.Helper()
	pid, err := strconv.Atoi(strings.TrimSpace(ReadFile(t, dir, pidFile)))
	if err != nil {
		t.Fatal(err)
	}
	if processtest.Running(t, pid) {
		t.Errorf("process %d is still running", pid)
	}
}

// GiveNoGrace has a program ended as soon as it is seen to have answered. The test cannot be parallel.
func GiveNoGrace(t *testing.T) {
	t.Helper()
	usual := program.Grace
	program.Grace = 0
	t.Cleanup(func() { program.Grace = usual })
}

// CancelOnFile returns a context that is cancelled once a file has content.
func CancelOnFile(t *testing.T, dir, name string) context.Context {
	t.Helper()
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		defer cancel()
		for ; ctx.Err() == nil; time.Sleep(10 * time.Millisecond) {
			if info, err := os.Stat(filepath.Join(dir, name)); err == nil && info.Size() > 0 {
				return
			}
		}
	}()
	return ctx
}
