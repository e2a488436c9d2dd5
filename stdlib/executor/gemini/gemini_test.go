package gemini_test

import (
	"testing"

	"github.com/conductor/conductor/stdlib/executor/gemini"
	"github.com/conductor/conductor/stdlib/executor/gemini/geminitest"
	"github.com/conductor/conductor/stdlib/executor/internal/executortest"
	"github.com/conductor/conductor/stdlib/executor/modeltest"
)

func newRig(t *testing.T, script modeltest.Script) *executortest.Rig {
	t.Helper()
	cli, server := geminitest.CLI(t), geminitest.NewServer(t, script)
	return executortest.NewRig(t, gemini.Kind(), server.Server, server.Env(t), cli)
}

func TestConduct(t *testing.T) { executortest.Conduct(t, newRig) }
