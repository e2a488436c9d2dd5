//go:build unix

package toolguard_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/conductor/conductor/cmd/internal/toolguard"
	"github.com/conductor/conductor/runtime/machine"
	"github.com/conductor/conductor/runtime/report"
	"github.com/conductor/conductor/runtime/store"
)

const setUp = `git init -q -b main "$OTHER" && git init -q -b main && mkdir sub && touch README.md
git config alias.pf 'push --force' && git config alias.again pf && git config alias.shell-pf '!f() { git push -f "$@"; }; f' && git config alias.st status
git config branch.topic.merge refs/heads/main
printf '#!/usr/bin/env bash\r\nset -e\r\ngit push --force origin topic\r\n' >force.sh
echo 'git "$@"' >with-arguments.sh
echo './loops.sh; ./loops.sh; ./loops.sh; ./loops.sh' >loops.sh
printf '#!/usr/bin/python3\n"""\n"\ngit push -f\n"\n"""\n' >mentions.py
echo '{"event":"APPROVE"}' >approve.json
ln -s "$RECORDS/conductor-state.json" link-to-state`

// newJudge makes a repository with a run that waits. The commands that it is asked
// about are only read, and never run.
func newJudge(tb testing.TB) func(command string) *toolguard.Reply {
	tb.Helper()
	const id = "20260101-000000-abcd"
	root, err := filepath.EvalSymlinks(tb.TempDir())
	must(tb, err)
	dir, home := root+"/repo", root+"/state"
	run := report.Status{RunID: id, Status: machine.Waiting, Base: "main", Branch: "conductor/" + id + "/task", Dir: store.New(home, dir+"/.git", nil).Dir(id)}
	for name, value := range map[string]string{"HOME": root, "XDG_CONFIG_HOME": root, "GIT_CONFIG_NOSYSTEM": "1", "OTHER": root + "/other", "RECORDS": run.Dir, "BRANCH": run.Branch} {
		tb.Setenv(name, value)
	}
	data, err := json.Marshal(run)
	must(tb, err)
	must(tb, os.MkdirAll(run.Dir, 0o700))
	must(tb, os.WriteFile(filepath.Join(run.Dir, store.StateFile), data, 0o600))
	must(tb, exec.Command("sh", "-ec", `mkdir "$0"; cd "$0"; `+setUp, dir).Run())
	ctx := tb.Context()
	return func(command string) *toolguard.Reply {
		return (&toolguard.Guard{Home: home}).BeforeTool(ctx, toolguard.Event{Dir: dir, Tool: "Bash", Input: toolguard.Input{Command: command}})
	}
}

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func commandsIn(tb testing.TB, name string) (commands []string) {
	tb.Helper()
	data, err := os.ReadFile(name)
	must(tb, err)
	for line := range strings.Lines(string(data)) {
		if !strings.HasPrefix(line, "#") {
			commands = append(commands, strings.ReplaceAll(strings.TrimSpace(line), "⏎", "\n"))
		}
	}
	return commands
}

func TestDeniedCommands(t *testing.T) {
	judge := newJudge(t)
	for _, command := range commandsIn(t, "testdata/denied.txt") {
		if reply := judge(command); reply == nil || reply.Output.Decision != "deny" {
			t.Errorf("not denied: %s", command)
		}
	}
}

func TestLookAlikesPass(t *testing.T) {
	judge := newJudge(t)
	for _, command := range commandsIn(t, "testdata/allowed.txt") {
		if reply := judge(command); reply != nil {
			t.Errorf("%s\n%s", command, reply.Output.Reason)
		}
	}
}

// Each of these would take for ever, or all the memory, if it were followed to its end.
func TestWorkIsBounded(t *testing.T) {
	judge := newJudge(t)
	for _, script := range []string{
		"a=xx; " + strings.Repeat("a=$a$a; ", 200),
		strings.Repeat("for i in 1 2 3 4 5 6 7 8; do ", 40) + "true" + strings.Repeat("; done", 40),
		"echo x >f; " + strings.Repeat("cat f >>f; ", 200),
		"git config alias.x '!git x; git x; git x; git x'; git x",
		strings.Repeat("(", 100_000),
		strings.Repeat("true | ", 30_000) + "true",
		strings.Repeat("env ", 50_000),
	} {
		if judge(script) != nil || judge("git push -f\n"+script) == nil {
			t.Errorf("misjudged: %.60s", script)
		}
	}
}

// No text crashes the judge, hides a force push before it, or is denied as a quoted message.
func FuzzJudge(f *testing.F) {
	for _, name := range []string{"testdata/denied.txt", "testdata/allowed.txt"} {
		for _, command := range commandsIn(f, name) {
			f.Add(command)
		}
	}
	judge := newJudge(f)
	f.Fuzz(func(t *testing.T, text string) {
		judge(text)
		if judge("git push -f origin topic;\n:\n"+text) == nil {
			t.Error("the force push before it passed")
		}
		if reply := judge("git commit -m '" + strings.ReplaceAll(text, "'", `'\''`) + "'"); reply != nil {
			t.Errorf("as a message: %s", reply.Output.Reason)
		}
	})
}
