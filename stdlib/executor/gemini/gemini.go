// Package gemini runs agents in the Gemini CLI, with the user's own login.
package gemini

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/conductor/conductor/compiler"
	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/process"
	"github.com/conductor/conductor/stdlib/executor/internal/agentcli"
	"github.com/conductor/conductor/stdlib/executor/internal/program"
)

var product = agentcli.Product{Name: "Gemini CLI", Program: "gemini", Install: "npm install -g @google/gemini-cli"}

// maxPrompt is where the CLI cuts its input short, in bytes.
const maxPrompt = 8 << 20

// Kind returns the executor of kind "gemini".
func Kind() runtime.ExecutorKind {
	return runtime.ExecutorKind{
		Schema: compiler.ExecutorSchema{
			Kind:     "gemini",
			Doc:      "Runs agents in the Gemini CLI, with the user's own login.",
			Settings: product.Schema("By default the login chosen in the CLI is used, and otherwise a key."),
			Enforces: []compiler.Limit{compiler.LimitMaxTurns},
			Aliases:  map[string]string{"opus": "gemini-3.1-pro-preview", "sonnet": "gemini-3.8-flash", "haiku": "gemini-3.5-flash-lite"},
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
	const window = 1 << 20
	pro := compiler.Model{ContextWindow: window, Price: &compiler.Price{Input: 2, CachedInput: 0.2, Output: 12}}
	return compiler.Models{
		"gemini-3.1-pro-preview":             pro,
		"gemini-3.1-pro-preview-customtools": pro,
		"gemini-3.8-flash":                   {ContextWindow: window, Price: &compiler.Price{Input: 1.5, CachedInput: 0.15, Output: 7.5}},
		"gemini-3.5-flash":                   {ContextWindow: window, Price: &compiler.Price{Input: 1.5, CachedInput: 0.15, Output: 9}},
		"gemini-3.5-flash-lite":              {ContextWindow: window, Price: &compiler.Price{Input: 0.3, CachedInput: 0.03, Output: 2.5}},
		"gemini-3.1-flash-lite":              {ContextWindow: window, Price: &compiler.Price{Input: 0.25, CachedInput: 0.025, Output: 1.5}},
	}
}

type executor struct{ agentcli.Settings }

func newExecutor(_ context.Context, value cty.Value, policyDir string) (runtime.Executor, error) {
	given, err := product.Find(value, policyDir)
	if err != nil {
		return nil, err
	}
	_, _, err = logIn(given.Billing)
	return executor{given}, err
}

func (e executor) Call(ctx context.Context, request runtime.Request) (runtime.Reply, error) {
	user, method, err := logIn(e.Billing)
	if err != nil {
		return runtime.Reply{}, &runtime.NeedsPersonError{Reason: err.Error()}
	}
	prompt := agentcli.WithSchema(request.Prompt, request.Schema)
	if len(prompt) >= maxPrompt-len(taskCommand) {
		return runtime.Reply{}, fmt.Errorf("the prompt is over Gemini CLI's limit of %d MiB", maxPrompt>>20)
	}
	home, err := makeHome(user, method, request)
	defer func() { _ = os.RemoveAll(home) }() // what stays is in the temporary folder
	if err != nil {
		return runtime.Reply{}, fmt.Errorf("write Gemini CLI's settings: %w", err)
	}
	request.Site.Env = slices.Concat(user.envFile, request.Site.Env, environment(home))
	if method == googleLogin {
		request.Site.Env = agentcli.Without(request.Site.Env, geminiKey, googleKey)
	}
	argv := append(slices.Clone(e.Command), "--output-format=stream-json")
	if model := cmp.Or(request.Model, e.Model); model != "" {
		argv = append(argv, "--model="+model)
	}

	message, usage, err := run(ctx, request, argv, taskCommand+prompt)
	reply := runtime.Reply{Usage: usage}
	if err != nil {
		return reply, err
	}
	if reply.Answer, err = agentcli.AnswerIn(message); err == nil {
		return reply, nil
	}
	fmt.Fprintln(request.Log, "That was no answer, so Gemini CLI was asked again.")
	// A resumed session counts its turns from nothing.
	if err := writeSettings(home, user, method, 1); err != nil {
		return reply, err
	}
	message, usage, err = run(ctx, request, append(argv, "--resume=latest"), agentcli.Reminder)
	if reply.Usage = append(reply.Usage, usage...); err == nil {
		reply.Answer, err = agentcli.AnswerIn(message)
	}
	return reply, err
}

// run runs the CLI once, and returns the model's last message.
func run(ctx context.Context, request runtime.Request, argv []string, input string) (string, []runtime.Usage, error) {
	runCtx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	events := newStream(request.Log, func() { stop(errors.New("stopped")) })
	runErr := program.Run(runCtx, request, process.Command{Argv: argv, Stdin: strings.NewReader(input)}, events)
	ended := events.finish()
	err := ended.judge(runErr)
	if err != nil && ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	return ended.message, ended.usage(), err
}
