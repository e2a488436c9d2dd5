package lang

var intentBlock = &BlockSchema{
	Type: "intent", Adds: true,
	Doc:   "What the work is for and what it must never do. Every agent and judge is given it. Each `intent` block adds to the others.",
	Attrs: []AttrSchema{{Name: "objectives", Type: Strings, Doc: "What success looks like."}},
	Blocks: []*BlockSchema{
		{
			Type: "trade_off", Named: true, FreeName: true, Doc: "A choice made in advance.",
			Attrs: []AttrSchema{
				{Name: "rationale", Type: String, Doc: "Why."},
				{Name: "implications", Type: Strings, Doc: "What follows from it."},
			},
		},
		{
			Type: "delegation_boundaries", Doc: "What agents may decide, and what is for a person.",
			Attrs: []AttrSchema{{Name: "autonomous", Type: Strings, Doc: "What agents may decide alone."}},
			Blocks: []*BlockSchema{{
				Type: "human_in_loop", Named: true, FreeName: true, Doc: "A kind of change that is for a person to decide.",
				Attrs: []AttrSchema{{Name: "paths", Type: Globs, Doc: "A step that changes one of these waits for approval."}},
			}},
		},
		{
			Type: "hard_limit", Named: true, Doc: "A rule whose violation blocks in every tier and gate mode. Its checks run at every gate once the run has changed its `paths`, or anything if it has none, and always before delivery.",
			Attrs: []AttrSchema{
				{Name: "text", Type: String, Required: true, Doc: "The rule."},
				{Name: "keywords", Type: Strings, Doc: "A task that has one of these words or phrases touches the limit."},
				{Name: "paths", Type: Globs, Doc: "A change to one of these touches the limit."},
			},
			Blocks: []*BlockSchema{checkBlock},
		},
	},
}

var hardLimitsBlock = &BlockSchema{
	Type: "hard_limits",
	Doc:  "How the intent's hard limits are upheld.",
	Attrs: []AttrSchema{
		{Name: "lift_to", Type: tierRef, Doc: "The lowest tier for a task or a change that touches one. An override can only raise it."},
		{Name: "auto_lift", Type: Bool, Doc: "Lift a run without asking."},
		{Name: "judge", Type: agentRef, Doc: "Judges the limits that have no check, where no other judge sees the finished work."},
	},
}
