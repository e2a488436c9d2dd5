// Package configuration finds environment variables that a person could not know to
// set, and secrets that are written into the project.
package configuration

import (
	"context"
	"fmt"
	"maps"
	"strings"

	"github.com/conductor/conductor/stdlib/survey"
	"github.com/conductor/conductor/stdlib/survey/internal/source"
	"github.com/conductor/conductor/stdlib/survey/secrets"
)

// Domain is `configuration`.
var Domain = survey.Domain{Name: "configuration", OtherNeeds: source.CoverageNeeds("configuration"), Check: check}

func check(ctx context.Context, project *survey.Project) survey.Result {
	return source.Survey(ctx, project, func(tree *source.Tree, report *source.Report) {
		if report.CoverCode(tree) {
			checkVariables(tree, report)
		} else if report.Status == survey.NotApplicable {
			report.Result = survey.Result{Status: survey.Pass} // any file may hold a secret
		}
		found, err := secrets.Find(ctx, source.Decoded{Tree: tree}, project.Files)
		report.Findings = append(report.Findings, found...)
		if err != nil {
			report.Unchecked("the search for secrets stopped: "+err.Error(), "make the file readable, or have git ignore it")
		}
	})
}

func checkVariables(tree *source.Tree, report *source.Report) {
	needed := readWithoutDefault(tree)
	guarded := source.Set{}
	for _, file := range tree.Files {
		if len(needed) == 0 {
			return
		}
		if file.Role >= source.Test {
			continue // what only a test sets is still missing when the product starts
		}
		for _, name := range declarations(file, needed) {
			delete(needed, name)
		}
		if file.Role == source.Product {
			maps.Copy(guarded, optionalIn(file))
		}
	}
	for _, file := range tree.Files {
		reported := optionalIn(file)
		for _, variable := range file.Variables {
			if name := variable.Name; needed[name] && variable.Use <= source.Required && !reported[name] && file.Role < source.Test {
				reported[name] = true
				certain := !guarded[name] && variable.Use == source.Required
				report.Add(file, variable.Offset, certain, "undeclared_variable",
					fmt.Sprintf("environment variable %s has no default, and is neither declared nor documented; add it to .env.example or the README", name))
			}
		}
	}
}

func readWithoutDefault(tree *source.Tree) source.Set {
	names, platform := source.Set{}, source.SetOf(platformVariables)
	for _, file := range tree.Files {
		for _, variable := range file.Variables {
			if variable.Use <= source.Required && file.Role < source.Test && !platform[strings.ToUpper(variable.Name)] && !isFromPlatform(variable.Name) {
				names[variable.Name] = true
			}
		}
	}
	return names
}

// optionalIn returns the names that a file somewhere does without.
func optionalIn(file *source.File) source.Set {
	names := source.Set{}
	for _, variable := range file.Variables {
		if variable.Use == source.Optional {
			names[variable.Name] = true
		}
	}
	return names
}

// declarations returns those of the names that a file sets or tells of.
func declarations(file *source.File, names source.Set) (found []string) {
	reads := map[int]bool{} // all of Rust is taken for prose
	for _, variable := range file.Variables {
		reads[variable.Offset] = file.Language == source.Rust
	}
	for offset, word := range file.Prose() {
		if word = strings.TrimPrefix(word, "$"); names[word] && !reads[offset] {
			found = append(found, word)
		}
	}
	if !file.IsCode() {
		return found
	}
	read := source.Set{}
	for _, variable := range file.Variables {
		if read[variable.Name] = true; variable.Use == source.Assigned {
			found = append(found, variable.Name)
		}
	}
	// Other code declares a name as a key or in a string: in a schema, a type or a deployment.
	for offset, word := range file.Words() {
		if names[word] && !read[word] {
			after := strings.TrimLeft(file.Text[offset+len(word):], "?")
			if after != "" && strings.IndexByte(":=\"'", after[0]) >= 0 {
				found = append(found, word)
			}
		}
	}
	return found
}
