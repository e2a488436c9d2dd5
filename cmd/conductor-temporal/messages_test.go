//go:build unix

package main

import (
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"testing"
)

func TestWhatCannotRunIsRefusedAtOnce(t *testing.T) {
	t.Parallel()
	f := shared.get(t)
	closed, err := freePort()
	must(t, err)
	gate := newGateway(t, f.server)
	for name, c := range map[string]struct {
		environ        []string
		prepare, wants string
	}{
		"no server":       {environ: []string{"TEMPORAL_ADDRESS=127.0.0.1:" + closed}, wants: "of Temporal at 127.0.0.1:" + closed},
		"no namespace":    {environ: []string{"TEMPORAL_NAMESPACE=nowhere"}, wants: `cannot use the namespace "nowhere"`},
		"a wrong API key": {environ: slices.Concat(gate.settings, []string{"TEMPORAL_API_KEY=wrong"}), wants: "401"},
		"no key":          {environ: []string{"CONDUCTOR_TEMPORAL_KEY="}, wants: "openssl rand"},
		"no remote":       {prepare: "git remote remove origin", wants: "has no remote origin"},
		"no push":         {prepare: "git config remote.origin.pushurl ../missing", wants: "takes no push"},
		"no worker":       {prepare: "git clone -q --bare . ../other && git remote set-url origin ../other", wants: "no worker serves"},
		"no executor": {
			prepare: `printf 'override "agent" "writer" { executor = executor.rare }\nexecutor "rare" {\nkind = "command"\ncommand = ["true"]\n}\n' >>conductor.hcl`,
			wants:   "start one with: conductor worker --executor rare",
		},
		"large files": {prepare: "echo '*.bin filter=lfs' >.gitattributes && git add -A && git commit -q -m LFS", wants: "Git LFS"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := f.author(t, chain, pausing)
			p.environ = append(p.environ, c.environ...)
			p.shell(c.prepare)
			says(t, p.applies(1), c.wants)
			says(t, p.shell("conductor runs"), "no runs here")
		})
	}
}

func TestWorkerRefusesWhatItCannotServe(t *testing.T) {
	takeTurn(t)
	f := ownFleet(t, shared.get(t).server)
	f.worker(t, "one")
	_, err := f.startWorker("one", "app")
	says(t, errorText(err), "already serves")

	p := f.author(t, chain+"executor \"absent\" {\nkind = \"command\"\ncommand = [\"no-such-agent\"]\n}\n", "")
	_, all := p.exits(1, "conductor", "worker", "--executor", "absent")
	says(t, all, "executor.absent", "no-such-agent")
	_, all = f.person(t, "app").withoutSandbox().exits(1, "conductor", "worker") // its own policy has no agent, but a run's may
	says(t, all, "there is no sandbox")
	worker, err := startDaemon(p.command("conductor", "worker"), p.dir+"/../worker.log")
	must(t, err)
	defer worker.stop(syscall.SIGKILL)
	must(t, worker.await(func() bool { return strings.Contains(worker.printed(), "Serving") }))
	says(t, worker.printed(), "leaves out executor.absent", "with the executors: default\n")
}

func errorText(err error) string {
	if err == nil {
		return "no error"
	}
	return err.Error()
}

func TestMissingSiblingIsNamed(t *testing.T) {
	takeTurn(t)
	p := shared.get(t).author(t, chain, "")
	program, err := exec.LookPath("conductor")
	must(t, err)
	_, all := p.exits(1, "sh", "-c", `mkdir ../bin && ln -s "$(command -v git)" ../bin && (ln -L "$1" ../bin || cp "$1" ../bin) && PATH=$PWD/../bin conductor apply --engine temporal Task`, "sh", program)
	says(t, all, "this needs conductor-temporal")
}

func TestStatusSaysWhenItsWorkersAreGone(t *testing.T) {
	t.Parallel()
	f := ownFleet(t, ownServer(t, "--dynamic-config-value", `matching.PollerHistoryTTL="12s"`, "--dynamic-config-value", `matching.longPollExpirationInterval="4s"`))
	worker := f.worker(t, "one", "--lost-after", "15s") // a poll that expires so soon may lose its job
	_, err := f.startWorker("two", "app", "--executor", "other", "--lost-after", "15s")
	must(t, err)
	p := f.author(t, steps(`step "slow" { agent = agent.writer }`), pausing)
	p.detaches()
	p.awaitsMark("paused.1")
	worker.stop(syscall.SIGKILL)
	says(t, p.follows(1), "has executor.default")
	p.awaits("status warn", func() bool { return strings.Contains(p.does(0, "status"), "may not be going on: no worker of") })
}
