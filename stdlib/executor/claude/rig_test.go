package claude_test

import (
	"strings"
	"testing"

	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/stdlib/executor/claude"
	"github.com/conductor/conductor/stdlib/executor/claude/claudetest"
	"github.com/conductor/conductor/stdlib/executor/internal/agentcli"
	"github.com/conductor/conductor/stdlib/executor/internal/executortest"
	"github.com/conductor/conductor/stdlib/executor/modeltest"
)

var done = executortest.Done()

type rig struct {
	*executortest.Rig
	cli string
}

// newRig leaves this process's environment alone: a call reads only the CLI's.
func newRig(t *testing.T, script modeltest.Script) rig {
	t.Helper()
	cli, server := claudetest.CLI(t), claudetest.NewServer(t, script)
	r := executortest.NewRigApart(t, claude.Kind(), server.Server, append(server.Env(t), server.Offline()...), cli)
	r.Unchecked = claude.Unchecked
	return rig{r, cli}
}

// allowRetries leaves retries as they are outside tests.
func (r rig) allowRetries() { r.Env = agentcli.Without(r.Env, "CLAUDE_CODE_MAX_RETRIES") }

// writeUserFile writes a file in the user's .claude folder.
func (r rig) writeUserFile(name, content string) {
	r.Helper()
	for _, entry := range r.Env {
		if home, ok := strings.CutPrefix(entry, "HOME="); ok {
			executortest.WriteFiles(r.T, home, map[string]string{".claude/" + name: content})
		}
	}
}

// subscribe stores a made-up subscription login.
func (r rig) subscribe() {
	r.Helper()
	r.writeUserFile(".credentials.json", `{"claudeAiOauth":{"accessToken":"made-up-login","refreshToken":"made-up","expiresAt":4102444800000,`+
		`"scopes":["user:inference","user:profile"],"subscriptionType":"max"}}`)
}

// wantDone makes a call that must succeed at a cost, and returns the model's last request.
func (r rig) wantDone() modeltest.Conversation {
	r.Helper()
	reply, last := r.WantDone()
	wantSpent(r.T, reply)
	return last
}

func wantSpent(t *testing.T, reply runtime.Reply) {
	t.Helper()
	if reply.CostUSD == nil || *reply.CostUSD <= 0 {
		t.Errorf("the reply reports no spending: %+v", reply)
	}
}
