package dispatch

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/conductor/conductor/stdlib/executor/internal/agentcli"
)

// The events of Claude Code that dispatch needs.
const (
	CommandTyped  = "UserPromptExpansion"
	BeforeTool    = "PreToolUse"
	ToolFailed    = "PostToolUseFailure"
	SubagentStart = "SubagentStart"
	SubagentStop  = "SubagentStop"
	TurnEnd       = "Stop"
	// ProviderFailed stands in place of SubagentStop and TurnEnd after an error of the API.
	ProviderFailed = "StopFailure"
	SessionEnd     = "SessionEnd"
)

// Event is what Claude Code tells a hook.
type Event struct {
	Name    string `json:"hook_event_name"`
	Session string `json:"session_id"`
	// Transcript is the session's own, also inside a subagent.
	Transcript string `json:"transcript_path"`
	// Command and Arguments are what a person typed.
	Command   string `json:"command_name"`
	Arguments string `json:"command_args"`
	// AgentID is empty outside a subagent.
	AgentID   string    `json:"agent_id"`
	AgentType string    `json:"agent_type"`
	Tool      string    `json:"tool_name"`
	Input     toolInput `json:"tool_input"`
	Error     string    `json:"error"`
	// Continued says that a hook has kept this agent from stopping once already.
	Continued   bool   `json:"stop_hook_active"`
	LastMessage string `json:"last_assistant_message"`
	// Background is nil if Claude Code does not say what runs there.
	Background []backgroundTask `json:"background_tasks"`
}

type backgroundTask struct {
	ID string `json:"id"`
}

// toolInput keeps the fields that dispatch does not know, since a changed input replaces the whole.
type toolInput map[string]json.RawMessage

func (in toolInput) text(field string) (text string) {
	_ = json.Unmarshal(in[field], &text) // what is no string says nothing
	return text
}

func (in toolInput) with(field, text string) json.RawMessage {
	in[field], _ = json.Marshal(text) // every string can be encoded
	encoded, _ := json.Marshal(in)    // it was decoded from JSON
	return encoded
}

// Response is what a hook tells Claude Code. The zero value leaves all as it is.
type Response struct {
	Decision string `json:"decision,omitempty"`
	Reason   string `json:"reason,omitempty"`
	// ForPerson is shown to the user, and not to the model.
	ForPerson string   `json:"systemMessage,omitempty"`
	Specific  *details `json:"hookSpecificOutput,omitempty"`
}

type details struct {
	Event      string          `json:"hookEventName"`
	Context    string          `json:"additionalContext,omitempty"`
	Permission string          `json:"permissionDecision,omitempty"`
	Reason     string          `json:"permissionDecisionReason,omitempty"`
	Input      json.RawMessage `json:"updatedInput,omitempty"`
}

// Block refuses a typed command, or keeps an agent from stopping.
func Block(reason string) Response { return Response{Decision: "block", Reason: reason} }

// Taken tells the orchestrator that a typed command is being carried out.
func Taken() Response {
	return Response{Specific: &details{Event: CommandTyped, Context: "conductor has taken the user's command. Run: " + nextCommand}}
}

func deny(format string, args ...any) Response {
	return Response{Specific: &details{Event: BeforeTool, Permission: "deny", Reason: fmt.Sprintf(format, args...)}}
}

// allow spares the user a question. input replaces the tool's, unless it is nil.
func allow(input json.RawMessage) Response {
	return Response{Specific: &details{Event: BeforeTool, Permission: "allow", Input: input}}
}

func isSubagent(agentType string) bool {
	return strings.HasPrefix(agentType, Prefix) && agentType != Prefix+Orchestrator
}

// Handle answers every event but CommandTyped. self is the path of this program.
func (d Desk) Handle(ctx context.Context, event Event, self string) (Response, error) {
	inSubagent := event.AgentID != "" && isSubagent(event.AgentType)
	switch {
	case event.Name == BeforeTool && inSubagent && event.Tool == handbackTool:
		return d.record(event.AgentID, event.Input.text("message"), deny("%s", agentcli.Reminder))
	case event.Name == BeforeTool && inSubagent:
		return d.subagentTool(event, self)
	case event.Name == BeforeTool:
		return d.sessionTool(ctx, event), nil
	case event.Name == SubagentStart && inSubagent:
		return Response{}, d.bind(ctx, event)
	case event.Name == SubagentStop && inSubagent:
		return d.record(event.AgentID, event.LastMessage, Block(agentcli.Reminder))
	case event.Name == ToolFailed && event.Tool == agentTool:
		if t := d.namedIn(event.Input.text("prompt") + event.Input.text("description")); t != nil && t.stage() != offered && t.stage() != closing {
			return Response{}, t.fail("its subagent failed: " + agentcli.Clip(event.Error))
		}
	case event.Name == ProviderFailed:
		if t := d.heldBy(event.AgentID); t != nil && t.stage() != closing {
			return Response{}, t.fail(fmt.Sprintf("its subagent failed (%s): %s", event.Error, agentcli.Clip(event.LastMessage)))
		}
	case event.Name == TurnEnd:
		return d.endTurn(event)
	case event.Name == SessionEnd: // a driver stops when its desk has gone
		return Response{}, d.remove()
	}
	return Response{}, nil
}

// handbackTool is how a subagent answers in Claude Code's auto mode.
const handbackTool = "SubagentHandback"

// record keeps a subagent's last words or, the first time that they hold no answer, sends
// the reminder. Another hook may make it go on, so they count only once they are reported.
func (d Desk) record(agentID, message string, reminder Response) (Response, error) {
	t := d.heldBy(agentID)
	if t == nil || t.stage() == closing {
		return Response{}, nil
	}
	_, noAnswer := agentcli.AnswerIn(message)
	switch {
	case noAnswer != nil && t.has(messageFile): // they are a farewell, after a handback
		return Response{}, nil
	case noAnswer != nil && !t.has(remindedFile):
		return reminder, t.tell(remindedFile, "")
	}
	return Response{}, t.tell(messageFile, message)
}

// endTurn keeps the orchestrator, once, from leaving a run that needs it. It shows a
// question or a summary to the person itself, so that no model words what they consent to.
func (d Desk) endTurn(event Event) (Response, error) {
	for _, t := range d.tickets() {
		if event.Background != nil && t.stage() == working && !slices.Contains(event.Background, backgroundTask{t.read(agentFile)}) {
			if err := t.fail(stoppedEarly); err != nil {
				return Response{}, err
			}
		}
	}
	switch board := d.board(); {
	case board.Asking:
		return Response{ForPerson: d.lastPart(d.read(outputFile)) + "\nReply with " + Command + " yes, no, or answer TEXT."}, nil
	case board.Over && d.has(summaryFile):
		return Response{ForPerson: d.lastPart(d.readFrom(outputFile, d.offset(summaryFile)))}, os.Remove(d.path(summaryFile))
	case board.Over, len(board.AtWork) > 0 && !board.hasWork():
		return Response{}, nil
	case event.Continued:
		return Response{ForPerson: "conductor's run is not over, and no more subagents start until you type " + Command + " resume."}, nil
	}
	return Block("The run is not over, and waits for you. Unless the user has told you to leave it, run: " + nextCommand), nil
}
