package acpclient

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"slices"
	"strings"

	sdk "github.com/coder/acp-go-sdk"

	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/stdlib/executor/internal/agentcli"
)

const authRequired = -32000

var errGone = errors.New("the agent exited without a result; check that the command speaks ACP")

// standardModels are what the standard policies ask for. Most agents have none of them.
var standardModels = []string{"opus", "sonnet", "haiku"}

// session makes conductor's requests of an agent, one after another.
type session struct {
	Agent
	request runtime.Request
	client  *client
	peer    *sdk.Connection

	id       sdk.SessionId
	answerer string
	reply    runtime.Reply
}

func newSession(agent Agent, request runtime.Request, toAgent io.Writer) *session {
	s := &session{Agent: agent, request: request, client: newClient(agent, request)}
	s.peer = sdk.NewConnection(s.client.handle, toAgent, s.client.forPeer)
	s.peer.SetLogger(slog.New(slog.DiscardHandler))
	go func() {
		<-s.peer.Done()
		_ = s.client.forPeer.Close() // nothing reads it now
	}()
	return s
}

func ask[Result any](ctx context.Context, s *session, method string, params any) (Result, error) {
	result, err := sdk.SendRequest[Result](s.peer, ctx, method, params)
	refusal, ok := errors.AsType[*sdk.RequestError](err)
	switch {
	case !ok:
		return result, err
	case agentcli.Mentions(string(refusal.Data), "peer disconnected", "file already closed", "broken pipe"):
		return result, errGone
	}
	return result, s.failureOf(refusal).Err(s.Name, s.HowToLogIn)
}

// failureOf reads an error response. The protocol has a code only for a missing
// login. Some agents use the HTTP status as one, and others just pass on a message.
func (a Agent) failureOf(refusal *sdk.RequestError) agentcli.Failure {
	message := strings.TrimSpace(refusal.Message + " " + string(refusal.Data))
	cause := cmp.Or(agentcli.CauseIn(message), agentcli.CauseOf(refusal.Code))
	if a.CauseIn != nil {
		cause = cmp.Or(a.CauseIn(message), cause)
	}
	if refusal.Code == authRequired {
		cause = cmp.Or(cause, agentcli.LostLogin)
	}
	return agentcli.Failure{Cause: cause, Message: message}
}

// opened is the response to session/new.
type opened struct {
	ID      sdk.SessionId             `json:"sessionId"`
	Options []sdk.SessionConfigOption `json:"configOptions"`
	// Models is the older way of offering a choice, which Gemini CLI has.
	Models *struct {
		Current string `json:"currentModelId"`
	} `json:"models"`
}

func (s *session) open(ctx context.Context) error {
	hello, err := ask[sdk.InitializeResponse](ctx, s, sdk.AgentMethodInitialize, sdk.InitializeRequest{
		ProtocolVersion: sdk.ProtocolVersionNumber, ClientInfo: &sdk.Implementation{Name: "conductor", Version: "1"},
	})
	if err != nil {
		return err
	}
	if hello.ProtocolVersion != sdk.ProtocolVersionNumber {
		return &runtime.NeedsPersonError{Reason: fmt.Sprintf("the agent speaks version %d of ACP, and conductor speaks version %d", hello.ProtocolVersion, sdk.ProtocolVersionNumber)}
	}
	state, err := ask[opened](ctx, s, sdk.AgentMethodSessionNew, sdk.NewSessionRequest{Cwd: s.request.Site.Dir, McpServers: []sdk.McpServer{}})
	if err != nil {
		return err
	}
	s.id = state.ID
	return s.chooseModel(ctx, state)
}

func (s *session) chooseModel(ctx context.Context, state opened) error {
	method, params, offered := "", map[string]string{"sessionId": string(s.id)}, []string(nil)
	valueField := "modelId"
	if state.Models != nil {
		method, s.answerer = "session/set_model", state.Models.Current
	}
	for _, option := range state.Options {
		if choice := option.Select; choice != nil && choice.Category != nil && *choice.Category == sdk.SessionConfigOptionCategoryModel {
			method, valueField, s.answerer = sdk.AgentMethodSessionSetConfigOption, "value", string(choice.CurrentValue)
			params["configId"], offered = string(choice.Id), valuesOf(choice.Options)
		}
	}
	wanted := s.request.Model
	if wanted == "" || slices.Contains(standardModels, wanted) && !slices.Contains(offered, wanted) {
		wanted = s.Model
	}
	if wanted == "" || wanted == s.answerer {
		return nil
	}
	if method == "" {
		return &runtime.NeedsPersonError{Reason: fmt.Sprintf("the agent offers no choice of model, so it cannot be given %q; choose one in the executor's command instead", wanted)}
	}
	params[valueField], s.answerer = wanted, wanted
	_, err := ask[*struct{}](ctx, s, method, params)
	if err != nil && !errors.Is(err, errGone) {
		return agentcli.Failure{Cause: agentcli.UnknownModel, Message: wanted + ": " + err.Error()}.Err(s.Name, s.HowToLogIn)
	}
	return err
}

func valuesOf(options sdk.SessionConfigSelectOptions) (values []string) {
	if options.Ungrouped != nil {
		for _, option := range *options.Ungrouped {
			values = append(values, string(option.Value))
		}
	}
	return values
}

func (s *session) work(ctx context.Context) error {
	if err := s.open(ctx); err != nil {
		return err
	}
	s.client.Notef("The agent started with the model %s.", cmp.Or(s.answerer, "of its choice"))
	go func() {
		select {
		case <-s.client.stopped:
			_ = s.peer.SendNotification(ctx, sdk.AgentMethodSessionCancel, sdk.CancelNotification{SessionId: s.id}) // if it goes on, it is ended
		case <-s.peer.Done():
		}
	}()
	message, err := s.prompt(ctx, agentcli.WithSchema(s.request.Prompt, s.request.Schema))
	if err != nil {
		return err
	}
	if s.reply.Answer, err = agentcli.AnswerIn(message); err == nil {
		return nil
	}
	s.client.Notef("That was no answer, so the agent was asked again.")
	if message, err = s.prompt(ctx, agentcli.Reminder); err == nil {
		s.reply.Answer, err = agentcli.AnswerIn(message)
	}
	return err
}

// prompt returns what the agent said after its last use of a tool.
func (s *session) prompt(ctx context.Context, text string) (string, error) {
	if strings.IndexAny(strings.TrimSpace(text), "/$") == 0 { // it would be taken for a command
		text = agentcli.TaskHeading + text
	}
	response, err := ask[sdk.PromptResponse](ctx, s, sdk.AgentMethodSessionPrompt, sdk.PromptRequest{SessionId: s.id, Prompt: []sdk.ContentBlock{sdk.TextBlock(text)}})
	message, stopErr := s.client.endTurn()
	if response.Usage != nil {
		s.reply.Usage = append(s.reply.Usage, usageOf(s.answerer, *response.Usage))
	}
	switch {
	case err != nil:
	case stopErr != nil:
		err = stopErr
	case response.StopReason == sdk.StopReasonMaxTokens:
		err = agentcli.Failure{Cause: agentcli.ContextOverflow, Message: string(response.StopReason)}.Err(s.Name, s.HowToLogIn)
	case response.StopReason == sdk.StopReasonMaxTurnRequests:
		err = fmt.Errorf("%s reached max_turns or a limit of its own, or went in a loop", s.Name)
	case response.StopReason != sdk.StopReasonEndTurn:
		err = fmt.Errorf("%s stopped (%s)", s.Name, agentcli.Clip(string(response.StopReason)))
	}
	return message, err
}

// usageOf goes by the total, since agents differ on whether input includes what was cached.
func usageOf(model string, spent sdk.Usage) runtime.Usage {
	count := func(tokens *int64) int { return int(*cmp.Or(tokens, new(int64))) }
	used := runtime.Usage{
		Model: model, Input: int(spent.InputTokens) + count(spent.CachedWriteTokens),
		CachedInput: count(spent.CachedReadTokens), Output: int(spent.OutputTokens) + count(spent.ThoughtTokens),
	}
	if spent.TotalTokens == spent.InputTokens+spent.OutputTokens {
		used.Input = max(int(spent.InputTokens)-used.CachedInput, 0)
	}
	return used
}
