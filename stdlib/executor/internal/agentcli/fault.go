package agentcli

import (
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/conductor/conductor/runtime"
)

// Patience is how long requests may keep failing before a session is given up.
// It outlasts a limit on requests or tokens per minute.
const Patience = 90 * time.Second

// Cause is why a provider refused a request.
type Cause int

// The causes that are not simply retried, or that need explaining.
const (
	OtherCause Cause = iota
	LostLogin
	NoCredit
	UnknownModel
	UsageLimit
	Overload
	ContextOverflow
)

// CauseOf returns what an HTTP status means by itself.
func CauseOf(status int) Cause {
	switch {
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		return LostLogin
	case status == http.StatusPaymentRequired:
		return NoCredit
	case status == http.StatusNotFound:
		return UnknownModel
	case status == http.StatusTooManyRequests:
		return UsageLimit
	case status >= http.StatusInternalServerError && status < 600:
		return Overload
	}
	return OtherCause
}

// CauseIn returns what a provider's message says, where that has no status or
// says more than its status does.
func CauseIn(message string) Cause {
	switch {
	case Mentions(message, "api key not valid", "api key expired", "invalid api key", "invalid_grant", "authentication_error"):
		return LostLogin
	case Mentions(message, "spending cap", "spend cap", "credits are depleted", "credit balance is too low", "insufficient_quota", "enable billing"):
		return NoCredit
	case Mentions(message, "exceeds the maximum number of tokens", "prompt is too long", "context_length_exceeded"):
		return ContextOverflow
	case Mentions(message, "fetch failed", "no capacity available", "overloaded"):
		return Overload
	case Mentions(message, "rate limit", "rate_limit", "usage limit"):
		return UsageLimit
	}
	return OtherCause
}

// Failure is what a provider's error channel said. Nothing that a model or a
// tool wrote may go into one.
type Failure struct {
	Cause   Cause
	Message string
	// ResetsAt is for a usage limit. If it is zero, the message may name a delay.
	ResetsAt time.Time
}

// Err returns the error that tells the engine what to do about the failure.
func (f Failure) Err(product, howToLogIn string) error {
	needsPerson := func(format string, args ...any) error {
		return &runtime.NeedsPersonError{Reason: fmt.Sprintf(format, args...)}
	}
	switch detail := Clip(f.Message); f.Cause {
	case LostLogin:
		return needsPerson("%s's login was refused; %s (%s)", product, howToLogIn, detail)
	case NoCredit:
		return needsPerson("%s's account cannot be billed; add credit, or log in to another account (%s)", product, detail)
	case UnknownModel:
		return needsPerson("%s cannot use this model; check its name, and that the account has access to it (%s)", product, detail)
	case UsageLimit:
		return &runtime.UsageLimitError{Reason: fmt.Sprintf("%s has reached a usage or rate limit (%s)", product, detail), ResetsAt: f.resetsAt()}
	case Overload:
		return &runtime.OverloadedError{Reason: fmt.Sprintf("%s's provider is overloaded or cannot be reached (%s)", product, detail)}
	case ContextOverflow:
		return fmt.Errorf("%s ran out of context; split the task, or choose a model with a larger window (%s)", product, detail)
	default:
		return fmt.Errorf("%s stopped: %s", product, detail)
	}
}

var delayPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)(?:retry|try again|reset)s? (?:in|after) ((?:[0-9.]+(?:ms|s|m|h))+)\b`)
})

func (f Failure) resetsAt() time.Time {
	if match := delayPattern().FindStringSubmatch(f.Message); match != nil && f.ResetsAt.IsZero() {
		if delay, err := time.ParseDuration(match[1]); err == nil {
			return time.Now().Add(delay)
		}
	}
	return f.ResetsAt
}

// Mentions reports whether a message holds any of the phrases, which are in lower case.
func Mentions(message string, phrases ...string) bool {
	message = strings.ToLower(message)
	for _, phrase := range phrases {
		if strings.Contains(message, phrase) {
			return true
		}
	}
	return false
}
