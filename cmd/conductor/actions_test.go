//go:build unix

package main

import (
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/conductor/conductor/stdlib/forge/forgetest"
)

func TestWorkflowsPassActionlint(t *testing.T) {
	t.Parallel()
	require(t, "actionlint", "shellcheck")
	newUser(t, example(t, "github-actions", nil)).expect(0, "actionlint", "policy.yml", "issue.yml")
}

// approvedChange is oneChange with approvals after its gate.
func approvedChange(script string, approvals ...string) map[string]string {
	files, blocks := oneChange(script), ""
	for _, name := range approvals {
		blocks += fmt.Sprintf("  phase %q {\n approval %[1]q {}\n}\n", name)
	}
	files["conductor.hcl"] = strings.TrimSuffix(files["conductor.hcl"], "}") + blocks + "}"
	return files
}

func TestIssueWorkflowPausesUntilANamedPersonApproves(t *testing.T) {
	t.Parallel()
	issue := newTicket(t, approvedChange(`env >>$OUT/env; cat /proc/[0-9]*/environ >>$OUT/env 2>/dev/null`, "design", "ship"))
	u, shelf := issue.u, fmt.Sprint("refs/conductor-ci/issue-", issue.number)
	contains(t, issue.label(2, forgetest.Stranger).summary, `"stranger" is not one of them`)
	same(t, "refs", issue.git("for-each-ref", "--format=%(refname)"), "refs/heads/main")

	started := issue.label(0, forgetest.Writer)
	contains(t, started.summary, "is waiting", "`approval.design` needs you", "+++ b/work.txt", "It reads well")
	told := issue.IssueComments(issue.number)
	same(t, "comments, of which a stranger draws none", len(told), 1)
	contains(t, told[0].Body, "`approval.design` needs you", started.offered(t, "approve"), "(https://github.example/acme/app/actions/runs/42)")
	lacks(t, told[0].Body, "+++ b/work.txt")
	same(t, "the log stops commands first", strings.HasPrefix(started.log, "::stop-commands::"), true)
	prompt := readFile(t, u.out+"/step.write.1")
	contains(t, prompt, "$(touch $OUT/ran)")
	lacks(t, prompt, "Edited since")
	lacks(t, readFile(t, u.out+"/env"), tokenOf("github"), ciKey, "GITHUB_STEP_SUMMARY")
	same(t, "refs", issue.git("for-each-ref", "--format=%(refname)"), shelf+"\nrefs/heads/main")
	lacks(t, issue.git("show", shelf+":run.sealed"), "journal.jsonl")

	// The base moves on, and its new policy has no approval. The run keeps its own.
	writeFiles(t, u.dir, oneChange(""))
	u.sh("git commit -qam 'Drop the approvals' && git commit -q --allow-empty -m More && git push -q origin main")
	saved, approval := issue.git("rev-parse", shelf), started.offered(t, "approve")
	contains(t, issue.label(0, forgetest.Writer).summary, "has a run already", approval)
	issue.comment(2, forgetest.Stranger, approval)
	rerun := *issue
	rerun.rerunBy = forgetest.Stranger
	contains(t, rerun.comment(2, forgetest.Writer, "/conductor cancel").summary, `"stranger" is not one of them`)
	issue.send("issue_comment", "edited", forgetest.Writer, approval).exits(t, 1)
	contains(t, issue.comment(1, forgetest.Writer, "/conductor approve").summary, "nothing was decided")
	same(t, "the shelf", issue.git("rev-parse", shelf), saved)

	second := issue.comment(0, forgetest.Reader, approval+" Looks right\r\n--run other")
	contains(t, second.summary, "`approval.ship` needs you", "| approved | approval.design | reader on GitHub | Looks right --run other |")
	contains(t, issue.comment(1, forgetest.Reader, approval).summary, "nothing was decided")
	issue.pullRequests(0)

	done := issue.comment(0, forgetest.Writer, second.offered(t, "approve"))
	pull := issue.only()
	contains(t, done.summary, "is done", pull.URL)
	told = issue.IssueComments(issue.number)
	contains(t, told[len(told)-2].Body, "nothing was decided", second.offered(t, "approve"))
	contains(t, told[len(told)-1].Body, "is done", pull.URL)
	contains(t, pull.Body, "approved by reader on GitHub", "approved by writer on GitHub", "Closes "+issue.url)

	issue.git("branch", "-D", pull.Head)
	contains(t, issue.label(0, forgetest.Writer).summary, "has a run already", pull.URL)
	issue.only()
	same(t, "calls", u.calls(), "step.write gate.review")
	if _, err := os.Stat(u.out + "/ran"); err == nil {
		t.Error("a shell ran the issue's text")
	}
}

func TestIssueWorkflowTriggeredTwiceAtOnceMakesOneRun(t *testing.T) {
	t.Parallel()
	issue := newTicket(t, oneChange(""))
	// Both jobs have seen an empty shelf before either may push to it.
	issue.beforePush(`echo >>$OUT/pushes; until [ $(wc -l <$OUT/pushes) -ge 2 ]; do sleep 0.05; done`)
	var jobs sync.WaitGroup
	var results [2]jobResult
	for i := range results {
		jobs.Go(func() { results[i] = issue.send("issues", "labeled", forgetest.Writer, "") })
	}
	jobs.Wait()
	contains(t, results[0].exits(t, 0).summary+results[1].exits(t, 0).summary, "is done", "Another job has just started")
	issue.only()
	same(t, "calls", issue.u.calls(), "step.write gate.review")
}

func TestIssueWorkflowRefusesARunThatItDidNotSeal(t *testing.T) {
	t.Parallel()
	issue := newTicket(t, approvedChange("", "ship"))
	approval := issue.label(0, forgetest.Writer).offered(t, "approve")

	other := *issue
	other.number, other.url = issue.AddIssue("Another", "Text")
	issue.git("update-ref", fmt.Sprint("refs/conductor-ci/issue-", other.number), fmt.Sprint("refs/conductor-ci/issue-", issue.number))
	contains(t, other.comment(1, forgetest.Writer, approval).summary, "was not saved for this issue")
	issue.key = strings.ToUpper(ciKey)
	contains(t, issue.comment(1, forgetest.Writer, approval).summary, "was not saved for this issue")
	issue.key = ""
	contains(t, issue.comment(1, forgetest.Writer, approval).summary, "openssl rand")
	issue.pullRequests(0)
}

func TestIssueWorkflowAnswersRejectsAndStartsAgainAfterACancel(t *testing.T) {
	t.Parallel()
	issue := newTicket(t, approvedChange(`if [ ! -e $OUT/asked ]; then touch $OUT/asked; echo '{"question": "Which colour?"}'; exit; fi`, "ship"))
	asked := issue.label(0, forgetest.Writer)
	contains(t, asked.summary, "Which colour?")
	answered := issue.comment(0, forgetest.Writer, asked.offered(t, "answer")+" Dark blue")
	contains(t, readFile(t, issue.u.out+"/step.write.2"), "Dark blue")
	contains(t, issue.comment(0, forgetest.Writer, "/conductor reject "+strings.Fields(answered.offered(t, "approve"))[2]).summary, "is cancelled")
	contains(t, issue.label(0, forgetest.Writer).summary, "is waiting")
	contains(t, issue.comment(0, forgetest.Writer, "/conductor cancel Not needed").summary, "is cancelled", "Not needed")
}

func TestIssueWorkflowGoesOnAfterItsRunnerIsLost(t *testing.T) {
	t.Parallel()
	for signal, state := range map[string]string{"INT": "is interrupted", "KILL": "ended without saving"} {
		t.Run(signal, func(t *testing.T) {
			t.Parallel()
			issue := newTicket(t, oneChange(pause))
			u, ended := issue.u, make(chan jobResult, 1)
			go func() { ended <- issue.send("issues", "labeled", forgetest.Writer, "") }()
			must(t, awaitFile(u.out+"/paused"))
			u.sh("kill -" + signal + " $(cat $OUT/step.pid)")
			<-ended
			writeFiles(t, u.out, map[string]string{"go": ""})

			contains(t, issue.label(0, forgetest.Writer).summary, state, "/conductor resume")
			issue.pullRequests(0)
			contains(t, issue.comment(0, forgetest.Writer, "/conductor resume").summary, "is done")
			issue.only()
		})
	}
}

func TestIssueWorkflowOpensOnePullRequestThoughItsRunnerIsLostJustAfter(t *testing.T) {
	t.Parallel()
	for _, setting := range []string{"squash = false", "squash = true"} {
		t.Run(setting, func(t *testing.T) {
			t.Parallel()
			issue := newTicket(t, oneChange(""), setting)
			// The runner goes at its first save after it has pushed a branch.
			issue.beforePush(`if [ ! -e $OUT/lost ] && [ -n "$(git for-each-ref refs/heads/conductor)" ]; then touch $OUT/lost; kill -KILL $(cat $OUT/step.pid); exit 1; fi`)
			issue.label(-1, forgetest.Writer)
			first := issue.only()
			contains(t, issue.comment(0, forgetest.Writer, "/conductor resume").summary, "is done", first.URL)
			issue.only()
			same(t, "the writer's calls", strings.Count(issue.u.calls(), "step.write"), 1)
		})
	}
}

func TestIssueWorkflowNeverStartsFromTheTextThatACommentCameWith(t *testing.T) {
	t.Parallel()
	issue := newTicket(t, oneChange(""))
	// The runner goes once it has claimed the issue, and before it has saved a run.
	issue.beforePush(`if [ ! -e $OUT/lost ] && [ -n "$(git for-each-ref refs/conductor-ci)" ]; then touch $OUT/lost; kill -KILL $(cat $OUT/step.pid); exit 1; fi`)
	issue.label(-1, forgetest.Writer)
	issue.body = "What a stranger has made of it since"
	contains(t, issue.comment(0, forgetest.Writer, "/conductor resume").summary, "give it the label afresh")
	same(t, "calls", issue.u.calls(), "")
	contains(t, issue.label(0, forgetest.Writer).summary, "is done")
}

func TestIssueWorkflowSavesAndStopsWhenItsTimeIsUp(t *testing.T) {
	t.Parallel()
	issue := newTicket(t, oneChange(pause))
	// A slow machine may not have begun the run by then, and is given longer.
	for seconds := 2; ; seconds *= 2 {
		issue.flags = fmt.Sprintf("--stop-after %ds", seconds)
		stopped := issue.label(130, forgetest.Writer)
		if _, err := os.Stat(issue.u.out + "/paused"); err == nil {
			contains(t, stopped.summary, "is interrupted", "time was up after", "/conductor resume")
			break
		}
		issue.git("update-ref", "-d", fmt.Sprint("refs/conductor-ci/issue-", issue.number))
	}
	issue.flags = ""
	writeFiles(t, issue.u.out, map[string]string{"go": ""})
	contains(t, issue.comment(0, forgetest.Writer, "/conductor resume").summary, "is done")
	issue.only()
}

func TestIssueWorkflowFailsButKeepsItsRunIfItsCommentIsVetoed(t *testing.T) {
	t.Parallel()
	files := approvedChange("", "ship")
	files["quiet.conductor.hcl"] = `hook "quiet" {
  on      = ["outbound"]
  command = "! grep -q 'needs you'"
}`
	issue := newTicket(t, files)
	paused := issue.label(1, forgetest.Writer)
	contains(t, paused.log, "the issue got no comment", "quiet")
	same(t, "comments", len(issue.IssueComments(issue.number)), 0)
	contains(t, issue.comment(0, forgetest.Writer, paused.offered(t, "approve")).summary, "is done")
}

func TestIssueWorkflowRefusesUnconfinedAgents(t *testing.T) {
	t.Parallel()
	files := oneChange("")
	files["open.conductor.hcl"] = "sandbox { enabled = false }"
	issue := newTicket(t, files)
	contains(t, issue.label(1, forgetest.Writer).summary, "agents would be unconfined")
	same(t, "calls", issue.u.calls(), "")
}

func TestPolicyWorkflowFailsOnlyAWeakeningChange(t *testing.T) {
	t.Parallel()
	u := newUser(t, map[string]string{
		"go.mod":          "module example.com/app\n",
		"policy.test.hcl": "test \"a typo is trivial\" {\n  task = \"Fix a typo in the README\"\n  expect { tier = \"trivial\" }\n}\n",
	})
	u.conductor(0, "init")
	u.sh("git add -A && git commit -qm 'Add a policy'")
	for mode, code := range map[string]int{`{ standard = "blocking" }`: 0, `{ major = "advisory" }`: 2} {
		branch := fmt.Sprint("merged-", code)
		u.sh("git checkout -q --detach main")
		writeFiles(t, u.dir, map[string]string{"gates.conductor.hcl": "override \"gate\" \"post_qa\" {\n  mode = " + mode + "\n}\n"})
		u.sh("git add -A && git commit -qm Change && git checkout -qb " + branch + " main && git merge -q --no-ff --no-edit HEAD@{1}")
		job := u.runJob("policy.yml", u.dir, branch, nil)
		want := map[string]int{"Format": 0, "Validate": 0, "Test": 0, "Show what changes, and fail if anything is weaker": code}
		same(t, "the steps of "+mode+"\n"+job.log, fmt.Sprint(job.codes), fmt.Sprint(want))
		contains(t, job.summary, `gate.post\_qa`)
		same(t, "marked weaker", strings.Contains(job.summary, "**Weaker**"), code == 2)
	}
}
