package modeltest

import "encoding/json"

// Script plays the model: it returns the next move of a conversation. It is
// called from many goroutines when several agents run at once, and may block.
type Script func(Conversation) Move

// InOrder plays the same moves in every conversation, and repeats the last.
func InOrder(moves ...Move) Script {
	return func(c Conversation) Move { return moves[min(c.Turn, len(moves)-1)] }
}

// Action is what a move does, whatever a vendor calls it.
type Action int

// The actions, each named after the function that makes its move.
const (
	Says Action = iota
	Answers
	Writes
	RunsBash
	CallsTool
	Fails
)

// Move is one response of the model.
type Move struct {
	Action Action
	// Text is what is said, answered, written or run, or an error's message.
	Text string
	// Name is a file's path, a tool's name or an error's type.
	Name string
	// Input is a tool's input, or a JSON object of further fields for an error.
	Input json.RawMessage

	// Beside has further calls of the same response. Only Claude Code's server sends them.
	Beside []Move

	Status  int
	Headers map[string]string
}

// Text says something and ends the model's turn.
func Text(text string) Move { return Move{Action: Says, Text: text} }

// Answer gives a JSON object as the call's answer.
func Answer(object string) Move { return Move{Action: Answers, Text: object} }

// Write writes a file. A relative path starts at the agent's working folder.
// Claude Code may refuse to replace a file that the agent has not read, and
// Codex ends every file with a newline.
func Write(path, content string) Move { return Move{Action: Writes, Name: path, Text: content} }

// Bash runs a shell command.
func Bash(command string) Move { return Move{Action: RunsBash, Text: command} }

// Tool calls one of the vendor's own tools.
func Tool(name string, input any) Move {
	return Move{Action: CallsTool, Name: name, Input: JSON(input)}
}

// Fail refuses the request with an HTTP status and an error type of the vendor's
// API, such as 429 and "rate_limit_error".
func Fail(status int, errorType, message string) Move {
	return Move{Action: Fails, Status: status, Name: errorType, Text: message}
}

// WithHeaders returns the move with HTTP headers, such as Retry-After, on its response.
func (m Move) WithHeaders(headers map[string]string) Move {
	m.Headers = headers
	return m
}

// WithFields returns a failure whose error also has the fields of a JSON object.
func (m Move) WithFields(object string) Move {
	m.Input = json.RawMessage(object)
	return m
}

// JSON encodes a value, and panics if it cannot be.
func JSON(value any) json.RawMessage {
	encoded, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return encoded
}
