package worker

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/brief"
	"github.com/conductor/conductor/runtime/machine"
	"github.com/conductor/conductor/runtime/workspace"
)

// call puts a brief to the job's agent, and records the cost in result. The
// answer comes back with its secrets redacted, and otherwise unchecked.
func (w *Worker) call(ctx context.Context, job machine.Job, tree *workspace.Tree, told brief.Brief, result *machine.Result) (json.RawMessage, error) {
	agent, call := job.Node.Agent, job.Call
	executor, err := w.Executors.Get(ctx, call.Executor)
	if err != nil {
		return nil, needsPerson(err)
	}
	site, err := w.site(job, tree, w.Executors.credentials(call.Executor))
	if err != nil {
		return nil, err
	}
	site.Env = append(site.Env, call.Env...)
	if call.Member != "" {
		site.Env = append(site.Env, "CONDUCTOR_MEMBER="+call.Member)
	}
	prompt := w.Secrets.String(told.Prompt)
	if err := w.mayDispatch(ctx, job, prompt); err != nil {
		return nil, err
	}
	if err := os.WriteFile(PromptPath(w.LogDir, job.Node.ID, job.Attempt), []byte(prompt), 0o600); err != nil {
		return nil, needsPerson(err)
	}

	out := w.newOutput(job)
	defer out.finish()
	request := runtime.Request{
		Node: job.Address(), Member: call.Member, Agent: agent.Name, Model: call.Model, Attempt: job.Attempt, Turn: call.Turn,
		Prompt: prompt, Schema: told.Schema, Inputs: told.Inputs, Note: call.Note,
		ReadOnly: job.Node.Writes == nil, Limits: agent.Limits, Site: site, Log: out.stream(w.Secrets), ErrorLog: out.stream(w.Secrets),
	}
	if call.Fixing {
		request.Findings = call.Findings
	}
	began, program := time.Now(), ProgramDigest(call.Executor, w.Place.PolicyDir)
	if waiter, ok := executor.(runtime.Waiter); ok {
		if executor, err = waiter.Wait(ctx, request); err != nil {
			return nil, err
		}
	}
	if request.Limits.MaxCostUSD == 0 || call.RemainingUSD < request.Limits.MaxCostUSD {
		request.Limits.MaxCostUSD = call.RemainingUSD
	}
	ctx, cancel := withDeadline(ctx, agent.Timeout)
	defer cancel()
	ctx, stopWatching := untilStalled(ctx, agent.StallTimeout, out, tree.Dir)
	defer stopWatching()
	reply, err := executor.Call(ctx, request)
	result.Model, result.Program, result.CostUSD, result.Usage = call.Model, program, reply.Cost(w.Plan.Models), reply.Usage
	return w.Secrets.JSON(reply.Answer), errors.Join(err, needsPerson(tree.NoteAgent(began)))
}

// untilStalled ends the context once an agent has neither printed nor changed a
// file for the given time. The worktree is searched only when output has stopped.
func untilStalled(ctx context.Context, limit time.Duration, out *output, dir string) (context.Context, func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	go func() {
		for left := limit; ; {
			select {
			case <-ctx.Done():
				return
			case <-time.After(left):
			}
			if left = limit - time.Since(time.Unix(0, out.lastWrite.Load())); left > 0 {
				continue
			}
			if left = limit - time.Since(lastChange(dir)); left <= 0 {
				cancel(fmt.Errorf("stalled: it neither printed nor changed a file for %s", limit))
			}
		}
	}()
	return ctx, func() { cancel(nil) }
}

func lastChange(dir string) (latest time.Time) {
	now := time.Now().Add(time.Second)
	_ = filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, _ error) error {
		if entry == nil {
			return nil
		}
		if info, err := entry.Info(); err == nil && info.ModTime().After(latest) && info.ModTime().Before(now) {
			latest = info.ModTime()
		}
		return nil
	})
	return latest
}
