package claude

import (
	"cmp"
	"encoding/json"
	"io"
	"sync"
	"time"

	"github.com/conductor/conductor/stdlib/executor/internal/agentcli"
	"github.com/conductor/conductor/stdlib/executor/internal/program"
)

// answerTool is the tool that a model calls with its answer.
const answerTool = "StructuredOutput"

// control is the say that a stream has over the CLI.
type control interface {
	// interrupt stops the CLI when waiting for it is of no use.
	interrupt()
	// end lets it exit.
	end()
}

// stream reads the CLI's events as they come, into a transcript and an outcome.
type stream struct {
	control control
	now     func() time.Time

	mu         sync.Mutex
	lines      program.Lines
	transcript transcript
	outcome    outcome
	retries    retries
	// attempts holds the forbidden command, by the id of each tool call that has one.
	attempts map[string]string
	// toolsRunning counts the agent's own tool calls that have no result yet.
	toolsRunning int
	resultAt     time.Time
}

func newStream(log io.Writer, control control, now func() time.Time) *stream {
	s := &stream{control: control, now: now, transcript: transcript{Transcript: agentcli.Transcript{Log: log}}, attempts: map[string]string{}}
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
	return s.outcome
}

// takeLine passes over events of unknown types, since each release adds some.
func (s *stream) takeLine(line program.Line) {
	if line.Cut {
		s.transcript.Notef("Skipped an event of over %d MiB.", agentcli.MaxEvent>>20)
		s.control.end() // it may have been the result
		return
	}
	var header eventHeader
	if json.Unmarshal(line.Text, &header) != nil {
		s.transcript.Notef("%s", agentcli.Clip(string(line.Text)))
		return
	}
	var err error
	switch header.Type {
	case "system":
		err = decodeInto(s.takeSystem, line.Text)
	case "assistant", "user":
		err = decodeInto(s.takeMessage, line.Text)
	case "rate_limit_event":
		err = decodeInto(s.takeLimit, line.Text)
	case "result":
		s.control.end() // even if the result cannot be read
		err = decodeInto(s.takeResult, line.Text)
	}
	if err != nil {
		s.transcript.Notef("Skipped an unreadable %s event: %v", header.Type, err)
	}
}

func decodeInto[Event any](take func(Event), data []byte) error {
	var event Event
	if err := json.Unmarshal(data, &event); err != nil {
		return err
	}
	take(event)
	return nil
}

func (s *stream) takeSystem(event systemEvent) {
	s.transcript.system(event)
	if event.Subtype == "permission_denied" {
		s.takeDenial(event.ToolUseID)
	}
	if event.Subtype != "api_retry" || s.outcome.gaveUp || !s.retries.hopeless(event, s.now()) {
		return
	}
	s.outcome.gaveUp, s.outcome.providerError, s.outcome.status = true, event.Error, event.ErrorStatus
	s.outcome.resetsAt = cmp.Or(event.UsageLimit.ResetsAt.time(), s.outcome.resetsAt)
	if delay := event.retryDelay(); s.outcome.resetsAt.IsZero() && delay > maxBackoff {
		s.outcome.resetsAt = s.now().Add(delay)
	}
	s.transcript.Notef("Claude Code was told to stop retrying.")
	s.control.interrupt()
}

// takeDenial ends the call at a forbidden command, so that the agent does not go
// looking for another way to the same end.
func (s *stream) takeDenial(toolUseID string) {
	if command := s.attempts[toolUseID]; command != "" && s.outcome.forbidden == "" {
		s.outcome.forbidden = command
		s.transcript.Notef("Claude Code was told to stop, since no agent may run %s.", command)
		s.control.interrupt()
	}
}

func (s *stream) takeLimit(event limitEvent) {
	s.transcript.limit(event)
	s.outcome.resetsAt, s.outcome.needsCredit = time.Time{}, false
	if info := event.Info; info.Status == "rejected" {
		s.outcome.resetsAt = info.ResetsAt.time()
		s.outcome.needsCredit = info.ErrorCode == "credits_required" && s.outcome.resetsAt.IsZero()
	}
}

func (s *stream) takeMessage(event messageEvent) {
	s.transcript.message(event)
	for _, block := range event.Message.Content {
		if command := forbiddenIn(block); command != "" {
			s.attempts[block.ID] = command
		}
	}
	if event.Type == "assistant" && event.Error == "" {
		s.retries = retries{}
	}
	if event.ParentToolUseID != "" {
		return
	}
	if event.Type == "assistant" && !s.outcome.gaveUp {
		// The conversation has gone on, so earlier errors and results are not its end.
		s.outcome.providerError, s.outcome.result = event.Error, nil
	}
	for _, block := range event.Message.Content {
		switch block.Type {
		case "tool_use":
			s.outcome.offered = nil
			if s.toolsRunning++; block.Name == answerTool && s.toolsRunning == 1 {
				s.outcome.offered = block.Input
			}
		case "tool_result":
			if s.toolsRunning--; block.IsError {
				s.outcome.offered = nil
			}
		}
	}
}

func (s *stream) takeResult(event resultEvent) {
	s.outcome.result, s.resultAt = &event, s.now()
	s.outcome.status = cmp.Or(event.APIErrorStatus, s.outcome.status)
	s.outcome.costUSD = program.Cost(event.TotalCostUSD)
	s.transcript.result(event, s.outcome.costUSD)
}
