//go:build unix

package main

import (
	"bufio"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/conductor/conductor/runtime/machine"
	"github.com/conductor/conductor/runtime/report"
)

// talkative has an agent that prints $OUT/say, and works until $OUT/go.ATTEMPT is there.
// Its first work fails the gate.
func talkative(t *testing.T, say string) *user {
	t.Helper()
	u := newUser(t, staged(map[string]string{
		"conductor.hcl": `
gate "tests" {
  mode = { only = "blocking" }
  check "second" { run = "grep -q 2 work" }
}
workflow "main" {
  phase "design" {
    step "think" { run = "true" }
  }
  phase "build" {
    step "build" { agent = agent.writer }
    gate "tests" { fix = step.build }
  }
  phase "ship" {
    approval "ship" { message = "Ship it?" }
  }
}`,
		"agent.sh": `
cat "$OUT/say"
until test -e "$OUT/go.$CONDUCTOR_ATTEMPT"; do sleep 0.05; done
echo "$CONDUCTOR_ATTEMPT" >work
echo '{"cost_usd": 12.5}'
`,
	}))
	writeFiles(t, u.out, map[string]string{"say": say})
	u.cancelAtEnd()
	return u
}

// crowded has 300 steps that sleep, 100 gates to come, and one step that fails.
func crowded(t *testing.T) *user {
	t.Helper()
	var steps, gates, uses strings.Builder
	for i := range 300 {
		fmt.Fprintf(&steps, "step \"part_%d\" { run = \"echo 部品 %[1]d を作っています、少々お待ちください、まだまだ続きますのでよろしく; exec sleep 600\" }\n", i)
	}
	for i := range 100 {
		fmt.Fprintf(&gates, "gate \"g%d\" {\nmode = { only = \"blocking\" }\ncheck \"c\" { run = \"true\" }\n}\n", i)
		fmt.Fprintf(&uses, "gate \"g%d\" {}\n", i)
	}
	u := newUser(t, map[string]string{"conductor.hcl": gates.String() + `
tier "only" { workflow = workflow.main }
workflow "main" {
  phase "build" {
    step "broken" {
      run     = "false"
      retries = 0
    }
` + steps.String() + "}\nphase \"check\" {\n" + uses.String() + "}\n}"})
	u.cancelAtEnd()
	return u
}

// boardOf returns the rows from the last title down.
func boardOf(screen string) []string {
	return strings.Split(strings.TrimSpace(screen[max(0, strings.LastIndex(screen, "\n──")):]), "\n")
}

func (p *pane) hasNoBoard() {
	p.Helper()
	if history := p.history(); strings.Contains(history, "── ") || strings.Contains(history, "Phases  ") {
		p.Errorf("a board was left behind:\n%s", history)
	}
}

func TestLiveViewOfARun(t *testing.T) {
	t.Parallel()
	u := talkative(t, "> Bash go test ./...\n  ok\n")
	p := u.inPane(80, 24)
	p.enter(`conductor apply --auto-approve 'Make it so'; echo "exit $?"`)
	p.await("── Make it so ──", "Phases  ✓ design  ▸ build 0/2  · ship", "Gates   · tests", "$0.00 of $50.00 · 1 of", "s  writer\n  └ Bash go test ./...")
	title := boardOf(p.screen())[0]
	p.awaitThat("the time going by", func(screen string) bool { return boardOf(screen)[0] != title })
	u.sh(`touch "$OUT/go.1"`)
	p.await("Gates   ✗ tests fix 1 of 3", "━━━╌╌╌╌╌╌╌ $12.50 of $50.00 · 2 of", "fixes: writer\n  └ Bash")
	p.enter("") // a key must not leave a part of the board behind
	p.tmux("send-keys", "C-c")
	p.await("exit 130")
	p.hasNoBoard()
	contains(t, p.history(), "It is saved, and can go on", "gate.tests failed · fix cycle 1 of 3", "Saving the run and stopping. Press Ctrl-C again to stop at once.\n")
}

func TestLiveViewFitsAnyTerminal(t *testing.T) {
	t.Parallel()
	u := crowded(t)
	u.conductor(0, "apply", "--detach", "--auto-approve", "--parallelism", "20", "全部の部品を作る 👩‍🚀 "+strings.Repeat("長い題名", 20))
	p := u.inPane(80, 24)
	p.enter("conductor status --watch")
	p.await("▸ step.part_0 ", "部品 0 を", "10 more running", "? step.broken failed, and has no retries left", "? build 0/301", "Gates   · 100 to come")
	title := regexp.MustCompile(`^──.*… ─+ .*0/401 .*0:\d\d:\d\d$`)
	for _, size := range []struct{ columns, rows, board int }{{61, 24, 16}, {132, 30, 20}, {40, 12, 8}, {80, 5, 4}, {20, 30, 20}, {80, 3, 2}, {80, 24, 16}} {
		p.resize(size.columns, size.rows)
		p.awaitThat(fmt.Sprintf("a board that fits %+v", size), func(screen string) bool {
			board := boardOf(screen)
			return len(board) == size.board && strings.HasPrefix(board[len(board)-1], "? step.broken") && strings.HasSuffix(board[len(board)-2], " running") &&
				strings.Count(screen, "? step.broken") == 1 && (size.rows < 5 || title.MatchString(board[0]))
		})
	}
}

func TestCtrlCEndsOnlyTheWatcher(t *testing.T) {
	t.Parallel()
	u := talkative(t, "Thinking\n")
	u.conductor(0, "apply", "--detach", "--auto-approve", "Make it so")
	p := u.inPane(80, 24)
	modes := func() string { return p.tmux("display", "-p", "#{cursor_flag} #{wrap_flag} #{alternate_on}") }
	before := modes()
	p.enter(`stty -g >"$OUT/before"; conductor status --watch; code=$?; stty -g >"$OUT/after"; echo "exit $code"`)
	p.await("step.think done", "└ Thinking")
	p.resize(50, 20)
	p.awaitThat("a narrow board", func(screen string) bool { return strings.Contains(boardOf(screen)[0], "─ 1/4 0:") })
	p.tmux("send-keys", "C-c")
	p.await("The run goes on", "exit 130")
	p.hasNoBoard()
	u.sh(`cmp "$OUT/before" "$OUT/after"`)
	if after, status := modes(), u.status().Status; after != before || status != machine.Running {
		t.Errorf("the run is %s, and the terminal's modes went from %s to %s", status, before, after)
	}

	p.resize(80, 40)
	p.enter(`clear; conductor status --watch; echo "exit $?"`)
	p.await("└ Thinking")
	u.sh(`touch "$OUT/go.1" "$OUT/go.2"`)
	p.await("approval.ship waits for your approval", "conductor approve --run", "exit 3")
	p.hasNoBoard()
}

func TestCtrlZLeavesTheTerminalToTheShell(t *testing.T) {
	t.Parallel()
	u := talkative(t, "Thinking\n")
	p := u.inPane(80, 40)
	p.enter("conductor apply --auto-approve 'Make it so'")
	p.await("└ Thinking")
	p.tmux("send-keys", "C-z")
	p.await("Stopped")
	p.hasNoBoard()

	p.enter("bg")
	u.sh(`touch "$OUT/go.1"`)
	p.await("step.build fixes")
	p.hasNoBoard()
	p.enter("fg")
	p.await("✗ tests fix 1 of 3", "└ Thinking")

	u.sh(`touch "$OUT/go.2"`)
	p.await("Approve approval.ship now?")
	p.tmux("send-keys", "C-z")
	p.awaitThat("it stopped at the question too", func(screen string) bool {
		_, after, _ := strings.Cut(screen, "Approve approval.ship now?")
		return strings.Contains(after, "Stopped")
	})
	p.enter("conductor runs")
	p.await("Make it so\n  needs you at approval.ship")
}

func TestASecondSignalLeavesNoBoard(t *testing.T) {
	t.Parallel()
	u := newUser(t, staged(map[string]string{
		"conductor.hcl": "workflow \"main\" {\nphase \"build\" {\nstep \"build\" { agent = agent.writer }\n}\n}",
		"agent.sh":      "trap '' TERM; echo Deaf; sleep 600",
	}))
	u.cancelAtEnd()
	p := u.inPane(80, 40)
	p.enter(`conductor apply --auto-approve Listen; echo "exit $?"`)
	p.await("└ Deaf")
	driver := u.holder(u.status())
	p.tmux("send-keys", "C-c")
	p.awaitThat("a board after the notice", func(screen string) bool {
		_, after, _ := strings.Cut(screen, "Saving the run")
		return strings.Contains(after, "└ Deaf") || strings.Contains(screen, "exit 130")
	})
	_ = syscall.Kill(driver, syscall.SIGTERM) // on a slow machine the agent's grace is over, and it has ended
	p.await("exit 130")
	if _, after, _ := strings.Cut(p.screen(), "exit 130"); strings.Trim(after, "$# \n") != "" {
		t.Errorf("the prompt is followed by %q", after)
	}
}

func TestWatchersOfALongPast(t *testing.T) {
	t.Parallel()
	var steps strings.Builder
	for i := range 200 {
		fmt.Fprintf(&steps, "step \"s%d\" { run = \"true\" }\n", i)
	}
	u := newUser(t, map[string]string{"conductor.hcl": "tier \"only\" { workflow = workflow.main }\nworkflow \"main\" {\nphase \"all\" {\n" + steps.String() + "}\n}"})
	u.conductor(0, "apply", "--auto-approve", "Many")
	story, _, _ := strings.Cut(u.conductor(0, "status", "--watch").stdout, "\n\n")
	lines := strings.Split(story, "\n")
	p := u.inPane(120, 24)
	p.enter(`conductor status --watch; echo "exit $?"`)
	p.await("exit 0")
	dropped := len(lines) - 200
	contains(t, p.history(), fmt.Sprintf("\n… %d earlier lines, which conductor logs shows\n%s\n", dropped, strings.Join(lines[dropped:], "\n")))

	stuck := u.command("conductor", "status", "--watch", "--json") // its events are more than a pipe holds
	out, err := stuck.StdoutPipe()
	must(t, errors.Join(err, stuck.Start()))
	_, err = out.Read(make([]byte, 1))
	must(t, err)
	ended := make(chan error, 1)
	go func() { ended <- stuck.Wait() }()
	for deadline := time.Now().Add(patience); len(ended) == 0; time.Sleep(50 * time.Millisecond) {
		if _ = stuck.Process.Signal(syscall.SIGTERM); time.Now().After(deadline) {
			t.Fatal("no signal ends a watcher that nobody reads:", stuck.Process.Kill())
		}
	}
}

func TestAKilledCallHasNoExactCost(t *testing.T) {
	t.Parallel()
	u := talkative(t, "")
	u.conductor(0, "apply", "--detach", "--auto-approve", "Make it so")
	u.sh(`touch "$OUT/go.1"`)
	must(t, awaitFile(u.out+"/step.build.2"))
	must(t, syscall.Kill(u.holder(u.status()), syscall.SIGKILL))
	u.awaitStop()
	for range 2 { // by a replay, and from the summary
		contains(t, u.conductor(0, "runs").stdout, "interrupted", "$12.50+")
	}
}

func TestLiveViewKeepsTextAsText(t *testing.T) {
	t.Parallel()
	const hostile, spelt = "\x1b]2;owned\a\x1b[2J\u009b1m\u202eab\b", `\x1b]2;owned\a\x1b[2J\u009b1m\u202eab\b`
	const token = "open-sesame-1234"
	u := talkative(t, "> Say "+hostile+"\xff "+token+"\n")
	u.env = append(u.env, "API_TOKEN="+token)
	writeFiles(t, u.out, map[string]string{"task": "Do " + hostile})
	p := u.inPane(80, 24)
	p.enter(`conductor apply --auto-approve --task-file "$OUT/task"`)
	p.await("── Do "+spelt, "└ Say "+spelt+"\ufffd [redacted]", "step.think done")
	if title := p.tmux("display", "-p", "#{pane_title}"); strings.Contains(title, "owned") {
		t.Errorf("the terminal's title is %q", title)
	}
	for _, flags := range []string{"", "--json"} {
		watcher, lines := u.watcher(strings.Fields(flags)...)
		if line := awaitLine(t, lines, "Say"); strings.ContainsAny(line, "\x1b\a\b\u009b\u202e") || strings.Contains(line, token) {
			t.Errorf("status --watch %s printed %q", flags, line)
		}
		watcher.stop()
	}
}

type watcher struct {
	stop func()
	// exitCode is for once all its lines are read.
	exitCode func() int
}

// watcher starts `status --watch` into a pipe.
func (u *user) watcher(flags ...string) (watcher, *bufio.Scanner) {
	u.Helper()
	cmd := u.command("conductor", append([]string{"status", "--watch"}, flags...)...)
	out, err := cmd.StdoutPipe()
	must(u, err)
	must(u, cmd.Start())
	stop := func() { _ = cmd.Process.Kill() }
	timer := time.AfterFunc(2*patience, stop)
	u.Cleanup(func() { _, _, _ = timer.Stop(), cmd.Process.Kill(), cmd.Wait() })
	return watcher{stop, func() int {
		_ = cmd.Wait()
		return cmd.ProcessState.ExitCode()
	}}, bufio.NewScanner(out)
}

func awaitLine(tb testing.TB, lines *bufio.Scanner, part string) string {
	tb.Helper()
	for lines.Scan() {
		if strings.Contains(lines.Text(), part) {
			return lines.Text()
		}
	}
	tb.Fatalf("no line had %q", part)
	return ""
}

type liveEvent struct {
	Type, Node, Text string
	Status           *report.Status
}

func TestWatchingThroughAPipe(t *testing.T) {
	t.Parallel()
	u := talkative(t, "> Read a.go\n")
	u.conductor(0, "apply", "--detach", "--auto-approve", "Make it so")
	watcher, lines := u.watcher("--json")
	if event := decode[liveEvent](t, awaitLine(t, lines, `"text":"Read a.go"`)); event.Type != "activity" || event.Node != "step.build" {
		t.Errorf("the activity is %+v", event)
	}
	u.sh(`touch "$OUT/go.1" "$OUT/go.2"`)
	awaitLine(t, lines, `"fix_cycle"`)
	last := decode[liveEvent](t, awaitLine(t, lines, `"type":"status"`))
	if more, code := lines.Scan(), watcher.exitCode(); more || code != 3 || last.Status.Status != machine.Waiting {
		t.Errorf("it exited %d after %+v", code, last)
	}

	approved := u.conductor(0, "approve", "--json")
	if status := decode[report.Status](t, approved.stdout); status.Status != machine.Done {
		t.Errorf("the run is %s", status.Status)
	}
	audit := u.conductor(0, "audit", "--json").stdout
	if approved.stderr == "" || !strings.HasSuffix(audit, approved.stderr) {
		t.Errorf("the events of approve are not the end of the audit log:\n%s", approved.stderr)
	}
	if rest, ok := strings.CutPrefix(u.conductor(0, "status", "--watch", "--json").stdout, audit); !ok || decode[liveEvent](t, rest).Type != "status" {
		t.Errorf("the events of a finished run end with:\n%s", rest)
	}
	plain := u.conductor(0, "status", "--watch").stdout
	if contains(t, plain, "gate.tests failed · fix cycle 1 of 3", "approved by", "is done"); strings.ContainsAny(plain, "\x1b\r") {
		t.Errorf("a pipe got %q", plain)
	}
}

func TestWatcherOfACancelledRun(t *testing.T) {
	t.Parallel()
	u := talkative(t, "")
	contains(t, u.conductor(1, "status", "--watch").stderr, "no runs")
	u.conductor(0, "apply", "--detach", "--auto-approve", "Make it so")
	watcher, lines := u.watcher()
	awaitLine(t, lines, "step.build starts")
	u.conductor(0, "cancel")
	awaitLine(t, lines, "step.build was interrupted")
	if code := watcher.exitCode(); code != 130 {
		t.Errorf("it exited %d", code)
	}
}

func TestLiveViewOfAFanOut(t *testing.T) {
	t.Parallel()
	u := newUser(t, staged(map[string]string{"conductor.hcl": `
artifact "items" { type = list(object({ key = string })) }
agent "lister" { produces = [artifact.items] }
workflow "main" {
  phase "plan" {
    step "list" { agent = agent.lister }
  }
  phase "build" {
    each "task" {
      items = step.list.items
      key   = each.value.key
      step "work" { agent = agent.reader }
    }
  }
}`, "agent.sh": `
case $CONDUCTOR_NODE in
step.list) echo '{"outputs": {"items": [{"key": "api"}, {"key": "web"}, {"key": "a-key-that-is-much-too-long-to-show"}]}}' ;;
*api*) echo '{}' ;;
*web*) echo '{"question": "Which colour?"}' ;;
*) sleep 600 ;;
esac
`}))
	u.cancelAtEnd()
	p := u.inPane(80, 24)
	p.enter("conductor apply --auto-approve Build")
	p.await("Items   ✓ api  ? web 0/1  ▸ a-key-that-is-much-too-long-to-show 0/1", "2/4 done", "too-long-to-show].step.work  ",
		"? each.task[web].step.work has a question: Which colour?")
}
