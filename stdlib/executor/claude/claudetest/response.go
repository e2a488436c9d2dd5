package claudetest

import (
	"encoding/json"
	"fmt"
	"io"

	"github.com/conductor/conductor/stdlib/executor/modeltest"
)

func errorBody(move Move, fields string) string {
	return fmt.Sprintf(`{"type":"error","error":{"type":%s,"message":%s%s}}`, modeltest.JSON(move.Name), modeltest.JSON(move.Text), fields)
}

func stream(w io.Writer, move Move, model string, serial int) {
	switch move.Action {
	case modeltest.Answers:
		move = Tool("StructuredOutput", json.RawMessage(move.Text))
	case modeltest.Writes:
		move = Tool("Write", map[string]string{"file_path": move.Name, "content": move.Text})
	case modeltest.RunsBash:
		move = Tool("Bash", map[string]string{"command": move.Text})
	default:
	}
	start := `{"type":"text","text":""}`
	delta := fmt.Sprintf(`{"type":"text_delta","text":%s}`, modeltest.JSON(move.Text))
	stopReason := "end_turn"
	if move.Action == modeltest.CallsTool {
		start = fmt.Sprintf(`{"type":"tool_use","id":"toolu_%d","name":%s,"input":{}}`, serial, modeltest.JSON(move.Name))
		delta = fmt.Sprintf(`{"type":"input_json_delta","partial_json":%s}`, modeltest.JSON(string(move.Input)))
		stopReason = "tool_use"
	}
	modeltest.SendEvent(w, "message_start", `,"message":{"id":"msg_%d","type":"message","role":"assistant","model":%s,"content":[],"usage":{"input_tokens":%d,"output_tokens":1}}`,
		serial, modeltest.JSON(model), modeltest.InputTokens)
	modeltest.SendEvent(w, "content_block_start", `,"index":0,"content_block":%s`, start)
	modeltest.SendEvent(w, "content_block_delta", `,"index":0,"delta":%s`, delta)
	modeltest.SendEvent(w, "content_block_stop", `,"index":0`)
	modeltest.SendEvent(w, "message_delta", `,"delta":{"stop_reason":%q},"usage":{"output_tokens":%d}`, stopReason, modeltest.OutputTokens)
	modeltest.SendEvent(w, "message_stop", "")
}
