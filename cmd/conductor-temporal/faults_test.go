//go:build unix

package main

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"syscall"
	"testing"
	"time"

	"go.temporal.io/api/serviceerror"

	"github.com/conductor/conductor/stdlib/forge/forgetest"
)

var chain = steps(`
step "first" { agent = agent.writer }
step "slow" {
  agent   = agent.writer
  after   = [step.first]
  retries = 0
}
approval "ship" {}
step "last" { agent = agent.writer }`)

// pausing holds attempt N of step.slow, with its work half done, until the mark go.N.
const pausing = `
echo "attempt $CONDUCTOR_ATTEMPT" >>$CONDUCTOR_NODE.txt
if [ $CONDUCTOR_NODE = step.slow ]; then
  echo $WORKER >$mark.paused.$CONDUCTOR_ATTEMPT
  until [ -e $mark.go.$CONDUCTOR_ATTEMPT ] || [ ! -d $OUT ]; do sleep 0.1; done
fi
echo '{}'`

// follows waits until the workers have stopped, and returns the run's story.
func (p *person) follows(code int) string {
	p.Helper()
	return p.does(code, "status", "--watch")
}

func (p *person) file(name string) string {
	p.Helper()
	return p.shell("git show " + p.status().Branch + ":" + name)
}

// loses ends the run's jobs as the server would after --lost-after. A short one would be
// quicker to wait for, and would also end the jobs of a worker that is only slow.
func (p *person) loses() {
	p.Helper()
	described, err := p.client.DescribeWorkflow(p.Context(), "conductor/"+p.run, "")
	must(p, err)
	for _, activity := range described.RawResponse.GetPendingActivities() {
		if activity.GetActivityType().GetName() != "perform" {
			continue
		}
		err := p.client.CompleteActivityByID(p.Context(), "default", "conductor/"+p.run, "", activity.GetActivityId(), nil, errors.New("it stopped answering"))
		if _, ended := errors.AsType[*serviceerror.NotFound](err); !ended {
			must(p, err)
		}
	}
}

// This is the test in which the server itself finds that a worker is lost.
func TestKilledAndRestartedWorkersLoseNothing(t *testing.T) {
	t.Parallel()
	f, workers := ownFleet(t, shared.get(t).server), map[string]*daemon{}
	for _, name := range []string{"one", "two"} {
		workers[name] = f.worker(t, name, "--lost-after", "15s")
	}
	p := f.author(t, chain, pausing)
	p.detaches()
	victim := p.awaitsMark("paused.1")
	p.marks("go.2")
	workers[victim].stop(syscall.SIGKILL)
	killed := time.Now()
	says(t, p.follows(3), "step.slow was interrupted", "approval.ship waits")
	p.isNotCharged("step.slow", killed)

	for name, worker := range workers {
		worker.stop(syscall.SIGKILL)
		f.worker(t, name)
	}
	saved := fmt.Sprintf("cd %s/%s/app; git for-each-ref --format='%%(refname):step.slow.txt' refs/conductor/%s/saved | xargs -r git show", f.root, victim, p.run)
	p.awaits("the killed worker's unfinished work", func() bool { return p.shell(saved) == "attempt 1" })
	p.awaits("its worktrees go", func() bool { return p.shell("git -C "+f.root+"/"+victim+"/app worktree list | wc -l") == "1" })

	other := p.colleague()
	other.does(0, "approve")
	equal(t, "the calls", p.calls(), "step.first step.slow step.slow step.last")
	equal(t, "the work", other.file("step.first.txt")+", "+p.file("step.slow.txt"), "attempt 1, attempt 2")
	equal(t, "the calls in the budget", p.status().Calls, 4)
}

func TestStoppedWorkerHandsItsStepBack(t *testing.T) {
	takeTurn(t)
	f := ownFleet(t, shared.get(t).server)
	hasty := f.worker(t, "hasty")
	p := f.author(t, chain, pausing)
	p.detaches()
	p.awaitsMark("paused.1")
	patient := f.worker(t, "patient", "--drain", "1h")
	hasty.stop(syscall.SIGTERM)
	equal(t, "the exit code", hasty.ProcessState.ExitCode(), 0)
	equal(t, "the next worker", p.awaitsMark("paused.2"), "patient")
	equal(t, "the saved work", p.shell("git show "+p.status().SavedRefs[0]+":step.slow.txt"), "attempt 1")

	must(t, patient.Process.Signal(syscall.SIGTERM))
	must(t, patient.await(func() bool { return strings.Contains(patient.printed(), "stopping") }))
	p.marks("go.2")
	<-patient.ended
	f.worker(t, "hasty")
	p.follows(3)
	equal(t, "the work", p.file("step.slow.txt"), "attempt 2")
}

// The one worker is in fact still there, so each attempt comes to it while the last goes on.
func TestStepThatLosesItsWorkersWaitsForAPerson(t *testing.T) {
	takeTurn(t)
	f := ownFleet(t, shared.get(t).server)
	f.worker(t, "one")
	p := f.author(t, steps(`step "slow" { agent = agent.writer }`), `
(until [ -e $mark.paused.$((CONDUCTOR_ATTEMPT + 1)) ] || [ ! -d $OUT ]; do sleep 0.1; done; echo $CONDUCTOR_ATTEMPT >>$mark.outlived) >/dev/null 2>&1 &`+pausing)
	p.detaches()
	for attempt := 1; attempt <= 3; attempt++ {
		p.awaitsMark(fmt.Sprint("paused.", attempt))
		p.loses()
	}
	says(t, p.follows(3), "its worker was lost 3 times in a row")
	p.marks("go.4")
	p.does(0, "resume")
	equal(t, "the attempts that saw the next begin", p.marked("outlived"), "")
}

// A worker is cut off from Temporal, and goes on with a step of one run and the delivery of another.
func TestLateFinisherReplacesNothingAndDeliversNothing(t *testing.T) {
	t.Parallel()
	f := ownFleet(t, shared.get(t).server)
	gate := newGateway(t, f.server)
	f.route = gate.settings
	late := f.worker(t, "late")
	f.route = nil

	writer := f.author(t, chain, pausing)
	sender := f.author(t, f.onForge("")+steps(`step "write" { agent = agent.writer }`)+`
hook "hold" {
  on      = ["outbound"]
  timeout = "10m"
  command = "m=$OUT/$CONDUCTOR_RUN; echo set >$m.held.$WORKER; until [ -e $m.go.$WORKER ] || [ ! -d $OUT ]; do sleep 0.1; done"
}`, pausing)
	sender.shell("git push -q")
	writer.detaches()
	sender.detaches()
	writer.awaitsMark("paused.1")
	sender.awaitsMark("held.late")
	gate.cut()
	f.worker(t, "spare")
	writer.loses()
	sender.loses()
	writer.awaitsMark("paused.2")
	sender.awaitsMark("held.spare")

	writer.marks("go.1")
	sender.marks("go.late")
	must(t, late.await(func() bool { return strings.Count(late.printed(), "came too late") == 2 }))
	equal(t, "what the late one pushed", sender.shell("git ls-remote origin 'refs/heads/conductor/*' '*/parcels/*'"), "")
	equal(t, "pull requests", len(f.hosted.PullRequests()), 0)

	writer.marks("go.2")
	sender.marks("go.spare")
	writer.follows(3)
	sender.follows(0)
	equal(t, "the work", writer.file("step.slow.txt"), "attempt 2")
	equal(t, "pull requests", len(f.hosted.PullRequests()), 1)
}

func TestDeliveryThatDiesAfterItsPushIsFinishedByAnother(t *testing.T) {
	takeTurn(t)
	f := ownFleet(t, shared.get(t).server)
	doomed := f.worker(t, "doomed")
	f.forge.Observe(func(exchange forgetest.Exchange) {
		if exchange.Request.Method == http.MethodPost && strings.HasSuffix(exchange.Request.URL.Path, "/pulls") {
			doomed.stop(syscall.SIGKILL)
		}
	})
	p := f.author(t, f.onForge("squash = true")+steps(`step "write" { agent = agent.writer }`), writeOrPass)
	p.shell("git push -q")
	p.detaches()
	p.awaits("a pull request", func() bool { return len(f.hosted.PullRequests()) > 0 })
	<-doomed.ended
	f.worker(t, "spare")
	p.loses()
	p.follows(0)
	pulls := f.hosted.PullRequests()
	equal(t, "pull requests", len(pulls), 1)
	equal(t, "its commits", p.shell("git -C "+f.root+"/remotes/app rev-list main.."+pulls[0].Head), p.shell("git rev-parse "+p.status().Branch))
}

func TestServerRestartRepeatsNoStep(t *testing.T) {
	t.Parallel()
	f := ownFleet(t, ownServer(t, "--db-filename", t.TempDir()+"/temporal.db"))
	f.worker(t, "one")
	p := f.author(t, chain, pausing)
	p.detaches()
	p.awaitsMark("paused.1")
	f.stop(syscall.SIGKILL)
	says(t, p.does(0, "status"), "is running")
	says(t, p.does(1, "cancel"), "cannot use the namespace", f.address())

	p.marks("go.1")
	p.awaits("the result on the remote", func() bool { return p.shell("git ls-remote origin '*/parcels/*'") != "" })
	restarted := time.Now()
	must(t, f.start())
	p.loses() // unless its worker has just got through
	p.follows(3)
	p.isNotCharged("step.slow", restarted)
	p.awaits("the server hear of the worker again", func() bool { // it may have polled only its own queue so far
		out, _ := p.command("conductor", "approve", "--run", p.run).CombinedOutput() // the calls below tell whether it worked
		return !strings.Contains(string(out), "no worker serves")
	})
	p.follows(0)
	equal(t, "the calls", p.calls(), "step.first step.slow step.last")
	equal(t, "the work", p.file("step.slow.txt"), "attempt 1")
}

func TestRunOutlivesItsWorkflow(t *testing.T) {
	t.Parallel()
	p := shared.get(t).author(t, chain, pausing)
	p.detaches()
	p.awaitsMark("paused.1")
	must(t, p.client.CancelWorkflow(t.Context(), "conductor/"+p.run, ""))
	says(t, p.follows(130), "conductor resume")
	p.does(0, "resume", "--detach")
	p.awaitsMark("paused.2")

	must(t, p.client.TerminateWorkflow(t.Context(), "conductor/"+p.run, "", "by a test"))
	says(t, p.follows(1), "workflow has been ended", "conductor resume")
	p.marks("go.3")
	p.does(3, "resume")
	equal(t, "the calls", p.calls(), "step.first step.slow step.slow step.slow")
}
