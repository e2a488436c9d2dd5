package brief

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/shopspring/decimal"

	"github.com/conductor/conductor/compiler"
	"github.com/conductor/conductor/runtime/machine"
)

// ForClassifier asks the classifier agent for the value of each signal.
func ForClassifier(setting Setting, plan *compiler.Plan, call *machine.Call) Brief {
	d := opening(setting, plan.Classifier, call)
	d.heading("Signals")
	d.paragraph("Give each signal a value for this task, and a reason in one sentence. The current folder is a copy of the project, for you to read.")
	values, reasons := object(properties{}), object(properties{})
	for _, signal := range plan.Signals {
		value := &jsonschema.Schema{Type: "number"}
		if signal.Min != nil {
			value.Minimum = new(signal.Min.InexactFloat64())
		}
		if signal.Max != nil {
			value.Maximum = new(signal.Max.InexactFloat64())
		}
		values.Properties[signal.Name], values.Required = value, append(values.Required, signal.Name)
		reasons.Properties[signal.Name] = text("")
		d.paragraphf("**%s** (weight %s). %s", signal.Name, signal.Weight, signal.Description)
	}
	d.list("Anchors: the values that the policy gives each kind of task. Where several fit, a signal takes the highest.", anchors(plan))
	outputs := object(properties{"signals": values, "reasons": reasons}, "signals")
	schema := encode(object(properties{"outputs": outputs}, "outputs"))
	d.closing(call, schema, "")
	return Brief{d.String(), schema, inputsOf(setting, call)}
}

// anchors describes the offline rules, but for their phrases: the agent can see what a task is.
func anchors(plan *compiler.Plan) (list []string) {
	for _, rule := range plan.Rules {
		var values []string
		for _, signal := range plan.Signals {
			if value, ok := rule.Signals[signal.Name]; ok {
				values = append(values, signal.Name+" "+value.String())
			}
		}
		if len(values) > 0 {
			list = append(list, rule.Reason+": "+strings.Join(values, ", "))
		}
	}
	return list
}

// ReadClassification scores the classifier's answer. The given signals, which
// are the user's own, win over the agent's.
func ReadClassification(plan *compiler.Plan, raw json.RawMessage, given compiler.Signals) (machine.Classification, error) {
	answer, err := decode[struct {
		Outputs struct {
			Signals map[string]*float64 `json:"signals"`
			Reasons map[string]string   `json:"reasons"`
		} `json:"outputs"`
	}](raw)
	if err != nil {
		return machine.Classification{}, err
	}
	signals, reasons := compiler.Signals{}, map[string]string{}
	for _, signal := range plan.Signals {
		if value, ok := given[signal.Name]; ok {
			signals[signal.Name] = value
		} else if value := answer.Outputs.Signals[signal.Name]; value != nil {
			signals[signal.Name], reasons[signal.Name] = decimal.NewFromFloat(*value), answer.Outputs.Reasons[signal.Name]
		}
	}
	classification, err := machine.Classify(plan, signals, machine.ByAgent)
	if err != nil {
		return classification, fmt.Errorf("in outputs.signals: %w", err)
	}
	classification.Reasons = reasons
	return classification, nil
}
