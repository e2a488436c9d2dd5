package gemini

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os/exec"
	"slices"

	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/stdlib/executor/internal/agentcli"
)

// exitNoLogin is the CLI's exit code when it cannot sign in.
const exitNoLogin = 41

// outcome is what a stream of events came to.
type outcome struct {
	// result is nil when the conversation did not reach its end.
	result *event
	// message is what the model said after its last use of a tool.
	message string
	// trouble is the CLI's complaint, such as a loop, if nothing came after it.
	trouble string
	// forbidden is the first forbidden command that the model asked for.
	forbidden string
}

func (o outcome) usage() (usage []runtime.Usage) {
	if o.result == nil {
		return nil
	}
	for _, model := range slices.Sorted(maps.Keys(o.result.Stats.Models)) {
		spent := o.result.Stats.Models[model]
		usage = append(usage, runtime.Usage{Model: model, Input: spent.Input - spent.Cached, CachedInput: spent.Cached, Output: max(spent.Output, spent.Total-spent.Input)})
	}
	return usage
}

// judge goes by the events, since the CLI's exit code is 0 after some failures.
func (o outcome) judge(runErr error) error {
	code := 0
	if exit, ok := errors.AsType[*exec.ExitError](runErr); ok {
		code = exit.ExitCode()
	}
	var failure agentcli.Failure
	switch {
	case o.forbidden != "":
		return agentcli.Forbidden(o.forbidden)
	case o.result == nil && code == exitNoLogin:
		failure = agentcli.Failure{Cause: agentcli.LostLogin, Message: runErr.Error()}
	case o.result == nil:
		return cmp.Or(runErr, errors.New("gemini exited without a result"))
	case o.result.Error.Type == "FatalTurnLimitedError":
		return errors.New("gemini reached max_turns without an answer")
	case o.result.Error.Message != "":
		failure = agentcli.Failure{Cause: causeOf(o.result.Error.Type, o.result.Error.Message, code), Message: o.result.Error.Message}
	case o.result.Status != "success" || o.trouble != "":
		return fmt.Errorf("gemini stopped: %s", agentcli.Clip(cmp.Or(o.trouble, "it gave no reason")))
	default:
		return nil
	}
	return failure.Err(product.Name, howToLogIn)
}

// causeOf reads the result's error. The CLI exits with the HTTP status, of which
// a system may keep only the low byte.
func causeOf(errorType, message string, exitCode int) agentcli.Cause {
	status := exitCode
	for _, known := range []int{401, 402, 403, 404, 429, 500, 502, 503, 504, 529} {
		if known%256 == exitCode {
			status = known
		}
	}
	switch {
	case errorType == "FatalToolExecutionError": // its message may quote a tool
		return agentcli.OtherCause
	case agentcli.CauseOf(status) == agentcli.Overload:
		return agentcli.Overload
	case agentcli.Mentions(message, "limit: 0,", "limit: 0\n"): // the free tier has none of this model, however long one waits
		return agentcli.NoCredit
	case agentcli.Mentions(message, "is not found for api version", "was not found", "no longer available"): // its status is lost
		return agentcli.UnknownModel
	case exitCode == exitNoLogin:
		return agentcli.LostLogin
	}
	return cmp.Or(agentcli.CauseIn(message), agentcli.CauseOf(status))
}
