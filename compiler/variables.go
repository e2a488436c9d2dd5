package compiler

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/zclconf/go-cty/cty"

	"github.com/conductor/conductor/compiler/expr"
	"github.com/conductor/conductor/lang"
)

// maxForwardVariables bounds the recursion through variables and locals that each read
// one declared after them.
const maxForwardVariables = 64

// NoValue is the summary of the error for a variable that has to be given, and is not.
const NoValue = "No value for a variable"

var localSchema = &lang.AttrSchema{Type: lang.AnyValue}

func (s scope) resolveVariables() {
	s.declared["local"] = map[string]*lang.Block{}
	for _, block := range s.policy.Root.All("locals") {
		for _, attr := range block.Attrs {
			if first := s.declared["local"][attr.Name]; first != nil {
				s.errorf(attr.NameRange, "Duplicate name", "local.%s is already declared at %s. Rename one of them; a value that is meant to be changed is a variable.", attr.Name, lang.Where(first.NameRange))
				continue
			}
			typed := *attr
			typed.Schema = localSchema
			s.declared["local"][attr.Name] = &lang.Block{Schema: block.Schema, Name: attr.Name, DefRange: attr.NameRange, NameRange: attr.NameRange, Attrs: []*lang.Attr{&typed}}
		}
	}
	s.plan.Variables = map[string]cty.Value{}
	for _, block := range s.policy.Root.Blocks {
		switch block.Schema.Type {
		case "locals":
			for _, attr := range block.Attrs {
				s.named(expr.Ref{Root: "local", Name: attr.Name}, attr.NameRange)
			}
		case "variable":
			if lang.Sensitive(block) {
				s.resolveSensitive(block)
			} else {
				s.plan.Variables[block.Name] = s.named(expr.Ref{Root: "var", Name: block.Name}, block.NameRange)
			}
		}
	}
	for _, block := range s.policy.Root.All("variable") {
		if value, ok := s.plan.Variables[block.Name]; ok && !s.validate(block, value) {
			// What would go wrong with the value is no news.
			s.variables[expr.Ref{Root: "var", Name: block.Name}] = cty.DynamicVal
		}
	}
}

// blockTypeOf says what a reference such as var.NAME names.
func blockTypeOf(ref expr.Ref) string {
	if ref.Root == "var" {
		return "variable"
	}
	return ref.Root
}

// named evaluates a variable or local on first use, so they can be declared in any
// order. After an error the value is unknown.
func (s scope) named(ref expr.Ref, readAt hcl.Range) cty.Value {
	if value, ok := s.variables[ref]; ok {
		return value
	}
	s = scope{compiler: s.compiler} // they are the same in every tier
	block, address := s.declaredBlock(blockTypeOf(ref), ref.Name, readAt), ref.Root+"."+ref.Name
	if block == nil {
		return cty.DynamicVal
	}
	if at := slices.Index(s.evaluating, address); at >= 0 {
		s.errorf(readAt, "Cycle", "Each of these reads the next: %s → %s. Give one of them a value of its own.", strings.Join(s.evaluating[at:], " → "), address)
		return cty.DynamicVal
	}
	if len(s.evaluating) > maxForwardVariables {
		s.errorf(readAt, "Variables chained too deeply", "This passes the limit of %d variables in a row that read a later one. Declare each above those that read it.", maxForwardVariables)
		s.variables[ref] = cty.DynamicVal
		return cty.DynamicVal
	}
	s.evaluating = append(s.evaluating, address)
	if ref.Root == "local" {
		s.variables[ref], _ = s.nullable(block.Attrs[0])
	} else {
		s.variables[ref] = s.evaluateVariable(block)
	}
	s.evaluating = s.evaluating[:len(s.evaluating)-1]
	return s.variables[ref]
}

func (s scope) evaluateVariable(block *lang.Block) cty.Value {
	s.str(block.Attr("description"))
	want, defaults := s.variableType(block)
	typed := func(value cty.Value) (cty.Value, error) {
		if defaults != nil {
			value = defaults.Apply(value)
		}
		value, err := convertTo(value, want)
		if err == nil {
			err = expr.CheckSize(value)
		}
		if err != nil {
			return cty.DynamicVal, err
		}
		return value, nil
	}
	fallback := block.Attr("default")
	value, err := typed(s.merged(fallback, nil))
	if err != nil {
		s.errorf(fallback.Expr.Range(), "Wrong type", "var.%s must be of type %s: %s.", block.Name, typeexpr.TypeString(want), err)
	}
	given, isGiven := s.policy.Given[block.Name]
	switch {
	case isGiven && given.Value.IsNull() && !value.IsNull():
		s.errorf(block.NameRange, "Invalid value", "The value of var.%s from %s is null, which only a variable whose default is null can be. Give it a value, or leave it out.", block.Name, given.From)
		return cty.DynamicVal
	case isGiven:
		if err = expr.CheckSize(given.Value); err == nil {
			value, err = typed(given.Value)
		}
		if err != nil {
			s.errorf(block.NameRange, "Wrong type", "var.%s must be of type %s, and the value from %s does not fit: %s.", block.Name, typeexpr.TypeString(want), given.From, err)
			return cty.DynamicVal
		}
	case fallback == nil:
		s.errorf(block.NameRange, NoValue, "var.%[1]s has no default. Pass --var %[1]s=VALUE or --var-file, set %[2]s%[1]s, or give it a \"default\".", block.Name, lang.EnvPrefix)
		return cty.DynamicVal
	}
	return value
}

func (s scope) variableType(block *lang.Block) (cty.Type, *typeexpr.Defaults) {
	attr := block.Attr("type")
	if attr == nil {
		return cty.DynamicPseudoType, nil
	}
	return s.valueType(attr)
}

// validate reports the first of a variable's validations that its value fails.
func (s scope) validate(block *lang.Block, value cty.Value) bool {
	valid := true
	for _, rule := range block.All("validation") {
		condition := rule.Attr("condition")
		holds, known := s.constant(condition)
		message := s.str(rule.Attr("error_message"))
		if valid && known && value.IsWhollyKnown() && holds.False() {
			valid = false
			s.refuseValue(block, condition, message)
		}
	}
	return valid
}

func (s scope) refuseValue(block *lang.Block, condition *lang.Attr, message string) {
	if given, ok := s.policy.Given[block.Name]; ok {
		s.errorf(condition.Expr.Range(), "Invalid value", "The value of var.%s from %s fails this condition. %s", block.Name, given.From, message)
	} else {
		s.errorf(block.Attr("default").Expr.Range(), "Invalid value", "This value of var.%s fails the condition at %s. %s", block.Name, lang.Where(condition.NameRange), message)
	}
}

// VariablesUnlike names the variables that were set from outside for this plan, and have
// another value in the other, or none.
func (p *Plan) VariablesUnlike(other *Plan) (names []string) {
	for name := range p.Sources.Values {
		if theirs, ok := other.Variables[name]; !ok || !theirs.RawEquals(p.Variables[name]) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}
