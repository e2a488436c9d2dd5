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
	modeltest.SendEvent(w, "message_start", `,"message":{"id":"msg_%d","type":"message","role":"assistant","model":%s,"content":[],"usage":{"input_tokens":%d,"output_tokens":1}}`,
		serial, modeltest.JSON(model), modeltest.InputTokens)
	stopReason := "end_turn"
	for index, part := range append([]Move{move}, move.Beside...) {
		start := `{"type":"text","text":""}`
		delta := fmt.Sprintf(`{"type":"text_delta","text":%s}`, modeltest.JSON(part.Text))
		if part = asTool(part); part.Action == modeltest.CallsTool {
			start = fmt.Sprintf(`{"type":"tool_use","id":"toolu_%d_%d","name":%s,"input":{}}`, serial, index, modeltest.JSON(part.Name))
			delta = fmt.Sprintf(`{"type":"input_json_delta","partial_json":%s}`, modeltest.JSON(string(part.Input)))
			stopReason = "tool_use"
		}
		modeltest.SendEvent(w, "content_block_start", `,"index":%d,"content_block":%s`, index, start)
		modeltest.SendEvent(w, "content_block_delta", `,"index":%d,"delta":%s`, index, delta)
		modeltest.SendEvent(w, "content_block_stop", `,"index":%d`, index)
	}
	modeltest.SendEvent(w, "message_delta", `,"delta":{"stop_reason":%q},"usage":{"output_tokens":%d}`, stopReason, modeltest.OutputTokens)
	modeltest.SendEvent(w, "message_stop", "")
}

func asTool(move Move) Move {
	switch move.Action {
	case modeltest.Answers:
		return Tool("StructuredOutput", json.RawMessage(move.Text))
	case modeltest.Writes:
		return Tool("Write", map[string]string{"file_path": move.Name, "content": move.Text})
	case modeltest.RunsBash:
		return Tool("Bash", map[string]string{"command": move.Text})
	default:
		return move
	}
}
