//go:build unix

package main

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/conductor/conductor/runtime/machine"
)

// onForge is a repo block that ends runs in pull requests.
func (f *fleet) onForge(settings string) string {
	return fmt.Sprintf("repo \"app\" {\nforge = \"github\"\napi_url = %q\nproject = \"acme/app\"\n%s\n}\n", f.forge.URL, settings)
}

func TestRunIsReadAndDecidedFromAnyClone(t *testing.T) {
	takeTurn(t)
	p := shared.get(t).author(t, reviewed+steps(`
step "write" { agent = agent.writer }
gate "review" {}
approval "ship" {}`)+`
notify "log" { command = "echo $CONDUCTOR_EVENT >>$OUT/$CONDUCTOR_RUN.told" }`, `echo "thinking about $CONDUCTOR_NODE" >&2`+writeOrPass)
	p.applies(3)

	other := p.colleague()
	other.run = p.run[len(p.run)-11:]
	says(t, other.does(0, "logs"), "thinking about step.write", "check sound", "thinking about gate.review")
	says(t, other.does(0, "logs", "write", "--prompts"), "Do the task")
	says(t, other.does(0, "audit"), "gate.review")
	says(t, other.does(0, "status"), "approval.ship waits", "not "+p.dir)
	other.environ = append(other.environ, "GIT_COMMITTER_NAME=Colleague")
	other.exits(0, "conductor", "--chdir", "../app", "approve")

	status := p.status()
	equal(t, "the status", status.Status, machine.Done)
	says(t, status.Decisions[0].By, "Colleague")
	other.shell("git merge -q --ff-only " + status.BaseCommit) // verify trusts the policy here
	other.does(0, "verify")
	other.does(0, "export", "../run.zip")
	other.exits(0, "conductor", "verify", "../run.zip", "--commit", status.Branch)
	p.awaits("both notifications on record", func() bool { return strings.Count(p.does(0, "logs", "--json"), `"notified"`) == 2 })
	equal(t, "the notifications", p.marked("told"), "waiting\ndone")
	p.shell("cmp " + status.Dir + "/journal.jsonl " + other.status().Dir + "/journal.jsonl")

	other.does(0, "reset", "--auto-approve")
	equal(t, "the status after a reset elsewhere", other.status().Status, machine.Done)
}

func TestDecisionOnAStaleMirrorIsRefused(t *testing.T) {
	takeTurn(t)
	p := shared.get(t).author(t, steps(`
step "write" { agent = agent.writer }
approval "ship" { fix = step.write }`), writeOrPass)
	p.applies(3)
	lagging := p.colleague()
	lagging.shell(fmt.Sprintf(`git init -q --bare ../lagging && git -C ../lagging fetch -q %s/remotes/app 'refs/heads/main:refs/heads/main' 'refs/conductor/%s/*:refs/conductor/%[2]s/*' &&
git config "url.$PWD/../lagging.insteadOf" %[1]s/remotes/app`, p.root, p.run))
	p.does(3, "reject", "--note", "Once more")

	says(t, lagging.does(1, "approve"), "the run has moved on since you looked")
	equal(t, "the status", p.status().Status, machine.Waiting)
	equal(t, "the decisions in the refused mirror", len(lagging.status().Decisions), 0)

	lagging.shell("rm -rf ../lagging")
	says(t, lagging.does(0, "status"), "is shown as it last was here", "approval.ship waits")
	says(t, lagging.does(1, "approve"), "fetch run")
}

func TestCancelStopsAStepOnAnotherMachine(t *testing.T) {
	takeTurn(t)
	p := shared.get(t).author(t, chain, pausing)
	p.detaches()
	p.awaitsMark("paused.1")
	other := p.colleague()
	says(t, other.does(1, "reset", "--auto-approve"), "workers are driving")
	says(t, other.does(1, "rerun", "first"), "work under way")
	says(t, other.does(0, "cancel", "--note", "Not needed"), "cancelled")

	status := p.status()
	equal(t, "the status", status.Status, machine.Ended)
	equal(t, "the saved work", p.shell("git show "+status.SavedRefs[0]+":step.slow.txt"), "attempt 1")
	equal(t, "the finished work", p.file("step.first.txt"), "attempt 1")
	says(t, p.does(1, "resume"), "cancelled")
}

func TestPageFollowsAndDecidesARunOfAnotherMachine(t *testing.T) {
	t.Parallel()
	f := ownFleet(t, shared.get(t).server) // the page takes in every run of the remote
	f.worker(t, "one")
	p := f.author(t, chain, pausing)
	p.detaches()
	p.awaitsMark("paused.1")
	other := p.colleague()
	says(t, other.shell("conductor runs"), "no runs here")
	site := other.opensPage("--fetch")
	get := func(path string) []byte { text, _ := site.ask(path, ""); return []byte(text) }
	shows := func(status machine.Status) func() bool {
		return func() bool {
			var listing struct{ Runs []map[string]json.RawMessage }
			must(t, json.Unmarshal(get(""), &listing))
			return slices.ContainsFunc(listing.Runs, func(run map[string]json.RawMessage) bool {
				return string(run["run_id"]) == `"`+p.run+`"` && string(run["status"]) == `"`+string(status)+`"`
			})
		}
	}
	p.awaits("the page say running", shows(machine.Running))
	p.marks("go.1")
	p.awaits("the page say waiting", shows(machine.Waiting))
	var shown struct{ Seen int }
	must(t, json.Unmarshal(get("/"+p.run), &shown))
	site.ask("/"+p.run+"/decision", fmt.Sprintf(`{"action": "approved", "node": "approval.ship", "seen": %d}`, shown.Seen))
	p.awaits("the page say done", shows(machine.Done))
	equal(t, "the calls", p.calls(), "step.first step.slow step.last")
}

// The shaper is slow enough for the waiting command to look after its workers meanwhile.
func TestWorkersShapeTheTaskAndOpenOnePullRequest(t *testing.T) {
	t.Parallel()
	f := ownFleet(t, shared.get(t).server)
	f.worker(t, "one")
	p := f.author(t, f.onForge("")+"shaper { agent = agent.reader }"+steps(`step "write" { agent = agent.writer }`), `
case $CONDUCTOR_NODE.$CONDUCTOR_ATTEMPT in
shaper.*) sleep 6; echo "on $WORKER" >&2; echo '{"cost_usd": 1, "outputs": {"contract": {"task": "Greet people", "criteria": [{"given": "a name", "when": "it runs", "then": "it greets"}]}}}'; exit ;;
esac`+writeOrPass)
	p.shell("git switch -q -c topic && git push -q origin main~:refs/heads/topic")
	says(t, p.withoutSandbox().applies(1), "a pull request would publish them") // only workers need one
	p.shell("git push -q origin topic")

	says(t, p.applies(0), "Shaped", "/pull/")
	says(t, p.colleague().does(0, "logs", "shaper"), "\non one\n")
	p.does(0, "rerun", "write")
	pulls := f.hosted.PullRequests()
	if equal(t, "pull requests", len(pulls), 1); len(pulls) == 1 {
		equal(t, "its title", pulls[0].Title, "Greet people")
		equal(t, "its file", p.shell("git -C "+f.root+"/remotes/app show "+pulls[0].Head+":step.write.txt"), "1\n2")
	}
	equal(t, "the cost", p.status().CostUSD, 1.5)
	equal(t, "the parcels left on the remote", p.shell("git ls-remote origin '*/"+p.run+"/relay/parcels/*'"), "")
}

func TestCheckedOutBranchCatchesUpOnceItIsLeft(t *testing.T) {
	takeTurn(t)
	p := shared.get(t).author(t, chain, writeOrPass)
	p.applies(3)
	p.shell("git switch -q " + p.status().Branch)
	says(t, p.does(0, "approve"), "is checked out")
	p.shell("git switch -q main")
	equal(t, "the last step's work", p.file("step.last.txt"), "1")
}

func TestIssueHasOneRunAcrossMachines(t *testing.T) {
	takeTurn(t)
	f := ownFleet(t, shared.get(t).server)
	f.worker(t, "one")
	number, _ := f.hosted.AddIssue("Greet people", "Say hello.")
	first := f.author(t, f.onForge("")+steps(`approval "ship" {}`), "")
	first.shell("git push -q")
	people := []*person{first, first.colleague(), first.colleague()}
	apply := []string{"apply", "--engine", "temporal", "--auto-approve", "--detach", "--issue", fmt.Sprint(number)}
	var racing sync.WaitGroup
	for _, p := range people {
		p.environ = append(p.environ, "GH_TOKEN="+forgeToken)
		racing.Go(func() {
			id, _ := p.command("conductor", apply...).Output() // all but one must fail
			p.run = strings.TrimSpace(string(id))
		})
	}
	racing.Wait()
	slices.SortFunc(people, func(a, b *person) int { return strings.Compare(a.run, b.run) })
	loser, winner := people[1], people[2]
	if loser.run != "" || winner.run == "" {
		t.Fatalf("the runs that began are %q and %q", loser.run, winner.run)
	}
	equal(t, "the runs on the remote", first.shell("git ls-remote origin 'refs/conductor/2*/turns' | wc -l"), "1")
	_, all := loser.exits(1, "conductor", apply...)
	says(t, all, "was already applied, as run "+winner.run)
	winner.does(0, "cancel")
	loser.exits(0, "conductor", apply...)
}
