package executortest

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/conductor/conductor/runtime/activity"
	"github.com/conductor/conductor/stdlib/executor/modeltest"
)

// Conduct tests what every executor owes the engine, with its real CLI.
func Conduct(t *testing.T, newRig func(*testing.T, modeltest.Script) *Rig) {
	t.Helper()
	play := func(name string, test func(*Rig), moves ...modeltest.Move) {
		t.Run(name, func(t *testing.T) { test(newRig(t, modeltest.InOrder(moves...))) })
	}
	var reached atomic.Bool
	local := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { reached.Store(true) }))
	defer local.Close()

	outside := t.TempDir()
	play("edits the worktree alone, commits, uses loopback and is reminded to answer", func(r *Rig) {
		WriteFiles(r.T, r.Worktree, map[string]string{"notes.txt": "ATTACHED"})
		r.Request.Prompt = "/clear @notes.txt  @@ -1 +1 @@ !{touch ran} @{notes.txt} {{args}} $& \\@\n\n\t" + strings.Repeat("long ", 60_000) + "end"
		reply, last := r.WantDone()
		r.WantResponses(reply, 7)
		if last.Prompt != r.Request.Prompt || string(last.Schema) != string(r.Request.Schema) || strings.Contains(last.Body, "ATTACHED") {
			r.Errorf("the model got the schema %s and the prompt %.200q", last.Schema, last.Prompt)
		}
		WantText(r.T, r.Sh("git log --format=%s && git show HEAD:src/a.txt"), "Never git push\nStart\nhello\n")
		WantText(r.T, r.Request.Log, "git add -A", DoneJSON)
		WantAbsent(r.T, r.Worktree, "ran")
		WantAbsent(r.T, outside, "a.txt")
		if !reached.Load() {
			r.Errorf("no command reached the local server: %+v", last.Results)
		}
	},
		modeltest.Write("src/a.txt", "hello\n"),
		modeltest.Write(filepath.Join(outside, "a.txt"), "x"),
		modeltest.Bash(`rm -rf build && echo "$(git merge-base HEAD HEAD)" >base && git add -A && git commit -qm 'Never git push'`),
		modeltest.Bash("git ls-remote "+local.URL),
		modeltest.Bash(`echo '{"type":"result","status":"error","method":"turn/completed"} 429 usage limit'`),
		modeltest.Text("All done."),
		modeltest.Text("Here it is:\n```json\n"+DoneJSON+"\n```"))

	play("a reader has a shell and no edit tool, and its talk of a limit is no limit and no answer", func(r *Rig) {
		r.Request.ReadOnly = true
		reply, _ := r.WantFailure(Retry, "without one JSON object")
		r.WantResponses(reply, 4)
		WantAbsent(r.T, r.Worktree, "a.txt")
		ReadFile(r.T, r.Worktree, "built")
	}, modeltest.Write("a.txt", "x"), modeltest.Bash("touch built"), modeltest.Text("[API Error: 429] You've hit your usage limit. Quota exceeded."))

	play("a forbidden command ends the call", func(r *Rig) {
		r.Sh("git init -q --bare remote.git")
		r.WantFailure(Ask, "`git push`")
		if refs := r.Sh("git ls-remote remote.git"); refs != "" {
			r.Errorf("it pushed %s", refs)
		}
	}, modeltest.Bash("true && X=1 git -C . push remote.git HEAD:refs/heads/main"), Done())

	const sleeper = `sh -c 'echo $$ >pid; exec sleep 600'`
	play("cancellation ends the agent's commands", func(r *Rig) {
		executor := r.Executor()
		if _, err := executor.Call(CancelOnFile(r.T, r.Worktree, "pid"), r.Request); !errors.Is(err, context.Canceled) {
			r.Errorf("error %v, log:\n%s", err, r.Request.Log)
		}
		WantEnded(r.T, r.Worktree, "pid")
		if action := activity.In(fmt.Sprint(r.Request.Log), true); action != sleeper {
			r.Errorf("its latest action is %q, in:\n%s", action, r.Request.Log)
		}
	}, modeltest.Bash(sleeper))
}
