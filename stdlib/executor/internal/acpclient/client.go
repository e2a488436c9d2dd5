package acpclient

import (
	"cmp"
	"context"
	"encoding/json"
	"io"
	"slices"
	"strings"
	"sync"
	"time"

	sdk "github.com/coder/acp-go-sdk"

	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/stdlib/executor/internal/agentcli"
	"github.com/conductor/conductor/stdlib/executor/internal/program"
)

// maxMessage is within what the SDK reads, in bytes.
const maxMessage = 8 << 20

// client takes an agent's output, and answers its requests. It reads
// notifications itself, since the SDK drops the connection if they come fast.
type client struct {
	agentcli.Transcript
	agent   Agent
	request runtime.Request
	lines   program.Lines
	// forPeer yields the requests and responses that are written to toPeer.
	forPeer *io.PipeReader
	toPeer  *io.PipeWriter
	// stopped is closed once stopErr is set.
	stopped chan struct{}

	mu         sync.Mutex
	message    agentcli.Message
	running    map[string]toolCall
	costUSD    *float64
	stopErr    error
	finishedAt time.Time
}

func newClient(agent Agent, request runtime.Request) *client {
	c := &client{Transcript: agentcli.Transcript{Log: request.Log}, agent: agent, request: request, running: map[string]toolCall{}, stopped: make(chan struct{})}
	c.message.Transcript, c.lines = c.Transcript, program.Lines{Limit: maxMessage, Take: c.takeLine}
	c.forPeer, c.toPeer = io.Pipe()
	return c
}

func (c *client) Write(p []byte) (int, error) { return c.lines.Write(p) }

func (c *client) AnsweredAt() (time.Time, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.finishedAt, !c.finishedAt.IsZero()
}

// finish starts the time that the agent has to exit.
func (c *client) finish() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.finishedAt = cmp.Or(c.finishedAt, time.Now())
}

func (c *client) endTurn() (message string, stopErr error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.message.End(), c.stopErr
}

func (c *client) takeLine(line program.Line) {
	var got struct {
		ID     json.RawMessage `json:"id"`
		Method string          `json:"method"`
		Params struct {
			Update json.RawMessage `json:"update"`
		} `json:"params"`
	}
	switch {
	case line.Cut:
		c.Notef("Skipped a message of over %d MiB.", maxMessage>>20)
	case json.Unmarshal(line.Text, &got) != nil && got.ID == nil:
		c.takeStray(string(line.Text))
	case got.ID != nil:
		_, _ = c.toPeer.Write(append(slices.Clip(line.Text), '\n')) // it fails only once nothing is awaited
	case got.Method == sdk.ClientMethodSessionUpdate:
		c.takeUpdate(got.Params.Update)
	}
}

// takeStray takes a line that is no part of the protocol.
func (c *client) takeStray(text string) {
	c.Notef("%s", agentcli.Clip(text))
	if c.agent.LoginPrompt != "" && strings.Contains(text, c.agent.LoginPrompt) {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.stop(agentcli.Failure{Cause: agentcli.LostLogin, Message: "it asked for a new one"}.Err(c.agent.Name, c.agent.HowToLogIn))
	}
}

// stop settles the call's error, and starts the time that the agent has to exit.
func (c *client) stop(err error) {
	if c.stopErr == nil {
		c.stopErr, c.finishedAt = err, time.Now()
		close(c.stopped)
	}
}

// takeUpdate passes over updates of unknown kinds, since each release adds some.
func (c *client) takeUpdate(data json.RawMessage) {
	var update sdk.SessionUpdate
	if json.Unmarshal(data, &update) != nil {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case update.AgentMessageChunk != nil && update.AgentMessageChunk.Content.Text != nil:
		c.message.Add(update.AgentMessageChunk.Content.Text.Text)
	case update.AgentThoughtChunk != nil:
		c.Say("") // an agent that thinks has not stalled
	case update.ToolCall != nil || update.ToolCallUpdate != nil:
		c.takeToolCall(data)
	case update.UsageUpdate != nil:
		if cost := update.UsageUpdate.Cost; cost != nil && cost.Currency == "USD" && cost.Amount >= 0 {
			c.costUSD = &cost.Amount
		}
	}
}

// takeToolCall returns all that is known of the call that data is news of. It ends
// the session at a forbidden command, so that the agent does not go looking for
// another way to the same end.
func (c *client) takeToolCall(data json.RawMessage) toolCall {
	var news toolCall
	_ = json.Unmarshal(data, &news) // it fills in what it can
	call, known := c.running[news.ID]
	call.update(news)
	if c.running[news.ID] = call; !known {
		c.message.End()
		c.Notef("> %s", agentcli.Clip(call.Title))
	}
	if call.Status == sdk.ToolCallStatusCompleted || call.Status == sdk.ToolCallStatusFailed {
		delete(c.running, news.ID)
		c.Notef("  %s: %s", call.Status, agentcli.Clip(news.output()))
	}
	if command := call.forbidden(); command != "" {
		c.stop(agentcli.Forbidden(command))
	}
	return call
}

// handle offers no files and no terminal: the agent uses its own, inside the sandbox.
func (c *client) handle(_ context.Context, method string, params json.RawMessage) (any, *sdk.RequestError) {
	var asked struct {
		ToolCall json.RawMessage        `json:"toolCall"`
		Options  []sdk.PermissionOption `json:"options"`
	}
	if method != sdk.ClientMethodSessionRequestPermission {
		return nil, sdk.NewMethodNotFound(method)
	}
	if err := json.Unmarshal(params, &asked); err != nil {
		return nil, sdk.NewInvalidParams(err.Error())
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	// An answer for always could be saved to the user's settings.
	wanted := sdk.PermissionOptionKindAllowOnce
	if !c.takeToolCall(asked.ToolCall).allowed(c.request) || c.stopErr != nil {
		wanted = sdk.PermissionOptionKindRejectOnce
		c.Notef("  denied: this is not allowed")
	}
	outcome := sdk.NewRequestPermissionOutcomeCancelled()
	if at := slices.IndexFunc(asked.Options, func(option sdk.PermissionOption) bool { return option.Kind == wanted }); at >= 0 {
		outcome = sdk.NewRequestPermissionOutcomeSelected(asked.Options[at].OptionId)
	}
	return sdk.RequestPermissionResponse{Outcome: outcome}, nil
}
