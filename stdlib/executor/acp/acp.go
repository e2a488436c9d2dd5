// Package acp runs any agent that speaks the Agent Client Protocol.
package acp

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/gocty"

	"github.com/conductor/conductor/compiler"
	"github.com/conductor/conductor/lang"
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

// Kind returns the executor of kind "acp".
func Kind() runtime.ExecutorKind {
	return runtime.ExecutorKind{
		Schema: compiler.ExecutorSchema{
			Kind: "acp",
			Doc:  "Runs any agent that speaks the Agent Client Protocol.",
			Settings: []lang.AttrSchema{
				{Name: "command", Type: lang.Strings, Required: true, Doc: `The agent and its arguments, such as ["opencode", "acp"].`},
				{Name: "model", Type: lang.String, Doc: "The model for agents and steps that name none. The default is the agent's."},
			},
		},
		New:         newExecutor,
		Billing:     func(cty.Value) string { return "as the agent decides" },
		Credentials: program.ProviderKeys,
	}
}

type executor struct {
	argv  []string
	model string
}

func newExecutor(ctx context.Context, value cty.Value, policyDir string) (runtime.Executor, error) {
	var given struct {
		Command []string `cty:"command"`
		Model   *string  `cty:"model"`
	}
	if err := gocty.FromCtyValue(value, &given); err != nil {
		return nil, fmt.Errorf("read settings: %w", err)
	}
	argv, err := program.Find(given.Command, policyDir)
	if err != nil {
		return nil, err
	}
	made := executor{argv: argv}
	if given.Model != nil {
		made.model = *given.Model
	}
	return made, made.checkLogin(ctx)
}

// checkLogin opens a session in an empty folder, which an agent refuses to do for
// nobody. It sends no prompt.
func (e executor) checkLogin(ctx context.Context) error {
	dir, err := os.MkdirTemp("", "conductor-acp-")
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeoutCause(ctx, loginCheckTimeout,
		fmt.Errorf("%s opened no session in %s; check that the command speaks ACP", e.argv[0], loginCheckTimeout))
	defer cancel()
	site := process.Site{Dir: dir, Env: process.Environ(), Owner: "acp-login-" + rand.Text()}
	_, err = e.converse(ctx, runtime.Request{Site: site, Log: io.Discard, ErrorLog: io.Discard}, (*session).open)
	return errors.Join(err, process.Sweep(site.Owner), os.RemoveAll(dir))
}

func (e executor) Call(ctx context.Context, request runtime.Request) (runtime.Reply, error) {
	return e.converse(ctx, request, (*session).work)
}

// converse runs the agent for as long as talk takes.
func (e executor) converse(ctx context.Context, request runtime.Request, talk func(*session, context.Context) error) (runtime.Reply, error) {
	stdin, toAgent, err := os.Pipe()
	if err != nil {
		return runtime.Reply{}, fmt.Errorf("open the agent's input: %w", err)
	}
	s := newSession(e, request, toAgent)
	var talkErr error
	talked := make(chan struct{})
	go func() {
		defer close(talked)
		talkErr = talk(s, ctx)
		s.client.finish()
		_ = toAgent.Close() // this lets the agent exit
	}()
	runErr := program.Run(ctx, request, process.Command{Argv: e.argv, Stdin: stdin}, s.client)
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
	switch _, forbidden := s.client.endTurn(); {
	case forbidden != "":
		return agentcli.Forbidden(forbidden)
	case errors.Is(talkErr, errGone) && runErr != nil:
		return runErr
	}
	return talkErr
}
