// Package scripted stands in for a model: it takes answers and file edits from
// a script, so that a policy can be tried out offline and for nothing.
package scripted

import (
	"context"
	"fmt"
	"path/filepath"
	"time"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/gocty"

	"github.com/conductor/conductor/compiler"
	"github.com/conductor/conductor/lang"
	"github.com/conductor/conductor/runtime"
)

// Kind returns the executor of kind "scripted".
func Kind() runtime.ExecutorKind {
	return runtime.ExecutorKind{
		Schema: compiler.ExecutorSchema{
			Kind: "scripted",
			Doc:  "Takes answers and file edits from a script, and calls no model.",
			Settings: []lang.AttrSchema{
				{Name: "script", Type: lang.String, Required: true, Doc: "The file of answer blocks. A relative path starts at the policy's folder."},
			},
			Scripted: true,
		},
		New:     newExecutor,
		Billing: func(cty.Value) string { return "nothing: it calls no model" },
	}
}

type settings struct {
	Script string `cty:"script"`
}

type executor struct {
	path  string
	turns Script
}

func newExecutor(_ context.Context, value cty.Value, policyDir string) (runtime.Executor, error) {
	var given settings
	if err := gocty.FromCtyValue(value, &given); err != nil {
		return nil, fmt.Errorf("read settings: %w", err)
	}
	path := startingAt(policyDir, given.Script)
	turns, err := readScript(path)
	if err != nil {
		return nil, err
	}
	return executor{path: path, turns: turns}, nil
}

func startingAt(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

func (e executor) Call(ctx context.Context, request runtime.Request) (runtime.Reply, error) {
	chosen, ok := e.turns.Choose(Labels(request), request.Turn)
	if !ok {
		return runtime.Reply{CostUSD: new(0.0)}, &runtime.NeedsPersonError{Reason: fmt.Sprintf(
			"the script has no answer for %s; add the block `answer %q { ... }` to %s", request.Node, request.Node, e.path)}
	}
	fmt.Fprintf(request.Log, "The script has answer %q at %s.\nThis answer is scripted: no model was called.\n", chosen.Label, lang.Where(chosen.At))

	reply := runtime.Reply{CostUSD: &chosen.CostUSD}
	for _, commit := range chosen.commits {
		if err := commit.make(ctx, request.Site); err != nil {
			return reply, fmt.Errorf("%s: commit %q: %w", lang.Where(chosen.At), commit.subject, err)
		}
		fmt.Fprintf(request.Log, "Committed %q.\n", commit.subject)
	}
	if err := chosen.edits.apply(request.Site.Dir); err != nil {
		return reply, fmt.Errorf("%s: %w", lang.Where(chosen.At), err)
	}
	select {
	case <-time.After(chosen.Sleep):
	case <-ctx.Done():
	}
	if ctx.Err() != nil {
		return reply, context.Cause(ctx)
	}
	if err := chosen.Err(time.Now()); err != nil {
		return reply, err
	}
	fmt.Fprintf(request.Log, "%s\n", chosen.Answer)
	reply.Answer = chosen.Answer
	return reply, nil
}
