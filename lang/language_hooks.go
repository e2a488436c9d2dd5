package lang

var notifyBlock = &BlockSchema{
	Type: "notify", Named: true,
	Doc: "Tells someone when a run ends or needs a person. It needs one of `command` and `webhook_env`.",
	Attrs: []AttrSchema{
		{Name: "command", Type: Command, Doc: "Runs in the policy's folder, with the event as JSON on stdin."},
		{Name: "webhook_env", Type: String, Doc: "The environment variable that holds the URL of a Slack-style webhook."},
		{Name: "on", Type: Strings, Doc: "Which of `done`, `waiting` and `cancelled` to tell of. The default is all."},
	},
}
