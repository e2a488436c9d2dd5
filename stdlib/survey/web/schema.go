package web

import (
	"encoding/json"
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/conductor/conductor/stdlib/survey/internal/yamldoc"
)

// translation turns a description's schemas into JSON Schema. Where the dialects differ
// or a keyword is in doubt it is lenient, so that a misfit is certain.
type translation struct {
	d *description
	// Every schema becomes a definition, which lets references and aliases form cycles.
	names       map[yamldoc.Node]string
	definitions map[string]*jsonschema.Schema
}

const definitions = "#/$defs/"

// misfit says how a JSON body differs from a schema, or returns "".
func (d *description) misfit(schema value, body []byte) (string, error) {
	t := translation{d, map[yamldoc.Node]string{}, map[string]*jsonschema.Schema{}}
	root := t.reference(schema)
	root.Defs = t.definitions
	done := map[string]bool{}
	for i := range len(t.definitions) {
		t.cutCycles(&jsonschema.Schema{Ref: definitions + strconv.Itoa(i)}, done)
	}
	resolved, err := root.Resolve(nil)
	if err != nil {
		return "", errors.New("its schema cannot be read: " + err.Error())
	}
	var instance any
	if err := json.Unmarshal(body, &instance); err != nil {
		return "It is not JSON: " + err.Error(), nil //nolint:nilerr // that is the misfit
	}
	if err := resolved.Validate(instance); err != nil {
		return readable(err.Error()), nil
	}
	return "", nil
}

// readable puts the way through the body in place of the way through the definitions.
func readable(message string) string {
	steps := regexp.MustCompile(`validating (?:root|/\$defs/\d+(?:/properties/(\S+)|/(items)|\S*)): `)
	var way []string
	for _, step := range steps.FindAllStringSubmatch(message, -1) {
		if name := step[1] + step[2]; name != "" {
			way = append(way, name)
		}
	}
	if message = steps.ReplaceAllString(message, ""); len(way) > 0 && !strings.Contains(message, "anyOf") {
		message = "At " + strings.Join(way, ".") + ": " + message
	}
	return strings.ToValidUTF8(message[:min(len(message), 400)], "")
}

func (t translation) reference(v value) *jsonschema.Schema {
	name, known := t.names[v.Identity()]
	if !known {
		name = strconv.Itoa(len(t.names))
		t.names[v.Identity()] = name
		t.definitions[name] = t.translate(v)
	}
	return &jsonschema.Schema{Ref: definitions + name}
}

func (t translation) translate(v value) *jsonschema.Schema {
	s := constraintsOf(v.Node)
	if v.Get("$ref").Text() != "" {
		s.AllOf = append(s.AllOf, t.reference(t.d.target(v)))
	}
	each := func(key string) (schemas []*jsonschema.Schema) {
		for _, item := range v.Get(key).Items() {
			schemas = append(schemas, t.reference(value{item, v.file}))
		}
		return schemas
	}
	// The choices of oneOf often overlap, and leave it to a discriminator.
	s.AllOf, s.AnyOf = append(s.AllOf, each("allOf")...), append(each("anyOf"), each("oneOf")...)
	if v.Get("items").IsMap() && !v.Get("prefixItems").Present() {
		s.Items = t.reference(v.get("items"))
	}
	s.Properties = map[string]*jsonschema.Schema{}
	for name, node := range v.Get("properties").Fields() {
		if s.Properties[name] = t.reference(value{node, v.file}); t.d.resolve(value{node, v.file}).Get("writeOnly").Text() == "true" {
			s.Required = slices.DeleteFunc(s.Required, func(required string) bool { return required == name })
		}
	}
	switch others := v.get("additionalProperties"); {
	case v.Get("patternProperties").Present():
	case others.Text() == "false":
		s.AdditionalProperties = &jsonschema.Schema{Not: &jsonschema.Schema{}}
	case others.IsMap():
		s.AdditionalProperties = t.reference(others)
	}
	if v.Get("nullable").Text() != "true" && v.Get("x-nullable").Text() != "true" {
		return s
	}
	return &jsonschema.Schema{If: &jsonschema.Schema{Type: "null"}, Else: s}
}

// constraintsOf takes each keyword that holds no schema, if its value is of the kind
// that JSON Schema has for it.
func constraintsOf(node yamldoc.Node) *jsonschema.Schema {
	kept := map[string]json.RawMessage{}
	for key, field := range node.Fields() {
		if !slices.Contains(plainKeywords, key) || key == "type" && field.Text() == "file" {
			continue
		}
		if _, err := regexp.Compile(field.Text()); key == "pattern" && err != nil {
			continue
		}
		if data, ok := field.JSON(); ok && json.Unmarshal([]byte(`{"`+key+`":`+string(data)+`}`), new(jsonschema.Schema)) == nil {
			kept[key] = data
		}
	}
	s := &jsonschema.Schema{}
	data, _ := json.Marshal(kept) // each part has been through both already
	_ = json.Unmarshal(data, s)
	return s
}

var plainKeywords = []string{
	"type", "enum", "const", "required", "pattern", "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum",
	"minLength", "maxLength", "minItems", "maxItems", "uniqueItems", "minProperties", "maxProperties",
}

// cutCycles drops each reference that leads back to its own schema without going into
// the body, as between a base with choices and a choice that extends it. done is false
// for the definitions on the way here.
func (t translation) cutCycles(s *jsonschema.Schema, done map[string]bool) {
	if name, refers := strings.CutPrefix(s.Ref, definitions); refers {
		if finished, seen := done[name]; !seen {
			done[name] = false
			t.cutCycles(t.definitions[name], done)
			done[name] = true
		} else if !finished {
			s.Ref = ""
		}
	}
	for _, part := range slices.Concat(s.AllOf, s.AnyOf, []*jsonschema.Schema{s.Else}) {
		if part != nil {
			t.cutCycles(part, done)
		}
	}
}
