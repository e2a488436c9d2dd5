package compiler

import (
	"fmt"
	"maps"
	"time"

	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/zclconf/go-cty/cty"

	"github.com/conductor/conductor/compiler/expr"
	"github.com/conductor/conductor/compiler/glob"
	"github.com/conductor/conductor/lang"
)

// Builtin is a use of a check or step that the engine carries out itself.
type Builtin struct {
	Kind    string
	Timeout time.Duration

	settings []setting
}

// setting has no layers if it is absent, and more than one only if it is a map.
type setting struct {
	lang.AttrSchema
	layers []deferred
}

// Settings returns an object with one attribute for each setting in the kind's
// schema: of the declared type, and null where the policy leaves it out. Globs and
// commands are lists, however they are written.
func (b *Builtin) Settings(answers expr.Answers) (cty.Value, error) {
	values := make(map[string]cty.Value, len(b.settings))
	for _, setting := range b.settings {
		value, err := setting.eval(answers)
		if err != nil {
			return cty.NilVal, fmt.Errorf("built-in check %q: %w", b.Kind, err)
		}
		values[setting.Name] = value
	}
	return cty.ObjectVal(values), nil
}

func (s setting) eval(answers expr.Answers) (cty.Value, error) {
	result := cty.NullVal(s.Type.Value)
	for _, layer := range s.layers {
		value, err := layer.eval(answers)
		switch {
		case err != nil:
			return cty.NilVal, err
		case value.IsNull():
			result = cty.NullVal(s.Type.Value)
		case isMap(result) && result.LengthInt() > 0:
			entries := result.AsValueMap()
			maps.Copy(entries, value.AsValueMap())
			if result, err = conform(cty.ObjectVal(entries), s.Type); err != nil {
				return cty.NilVal, fmt.Errorf("merge %q: %w", s.Name, err)
			}
		default:
			result = value
		}
	}
	return s.finish(result)
}

// finish checks what only a run could tell, and turns one string into a list.
func (s setting) finish(value cty.Value) (cty.Value, error) {
	switch {
	case value.IsNull() && s.Required:
		return cty.NilVal, fmt.Errorf("%q must be %s, and cannot be null", s.Name, s.Type.Name)
	case value.IsNull():
		return value, nil
	case s.Type == lang.Command:
		return argvOf(value), nil
	case s.Type.OrOne && value.Type() == cty.String:
		value = cty.ListVal([]cty.Value{value})
	}
	if s.Type == lang.Globs && value.LengthInt() > 0 {
		if _, err := glob.New(stringsOf(value)); err != nil {
			return cty.NilVal, fmt.Errorf("in %q, %w", s.Name, err)
		}
	}
	return value, nil
}

// builtinStep reads the use block of a step. It returns nil after an error.
func (s scope) builtinStep(step *lang.Block) *Command {
	block := step.Blocks[0]
	form := s.formOf(block)
	if form.builtin == nil {
		return nil
	}
	output := form.builtin.Output
	for _, ref := range s.vertex.contract.produces {
		switch artifact := s.artifacts[ref.name]; {
		case !artifact.Typed():
		case output == cty.NilType:
			s.errorf(ref.at, "Cannot produce this", "artifact.%s is a typed value, and %q gives none. Remove it from \"produces\".", ref.name, block.Name)
		case !artifact.Type.Equals(output):
			s.errorf(ref.at, "Cannot produce this", "%q gives a value of type %s. Give artifact.%s that type.", block.Name, typeexpr.TypeString(output), ref.name)
		}
	}
	builtin := s.builtin(block, form)
	builtin.Timeout = s.duration(step.Attr("timeout"), defaultTimeout)
	return &Command{Builtin: builtin}
}

func (s scope) builtin(block *lang.Block, form *checkForm) *Builtin {
	builtin := &Builtin{Kind: form.builtin.Kind, Timeout: s.duration(block.Attr("timeout"), defaultTimeout)}
	for _, schema := range form.builtin.Settings {
		given := setting{AttrSchema: schema}
		for _, attr := range form.settings[schema.Name] {
			given.layers = append(given.layers, s.settingLayer(attr))
		}
		builtin.settings = append(builtin.settings, given)
	}
	return builtin
}

// settingLayer holds a setting to the same rules as any attribute of its type.
func (s scope) settingLayer(attr *lang.Attr) deferred {
	layer := s.deferredValue(attr)
	switch attr.Schema.Type {
	case lang.Globs:
		s.globs(attr)
	case lang.Count:
		s.count(attr, 0, 0)
	case lang.Duration:
		s.duration(attr, 0)
	default:
		s.nullable(attr)
	}
	if attr.Schema.Type == lang.Command && layer.checked != nil {
		s.refuseSplicedText(layer.checked)
	}
	return layer
}
