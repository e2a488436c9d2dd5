package brief

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/zclconf/go-cty/cty"

	"github.com/conductor/conductor/compiler"
	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/consensus"
)

type properties = map[string]*jsonschema.Schema

func object(fields properties, required ...string) *jsonschema.Schema {
	return &jsonschema.Schema{Type: "object", Properties: fields, Required: required}
}

func text(description string) *jsonschema.Schema {
	return &jsonschema.Schema{Type: "string", Description: description}
}

func choice[T ~string](options ...T) *jsonschema.Schema {
	schema := &jsonschema.Schema{Type: "string"}
	for _, option := range options {
		schema.Enum = append(schema.Enum, string(option))
	}
	return schema
}

func encode(schema *jsonschema.Schema) json.RawMessage {
	encoded, err := json.Marshal(schema)
	if err != nil {
		panic(err) // every schema here is built from valid parts
	}
	return encoded
}

// schemaOf returns the JSON Schema of the values of an artifact's type.
func schemaOf(t cty.Type) *jsonschema.Schema {
	switch {
	case t == cty.String:
		return &jsonschema.Schema{Type: "string"}
	case t == cty.Number:
		return &jsonschema.Schema{Type: "number"}
	case t == cty.Bool:
		return &jsonschema.Schema{Type: "boolean"}
	case t.IsListType() || t.IsSetType():
		return &jsonschema.Schema{Type: "array", Items: schemaOf(t.ElementType())}
	case t.IsMapType():
		return &jsonschema.Schema{Type: "object", AdditionalProperties: schemaOf(t.ElementType())}
	case t.IsTupleType():
		schema := &jsonschema.Schema{Type: "array", MinItems: new(t.Length()), MaxItems: new(t.Length())}
		for _, element := range t.TupleElementTypes() {
			schema.PrefixItems = append(schema.PrefixItems, schemaOf(element))
		}
		return schema
	case t.IsObjectType():
		schema := object(properties{})
		schema.AdditionalProperties = &jsonschema.Schema{Not: &jsonschema.Schema{}}
		for _, name := range slices.Sorted(maps.Keys(t.AttributeTypes())) {
			field := schemaOf(t.AttributeType(name))
			if !t.AttributeOptional(name) {
				schema.Required = append(schema.Required, name)
			} else if field.Type != "" {
				field.Type, field.Types = "", []string{field.Type, "null"}
			}
			schema.Properties[name] = field
		}
		return schema
	}
	return &jsonschema.Schema{}
}

func stepSchema(node *compiler.Node, proposes, hasIntent bool) *jsonschema.Schema {
	answer := object(properties{
		"summary":  text("What you did, and why where you had to choose. The first line becomes a commit's subject."),
		"question": text("Only if you cannot go on without a person. It stops the run until they answer."),
	})
	if node.Agent.AppliesWhen != "" {
		answer.Properties["not_applicable"] = text("Only if there is nothing for you to do: the reason.")
	}
	if hasIntent {
		answer.Properties["decisions"] = &jsonschema.Schema{Type: "array", Description: "Each choice of yours that the intent bore on.", Items: object(properties{
			"decision": text("What you chose."), "rationale": text("Why."), "intent": text("The objective, trade-off, boundary or hard limit that settled it."),
		}, "decision", "rationale")}
	}
	if proposes {
		answer.Properties["commands"] = object(properties{"setup": text(""), "test": text(""), "start": text("")}, "test")
		answer.Required = []string{"commands"}
	}
	outputs := object(properties{})
	for _, artifact := range node.Produces {
		if artifact.Typed() {
			value := schemaOf(artifact.Type)
			value.Description = artifact.Description
			outputs.Properties[artifact.Name], outputs.Required = value, append(outputs.Required, artifact.Name)
		}
	}
	if len(outputs.Required) > 0 {
		answer.Properties["outputs"], answer.Required = outputs, append(answer.Required, "outputs")
	}
	return answer
}

func judgeSchema() *jsonschema.Schema {
	finding := object(properties{
		"severity": choice(runtime.Severities()...),
		"type": text(`A short category, if possible one of: ` + strings.Join(consensus.Types, ", ") + `. Use "hard_limit" for, and only for, a broken hard limit, ` +
			`and "delegation" for a change that only a person may decide and that no person has accepted.`),
		"path":    text("The file, from the repository's root."),
		"line":    {Type: "integer"},
		"message": text("What is wrong, and what would mend it."),
	}, "severity", "message")
	return object(properties{
		"verdict":  choice("pass", "fail", "inconclusive"),
		"findings": {Type: "array", Items: finding},
		"summary":  text("What you looked at, and what you concluded."),
	}, "verdict")
}
