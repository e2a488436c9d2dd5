package compiler

import (
	"fmt"
	"strings"

	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/conductor/conductor/compiler/expr"
	"github.com/conductor/conductor/compiler/glob"
	"github.com/conductor/conductor/lang"
)

// TaskArtifact names the built-in artifact that holds the task's text. In
// expr.Answers it comes from the node "".
const TaskArtifact = "task"

// Artifact is something that one step hands to another.
type Artifact struct {
	Name        string
	Description string
	// Type is cty.NilType unless the artifact is a value in an agent's answer.
	Type cty.Type
	// Paths must each match a file once the artifact is produced.
	Paths []*glob.Set

	defaults *typeexpr.Defaults
}

// Typed reports whether the artifact is a value in an agent's answer.
func (a *Artifact) Typed() bool { return a.Type != cty.NilType }

// IsChange reports whether the artifact is the change to the code itself.
func (a *Artifact) IsChange() bool { return !a.Typed() && len(a.Paths) == 0 }

// Patterns returns the globs of Paths.
func (a *Artifact) Patterns() []string {
	var patterns []string
	for _, path := range a.Paths {
		patterns = append(patterns, path.Patterns()...)
	}
	return patterns
}

// Decode reads a value of the artifact from JSON, and fills in its defaults.
func (a *Artifact) Decode(data []byte) (cty.Value, error) {
	if err := checkJSONShape(data); err != nil {
		return cty.NilVal, fmt.Errorf("artifact.%s: %w", a.Name, err)
	}
	var parsed ctyjson.SimpleJSONValue
	if err := parsed.UnmarshalJSON(data); err != nil {
		return cty.NilVal, fmt.Errorf("artifact.%s: %w", a.Name, err)
	}
	if err := expr.CheckSize(parsed.Value); err != nil {
		return cty.NilVal, fmt.Errorf("artifact.%s: %w", a.Name, err)
	}
	if a.defaults != nil {
		parsed.Value = a.defaults.Apply(parsed.Value)
	}
	value, err := convert.Convert(parsed.Value, a.Type)
	if err != nil {
		return cty.NilVal, fmt.Errorf("artifact.%s: %w", a.Name, err)
	}
	return value, nil
}

// checkJSONShape refuses nesting that would take cty quadratic time, or its whole stack.
func checkJSONShape(data []byte) error {
	depth, inString := 0, false
	for at := 0; at < len(data); at++ {
		switch char := data[at]; {
		case char == '\\':
			at++
		case char == '"':
			inString = !inString
		case inString:
		case char == '[' || char == '{':
			if depth++; depth > lang.MaxNesting {
				return fmt.Errorf("it passes the limit of %d lists and objects open at once", lang.MaxNesting)
			}
		case char == ']' || char == '}':
			depth--
		}
	}
	return nil
}

// valueType returns a type that fits anything after an error.
func (s scope) valueType(attr *lang.Attr) (cty.Type, *typeexpr.Defaults) {
	diags := lang.RequirePlain(attr.Expr) // the library evaluates defaults, with no limit
	if !diags.HasErrors() {
		t, defaults, typeDiags := typeexpr.TypeConstraintWithDefaults(attr.Expr)
		if diags = typeDiags; !diags.HasErrors() {
			return t, defaults
		}
		for _, diag := range diags {
			diag.Detail += " Write a type without quotes: string, number, bool, list(string), map(number) or object({ name = string })."
		}
	}
	s.report(diags...)
	return cty.DynamicPseudoType, nil
}

func (s scope) resolveArtifacts() {
	s.artifacts[TaskArtifact] = &Artifact{Name: TaskArtifact, Type: cty.String}
	for _, block := range s.policy.Root.All("artifact") {
		if block.Name == TaskArtifact {
			s.errorf(block.NameRange, "Duplicate name", "artifact.task is built in, and holds the task's text. Choose another name.")
			continue
		}
		artifact := &Artifact{Name: block.Name, Description: s.str(block.Attr("description"))}
		if attr := block.Attr("type"); attr != nil {
			artifact.Type, artifact.defaults = s.valueType(attr)
		}
		for _, pattern := range s.globs(block.Attr("path")).Patterns() {
			if strings.HasPrefix(pattern, "!") {
				s.errorf(elementRange(block.Attr("path"), pattern), "Invalid glob", "\"path\" lists files that must exist, so it cannot exclude any. Remove this pattern.")
				continue
			}
			path, _ := glob.New([]string{pattern}) // checked as one of the whole set
			artifact.Paths = append(artifact.Paths, path)
		}
		s.artifacts[block.Name] = artifact
	}
}
