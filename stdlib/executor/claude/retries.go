package claude

import (
	"time"

	"github.com/conductor/conductor/stdlib/executor/internal/agentcli"
)

const (
	// maxLoginRefusals leaves the CLI one retry, in which it may renew a token.
	maxLoginRefusals = 2
	// maxBackoff is the longest delay that the CLI picks by itself. A longer one
	// is the provider's Retry-After, with up to a quarter added.
	maxBackoff = 40 * time.Second
)

// retries follows the CLI's failed requests since the last that succeeded.
type retries struct {
	since         time.Time
	loginRefusals int
}

// hopeless takes the news of a retry, and reports whether to stop waiting.
func (r *retries) hopeless(event systemEvent, now time.Time) bool {
	if r.since.IsZero() {
		r.since = now
	}
	if remedies[event.Error] != "" {
		r.loginRefusals++
	}
	return r.loginRefusals >= maxLoginRefusals || now.Add(event.retryDelay()).Sub(r.since) > agentcli.Patience
}
