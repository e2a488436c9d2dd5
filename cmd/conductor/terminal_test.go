//go:build unix

package main

import (
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/creack/pty"

	"github.com/conductor/conductor/runtime/machine"
	"github.com/conductor/conductor/runtime/process"
)

// terminal is conductor running in a pseudo-terminal.
type terminal struct {
	*user
	cmd    *exec.Cmd
	device *os.File
	screen *process.Tail
}

// heedHangups lets the programs that tests start be hung up on. Under nohup they would
// inherit that it is ignored.
func heedHangups() {
	if signal.Ignored(syscall.SIGHUP) {
		signal.Notify(make(chan os.Signal, 1), syscall.SIGHUP)
	}
}

func (u *user) inTerminal(args ...string) *terminal {
	u.Helper()
	heedHangups()
	term := &terminal{user: u, cmd: u.command("conductor", args...), screen: &process.Tail{Limit: 1 << 20}}
	blocking, err := pty.StartWithSize(term.cmd, &pty.Winsize{Rows: 24, Cols: 100})
	must(u, err)
	// Closing the terminal must end a read that is under way, which needs a polled file.
	syscall.ForkLock.Lock()
	fd, err := syscall.Dup(int(blocking.Fd()))
	syscall.CloseOnExec(fd)
	syscall.ForkLock.Unlock()
	must(u, err)
	must(u, blocking.Close())
	must(u, syscall.SetNonblock(fd, true))
	term.device = os.NewFile(uintptr(fd), "terminal")
	go io.Copy(term.screen, term.device) //nolint:errcheck // it ends with an error when the terminal closes
	u.Cleanup(func() { _, _ = term.cmd.Process.Kill(), term.device.Close() })
	return term
}

func (t *terminal) await(text string) {
	t.Helper()
	for deadline := time.Now().Add(patience); !strings.Contains(t.screen.String(), text); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("%q never appeared in:\n%s", text, t.screen)
		}
	}
}

func (t *terminal) press(keys string) {
	t.Helper()
	_, err := t.device.WriteString(keys)
	must(t, err)
}

func (t *terminal) exits(code int) {
	t.Helper()
	if err := t.cmd.Wait(); t.cmd.ProcessState.ExitCode() != code {
		t.Fatalf("it ended with %v, want exit code %d\n%s", err, code, t.screen)
	}
}

func TestApprovalInATerminal(t *testing.T) {
	t.Parallel()
	u := newUser(t, threePhases)
	term := u.inTerminal("apply", "Ship it")
	term.await("Run this plan?")
	term.press("yes\n")
	term.await("Approve approval.go now?")
	term.press("\n")
	term.exits(3)
	contains(t, term.screen.String(), "conductor approve --run", "\x1b[1m")

	term = u.inTerminal("resume")
	term.await("Approve approval.go now?")
	term.press("y\n")
	term.exits(3)

	u.env = append(u.env, "NO_COLOR=1")
	term = u.inTerminal("resume")
	term.await("Approve approval.go now?")
	term.press("yes\n")
	term.await("is done")
	term.exits(0)
	if strings.Contains(term.screen.String(), "\x1b[1m") {
		t.Error("there is colour despite NO_COLOR")
	}
}

// stubborn has an agent that ignores SIGTERM, as does its grandchild, which is in a
// session of its own and keeps writing. A second agent in the worktree would see it.
func stubborn(t *testing.T, sandbox, timeout string) *user {
	t.Helper()
	require(t, "perl")
	return newUser(t, staged(map[string]string{
		"conductor.hcl": `
sandbox { enabled = ` + sandbox + ` }
workflow "main" {
  phase "build" {
    step "build" {
      agent   = agent.writer
      timeout = "` + timeout + `"
      retries = 0
    }
  }
}`,
		"agent.sh": `
if test "$CONDUCTOR_ATTEMPT" != 1; then sleep 0.2; test ! -e scribble && echo '{}'; exit; fi
trap '' TERM HUP
perl -MPOSIX -e 'setsid; exec "sh", "-c", q(while :; do echo x >>scribble; touch "$OUT/writing"; sleep 0.02; done)' >/dev/null 2>&1 &
trap 'sleep 1.5; touch "$OUT/outlived-grace"' TERM
while :; do sleep 0.05; done
`,
	}))
}

func TestNoProcessOutlivesItsStep(t *testing.T) {
	t.Parallel()
	for name, stop := range map[string]func(*terminal){
		"timeout": func(term *terminal) { term.exits(3) },
		"Ctrl-C": func(term *terminal) {
			term.await("$0.00 of $50.00 · 1 of")
			term.press("\x03")
			term.await("It is saved, and can go on")
			term.exits(130)
		},
		"Ctrl-C twice": func(term *terminal) {
			term.press("\x03")
			term.await("Press Ctrl-C again")
			term.press("\x03")
			term.exits(130)
			term.sh(`test ! -e "$OUT/outlived-grace"`)
		},
		"closed terminal": func(term *terminal) {
			must(term, term.device.Close())
			term.exits(130)
		},
		"kill": func(term *terminal) {
			must(term, term.cmd.Process.Kill())
			term.exits(-1)
		},
	} {
		for _, sandbox := range []string{"true", "false"} {
			t.Run(name+", sandbox "+sandbox, func(t *testing.T) {
				t.Parallel()
				u := stubborn(t, sandbox, map[bool]string{true: "2s", false: "1h"}[name == "timeout"])
				bystander := u.command("sleep", "600")
				must(t, bystander.Start())
				defer func() { _, _ = bystander.Process.Kill(), bystander.Wait() }()

				term := u.inTerminal("apply", "--auto-approve", "Build")
				writing := filepath.Join(u.out, "writing")
				must(t, awaitFile(writing))
				stop(term)
				if name != "kill" {
					u.sh("rm " + writing + "; sleep 0.2; test ! -e " + writing)
				}
				u.conductor(0, "resume")
				u.sh("rm -f " + writing + "; sleep 0.2; test ! -e " + writing)
				if status := u.status(); status.Status != machine.Done || len(status.SavedRefs) == 0 || u.sh("git show "+status.SavedRefs[0]+":scribble") == "" {
					t.Errorf("the run is %s, and saved %v", status.Status, status.SavedRefs)
				}
				contains(t, u.sh("ps -o state= -p "+strconv.Itoa(bystander.Process.Pid)), "S")
			})
		}
	}
}
