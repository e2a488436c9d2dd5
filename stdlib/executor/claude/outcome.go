package claude

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/stdlib/executor/internal/agentcli"
)

const billingError = "billing_error"

// remedies holds the CLI's names for the errors that only a person can mend,
// with what to do about each.
var remedies = map[string]string{
	"authentication_failed":  "Claude Code's login was refused; " + howToLogIn,
	"oauth_org_not_allowed":  "the organisation does not allow Claude Code with a subscription; ask its administrator, or set " + apiKey,
	"account_on_hold":        "Claude Code's account is on hold; run `claude` to see why, or log in to another account",
	"verification_required":  "Claude Code's account must be verified; run `claude` to see how",
	"cloud_credential_error": "Claude Code cannot load its cloud provider's credentials; log in to that provider again",
	billingError:             "Claude Code's account cannot be billed; add credit, or log in to another account",
	"model_not_found":        "Claude Code cannot use this model; check its name, and that the account has access to it",
}

// outcome is what a stream of events came to.
type outcome struct {
	// result is nil when the conversation did not reach its end.
	result  *resultEvent
	costUSD *float64
	// offered is the model's answer, if giving it was all that was left to do.
	offered json.RawMessage
	// forbidden is the first of agentcli.ForbiddenCommands that the CLI denied.
	forbidden string

	// providerError is the CLI's name for why its latest request failed, and
	// status the HTTP status, if there was one.
	providerError string
	status        int
	resetsAt      time.Time
	// needsCredit says that the subscription does not cover the request, however long one waits.
	needsCredit bool
	// gaveUp says that the CLI was interrupted while it retried that request.
	gaveUp bool
}

// judge goes by the events, since the CLI's exit code is 0 after some failures.
// runErr explains a run that has no result.
func (o outcome) judge(runErr error) (runtime.Reply, error) {
	reply := runtime.Reply{CostUSD: o.costUSD}
	if o.forbidden != "" {
		return reply, agentcli.Forbidden(o.forbidden)
	}
	if err := o.providerFailure(); err != nil {
		return reply, err
	}
	switch {
	case o.result == nil && runErr != nil:
		return reply, runErr
	case o.result == nil:
		return reply, errors.New("claude exited without a result")
	case o.result.Subtype == "error_max_budget_usd" && isObject(o.offered):
		// The CLI looks at its budget before it takes an answer, which is paid for by then.
		reply.Answer = o.offered
		return reply, nil
	case o.result.IsError || o.providerError != "" || cmp.Or(o.result.TerminalReason, "completed") != "completed":
		return reply, fmt.Errorf("claude stopped (%s): %s", cmp.Or(o.result.TerminalReason, o.result.Subtype), o.detail())
	case !isObject(o.result.StructuredOutput):
		return reply, fmt.Errorf("claude ended without a structured answer; it said %q", agentcli.Clip(o.result.Result))
	}
	reply.Answer = o.result.StructuredOutput
	return reply, nil
}

// providerFailure returns nil unless the call ended on a request that failed for
// a reason of the provider's or the account's.
func (o outcome) providerFailure() error {
	switch remedy := o.remedy(); {
	case remedy != "":
		return &runtime.NeedsPersonError{Reason: fmt.Sprintf("%s (%s)", remedy, o.detail())}
	case o.providerError == "rate_limit" || o.status == http.StatusTooManyRequests:
		return &runtime.UsageLimitError{Reason: fmt.Sprintf("Claude Code has reached a usage or rate limit (%s)", o.detail()), ResetsAt: o.resetsAt}
	case o.gaveUp || o.providerError == "overloaded" || o.providerError == "server_error" || o.status >= http.StatusInternalServerError:
		return &runtime.OverloadedError{Reason: fmt.Sprintf("Claude Code's provider is overloaded or cannot be reached (%s)", o.detail())}
	}
	return nil
}

// remedy is empty unless a person must act.
func (o outcome) remedy() string {
	switch {
	case remedies[o.providerError] != "":
		return remedies[o.providerError]
	case o.needsCredit && o.providerError == "rate_limit":
		return remedies[billingError]
	case o.result == nil:
		return ""
	case o.result.StartupFailure != "":
		return "Claude Code refuses to start"
	}
	// The CLI names an HTTP 402 "unknown", and passes on the provider's own name.
	return remedies[o.result.APIErrorType]
}

func (o outcome) detail() string {
	switch {
	case o.result != nil && !o.gaveUp:
		return agentcli.Clip(cmp.Or(strings.Join(o.result.Errors, "; "), o.result.Result, "it gave no reason"))
	case o.status != 0:
		return fmt.Sprintf("HTTP %d", o.status)
	}
	return "no response"
}

func isObject(value json.RawMessage) bool { return bytes.HasPrefix(value, []byte("{")) }
