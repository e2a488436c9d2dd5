package activity_test

import (
	"os"
	"strings"
	"testing"
	"time"

	"github.com/conductor/conductor/compiler"
	"github.com/conductor/conductor/runtime/activity"
	"github.com/conductor/conductor/runtime/machine"
	"github.com/conductor/conductor/runtime/store"
	"github.com/conductor/conductor/runtime/worker"
)

func TestLatest(t *testing.T) {
	runs := store.New(t.TempDir(), "/project", nil)
	if err := os.MkdirAll(runs.LogDir("run"), 0o700); err != nil {
		t.Fatal(err)
	}
	root := runs.WorktreeRoot("run")
	for attempt, c := range []struct {
		work      machine.Work
		log, want string
	}{
		{machine.CallAgent, "", ""},
		{machine.CallAgent, "> Read a.go\n> Bash go test\n  ok\nNow I will\nfinish.\n", "Bash go test"},
		{machine.CallJudge, "Reading\r\n```\r\n{\"verdict\": \"pass\"}\r\n", "Reading"},
		{machine.CallAgent, "> jest\n" + strings.Repeat("passed\n", 40), "passed"},
		{machine.CallAgent, "> Bash cd " + root + "/run-0 && diff " + root + "/run-0/a/b.go '" + root + ".api/run.api-1/c'\n", "Bash cd . && diff a/b.go 'c'"},
		{machine.RunChecks, "── check tests\n" + strings.Repeat("{\"Action\":\"run\"}\n", 40), "check tests"},
		{machine.RunCommand, "> app@1 test\n10%\r\t20%\tdone\r\n\n---\n", "20% done"},
		{machine.RunCommand, strings.Repeat("x", 1<<20) + "\nlast\n", "last"},
		{machine.RunCommand, strings.Repeat("x", 1<<20) + "\n", strings.Repeat("x", 299) + "…"},
	} {
		node := &machine.Node{Node: &compiler.Node{ID: "step.a"}, Work: c.work, Attempts: attempt, Since: time.Now().Add(-time.Hour)}
		if c.log != "" {
			if err := os.WriteFile(worker.LogPath(runs.LogDir("run"), node.ID, attempt), []byte(c.log), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		if got := activity.Latest(runs, "run", node); got.Text != c.want || got.At.After(node.Since) != (c.log != "") {
			t.Errorf("in %.80q it found %+v, want %q", c.log, got, c.want)
		}
	}
}
