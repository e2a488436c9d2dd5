// Package claude runs agents in the Claude Code CLI, with the user's own login.
package claude

import (
	"context"
	"time"

	"github.com/zclconf/go-cty/cty"

	"github.com/conductor/conductor/compiler"
	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/process"
	"github.com/conductor/conductor/stdlib/executor/internal/agentcli"
	"github.com/conductor/conductor/stdlib/executor/internal/program"
)

var product = agentcli.Product{Name: "Claude Code", Program: "claude", Install: "https://code.claude.com/docs/en/setup"}

// Kind returns the executor of kind "claude".
func Kind() runtime.ExecutorKind {
	return runtime.ExecutorKind{
		Schema: compiler.ExecutorSchema{
			Kind:     "claude",
			Doc:      "Runs agents in the Claude Code CLI, with the user's own login.",
			Settings: product.Schema("By default the CLI chooses, and prefers a key to a subscription."),
			Enforces: []compiler.Limit{compiler.LimitTools, compiler.LimitMaxTurns, compiler.LimitMaxCost},
			// A fallback from another kind keeps only the models that are named here.
			Aliases: map[string]string{"opus": "opus", "sonnet": "sonnet", "haiku": "haiku"},
			Models:  models(),
		},
		New:         newExecutor,
		Billing:     describeBilling,
		Present:     present,
		Credentials: credentials,
	}
}

// models has context windows alone, since the CLI reports its own cost.
func models() compiler.Models {
	const window = 1_000_000
	return compiler.Models{"opus": {ContextWindow: window}, "sonnet": {ContextWindow: window}, "haiku": {ContextWindow: window}}
}

type executor struct{ agentcli.Settings }

func newExecutor(ctx context.Context, value cty.Value, policyDir string) (runtime.Executor, error) {
	given, err := product.Find(value, policyDir)
	if err != nil {
		return nil, err
	}
	made := executor{given}
	return made, made.checkLogin(ctx)
}

func (e executor) Call(ctx context.Context, request runtime.Request) (runtime.Reply, error) {
	runCtx, kill := context.WithCancel(ctx)
	defer kill()
	stdin, err := openInput(request.Prompt, kill)
	if err != nil {
		return runtime.Reply{}, err
	}
	defer stdin.Close()
	events := newStream(request.Log, stdin, time.Now)

	request.Site.Env = e.environment(request.Site.Env)
	runErr := program.Run(runCtx, request, process.Command{
		Argv:  e.arguments(request),
		Env:   callEnvironment(request.Site.Env),
		Stdin: stdin.Reader,
	}, events)

	reply, err := events.finish().judge(runErr)
	if err != nil && ctx.Err() != nil {
		return reply, context.Cause(ctx)
	}
	return reply, err
}
