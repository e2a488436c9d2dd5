// Package modeltest lets tests drive a real agent CLI with no model, key or
// network: a script answers in the model's place, on a loopback server. One
// script serves claudetest, codextest and geminitest alike.
package modeltest

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
)

// Each response claims these counts of tokens.
const (
	InputTokens  = 1000
	OutputTokens = 50
)

// API is as much of a vendor's protocol as its CLI needs.
type API struct {
	// Route is a pattern of http.ServeMux.
	Route string
	Parse func(r *http.Request, body []byte) (Conversation, error)
	// Stream writes a move as server-sent events. serial keeps ids unique.
	Stream func(w io.Writer, move Move, model string, serial int)
	// Error returns the body of a failure, with further fields set in its error.
	Error func(move Move, fields string) string
}

// Server plays a script over a vendor's API.
type Server struct {
	URL string

	tb     testing.TB
	api    API
	script Script

	mu       sync.Mutex
	requests []Conversation
}

// NewServer starts a server that stops when the test ends.
func NewServer(tb testing.TB, api API, script Script) *Server {
	tb.Helper()
	s := &Server{tb: tb, api: api, script: script}
	mux := http.NewServeMux()
	mux.HandleFunc(api.Route, s.serve)
	listener := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Upgrade") != "" { // at any other refusal of a WebSocket, Codex backs off before it turns to HTTP
			w.WriteHeader(http.StatusUpgradeRequired)
			return
		}
		mux.ServeHTTP(w, r)
	}))
	tb.Cleanup(listener.Close)
	s.URL = listener.URL
	return s
}

// Requests returns every request so far, in order of arrival.
func (s *Server) Requests() []Conversation {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return // the CLI was ended while it was sending
	}
	conversation, err := s.api.Parse(r, body)
	if err != nil {
		s.tb.Errorf("unreadable request to %s: %v", r.URL, err)
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	conversation.Body, conversation.Bearer = string(body), strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")

	s.mu.Lock()
	s.requests = append(s.requests, conversation)
	serial := len(s.requests)
	s.mu.Unlock()

	move := s.script(conversation)
	for name, value := range move.Headers {
		w.Header().Set(name, value)
	}
	if move.Action != Fails {
		w.Header().Set("Content-Type", "text/event-stream")
		s.api.Stream(w, move, conversation.Model, serial)
		return
	}
	var fields string
	if move.Input != nil {
		fields = "," + string(move.Input[1:len(move.Input)-1])
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(move.Status)
	fmt.Fprint(w, s.api.Error(move, fields))
}

// SendEvent writes a server-sent event whose data names its type. fields is a
// format for the rest of that object, and starts with a comma.
func SendEvent(w io.Writer, eventType, fields string, args ...any) {
	fmt.Fprintf(w, "event: %s\ndata: {\"type\":%q%s}\n\n", eventType, eventType, fmt.Sprintf(fields, args...))
}
