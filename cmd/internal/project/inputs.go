package project

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/conductor/conductor/compiler"
	"github.com/conductor/conductor/lang"
	"github.com/conductor/conductor/stdlib"
)

// withEnvironment puts the environment's values beneath the inputs.
func withEnvironment(inputs []lang.Input) (all []lang.Input) {
	for _, entry := range os.Environ() {
		key, text, _ := strings.Cut(entry, "=")
		if name, ok := strings.CutPrefix(key, lang.EnvPrefix); ok {
			all = append(all, lang.Input{Name: name, Text: text, From: key, Optional: true})
		}
	}
	return append(all, inputs...)
}

// VarFlag reads the NAME=VALUE of --var.
func VarFlag(assignment string) (lang.Input, error) {
	name, text, ok := strings.Cut(assignment, "=")
	if name = strings.TrimSpace(name); !ok || name == "" {
		return lang.Input{}, errors.New("--var takes NAME=VALUE, with no space around the equals sign") // what was given may be a secret
	}
	return lang.Input{Name: name, Text: text, From: "--var"}, nil
}

// ReadVarFile reads the file of --var-file, whose path starts at the current folder.
func ReadVarFile(path string) ([]lang.Input, error) {
	data, err := readBounded(nil, path)
	if err != nil {
		return nil, fmt.Errorf("read the variable file: %w", err)
	}
	if len(data) > lang.MaxFileSize {
		return nil, fmt.Errorf("the variable file %s is over the limit of %d MiB", path, lang.MaxFileSize>>20)
	}
	text, err := lang.DecodeText(data)
	if err != nil {
		return nil, fmt.Errorf("cannot read the variable file %s: %w", path, err)
	}
	inputs, diags := lang.ParseVarFile(path, text)
	if diags.HasErrors() {
		return nil, &InvalidError{Diagnostics: diags, Sources: &lang.Sources{}}
	}
	return inputs, nil
}

// Secrets returns the values of a pinned plan's sensitive variables, from the inputs and
// the environment. It refuses a value that is missing or invalid, and an input that would
// change a pinned value.
func Secrets(plan *compiler.Plan, dir string, inputs []lang.Input) (map[string]string, error) {
	if len(plan.Sensitive)+len(inputs) == 0 {
		return nil, nil
	}
	layers := plan.Sources.Layers
	layers.Inputs = slices.DeleteFunc(withEnvironment(nil), func(input lang.Input) bool {
		return !slices.ContainsFunc(plan.Sensitive, func(v compiler.SensitiveVariable) bool { return v.Name == input.Name })
	})
	layers.Inputs = slices.Concat(layers.Inputs, plan.Sources.PinnedInputs(), inputs)
	policy, diags := layers.Load(plan.Sources.Roots, plan.Sources)
	now, diags := compiler.Compile(policy, diags, stdlib.Catalog())
	if diags.HasErrors() {
		return nil, &InvalidError{Diagnostics: diags, Sources: policy.Sources, Dir: dir}
	}
	if changed := now.VariablesUnlike(plan); len(changed) > 0 {
		return nil, fmt.Errorf("the run has pinned another value of var.%s; to change it, pass the new one to: conductor resume --adopt-policy", strings.Join(changed, ", var."))
	}
	values := map[string]string{}
	var missing []error
	for _, variable := range plan.Sensitive {
		if given, ok := policy.Given[variable.Name]; ok {
			values[variable.Name] = given.Value.AsString()
		} else if variable.Optional {
			values[variable.Name] = ""
		} else {
			missing = append(missing, fmt.Errorf("var.%[1]s is sensitive, so it is never stored, and each command that drives a run needs it: set %[2]s%[1]s, or pass --var-file or --var",
				variable.Name, lang.EnvPrefix))
		}
	}
	return values, errors.Join(missing...)
}
