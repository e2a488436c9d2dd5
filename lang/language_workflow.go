package lang

var checkBlock = &BlockSchema{
	Type: "check", Named: true, Open: true,
	Doc: "A command that the engine runs, which passes by exiting 0, or a built-in check.",
	Attrs: []AttrSchema{
		{Name: "run", Type: Command, RunTime: true, Doc: "A list is argv; a string goes to the shell."},
		{Name: "use", Type: String, Doc: "A built-in check, in place of `run`. The block's other attributes depend on it."},
		envAttr, timeoutAttr,
		{Name: "once", Type: Bool, Doc: "Do not run it again when the tree changes after the gate has passed."},
	},
}

var gateBlock = &BlockSchema{
	Type: "gate", Named: true,
	Doc: "A checkpoint: checks, then a judge. It needs at least one of the two.",
	Attrs: []AttrSchema{
		descriptionAttr,
		{Name: "mode", Type: StringMap, Choices: []string{"skip", "advisory", "blocking"}, Required: true, Doc: "For every tier: `blocking`, `advisory` or `skip`."},
		{Name: "locked", Type: Strings, Doc: "Tiers in which no later override may loosen the mode. A locked gate's checks cannot be changed, nor, unless a standard policy set the lock, anything that the gate reads."},
		{Name: "judge", Type: agentRef, Doc: "A read-only agent that gives a verdict."},
		{Name: "panel", Type: panelRef, Doc: "Has the judge played by each member of a panel."},
		{Name: "limit_checks", Type: Bool, Doc: "Set it to false to leave the checks of hard limits to later gates, as where tests are written ahead of the code."},
		criteriaAttr, coversAttr, retriesAttr,
	},
	Blocks: []*BlockSchema{checkBlock},
}

var workflowBlock = &BlockSchema{
	Type: "workflow", Named: true,
	Doc:   "Phases in order.",
	Attrs: []AttrSchema{descriptionAttr},
	Blocks: []*BlockSchema{{
		Type: "phase", Named: true,
		Doc:    "Steps, gates, approvals and fan-outs. Steps run side by side unless something orders them; each of the others is a barrier.",
		Attrs:  []AttrSchema{beforeAttr},
		Blocks: []*BlockSchema{stepBlock, placedGateBlock, approvalBlock, eachBlock},
	}},
}

var eachBlock = &BlockSchema{
	Type: "each", Named: true,
	Doc: "Repeats its steps, gates and approvals for every item of a list known only at run time. It is a barrier. Inside it, `each.value` is the item and `each.key` its key.",
	Attrs: []AttrSchema{
		descriptionAttr,
		{Name: "items", Type: AnyValue, Required: true, RunTime: true, Doc: "The list."},
		{Name: "key", Type: String, RunTime: true, Doc: "An item's name, of letters, digits, dashes and underscores. The default is the item itself if it is a string, and else its place from 1."},
		{Name: "depends_on", Type: Strings, RunTime: true, Doc: "The keys of the items that must finish first. An item starts from the commits of those in its own repository."},
		{Name: "repo", Type: String, RunTime: true, Doc: "The name of the item's repo block. The default is the first."},
		{Name: "title", Type: String, RunTime: true, Doc: "The title of the item's pull request."},
		{Name: "result", Type: String, Choices: []string{"combined", "separate"}, Doc: "`combined` on the run's branch, which is the default, or `separate`: each item on its own branch and pull request."},
		{Name: "max_items", Type: Count, Doc: "The most items. The default is 50, and the limit 1,000."},
		{Name: "fix", Type: stepRefs, Doc: "Who is told when the items cannot be run: a cycle, an unknown key or repository, too many."},
		{Name: "max_fix_cycles", Type: Count, Doc: "Trips back to the fixer before a person is needed. The default is 3."},
		beforeAttr,
	},
	Blocks: []*BlockSchema{stepBlock, placedGateBlock, approvalBlock},
}

var stepBlock = &BlockSchema{
	Type: "step", Named: true,
	Doc: "One piece of work, done by an `agent`, by `run` or by a `use` block.",
	Attrs: []AttrSchema{
		descriptionAttr,
		{Name: "agent", Type: agentRef, Doc: "The agent that does it."},
		{Name: "mode", Type: String, Doc: "One of the agent's modes."},
		modelAttr, retryModelAttr,
		{Name: "executor", Type: executorRef, Doc: "Replaces the agent's executor."},
		{Name: "prompt", Type: String, RunTime: true, Doc: "Added to the agent's prompt."},
		{Name: "run", Type: Command, RunTime: true, Doc: "A list is argv; a string goes to the shell."},
		{Name: "stdin", Type: String, RunTime: true, Doc: "What the command reads."},
		envAttr,
		{Name: "from", Type: stepRefs, Doc: "A typed handoff: the agent must accept all that these steps produce."},
		{Name: "after", Type: stepRefs, Doc: "Order only."},
		{Name: "requires", Type: artifactRefs, Doc: "Added to what the agent requires."},
		{Name: "produces", Type: artifactRefs, Doc: "What the command delivers."},
		{Name: "writes", Type: Globs, Doc: "Paths that it may change, in place of the agent's."},
		{Name: "proposes_commands", Type: Bool, Doc: "Where the repository has no test command, its agent proposes the set-up, test and start commands, for a person to approve."},
		{Name: "fix_only", Type: Bool, Doc: "Its agent is called only when a gate or a person sends work to it."},
		timeoutAttr, stallAttr, retriesAttr, beforeAttr,
	},
	Blocks: []*BlockSchema{{
		Type: "use", Named: true, Open: true,
		Doc: "The built-in step that does the work, with its settings. It counts as a command.",
	}},
}

var placedGateBlock = &BlockSchema{
	Type: "gate", Named: true,
	Doc: "Places a gate that is declared at the top level.",
	Attrs: []AttrSchema{
		{Name: "fix", Type: stepRefs, Doc: "Who gets the findings when it blocks. From a list, each finding goes to the first step that may write its path, or else to the first step."},
		{Name: "max_fix_cycles", Type: Count, Doc: "Trips back to the fixer before a person is needed. The default is 3."},
		{Name: "criteria", Type: Strings, Doc: "Replaces the gate's criteria in this workflow."},
		{Name: "covers", Type: Globs, Doc: "Replaces what the gate covers in this workflow."},
		beforeAttr,
	},
}

var approvalBlock = &BlockSchema{
	Type: "approval", Named: true,
	Doc: "Waits for a person.",
	Attrs: []AttrSchema{
		{Name: "message", Type: String, RunTime: true, Doc: "The question."},
		{Name: "fix", Type: stepRefs, Doc: "Who gets the note of a rejection. The default is the last agent above that writes."},
		{Name: "tiers", Type: Strings, Doc: "The tiers that ask. The default is all."},
		beforeAttr,
	},
}
