package dispatch

import (
	"context"
	"encoding/json"
	"path/filepath"
	"slices"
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

// message is as a transcript has it. A model's is written once for each of its blocks,
// and the last has all of its tokens.
type message struct {
	ID      string `json:"id"`
	Role    string `json:"role"`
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
func (m message) cost() (usd float64, known bool) {
	for family, rate := range map[string]struct{ input, read, output float64 }{
		"fable": {8, 0.2, 40}, "opus": {4, 0.2, 20}, "sonnet": {2, 0.1, 10}, "haiku": {0.1, 0.01, 0.5},
	} {
		if used := m.Usage; strings.Contains(m.Model, family) {
			input := used.Input + 1.25*(used.Written-used.Kept.ForAnHour) + 2*used.Kept.ForAnHour
			return (input*rate.input + used.Read*rate.read + used.Output*rate.output) / 1e6, true
		}
	}
	return 0, false
}

// transcript follows Claude Code's record of a subagent, for what it tells no hook.
type transcript struct {
	path      string
	read      int64
	lines     program.Lines
	responses map[string]message
	// words has all that the subagent has said, and interrupted that the user has stopped it.
	words       []string
	interrupted bool
}

func follow(path string) *transcript {
	t := &transcript{path: path, responses: map[string]message{}}
	t.lines = program.Lines{Limit: agentcli.MaxEvent, Take: t.take}
	return t
}

func (t *transcript) catchUp() {
	news := folder(filepath.Dir(t.path)).readFrom(filepath.Base(t.path), t.read)
	t.read += int64(len(news))
	_, _ = t.lines.Write([]byte(news)) // it cannot fail
}

func (t *transcript) take(line program.Line) {
	var record struct{ Message message }
	if json.Unmarshal(line.Text, &record) != nil {
		return
	}
	m := record.Message
	if m.Usage != (tokens{}) {
		t.responses[m.ID] = m
	}
	for _, block := range m.Content {
		if m.Role == "user" {
			t.interrupted = t.interrupted || strings.HasPrefix(block.Text, "[Request interrupted by user")
		} else if said := strings.TrimSpace(block.Text + block.Input.text("message")); said != "" {
			t.words = append(t.words, said)
		}
	}
}

// cost waits until the transcript has the answer, if there is one. It is nil if it is not known.
func (t *transcript) cost(ctx context.Context, answer string) *float64 {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), flushTime)
	defer cancel()
	answer = strings.TrimSpace(answer)
	await(ctx, func() bool {
		t.catchUp()
		return answer == "" || slices.ContainsFunc(t.words, func(said string) bool { return strings.HasSuffix(answer, said) })
	})
	var total float64
	for _, response := range t.responses {
		usd, known := response.cost()
		if total += usd; !known {
			return nil
		}
	}
	if len(t.responses) == 0 {
		return nil
	}
	return &total
}
