package brief

import (
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/google/jsonschema-go/jsonschema"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/conductor/conductor/compiler"
	"github.com/conductor/conductor/lang"
	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/machine"
)

// decode reads an answer's envelope. Fields that it does not know are let be.
func decode[T any](answer json.RawMessage) (T, error) {
	var envelope *T
	if err := json.Unmarshal(answer, &envelope); err != nil || envelope == nil {
		var none T
		if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && mismatch.Field != "" {
			return none, fmt.Errorf("in the answer, %q cannot be a JSON %s", mismatch.Field, mismatch.Value)
		}
		return none, fmt.Errorf("the answer is not a JSON object: %.200q", answer)
	}
	return *envelope, nil
}

// validate returns the value as the validator saw it: with numbers that fit a float64,
// and each key once.
func validate(schema *jsonschema.Schema, value json.RawMessage) (json.RawMessage, error) {
	resolved, err := schema.Resolve(nil)
	if err != nil {
		return nil, err
	}
	var instance any // the validator's own representation of JSON
	if err := json.Unmarshal(value, &instance); err != nil {
		return nil, err
	}
	if err := resolved.Validate(instance); err != nil {
		return nil, err
	}
	return json.Marshal(instance)
}

// ReadAnswer holds a step's answer to its types. The outputs of the result are
// in canonical form, with their defaults filled in.
func ReadAnswer(node *compiler.Node, raw json.RawMessage) (machine.Result, error) {
	answer, err := decode[struct {
		Outputs       map[string]json.RawMessage `json:"outputs"`
		Summary       string                     `json:"summary"`
		NotApplicable string                     `json:"not_applicable"`
		Question      string                     `json:"question"`
		Decisions     []machine.Reasoning        `json:"decisions"`
	}](raw)
	result := machine.Result{
		Summary: strings.TrimSpace(answer.Summary), NotApplicable: strings.TrimSpace(answer.NotApplicable), Question: strings.TrimSpace(answer.Question),
		Rationale: answer.Decisions,
	}
	if err != nil || result.Question != "" {
		return result, err
	}
	if result.NotApplicable != "" && node.Agent.AppliesWhen == "" {
		return result, errors.New(`the answer is "not_applicable", but this step always applies`)
	}
	for _, artifact := range node.Produces {
		if !artifact.Typed() {
			continue
		}
		if result.Outputs == nil {
			result.Outputs = map[string]json.RawMessage{}
		}
		if result.Outputs[artifact.Name], err = readOutput(artifact, answer.Outputs[artifact.Name]); err != nil {
			return machine.Result{}, err
		}
	}
	return result, nil
}

// ReadCommands refuses commands that a person could not read whole, on a line each.
func ReadCommands(raw json.RawMessage) (*lang.Commands, error) {
	const longest = 300
	answer, err := decode[struct {
		Commands lang.Commands `json:"commands"`
	}](raw)
	if err != nil {
		return nil, err
	}
	proposed := &answer.Commands
	for _, command := range []*string{&proposed.Setup, &proposed.Test, &proposed.Start} {
		if *command = strings.TrimSpace(*command); len(*command) > longest || strings.ContainsFunc(*command, func(r rune) bool { return !unicode.IsPrint(r) }) {
			return nil, fmt.Errorf("each of the commands must be one printable line of at most %d bytes", longest)
		}
	}
	if proposed.Test == "" {
		return nil, errors.New("the answer has no commands.test")
	}
	return proposed, nil
}

func readOutput(artifact *compiler.Artifact, raw json.RawMessage) (json.RawMessage, error) {
	if raw == nil {
		return nil, fmt.Errorf("the answer has no outputs.%s", artifact.Name)
	}
	raw, err := validate(schemaOf(artifact.Type), raw)
	if err != nil {
		return nil, fmt.Errorf("outputs.%s does not fit its type: %w", artifact.Name, err)
	}
	value, err := artifact.Decode(raw)
	if err != nil {
		return nil, err
	}
	return json.Marshal(ctyjson.SimpleJSONValue{Value: value})
}

// ReadVerdict refuses a verdict that is missing, malformed or at odds with its
// own findings. In the result, the findings alone carry the verdict.
func ReadVerdict(raw json.RawMessage) (machine.Result, error) {
	answer, err := decode[struct {
		Verdict  string            `json:"verdict"`
		Findings []runtime.Finding `json:"findings"`
		Summary  string            `json:"summary"`
	}](raw)
	if err != nil {
		return machine.Result{}, err
	}
	for i := range answer.Findings {
		if err := tidy(&answer.Findings[i]); err != nil {
			return machine.Result{}, fmt.Errorf("finding %d %w", i+1, err)
		}
	}
	fails := slices.ContainsFunc(answer.Findings, runtime.Finding.Fails)
	switch {
	case answer.Verdict == string(machine.Inconclusive):
		err = fmt.Errorf("the judge could not reach a verdict: %s", answer.Summary)
	case answer.Verdict != string(machine.Pass) && answer.Verdict != string(machine.Fail):
		err = fmt.Errorf(`the verdict must be "pass" or "fail", and is %.100q`, answer.Verdict)
	case slices.ContainsFunc(answer.Findings, runtime.Finding.BreaksHardLimit): // asking again could only lose it
	case answer.Verdict == string(machine.Pass) && fails:
		err = errors.New(`the verdict is "pass", but there is a critical or high finding`)
	case answer.Verdict == string(machine.Fail) && !fails:
		err = errors.New(`the verdict is "fail", but no finding is critical or high; lesser findings go with "pass"`)
	}
	if err != nil {
		return machine.Result{}, err
	}
	return machine.Result{Findings: answer.Findings, Summary: strings.TrimSpace(answer.Summary)}, nil
}

// tidy puts a finding in the form that the engine matches on.
func tidy(finding *runtime.Finding) error {
	finding.Votes, finding.RaisedBy, finding.Unconfirmed = 0, "", false // only the engine counts votes
	finding.Severity = runtime.Severity(strings.ToLower(string(finding.Severity)))
	if !slices.Contains(runtime.Severities(), finding.Severity) {
		return fmt.Errorf("has the severity %.40q, which is not critical, high, medium or low", finding.Severity)
	}
	if kind := strings.NewReplacer("-", "_", " ", "_").Replace(strings.ToLower(finding.Type)); strings.HasPrefix(kind, runtime.HardLimitFinding) {
		finding.Type = runtime.HardLimitFinding
	} else if strings.HasPrefix(kind, runtime.DelegationFinding) {
		finding.Type = runtime.DelegationFinding
	}
	if finding.Path != "" {
		finding.Path = path.Clean(finding.Path)
	}
	return nil
}
