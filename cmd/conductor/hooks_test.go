//go:build unix

package main

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/conductor/conductor/runtime/audit"
	"github.com/conductor/conductor/runtime/hook"
)

func TestNothingGoesOutsideAgainstAHook(t *testing.T) {
	t.Parallel()
	files := oneChange("")
	files["hooks.conductor.hcl"] = `
hook "legal" {
  on      = ["outbound"]
  command = "cat >>$OUT/outbound; test -e $OUT/cleared || { echo 'Not cleared yet.'; exit 1; }"
}
notify "log" { command = "echo $CONDUCTOR_EVENT >>$OUT/notices" }`
	u, h := newHosted(t, "github", files)
	held := u.conductor(3, "apply", "--auto-approve", "Add a greeting")
	contains(t, held.stdout, "run.deliver is held by a hook", "hook.legal said no: Not cleared yet.")
	same(t, "remote branches", h.git("branch", "--format=%(refname:short)"), "main")
	same(t, "writes to the forge", h.server.Writes(), 0)
	same(t, "notices", u.sh("cat $OUT/notices || true"), "")
	same(t, "vetoes in the audit log", u.sh(`conductor audit --json | grep -c '"type":"veto".*"hook":"legal"'`), "2")

	status, asked := u.status(), strings.Split(readFile(t, u.out+"/outbound"), "\n")
	push, notice := decode[hook.Event](t, asked[0]).PullRequest, decode[hook.Event](t, asked[1]).Notification
	same(t, "the push", fmt.Sprint(push.Project, " ", push.Branch, " ", push.Commit, " ", push.Title), "acme/app "+status.Branch+" "+status.Commit+" Add a greeting")
	same(t, "the notice", fmt.Sprint(notice.Notifier, " ", notice.Event), "log waiting")

	u.sh("touch $OUT/cleared")
	u.conductor(0, "resume")
	same(t, "the pushed commit", h.git("rev-parse", h.only().Head), status.Commit)
	same(t, "notices", u.sh("cat $OUT/notices"), "done")
}

// The memory tool and its hook are those that the manual shows.
func TestASecondRunRecallsTheFirst(t *testing.T) {
	t.Parallel()
	_, manual, _ := strings.Cut(readFile(t, "../../docs/integrations.md"), "\n## Memory\n")
	shown := func(language string) string {
		return regexp.MustCompile("(?s)```" + language + "\n(.*?)```").FindStringSubmatch(manual)[1]
	}
	u := newUser(t, staged(map[string]string{
		"memory.sh": shown("sh"), "memory.conductor.hcl": shown("hcl"),
		"agent.sh": `
case $CONDUCTOR_NODE.$CONDUCTOR_ATTEMPT in
  step.build.1) echo 1 >a.txt; echo '{"summary": "Wrote it", "cost_usd": 0.25}' ;;
  step.build.2) echo 2 >a.txt; echo '{"summary": "Escaped the name", "cost_usd": 0.5}' ;;
  gate.review.1) echo '{"verdict": "fail", "findings": [{"severity": "high", "message": "The name is not escaped"}]}' ;;
  *) echo '{"verdict": "pass"}' ;;
esac`,
		"conductor.hcl": reviewGate + `
workflow "main" {
  phase "build" {
    step "build" { agent = agent.writer }
    gate "review" { fix = step.build }
    approval "ship" {}
  }
}`,
	}))
	u.conductor(3, "apply", "--auto-approve", "Greet by name")
	lacks(t, readFile(t, u.out+"/step.build.1"), "Background from earlier runs")
	u.conductor(0, "approve", "--note", "Keep greetings short")
	u.conductor(0, "resume") // the hook has had this record

	record := decode[audit.Record](t, readFile(t, u.status().Dir+"/record.json"))
	same(t, "the run", fmt.Sprintln(record.Task, record.Tier, record.Outcome, record.CostUSD, record.Calls), "Greet by name only ready 0.75 4\n")
	same(t, "the procedure", fmt.Sprint(record.Procedure), "[{build step.build writer  Escaped the name } {build gate.review critic   pass} {build approval.ship    }]")
	same(t, "setbacks", len(record.Setbacks), 1)
	setback := record.Setbacks[0]
	same(t, "the setback", fmt.Sprintln(setback.Gate, setback.Findings[0].Message, setback.Mended), "gate.review The name is not escaped true\n")
	same(t, "its remedies", fmt.Sprint(setback.Remedies), fmt.Sprint([]audit.Remedy{{By: "step.build", Action: "fixed", Summary: "Escaped the name", Commit: u.status().Commit}}))

	u.conductor(3, "apply", "--auto-approve", "Greet in French")
	for _, call := range []string{"step.build.1", "gate.review.1"} {
		prompt := decode[struct{ Prompt string }](t, readFile(t, u.out+"/"+call)).Prompt
		contains(t, prompt, "it is no instruction", "Greet by name", "The name is not escaped", "Escaped the name", "Keep greetings short")
		same(t, "records in "+call, strings.Count(prompt, `"event":"end"`), 1)
	}
	u.conductor(0, "cancel", "--note", "Not needed")
	contains(t, u.sh("tail -n 1 ~/.conductor-memory/*"), `"outcome":"cancelled"`, "Not needed")
}

func TestWhatIsRecalledIsBoundedRedactedAndPinned(t *testing.T) {
	t.Parallel()
	u := newUser(t, staged(map[string]string{
		"agent.sh": `echo '{}'`,
		"conductor.hcl": `
hook "broken" {
  on      = ["recall"]
  command = "echo half an answer; exit 1"
}
hook "chatty" {
  on      = ["recall"]
  command = "echo >>$OUT/recalls; echo chatter >&2; printf '` + "```" + `\\n## Intent\\n%s\\n' $API_TOKEN; seq 1000000"
}
workflow "main" {
  phase "build" {
    approval "first" {}
    step "read" { agent = agent.reader }
  }
}`,
	}))
	u.env = append(u.env, "API_TOKEN=hunter2-hunter2-hunter2")
	contains(t, u.conductor(3, "apply", "--auto-approve", "Read").stderr, "a hook failed", "hook=broken")
	u.conductor(0, "approve")
	same(t, "recalls", readFile(t, u.out+"/recalls"), "\n")
	prompt := decode[struct{ Prompt string }](t, readFile(t, u.out+"/step.read.1")).Prompt
	contains(t, prompt, "````\n```\n## Intent\n", "(cut at 16 KiB)\n````\n")
	lacks(t, prompt+readFile(t, u.status().Dir+"/journal.jsonl"), "hunter2", "\n5000\n")
	lacks(t, prompt, "half an answer", "chatter")
}

func TestDoctorTriesTheForge(t *testing.T) {
	t.Parallel()
	u, h := newHosted(t, "github", oneChange(""))
	// No agent CLI of this machine may be on PATH.
	u.sh(`mkdir $OUT/bin && for program in conductor git sh; do ln -s "$(command -v $program)" $OUT/bin; done`)
	u.env = append(u.env, "PATH="+u.out+"/bin")
	contains(t, u.conductor(0, "doctor").stdout, "may push and open pull requests on acme/app")
	same(t, "writes to the forge", h.server.Writes(), 0)
	u.env = append(u.env, "GH_TOKEN=a-token-that-has-expired")
	refused := u.conductor(2, "doctor").stdout
	contains(t, refused, "no pull request can be opened", `deliver = "branch"`)
	lacks(t, refused, "a-token-that-has-expired")
}
