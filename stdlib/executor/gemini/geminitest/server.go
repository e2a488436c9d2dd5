// Package geminitest plays a modeltest script to the real Gemini CLI.
package geminitest

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/conductor/conductor/stdlib/executor/modeltest"
)

// CLI returns the path in CONDUCTOR_TEST_GEMINI; see modeltest.CLI.
func CLI(tb testing.TB) string {
	tb.Helper()
	return modeltest.CLI(tb, "Gemini", "CONDUCTOR_TEST_GEMINI")
}

// Command starts the CLI at two thirds of the usual cost, since a test is over
// before Node's optimising compilers would pay.
func Command(tb testing.TB) []string {
	tb.Helper()
	return []string{"node", "--liftoff-only", "--no-opt", "--min-semi-space-size=64", "--max-semi-space-size=64", CLI(tb)}
}

// Server speaks the Gemini API.
type Server struct{ *modeltest.Server }

// NewServer starts a server that stops when the test ends.
func NewServer(tb testing.TB, script modeltest.Script) *Server {
	tb.Helper()
	return &Server{modeltest.NewServer(tb, modeltest.API{Route: "POST /v1beta/models/{call}", Parse: parse, Stream: stream, Error: errorBody}, script)}
}

// settings name a model, since otherwise the CLI asks one which to use.
const settings = `{
  "security": {"auth": {"selectedType": "gemini-api-key"}},
  "model": {"name": "gemini-3.8-flash"},
  "privacy": {"usageStatisticsEnabled": false},
  "general": {"enableAutoUpdate": false, "enableAutoUpdateNotification": false, "maxAttempts": 1}
}`

// Env returns a whole environment in which the CLI talks to this server alone,
// with a made-up key and no retries; see modeltest.Env.
func (s *Server) Env(tb testing.TB) []string {
	tb.Helper()
	home := modeltest.Folder(tb, ".gemini/settings.json", settings)
	return modeltest.Env(tb, append(s.Offline(), "GEMINI_CLI_HOME="+home, "GEMINI_API_KEY=made-up", "GOOGLE_GEMINI_BASE_URL="+s.URL)...)
}

func parse(r *http.Request, body []byte) (modeltest.Conversation, error) {
	var request struct {
		Contents []struct {
			Role  string `json:"role"`
			Parts []struct {
				Text   string `json:"text"`
				Result *struct {
					Response struct{ Output, Error string } `json:"response"`
				} `json:"functionResponse"`
			} `json:"parts"`
		} `json:"contents"`
		Tools []struct {
			Functions []struct{ Name string } `json:"functionDeclarations"`
		} `json:"tools"`
	}
	err := json.Unmarshal(body, &request)
	c := modeltest.Conversation{APIKey: r.Header.Get("X-Goog-Api-Key")}
	c.Model, _, _ = strings.Cut(r.PathValue("call"), ":")
	for _, group := range request.Tools {
		for _, function := range group.Functions {
			c.Tools = append(c.Tools, function.Name)
		}
	}
	for _, content := range request.Contents {
		if content.Role == "model" {
			c.Turn++
			continue
		}
		for _, part := range content.Parts {
			if result := part.Result; result != nil {
				c.Results = append(c.Results, modeltest.ToolResult{Text: result.Response.Output + result.Response.Error, IsError: result.Response.Error != ""})
			}
			c.TakePrompt(part.Text)
		}
	}
	return c, err
}

func errorBody(move modeltest.Move, fields string) string {
	return fmt.Sprintf(`{"error":{"code":%d,"status":%s,"message":%s%s}}`, move.Status, modeltest.JSON(move.Name), modeltest.JSON(move.Text), fields)
}

func stream(w io.Writer, move modeltest.Move, _ string, _ int) {
	switch move.Action {
	case modeltest.Writes:
		move = modeltest.Tool("write_file", map[string]string{"file_path": move.Name, "content": move.Text})
	case modeltest.RunsBash:
		move = modeltest.Tool("run_shell_command", map[string]string{"command": move.Text})
	default:
	}
	part := fmt.Sprintf(`{"text":%s}`, modeltest.JSON(move.Text))
	if move.Action == modeltest.CallsTool {
		part = fmt.Sprintf(`{"functionCall":{"name":%q,"args":%s}}`, move.Name, move.Input)
	}
	fmt.Fprintf(w, `data: {"candidates":[{"content":{"role":"model","parts":[%s]},"finishReason":"STOP"}],`+
		`"usageMetadata":{"promptTokenCount":%d,"candidatesTokenCount":%d,"totalTokenCount":%d}}`+"\n\n",
		part, modeltest.InputTokens, modeltest.OutputTokens, modeltest.InputTokens+modeltest.OutputTokens)
}
