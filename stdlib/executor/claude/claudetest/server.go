// Package claudetest plays a modeltest script to the real Claude Code CLI.
package claudetest

import (
	"testing"

	"github.com/conductor/conductor/stdlib/executor/modeltest"
)

// Script is modeltest's.
type Script = modeltest.Script

// Conversation is modeltest's.
type Conversation = modeltest.Conversation

// Move is modeltest's.
type Move = modeltest.Move

// The moves, as modeltest has them.
var (
	InOrder = modeltest.InOrder
	Text    = modeltest.Text
	Answer  = modeltest.Answer
	Write   = modeltest.Write
	Bash    = modeltest.Bash
	Tool    = modeltest.Tool
	Fail    = modeltest.Fail
)

// CLI returns the path in CONDUCTOR_TEST_CLAUDE; see modeltest.CLI.
func CLI(tb testing.TB) string {
	tb.Helper()
	return modeltest.CLI(tb, "Claude Code", "CONDUCTOR_TEST_CLAUDE")
}

// Server speaks the Anthropic Messages API.
type Server struct{ *modeltest.Server }

// NewServer starts a server that stops when the test ends.
func NewServer(tb testing.TB, script Script) *Server {
	tb.Helper()
	return &Server{modeltest.NewServer(tb, modeltest.API{Route: "POST /v1/messages", Parse: parse, Stream: stream, Error: errorBody}, script)}
}

// Env returns a whole environment in which the CLI talks to this server alone,
// with a made-up key and no retries; see modeltest.Env.
func (s *Server) Env(tb testing.TB) []string {
	tb.Helper()
	return modeltest.Env(tb,
		"CLAUDE_CODE_TMPDIR="+tb.TempDir(),
		"ANTHROPIC_BASE_URL="+s.URL,
		"ANTHROPIC_API_KEY=made-up",
		"CLAUDE_CODE_MAX_RETRIES=0",
		"CLAUDE_CODE_DISABLE_BACKGROUND_TASKS=1",
		"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1",
		"DISABLE_AUTOUPDATER=1",
		"DISABLE_TELEMETRY=1",
		"DISABLE_ERROR_REPORTING=1",
	)
}
