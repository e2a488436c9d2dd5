package claude

import (
	"encoding/json"
	"strings"
	"sync"
	"time"

	"github.com/conductor/conductor/stdlib/executor/internal/agentcli"
)

const (
	// interruptRequest makes the CLI stop and print a result. Ended by a signal it
	// prints none, and what the call cost is lost.
	interruptRequest = `{"type":"control_request","request_id":"stop","request":{"subtype":"interrupt"}}`
	interruptTimeout = 5 * time.Second
)

// input is the CLI's standard input: the prompt, then perhaps an interruption.
// The CLI exits once it has printed a result and its input has ended.
type input struct {
	*agentcli.Input
	kill        func()
	interrupted sync.Once
}

// openInput starts sending the prompt. kill ends a CLI that ignores an interruption.
func openInput(prompt string, kill func()) (*input, error) {
	pipe, err := agentcli.OpenInput()
	if err != nil {
		return nil, err
	}
	text, _ := json.Marshal(literalPrompt(prompt)) // every string can be encoded
	pipe.Send(json.RawMessage(`{"type":"user","message":{"role":"user","content":` + string(text) + `}}`))
	return &input{Input: pipe, kill: kill}, nil
}

func (in *input) interrupt() {
	in.interrupted.Do(func() {
		time.AfterFunc(interruptTimeout, in.kill)
		in.Send(json.RawMessage(interruptRequest))
	})
}

func (in *input) end() { in.End() }

// literalPrompt stops the CLI from taking a prompt for one of its own commands,
// which it does even when they are disabled.
func literalPrompt(prompt string) string {
	if strings.HasPrefix(prompt, "/") {
		return "\n" + prompt
	}
	return prompt
}
