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
				Attrs: []AttrSchema{{Name: "paths", Type: Globs, Doc: "Where such changes are made. Agents and judges are told this; the engine does not check it."}},
			}},
		},
		{
			Type: "hard_limit", Named: true, Doc: "A rule whose violation blocks in every tier and gate mode. Its checks run before delivery.",
			Attrs: []AttrSchema{
				{Name: "text", Type: String, Required: true, Doc: "The rule."},
				{Name: "keywords", Type: Strings, Doc: "Words in a task that touch the limit. Agents and judges are told this; the engine does not check it."},
				{Name: "paths", Type: Globs, Doc: "Paths whose change touches the limit. Agents and judges are told this; the engine does not check it."},
			},
			Blocks: []*BlockSchema{checkBlock},
		},
	},
}
