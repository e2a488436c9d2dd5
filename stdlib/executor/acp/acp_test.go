package acp_test

import (
	"testing"

	"github.com/conductor/conductor/stdlib/executor/acp"
	"github.com/conductor/conductor/stdlib/executor/gemini/geminitest"
	"github.com/conductor/conductor/stdlib/executor/internal/executortest"
	"github.com/conductor/conductor/stdlib/executor/modeltest"
)

func newRig(t *testing.T, script modeltest.Script) *executortest.Rig {
	t.Helper()
	cli, server := geminitest.Command(t), geminitest.NewServer(t, script)
	return executortest.NewRig(t, acp.Kind(), server.Server, append(server.Env(t), "GEMINI_CLI_NO_RELAUNCH=true"), append(cli, "--acp")...)
}

func TestTheRealAgentsFailures(t *testing.T) {
	r := newRig(t, modeltest.InOrder(modeltest.Fail(429, "RESOURCE_EXHAUSTED", "No more")))
	r.Request.Model = "gemini-3.5-flash-lite"
	r.WantFailure(executortest.Pause, "No more")
	if model := r.Server.Requests()[0].Model; model != r.Request.Model {
		t.Errorf("the model was %s", model)
	}
	t.Setenv("GEMINI_API_KEY", "")
	r.WantBilling(false, "log in")
}
