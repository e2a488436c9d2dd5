package codex

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"sync"
	"time"

	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/stdlib/executor/internal/agentcli"
	"github.com/conductor/conductor/stdlib/executor/internal/program"
)

// session is conductor's side of one run of the app server. It takes the server's
// output, and answers it. Its unexported methods are called with mu held.
type session struct {
	agentcli.Transcript
	request runtime.Request
	send    func(message any)
	endCLI  func()

	mu    sync.Mutex
	lines program.Lines
	// awaited holds what to do with each response, by its request's id.
	awaited map[string]func(message)
	turn    turn
	// finishedAt is zero until answer and err are final.
	finishedAt time.Time
	answer     json.RawMessage
	err        error
}

func newSession(request runtime.Request, send func(any), end func()) *session {
	s := &session{
		Transcript: agentcli.Transcript{Log: request.Log}, request: request, send: send, endCLI: end,
		awaited: map[string]func(message){}, turn: turn{edits: map[string][]string{}},
	}
	s.lines = program.Lines{Limit: agentcli.MaxEvent, Take: s.takeLine}
	return s
}

func (s *session) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.lines.Write(p)
}

func (s *session) AnsweredAt() (time.Time, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.finishedAt, !s.finishedAt.IsZero()
}

// finish settles the outcome, unless it is settled, and has the CLI exit.
func (s *session) finish(err error) {
	if s.finishedAt.IsZero() {
		s.finishedAt, s.err = time.Now(), err
		if s.turn.running == "" {
			s.endCLI()
		} else { // the last tokens are counted as the turn ends
			ask(s, "turn/interrupt", fields{"threadId": s.turn.thread, "turnId": s.turn.running}, func(struct{}) {})
		}
	}
}

// result returns what the session came to, once the CLI has ended with runErr.
func (s *session) result(runErr error) (runtime.Reply, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.lines.Flush()
	s.finish(cmp.Or(runErr, errors.New("codex exited without a result")))
	return runtime.Reply{Answer: s.answer, Usage: s.turn.usage()}, s.err
}

func (s *session) takeLine(line program.Line) {
	var got message
	switch {
	case line.Cut:
		s.Notef("Skipped an event of over %d MiB.", agentcli.MaxEvent>>20)
	case json.Unmarshal(line.Text, &got) != nil:
		s.Notef("%s", agentcli.Clip(string(line.Text)))
	case got.Method != "":
		s.takeEvent(got)
	case s.awaited[string(got.ID)] != nil:
		s.awaited[string(got.ID)](got)
	}
}

// ask sends a request, and passes its result to next.
func ask[Result any](s *session, method string, params fields, next func(Result)) {
	id := len(s.awaited)
	s.awaited[strconv.Itoa(id)] = func(response message) {
		var result Result
		if response.Error != nil {
			s.finish(refusal(method, response.Error.Message))
		} else if err := json.Unmarshal(response.Result, &result); err != nil {
			s.finish(fmt.Errorf("codex's reply to %s cannot be read: %w", method, err))
		} else {
			next(result)
		}
	}
	s.send(fields{"id": id, "method": method, "params": params})
}

type accountState struct {
	Account *struct {
		Type string `json:"type"`
	} `json:"account"`
	NeedsLogin bool `json:"requiresOpenaiAuth"`
}

// logIn opens the session, and goes on only with a login that is billed as pinned.
// Every call checks, since the user may log in anew during a run.
func (s *session) logIn(key string, pinned agentcli.Billing, next func()) {
	check := func(struct{}) {
		ask(s, "account/read", fields{}, func(state accountState) {
			if reason := state.objection(pinned); reason != "" {
				s.finish(&runtime.NeedsPersonError{Reason: reason})
				return
			}
			next()
		})
	}
	ask(s, "initialize", fields{"clientInfo": fields{"name": "conductor", "version": "1"}}, func(struct{}) {
		s.send(fields{"method": "initialized"})
		// With settings that it cannot read, the server starts on its defaults.
		ask(s, "config/read", fields{}, func(struct{}) {
			if key == "" {
				check(struct{}{})
				return
			}
			ask(s, "account/login/start", fields{"type": "apiKey", "apiKey": key}, check)
		})
	})
}

func (a accountState) objection(pinned agentcli.Billing) string {
	loggedOut := a.NeedsLogin && a.Account == nil
	subscribed := a.NeedsLogin && !loggedOut && a.Account.Type == "chatgpt"
	switch {
	case pinned == agentcli.BySubscription && !subscribed:
		return `billing is "subscription", and Codex is not logged in to one; run ` + "`codex login`, and choose ChatGPT"
	case pinned == agentcli.ByToken && (loggedOut || subscribed):
		return `billing is "api", and Codex has no key; set ` + codexKey + " or " + openAIKey
	case loggedOut:
		return "nobody is logged in to Codex; " + howToLogIn
	}
	return ""
}

type skillList struct {
	Data []struct {
		Skills []struct {
			Path string `json:"path"`
		} `json:"skills"`
	} `json:"data"`
}

type threadState struct {
	Thread struct {
		ID string `json:"id"`
	} `json:"thread"`
	Model string `json:"model"`
}

// startThread switches off each skill by name, since "$name" in a task would load
// one of the worktree's even though none is offered.
func (s *session) startThread() {
	ask(s, "skills/list", fields{}, func(list skillList) {
		skills := []fields{}
		for _, folder := range list.Data {
			for _, skill := range folder.Skills {
				skills = append(skills, fields{"path": skill.Path, "enabled": false})
			}
		}
		// Codex's own sandbox cannot commit or use loopback. "untrusted" has it ask first.
		params := fields{
			"ephemeral": true, "sandbox": "danger-full-access", "approvalPolicy": "untrusted", "approvalsReviewer": "user",
			"developerInstructions": unattended, "config": fields{"skills.config": skills},
		}
		if s.request.Model != "" {
			params["model"] = s.request.Model
		}
		ask(s, "thread/start", params, func(state threadState) {
			s.turn.thread, s.turn.model = state.Thread.ID, state.Model
			s.Notef("Codex started with the model %s.", state.Model)
			s.say(agentcli.WithSchema(s.request.Prompt, s.request.Schema))
		})
	})
}

const unattended = "Nobody is watching this session. A program answers requests for approval at once, so run commands and tests freely."

func (s *session) say(text string) {
	ask(s, "turn/start", fields{"threadId": s.turn.thread, "input": []fields{{"type": "text", "text": text}}}, func(struct{}) {})
}
