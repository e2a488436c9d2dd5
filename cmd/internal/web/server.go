// Package web shows a project's policy and runs in a browser: as a page that is
// served on loopback, and as a report in one file. Both are the same document.
package web

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/conductor/conductor/cmd/internal/view"
	"github.com/conductor/conductor/runtime/report"
)

// Server serves the page of one project.
type Server struct {
	Runs *Runs
	// Project is its name.
	Project string
	// Policy describes the policy as it is now.
	Policy func() (view.PolicyPage, error)
	// Program is the conductor that carries out decisions, in the environment Env.
	Program string
	Env     []string
	// Behind says that the mirrors of runs on Temporal cannot be brought up to date.
	Behind atomic.Bool
}

// Serve listens on a port of loopback, or for 0 on any, until the context ends. It
// gives ready the page's URL, which is the only place that the token goes to.
func (s *Server) Serve(ctx context.Context, port int, ready func(url string) error) error {
	listener, err := net.Listen("tcp", net.JoinHostPort("127.0.0.1", strconv.Itoa(port)))
	if err != nil {
		return err
	}
	door := guard{address: listener.Addr().String(), token: rand.Text()}
	// A fragment is never sent to a server, nor passed on as a referrer.
	if err := ready("http://" + door.address + "/#token=" + door.token); err != nil {
		return errors.Join(err, listener.Close())
	}
	server := &http.Server{Handler: door.protect(s.routes()), ReadHeaderTimeout: 10 * time.Second, IdleTimeout: time.Minute}
	defer context.AfterFunc(ctx, func() { _ = server.Close() })() // the error is the listener's, which is done with
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

// Listing is every run of the project, oldest first.
type Listing struct {
	Project string         `json:"project"`
	Runs    []report.Entry `json:"runs,omitempty"`
}

func (s *Server) routes() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /{$}", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		w.Header().Set("Content-Security-Policy", shell().policy("'self'")+"; frame-ancestors 'none'")
		fmt.Fprint(w, shell().html("'self'", nil))
	})
	mux.Handle("GET /api/policy", document(func(*http.Request) (view.PolicyPage, error) { return s.Policy() }))
	mux.Handle("GET /api/runs", document(func(*http.Request) (Listing, error) {
		runs, err := s.Runs.Engine.Store.List()
		return Listing{s.Project, runs}, err
	}))
	mux.Handle("GET /api/figures", document(func(r *http.Request) (view.FiguresPage, error) {
		selection := report.Selection{Scripted: r.FormValue("scripted") != ""}
		if days := number(r, "days"); days > 0 {
			selection.Since = time.Now().AddDate(0, 0, -days)
		}
		return s.Runs.figures(selection)
	}))
	mux.Handle("GET /api/runs/{run}", ofRun(s, func(_ *http.Request, run *run) (view.RunPage, error) { return run.page(), nil }))
	mux.Handle("GET /api/runs/{run}/node", ofRun(s, func(r *http.Request, run *run) (view.NodePage, error) { return run.node(r.FormValue("node")) }))
	mux.Handle("GET /api/runs/{run}/text", ofRun(s, func(r *http.Request, run *run) (Text, error) {
		return run.text(view.Attempt{Node: r.FormValue("node"), Number: number(r, "attempt")}, r.FormValue("kind"), int64(number(r, "at")), textPage)
	}))
	mux.Handle("GET /api/runs/{run}/diff", document(func(r *http.Request) (Diff, error) {
		source, err := withRun(r.Context(), s.Runs, r.PathValue("run"), func(run *run) (differ, error) { return run.differ(), nil })
		if err != nil {
			return Diff{}, err
		}
		page := max(0, number(r, "page"))
		pages, err := source.diff(r.Context(), view.Change{Repo: r.FormValue("repo"), From: r.FormValue("from"), To: r.FormValue("to")}, page, page+1)
		return pages[0], err
	}))
	mux.Handle("POST /api/runs/{run}/decision", document(s.decide))
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if s.Behind.Load() {
			w.Header().Set("Conductor-Behind", "true")
		}
		mux.ServeHTTP(w, r)
	})
}

// number returns -1 for a parameter that is missing or is none.
func number(r *http.Request, name string) int {
	n, err := strconv.Atoi(r.FormValue(name))
	if err != nil {
		return -1
	}
	return n
}

func ofRun[T any](s *Server, describe func(*http.Request, *run) (T, error)) http.Handler {
	return document(func(r *http.Request) (T, error) {
		return withRun(r.Context(), s.Runs, r.PathValue("run"), func(run *run) (T, error) { return describe(r, run) })
	})
}

// document serves JSON. The page asks again and again, and gets only what has changed.
func document[T any](describe func(*http.Request) (T, error)) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var body []byte
		described, err := describe(r)
		if err == nil {
			body, err = json.Marshal(described)
		}
		if err != nil {
			http.Error(w, err.Error(), http.StatusUnprocessableEntity)
			return
		}
		tag := fmt.Sprintf(`"%x"`, sha256.Sum256(body))
		if w.Header().Set("ETag", tag); r.Header.Get("If-None-Match") == tag {
			w.WriteHeader(http.StatusNotModified)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		_, _ = w.Write(body) // the page has gone
	})
}
