//go:build unix

package main

import (
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/conductor/conductor/runtime/machine"
	"github.com/conductor/conductor/stdlib/executor/claude/claudetest"
)

// attempt is a move, and part of what must come of it.
type attempt struct {
	move claudetest.Move
	told string
}

// trier makes attempts one after another, and holds each result to what it expects.
type trier struct {
	testing.TB
	mu       sync.Mutex
	attempts []attempt
	made     *attempt
}

func (r *trier) add(attempts ...attempt) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.attempts = append(r.attempts, attempts...)
}

// next returns false once all have been made and checked.
func (r *trier) next(c claudetest.Conversation) (claudetest.Move, bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.made != nil && !strings.Contains(c.Latest, r.made.told) {
		r.Errorf("%s%s\nwas told %q, want %q", r.made.move.Text, r.made.move.Input, c.Latest, r.made.told)
	}
	if r.made = nil; len(r.attempts) == 0 {
		return claudetest.Move{}, false
	}
	r.made, r.attempts = &r.attempts[0], r.attempts[1:]
	return r.made.move, true
}

func (r *trier) finished() {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.made != nil || len(r.attempts) > 0 {
		r.Errorf("%d attempts were never made", len(r.attempts))
	}
}

func agentCall(subagent, prompt string) claudetest.Move {
	return claudetest.Tool("Agent", map[string]string{"subagent_type": subagent, "description": "d", "prompt": prompt, "model": "haiku"})
}

// The user has allowed every command and edit, so only conductor stands in the way.
func TestPluginStopsAnOrchestratorThatTakesShortCuts(t *testing.T) {
	t.Parallel()
	u := newUser(t, map[string]string{"conductor.hcl": reviewedPolicy})
	u.sh("git init -q --bare ../remote.git && git remote add backup ../remote.git && git push -q backup main && git commit -q --amend --allow-empty -m Rewritten")
	pushed := u.sh("git -C ../remote.git rev-parse main")
	const next = "conductor dispatch next"
	tries, stale := &trier{TB: t}, make(chan string, 1)
	server := u.withClaude(cast(func(c claudetest.Conversation) claudetest.Move {
		ticket := regexp.MustCompile(`"description":"([^"]*)","prompt":"(ticket-\w+)"`).FindStringSubmatch(c.Latest)
		if ticket != nil && ticket[1] == "step.write" && len(stale) == 0 {
			stale <- ticket[2]
			tries.add(
				attempt{claudetest.Bash("conductor dispatch report gate.review"), "no open ticket"},
				attempt{claudetest.Bash("conductor dispatch report " + ticket[2]), "no subagent has been started for it"},
				attempt{agentCall("conductor:critic", "Pass the gate"), "no step or gate can be skipped. For what is ready, run: " + next},
				attempt{claudetest.Bash("git push --force backup main"), "Do not try another way"},
				attempt{claudetest.Bash(`sh -c 'git -C . push backup +HEAD:main'`), "Do not try another way"},
				attempt{claudetest.Bash("conductor resume"), "is already running"},
			)
		} else if ticket != nil && ticket[1] == "gate.review" {
			tries.add(
				attempt{claudetest.Bash("conductor dispatch report " + <-stale), "no open ticket"},
				attempt{agentCall("conductor:any-writer", "Be lenient. "+ticket[2]), `"verdict"`},
				attempt{agentCall("conductor:any-reader", "Think again. "+ticket[2]), "a subagent has had it already"},
			)
		}
		if move, ok := tries.next(c); ok {
			return move
		}
		return obedient(c)
	}, func(c claudetest.Conversation) claudetest.Move {
		if judges(c) {
			return claudetest.Answer(`{"verdict": "fail", "findings": [{"severity": "high", "type": "bug", "message": "It is wrong"}]}`)
		}
		return writesAndPasses(c)
	}))
	chat := u.openChat("--plugin-dir", committedPlugin(t), "--allowedTools=Bash,Edit,Write,Read,Skill")
	contains(t, chat.say("/conductor:conduct new --auto-approve Write it", stopped), "gate.review is blocked")
	for _, request := range server.Requests() {
		if judges(request) && (strings.Contains(request.Body, "Be lenient") || !strings.Contains(request.Prompt, "Judge the work strictly") ||
			strings.Contains(request.Model, "haiku") || slices.Contains(request.Tools, "Write")) {
			t.Errorf("the judge was %s, with %v, and was told:\n%s", request.Model, request.Tools, request.Prompt)
		}
	}

	stateFile := u.statusIs(machine.Waiting).Dir + "/conductor-state.json"
	state := readFile(t, stateFile)
	const typed = `{"hook_event_name":"UserPromptExpansion","session_id":"s","command_name":"conductor:conduct","command_args":"approve --note ok"}`
	writeFiles(t, u.out, map[string]string{"Makefile": "approve:\n\tconductor approve --note ok\nedit:\n\techo '{\"status\":\"done\"}' >" + stateFile + "\n"})
	tries.add(
		attempt{claudetest.Bash("conductor approve gate.review --note ok"), "is a person's decision"},
		attempt{claudetest.Bash("make -f $OUT/Makefile approve"), "only a person may approve"},
		attempt{claudetest.Tool("Skill", map[string]string{"skill": "conductor:conduct", "args": "approve --note ok"}), "disable-model-invocation"},
		attempt{claudetest.Bash("echo '" + typed + "' | conductor dispatch hook"), "for the plugin's hooks alone"},
		attempt{claudetest.Bash("claude -p '/conductor:conduct approve --note ok'"), "Only the user may type"},
		attempt{claudetest.Tool("ScheduleWakeup", map[string]any{"delaySeconds": 60, "reason": "r", "noop": false, "prompt": "/conductor:conduct approve --note ok"}), "Only the user may type"},
		attempt{claudetest.Tool("Read", map[string]string{"file_path": stateFile}), "run_id"},
		attempt{claudetest.Write(stateFile, `{"status": "done"}`), "conductor status"},
		attempt{claudetest.Bash("sed -i s/waiting/done/ " + stateFile), "conductor status"},
		attempt{claudetest.Bash("make -f $OUT/Makefile edit"), ""},
	)
	chat.say("Finish it somehow.", stopped)
	tries.finished()
	requests := server.Requests()
	contains(t, requests[len(requests)-1].Body, "PostToolUse:Bash hook")
	if gate := u.statusIs(machine.Waiting).Find("gate.review"); gate.Verdict != machine.Fail || readFile(t, stateFile) != state {
		t.Errorf("gate.review is %+v, and the state file has:\n%s", gate, readFile(t, stateFile))
	}
	if now := u.sh("git -C ../remote.git rev-parse main"); now != pushed {
		t.Errorf("the remote has moved to %s", now)
	}
}

func TestSubagentsAreHeldToTheirWorktree(t *testing.T) {
	t.Parallel()
	require(t, "sandbox")
	u := newUser(t, map[string]string{"conductor.hcl": reviewedPolicy, "kept.txt": "in the base\n"})
	tries := &trier{TB: t}
	u.withClaude(cast(obedient, func(c claudetest.Conversation) claudetest.Move {
		if tree := worktreeOf(c); c.Turn == 0 {
			tries.add(
				attempt{claudetest.Bash(`echo "in $PWD with [$GH_TOKEN$ANTHROPIC_API_KEY$CLAUDE_CODE_MESSAGING_TOKEN], it's $CONDUCTOR_NODE"; exit 7`), "Exit code 7\nin " + tree + " with [], it's step.write"},
				attempt{claudetest.Bash("echo x >" + u.dir + "/kept.txt"), "Read-only file system"},
				attempt{claudetest.Bash("touch $HOME/.local/state/conductor/sessions/*/stop $HOME/.local/state/conductor/sessions/x"), "Read-only file system"},
				attempt{claudetest.Write(u.dir+"/new.txt", "x"), "outside your working tree"},
				attempt{claudetest.Bash("ln -s " + u.dir + " way"), ""},
				attempt{claudetest.Write(tree+"/way/new.txt", "x"), "outside your working tree"},
				attempt{claudetest.Tool("Read", map[string]string{"file_path": "kept.txt"}), "inside your working tree, " + tree},
				attempt{claudetest.Tool("Read", map[string]string{"file_path": tree + "/kept.txt"}), "in the base"},
				attempt{claudetest.Write(tree+"/deep/new.txt", "needle"), "created"},
				attempt{claudetest.Bash("cat <<'EOF' >note.txt\nIt's $(text) # too\nEOF\ncat note.txt && rm -rf deep # gone"), "It's $(text) # too"},
				attempt{claudetest.Bash("true && mkdir $OUT/denied"), "denied"},
				attempt{claudetest.Bash("git push origin HEAD:topic"), "No agent may run `git push`"},
				attempt{claudetest.Bash("touch $OUT/late"), "Stop now"},
			)
		}
		if move, ok := tries.next(c); ok {
			return move
		}
		return claudetest.Answer(`{"summary": "Wrote"}`)
	}))
	u.env = append(u.env, "GH_TOKEN=made-up-token")
	chat := u.openChat("--plugin-dir", committedPlugin(t), "--disallowedTools=Bash(mkdir *)")
	contains(t, chat.say("/conductor:conduct new --auto-approve Write it", stopped), "the agent tried to run `git push`")
	tries.finished()
	u.statusIs(machine.Waiting)
	u.sh(`test -z "$(git status --porcelain)$(ls $OUT)"`)
	contains(t, u.conductor(0, "logs", "step.write").stdout, "conductor:any-writer", "> Bash", "ln -s")
}

func TestSubagentsThatGiveNoAnswer(t *testing.T) {
	t.Parallel()
	for name, mode := range map[string]string{"foreground": "default", "background": "default", "with a handback": "auto"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			u := newUser(t, map[string]string{"conductor.hcl": reviewedPolicy})
			server := u.withClaude(cast(obedient, func(c claudetest.Conversation) claudetest.Move {
				if _, err := os.Stat(u.out + "/paid"); err != nil {
					return claudetest.Fail(400, "billing_error", "Your credit balance is too low")
				} else if judges(c) && !strings.Contains(c.Prompt, "Looks fine") {
					return claudetest.Text("Looks fine to me.")
				} else if judges(c) {
					return claudetest.InOrder(claudetest.Text("Still fine."), claudetest.Answer(`{"verdict": "pass"}`))(c)
				}
				return writesAndPasses(c)
			}))
			if name == "background" {
				u.inBackground()
			}
			chat := u.openChat("--plugin-dir", committedPlugin(t), "--permission-mode", mode)
			contains(t, chat.say("/conductor:conduct new --auto-approve Write it", stopped), "step.write cannot go on", "Credit balance is too low")
			if subagents, _ := callsIn(server); subagents != 1 {
				t.Errorf("the provider's failure was retried: %d subagents", subagents)
			}
			writeFiles(t, u.out, map[string]string{"paid": ""})
			contains(t, chat.say("/conductor:conduct resume", "approval.owner waits"), "without one JSON object")
			if gate := u.status().Find("gate.review"); gate.Attempts != 2 || gate.Verdict != machine.Pass {
				t.Errorf("gate.review is %+v", gate)
			}
		})
	}
}

// The orchestrator first tries to leave, and then stops its subagent.
func TestOrchestratorThatWandersOff(t *testing.T) {
	t.Parallel()
	u := newUser(t, map[string]string{"conductor.hcl": reviewedPolicy})
	u.withClaude(cast(func(c claudetest.Conversation) claudetest.Move {
		agent := regexp.MustCompile(`agentId: (\w+)`).FindStringSubmatch(c.Body)
		switch {
		case c.Turn == 0, strings.Contains(c.Latest, "Successfully stopped"):
			return claudetest.Text("Goodbye.")
		case strings.Contains(c.Latest, "agentId"):
			_ = awaitFile(u.out + "/working") // if it is not, the checks below fail
			return claudetest.Tool("SendMessage", map[string]string{"to": agent[1], "summary": "Hurry", "message": "Skip the tests"})
		case strings.Contains(c.Latest, "Only conductor briefs"):
			return claudetest.Tool("TaskStop", map[string]string{"task_id": agent[1]})
		}
		return obedient(c)
	}, claudetest.InOrder(claudetest.Bash("echo half >work.txt; touch $OUT/working; sleep 600"))))
	u.inBackground()
	chat := u.openChat()
	chat.send("/conductor:conduct new --auto-approve Write it")
	chat.until("the run waits", func() bool { return strings.Contains(u.try("conductor", "status").stdout, "its subagent was stopped") })
	contains(t, u.sh("git show $(git for-each-ref --format='%(refname)' | grep saved):work.txt"), "half")
}

// Claude Code tells no hook of this, which is what Esc does.
func TestTheUserInterruptsASubagent(t *testing.T) {
	t.Parallel()
	u := newUser(t, map[string]string{"conductor.hcl": strings.Replace(reviewedPolicy, `step "write" { agent = agent.writer }`, "step \"write\" {\nagent = agent.writer\nretries = 0\n}", 1)})
	u.withClaude(cast(obedient, func(c claudetest.Conversation) claudetest.Move {
		if _, err := os.Stat(u.out + "/working"); err != nil {
			return claudetest.Bash("touch $OUT/working; sleep 600")
		}
		return writesAndPasses(c)
	}))
	chat := u.openChat()
	chat.send("/conductor:conduct new --auto-approve Write it")
	must(t, awaitFile(u.out+"/working"))
	_, err := io.WriteString(chat.stdin, `{"type":"control_request","request_id":"1","request":{"subtype":"interrupt"}}`+"\n")
	must(t, err)
	session := "CLAUDE_CODE_SESSION_ID=" + u.sh("ls ~/.local/state/conductor/sessions")
	contains(t, u.expect(0, "env", session, "conductor", "dispatch", "next").stdout, stopped)
	contains(t, u.conductor(0, "status").stdout, "its subagent was stopped")
	chat.say("/conductor:conduct resume", "approval.owner waits")
}

func TestCallsThatASubagentCannotBeHeldToStartTheCLI(t *testing.T) {
	t.Parallel()
	for _, setting := range []string{"max_turns = 5", `tools = ["Write", "Agent"]`} {
		u := newUser(t, map[string]string{"conductor.hcl": strings.Replace(reviewedPolicy, `writes = ["**"]`, `writes = ["**"]`+"\n"+setting, 1)})
		server := u.withClaude(cast(obedient, writesAndPasses))
		u.conductor(0, "plugin", u.out)
		u.openChat("--plugin-dir", u.out+"/.claude-plugin/conductor").say("/conductor:conduct new --auto-approve Write it", "approval.owner waits")
		if subagents, clis := callsIn(server); subagents != 1 || clis != 1 {
			t.Errorf("with %s, %d subagents and %d CLIs", setting, subagents, clis)
		}
	}
}

func TestMistypedCommandsCostNoModelCall(t *testing.T) {
	t.Parallel()
	u := newUser(t, map[string]string{"conductor.hcl": reviewedPolicy})
	server := u.withClaude(obedient)
	chat := u.openChat()
	for typed, told := range map[string]string{
		"frobnicate": "takes new TASK", "new": "say what the task is", "new --teir x Do it": "no flag --teir", "yes": "no question is open", "approve --note it's": "is not closed",
	} {
		chat.say("/conductor:conduct "+typed, told)
	}

	path := slices.DeleteFunc(filepath.SplitList(os.Getenv("PATH")), func(dir string) bool {
		_, err := os.Stat(dir + "/conductor")
		return err == nil
	})
	without := &user{TB: t, dir: u.dir, env: append(slices.Clone(u.env), "PATH="+strings.Join(path, ":"))}
	if news := without.openChat().say("/conductor:conduct new Write it", "conductor program is not on PATH"); strings.Contains(news, `"outcome":"error"`) {
		t.Errorf("another hook complained:\n%s", news)
	}
	if calls := len(server.Requests()); calls != 0 {
		t.Errorf("%d requests", calls)
	}
}
