package compiler

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/conductor/conductor/compiler/expr"
	"github.com/conductor/conductor/lang"
)

// A sensitive value is in no plan. A command's `env` holds the variable's name, and
// whoever starts the command puts the value in.

// MinSensitiveLength is the shortest value that can be masked in a command's output
// without masking ordinary text.
const MinSensitiveLength = 8

// SensitiveVariable is a variable whose value has to be given to each command that drives a run.
type SensitiveVariable struct {
	Name string
	// Optional is set for one that is empty unless it is given.
	Optional bool
}

// sensitiveMark parts the names in an entry of Env.Eval that stands for a sensitive value.
// Such an entry has no equals sign, so no value from a run can pass for one.
const sensitiveMark = "\x00"

// SensitiveEntry reads an entry of Env.Eval that is to be given a sensitive variable's value.
func SensitiveEntry(entry string) (name, variable string, ok bool) {
	name, variable, ok = strings.Cut(entry, sensitiveMark)
	return name, variable, ok && !strings.Contains(entry, "=")
}

func (s scope) resolveSensitive(block *lang.Block) {
	s.str(block.Attr("description"))
	for _, layer := range block.Attr("sensitive").History() {
		if keyword := hcl.ExprAsKeyword(layer.Expr); keyword != "true" && keyword != "false" {
			s.errorf(layer.Expr.Range(), "Invalid value", "\"sensitive\" is read before anything is evaluated, so write true or false.")
		}
	}
	if want, _ := s.variableType(block); want != cty.String && want != cty.DynamicPseudoType {
		s.errorf(block.Attr("type").Expr.Range(), "Wrong type", "A sensitive variable is a string. Declare one for each secret.")
	}
	s.plan.Sensitive = append(s.plan.Sensitive, SensitiveVariable{block.Name, block.Attr("default") != nil})

	given, isGiven := s.policy.Given[block.Name]
	value := cty.UnknownVal(cty.String)
	switch {
	case !isGiven || !given.Value.IsKnown() || given.Value.RawEquals(cty.StringVal("")) && block.Attr("default") != nil:
	case given.Value.Type() != cty.String || len(strings.TrimSpace(given.Value.AsString())) < MinSensitiveLength:
		s.errorf(block.NameRange, "Invalid value", "The value of var.%s from %s must be a string of at least %d characters, or it could not be masked in logs.", block.Name, given.From, MinSensitiveLength)
	default:
		value = given.Value
	}
	for _, rule := range block.All("validation") {
		if message, condition := s.str(rule.Attr("error_message")), rule.Attr("condition"); condition != nil && !s.holdsOfSecret(block, condition, value) {
			s.refuseValue(block, condition, message)
			value = cty.UnknownVal(cty.String)
		}
	}
}

// holdsOfSecret takes its errors from a pass without the value, since they could quote it.
func (s scope) holdsOfSecret(block *lang.Block, condition *lang.Attr, value cty.Value) bool {
	with := func(value cty.Value) (deferred, hcl.Diagnostics) {
		return s.checkAttr(condition, func(ref expr.Ref, at hcl.Range) (expr.Binding, *hcl.Diagnostic) {
			if ref == (expr.Ref{Root: "var", Name: block.Name}) {
				return expr.Binding{Value: value}, nil
			}
			return s.lookup(condition, ref, at)
		})
	}
	_, diags := with(cty.UnknownVal(cty.String))
	if s.report(diags...); diags.HasErrors() || !value.IsKnown() {
		return true
	}
	result, diags := with(value)
	return !diags.HasErrors() && (!result.known || result.checked.Value.RawEquals(cty.True))
}

// variableValue binds var.NAME or local.NAME.
func (s scope) variableValue(attr *lang.Attr, ref expr.Ref, at hcl.Range) (expr.Binding, *hcl.Diagnostic) {
	if ref.Root != "var" || !lang.Sensitive(s.declared["variable"][ref.Name]) {
		return expr.Binding{Value: s.named(ref, at)}, nil
	}
	if slices.ContainsFunc(s.secretsIn(attr), func(use secretUse) bool { return use.at == at }) {
		return expr.Binding{Value: cty.StringVal(sensitiveMark + ref.Name)}, nil
	}
	return expr.Binding{}, lang.Errorf(at, "Sensitive value would leak",
		"var.%[1]s is sensitive, and what is computed here can reach a plan, a journal or a model. It can only be the whole of an entry in a command's env, as in env = { TOKEN = var.%[1]s }, with \"$TOKEN\" in the command.", ref.Name)
}

// secretUse is an entry of `env` whose whole value is a sensitive variable.
type secretUse struct {
	name, variable string
	at             hcl.Range
}

func (s scope) secretsIn(attr *lang.Attr) (uses []secretUse) {
	object, ok := attr.Expr.(*hclsyntax.ObjectConsExpr)
	if !ok || attr.Schema == nil || attr.Schema.Name != "env" || !attr.Schema.RunTime {
		return nil
	}
	for _, item := range object.Items {
		value := item.ValueExpr
		if quoted, ok := value.(*hclsyntax.TemplateWrapExpr); ok {
			value = quoted.Wrapped
		}
		root, variable, _ := lang.Reference(value)
		if name := writtenKey(item); root == "var" && lang.Sensitive(s.declared["variable"][variable]) && name != "" && !strings.Contains(name, "=") {
			uses = append(uses, secretUse{name, variable, value.Range()})
		}
	}
	return uses
}

// agentEnv is env for an agent, which could show its model whatever it is given.
func (s scope) agentEnv(attr *lang.Attr) Env {
	env := s.env(attr)
	for _, layer := range env {
		for _, use := range layer.secrets {
			s.errorf(use.at, "Sensitive value would leak", "var.%s is sensitive, and an agent can read its environment and show it to a model. Give it to a step with \"run\", or to a check.", use.variable)
		}
	}
	return env
}
