package codex

import (
	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/stdlib/executor/internal/agentcli"
)

// Unchecked is for executortest.Rig.
func Unchecked(given agentcli.Settings) runtime.Executor { return executor{given} }
