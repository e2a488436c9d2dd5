//go:build unix

package main

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"
)

// podman is a real engine with a store of its own, and one image: BusyBox, with a
// file /in-the-box.
type podman struct {
	u    *user
	argv []string
}

// contained makes a user whose repo block has the settings, and a container.
func contained(t *testing.T, files map[string]string, settings string) (*user, podman) {
	t.Helper()
	require(t, "podman", "runc", "busybox")
	store, err := os.MkdirTemp("/tmp", "podman-") //nolint:usetesting // podman refuses a long path
	must(t, err)
	p := podman{argv: []string{"podman", "--root=" + store + "/root", "--runroot=" + store + "/run", "--storage-driver=vfs", "--runtime=runc"}}
	// Podman's default limits are above what some machines allow.
	run := slices.Concat(p.argv, []string{"run", "--pull=never", "--network=none", "--ulimit=nofile=1024:1024", "--ulimit=nproc=1024:1024", "localhost/box"})
	files["app.conductor.hcl"] = fmt.Sprintf("repo \"app\" {\ncontainer = [\"%s\"]\n%s\n}\n", strings.Join(run, `", "`), settings)
	p.u = newUser(t, staged(files))
	t.Cleanup(func() {
		p.do("rmi --all --force")
		_ = os.RemoveAll(store) // what podman leaves mounted is empty
	})
	p.u.sh(`cd "$OUT" && mkdir -p box/bin && cp "$(command -v busybox)" box/bin && touch box/in-the-box &&
		for name in $(busybox --list); do test -e "box/bin/$name" || ln -s busybox "box/bin/$name"; done && tar -C box -cf box.tar .`)
	p.do(`import "$OUT/box.tar" localhost/box`)
	return p.u, p
}

func (p podman) do(arguments string) string {
	p.u.Helper()
	return p.u.sh(strings.Join(p.argv, " ") + " " + arguments)
}

func TestSetUpTestsAndChecksRunInTheContainer(t *testing.T) {
	t.Parallel()
	u, engine := contained(t, map[string]string{
		"agent.sh": `test ! -e /in-the-box && echo "$CONDUCTOR_ATTEMPT" >a.txt && echo '{}'`,
		"conductor.hcl": `
sandbox { pass_env = ["PASSED"] }
gate "tests" {
  mode = { only = "blocking" }
  check "second" {
    env = { TEXT = "a 'b' $(c)", PATH = "/bin" }
    run = "ls /in-the-box ~/set-up; env; echo >>.git; grep -q 2 a.txt || exit 125"
  }
  check "proof" {
    use      = "criteria_tested"
    criteria = { AC1 = "It works" }
    tests    = { AC1 = ["works"] }
  }
}
workflow "main" {
  phase "build" {
    step "build" { agent = agent.writer }
    gate "tests" { fix = step.build }
    step "deploy" { run = "test ! -e /in-the-box" }
  }
}`,
	}, `
setup       = "test -e /in-the-box && touch ~/set-up"
test        = "test -e /in-the-box"
test_report = "test -e /in-the-box && echo '<testsuite><testcase name=\"works\"/></testsuite>' >$CONDUCTOR_REPORT"`)
	u.env = append(u.env, "PASSED=on", "UNASKED=yes", "GH_TOKEN=not-for-tests")
	u.conductor(0, "apply", "--auto-approve", "Build")

	status := u.status()
	same(t, "fix cycles, for a check whose own exit code is 125", status.Find("gate.tests").FixCycles, 1)
	same(t, "proofs read from the container's report", len(status.Find("gate.tests").Proofs), 1)
	log := u.conductor(0, "logs", "gate.tests").stdout
	contains(t, log, "\n/in-the-box\n", "/home/set-up\n", "CONDUCTOR_RUN="+status.RunID, "CONDUCTOR_NODE=gate.tests", "CONDUCTOR_SLOT=", "TEXT=a 'b' $(c)", "PASSED=on", "Read-only file system")
	lacks(t, log, "UNASKED", "GH_TOKEN", "No such file")
	contains(t, readFile(t, u.out+"/step.build.1"), "in the container `localhost/box`")
	same(t, "containers left", engine.do("ps --all --quiet"), "")

	engine.do("rmi localhost/box")
	stopped := u.conductor(3, "apply", "--auto-approve", "Build more").stdout
	contains(t, stopped, "could not start", "image not known")
	lacks(t, stopped, "--fix-base")
	same(t, "calls", u.status().Calls, 0)
}

func TestNoContainerOutlivesItsCommand(t *testing.T) {
	t.Parallel()
	for name, signal := range map[string]syscall.Signal{"timeout": 0, "Ctrl-C": syscall.SIGINT, "kill": syscall.SIGKILL} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			timeout := "1h"
			if signal == 0 {
				timeout = "6s"
			}
			u, engine := contained(t, map[string]string{"conductor.hcl": `
workflow "main" {
  phase "build" {
    step "test" {
      run     = repo.test
      retries = 0
      timeout = "` + timeout + `"
    }
  }
}`}, `test = "trap '' TERM INT; sleep 600"`)
			await := func(running bool) {
				t.Helper()
				for deadline := time.Now().Add(patience); (engine.do("ps --all --quiet") != "") != running; time.Sleep(200 * time.Millisecond) {
					if time.Now().After(deadline) {
						t.Fatalf("a container is there: %t, want %t", !running, running)
					}
				}
			}
			apply := u.command("conductor", "apply", "--auto-approve", "Test")
			must(t, apply.Start())
			await(true)
			for signal != 0 && engine.do("ps --quiet") == "" { // it is made, and then started
				await(true)
			}
			must(t, apply.Process.Signal(signal))
			if _ = apply.Wait(); signal == syscall.SIGKILL {
				await(false)
			}
			same(t, "containers left", engine.do("ps --all --quiet"), "")
		})
	}
}
