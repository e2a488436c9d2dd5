// Package command lets any program be an agent: it reads a request as JSON on
// standard input, and the last line that it prints is its answer.
package command

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/gocty"

	"github.com/conductor/conductor/compiler"
	"github.com/conductor/conductor/lang"
	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/process"
	"github.com/conductor/conductor/stdlib/executor/internal/program"
)

// Kind returns the executor of kind "command".
func Kind() runtime.ExecutorKind {
	return runtime.ExecutorKind{
		Schema: compiler.ExecutorSchema{
			Kind: "command",
			Doc:  "Runs any program as an agent: the request is JSON on its standard input, and its last line of output is the answer.",
			Settings: []lang.AttrSchema{
				{Name: "command", Type: lang.Strings, Required: true, Doc: "The program and its arguments. A relative path to the program starts at the policy's folder."},
			},
		},
		New:         newExecutor,
		Billing:     func(cty.Value) string { return "as the program decides" },
		Credentials: program.ProviderKeys,
	}
}

type settings struct {
	Command []string `cty:"command"`
}

type executor struct {
	argv []string
}

func newExecutor(_ context.Context, value cty.Value, policyDir string) (runtime.Executor, error) {
	var given settings
	if err := gocty.FromCtyValue(value, &given); err != nil {
		return nil, fmt.Errorf("read settings: %w", err)
	}
	argv, err := program.Find(given.Command, policyDir)
	if err != nil {
		return nil, err
	}
	return executor{argv: argv}, nil
}

func (e executor) Call(ctx context.Context, request runtime.Request) (runtime.Reply, error) {
	stdin, err := json.Marshal(inputOf(request))
	if err != nil {
		return runtime.Reply{}, fmt.Errorf("encode the request: %w", err)
	}
	stdout := newOutput(request.Log)
	runErr := program.Run(ctx, request, process.Command{Argv: e.argv, Stdin: bytes.NewReader(append(stdin, '\n'))}, stdout)
	reply, err := stdout.reply()
	for i := range reply.Usage {
		reply.Usage[i].Model = cmp.Or(reply.Usage[i].Model, request.Model)
	}
	spent := runtime.Reply{CostUSD: reply.CostUSD, Usage: reply.Usage}
	if fault := stdout.fault(); fault != nil && ctx.Err() == nil {
		return spent, fault
	}
	if runErr != nil {
		return spent, runErr
	}
	return reply, err
}

// input is what the program reads. Its field names are a public contract.
type input struct {
	Node     string                     `json:"node"`
	Member   string                     `json:"member,omitempty"`
	Agent    string                     `json:"agent"`
	Model    string                     `json:"model"`
	Attempt  int                        `json:"attempt"`
	Prompt   string                     `json:"prompt"`
	Schema   json.RawMessage            `json:"schema"`
	Inputs   map[string]json.RawMessage `json:"inputs"`
	Findings []runtime.Finding          `json:"findings,omitempty"`
	Note     string                     `json:"note,omitempty"`
}

func inputOf(request runtime.Request) input {
	inputs := request.Inputs
	if inputs == nil {
		inputs = map[string]json.RawMessage{} // programs index it, so it is never null
	}
	return input{
		Node: request.Node, Member: request.Member, Agent: request.Agent, Model: request.Model, Attempt: request.Attempt,
		Prompt: request.Prompt, Schema: request.Schema, Inputs: inputs,
		Findings: request.Findings, Note: request.Note,
	}
}
