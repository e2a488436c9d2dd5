package compiler

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/conductor/conductor/compiler/expr"
	"github.com/conductor/conductor/lang"
	"github.com/conductor/conductor/lang/lazy"
)

// deferred is an attribute whose value may depend on the task and on agents'
// answers. The zero value is an absent attribute.
type deferred struct {
	checked *expr.Expr
	attr    *lang.Attr
	// known is set if the value needs no run, and source if it does.
	known  bool
	source string
	// words holds a known list of strings.
	words []string
}

func (d deferred) eval(answers expr.Answers) (cty.Value, error) {
	if d.checked == nil {
		return cty.NullVal(cty.DynamicPseudoType), nil
	}
	if d.known {
		return d.checked.Value, nil
	}
	value, err := d.checked.Eval(answers)
	if err == nil {
		value, err = d.conform(value)
	}
	if err != nil {
		return cty.NilVal, fmt.Errorf("evaluate %q at %s: %w", d.attr.Name, lang.Where(d.attr.Expr.Range()), err)
	}
	return value, nil
}

// Text is a string that may be known only during a run.
type Text struct{ deferred }

// Eval returns the text, which is empty for an absent attribute.
func (t Text) Eval(answers expr.Answers) (string, error) {
	value, err := t.eval(answers)
	if err != nil || value.IsNull() {
		return "", err
	}
	return value.AsString(), nil
}

// String returns the text if it is known, and otherwise its expression.
func (t Text) String() string {
	if !t.known {
		return t.source
	}
	text, _ := t.Eval(nil)
	return text
}

// Env holds the layers of an `env` attribute, which merge by key.
type Env []envLayer

type envLayer struct {
	deferred
	secrets []secretUse
}

// Eval returns NAME=VALUE entries, in which a later one overrides an earlier one.
// An entry for a sensitive variable is one for SensitiveEntry to read.
func (e Env) Eval(answers expr.Answers) ([]string, error) {
	var entries []string
	for _, layer := range e {
		value, err := layer.eval(answers)
		if err != nil {
			return nil, err
		}
		if value.IsNull() {
			continue
		}
		variables := value.AsValueMap()
		for _, name := range slices.Sorted(maps.Keys(variables)) {
			entry := name + "=" + variables[name].AsString()
			if at := slices.IndexFunc(layer.secrets, func(use secretUse) bool { return use.name == name }); at >= 0 {
				entry = name + sensitiveMark + layer.secrets[at].variable
			}
			entries = append(entries, entry)
		}
	}
	return entries, nil
}

// Command is a program to run in a worktree, or for a step a built-in one.
type Command struct {
	// Builtin stands in place of all the rest.
	Builtin *Builtin

	run     deferred
	Env     Env
	Stdin   Text
	Timeout time.Duration
}

// Argv returns the program and its arguments. A string goes to the shell.
func (c *Command) Argv(answers expr.Answers) ([]string, error) {
	value, err := c.run.eval(answers)
	switch {
	case err != nil:
		return nil, err
	case isBlankCommand(value):
		return nil, fmt.Errorf("the command at %s is empty", lang.Where(c.run.attr.Expr.Range()))
	}
	return stringsOf(argvOf(value)), nil
}

// argvOf turns a shell string into the list that runs it, and leaves a list as it is.
func argvOf(command cty.Value) cty.Value {
	if command.Type() == cty.String {
		return cty.ListVal([]cty.Value{cty.StringVal("sh"), cty.StringVal("-c"), command})
	}
	return command
}

var plainWord = lazy.Regexp(`^[\w./=:@%+,-]+$`)

// String returns the command for people to read.
func (c *Command) String() string {
	if c == nil {
		return ""
	}
	if c.Builtin != nil {
		return c.Builtin.Kind
	}
	if !c.run.known {
		return c.run.source
	}
	value, _ := c.run.eval(nil)
	if value.Type() == cty.String {
		return strings.TrimSpace(value.AsString())
	}
	words := stringsOf(value)
	for i, word := range words {
		if !plainWord().MatchString(word) {
			words[i] = strconv.Quote(word)
		}
	}
	return strings.Join(words, " ")
}

func isBlankCommand(value cty.Value) bool {
	if value.IsNull() {
		return true
	}
	if value.Type() == cty.String {
		return strings.TrimSpace(value.AsString()) == ""
	}
	return value.LengthInt() == 0 || value.Index(cty.Zero).AsString() == ""
}

// conform converts a value to the attribute's type. HCL gives "${1 + 1}" the type
// of what is inside, but its quotes ask for a string.
func (d deferred) conform(value cty.Value) (cty.Value, error) {
	want := d.attr.Schema.Type
	if _, quoted := d.attr.Expr.(*hclsyntax.TemplateWrapExpr); quoted && want == lang.String && value.Type().IsPrimitiveType() {
		return convert.Convert(value, cty.String)
	}
	return conform(value, want)
}

// conform converts a value to the type of an attribute. Where a list of strings
// may be one string, that string stays a string.
func conform(value cty.Value, want lang.Type) (cty.Value, error) {
	got := value.Type()
	switch {
	case value.IsNull() || got == cty.DynamicPseudoType || want.Value == cty.DynamicPseudoType:
		return value, nil
	case want.OrOne && got == cty.String:
		return value, nil
	case want.Value.IsPrimitiveType() && got != want.Value,
		want.Value.IsListType() && !got.IsListType() && !got.IsTupleType() && !got.IsSetType(),
		want.Value.IsMapType() && !got.IsMapType() && !got.IsObjectType():
		return cty.NilVal, fmt.Errorf("it must be %s, but it is %s", want.Name, expr.Describe(got))
	}
	converted, err := convertTo(value, want.Value)
	if err != nil {
		return cty.NilVal, fmt.Errorf("it must be %s: %w", want.Name, err)
	}
	if holdsNull(converted) {
		return cty.NilVal, errors.New("it must not contain null")
	}
	return converted, nil
}

// holdsNull looks through nested collections, but not into objects, whose fields may be optional.
func holdsNull(value cty.Value) bool {
	return value.IsNull() || value.IsKnown() && value.Type().IsCollectionType() && slices.ContainsFunc(value.AsValueSlice(), holdsNull)
}

// convertTo spares the common case cty's conversion, which is quadratic in the
// length of a tuple.
func convertTo(value cty.Value, want cty.Type) (cty.Value, error) {
	got := value.Type()
	if !got.IsTupleType() || !value.IsKnown() || got.Length() == 0 || !want.Equals(lang.Strings.Value) ||
		slices.ContainsFunc(got.TupleElementTypes(), func(t cty.Type) bool { return t != cty.String }) {
		return convert.Convert(value, want)
	}
	return cty.ListVal(value.AsValueSlice()), nil
}

func stringsOf(value cty.Value) []string {
	if value.Type() == cty.String {
		return []string{value.AsString()}
	}
	texts := make([]string, 0, value.LengthInt())
	for _, element := range value.Elements() {
		texts = append(texts, element.AsString())
	}
	return texts
}
