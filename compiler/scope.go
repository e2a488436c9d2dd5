package compiler

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/conductor/conductor/compiler/expr"
	"github.com/conductor/conductor/lang"
)

// scope is the place from which attributes are read. It decides what their
// expressions may refer to, and which tier an error belongs to.
type scope struct {
	*compiler
	// tier is nil at the top level.
	tier *Tier
	// vertex is nil outside a workflow.
	vertex *vertex
}

var referenceRoots = []string{"artifact", "each", "executor", "local", "repo", "step", "task", "tier", "var"}

// fields holds the names under each root that has a fixed set of them.
var fields = map[string][]string{"each": {"key", "value"}, "repo": {"name", "test"}, "task": {"criteria"}, "tier": {"name"}}

// Fields lists the references that no block declares, such as tier.name. Those of a
// task or an item are only for run-time attributes.
func Fields(runTime bool) (references []string) {
	for root, names := range fields {
		for _, name := range names {
			if runTime || root != "task" && root != "each" {
				references = append(references, root+"."+name)
			}
		}
	}
	slices.Sort(references)
	return references
}

// variesByStep reports whether a reference can mean one thing to one step of a
// tier, and something else to another.
func (s scope) variesByStep(ref expr.Ref) bool {
	return ref.Root == "step" || ref.Root == "each" || ref.Root == "artifact" && ref.Name != TaskArtifact || ref.Root == "repo" && len(s.plan.Repos) > 1
}

func (s scope) lookup(attr *lang.Attr, ref expr.Ref, at hcl.Range) (expr.Binding, *hcl.Diagnostic) {
	refuse := func(summary, format string, args ...any) (expr.Binding, *hcl.Diagnostic) {
		return expr.Binding{}, lang.Errorf(at, summary, format, args...)
	}
	switch {
	case ref.Name == "" && strings.HasSuffix(s.sourceAt(at.Filename, at.Start.Byte-2, at.Start.Byte), "${"):
		return refuse("Unknown name", "There is no value called %[1]q here. To pass \"${%[1]s}\" on as it is, for a shell to read, write \"$${%[1]s}\".", ref.Root)
	case ref.Name == "" && (strings.EqualFold(ref.Root, "true") || strings.EqualFold(ref.Root, "false")):
		return refuse("Unknown name", "There is no value called %q here. Write %s, in lower case.", ref.Root, strings.ToLower(ref.Root))
	case !slices.Contains(referenceRoots, ref.Root) && ref.Name == "":
		return refuse("Unknown name", "There is no value called %[1]q here. If it is text, write %[1]q, with the quotes.", ref.Root)
	case !slices.Contains(referenceRoots, ref.Root):
		return refuse("Unknown name", "An expression cannot start with %q. %s", ref.Root, lang.Suggest(ref.Root, referenceRoots))
	case ref.Name == "":
		return refuse("Incomplete reference", "%[1]q is not a value by itself. Write %[1]s.NAME.", ref.Root)
	case ref.Root == "var" || ref.Root == "local":
		return s.variableValue(attr, ref, at)
	case ref.Root == "executor" && attr.Name == "kind":
		return refuse("Not available here", "An executor's kind cannot be read from an executor. Put the kind in a variable.")
	case ref.Root == "executor":
		return expr.Binding{Value: cty.ObjectVal(map[string]cty.Value{"kind": cty.StringVal(s.kindOf(s.declaredBlock("executor", ref.Name, at)))})}, nil
	case s.tier == nil:
		return refuse("Not available here", "%s.%s has a value only in what a workflow runs. Write the value itself, or use a variable.", ref.Root, ref.Name)
	case fields[ref.Root] != nil && !slices.Contains(fields[ref.Root], ref.Name):
		return refuse("Unknown field", "%s has no field %q. %s", ref.Root, ref.Name, lang.Suggest(ref.Name, fields[ref.Root]))
	case ref.Root == "tier" && s.tier == s.noTier:
		return expr.Binding{Value: cty.UnknownVal(cty.String)}, nil
	case ref.Root == "tier":
		return expr.Binding{Value: cty.StringVal(s.tier.Name)}, nil
	case ref.Root == "repo" && !s.followsItem(attr):
		return s.repoField(ref.Name), nil
	case !attr.Schema.RunTime:
		return refuse("Not known at compile time", "%q is fixed when the policy is compiled, and %s.%s has a value only during a run. Write the value itself, or use a variable.",
			attr.Name, ref.Root, ref.Name)
	case ref.Root == "step":
		return s.stepAnswers(ref.Name), nil
	case ref.Root == "repo":
		return s.itemRepoField(ref.Name), nil
	case ref.Root == "each":
		return s.itemField(attr, ref.Name, at)
	case ref.Root == "task":
		return fromRun(TaskCriteria, cty.Map(cty.String)), nil
	}
	return s.artifactValue(ref.Name, at)
}

// fromRun binds a value that the run itself gives, and no node.
func fromRun(name string, t cty.Type) expr.Binding {
	return expr.Binding{Value: cty.UnknownVal(t), Later: func(answers expr.Answers) (cty.Value, error) { return answers("", name) }}
}

// repoField binds repo.NAME to the first repository.
func (s scope) repoField(name string) expr.Binding {
	value, ok := s.plan.Repo.field(name)
	if !ok {
		s.tier.LacksTest = true
		value = cty.UnknownVal(cty.String)
	}
	return expr.Binding{Value: value}
}

// unresolved stands for a reference whose error is reported elsewhere.
var unresolved = expr.Binding{Value: cty.DynamicVal}

// stepAnswers binds step.NAME to an object of the step's typed artifacts.
// Linking has already made the reference an edge, or reported why it cannot be.
func (s scope) stepAnswers(name string) expr.Binding {
	if s.vertex == nil {
		return unresolved
	}
	source := s.vertex.flow.byID["step."+name]
	if source == nil || !s.vertex.flow.sees(source) || source.broken || source.contract.incomplete {
		return unresolved
	}
	types := map[string]cty.Type{}
	for _, artifact := range source.Produces {
		if artifact.Typed() {
			types[artifact.Name] = artifact.Type.WithoutOptionalAttributesDeep()
		}
	}
	id := source.ID
	return expr.Binding{
		Value: cty.UnknownVal(cty.Object(types)),
		Later: func(answers expr.Answers) (cty.Value, error) {
			values := map[string]cty.Value{}
			for artifact := range types {
				value, err := answers(id, artifact)
				if err != nil {
					return cty.NilVal, err
				}
				values[artifact] = value
			}
			return cty.ObjectVal(values), nil
		},
	}
}

// artifactValue binds artifact.NAME to the value from its nearest producer.
func (s scope) artifactValue(name string, at hcl.Range) (expr.Binding, *hcl.Diagnostic) {
	if s.declaredBlock("artifact", name, at) == nil {
		return unresolved, nil
	}
	artifact, producer := s.artifacts[name], ""
	if !artifact.Typed() {
		return expr.Binding{}, lang.Errorf(at, "Artifact has no value", "artifact.%s has no type, so an expression cannot read it. Give it a type.", name)
	}
	if name != TaskArtifact && s.vertex != nil {
		source := s.producerFor(reference{name, at})
		if source == nil {
			return unresolved, nil
		}
		producer = source.ID
	}
	return expr.Binding{
		Value: cty.UnknownVal(artifact.Type.WithoutOptionalAttributesDeep()),
		Later: func(answers expr.Answers) (cty.Value, error) { return answers(producer, name) },
		From:  producer,
	}, nil
}

// sourceAt returns as much of a range as the file has.
func (s scope) sourceAt(file string, start, end int) string {
	text := s.policy.Sources.Files[file]
	end = min(end, len(text))
	return text[max(0, min(start, end)):end]
}
