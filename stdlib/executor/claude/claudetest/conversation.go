package claudetest

import (
	"encoding/json"
	"net/http"
	"strings"

	"github.com/conductor/conductor/stdlib/executor/modeltest"
)

type messagesRequest struct {
	Model    string `json:"model"`
	Messages []struct {
		Role    string `json:"role"`
		Content blocks `json:"content"`
	} `json:"messages"`
	Tools []struct {
		Name        string          `json:"name"`
		InputSchema json.RawMessage `json:"input_schema"`
	} `json:"tools"`
}

// blocks is a message's content, which may be sent as a string of text.
type blocks []block

type block struct {
	Type    string `json:"type"`
	Text    string `json:"text"`
	Content blocks `json:"content"`
	IsError bool   `json:"is_error"`
}

func (b *blocks) UnmarshalJSON(data []byte) error {
	var text string
	if json.Unmarshal(data, &text) == nil {
		*b = blocks{{Type: "text", Text: text}}
		return nil
	}
	return json.Unmarshal(data, (*[]block)(b))
}

func (b blocks) text() string {
	var text strings.Builder
	for _, part := range b {
		if !strings.HasPrefix(part.Text, "<system-reminder>") {
			text.WriteString(part.Text)
		}
	}
	return text.String()
}

func parse(r *http.Request, body []byte) (Conversation, error) {
	var request messagesRequest
	if err := json.Unmarshal(body, &request); err != nil {
		return Conversation{}, err
	}
	c := Conversation{Model: request.Model, Session: r.Header.Get("X-Claude-Code-Session-Id"), APIKey: r.Header.Get("X-Api-Key")}
	for _, tool := range request.Tools {
		c.Tools = append(c.Tools, tool.Name)
		if tool.Name == "StructuredOutput" {
			c.Schema = tool.InputSchema
		}
	}
	for _, message := range request.Messages {
		if message.Role == "assistant" {
			c.Turn++
			c.Latest = ""
		}
		if message.Role == "user" && c.Prompt == "" {
			c.Prompt = message.Content.text()
		}
		for _, part := range message.Content {
			if part.Type == "tool_result" {
				c.Results = append(c.Results, modeltest.ToolResult{Text: part.Content.text(), IsError: part.IsError})
				c.Latest += part.Content.text()
			}
		}
	}
	if c.Subagent = r.Header.Get("X-Claude-Code-Agent-Id") != ""; c.Subagent {
		c.TakePrompt(c.Prompt)
	}
	return c, nil
}
