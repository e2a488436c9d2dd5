package gemini

import (
	"cmp"
	"encoding/json"
	"io"
	"sync"
	"time"

	"github.com/conductor/conductor/stdlib/executor/internal/agentcli"
	"github.com/conductor/conductor/stdlib/executor/internal/program"
)

// event is the part of a stream-json event that conductor reads. Its type says
// which fields are set.
type event struct {
	Type string `json:"type"`
	// Of "init".
	Model string `json:"model"`
	// Of "message".
	Role    string `json:"role"`
	Content string `json:"content"`
	// Of "tool_use".
	ToolName   string          `json:"tool_name"`
	Parameters json.RawMessage `json:"parameters"`
	// Of "error".
	Message string `json:"message"`
	// Of "tool_result" and "result".
	Status string `json:"status"`
	Output string `json:"output"`
	Error  struct {
		Type    string `json:"type"`
		Message string `json:"message"`
	} `json:"error"`
	Stats struct {
		Models map[string]tokens `json:"models"`
	} `json:"stats"`
}

// tokens has the cached ones within Input, and reasoning only within Total.
type tokens struct {
	Total  int `json:"total_tokens"`
	Input  int `json:"input_tokens"`
	Cached int `json:"cached"`
	Output int `json:"output_tokens"`
}

// stream reads the CLI's events as they come, into a transcript and an outcome.
type stream struct {
	agentcli.Transcript
	stop func()

	mu       sync.Mutex
	lines    program.Lines
	message  agentcli.Message
	outcome  outcome
	resultAt time.Time
}

func newStream(log io.Writer, stop func()) *stream {
	transcript := agentcli.Transcript{Log: log}
	s := &stream{Transcript: transcript, stop: stop, message: agentcli.Message{Transcript: transcript}}
	s.lines = program.Lines{Limit: agentcli.MaxEvent, Take: s.takeLine}
	return s
}

func (s *stream) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.lines.Write(p)
}

func (s *stream) AnsweredAt() (time.Time, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.resultAt, s.outcome.result != nil
}

// finish returns what the events came to, once the CLI has ended.
func (s *stream) finish() outcome {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.lines.Flush()
	s.outcome.message = s.message.End()
	return s.outcome
}

// takeLine passes over events of unknown types, since each release adds some.
func (s *stream) takeLine(line program.Line) {
	var e event
	if line.Cut {
		s.Notef("Skipped an event of over %d MiB.", agentcli.MaxEvent>>20)
		return
	}
	if json.Unmarshal(line.Text, &e) != nil {
		s.Notef("%s", agentcli.Clip(string(line.Text)))
		return
	}
	switch e.Type {
	case "init":
		s.Notef("Gemini CLI started with the model %s.", e.Model)
	case "message":
		if e.Role == "assistant" {
			s.message.Add(e.Content)
			s.outcome.trouble = ""
		}
	case "tool_use":
		s.takeToolUse(e)
	case "tool_result":
		if e.Status == "error" {
			s.Notef("  failed: %s", agentcli.Clip(e.Error.Message))
		} else if e.Output != "" {
			s.Notef("  %s", agentcli.Clip(e.Output))
		}
	case "error":
		s.message.End()
		s.outcome.trouble = e.Message
		s.Notef("%s", agentcli.Clip(e.Message))
	case "result":
		s.outcome.result, s.resultAt = &e, time.Now()
	}
}

// takeToolUse ends the call at a forbidden command, so that the agent does not go
// looking for another way to the same end. It is the policy that denies it.
func (s *stream) takeToolUse(e event) {
	s.message.End()
	s.outcome.trouble = ""
	s.Notef("> %s %s", e.ToolName, agentcli.Clip(agentcli.SubjectOf(e.Parameters)))
	var shell struct{ Command string }
	if e.ToolName == "run_shell_command" && json.Unmarshal(e.Parameters, &shell) == nil {
		if s.outcome.forbidden = cmp.Or(s.outcome.forbidden, agentcli.ForbiddenIn(shell.Command)); s.outcome.forbidden != "" {
			s.stop()
		}
	}
}
