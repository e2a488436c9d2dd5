package compiler

import (
	"slices"

	"github.com/conductor/conductor/lang/lazy"
)

var variableName = lazy.Regexp(`^[A-Za-z_]\w*$`)

func (s scope) resolveNotifiers() {
	for _, block := range s.policy.Root.All("notify") {
		webhook := block.Attr("webhook_env")
		notifier := Notifier{
			Name:       block.Name,
			Command:    s.command(block, "command"),
			WebhookEnv: s.strWhere(webhook, variableName().MatchString, `the name of an environment variable, such as "SLACK_WEBHOOK". The URL is a secret, and stays out of the policy`),
			On:         s.choices(block.Attr("on")),
		}
		switch hasCommand, hasWebhook := block.Attr("command") != nil, s.given(webhook); {
		case hasCommand && hasWebhook:
			s.errorf(webhook.NameRange, "Misplaced attribute", "%s has both \"command\" and \"webhook_env\". Keep one, or make two notify blocks.", block.Address())
		case !hasCommand && !hasWebhook:
			s.errorf(block.DefRange, "Missing attribute", "%s needs \"command\" or \"webhook_env\".", block.Address())
		}
		if notifier.On == nil {
			notifier.On = slices.Clone(block.Schema.Attr("on").Choices)
		}
		s.plan.Notifiers = append(s.plan.Notifiers, notifier)
	}
}
