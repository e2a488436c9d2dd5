// Package acp runs any agent that speaks the Agent Client Protocol.
package acp

import (
	"context"
	"fmt"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/gocty"

	"github.com/conductor/conductor/compiler"
	"github.com/conductor/conductor/lang"
	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/stdlib/executor/internal/acpclient"
	"github.com/conductor/conductor/stdlib/executor/internal/program"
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
	agent := acpclient.Agent{Name: "the agent", HowToLogIn: "run it by hand and log in, or set its provider's key", Argv: argv}
	if given.Model != nil {
		agent.Model = *given.Model
	}
	return agent, agent.CheckLogin(ctx)
}
