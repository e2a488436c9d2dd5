package claude_test

import (
	"strconv"
	"testing"

	"github.com/conductor/conductor/stdlib/executor/internal/agentcli"
	"github.com/conductor/conductor/stdlib/executor/internal/executortest"
	"github.com/conductor/conductor/stdlib/executor/modeltest"
)

func TestAForbiddenCommandEndsTheCall(t *testing.T) {
	t.Parallel()
	// Left alone, this model would work on and never answer.
	r := newRig(t, modeltest.InOrder(modeltest.Bash("git push"), modeltest.Bash("sleep 600")))
	reply, _ := r.WantFailure(executortest.Ask, "`git push`")
	wantSpent(t, reply)
}

// The CLI's input ends after the prompt, so it is never interrupted: it meets every
// command, and answers. Its events are then played to one call for each command.
func TestEachForbiddenCommandIsDeniedAndOutweighsAnAnswer(t *testing.T) {
	t.Parallel()
	lines := []string{
		"git push", "git status && git merge --no-ff up", "timeout 5 gh pr merge 1",
		"gh pr review --approve", "glab mr merge", "A=1 glab mr approve 1",
	}
	var moves []modeltest.Move
	for _, line := range lines {
		moves = append(moves, modeltest.Bash(line))
	}
	r := newRig(t, modeltest.InOrder(append(moves, done)...))
	r.Settings["command"] = []string{"sh", "-c", `head -n 1 | "$0" "$@" >events`, r.cli}
	r.WantFailure(executortest.Retry, "without a result")

	for i, command := range agentcli.ForbiddenCommands {
		r.Settings["command"] = []string{"sh", "-c", `grep -e "\"toolu_$0_" -e '"type":"result"' events`, strconv.Itoa(i + 1)}
		r.WantFailure(executortest.Ask, "`"+command+"`")
		executortest.WantText(t, r.Request.Log, lines[i]+"\n  denied:", "ended (completed)")
	}
}

func TestToolsAreLimitedAndOtherDenialsAndLookAlikesDoNotEndTheCall(t *testing.T) {
	t.Parallel()
	r := newRig(t, modeltest.InOrder(
		modeltest.Bash("mkdir no"),
		modeltest.Bash("echo never git push here"),
		modeltest.Bash("git merge-base HEAD none"),
		modeltest.Bash("touch yes"),
		done,
	))
	r.Request.Limits.Tools = []string{"Read", "Bash(git *)", "Bash(echo *)", "Bash(touch *)", "Write"}
	r.Request.ReadOnly = true
	last := r.wantDone()
	wantTools(t, last, "Bash", "Read", "StructuredOutput")
	executortest.ReadFile(t, r.Worktree, "yes")
	executortest.WantAbsent(t, r.Worktree, "no")
	executortest.WantText(t, r.Request.Log, "mkdir no\n  denied:")
	executortest.WantText(t, last.Results[1].Text, "never git push here")
	executortest.WantText(t, last.Results[2].Text, "fatal:")
}
