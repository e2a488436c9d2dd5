package modeltest

import (
	"encoding/json"
	"strings"

	"github.com/conductor/conductor/stdlib/executor/internal/agentcli"
)

// Conversation is what one request shows the model.
type Conversation struct {
	// Session is the same in all requests of one run of the CLI. Gemini sends none.
	Session string
	APIKey  string
	// Bearer is the token of a subscription or a gateway, or Codex's key.
	Bearer string
	// Model is a full id: the CLI has resolved aliases such as "sonnet".
	Model string
	// Prompt is the request's prompt, without what the executor and the CLI add.
	Prompt string
	// Tools names the tools on offer.
	Tools []string
	// Schema is the JSON Schema of the answer.
	Schema json.RawMessage
	// Turn counts the model's earlier responses, so it is 0 in the first request.
	Turn int
	// Results holds the results of the model's tool calls so far.
	Results []ToolResult
	// Latest has the results of the last response's calls, and Subagent says that the
	// request is a subagent's. Only Claude Code's server sets them.
	Latest   string
	Subagent bool
	// Body is the whole request.
	Body string
}

// ToolResult is what came of a tool call.
type ToolResult struct {
	Text string
	// IsError is never set for Codex, whose results are plain text.
	IsError bool
}

// TakePrompt fills in Prompt and Schema from the first text that asks for an answer.
func (c *Conversation) TakePrompt(text string) {
	heading := agentcli.WithSchema("", nil)
	if at := strings.LastIndex(text, heading); at >= 0 && c.Schema == nil {
		c.Prompt, c.Schema = strings.TrimPrefix(text[:at], agentcli.TaskHeading), json.RawMessage(strings.TrimSpace(text[at+len(heading):]))
	}
}
