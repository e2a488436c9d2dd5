package lang

import "slices"

var executorBlock = &BlockSchema{
	Type: "executor", Named: true, Open: true,
	Doc: "How agents are started. Agents that name none use the one called `default`, which is of kind `claude` unless the policy declares it.",
	Attrs: []AttrSchema{
		{Name: "kind", Type: String, Doc: "Which executor; its other attributes depend on this. Only `default` may leave it out."},
		{Name: "description", Type: String, Doc: "What it is for. It is shown when the executor cannot be used."},
		{Name: "models", Type: StringMap, Doc: "The executor's own name for each model that agents ask for. Each kind has defaults for `opus`, `sonnet` and `haiku`."},
		{Name: "on_limit", Type: String, Choices: []string{"wait", "stop"}, Doc: "At a usage limit: `wait` for the reset, which is the default, or `stop` for a person."},
		{Name: "fallback", Type: executorRef, Doc: "Takes this executor's calls while it is paused by a usage limit or an overload."},
	},
}

var modelBlock = &BlockSchema{
	Type: "model", Named: true, FreeName: true,
	Doc: "A row of the price table, for executors that report tokens and no cost. What it leaves out stays as it is built in.",
	Attrs: []AttrSchema{
		{Name: "input", Type: Number, Doc: "Dollars for a million input tokens."},
		{Name: "cached_input", Type: Number, Doc: "Dollars for a million input tokens that were read from a cache. The default is `input`."},
		{Name: "output", Type: Number, Doc: "Dollars for a million output tokens, reasoning included."},
		{Name: "context_window", Type: Count, Doc: "The tokens that it can read at once. The default is 128,000."},
	},
}

var artifactBlock = &BlockSchema{
	Type: "artifact", Named: true,
	Doc: "Something that steps hand on: a typed value, files, or with neither the change itself. `artifact.task` is built in.",
	Attrs: []AttrSchema{
		{Name: "description", Type: String, Doc: "What it must hold. Agents that produce or receive it are given this."},
		{Name: "type", Type: typeExpression, Doc: "The type of the value in the agent's answer."},
		{Name: "path", Type: Globs, Doc: "Files that must be committed when its producer ends: at least one for each glob."},
	},
}

var roleAttrs = []AttrSchema{
	descriptionAttr,
	{Name: "prompt", Type: String, RunTime: true, Doc: "The agent's instructions."},
	modelAttr, retryModelAttr,
	{Name: "accepts", Type: artifactRefs, Doc: "What a step's `from` may hand it."},
	{Name: "requires", Type: artifactRefs, Doc: "What earlier steps must have produced."},
	{Name: "produces", Type: artifactRefs, Doc: "What it must deliver."},
	{Name: "writes", Type: Globs, Doc: "Paths that it may change; `!` excludes. Without this it is read-only."},
	{Name: "constraints", Type: Strings, Doc: "Rules that it is told to keep."},
	{Name: "applies_when", Type: String, Doc: "When it has work to do. With this it may answer `not_applicable` with a reason, and change nothing."},
}

var agentBlock = &BlockSchema{
	Type: "agent", Named: true,
	Doc: "A role that a model plays, with its contract.",
	Attrs: slices.Concat(roleAttrs, []AttrSchema{
		{Name: "intent_constraints", Type: Strings, Doc: "How it must use the intent."},
		{Name: "executor", Type: executorRef, Doc: "What starts it."},
		timeoutAttr, stallAttr,
		{Name: "tools", Type: Strings, Doc: "The only tools that it may use. The executor must be able to enforce this."},
		{Name: "max_turns", Type: Count, Doc: "Cap on turns in one call. The executor must be able to enforce this."},
		{Name: "max_cost_usd", Type: Number, Doc: "Cap on the cost of one call. The executor must be able to enforce this."},
	}),
	Blocks: []*BlockSchema{{
		Type: "mode", Named: true, Attrs: roleAttrs,
		Doc: "Attributes that replace the agent's own, for steps that name this mode.",
	}},
}

var panelBlock = &BlockSchema{
	Type: "panel", Named: true,
	Doc:   "Several models that each play a gate's judge, side by side. A finding counts once a majority has raised it.",
	Attrs: []AttrSchema{descriptionAttr},
	Blocks: []*BlockSchema{{
		Type: "member", Named: true, Doc: "One seat. What it leaves out is as the judge has it.",
		Attrs: []AttrSchema{
			{Name: "executor", Type: executorRef, Doc: "What starts it."},
			modelAttr, retryModelAttr,
			{Name: "prompt", Type: String, RunTime: true, Doc: "Added to the judge's prompt."},
		},
	}},
}
