// Package scripted stands in for a model: it takes answers and file edits from
// a script, so that a policy can be tried out offline and for nothing.
package scripted

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/gocty"

	"github.com/conductor/conductor/compiler"
	"github.com/conductor/conductor/lang"
	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/stdlib/executor/internal/program"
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
	path string
	// turns holds each label's blocks in the order written.
	turns map[string][]turn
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
	chosen, ok := e.choose(request)
	if !ok {
		return runtime.Reply{CostUSD: new(0.0)}, &runtime.NeedsPersonError{Reason: fmt.Sprintf(
			"the script has no answer for %s; add the block `answer %q { ... }` to %s", request.Node, request.Node, e.path)}
	}
	fmt.Fprintf(request.Log, "This answer is scripted: no model was called. It comes from answer %q at %s.\n", chosen.label, chosen.where)

	reply := runtime.Reply{CostUSD: &chosen.costUSD}
	for _, commit := range chosen.commits {
		if err := commit.make(ctx, request.Site); err != nil {
			return reply, fmt.Errorf("%s: commit %q: %w", chosen.where, commit.subject, err)
		}
		fmt.Fprintf(request.Log, "Committed %q.\n", commit.subject)
	}
	if err := chosen.edits.apply(request.Site.Dir); err != nil {
		return reply, fmt.Errorf("%s: %w", chosen.where, err)
	}
	select {
	case <-time.After(chosen.sleep):
	case <-ctx.Done():
	}
	if ctx.Err() != nil {
		return reply, context.Cause(ctx)
	}
	var resetsAt time.Time
	if chosen.resetsIn > 0 {
		resetsAt = time.Now().Add(chosen.resetsIn)
	}
	if fault := program.Fault(chosen.faultKind, chosen.failure, resetsAt); fault != nil {
		return reply, fault
	}
	if chosen.failure != "" {
		return reply, errors.New(chosen.failure)
	}
	fmt.Fprintf(request.Log, "%s\n", chosen.answer)
	reply.Answer = chosen.answer
	return reply, nil
}

// choose picks a block of the most specific label that has any. The last repeats.
func (e executor) choose(request runtime.Request) (turn, bool) {
	seat := strings.TrimSuffix("."+request.Member, ".")
	for _, label := range []string{request.Node + seat, bareID(request.Node) + seat, request.Node, bareID(request.Node), "agent." + request.Agent, anyNode} {
		if turns := e.turns[label]; len(turns) > 0 {
			return turns[min(max(request.Turn, 1), len(turns))-1], true
		}
	}
	return turn{}, false
}

// bareID returns a node's id without the fan-out item that it belongs to.
func bareID(node string) string {
	if _, bare, inItem := strings.Cut(node, "]."); inItem {
		return bare
	}
	return node
}
