// Package codextest plays a modeltest script to the real Codex CLI.
package codextest

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/conductor/conductor/stdlib/executor/modeltest"
)

// CLI returns the path in CONDUCTOR_TEST_CODEX; see modeltest.CLI.
func CLI(tb testing.TB) string {
	tb.Helper()
	return modeltest.CLI(tb, "Codex", "CONDUCTOR_TEST_CODEX")
}

// Server speaks the OpenAI Responses API.
type Server struct{ *modeltest.Server }

// NewServer starts a server that stops when the test ends.
func NewServer(tb testing.TB, script modeltest.Script) *Server {
	tb.Helper()
	return &Server{modeltest.NewServer(tb, modeltest.API{Route: "POST /v1/responses", Parse: parse, Stream: stream, Error: errorBody}, script)}
}

const config = `model_provider = "scripted"
chatgpt_base_url = "%[1]s"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
skills.bundled.enabled = false
features.enable_request_compression = false

[model_providers.scripted]
name = "scripted"
base_url = "%[1]s/v1"
requires_openai_auth = true
request_max_retries = 0
stream_max_retries = 0
`

// Env returns a whole environment in which the CLI talks to this server alone,
// with a made-up key and no retries; see modeltest.Env.
func (s *Server) Env(tb testing.TB) []string {
	tb.Helper()
	home := modeltest.Folder(tb, "config.toml", fmt.Sprintf(config, s.URL))
	return modeltest.Env(tb, append(s.Offline(), "CODEX_HOME="+home, "CODEX_API_KEY=made-up")...)
}

type tool struct {
	Name string `json:"name"`
	// Tools are those of a namespace.
	Tools []tool `json:"tools"`
}

func namesOf(tools []tool) (names []string) {
	for _, t := range tools {
		names = append(append(names, t.Name), namesOf(t.Tools)...)
	}
	return names
}

func parse(r *http.Request, body []byte) (modeltest.Conversation, error) {
	var request struct {
		Model string `json:"model"`
		Tools []tool `json:"tools"`
		Input []struct {
			Type    string `json:"type"`
			Role    string `json:"role"`
			Tools   []tool `json:"tools"`
			Content []struct {
				Text string `json:"text"`
			} `json:"content"`
			Output json.RawMessage `json:"output"`
		} `json:"input"`
	}
	err := json.Unmarshal(body, &request)
	c := modeltest.Conversation{Model: request.Model, Session: r.Header.Get("Session-Id"), Tools: namesOf(request.Tools)}
	for _, item := range request.Input {
		c.Tools = append(c.Tools, namesOf(item.Tools)...)
		switch {
		case item.Role == "assistant" || strings.HasSuffix(item.Type, "_call"):
			c.Turn++
		case item.Role == "user":
			for _, part := range item.Content {
				c.TakePrompt(part.Text)
			}
		case item.Output != nil:
			text := string(item.Output)
			_ = json.Unmarshal(item.Output, &text) // a list of parts stays as JSON
			c.Results = append(c.Results, modeltest.ToolResult{Text: text})
		}
	}
	return c, err
}

func errorBody(move modeltest.Move, fields string) string {
	return fmt.Sprintf(`{"error":{"type":%s,"code":%[1]s,"message":%s%s}}`, modeltest.JSON(move.Name), modeltest.JSON(move.Text), fields)
}

func stream(w io.Writer, move modeltest.Move, _ string, serial int) {
	if move.Action == modeltest.RunsBash {
		// The default wait is too short for a build.
		move = modeltest.Tool("exec_command", map[string]any{"cmd": move.Text, "yield_time_ms": 30_000})
	}
	item := fmt.Sprintf(`{"type":"message","role":"assistant","id":"msg_%d","content":[{"type":"output_text","text":%s}]}`, serial, modeltest.JSON(move.Text))
	switch move.Action {
	case modeltest.Writes:
		patch := fmt.Sprintf("*** Begin Patch\n*** Add File: %s\n+%s\n*** End Patch\n", move.Name, strings.ReplaceAll(strings.TrimSuffix(move.Text, "\n"), "\n", "\n+"))
		item = fmt.Sprintf(`{"type":"custom_tool_call","call_id":"call_%d","name":"apply_patch","input":%s}`, serial, modeltest.JSON(patch))
	case modeltest.CallsTool:
		item = fmt.Sprintf(`{"type":"function_call","call_id":"call_%d","name":%q,"arguments":%s}`, serial, move.Name, modeltest.JSON(string(move.Input)))
		if move.Input[0] == '"' { // a tool that takes free text
			item = fmt.Sprintf(`{"type":"custom_tool_call","call_id":"call_%d","name":%q,"input":%s}`, serial, move.Name, move.Input)
		}
	default:
	}
	modeltest.SendEvent(w, "response.created", `,"response":{"id":"resp_%d"}`, serial)
	modeltest.SendEvent(w, "response.output_item.done", `,"item":%s`, item)
	modeltest.SendEvent(w, "response.completed", `,"response":{"id":"resp_%d","usage":{"input_tokens":%d,"output_tokens":%d,"total_tokens":%d}}`,
		serial, modeltest.InputTokens, modeltest.OutputTokens, modeltest.InputTokens+modeltest.OutputTokens)
}
