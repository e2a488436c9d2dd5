package codex

import (
	"cmp"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/conductor/conductor/stdlib/executor/internal/agentcli"
	"github.com/conductor/conductor/stdlib/executor/internal/program"
)

// The CLI sits out a Retry-After of any length, and for a server error tells its
// client nothing. Only its trace, on standard error, has each retry and its delay.
const traceTarget = "codex_otel.trace_safe"

// traceVariable leaves logging as it was for the agent's commands, which inherit it.
func traceVariable(env []string) string {
	levels := "error"
	for _, entry := range env {
		if given, ok := strings.CutPrefix(entry, "RUST_LOG="); ok {
			levels = given
		}
	}
	return "RUST_LOG=" + levels + "," + traceTarget + "=trace"
}

var (
	colour     = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("\x1b\\[[0-9;]*m") })
	traceEvent = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^\S+ +(?:TRACE|INFO) .*?` + traceTarget + `: event.name="codex.(?:retry" .*?delay_ms=(\d+)|api_request" .*?status_code=(\d+))`)
	})
)

// retries follows the CLI's failed requests since the last that succeeded.
type retries struct {
	since time.Time
	// status is 0 when no response came.
	status int
}

// FilterErrors takes in the trace, and passes the rest to a log.
func (s *session) FilterErrors(log io.Writer) *program.Lines {
	return &program.Lines{Limit: agentcli.MaxEvent, Take: func(line program.Line) {
		text := colour().ReplaceAllString(string(line.Text), "")
		if !strings.Contains(text, traceTarget) {
			fmt.Fprintln(log, text)
		} else if match := traceEvent().FindStringSubmatch(text); match != nil {
			s.mu.Lock()
			defer s.mu.Unlock()
			s.takeTrace(match[1], match[2])
		}
	}}
}

func (s *session) takeTrace(delayMS, status string) {
	failing := &s.turn.retries
	delay, err := time.ParseDuration(delayMS + "ms")
	if err != nil {
		failing.status, _ = strconv.Atoi(status)
		return
	}
	failure := agentcli.Failure{Cause: agentcli.Overload, Message: "no response", ResetsAt: time.Now().Add(delay)}
	if cause := agentcli.CauseOf(failing.status); cause != agentcli.OtherCause {
		failure.Cause, failure.Message = cause, fmt.Sprintf("HTTP %d", failing.status)
	}
	s.Notef("A request failed (%s); a retry follows in %s.", failure.Message, delay.Round(time.Second/10))
	if failing.since = cmp.Or(failing.since, time.Now()); failure.ResetsAt.Sub(failing.since) > agentcli.Patience {
		s.finish(failure.Err(product.Name, howToLogIn))
	}
}
