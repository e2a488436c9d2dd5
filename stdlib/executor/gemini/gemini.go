// Package gemini runs agents in the Gemini CLI, with the user's own login.
//
// It speaks the Agent Client Protocol. Run headless, the CLI has nobody to ask for
// approval, and so refuses to edit a file such as package.json or go.mod.
package gemini

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/conductor/conductor/compiler"
	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/stdlib/executor/internal/acpclient"
	"github.com/conductor/conductor/stdlib/executor/internal/agentcli"
)

var product = agentcli.Product{Name: "Gemini CLI", Program: "gemini", Install: "npm install -g @google/gemini-cli"}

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
	login := readText(filepath.Join(user.dir, loginFile))
	home, remove, err := newHome()
	if err == nil {
		defer remove()
		err = furnish(home, user, method, request)
	}
	if err != nil {
		return runtime.Reply{}, fmt.Errorf("write Gemini CLI's settings: %w", err)
	}
	request.Site.Env = slices.Concat(user.envFile, request.Site.Env, environment(home))
	if method == googleLogin {
		request.Site.Env = agentcli.Without(request.Site.Env, geminiKey, googleKey)
	}
	agent := acpclient.Agent{
		Name: product.Name, HowToLogIn: howToLogIn, Argv: append(slices.Clone(e.Command), "--acp"),
		LoginPrompt: "Please visit the following URL to authorize", CauseIn: causeIn,
	}
	if model := cmp.Or(request.Model, e.Model); model != "" {
		agent.Argv, request.Model = append(agent.Argv, "--model="+model), ""
	}
	reply, err := agent.Call(ctx, request)
	if err := returnLogin(home, user, login); err != nil {
		agentcli.Transcript{Log: request.Log}.Notef("The refreshed login could not be saved: %v", err)
	}
	if usage := recordedUsage(home); usage != nil {
		reply.Usage = usage
	}
	return reply, err
}

func causeIn(message string) agentcli.Cause {
	switch {
	case agentcli.Mentions(message, "limit: 0,", "limit: 0\n"): // the free tier has none of this model, however long one waits
		return agentcli.NoCredit
	case agentcli.Mentions(message, "is not found for api version", "was not found", "no longer available"): // its status is lost
		return agentcli.UnknownModel
	}
	return agentcli.OtherCause
}
