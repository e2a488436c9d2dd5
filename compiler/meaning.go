package compiler

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/conductor/conductor/compiler/words"
	"github.com/conductor/conductor/lang"
)

// Meaning is a part of a plan in a form that can be compared with that of another plan.
// It does not depend on layout or on the names of files. The zero value is an absent part.
type Meaning struct {
	// Text is for people.
	Text string
	// Value is cty.NilVal where only a run can tell.
	Value cty.Value
	key   string
}

// Same reports whether both would do the same in every run.
func (m Meaning) Same(other Meaning) bool { return m.key == other.key }

// MeaningOf describes a known value.
func MeaningOf(value cty.Value) Meaning {
	if value.IsNull() {
		return Meaning{}
	} else if value.Type() == cty.String {
		return Meaning{value.AsString(), value, "text " + value.AsString()}
	}
	encoded, err := ctyjson.SimpleJSONValue{Value: value}.MarshalJSON()
	if err != nil {
		encoded = []byte(value.GoString())
	}
	return Meaning{string(encoded), value, string(encoded)}
}

// Meaning describes the attribute.
func (d deferred) Meaning() Meaning {
	switch {
	case d.checked == nil:
		return Meaning{}
	case d.known:
		return MeaningOf(d.checked.Value)
	}
	constants := d.checked.Constants()
	text := strings.Join(append([]string{d.source}, constants...), "\n")
	return Meaning{Text: text, key: fmt.Sprintf("%s %q", d.checked.Shape(), constants)}
}

// layered describes an attribute whose layers merge by key.
func layered(layers []deferred, merge func() (cty.Value, error)) (sum Meaning) {
	if !slices.ContainsFunc(layers, func(layer deferred) bool { return layer.checked != nil && !layer.known }) {
		if value, err := merge(); err == nil {
			return MeaningOf(value)
		}
	}
	for _, layer := range layers {
		meaning := layer.Meaning()
		sum.Text, sum.key = strings.TrimSpace(sum.Text+"\n"+meaning.Text), fmt.Sprintf("%s%q", sum.key, meaning.key)
	}
	return sum
}

// Meaning describes the variables.
func (e Env) Meaning() Meaning {
	layers := make([]deferred, len(e))
	for i, layer := range e {
		layers[i] = layer.deferred
	}
	return layered(layers, func() (cty.Value, error) {
		entries, err := e.Eval(nil)
		merged := map[string]cty.Value{}
		for _, entry := range entries {
			if name, variable, ok := SensitiveEntry(entry); ok {
				merged[name] = cty.ObjectVal(map[string]cty.Value{"sensitive": cty.StringVal("var." + variable)})
			} else {
				name, value, _ := strings.Cut(entry, "=")
				merged[name] = cty.StringVal(value)
			}
		}
		if len(merged) == 0 {
			return cty.NilVal, err
		}
		return cty.ObjectVal(merged), err
	})
}

// Meaning describes what runs: the program and its arguments, or the kind of a built-in step.
func (c *Command) Meaning() Meaning {
	switch {
	case c == nil:
		return Meaning{}
	case c.Builtin != nil:
		return Meaning{Text: c.Builtin.Kind, key: "use " + c.Builtin.Kind}
	case c.run.known:
		return Meaning{Text: c.String(), key: fmt.Sprintf("%q", c.ConstantArgv())}
	}
	return c.run.Meaning()
}

// Meanings describes each setting, by name.
func (b *Builtin) Meanings() map[string]Meaning {
	meanings := map[string]Meaning{}
	for _, setting := range b.settings {
		meanings[setting.Name] = layered(setting.layers, func() (cty.Value, error) { return setting.eval(nil) })
	}
	return meanings
}

// Meanings describes each attribute that makes the list of items, by name.
func (e *Each) Meanings() map[string]Meaning {
	return map[string]Meaning{
		"items": e.items.Meaning(), "key": e.key.Meaning(), "depends_on": e.dependsOn.Meaning(), "repo": e.repo.Meaning(), "title": e.title.Meaning(),
	}
}

// Meaning describes the artifact's type, with its defaults.
func (a *Artifact) Meaning() Meaning {
	if !a.Typed() {
		return Meaning{}
	}
	var defaults strings.Builder
	describeDefaults(&defaults, a.defaults)
	return Meaning{Text: typeexpr.TypeString(a.Type), key: a.Type.GoString() + defaults.String()}
}

// Trigger is when a rule matches.
type Trigger struct {
	Phrases, Except []string
	TitleOnly       bool
	// Threshold means nothing without Weights.
	Weights   map[string]int
	Threshold int
	// Unless names the rules that silence it.
	Unless []string
}

// TriggerOf describes one of the plan's rules.
func (p *Plan) TriggerOf(rule Rule) Trigger {
	trigger := Trigger{Phrases: slices.Collect(words.Phrases(rule.phrases)), Except: slices.Collect(words.Phrases(rule.except)), TitleOnly: rule.titleOnly}
	trigger.Weights, trigger.Threshold = words.Weights(rule.weights), rule.threshold
	for _, earlier := range rule.unless {
		trigger.Unless = append(trigger.Unless, p.Rules[earlier].Name)
	}
	return trigger
}

// HasDefaultCalls reports whether the tier's cap on calls follows from its nodes.
func (t *Tier) HasDefaultCalls() bool { return t.Budget.Calls == t.mostCallsWithItems()+spareCalls }

func (s scope) listLocks() {
	locks := map[string]bool{}
	for _, gate := range s.policy.Root.All("gate") {
		for _, layer := range gate.Attr("locked").History() {
			for _, tier := range s.strs(layer) {
				locks[gate.Address()+" in tier "+tier] = true
			}
		}
	}
	for _, variable := range s.policy.Root.All("variable") {
		if lang.Sensitive(variable) {
			locks["var."+variable.Name+" being sensitive"] = true
		}
		for _, rule := range variable.All("validation") {
			if condition := rule.Attr("condition"); condition != nil {
				at := condition.Expr.Range()
				locks[fmt.Sprintf("var.%s, which must meet %s", variable.Name, strings.Join(lang.Tokens(s.sourceAt(at.Filename, at.Start.Byte, at.End.Byte)), " "))] = true
			}
		}
	}
	for _, listed := range s.plan.Locks {
		locks[listed] = true
	}
	s.plan.Locks = slices.Sorted(maps.Keys(locks))
}
