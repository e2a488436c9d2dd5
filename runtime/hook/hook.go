// Package hook runs the commands that a policy ties to events. They are the user's
// own, so they run in the policy's folder, unconfined, with the whole environment.
package hook

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync/atomic"
	"time"

	"github.com/hashicorp/go-hclog"

	"github.com/conductor/conductor/compiler"
	"github.com/conductor/conductor/runtime/machine"
	"github.com/conductor/conductor/runtime/process"
	"github.com/conductor/conductor/runtime/report"
	"github.com/conductor/conductor/runtime/secret"
)

const (
	// reasonSize is how much of the end of a command's output explains its failure.
	reasonSize = 2000
	// recallSize is how much of the start of its stdout a hook can hand to agents.
	recallSize = 16 << 10
)

// Runner runs the hooks of one run. It is safe for concurrent use, and its zero
// value has no hooks.
type Runner struct {
	Hooks      compiler.Hooks
	RunID, Dir string
	Secrets    *secret.Redactor
	Log        hclog.Logger
}

// VetoError says that a hook did not allow something.
type VetoError struct{ Hook, Reason string }

func (e *VetoError) Error() string { return "hook." + e.Hook + " " + e.Reason }

// Failure is the veto as a journal holds it.
func (e *VetoError) Failure() *machine.Failure {
	return &machine.Failure{Kind: machine.Vetoed, Hook: e.Hook, Message: e.Error()}
}

// Ask returns a *VetoError unless every hook of the event exits 0 in time.
func (r Runner) Ask(ctx context.Context, event Event) error {
	for _, hook := range r.Hooks.On(event.Event) {
		err := r.run(ctx, hook, event, nil)
		if err == nil {
			continue
		} else if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		if failed, ok := errors.AsType[*commandError](err); ok && failed.isAnswer() {
			return &VetoError{hook.Name, "said no: " + failed.output}
		}
		return &VetoError{hook.Name, "did not say yes: " + err.Error()}
	}
	return nil
}

// Tell hands an event to one hook that can only observe it. A failure is warned of.
func (r Runner) Tell(ctx context.Context, hook compiler.Hook, event Event) (heard bool) {
	return r.warnOf(hook, event, r.run(ctx, hook, event, nil))
}

// Recall returns what hooks have to say about a task. Memory guards nothing, so a
// hook that fails is warned of and left out.
func (r Runner) Recall(ctx context.Context, task Task) (recalled []machine.Recollection) {
	event := Event{Event: compiler.OnRecall, Task: &task}
	for _, hook := range r.Hooks.On(event.Event) {
		var printed head
		if r.warnOf(hook, event, r.run(ctx, hook, event, &printed)) && printed.String() != "" {
			recalled = append(recalled, machine.Recollection{Hook: hook.Name, Text: printed.String()})
		}
	}
	return recalled
}

func (r Runner) warnOf(hook compiler.Hook, event Event, err error) (ok bool) {
	if err != nil {
		r.Log.Warn("a hook failed, and the run goes on without it", "hook", hook.Name, "event", string(event.Event), "error", err)
	}
	return err == nil
}

func (r Runner) run(ctx context.Context, hook compiler.Hook, event Event, stdout io.Writer) error {
	event.FormatVersion, event.RunID = report.FormatVersion, r.RunID
	return Send(ctx, r, Delivery{Command: hook.Command, Timeout: hook.Timeout, Event: string(event.Event), Stdout: stdout}, event)
}

// Delivery is one run of a command that takes an event.
type Delivery struct {
	Command *compiler.Command
	Timeout time.Duration
	// Event is the name of the event, and Env has any further variables.
	Event string
	Env   []string
	// Stdout gets redacted text. If it is nil, that text goes with stderr into the error.
	Stdout io.Writer
}

// started numbers the commands, so that the clean-up after one spares those beside it.
var started atomic.Int64

// Send runs a command with a document, as one line of redacted JSON, on its stdin.
func Send[T any](ctx context.Context, r Runner, delivery Delivery, document T) error {
	argv, argvErr := delivery.Command.Argv(nil)
	var line bytes.Buffer
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	if err := errors.Join(argvErr, encoder.Encode(document)); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeoutCause(ctx, delivery.Timeout, errors.New("timed out after "+delivery.Timeout.String()))
	defer cancel()
	output := &process.Tail{Limit: reasonSize}
	stderr := r.Secrets.Writer(output)
	stdout := stderr
	if delivery.Stdout != nil {
		stdout = r.Secrets.Writer(delivery.Stdout)
	}
	site := process.Site{
		Dir: r.Dir, Owner: fmt.Sprintf("%s/hook-%d-%d", r.RunID, os.Getpid(), started.Add(1)),
		Env: append(process.Environ(), "CONDUCTOR_RUN="+r.RunID, "CONDUCTOR_EVENT="+delivery.Event),
	}
	err := site.Run(ctx, process.Command{Argv: argv, Env: delivery.Env, Stdin: bytes.NewReader(r.Secrets.JSON(line.Bytes())), Stdout: stdout, Stderr: stderr})
	if err = errors.Join(err, stdout.Close(), stderr.Close()); err != nil {
		return &commandError{err, output.String()}
	}
	return nil
}

type commandError struct {
	cause  error
	output string
}

func (e *commandError) Error() string { return strings.TrimSpace(e.cause.Error() + "\n" + e.output) }
func (e *commandError) Unwrap() error { return e.cause }

// isAnswer tells a refusal in words from a crash. Exit codes above 125 are the shell's own.
func (e *commandError) isAnswer() bool {
	exit, ok := errors.AsType[*exec.ExitError](e.cause)
	return ok && exit.Exited() && exit.ExitCode() <= 125 && e.output != ""
}

// head keeps the first recallSize bytes that it is given.
type head struct {
	kept []byte
	cut  bool
}

func (h *head) Write(p []byte) (int, error) {
	room := min(len(p), recallSize-len(h.kept))
	h.kept, h.cut = append(h.kept, p[:room]...), h.cut || room < len(p)
	return len(p), nil
}

func (h *head) String() string {
	text := strings.TrimSpace(strings.ToValidUTF8(string(h.kept), ""))
	if h.cut {
		return fmt.Sprintf("%s\n… (cut at %d KiB)", text, recallSize>>10)
	}
	return text
}
