package agentcli

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// MaxAnswer is the size of the longest message that is searched for an answer, in bytes.
const MaxAnswer = 4 << 20

const schemaHeading = "\n\n# Your answer\n\nWhen you have finished, make your last message one JSON object and nothing else. " +
	"A program reads it. Leave out optional fields that you have no use for. It must fit this JSON Schema:\n\n"

// TaskHeading goes before a prompt that a CLI would take for one of its own commands.
const TaskHeading = "Your task follows.\n\n"

// Reminder is sent once to a model whose last message held no answer. Asking
// costs less than doing its work again.
const Reminder = "Your last message was not one JSON object. Do no more work, and reply with only the JSON object that was asked for."

// WithSchema asks for the answer in the prompt, for a CLI that cannot hold a
// model to a schema with optional fields and maps.
func WithSchema(prompt string, schema json.RawMessage) string {
	return prompt + schemaHeading + string(schema)
}

// AnswerIn returns the JSON object that starts a line and ends a model's message,
// in a code fence or not. A message with two such objects is ambiguous, and has none.
// Nor is an error an answer, though it would fit a schema whose fields are all optional.
func AnswerIn(message string) (json.RawMessage, error) {
	text := strings.TrimSuffix(strings.TrimSpace(message), "```")
	if start := objectStart().FindStringIndex(text); start != nil && len(message) <= MaxAnswer {
		if answer := json.RawMessage(strings.TrimSpace(text[start[0]:])); json.Valid(answer) && !isError(answer) {
			return answer, nil
		}
	}
	return nil, fmt.Errorf("the agent ended without one JSON object as its answer; it said %q", Clip(message))
}

func isError(object json.RawMessage) bool {
	var fields struct{ Error json.RawMessage }
	return json.Unmarshal(object, &fields) == nil && !slices.Contains([]string{"", "null", "false", `""`}, string(fields.Error))
}

var objectStart = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?m)^\{\s*["}]`) })

// Message gathers the pieces of what a model says, in bounded memory.
type Message struct {
	Transcript Transcript
	text       strings.Builder
}

// Add shows a piece, and keeps it.
func (m *Message) Add(piece string) {
	m.Transcript.Say(piece)
	if m.text.Len() <= MaxAnswer {
		m.text.WriteString(piece)
	}
}

// End returns the message, and begins the next.
func (m *Message) End() string {
	text := m.text.String()
	if m.text.Reset(); text != "" {
		m.Transcript.Say("\n")
	}
	return text
}
