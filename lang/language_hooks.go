package lang

var notifyBlock = &BlockSchema{
	Type: "notify", Named: true,
	Doc: "Tells someone when a run ends or needs a person. It needs one of `command` and `webhook_env`.",
	Attrs: []AttrSchema{
		{Name: "command", Type: Command, Doc: "Runs in the policy's folder, with the event as JSON on stdin."},
		{Name: "webhook_env", Type: String, Doc: "The environment variable that holds the URL of a Slack-style webhook."},
		{Name: "on", Type: Strings, Choices: []string{"done", "waiting", "cancelled"}, Doc: "Which of `done`, `waiting` and `cancelled` to tell of. The default is all."},
	},
}

var hookBlock = &BlockSchema{
	Type: "hook", Named: true,
	Doc: "A command that hears of events in a run, and can veto some of them by a non-zero exit.",
	Attrs: []AttrSchema{
		{Name: "on", Type: Strings, Choices: []string{"task", "dispatch", "outbound", "recall", "verdict", "end"}, Required: true, Doc: "Any of `task`, `dispatch` and `outbound`, which it can veto; `verdict` and `end`, which it observes; and `recall`, where what it prints goes to every agent."},
		{Name: "command", Type: Command, Required: true, Doc: "Runs in the policy's folder, outside the sandbox, with the event as JSON on stdin."},
		{Name: "timeout", Type: Duration, Doc: "Deadline for one event. The default is 1m."},
	},
}
