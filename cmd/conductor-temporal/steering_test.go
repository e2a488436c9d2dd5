//go:build unix

package main

import "testing"

func TestReviewersCommitIsTakenInWithoutTheForgesToken(t *testing.T) {
	takeTurn(t)
	f := ownFleet(t, shared.get(t).server)
	f.worker(t, "one")
	p := f.author(t, f.onForge("")+steps(`step "write" { agent = agent.writer }`), writeOrPass)
	p.shell("git push -q")
	p.applies(0)
	head := f.hosted.PullRequests()[0].Head
	p.colleague().shell("git switch -q " + head + " && echo theirs >theirs.txt && git add -A && git commit -q -m Theirs && git push -q")

	says(t, p.does(3, "rerun", "write"), "commits that the run lacks")
	says(t, p.does(0, "resume"), "Your edits are now part of the run")
	equal(t, "the pull request's files", p.shell("cd "+f.root+"/remotes/app && git show "+head+":theirs.txt "+head+":step.write.txt"), "theirs\n1\n2")
}

func TestBaseThatTheRemoteLacksReachesTheWorkers(t *testing.T) {
	t.Parallel()
	const commit = "echo base >base.txt && git add -A && git commit -q -m Base"
	for name, script := range map[string]string{
		"on another remote":       "git init -q --bare ../fork && git remote add fork ../fork && git push -q fork main",
		"of a deleted branch":     "git update-ref refs/remotes/origin/deleted HEAD",
		"with no tracking branch": "git update-ref -d refs/remotes/origin/main && git symbolic-ref -d refs/remotes/origin/HEAD",
	} {
		t.Run(name, func(t *testing.T) {
			takeTurn(t)
			p := shared.get(t).author(t, steps(`step "read" { run = "test -e base.txt" }`), "")
			p.shell(commit + " && " + script)
			p.applies(0)
		})
	}
}

func TestFollowingARunKeepsItsParallelism(t *testing.T) {
	takeTurn(t)
	p := shared.get(t).author(t, steps(`
step "slow" { agent = agent.writer }
step "a" { run = "true" }
step "b" { run = "true" }`), pausing)
	p.detaches("--parallelism", "1")
	p.awaitsMark("paused.1")
	before := len(p.events())
	p.does(0, "resume", "--detach")
	equal(t, "the events", len(p.events()), before)
	p.does(0, "resume", "--detach", "--parallelism", "3")
	if after := len(p.events()); after < before+2 {
		t.Errorf("with more room, the events went from %d to %d", before, after)
	}
	p.marks("go.1")
	p.follows(0)
}

func TestDeliveryOfOneRunIsNoTrespassOfAnother(t *testing.T) {
	takeTurn(t)
	f := ownFleet(t, shared.get(t).server)
	f.worker(t, "one")
	sender := f.author(t, f.onForge("")+steps(`step "write" { agent = agent.writer }`), writeOrPass)
	sender.shell("git push -q")
	unconfined := f.author(t, "sandbox { enabled = false }"+steps(`step "slow" { agent = agent.writer }`), pausing)
	unconfined.detaches()
	unconfined.awaitsMark("paused.1")
	sender.applies(0)
	unconfined.marks("go.1")
	unconfined.follows(0)
}
