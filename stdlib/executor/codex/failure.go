package codex

import (
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/stdlib/executor/internal/agentcli"
)

// failure classifies an error. resetsAt is that of a limit known to be reached.
func (e turnError) failure(resetsAt time.Time) agentcli.Failure {
	if resetsAt.IsZero() {
		resetsAt = timeIn(e.text(), time.Now())
	}
	return agentcli.Failure{Cause: e.cause(), Message: e.text(), ResetsAt: resetsAt}
}

func (e turnError) cause() agentcli.Cause {
	switch e.Info.name {
	case "unauthorized":
		return agentcli.LostLogin
	case "modelNotFound":
		return agentcli.UnknownModel
	case "contextWindowExceeded":
		return agentcli.ContextOverflow
	case "apiKeySpendLimitExceeded", "projectSpendLimitExceeded", "organizationSpendLimitExceeded":
		return agentcli.NoCredit
	case "usageLimitExceeded": // also its name for what waiting does not mend
		if agentcli.Mentions(e.Message, "quota exceeded", "out of credits", "spend cap", "to use codex with your chatgpt plan") {
			return agentcli.NoCredit
		}
		return agentcli.UsageLimit
	case "rateLimitExceeded":
		return agentcli.UsageLimit
	case "serverOverloaded", "internalServerError", "flexUnavailable", "policyCapacityUnavailable":
		return agentcli.Overload
	case "httpConnectionFailed", "responseStreamConnectionFailed", "responseStreamDisconnected", "responseTooManyFailedAttempts":
		if e.Info.status == 0 {
			return agentcli.Overload
		}
	}
	switch {
	case strings.HasPrefix(e.Message, "Missing environment variable"):
		return agentcli.LostLogin
	case strings.HasPrefix(e.Message, "stream disconnected"):
		return agentcli.Overload
	case agentcli.Mentions(e.Message, "model is not supported when using codex"):
		return agentcli.UnknownModel
	}
	return agentcli.CauseOf(e.Info.status)
}

// refusal explains an error response. Reading a subscription's account asks the provider.
func refusal(method, message string) error {
	failure := agentcli.Failure{Message: method + ": " + message}
	switch {
	case method == "account/read" && agentcli.Mentions(message, "unauthorized", "sign in"):
		failure.Cause = agentcli.LostLogin
	case method == "account/read":
		failure.Cause = agentcli.Overload
	case method == "config/read":
		return &runtime.NeedsPersonError{Reason: "mend Codex's settings: " + agentcli.Clip(message)}
	}
	return failure.Err(product.Name, howToLogIn)
}

var resetPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`[Tt]ry again at (?:(\w+ \d+)\w\w(, \d+) )?(\d+:\d\d [AP]M)`)
})

// timeIn reads "try again at Jan 3rd, 2027 3:26 PM". That is local time, has no
// date if it is today, and drops the seconds.
func timeIn(text string, now time.Time) time.Time {
	match := resetPattern().FindStringSubmatch(text)
	if match == nil {
		return time.Time{}
	}
	const dateLayout = "Jan 2, 2006"
	date := match[1] + match[2]
	if date == "" {
		date = now.Format(dateLayout)
	}
	at, err := time.ParseInLocation(dateLayout+" 3:04 PM", date+" "+match[3], now.Location())
	if err != nil {
		return time.Time{}
	}
	return at.Add(time.Minute)
}
