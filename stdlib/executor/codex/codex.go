// Package codex runs agents in the Codex CLI, with the user's own login.
//
// It speaks to `codex app-server`. Unlike `codex exec`, that asks before each
// command, names its errors, and counts the tokens of a turn that fails.
package codex

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/zclconf/go-cty/cty"

	"github.com/conductor/conductor/compiler"
	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/process"
	"github.com/conductor/conductor/stdlib/executor/internal/agentcli"
	"github.com/conductor/conductor/stdlib/executor/internal/program"
)

var product = agentcli.Product{Name: "Codex", Program: "codex", Install: "npm install -g @openai/codex"}

const loginCheckTimeout = 30 * time.Second

// Kind returns the executor of kind "codex".
func Kind() runtime.ExecutorKind {
	return runtime.ExecutorKind{
		Schema: compiler.ExecutorSchema{
			Kind:     "codex",
			Doc:      "Runs agents in the Codex CLI, with the user's own login.",
			Settings: product.Schema("By default CODEX_API_KEY is used if it is set, and otherwise the stored login."),
			Enforces: []compiler.Limit{compiler.LimitMaxTurns},
			Aliases:  map[string]string{"opus": "gpt-6-astra", "sonnet": "gpt-6.1-sol", "haiku": "gpt-6-luna"},
			Models:   models(),
		},
		New:         newExecutor,
		Billing:     describeBilling,
		Present:     present,
		Credentials: credentials,
	}
}

// models is dated, with its sources, in docs/executors.md.
func models() compiler.Models {
	return compiler.Models{
		"gpt-6.3-astra": {ContextWindow: 272_000},
		"gpt-6.2-astra": {ContextWindow: 272_000},
		"gpt-6.2-sol":   {ContextWindow: 500_000},
		"gpt-6.1-sol":   {ContextWindow: 500_000, Price: &compiler.Price{Input: 2, CachedInput: 0.1, Output: 10}},
		"gpt-6.1-terra": {ContextWindow: 500_000, Price: &compiler.Price{Input: 1, CachedInput: 0.05, Output: 5}},
		"gpt-6-astra":   {ContextWindow: 272_000, Price: &compiler.Price{Input: 10, CachedInput: 1, Output: 50}},
		"gpt-6-sol":     {ContextWindow: 272_000},
		"gpt-6-luna":    {ContextWindow: 272_000, Price: &compiler.Price{Input: 0.1, CachedInput: 0.01, Output: 0.5}},
		"gpt-5.6-sol":   {ContextWindow: 272_000, Price: &compiler.Price{Input: 4, CachedInput: 0.4, Output: 20}},
		"gpt-5.5":       {ContextWindow: 272_000, Price: &compiler.Price{Input: 5, CachedInput: 0.5, Output: 30}},
	}
}

type executor struct{ agentcli.Settings }

func newExecutor(ctx context.Context, value cty.Value, policyDir string) (runtime.Executor, error) {
	given, err := product.Find(value, policyDir)
	if err != nil {
		return nil, err
	}
	made := executor{given}
	ctx, cancel := context.WithTimeoutCause(ctx, loginCheckTimeout, fmt.Errorf("no answer from Codex in %s", loginCheckTimeout))
	defer cancel()
	site := process.Site{Dir: os.TempDir(), Env: process.Environ(), Owner: "codex-login-" + rand.Text()}
	// Only a call shows whether the credentials work.
	_, err = made.converse(ctx, runtime.Request{Site: site, Log: io.Discard, ErrorLog: io.Discard}, func(s *session) { s.finish(nil) })
	return made, err
}

func (e executor) Call(ctx context.Context, request runtime.Request) (runtime.Reply, error) {
	request.Model = cmp.Or(request.Model, e.Model)
	return e.converse(ctx, request, (*session).startThread)
}

// converse starts the CLI, sees to its login, and hands it to loggedIn.
func (e executor) converse(ctx context.Context, request runtime.Request, loggedIn func(*session)) (runtime.Reply, error) {
	stdin, err := agentcli.OpenInput()
	if err != nil {
		return runtime.Reply{}, err
	}
	defer stdin.Close()
	user := readAccount()
	_, key := user.key(e.Billing)
	s := newSession(request, stdin.Send, stdin.End)
	s.logIn(key, e.Billing, func() { loggedIn(s) })

	// The key goes by message, so the agent's commands do not inherit it.
	request.Site.Env = agentcli.Without(request.Site.Env, user.unneededKeys()...)
	runErr := program.Run(ctx, request, process.Command{
		Argv:  arguments(e.Command, request.Site.Dir, user, key != ""),
		Env:   []string{traceVariable(request.Site.Env)},
		Stdin: stdin.Reader,
	}, s)

	reply, err := s.result(runErr)
	if err != nil && ctx.Err() != nil {
		return reply, context.Cause(ctx)
	}
	return reply, err
}
