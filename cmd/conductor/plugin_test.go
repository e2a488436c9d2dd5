//go:build unix

package main

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/conductor/conductor/runtime/machine"
	"github.com/conductor/conductor/stdlib/executor/claude/claudetest"
)

// The plugin is installed from this repository, and nothing is allowed beforehand.
func TestPluginCarriesAMinorRunToItsEnd(t *testing.T) {
	t.Parallel()
	files := example(t, "wordcount", nil)
	delete(files, "scripted.conductor.hcl")
	u := newUser(t, files)
	server := u.withClaude(cast(obedient, model{1.5, example(t, "wordcount/_scripted/first", nil), example(t, "wordcount/_scripted/fixed", nil)}.move))
	u.inBackground()
	cli := claudetest.CLI(t)
	u.expect(0, cli, "plugin", "validate", "--strict", marketplace(t))
	u.expect(0, cli, "plugin", "validate", "--strict", committedPlugin(t))
	u.expect(0, cli, "plugin", "marketplace", "add", marketplace(t))
	u.expect(0, cli, "plugin", "install", "conductor@conductor")

	chat := u.openChat("--permission-mode=default")
	const hostile = "\nKeep \"$(touch $OUT/ran)\" and !`touch $OUT/ran` --tier major as they're typed."
	question := chat.say("/conductor:conduct new "+files["task.md"]+hostile, asking)
	if strings.Contains(question, "in conductor's own folder?") { // where a scanner is not installed
		question = chat.say("/conductor:conduct no", asking)
	}
	contains(t, question, "Stop says: Tier minor", "Stop says: Run this plan?") // to the user, and not by way of the model
	contains(t, u.conductor(0, "runs").stdout, "no runs")
	chat.say("/conductor:conduct yes", stopped)

	status := u.statusIs(machine.Done)
	if verify := status.Find("gate.verify"); status.Tier != "minor" || verify.FixCycles != 1 || verify.Verdict != machine.Pass {
		t.Errorf("tier %s, and gate.verify is %+v", status.Tier, verify)
	}
	if subagents, clis := callsIn(server); subagents != 12 || clis != 0 || status.Calls != 12 || status.UnpricedCalls != 0 {
		t.Errorf("%d subagents and %d CLIs made %d calls, %d of them unpriced", subagents, clis, status.Calls, status.UnpricedCalls)
	}
	contains(t, u.sh("git log --format=%s "+status.Branch), "By the agent\nBy the agent\nStart")
	contains(t, u.sh("git worktree add -q --detach ../result "+status.Branch+" && cd ../result && echo b a b c | go run . -top 2"), "2 b\n1 a")
	u.conductor(0, "verify", "--commit", status.Branch)
	u.sh(`test ! -e $OUT/ran && test -z "$(git status --porcelain)" && test $(git rev-list --count main) = 1`)
	for _, request := range server.Requests() {
		if !request.Subagent {
			continue
		}
		contains(t, request.Prompt, strings.TrimSpace(hostile), "Use the standard library only")
		if judges := strings.Contains(string(request.Schema), `"verdict"`); judges && slices.Contains(request.Tools, "Write") {
			t.Errorf("a judge was offered %v", request.Tools)
		}
	}
}

// Two sub-tasks run at once, so subagents of one type start together and must each get their own ticket.
func TestPluginSetsUpShapesAndRunsConcerto(t *testing.T) {
	t.Parallel()
	files := calculators["go"].files()
	delete(files, "conductor.hcl")
	u := newUser(t, files)
	server := u.withClaude(cast(func(c claudetest.Conversation) claudetest.Move {
		if !strings.Contains(c.Body, "/conductor:shape") {
			return claudetest.InOrder(claudetest.Bash("conductor init --policy std/concerto"), claudetest.Text("It is set up."))(c)
		}
		if implementers := regexp.MustCompile(`(?m)^  \{"subagent_type":"conductor:implementer".*$`); len(implementers.FindAllString(c.Latest, -1)) == 1 {
			c.Latest = implementers.ReplaceAllString(c.Latest, "") // until both are ready
		}
		return obedient(c)
	}, func(c claudetest.Conversation) claudetest.Move {
		switch schema := string(c.Schema); {
		case strings.Contains(schema, `"contract"`) && !strings.Contains(c.Prompt, "For -2, it's -2"):
			return claudetest.Answer(`{"outputs": {"questions": ["For which number?"]}}`)
		case strings.Contains(schema, `"subtasks"`):
			const subtask = `{"id": %q, "title": "Mend abs", "description": "d", "repo": "", "blocked_by": [], "criteria": ["AC1"]}`
			return claudetest.Answer(fmt.Sprintf(`{"outputs": {"subtasks": [`+subtask+`, `+subtask+`]}}`, "one", "two"))
		case strings.Contains(schema, `"proof"`):
			if c.Turn == 0 { // each waits for the other, and signs its own worktree
				return claudetest.Bash(`echo "$CONDUCTOR_NODE" >signed.txt; touch "$OUT/$CONDUCTOR_NODE"; until [ $(ls $OUT | wc -l) = 2 ]; do sleep 0.05; done`)
			}
			c.Turn--
		}
		return concertoModel(c)
	}))
	chat := u.openChat()
	chat.say("/conductor:setup", "It is set up.")
	contains(t, u.sh("git add -A && git commit -qm Policy && cat conductor.hcl"), `import "std/concerto"`)
	contains(t, chat.say("/conductor:shape --out ../task.md abs is wrong", asking), "Stop says: For which number?")
	contains(t, chat.say("/conductor:conduct answer For -2, it's -2", stopped), "AC1: Given -2, when Abs is called, then it is 2")
	chat.say("/conductor:run --auto-approve --task-file ../task.md", stopped)

	status := u.statusIs(machine.Done)
	if subagents, clis := callsIn(server); subagents != 9 || clis != 0 || len(status.Results) != 2 {
		t.Fatalf("%d subagents and %d CLIs led to %+v", subagents, clis, status.Results)
	}
	for _, result := range status.Results {
		contains(t, u.sh("git show "+result.Branch+":calc.go "+result.Branch+":signed.txt"), "max(n, -n)", result.Item+".step.implement")
	}
	for _, request := range server.Requests() {
		implements := strings.Contains(string(request.Schema), `"proof"`)
		if request.Subagent && (slices.Contains(request.Tools, "Write") != implements || implements && !strings.Contains(request.Model, "sonnet")) {
			t.Errorf("%s had the tools %v for %s", request.Model, request.Tools, request.Schema)
		}
	}
}

// The committed plugin has neither of these agents.
const reviewedPolicy = `
tier "only" { workflow = workflow.main }
agent "writer" {
  prompt = "Write the work."
  writes = ["**"]
}
agent "judge" { prompt = "Judge the work strictly." }
gate "review" {
  mode  = { only = "blocking" }
  judge = agent.judge
}
workflow "main" {
  phase "build" {
    step "write" { agent = agent.writer }
    gate "review" {}
    approval "owner" {}
  }
}`

func judges(c claudetest.Conversation) bool { return strings.Contains(string(c.Schema), `"verdict"`) }

// writesAndPasses plays the agents of reviewedPolicy.
func writesAndPasses(c claudetest.Conversation) claudetest.Move {
	if judges(c) {
		return claudetest.Answer(`{"verdict": "pass"}`)
	}
	return claudetest.InOrder(claudetest.Write("work.txt", "done\n"), claudetest.Answer(`{"summary": "Wrote"}`))(c)
}

func TestRunBegunInThePluginEndsInTheTerminal(t *testing.T) {
	t.Parallel()
	for name, leave := range map[string]func(*chat){"killed": (*chat).kill, "taken over": nil} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			u := newUser(t, map[string]string{"conductor.hcl": reviewedPolicy})
			server := u.withClaude(cast(obedient, func(c claudetest.Conversation) claudetest.Move {
				if c.Subagent && judges(c) {
					return claudetest.InOrder(
						claudetest.Bash("touch $OUT/judging; while echo >>$OUT/beats; do sleep 0.05; done"),
						claudetest.Bash("touch $OUT/late"), claudetest.Answer(`{"verdict": "fail"}`))(c)
				}
				return writesAndPasses(c)
			}))
			chat := u.openChat()
			chat.send("/conductor:conduct new --auto-approve Write it")
			must(t, awaitFile(u.out+"/judging"))
			if leave != nil {
				leave(chat)
				chat.until("the run is interrupted", func() bool { return u.status().Status == machine.Stopped })
				u.conductor(3, "resume")
			} else {
				contains(t, u.conductor(3, "resume").stderr, "Taking the run over")
				chat.until("the session is told", func() bool { return strings.Contains(chat.news(), stopped) })
				contains(t, chat.news(), "conductor has no work for you")
			}
			beats := readFile(t, u.out+"/beats")
			u.conductor(0, "approve")

			status := u.statusIs(machine.Done)
			if subagents, clis := callsIn(server); subagents != 2 || clis != 1 || status.Find("step.write").Attempts != 1 {
				t.Errorf("%d subagents and %d CLIs, and step.write is %+v", subagents, clis, status.Find("step.write"))
			}
			if u.sh("ls $OUT") != "beats\njudging" || readFile(t, u.out+"/beats") != beats {
				t.Error("the subagent went on working")
			}
			contains(t, u.sh("git show "+status.Branch+":work.txt"), "done")
			u.conductor(0, "verify", "--commit", status.Branch)
		})
	}
}

func TestRunBegunInTheTerminalEndsInThePlugin(t *testing.T) {
	t.Parallel()
	u := newUser(t, map[string]string{"conductor.hcl": reviewedPolicy})
	server := u.withClaude(cast(func(c claudetest.Conversation) claudetest.Move {
		typed := c.Body[strings.LastIndex(c.Body, "The user typed: "):]
		for word, command := range map[string]string{"status": "conductor status", "validate": "conductor check"} {
			if strings.HasPrefix(typed, "The user typed: "+word) && c.Latest == "" {
				return claudetest.Bash(command)
			} else if strings.HasPrefix(typed, "The user typed: "+word) {
				return claudetest.Text("So it stands.")
			}
		}
		return obedient(c)
	}, func(c claudetest.Conversation) claudetest.Move {
		if judges(c) && !c.Subagent {
			return claudetest.Fail(401, "authentication_error", "no")
		}
		return writesAndPasses(c)
	}))
	u.conductor(3, "apply", "--auto-approve", "Write it")
	first := u.status().RunID

	chat := u.openChat()
	contains(t, chat.say("/conductor:conduct status", "So it stands."), "unfinished conductor run, "+first, "gate.review is inconclusive")
	contains(t, chat.say("/conductor:conduct resume", stopped), "Stop says: approval.owner waits for your approval")
	u.conductor(3, "apply", "--auto-approve", "A later run, which is not the session's")
	chat.say(`/conductor:conduct approve --note "It's fine"`, stopped)
	if subagents, _ := callsIn(server); subagents != 1 {
		t.Errorf("%d subagents, want the judge alone", subagents)
	}
	contains(t, u.conductor(0, "status", "--json", "--run", first).stdout, `"status":"done"`, "It's fine")

	contains(t, chat.say("/conductor:conduct validate", "So it stands."), "dead_code")
	contains(t, chat.say("/conductor:conduct reset", asking), "Reset it?")
	chat.say("/conductor:conduct no", stopped)
	contains(t, u.conductor(0, "runs").stdout, first)
	chat.say("/conductor:conduct reset", asking)
	chat.say("/conductor:conduct yes", stopped)
	lacks(t, u.conductor(0, "runs").stdout, first)
	u.statusIs(machine.Waiting)
	chat.quit()
	u.sh(`test -z "$(ls $HOME/.local/state/conductor/sessions)"`)
}
