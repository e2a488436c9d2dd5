// Package acpclient puts a request to an agent over the Agent Client Protocol.
package acpclient

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/process"
	"github.com/conductor/conductor/stdlib/executor/internal/agentcli"
	"github.com/conductor/conductor/stdlib/executor/internal/program"
)

const (
	loginCheckTimeout = time.Minute
	// lastWords is the time for the final response of an agent that has exited to
	// get through the SDK, which may drop one that comes with the end of its input.
	lastWords = 250 * time.Millisecond
)

// Agent is a program that speaks the protocol, and a runtime.Executor.
type Agent struct {
	// Name and HowToLogIn go into errors.
	Name, HowToLogIn string
	Argv             []string
	// Model is for requests that name none.
	Model string
	// LoginPrompt is what the agent prints, outside the protocol, before it waits
	// for a person to log in. It may be empty.
	LoginPrompt string
	// CauseIn reads the error messages that are peculiar to this agent. It may be nil.
	CauseIn func(message string) agentcli.Cause
}

// CheckLogin opens a session in an empty folder, which an agent refuses to do for
// nobody. It sends no prompt.
func (a Agent) CheckLogin(ctx context.Context) error {
	dir, err := os.MkdirTemp("", "conductor-acp-")
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeoutCause(ctx, loginCheckTimeout,
		fmt.Errorf("%s opened no session in %s; check that the command speaks ACP", a.Argv[0], loginCheckTimeout))
	defer cancel()
	site := process.Site{Dir: dir, Env: process.Environ(), Owner: "acp-login-" + rand.Text()}
	_, err = a.converse(ctx, runtime.Request{Site: site, Log: io.Discard, ErrorLog: io.Discard}, (*session).open)
	return errors.Join(err, process.Sweep(site.Owner), os.RemoveAll(dir))
}

// Call starts the agent for one request.
func (a Agent) Call(ctx context.Context, request runtime.Request) (runtime.Reply, error) {
	return a.converse(ctx, request, (*session).work)
}

// converse runs the agent for as long as talk takes.
func (a Agent) converse(ctx context.Context, request runtime.Request, talk func(*session, context.Context) error) (runtime.Reply, error) {
	stdin, toAgent, err := os.Pipe()
	if err != nil {
		return runtime.Reply{}, fmt.Errorf("open the agent's input: %w", err)
	}
	s := newSession(a, request, toAgent)
	var talkErr error
	talked := make(chan struct{})
	go func() {
		defer close(talked)
		talkErr = talk(s, ctx)
		s.client.finish()
		_ = toAgent.Close() // this lets the agent exit
	}()
	runErr := program.Run(ctx, request, process.Command{Argv: a.Argv, Stdin: stdin}, s.client)
	s.client.lines.Flush()
	select {
	case <-talked:
	case <-time.After(lastWords):
	}
	_, _ = s.client.toPeer.Close(), stdin.Close() // this fails whatever is still awaited or being sent
	<-talked

	err = s.judge(talkErr, runErr)
	if err != nil && ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	if s.reply.CostUSD = s.client.costUSD; err != nil {
		s.reply.Answer = nil
	}
	return s.reply, err
}

func (s *session) judge(talkErr, runErr error) error {
	switch _, stopErr := s.client.endTurn(); {
	case stopErr != nil:
		return stopErr
	case errors.Is(talkErr, errGone) && runErr != nil:
		return runErr
	}
	return talkErr
}
