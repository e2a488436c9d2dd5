package lsp

import (
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"

	"github.com/conductor/conductor/compiler"
	"github.com/conductor/conductor/compiler/expr"
	"github.com/conductor/conductor/lang"
)

// values offers what may stand in an attribute's expression.
func (s *spot) values() []offer {
	attr, inner := s.attribute(s.words[0]), s.inner()
	switch {
	case s.inPath():
		return s.files(func(string) bool { return true })
	case inner.kind == hclsyntax.TokenOBrace && !inner.pastKey:
		return s.keys(attr.Name)
	case attr.Name == "before":
		return s.siblings()
	case attr.Name == "type":
		return keywords("string", "number", "bool", "any", "list", "set", "map", "object", "optional")
	case attr.Name == "after":
		return append(s.references("step"), s.references("each")...)
	case attr.Type.Refers != "" && !s.typed("var.", "local.", "tier."):
		return s.references(attr.Type.Refers)
	}
	if choices := s.choices(attr); len(choices) > 0 && inner.kind != hclsyntax.TokenTemplateInterp && !strings.Contains(s.word(), ".") && !strings.HasPrefix(s.doc.text[s.end:], "(") {
		return choices
	}
	return s.expressions(attr.RunTime)
}

func (s *spot) inPath() bool {
	inner := s.inner()
	return s.quoted && inner.kind == hclsyntax.TokenOParen && (inner.callee == "file" || inner.callee == "templatefile")
}

func (s *spot) typed(prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(s.word(), prefix) })
}

func keywords(words ...string) (offers []offer) {
	for _, word := range words {
		offers = append(offers, offer{label: word, kind: kindValue})
	}
	return offers
}

func (s *spot) keys(attr string) (offers []offer) {
	switch attr {
	case "mode":
		offers = names(s.named("tier"))
	case "signals", "otherwise":
		offers = names(s.named("signal"))
	}
	for i := range offers {
		if !s.quoted {
			offers[i].text, offers[i].suffix = false, " = "
		}
	}
	return offers
}

// choices offers the values of an attribute that has only a few.
func (s *spot) choices(attr lang.AttrSchema) []offer {
	switch {
	case attr.Choices != nil:
		return texts(attr.Choices...)
	case attr.Type.Value == cty.Bool && attr.Name != "condition":
		return keywords("true", "false")
	case attr.Name == "kind" || attr.Name == "use":
		return s.kindNames(s.schema.Type)
	case attr.Name == "locked" || attr.Name == "tiers":
		return names(s.named("tier"))
	case attr.Name == "omit_phases":
		return s.phases()
	case attr.Name == "mode":
		return names(s.referenced(s.block().Attr("agent")).All("mode"))
	case attr.Name == "repo":
		return names(s.named("repo"))
	}
	return nil
}

func (s *spot) phases() (offers []offer) {
	for _, phase := range items(s.policy.Root.Find("lifecycle", "").Attr("phases")) {
		if name, ok := lang.PlainString(phase); ok {
			offers = append(offers, texts(name)...)
		}
	}
	return offers
}

func items(attr *lang.Attr) []hcl.Expression {
	if attr == nil {
		return nil
	}
	list, _ := hcl.ExprList(attr.Expr) // a list that is computed has none to show
	return list
}

func (s *spot) siblings() (offers []offer) {
	if parent := s.declared[len(s.declared)-2]; parent != nil {
		for _, block := range parent.Blocks {
			if block != s.block() {
				offers = append(offers, offer{label: block.Address(), kind: kindVariable, block: block})
			}
		}
	}
	return offers
}

func (s *spot) references(root string) (offers []offer) {
	for _, block := range s.named(root) {
		if block != s.block() {
			offers = append(offers, offer{label: root + "." + block.Name, kind: kindVariable, block: block})
		}
	}
	switch root {
	case "artifact":
		offers = append(offers, offer{label: "artifact." + compiler.TaskArtifact, kind: kindVariable, doc: "The task's text."})
	case "executor":
		offers = append(offers, offer{label: "executor." + lang.DefaultExecutor, kind: kindVariable, doc: "The executor of agents that name none."})
	}
	return offers
}

func (s *spot) expressions(runTime bool) []offer {
	offers := slices.Concat(s.references("var"), s.references("local"), keywords(compiler.Fields(runTime)...))
	for _, executor := range s.references("executor") {
		executor.label += ".kind"
		offers = append(offers, executor)
	}
	if runTime {
		offers = append(offers, s.answers()...)
	}
	functions := expr.Functions(nil)
	for _, name := range slices.Sorted(maps.Keys(functions)) {
		offers = append(offers, offer{label: name, kind: kindFunction, detail: signature(name, functions[name]), doc: functions[name].Description(), suffix: "("})
	}
	return offers
}

// answers offers the typed values of a run, by artifact and by the step that produces them.
func (s *spot) answers() (offers []offer) {
	for _, artifact := range s.references("artifact") {
		if artifact.block == nil {
			offers = append(offers, artifact)
		}
		offers = append(offers, s.typedValue(artifact.label, artifact.block)...)
	}
	for _, step := range s.references("step") {
		agent := s.referenced(step.block.Attr("agent"))
		for _, role := range []*lang.Block{step.block, agent.Find("mode", plainText(step.block.Attr("mode"))), agent} {
			produces := role.Attr("produces")
			for _, produced := range items(produces) {
				_, name, _ := lang.Reference(produced)
				if values := s.typedValue(step.label+"."+name, s.policy.Root.Find("artifact", name)); values != nil {
					offers = append(append(offers, step), values...)
				}
			}
			if produces != nil {
				break
			}
		}
	}
	return offers
}

// typedValue offers an artifact's value, and its fields as deep as has been typed.
func (s *spot) typedValue(label string, artifact *lang.Block) []offer {
	attr := artifact.Attr("type")
	if attr == nil || lang.RequirePlain(attr.Expr).HasErrors() {
		return nil
	}
	t, _, _ := typeexpr.TypeConstraintWithDefaults(attr.Expr) // a wrong type has its diagnostic
	offers := []offer{{label: label, kind: kindVariable, block: artifact}}
	var descend func(label string, t cty.Type)
	descend = func(label string, t cty.Type) {
		if !t.IsObjectType() || !s.typed(label+".") {
			return
		}
		for _, name := range slices.Sorted(maps.Keys(t.AttributeTypes())) {
			offers = append(offers, offer{label: label + "." + name, kind: kindVariable, detail: expr.Describe(t.AttributeType(name)), block: artifact})
			descend(label+"."+name, t.AttributeType(name))
		}
	}
	descend(label, t)
	return offers
}

func signature(name string, f function.Function) string {
	var params []string
	for _, param := range f.Params() {
		params = append(params, param.Name)
	}
	if rest := f.VarParam(); rest != nil {
		params = append(params, rest.Name+"…")
	}
	return name + "(" + strings.Join(params, ", ") + ")"
}
