package codex_test

import (
	"testing"

	"github.com/conductor/conductor/stdlib/executor/codex"
	"github.com/conductor/conductor/stdlib/executor/codex/codextest"
	"github.com/conductor/conductor/stdlib/executor/internal/executortest"
	"github.com/conductor/conductor/stdlib/executor/modeltest"
)

func newRig(t *testing.T, script modeltest.Script) *executortest.Rig {
	t.Helper()
	cli, server := codextest.CLI(t), codextest.NewServer(t, script)
	return executortest.NewRig(t, codex.Kind(), server.Server, server.Env(t), cli)
}

func TestConduct(t *testing.T) { executortest.Conduct(t, newRig) }
