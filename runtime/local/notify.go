package local

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/conductor/conductor/compiler"
	"github.com/conductor/conductor/runtime/hook"
	"github.com/conductor/conductor/runtime/machine"
	"github.com/conductor/conductor/runtime/report"
)

// CheckNotifier makes sure that a notifier has somewhere to go.
func CheckNotifier(ctx context.Context, notifier compiler.Notifier, policyDir string) error {
	if notifier.Command != nil {
		return checkProgram(ctx, "notify."+notifier.Name, notifier.Command, policyDir)
	} else if os.Getenv(notifier.WebhookEnv) == "" {
		return fmt.Errorf("notify.%s takes its URL from %s, which is not set", notifier.Name, notifier.WebhookEnv)
	}
	return nil
}

// Notify tells each of the policy's notifiers that the run has ended or needs a
// person, unless it has been told of that very state. One that fails or is vetoed is
// warned of, and tried again when the run next stops.
func (s *Session) Notify(ctx context.Context) error {
	ctx = context.WithoutCancel(ctx)
	state := s.State()
	if err := s.remember(ctx); err != nil || len(state.Plan.Notifiers) == 0 {
		return err
	}
	notice := report.NoticeOf(state, s.run.Dir)
	for _, notifier := range state.Plan.Notifiers {
		key := notifier.Name + "/" + notice.ID
		if !slices.Contains(notifier.On, string(notice.Event)) || state.HasNotified(key) {
			continue
		}
		err := s.send(ctx, notifier, notice)
		if err != nil {
			s.engine.Log.Warn("a notification was not sent", "notify", notifier.Name, "error", s.secrets.String(err.Error()))
		}
		event := machine.Event{Type: machine.Notified, Time: time.Now().UTC(), Note: key}
		if veto, ok := errors.AsType[*hook.VetoError](err); ok {
			event.Type, event.Result = machine.Withheld, &machine.Result{Failure: veto.Failure()}
		} else if err != nil {
			continue
		}
		if err := s.run.Record(event); err != nil {
			return err
		}
	}
	return nil
}

func (s *Session) send(ctx context.Context, notifier compiler.Notifier, notice report.Notice) error {
	hooks := s.hooksOf(s.State().Plan)
	if err := hooks.Ask(ctx, hook.Event{Event: compiler.OnOutbound, Notification: &hook.Notification{Notifier: notifier.Name, Notice: notice}}); err != nil {
		return err
	}
	if notifier.Command != nil {
		return hook.Send(ctx, hooks, hook.Delivery{
			Command: notifier.Command, Timeout: compiler.DefaultHookTimeout, Event: string(notice.Event), Env: []string{"CONDUCTOR_MESSAGE=" + notice.Text},
		}, notice)
	}
	url := os.Getenv(notifier.WebhookEnv)
	if url == "" {
		return fmt.Errorf("%s is not set", notifier.WebhookEnv)
	}
	ctx, cancel := context.WithTimeout(ctx, compiler.DefaultHookTimeout)
	defer cancel()
	return s.engine.Webhook(ctx, url, notice.Text)
}
