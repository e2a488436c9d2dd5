package claude

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/conductor/conductor/stdlib/executor/internal/agentcli"
)

// transcript tells a person what the agent said and did.
type transcript struct {
	agentcli.Transcript
	// lastDenied is the call whose result only repeats that it was denied.
	lastDenied string
}

func (t *transcript) system(event systemEvent) {
	switch event.Subtype {
	case "init":
		t.Notef("Claude Code started with the model %s and the tools %s.", event.Model, strings.Join(event.Tools, ", "))
	case "api_retry":
		t.Notef("A request failed (%s); retry %d follows.", event.Error, event.Attempt)
	case "model_fallback":
		t.Notef("Claude Code fell back to the model %s.", event.FallbackModel)
	case "permission_denied":
		t.lastDenied = event.ToolUseID
		t.Notef("  denied: this use of %s is not allowed", event.ToolName)
	}
}

func (t *transcript) limit(event limitEvent) {
	switch {
	case event.Info.IsUsingOverage:
		t.Notef("The subscription's limit is reached, and the account's extra usage is being charged.")
	case event.Info.Status == "allowed_warning":
		t.Notef("The subscription is close to a usage limit.")
	}
}

func (t *transcript) message(event messageEvent) {
	for _, block := range event.Message.Content {
		switch {
		case block.Type == "text" && event.Type == "assistant":
			t.Notef("%s", strings.TrimSpace(block.Text))
		case block.Type == "tool_use":
			t.Notef("> %s %s", block.Name, agentcli.Clip(subjectOf(block.Input)))
		case block.Type != "tool_result" || block.ToolUseID == t.lastDenied:
		case block.IsError:
			t.Notef("  failed: %s", agentcli.Clip(textOf(block.Content)))
		default:
			t.Notef("  %s", agentcli.Clip(textOf(block.Content)))
		}
	}
}

func (t *transcript) result(event resultEvent, costUSD *float64) {
	cost := "an unknown cost"
	if costUSD != nil {
		cost = fmt.Sprintf("a cost of $%.4f", *costUSD)
	}
	t.Notef("Claude Code ended (%s) at %s.", cmp.Or(event.TerminalReason, event.Subtype), cost)
}

// subjectOf picks the part of a tool's input that says most about the call.
func subjectOf(input json.RawMessage) string {
	var known struct {
		Command  string `json:"command"`
		FilePath string `json:"file_path"`
		Pattern  string `json:"pattern"`
		URL      string `json:"url"`
		Query    string `json:"query"`
		Summary  string `json:"summary"`
	}
	if json.Unmarshal(input, &known) != nil {
		return string(input)
	}
	return cmp.Or(known.Command, known.FilePath, known.Pattern, known.URL, known.Query, known.Summary, string(input))
}

func textOf(blocks content) string {
	var parts []string
	for _, block := range blocks {
		parts = append(parts, cmp.Or(block.Text, "["+block.Type+"]"))
	}
	return strings.Join(parts, " ")
}
