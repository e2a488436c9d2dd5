package lang

import "github.com/zclconf/go-cty/cty"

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

var (
	signalValues = Type{Name: "a map of signals' names to numbers", Value: cty.Map(cty.Number)}
	ruleRefs     = Type{Name: "a reference such as rule.NAME, or a list of them", Refers: "rule"}
)

var classifierBlock = &BlockSchema{
	Type: "classifier",
	Doc:  "Where signals come from when the command line does not give them: an agent, offline rules, or both.",
	Attrs: []AttrSchema{
		{Name: "agent", Type: agentRef, Doc: "The agent that scores a task for `apply` and `--ask`."},
		{Name: "otherwise", Type: signalValues, Doc: "The value of a signal that no matching rule speaks of. The default is the signal's `max`."},
	},
	Blocks: []*BlockSchema{{
		Type: "rule", Named: true,
		Doc: "Estimates signals from the words of a task. Where several rules match, each signal takes its highest value.",
		Attrs: []AttrSchema{
			{Name: "reason", Type: String, Required: true, Doc: "What kind of task this is. It is shown beside each value, and given to the classifier agent."},
			{Name: "phrases", Type: String, Doc: "The phrases that make the rule match, with commas or line ends between them. An override adds to them."},
			{Name: "except", Type: String, Doc: "Phrases within which those do not count. An override adds to them."},
			{Name: "weights", Type: String, Doc: "Lines such as `5: refund, charge twice`. The rule also matches when the weights of the phrases present reach `threshold`. An override adds to them."},
			{Name: "threshold", Type: Count, Doc: "The sum of `weights` at which the rule matches."},
			{Name: "within", Type: String, Choices: []string{"task", "title"}, Doc: "`task` (the default), or `title` to read only the first line."},
			{Name: "unless", Type: ruleRefs, Doc: "Earlier rules that silence this one when they match."},
			{Name: "signals", Type: signalValues, Doc: "The values that a match implies. Without any, the rule serves only to silence others."},
			beforeAttr,
		},
	}},
}
