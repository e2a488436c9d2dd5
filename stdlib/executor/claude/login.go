package claude

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/conductor/conductor/runtime/process"
	"github.com/conductor/conductor/stdlib/executor/internal/agentcli"
)

const (
	loginCheckTimeout = 30 * time.Second
	howToLogIn        = "run `claude auth login`, or set ANTHROPIC_API_KEY"
)

// checkLogin asks the CLI whether it has credentials that are billed as the
// executor demands. Only a call shows whether they work.
func (e executor) checkLogin(ctx context.Context) error {
	ctx, cancel := context.WithTimeoutCause(ctx, loginCheckTimeout, fmt.Errorf("no answer in %s", loginCheckTimeout))
	defer cancel()

	site := process.Site{Dir: os.TempDir(), Env: e.environment(process.Environ()), Owner: "claude-login-" + rand.Text()}
	stdout, stderr := &process.Tail{Limit: 64 << 10}, &process.Tail{Limit: 2 << 10}
	argv := slices.Concat(e.Command, settingsArguments(e.Billing), []string{userSettingsOnly, "auth", "status"})
	runErr := site.Run(ctx, process.Command{Argv: argv, Stdout: stdout, Stderr: stderr})

	var status struct {
		LoggedIn *bool  `json:"loggedIn"`
		Method   string `json:"authMethod"`
	}
	if json.Unmarshal([]byte(stdout.String()), &status) != nil || status.LoggedIn == nil {
		if runErr == nil {
			runErr = errors.New("it printed no login status")
		}
		return fmt.Errorf("`%s` failed, so update or reinstall Claude Code: %w%s",
			strings.Join(argv, " "), runErr, strings.TrimRight("\n"+stderr.String(), "\n"))
	}
	// The CLI has one name for a subscription's token and a gateway's.
	gateway := e.Billing != agentcli.BySubscription && readAccount().variable(gatewayToken) != ""
	subscribed := status.Method == "claude.ai" || status.Method == "oauth_token" && !gateway
	switch {
	case e.Billing == agentcli.BySubscription && (!*status.LoggedIn || !subscribed):
		return errors.New(`billing is "subscription", and Claude Code is not logged in to one; run ` + "`claude auth login`, or set " + subscriptionToken)
	case e.Billing == agentcli.ByToken && (!*status.LoggedIn || subscribed):
		return errors.New(`billing is "api", and Claude Code has no key; set ` + apiKey + ", or switch on a cloud provider")
	case !*status.LoggedIn:
		return errors.New("nobody is logged in to Claude Code; " + howToLogIn)
	}
	return nil
}
