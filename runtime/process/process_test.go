//go:build linux

package process_test

import (
	"bufio"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/conductor/conductor/runtime/process"
	"github.com/conductor/conductor/runtime/process/processtest"
)

// TestMain lets this program play the conductor that resumes a run.
func TestMain(m *testing.M) {
	if len(os.Args) != 3 || os.Args[1] != "sweep" {
		m.Run()
	} else if err := process.Sweep(os.Args[2]); err != nil {
		fmt.Println(err)
		os.Exit(1)
	}
}

// grandchild prints its id, then holds the output in a session of its own.
const grandchild = `mkfifo ready; setsid sh -c 'trap "" TERM; echo $$ > ready; exec sleep 60' & cat ready; `

func newSite(t *testing.T, owner string) process.Site {
	t.Helper()
	t.Cleanup(func() { _ = process.Sweep(owner) })
	return process.Site{Dir: t.TempDir(), Env: []string{"PATH=" + os.Getenv("PATH")}, Owner: owner}
}

// start runs a script, and returns once it has printed the id of a process.
func start(ctx context.Context, t *testing.T, site process.Site, script string) (pid int, done <-chan error) {
	t.Helper()
	r, w := io.Pipe()
	result := make(chan error, 1)
	go func() {
		result <- site.Run(ctx, process.Command{Argv: []string{"sh", "-c", script}, Stdout: w})
		_ = w.Close()
	}()
	line, _ := bufio.NewReader(r).ReadString('\n')
	pid, err := strconv.Atoi(strings.TrimSpace(line))
	if err != nil {
		t.Fatal(err)
	}
	return pid, result
}

func TestCancellationEndsAStubbornGrandchild(t *testing.T) {
	t.Parallel()
	ctx, cancel := context.WithCancelCause(t.Context())
	pid, done := start(ctx, t, newSite(t, rand.Text()), `trap "" TERM; `+grandchild+"wait")
	if !processtest.Running(t, pid) {
		t.Fatal("the grandchild never ran")
	}
	cause := errors.New("out of time")
	cancel(cause)
	if err := <-done; !errors.Is(err, cause) || processtest.Running(t, pid) {
		t.Errorf("Run = %v; grandchild running: %t", err, processtest.Running(t, pid))
	}
}

func TestCancelledProgramGetsItsGrace(t *testing.T) {
	t.Parallel()
	ctx, cancel := context.WithCancel(t.Context())
	site := newSite(t, rand.Text())
	_, done := start(ctx, t, site, `trap 'sleep 0.2; touch saved; exit' TERM; echo $$; while :; do sleep 0.1; done`)
	cancel()
	if err := <-done; !errors.Is(err, context.Canceled) {
		t.Errorf("Run = %v", err)
	}
	if _, err := os.Stat(site.Dir + "/saved"); err != nil {
		t.Error(err)
	}
}

func TestSweepFromAnotherProcessEndsOnlyItsOwn(t *testing.T) {
	t.Parallel()
	run := rand.Text()
	own, done := start(t.Context(), t, newSite(t, run+"/step"), grandchild+"wait")
	similar, _ := start(t.Context(), t, newSite(t, run+"2/step"), grandchild+"wait")
	mentioning := newSite(t, rand.Text())
	mentioning.Env = append(mentioning.Env, "NOTE=CONDUCTOR_OWNER="+run+"/step/")
	unrelated, _ := start(t.Context(), t, mentioning, grandchild+"wait")

	if output, err := exec.Command(os.Args[0], "sweep", run).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	if processtest.Running(t, own) || !processtest.Running(t, similar) || !processtest.Running(t, unrelated) {
		t.Fatalf("running: own %t, similar %t, unrelated %t", processtest.Running(t, own), processtest.Running(t, similar), processtest.Running(t, unrelated))
	}
	if err := <-done; err == nil {
		t.Error("the swept program succeeded")
	}
}

func TestChildThatHoldsTheOutputDoesNotHangRun(t *testing.T) {
	t.Parallel()
	for _, code := range []int{0, 3} {
		t.Run(strconv.Itoa(code), func(t *testing.T) {
			t.Parallel()
			pid, done := start(t.Context(), t, newSite(t, rand.Text()), grandchild+"exit "+strconv.Itoa(code))
			select {
			case err := <-done:
				if (err == nil) != (code == 0) || code == 0 && processtest.Running(t, pid) {
					t.Errorf("Run = %v; child running: %t", err, processtest.Running(t, pid))
				}
			case <-time.After(30 * time.Second):
				t.Error("Run waits for the child")
			}
		})
	}
}

// stalling is a writer that outlasts the grace once, as any does on a machine that swaps.
type stalling struct {
	got     []byte
	started string
}

func (w *stalling) Write(data []byte) (int, error) {
	if w.got = append(w.got, data...); len(w.got) == len(data) {
		if err := os.WriteFile(w.started, nil, 0o600); err != nil {
			return 0, err
		}
		time.Sleep(3 * time.Second)
	}
	return len(data), nil
}

func TestSlowWriterGetsAllOfTheOutput(t *testing.T) {
	t.Parallel()
	for name, child := range map[string]string{"alone": "", "with a child that holds it": "sleep 60 & "} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			site := newSite(t, rand.Text())
			sibling, _ := start(t.Context(), t, site, "echo $$; exec sleep 60")
			output := &stalling{started: site.Dir + "/started"}
			script := child + "printf first; until [ -e started ]; do sleep 0.01; done; printf ' second' >&2; printf ' third'"
			err := site.Run(t.Context(), process.Command{Argv: []string{"sh", "-c", script}, Stdout: output, Stderr: output})
			if err != nil || string(output.got) != "first second third" {
				t.Errorf("Run = %v, with the output %q", err, output.got)
			}
			if child == "" && !processtest.Running(t, sibling) {
				t.Error("another program of the same owner was ended")
			}
		})
	}
}

// late is an input that ends only after the grace.
type late struct{}

func (late) Read([]byte) (int, error) {
	time.Sleep(3 * time.Second)
	return 0, io.EOF
}

func TestSlowInputEndsNoOtherProgram(t *testing.T) {
	t.Parallel()
	site := newSite(t, rand.Text())
	sibling, _ := start(t.Context(), t, site, "echo $$; exec sleep 60")
	if err := site.Run(t.Context(), process.Command{Argv: []string{"true"}, Stdin: late{}}); err != nil {
		t.Error(err)
	}
	if !processtest.Running(t, sibling) {
		t.Error("another program of the same owner was ended")
	}
}

func TestRunGivesTheSiteAndNothingElse(t *testing.T) {
	t.Setenv("INHERITED", "leak")
	site := newSite(t, rand.Text())
	site.Env = append(site.Env, "A=site", "B=site")
	site.Sandbox = []string{"env", "C=sandbox"}
	var output strings.Builder
	err := site.Run(t.Context(), process.Command{
		Argv: []string{"sh", "-c", `echo $(cat) $A $B $C $INHERITED $(pwd)`}, Env: []string{"B=command"},
		Stdin: strings.NewReader("input"), Stdout: &output,
	})
	if want := "input site command sandbox " + site.Dir + "\n"; err != nil || output.String() != want {
		t.Errorf("got %q, %v; want %q", output.String(), err, want)
	}
}

func TestCouldNotStart(t *testing.T) {
	site := newSite(t, rand.Text())
	for command, want := range map[string]bool{
		"no-such-program": true, "./missing": true, "sh -c no-such-program": true, "sh -c /": true, "false": false, "true": false,
	} {
		if err := site.Run(t.Context(), process.Command{Argv: strings.Fields(command)}); process.CouldNotStart(err) != want {
			t.Errorf("%s: CouldNotStart(%v) = %t", command, err, !want)
		}
	}
}

func TestEnvironLeavesTheRepositoryBehind(t *testing.T) {
	t.Setenv("GIT_DIR", "/repository")
	t.Setenv("GIT_AUTHOR_NAME", "Test")
	if env := process.Environ(); slices.Contains(env, "GIT_DIR=/repository") || !slices.Contains(env, "GIT_AUTHOR_NAME=Test") {
		t.Error("GIT_DIR was kept, or GIT_AUTHOR_NAME dropped")
	}
}
