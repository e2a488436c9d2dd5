package lang

var signalBlock = &BlockSchema{
	Type: "signal", Named: true,
	Doc: "One measure of a task. The score is the weighted sum of all signals.",
	Attrs: []AttrSchema{
		{Name: "description", Type: String, Doc: "What it measures, and what low and high mean. The classifier agent is given it."},
		{Name: "weight", Type: Number, Required: true, Doc: "Its share of the score."},
		{Name: "min", Type: Number, Doc: "The lowest value allowed."},
		{Name: "max", Type: Number, Doc: "The highest value allowed."},
	},
}

var classifierBlock = &BlockSchema{
	Type:  "classifier",
	Doc:   "Where signals come from when the command line does not give them.",
	Attrs: []AttrSchema{{Name: "agent", Type: agentRef, Required: true, Doc: "The agent that scores a task."}},
}
