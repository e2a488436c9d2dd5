//go:build unix

package main

import (
	"errors"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/conductor/conductor/runtime/machine"
	"github.com/conductor/conductor/runtime/report"
)

// gated has a step that goes on once $OUT/go is there, and then an approval.
func gated(t *testing.T) *user {
	t.Helper()
	u := newUser(t, map[string]string{"conductor.hcl": `
variable "token" {
  sensitive = true
  default   = ""
}
tier "only" { workflow = workflow.main }
workflow "main" {
  phase "build" {
    step "wait" {
      run = "echo $TOKEN; touch $OUT/began; until test -e $OUT/go; do sleep 0.02; done"
      env = { TOKEN = var.token }
    }
    approval "ship" { message = "Ship it?" }
    step "ship" {
      run = "printf %s \"$TOKEN\" | tr a-z A-Z >$OUT/shipped"
      env = { TOKEN = var.token }
    }
  }
}`})
	u.cancelAtEnd()
	return u
}

// cancelAtEnd keeps a detached run from outliving its test.
func (u *user) cancelAtEnd() { u.Cleanup(func() { u.try("conductor", "cancel") }) }

// awaitStop returns the status once no process holds the run.
func (u *user) awaitStop() *report.Status {
	u.Helper()
	_, lines := u.watcher("--json")
	return decode[liveEvent](u, awaitLine(u, lines, `"type":"status"`)).Status
}

func (u *user) holder(status *report.Status) int {
	u.Helper()
	first, _, _ := strings.Cut(readFile(u, status.Dir+"/lock"), "\n")
	pid, err := strconv.Atoi(first)
	must(u, err)
	return pid
}

func TestDetachedRunOutlivesItsTerminal(t *testing.T) {
	t.Parallel()
	const token = "open-sesame-1234"
	u := gated(t)
	term := u.inTerminal("apply", "--detach", "--var", "token="+token, "Ship it")
	term.await("Run this plan?")
	term.press("yes\n")
	term.await("goes on in the background")
	term.exits(0)
	must(t, term.device.Close())
	status := u.status()
	if status.Status != machine.Running {
		t.Fatalf("the run is %s", status.Status)
	}
	if shown := u.sh("ps eww -p " + strconv.Itoa(u.holder(status))); strings.Contains(shown, token) || !strings.Contains(shown, status.RunID) {
		t.Errorf("the background process is %s", shown)
	}
	contains(t, u.conductor(1, "resume", "--detach").stderr, "is already running")
	u.sh(`touch "$OUT/go"`)
	if status = u.awaitStop(); status.Status != machine.Waiting {
		t.Fatalf("the run is %s", status.Status)
	}
	contains(t, readFile(t, status.Dir+"/output.log"), "step.wait done") // the summary comes after the run is let go

	contains(t, u.conductor(1, "answer", "--detach", "No").stderr, "waiting to be answered")
	if id := u.conductor(0, "approve", "--detach", "--var", "token="+token).stdout; id != status.RunID+"\n" {
		t.Errorf("it printed %q", id)
	}
	if status = u.awaitStop(); status.Status != machine.Done || readFile(t, u.out+"/shipped") != strings.ToUpper(token) {
		t.Errorf("the run is %s", status.Status)
	}
	u.expect(1, "sh", "-c", `grep -r `+token+` "$HOME" "$TMPDIR"`)
}

func TestDetachRefusesInTheForeground(t *testing.T) {
	t.Parallel()
	u := gated(t)
	contains(t, u.conductor(1, "apply", "--detach", "Ship it").stderr, "was not confirmed")
	contains(t, u.conductor(1, "background").stderr, "only for conductor itself")
	contains(t, u.conductor(0, "runs").stdout, "no runs")
}

func TestDetachedRunKeepsNoneOfTheShellsFiles(t *testing.T) {
	t.Parallel()
	u := gated(t)
	reading, writing, err := os.Pipe()
	must(t, err)
	defer reading.Close() //nolint:errcheck // it is only read
	cmd := u.command("conductor", "apply", "--detach", "--auto-approve", "Ship it")
	cmd.ExtraFiles = slices.Repeat([]*os.File{writing}, 7)
	must(t, errors.Join(cmd.Run(), writing.Close(), reading.SetReadDeadline(time.Now().Add(patience))))
	if _, err := io.ReadAll(reading); err != nil {
		t.Errorf("the pipe is still open: %v", err)
	}
}

func TestCancelStopsADetachedRun(t *testing.T) {
	t.Parallel()
	u := gated(t)
	started := decode[report.Status](t, u.conductor(0, "apply", "--detach", "--auto-approve", "--json", "Ship it").stdout)
	must(t, awaitFile(u.out+"/began"))
	u.conductor(0, "cancel")
	if status := u.status(); started.Status != machine.Running || status.Status != machine.Ended {
		t.Errorf("the run was %s, and is %s", started.Status, status.Status)
	}
	contains(t, readFile(t, started.Dir+"/output.log"), "step.wait was interrupted")
}

// The lock is probed as status does it, as fast as can be, from the question until the step runs.
func TestARunIsHeldThroughItsHandover(t *testing.T) {
	t.Parallel()
	u := gated(t)
	term := u.inTerminal("apply", "--detach", "Ship it")
	term.await("Run this plan?")
	lock, err := os.Open(u.sh(`ls "$HOME"/.local/state/conductor/projects/*/runs/*/lock`))
	must(t, err)
	defer lock.Close() //nolint:errcheck // it is only locked
	term.press("yes\n")
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); {
		if syscall.Flock(int(lock.Fd()), syscall.LOCK_SH|syscall.LOCK_NB) == nil {
			t.Fatal("the run was free")
		} else if _, err := os.Stat(u.out + "/began"); err == nil {
			term.exits(0)
			return
		}
	}
	t.Fatal("the step never began")
}

func TestStatusShowsWhatStoppedADetachedRun(t *testing.T) {
	t.Parallel()
	u := gated(t)
	dir := decode[report.Status](t, u.conductor(0, "apply", "--detach", "--auto-approve", "--json", "Ship it").stdout).Dir
	must(t, awaitFile(dir+"/conductor-state.json"))
	u.sh(`cd ` + dir + `; until mkdir conductor-state.json; do rm conductor-state.json; done; touch conductor-state.json/x "$OUT/go"`)
	contains(t, u.awaitStop().StoppedBy, "conductor-state.json")
	u.sh("rm -r " + dir + "/conductor-state.json")
	contains(t, u.conductor(1, "answer", "No").stderr, "waiting to be answered")
	contains(t, u.conductor(1, "reset").stderr, "nothing was removed")
	contains(t, u.conductor(1, "status", "--watch").stdout, "It stopped on an error: ")
	u.conductor(3, "resume")
	if stopped := u.status().StoppedBy; stopped != "" {
		t.Errorf("it still says %q", stopped)
	}
}

func TestKilledDetachedRunGoesOnWithEdits(t *testing.T) {
	t.Parallel()
	u := gated(t)
	u.conductor(0, "apply", "--detach", "--auto-approve", "Ship it")
	must(t, awaitFile(u.out+"/began"))
	must(t, syscall.Kill(u.holder(u.status()), syscall.SIGKILL))
	contains(t, u.conductor(130, "status", "--watch").stdout, "is interrupted", "/output.log")

	u.sh(`touch "$OUT/go"`)
	u.conductor(0, "resume", "--detach")
	status := u.awaitStop()
	u.sh("echo mine >" + status.Worktree + "/in-worktree")
	u.sh("git switch -q " + status.Branch + " && echo mine >on-branch && git add -A && git commit -qm Mine && git switch -q main")
	contains(t, u.conductor(0, "rerun", "wait", "--detach").stderr, "Your edits are now part of the run")
	u.awaitStop()
	u.conductor(0, "approve", "--detach")
	u.conductor(0, "status", "--watch")
	contains(t, u.sh("git ls-tree --name-only "+status.Branch), "in-worktree", "on-branch")
}
