//go:build unix

package main

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/conductor/conductor/runtime/machine"
	"github.com/conductor/conductor/runtime/process"
	"github.com/conductor/conductor/stdlib/executor/modeltest"
)

// hookedSession stands in for Claude Code, where its real timing could not be had: it calls the hooks itself.
type hookedSession struct{ *user }

func (u *user) hookedSession(plugin string) hookedSession {
	owner := "hooked-" + strings.ReplaceAll(u.out, "/", "-")
	inside := *u
	inside.env = append(slices.Clone(u.env), "CLAUDE_CODE_SESSION_ID=s", "CLAUDE_PLUGIN_ROOT="+plugin, "CONDUCTOR_OWNER="+owner+"/")
	u.Cleanup(func() { must(u, process.Sweep(owner)) })
	return hookedSession{&inside}
}

func (s hookedSession) event(name, fields string) string {
	s.Helper()
	event := fmt.Sprintf(`{"hook_event_name":%q,"session_id":"s","cwd":%q,%s}`, name, s.dir, fields)
	return s.expect(0, "sh", "-c", `printf %s "$0" | conductor dispatch hook`, event).stdout
}

func (s hookedSession) typed(command, words string) string {
	s.Helper()
	return s.event("UserPromptExpansion", fmt.Sprintf(`"command_name":"conductor:%s","command_args":%s`, command, modeltest.JSON(words)))
}

// conduct returns what the orchestrator is told after a command that is taken.
func (s hookedSession) conduct(words string) string {
	s.Helper()
	contains(s, s.typed("conduct", words), "has taken the user's command")
	return s.conductor(0, "dispatch", "next").stdout
}

// start has the subagent "a" take the ticket that the advice offers, and returns the fields that name it.
func (s hookedSession) start(advice string) (agent string) {
	s.Helper()
	launch := regexp.MustCompile(`\{"subagent_type":("[^"]*").*\}`).FindStringSubmatch(advice)
	contains(s, s.event("PreToolUse", `"tool_name":"Agent","tool_input":`+launch[0]), `"allow"`)
	agent = `"agent_id":"a","agent_type":` + launch[1]
	s.event("SubagentStart", agent)
	return agent
}

func TestTypedCommandsHarmNoOtherWork(t *testing.T) {
	t.Parallel()
	files := awaitingApproval()
	files["agent.sh"] = `case $CONDUCTOR_NODE.$CONDUCTOR_ATTEMPT in
  shaper.*) echo '{"outputs": {"questions": ["Which?"]}}' ;;
  *.1) echo '{"question": "Which database?"}' ;;
  *) echo x >work.txt; echo '{}' ;;
esac`
	u := newUser(t, files)
	s := u.hookedSession(committedPlugin(t))
	contains(t, s.conduct("new --auto-approve Build it"), "Which database?")
	own := u.status()
	contains(t, s.conduct("answer step.build Use SQLite, it's small"), "approval.owner waits")
	contains(t, readFile(t, own.Dir+"/journal.jsonl"), `"Use SQLite, it's small"`)

	s.typed("shape", "Something else")
	contains(t, s.conductor(0, "dispatch", "next").stdout, asking)
	contains(t, s.conduct("cancel"), stopped) // the shaping, and not the run
	u.statusIs(machine.Waiting)

	u.conductor(3, "apply", "--auto-approve", "Someone else's")
	u.conductor(3, "answer", "Any")
	contains(t, s.conduct("approve"), own.RunID+" is done")
	contains(t, s.conduct("approve"), "nothing in run "+own.RunID+" is waiting")
	other := u.statusIs(machine.Waiting)

	writeFiles(t, other.Dir, map[string]string{"mirror.json": "{}"})
	for _, words := range []string{"new --engine temporal Build it", "approve --run " + other.RunID, "cancel --run " + other.RunID} {
		contains(t, s.conduct(words), "a run on Temporal is done by its workers", stopped)
	}
}

func TestHooksKnowTheRunThatTheirSessionConducts(t *testing.T) {
	t.Parallel()
	u := newUser(t, map[string]string{"conductor.hcl": reviewedPolicy, "kept.txt": "in the base\n", "sub/file": ""})
	s := u.hookedSession(committedPlugin(t))
	s.dir += "/sub"
	advice := s.conduct("new --auto-approve Write it")
	contains(t, s.event("Stop", `"stop_hook_active":true`), "until you type /conductor:conduct resume")
	agent, run := s.start(advice), u.status()

	contains(t, s.answerTo("session-start", bashEvent(u.dir, "")).Context, "this session conducts it", "conductor dispatch next")
	contains(t, s.typed("conduct", "resume --bduget 5"), `"block"`, "--bduget")
	contains(t, s.typed("conduct", "cancel not needed"), `"block"`, "conductor cancel --help")
	u.statusIs(machine.Running)

	reset := bashEvent(u.dir, "git reset --hard "+run.Branch)
	same(t, "the session's reset", s.answerTo("pre-tool-use", reset).Decision, "deny")
	s.wantSilence("pre-tool-use", "{"+agent+","+reset[1:]) // it runs in the worktree
	for _, call := range []string{`"Read","tool_input":{"file_path":"` + u.dir + `/kept.txt"}`, `"Grep","tool_input":{"pattern":"x","path":".."}`} {
		contains(t, s.event("PreToolUse", agent+`,"tool_name":`+call), `"deny"`, "inside your working tree")
	}
	contains(t, s.conduct("cancel"), stopped)
	u.statusIs(machine.Ended)
}

func TestAPluginWithOtherHooksIsRefused(t *testing.T) {
	t.Parallel()
	u := newUser(t, awaitingApproval())
	u.conductor(0, "plugin", u.out)
	plugin := u.out + "/.claude-plugin/conductor"
	writeFiles(t, plugin, map[string]string{"hooks/hooks.json": strings.Replace(readFile(t, plugin+"/hooks/hooks.json"), "SubagentStop", "TaskEnd", 1)})
	contains(t, u.hookedSession(plugin).typed("conduct", "new --auto-approve Build it"), `"block"`, "claude plugin update conductor@conductor")
	contains(t, u.conductor(0, "runs").stdout, "no runs")
}
