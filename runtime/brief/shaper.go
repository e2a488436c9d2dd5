package brief

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/conductor/conductor/compiler"
	"github.com/conductor/conductor/runtime/contract"
	"github.com/conductor/conductor/runtime/machine"
)

// Shaped is what came of shaping a task. Exactly one of its fields is set.
type Shaped struct {
	Contract  *contract.Contract `json:"contract,omitempty"`
	Questions []string           `json:"questions,omitempty"`
	Refusal   *Refusal           `json:"refusal,omitempty"`
}

// Refusal says why an idea cannot become a contract.
type Refusal struct {
	// Kind is "wish_list" or "contradiction".
	Kind   string `json:"kind"`
	Reason string `json:"reason"`
}

var refusalKinds = []string{"wish_list", "contradiction"}

// ForShaper asks for a contract, given what a person has answered so far.
func ForShaper(setting Setting, shaper *compiler.Agent, call *machine.Call, answers []string) Brief {
	d := opening(setting, shaper, call)
	d.heading("Your part")
	d.paragraph("The current folder is a copy of the project, for you to read.")
	d.list("The person has answered your questions. Do not ask these again:", answers)

	texts := &jsonschema.Schema{Type: "array", Items: text("")}
	criterion := object(properties{"given": text("The context."), "when": text("The action."), "then": text("What can be observed.")}, "given", "when", "then")
	outputs := object(properties{
		"contract": object(properties{
			"task":     text("What is to be done. Its first line is a title."),
			"criteria": {Type: "array", Items: criterion}, "scope": texts, "non_goals": texts.CloneSchemas(),
		}, "task", "criteria"),
		"questions": texts.CloneSchemas(),
		"refusal":   object(properties{"kind": choice(refusalKinds...), "reason": text("Why, and what the person can do.")}, "kind", "reason"),
	})
	schema := encode(object(properties{"outputs": outputs}, "outputs"))
	d.closing(call, schema, "Give exactly one of `contract`, `questions` and `refusal`.")
	return Brief{d.String(), schema, inputsOf(setting, call)}
}

// ReadShaped accepts a contract only if it is well formed.
func ReadShaped(raw json.RawMessage) (shaped Shaped, err error) {
	answer, err := decode[struct {
		Outputs struct {
			Contract *struct {
				Task     string                               `json:"task"`
				Criteria []struct{ Given, When, Then string } `json:"criteria"`
				Scope    []string                             `json:"scope"`
				NonGoals []string                             `json:"non_goals"`
			} `json:"contract"`
			Questions []string `json:"questions"`
			Refusal   *Refusal `json:"refusal"`
		} `json:"outputs"`
	}](raw)
	given := answer.Outputs
	questions := slices.DeleteFunc(given.Questions, func(question string) bool { return strings.TrimSpace(question) == "" })
	switch hasQuestions := len(questions) > 0; {
	case err != nil:
		return shaped, err
	case given.Refusal != nil && given.Contract == nil && !hasQuestions:
		if !slices.Contains(refusalKinds, given.Refusal.Kind) || strings.TrimSpace(given.Refusal.Reason) == "" {
			return shaped, errors.New(`a refusal needs a reason, and the kind "wish_list" or "contradiction"`)
		}
		return Shaped{Refusal: given.Refusal}, nil
	case hasQuestions && given.Contract == nil && given.Refusal == nil:
		return Shaped{Questions: questions}, nil
	case given.Contract == nil || given.Refusal != nil || hasQuestions:
		return shaped, errors.New("the answer must have exactly one of outputs.contract, outputs.questions and outputs.refusal")
	}
	draft := contract.Contract{Task: given.Contract.Task, Scope: given.Contract.Scope, NonGoals: given.Contract.NonGoals}
	for i, criterion := range given.Contract.Criteria {
		draft.Criteria = append(draft.Criteria, contract.Criterion{ID: contract.ID(i), Given: criterion.Given, When: criterion.When, Then: criterion.Then})
	}
	if err := draft.Check(); err != nil {
		return shaped, fmt.Errorf("the contract is not well formed: %w", err)
	}
	return Shaped{Contract: &draft}, nil
}
