package lang

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"
)

// EnvPrefix starts the name of an environment variable that sets a policy's variable.
const EnvPrefix = "CONDUCTOR_VAR_"

// Input is a value for a variable, from outside the policy.
type Input struct {
	Name string
	// Text is as a flag or the environment gives it: the string itself, or HCL for a
	// variable whose type is not primitive. If JSON is set, it is a JSON value.
	Text string
	JSON bool
	// From says where it was given, as in "--var", and At where in a file.
	From string
	At   *hcl.Range
	// Optional is set for one that is passed over if the policy has no such variable.
	Optional bool
}

// ValueInput makes an input of a known value, whose name is written at the given place.
func ValueInput(name string, value cty.Value, at hcl.Range) (Input, error) {
	text, err := encodeValue(value)
	return Input{Name: name, Text: text, JSON: true, From: Where(at), At: &at}, err
}

// Given is the input that decides a variable's value. Value is unknown after an error.
type Given struct {
	Input
	Value cty.Value
}

// PinnedInputs returns the pinned values, to load a policy with.
func (s *Sources) PinnedInputs() (inputs []Input) {
	for _, name := range slices.Sorted(maps.Keys(s.Values)) {
		inputs = append(inputs, Input{Name: name, Text: s.Values[name], JSON: true, From: "the pinned values", Optional: true})
	}
	return inputs
}

// Sensitive reports whether any layer has marked a variable so. No later one can undo that.
func Sensitive(variable *Block) bool {
	return slices.ContainsFunc(variable.Attr("sensitive").History(), func(attr *Attr) bool { return hcl.ExprAsKeyword(attr.Expr) != "false" })
}

// assign gives each variable the last of its inputs, and pins those that are not sensitive.
func (l *loader) assign(inputs []Input) map[string]Given {
	given := map[string]Given{}
	for _, input := range inputs {
		if l.top.declared[blockKey{variableBlock.Type, input.Name}] != nil {
			given[input.Name] = Given{Input: input}
		} else if !input.Optional {
			if meant, ok := l.refuseInput(input); ok && given[meant].Name == "" {
				given[meant] = Given{Value: cty.DynamicVal}
			}
		}
	}
	for name, winner := range given {
		if winner.Name == "" {
			continue
		}
		variable := l.top.declared[blockKey{variableBlock.Type, name}]
		text, err := winner.asJSON(variable)
		if err == nil {
			winner.Value, err = DecodeJSON(text)
		}
		switch {
		case err != nil && Sensitive(variable):
			winner.Value = cty.DynamicVal
			l.errorf(variable.NameRange, "Invalid value", "The value of var.%s from %s cannot be read. Give it as a string.", name, winner.From)
		case err != nil:
			winner.Value = cty.DynamicVal
			l.errorf(variable.NameRange, "Invalid value", "The value of var.%s from %s cannot be read: %s", name, winner.From, sentence(err))
		case !Sensitive(variable):
			if l.sources.Values == nil {
				l.sources.Values = map[string]string{}
			}
			l.sources.Values[name] = text
		}
		given[name] = winner
	}
	return given
}

// refuseInput reports an input for no variable, and returns the name that it may misspell.
func (l *loader) refuseInput(input Input) (meant string, ok bool) {
	wayOut := "Declare it in a variable block, or leave it out."
	if len(l.diags) < maxSuggestions {
		names := namesOf(l.top.parent.All(variableBlock.Type))
		if meant, ok = Nearest(input.Name, names); ok {
			wayOut = Suggest(input.Name, names)
		}
	}
	l.diags = append(l.diags, &hcl.Diagnostic{
		Severity: hcl.DiagError, Summary: "Unknown variable", Subject: input.At,
		Detail: fmt.Sprintf("%s sets %q, and the policy has no such variable. %s", input.From, input.Name, wayOut),
	})
	return meant, ok
}

func (in Input) asJSON(variable *Block) (string, error) {
	if in.JSON {
		return in.Text, nil
	}
	keyword := "string"
	if attr := variable.Attr("type"); attr != nil && !Sensitive(variable) {
		keyword = hcl.ExprAsKeyword(attr.Expr)
	}
	switch keyword {
	case "number", "bool":
		if in.Text != "null" && json.Valid([]byte(in.Text)) {
			return in.Text, nil
		}
		fallthrough
	case "string":
		return encodeValue(cty.StringVal(in.Text))
	}
	body, diags := ParseData(in.From, "value = "+in.Text)
	if !diags.HasErrors() && len(body.Attributes) == 1 && len(body.Blocks) == 0 {
		if value, diags := body.Attributes["value"].Expr.Value(nil); !diags.HasErrors() {
			return encodeValue(value)
		}
	}
	return "", fmt.Errorf(`its type is not a string, number or bool, so write it as HCL, in quotes for the shell: '%s=["a", "b"]' or '%[1]s={ a = 1 }'`, in.Name)
}

func encodeValue(value cty.Value) (string, error) {
	// cty would write the type of an untyped null beside it.
	value, _ = cty.Transform(value, func(_ cty.Path, part cty.Value) (cty.Value, error) {
		if part.IsNull() && part.Type() == cty.DynamicPseudoType {
			return cty.NullVal(cty.String), nil
		}
		return part, nil
	})
	text, err := ctyjson.Marshal(value, value.Type())
	return string(text), err
}

// refuseWrittenSecrets reports the default of a sensitive variable, unless it is empty.
func (l *loader) refuseWrittenSecrets(root *Block) {
	for _, variable := range root.All(variableBlock.Type) {
		if !Sensitive(variable) {
			continue
		}
		for _, attr := range variable.Attr("default").History() {
			if text, plain := PlainString(attr.Expr); (!plain || text != "") && hcl.ExprAsKeyword(attr.Expr) != "null" {
				l.conceal(attr.Expr.Range())
				l.errorf(attr.NameRange, "Sensitive value would leak", "The policy's text is stored with every run. Remove this default, or make it \"\", and set %s%s.", EnvPrefix, variable.Name)
			}
		}
	}
}

// conceal masks a part of a refused policy, so that no diagnostic quotes it.
func (l *loader) conceal(at hcl.Range) {
	text := l.sources.Files[at.Filename]
	lines := strings.Split(text[at.Start.Byte:at.End.Byte], "\n")
	for i, line := range lines {
		lines[i] = strings.Repeat("*", len(line))
	}
	l.sources.Files[at.Filename] = text[:at.Start.Byte] + strings.Join(lines, "\n") + text[at.End.Byte:]
}
