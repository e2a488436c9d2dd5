package lang

// Language is the schema of a policy file. Besides these blocks a file may hold
// `import` and `override`, which the loader consumes.
var Language = &BlockSchema{Blocks: []*BlockSchema{
	variableBlock, localsBlock, repoBlock, sandboxBlock, intentBlock, hardLimitsBlock, lockBlock, lifecycleBlock, signalBlock, classifierBlock, shaperBlock, notifyBlock, hookBlock,
	tierBlock, executorBlock, modelBlock, artifactBlock, agentBlock, panelBlock, gateBlock, workflowBlock,
}}

var (
	typeExpression = Type{Name: "a type such as list(string)"}
	agentRef       = Type{Name: "a reference such as agent.NAME", Refers: "agent"}
	executorRef    = Type{Name: "a reference such as executor.NAME", Refers: "executor"}
	panelRef       = Type{Name: "a reference such as panel.NAME", Refers: "panel"}
	tierRef        = Type{Name: "a reference such as tier.NAME", Refers: "tier"}
	workflowRef    = Type{Name: "a reference such as workflow.NAME", Refers: "workflow"}
	siblingRef     = Type{Name: "a reference to a neighbouring block"}
	artifactRefs   = Type{Name: "a list of references such as [artifact.NAME]", Refers: "artifact"}
	stepRefs       = Type{Name: "a reference such as step.NAME, or a list of them", Refers: "step"}
)

var (
	descriptionAttr = AttrSchema{Name: "description", Type: String, Doc: "What it is for, in a sentence."}
	beforeAttr      = AttrSchema{Name: "before", Type: siblingRef, Doc: "In an override, the block to insert this one above. The default is the end."}
	envAttr         = AttrSchema{Name: "env", Type: StringMap, RunTime: true, Doc: "Extra environment variables."}
	timeoutAttr     = AttrSchema{Name: "timeout", Type: Duration, Doc: "Deadline for one attempt. The default is 1h."}
	stallAttr       = AttrSchema{Name: "stall_timeout", Type: Duration, Doc: "Ends an agent that has neither printed nor changed a file for this long. The default is 20m."}
	retriesAttr     = AttrSchema{Name: "retries", Type: Count, Doc: "Further attempts after one that fails. The default is 2."}
	modelAttr       = AttrSchema{Name: "model", Type: String, RunTime: true, Doc: "The model, as the executor names it."}
	retryModelAttr  = AttrSchema{Name: "retry_model", Type: String, Doc: "A stronger model, for an attempt that follows a failed one, and for fixes."}
	criteriaAttr    = AttrSchema{Name: "criteria", Type: Strings, Doc: "What the judge must confirm."}
	coversAttr      = AttrSchema{Name: "covers", Type: Globs, Doc: "If one of these paths changes after a blocking gate has passed, its judge looks again before delivery."}
)

var variableBlock = &BlockSchema{
	Type: "variable", Named: true,
	Doc: "A setting, read as `var.NAME`. It is set by `--var`, `--var-file`, `CONDUCTOR_VAR_NAME` or an `override` of its default.",
	Attrs: []AttrSchema{
		descriptionAttr,
		{Name: "type", Type: typeExpression, Doc: "The type that the value must have."},
		{Name: "default", Type: AnyValue, Doc: "The value, unless one is given. An override of a map merges with it by key."},
		{Name: "sensitive", Type: Bool, Doc: "Keeps a string out of all that is stored or shown. It can then be used only as an entry of a command's `env`."},
	},
	Blocks: []*BlockSchema{{
		Type: "validation", Adds: true, Doc: "A rule for the value. An override can add more, and cannot change one.",
		Attrs: []AttrSchema{
			{Name: "condition", Type: Bool, Required: true, Doc: "What must hold."},
			{Name: "error_message", Type: String, Required: true, Doc: "What to say if it does not."},
		},
	}},
}

var localsBlock = &BlockSchema{
	Type: "locals", Adds: true, Open: true,
	Doc: "Names for values, each written as `NAME = VALUE` and read as `local.NAME`. Nothing can override or set one.",
}

var lockBlock = &BlockSchema{
	Type: "lock", Adds: true,
	Doc: "What a shared policy holds every project to, besides its locked gates and its hard limits.",
	Attrs: []AttrSchema{
		{Name: "min_tier", Type: tierRef, Doc: "The lowest tier of any run, whatever its score or `--tier`."},
		{Name: "hard_limits", Type: Bool, Doc: "Also locks the judge of hard limits, who then sees every finished change, and the order of the tiers."},
		{Name: "open", Type: Type{Name: "a list of references such as [var.NAME, executor.NAME, repo.test]"}, Doc: "The variables, agents, artifacts, executors, panels and tiers that projects may change although this policy's locks read them."},
	},
}

var lifecycleBlock = &BlockSchema{
	Type:  "lifecycle",
	Doc:   "The one legal order of phases. Without it, the order written stands.",
	Attrs: []AttrSchema{{Name: "phases", Type: Strings, Required: true, Doc: "Phase names, first to last."}},
}

var shaperBlock = &BlockSchema{
	Type:  "shaper",
	Doc:   "Turns a task that has no Given-When-Then criteria into a contract, before the run begins.",
	Attrs: []AttrSchema{{Name: "agent", Type: agentRef, Required: true, Doc: "The agent that shapes a task."}},
}

var tierBlock = &BlockSchema{
	Type: "tier", Named: true,
	Doc: "A level of rigour. A task gets the lowest tier whose `max_score` is not below its score.",
	Attrs: []AttrSchema{
		descriptionAttr,
		{Name: "max_score", Type: Number, Doc: "Inclusive upper bound. The top tier has none."},
		{Name: "workflow", Type: workflowRef, Required: true, Doc: "What runs in this tier."},
		{Name: "executor", Type: executorRef, Doc: "Replaces every agent's executor in this tier. A step's own wins."},
		{Name: "model", Type: String, Doc: "Replaces every agent's model in this tier. A step's own wins."},
		retryModelAttr,
		{Name: "omit_phases", Type: Strings, Doc: "Phases of the lifecycle that this tier does not run."},
	},
	Blocks: []*BlockSchema{{
		Type: "budget", Doc: "Caps on one run. At a cap no further model call starts, and the run waits for a person.",
		Attrs: []AttrSchema{
			{Name: "usd", Type: Number, Doc: "Dollars, as executors report them. The default is 50."},
			{Name: "calls", Type: Count, Doc: "Model calls. The default is 20 more than the most that the plan shows."},
			{Name: "time", Type: Duration, Doc: "Time with work running. The default is 12h."},
		},
	}},
}
