package policytest

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/conductor/conductor/compiler"
	"github.com/conductor/conductor/compiler/glob"
	"github.com/conductor/conductor/lang"
	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/machine"
	"github.com/conductor/conductor/stdlib/executor/scripted"
)

// What a test leaves out of an answer is filled in here. The engine's own readers then
// check the whole.

type object = map[string]json.RawMessage

// fieldsOf is empty for anything but an object.
func fieldsOf(raw json.RawMessage) object {
	var fields object
	if json.Unmarshal(raw, &fields) != nil || fields == nil {
		return object{}
	}
	return fields
}

func encode[T any](value T) json.RawMessage {
	encoded, _ := json.Marshal(value) // all of it is, or came from, JSON
	return encoded
}

func says(turn scripted.Turn, names ...string) bool {
	fields := fieldsOf(turn.Answer)
	return slices.ContainsFunc(names, func(name string) bool { return fields[name] != nil })
}

func proposes(turn scripted.Turn) bool { return says(turn, "commands") }

func undecided(turn scripted.Turn) bool {
	return string(fieldsOf(turn.Answer)["verdict"]) == string(encode(machine.Inconclusive))
}

// neutralVerdict makes the verdict follow from the findings, or a finding from the verdict.
func neutralVerdict(turn scripted.Turn, findingType string) json.RawMessage {
	const message = "The test scripts this failure."
	fields := fieldsOf(turn.Answer)
	var findings []runtime.Finding
	_ = json.Unmarshal(fields["findings"], &findings) // brief.ReadVerdict says what is wrong with them
	switch fails := slices.ContainsFunc(findings, runtime.Finding.Fails); {
	case fields["verdict"] == nil && fails:
		fields["verdict"] = encode(machine.Fail)
	case fields["verdict"] == nil:
		fields["verdict"] = encode(machine.Pass)
	case fields["findings"] == nil && string(fields["verdict"]) == string(encode(machine.Fail)):
		fields["findings"] = encode([]runtime.Finding{{Severity: runtime.High, Type: findingType, Message: message}})
	}
	return encode(fields)
}

// neutralAnswer refuses an output that the step does not produce, if the block is the step's own.
func neutralAnswer(node *compiler.Node, turn scripted.Turn) (json.RawMessage, error) {
	fields := fieldsOf(turn.Answer)
	given, outputs := fieldsOf(fields["outputs"]), object{}
	for _, artifact := range node.Produces {
		if artifact.Typed() {
			outputs[artifact.Name] = filled(artifact.Type, given[artifact.Name])
		}
	}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if outputs[name] == nil && scripted.BareID(turn.Label) == scripted.BareID(node.ID) {
			return nil, fmt.Errorf("it produces no value called %q. %s", name, lang.Suggest(name, slices.Collect(maps.Keys(outputs))))
		}
	}
	if fields["outputs"] == nil || fields["outputs"][0] == '{' {
		fields["outputs"] = encode(outputs)
	}
	if fields["commands"] == nil {
		fields["commands"] = encode(lang.Commands{Test: neutralTest})
	}
	return encode(fields), nil
}

// filled adds the required fields that a value lacks, at any depth. A nil value is absent.
func filled(t cty.Type, given json.RawMessage) json.RawMessage {
	var items []json.RawMessage
	switch isObject := given == nil || given[0] == '{'; {
	case t.IsObjectType() && isObject:
		fields := fieldsOf(given)
		for name, field := range t.AttributeTypes() {
			if fields[name] != nil || !t.AttributeOptional(name) {
				fields[name] = filled(field, fields[name])
			}
		}
		return encode(fields)
	case t.IsMapType() && isObject:
		fields := fieldsOf(given)
		for name, value := range fields {
			fields[name] = filled(t.ElementType(), value)
		}
		return encode(fields)
	case t.IsCollectionType() && !t.IsMapType() && (given == nil || given[0] == '[' && json.Unmarshal(given, &items) == nil):
		for i, item := range items {
			items[i] = filled(t.ElementType(), item)
		}
		return encode(append([]json.RawMessage{}, items...))
	case given != nil:
		return given
	case t.IsTupleType():
		for _, element := range t.TupleElementTypes() {
			items = append(items, filled(element, nil))
		}
		return encode(append([]json.RawMessage{}, items...))
	case t == cty.Number:
		return encode(0)
	case t == cty.Bool:
		return encode(false)
	}
	return encode("")
}

// neutralPath returns one that a step may write: if it can, one that touches no hard limit
// and no boundary.
func neutralPath(writes *glob.Set, intent compiler.Intent) string {
	var guarded []string
	for _, limit := range intent.HardLimits {
		guarded = append(guarded, limit.Paths...)
	}
	for _, boundary := range intent.Delegation.HumanInLoop {
		guarded = append(guarded, boundary.Paths...)
	}
	avoided, _ := glob.New(slices.DeleteFunc(guarded, func(pattern string) bool { return pattern[0] == '!' })) // they have compiled before
	var comparer glob.Comparer
	path, _ := comparer.Outside(writes, avoided)
	if path == "" {
		path, _ = comparer.Outside(writes, nil)
	}
	return path
}
