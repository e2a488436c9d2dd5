//go:build unix

package main

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/conductor/conductor/lang"
	"github.com/conductor/conductor/runtime/machine"
	"github.com/conductor/conductor/runtime/process"
	"github.com/conductor/conductor/stdlib/executor/claude/claudetest"
	"github.com/conductor/conductor/stdlib/executor/gemini/geminitest"
	"github.com/conductor/conductor/stdlib/executor/modeltest"
	"github.com/conductor/conductor/stdlib/executor/scripted"
)

// The same calls are made by CLIs, which report their own cost, and then by subagents.
func TestSubagentsCostWhatTheCLIReportsAndSpendTheBudget(t *testing.T) {
	t.Parallel()
	policy := strings.Replace(reviewedPolicy, `step "write" { agent = agent.writer }`, `step "write" { agent = agent.writer }
step "tidy" {
  agent = agent.writer
  model = "haiku"
  after = [step.write]
}`, 1)
	u := newUser(t, map[string]string{"conductor.hcl": strings.Replace(policy, `{ prompt = "Judge the work strictly." }`, "{\nprompt = \"Judge.\"\nmodel = \"sonnet\"\n}", 1)})
	server := u.withClaude(cast(obedient, func(c claudetest.Conversation) claudetest.Move {
		if judges(c) {
			return writesAndPasses(c)
		}
		return claudetest.InOrder(claudetest.Bash("echo more >>work.txt"), claudetest.Answer(`{"summary": "Wrote"}`))(c)
	}))
	cli := claudetest.CLI(t)
	u.expect(0, cli, "plugin", "marketplace", "add", marketplace(t))
	u.expect(0, cli, "plugin", "install", "conductor@conductor")
	u.sh("mkdir -p ~/.claude/plugins/data/conductor-conductor") // as any session does, and no hook runs without it
	u.conductor(3, "apply", "--auto-approve", "Write it")
	for _, request := range server.Requests() {
		lacks(t, request.Body, "unfinished conductor run")
	}
	reported := u.status()

	chat := u.openChat("--permission-mode=default")
	contains(t, chat.say("/conductor:conduct new --budget 0.01 Write it", asking), "own turns come on top")
	contains(t, chat.say("/conductor:conduct yes", stopped), "its budget is $0.01")
	same(t, "calls within the budget", u.status().Calls, 1)
	chat.say("/conductor:conduct resume --budget 1", "approval.owner waits")
	if got := u.status(); got.RunID == reported.RunID || got.UnpricedCalls != 0 || math.Abs(got.CostUSD-reported.CostUSD) > 1e-9 {
		t.Errorf("run %s cost %v with %d unpriced calls, and the CLIs reported %v", got.RunID, got.CostUSD, got.UnpricedCalls, reported.CostUSD)
	}
}

// playing has a model give the answers of a script of the scripted executor.
func playing(t *testing.T, path string) claudetest.Script {
	t.Helper()
	body, diags := lang.ParseData(path, readFile(t, path))
	script, more := scripted.Decode(body, ".")
	if diags = append(diags, more...); diags.HasErrors() {
		t.Fatal(diags)
	}
	return func(c claudetest.Conversation) claudetest.Move {
		if judges(c) {
			return claudetest.Answer(`{"verdict": "pass"}`)
		}
		turn, _ := script.Choose([]string{scripted.BareID(regexp.MustCompile(`You are (\S+) in phase`).FindStringSubmatch(c.Prompt)[1]), "*"}, 1)
		files, _ := turn.Changes() // it names no folder that could be missing
		var moves []claudetest.Move
		for _, name := range slices.Sorted(maps.Keys(files)) {
			moves = append(moves, claudetest.Bash(fmt.Sprintf("mkdir -p $(dirname %s) && printf %%s %s >%[1]s", name, process.ShellWord(files[name]))))
		}
		return claudetest.InOrder(append(moves, claudetest.Answer(string(turn.Answer)))...)(c)
	}
}

// The task is longer than what Claude Code takes from a hook as text.
func TestPluginCarriesAMajorRunWithAPanelOfTwoVendors(t *testing.T) {
	t.Parallel()
	u := newUser(t, map[string]string{"conductor.hcl": `
import "std/sdlc" {}
repo "app" { test = "true" }
override "variable" "scanner_tiers" { default = [] }
override "variable" "other_vendors" { default = ["gemini"] }`})
	gemini := geminitest.NewServer(t, modeltest.InOrder(modeltest.Answer(`{"verdict": "pass"}`)))
	u.env = append(u.env, gemini.Env(t)...)
	home := u.sh("echo $HOME") // which has Gemini's settings
	server, bin := u.withClaude(cast(obedient, playing(t, "testdata/major_answers.hcl"))), t.TempDir()
	must(t, os.Symlink(geminitest.CLI(t), bin+"/gemini"))
	u.env = append(u.env, "HOME="+home, "PATH="+bin+":"+u.sh("echo $PATH"))
	u.inBackground()

	chat := u.openChat()
	task := "Build a service\n" + strings.Repeat("It greets people. ", 700) + "That is all."
	contains(t, chat.say("/conductor:conduct new --tier major "+task, asking), "Stop says: Task", "Stop says: Tier major")
	contains(t, chat.say("/conductor:conduct yes", stopped), "Stop says: approval.brd waits", "Stop says: To go on here")
	contains(t, chat.say("/conductor:conduct approve", "Stop says: Run "), u.status().RunID+" is done")

	status := u.statusIs(machine.Done)
	if subagents, clis := callsIn(server); clis != 0 || len(gemini.Requests()) == 0 || subagents+len(gemini.Requests()) != status.Calls || status.UnpricedCalls != 0 {
		t.Errorf("%d subagents, %d CLIs and %d requests to Gemini made %d calls, %d unpriced", subagents, clis, len(gemini.Requests()), status.Calls, status.UnpricedCalls)
	}
	for _, request := range server.Requests() {
		if request.Subagent {
			contains(t, request.Prompt, task)
		}
	}
	u.conductor(0, "verify", "--commit", status.Branch)
}

func TestPluginRunsConcertoOverTwoRepositories(t *testing.T) {
	t.Parallel()
	u := newUser(t, calculatorWith("import \"std/concerto\" {}\nrepo \"other\" {\npath = \"../other\"\ntest = \"go test ./...\"\n}"))
	writeFiles(t, u.dir+"/../other", calculators["go"].files())
	u.sh("cd ../other && " + initRepository)
	server := u.withClaude(cast(obedient, func(c claudetest.Conversation) claudetest.Move {
		if !strings.Contains(string(c.Schema), `"subtasks"`) {
			return concertoModel(c)
		} else if c.Turn == 0 {
			copies := regexp.MustCompile(`/\S*/worktrees/[\w/.-]*\w`).FindAllString(c.Prompt, -1)
			other := slices.DeleteFunc(copies, func(dir string) bool { return dir == worktreeOf(c) })
			return claudetest.Tool("Read", map[string]string{"file_path": cmp.Or(other...) + "/calc.go"})
		}
		contains(t, c.Latest, "func Abs")
		const subtask = `{"id": %q, "title": "Mend abs", "description": "d", "repo": %[1]q, "blocked_by": [], "criteria": ["AC1"]}`
		return claudetest.Answer(`{"outputs": {"subtasks": [` + fmt.Sprintf(subtask, "app") + "," + fmt.Sprintf(subtask, "other") + `]}}`)
	}))
	u.openChat().say("/conductor:run --auto-approve abs is wrong", stopped)

	status := u.statusIs(machine.Done)
	if _, clis := callsIn(server); clis != 0 || len(status.Results) != 2 || status.Results[0].RepoDir == status.Results[1].RepoDir {
		t.Fatalf("%d CLIs led to %+v", clis, status.Results)
	}
	for _, result := range status.Results {
		contains(t, u.sh("cd "+result.RepoDir+` && test -z "$(git status --porcelain)" && git show `+result.Branch+":calc.go"), "max(n, -n)")
	}
}
