package codex

import (
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/stdlib/executor/internal/agentcli"
)

const methodNotFound = -32601

// turn is the state of the agent's work.
type turn struct {
	thread, model string
	// running is the id of the turn that is under way, if any.
	running string
	// ended says that a turn has ended, so that no tokens means none were spent.
	ended bool
	// spent is the thread's total, and byModel shares it out: the provider may reroute a turn.
	spent     tokens
	byModel   []runtime.Usage
	responses int
	// edits holds the paths of each edit that has begun and not ended.
	edits       map[string][]string
	lastMessage string
	reminded    bool

	resetsAt time.Time
	retries  retries
}

func (t *turn) usage() []runtime.Usage {
	if t.responses == 0 && t.ended {
		return []runtime.Usage{{Model: t.model}}
	}
	return t.byModel
}

// count takes the thread's total after a response.
func (t *turn) count(total tokens) {
	if len(t.byModel) == 0 || t.byModel[len(t.byModel)-1].Model != t.model {
		t.byModel = append(t.byModel, runtime.Usage{Model: t.model})
	}
	latest, cached := &t.byModel[len(t.byModel)-1], total.Cached-t.spent.Cached
	latest.Input += total.Input - t.spent.Input - cached
	latest.CachedInput += cached
	latest.Output += total.Output - t.spent.Output
	t.spent = total
	t.responses++
	t.retries.since = time.Time{}
}

// takeEvent passes over notifications of unknown methods, since each release adds some.
func (s *session) takeEvent(got message) {
	var e event
	err := json.Unmarshal(got.Params, &e) // it fills in what it can
	switch {
	case got.ID != nil:
		s.answerRequest(got, e, err == nil)
	case e.ThreadID != "" && e.ThreadID != s.turn.thread:
	case got.Method == "thread/tokenUsage/updated":
		if total := e.TokenUsage.Total; total.Input > s.turn.spent.Input {
			s.turn.count(total)
		}
		s.holdToTurnLimit(1)
	case got.Method == "model/rerouted":
		s.turn.model = e.ToModel
		s.Notef("The provider switched to the model %s.", agentcli.Clip(e.ToModel))
	case got.Method == "item/completed":
		s.endItem(e.Item)
	case got.Method == "turn/started":
		s.turn.running = e.Turn.ID
	case got.Method == "turn/completed":
		s.endTurn(e.Turn.Status, e.Turn.Error)
	case !s.finishedAt.IsZero():
	case agentcli.Mentions(got.Method, "delta"):
		s.Say("") // an agent that thinks, or whose command prints, has not stalled
	case got.Method == "item/started":
		s.startItem(e.Item)
	case got.Method == "account/rateLimits/updated":
		s.turn.resetsAt = time.Time{}
		for _, window := range []limitWindow{e.RateLimits.Primary, e.RateLimits.Secondary} {
			if at := time.Unix(int64(window.ResetsAt), 0); window.UsedPercent >= 100 && window.ResetsAt > 0 && at.After(s.turn.resetsAt) {
				s.turn.resetsAt = at
			}
		}
	case got.Method == "error" && e.WillRetry:
		s.Notef("  %s", agentcli.Clip(e.Error.text()))
	}
}

// holdToTurnLimit ends a call that has had spare more responses than it may.
func (s *session) holdToTurnLimit(spare int) {
	if limit := s.request.Limits.MaxTurns; limit > 0 && s.turn.responses >= limit+spare {
		s.finish(fmt.Errorf("codex reached max_turns (%d) without an answer", limit))
	}
}

func (s *session) startItem(started item) {
	switch started.Type {
	case "commandExecution":
		s.Notef("> %s", agentcli.Clip(agentcli.ScriptOf(started.Command)))
		s.vet(started.Command) // a rule of the user's may spare it approval
	case "fileChange":
		s.turn.edits[started.ID] = started.paths()
		s.Notef("> edit %s", agentcli.Clip(strings.Join(started.paths(), " ")))
	default:
		return
	}
	s.turn.lastMessage = ""
}

func (s *session) endItem(ended item) {
	delete(s.turn.edits, ended.ID)
	switch {
	case ended.Type == "agentMessage":
		s.turn.lastMessage = ended.Text
		s.Notef("%s", strings.TrimSpace(ended.Text))
	case ended.Type == "webSearch":
		s.Notef("> search %s", agentcli.Clip(ended.Query))
	case ended.Status == "failed":
		s.Notef("  failed: %s", agentcli.Clip(ended.Output))
	case ended.Output != "":
		s.Notef("  %s", agentcli.Clip(ended.Output))
	}
}

// vet ends the call at a forbidden command, so that the agent does not go looking
// for another way to the same end.
func (s *session) vet(command string) {
	if forbidden := agentcli.ForbiddenIn(command); forbidden != "" {
		s.finish(agentcli.Forbidden(forbidden))
	}
}

func (s *session) answerRequest(got message, e event, readable bool) {
	s.holdToTurnLimit(0)
	allowed := readable
	switch got.Method {
	case "item/commandExecution/requestApproval":
		s.vet(e.Command)
	case "item/fileChange/requestApproval":
		paths, known := s.turn.edits[e.ItemID]
		allowed = allowed && known && agentcli.MayEdit(s.request, paths...)
	default: // a question for a person, or a request for more rights
		s.send(fields{"id": got.ID, "error": fields{"code": methodNotFound, "message": "Nobody is here to answer."}})
		return
	}
	decision := "accept"
	if !allowed || !s.finishedAt.IsZero() {
		decision = "decline"
		s.Notef("  denied: this is not allowed")
	}
	s.send(fields{"id": got.ID, "result": fields{"decision": decision}})
}

func (s *session) endTurn(status string, failed *turnError) {
	answer, err := agentcli.AnswerIn(s.turn.lastMessage)
	s.turn.running, s.turn.ended = "", true
	switch {
	case !s.finishedAt.IsZero():
		s.endCLI()
	case failed != nil:
		s.finish(failed.failure(s.turn.resetsAt).Err(product.Name, howToLogIn))
	case status != "completed":
		s.finish(fmt.Errorf("codex stopped (%s)", agentcli.Clip(status)))
	case err != nil && !s.turn.reminded:
		s.turn.reminded = true
		s.Notef("That was no answer, so Codex was asked again.")
		s.say(agentcli.Reminder)
	default:
		s.answer = answer
		s.finish(err)
	}
}
