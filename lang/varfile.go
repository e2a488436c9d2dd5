package lang

import (
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"
)

// ParseVarFile reads lines of NAME = VALUE, or a JSON object, from text that DecodeText
// returned. A value may be sensitive, so the file is never pinned or quoted.
func ParseVarFile(name, text string) (inputs []Input, diags hcl.Diagnostics) {
	if strings.HasSuffix(name, ".json") || strings.HasPrefix(strings.TrimSpace(text), "{") {
		return parseJSONVars(name, text)
	}
	body, diags := ParseData(name, text)
	if diags.HasErrors() {
		// The parser's own words can repeat a part of the value.
		return nil, hcl.Diagnostics{Errorf(*diags[0].Subject, diags[0].Summary,
			`A variable file has lines of NAME = VALUE, with text in straight double quotes, and \\ for a backslash.%s`, spaceHint(lineAt(text, *diags[0].Subject)))}
	}
	for _, block := range body.Blocks {
		diags = append(diags, Errorf(block.TypeRange, "Misplaced block", "A variable file only sets values. Write NAME = VALUE here, and declare variables in the policy."))
	}
	for _, attr := range body.Attributes {
		value, failed := attr.Expr.Value(nil)
		if !failed.HasErrors() {
			if input, err := ValueInput(attr.Name, value, attr.NameRange); err == nil {
				inputs = append(inputs, input)
				continue
			}
		}
		diags = append(diags, Errorf(attr.Expr.Range(), "Not a plain value", "The value of %q cannot use names or functions. If it is text, put it in double quotes, and write $${ for ${.", attr.Name))
	}
	slices.SortFunc(inputs, func(a, b Input) int { return a.At.Start.Byte - b.At.Start.Byte })
	SortDiagnostics(diags)
	return inputs, diags
}

func lineAt(text string, at hcl.Range) string {
	return firstLine(text[strings.LastIndexByte(text[:at.Start.Byte], '\n')+1:])
}

func parseJSONVars(name, text string) (inputs []Input, diags hcl.Diagnostics) {
	var fields map[string]json.RawMessage
	if err := json.Unmarshal([]byte(text), &fields); err != nil {
		offset := 0
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			offset = max(0, min(int(syntax.Offset), len(text))-1)
		}
		return nil, hcl.Diagnostics{Errorf(span(name, text, offset, offset), "Invalid JSON", `A variable file in JSON is one object, as in {"NAME": "VALUE"}, with no comments and no comma after the last entry.`)}
	}
	for _, field := range slices.Sorted(maps.Keys(fields)) {
		input := Input{Name: field, Text: string(fields[field]), JSON: true, From: name}
		if value, err := DecodeJSON(input.Text); err == nil && value.Type() != cty.Number {
			input.Text, _ = encodeValue(value) // so that layout is no part of what is pinned
		}
		inputs = append(inputs, input)
	}
	return inputs, nil
}
