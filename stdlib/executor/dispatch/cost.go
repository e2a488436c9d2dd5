package dispatch

import (
	"context"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/conductor/conductor/stdlib/executor/internal/agentcli"
	"github.com/conductor/conductor/stdlib/executor/internal/program"
)

// flushTime is how long Claude Code gets to write a subagent's answer to its transcript.
const flushTime = 5 * time.Second

// transcriptOf returns where Claude Code keeps a subagent's transcript. It names that
// file only when a subagent ends well, and one that fails has cost money too.
func transcriptOf(event Event) string {
	return filepath.Join(strings.TrimSuffix(event.Transcript, ".jsonl"), "subagents", "agent-"+event.AgentID+".jsonl")
}

// response is a model's, as a transcript has it. It is written once for each of its
// blocks, and the last has all of its tokens.
type response struct {
	ID      string `json:"id"`
	Model   string `json:"model"`
	Content []struct {
		Text  string    `json:"text"`
		Input toolInput `json:"input"`
	} `json:"content"`
	Usage tokens `json:"usage"`
}

type tokens struct {
	Input   float64 `json:"input_tokens"`
	Read    float64 `json:"cache_read_input_tokens"`
	Written float64 `json:"cache_creation_input_tokens"`
	Output  float64 `json:"output_tokens"`
	// Kept has those of the Written that are cached for longer.
	Kept struct {
		ForAnHour float64 `json:"ephemeral_1h_input_tokens"`
	} `json:"cache_creation"`
}

// cost goes by Claude Code's own rates for the latest model of each family, in dollars
// for a million tokens. So a later model still counts against a budget.
func (r response) cost() (usd float64, known bool) {
	for family, rate := range map[string]struct{ input, read, output float64 }{
		"fable": {8, 0.2, 40}, "opus": {4, 0.2, 20}, "sonnet": {2, 0.1, 10}, "haiku": {0.1, 0.01, 0.5},
	} {
		if used := r.Usage; strings.Contains(r.Model, family) {
			input := used.Input + 1.25*(used.Written-used.Kept.ForAnHour) + 2*used.Kept.ForAnHour
			return (input*rate.input + used.Read*rate.read + used.Output*rate.output) / 1e6, true
		}
	}
	return 0, false
}

// costIn prices a subagent's transcript, once that has the answer, if there is one. It
// returns nil if the cost is not known.
func costIn(ctx context.Context, transcript, answer string) *float64 {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), flushTime)
	defer cancel()
	var responses map[string]response
	await(ctx, func() (answered bool) {
		responses, answered = readResponses(transcript, strings.TrimSpace(answer))
		return answered
	})
	var total float64
	for _, r := range responses {
		usd, known := r.cost()
		if total += usd; !known {
			return nil
		}
	}
	if len(responses) == 0 {
		return nil
	}
	return &total
}

func readResponses(transcript, answer string) (responses map[string]response, answered bool) {
	responses, answered = map[string]response{}, answer == ""
	file, err := os.Open(transcript)
	if err != nil {
		return nil, answered
	}
	defer file.Close() //nolint:errcheck // it is only read
	lines := &program.Lines{Limit: agentcli.MaxEvent, Take: func(line program.Line) {
		var record struct{ Message response }
		if json.Unmarshal(line.Text, &record) != nil || record.Message.Usage == (tokens{}) {
			return
		}
		responses[record.Message.ID] = record.Message
		for _, block := range record.Message.Content {
			said := strings.TrimSpace(block.Text + block.Input.text("message"))
			answered = answered || said != "" && strings.HasSuffix(answer, said)
		}
	}}
	_, _ = io.Copy(lines, file) // what could be read still counts
	return responses, answered
}
