// Package check holds the built-in checks: proofs about a change that the engine
// gets by running the project's tests itself, with no model.
package check

import (
	"github.com/zclconf/go-cty/cty"

	"github.com/conductor/conductor/compiler"
	"github.com/conductor/conductor/lang"
	"github.com/conductor/conductor/runtime"
)

// Kinds returns every built-in check.
func Kinds() []runtime.CheckKind {
	tests := lang.AttrSchema{
		Name: "tests", Required: true, RunTime: true,
		Type: lang.Type{Name: "a map of lists of strings", Value: cty.Map(cty.List(cty.String))},
		Doc:  "The names of the tests for each criterion, by its id.",
	}
	return append([]runtime.CheckKind{
		{Run: criteriaTested, Needs: needsResults, NeedsOnlyRepo: true, Schema: compiler.CheckSchema{
			Kind: "criteria_tested",
			Doc:  "Runs the tests on the head. Every criterion needs a named test, and every named test must be seen to pass.",
			Settings: []lang.AttrSchema{
				{Name: "criteria", Type: lang.StringMap, Required: true, RunTime: true, Doc: "The text of each criterion, by its id."},
				tests,
			},
		}},
		{Run: failsOnBase, Needs: needsResults, NeedsOnlyRepo: true, Schema: compiler.CheckSchema{
			Kind: "fails_on_base",
			Doc:  "Lays the head's test files over the base and runs the tests. Every criterion needs a named test that fails there.",
			Settings: []lang.AttrSchema{
				tests,
				{Name: "except", Type: lang.Strings, RunTime: true, Doc: "The ids of criteria about behaviour that must not change, whose tests may pass on the base."},
				{Name: "test_files", Type: lang.Globs, RunTime: true, Doc: "The files that are tests or their fixtures. The default covers the usual layouts."},
			},
		}},
		{Run: structuralCommits, Schema: compiler.CheckSchema{
			Kind: "structural_commits",
			Doc:  "Runs the tests before and after each structural commit, which must not break or drop a test that passed.",
			Settings: []lang.AttrSchema{
				{Name: "pattern", Type: lang.String, RunTime: true, Doc: "A regular expression for the subject of a structural commit, in any case. The default is a first word of refactor, tidy or structural."},
			},
		}},
		{Run: allAssigned, Schema: compiler.CheckSchema{
			Kind: "all_assigned",
			Doc:  "Compares two sets of ids, and runs nothing. Every wanted id must be given, and no other.",
			Settings: []lang.AttrSchema{
				{Name: "wanted", Type: lang.StringMap, Required: true, RunTime: true, Doc: "The text of each thing to be assigned, by its id."},
				{Name: "given", Type: lang.Strings, Required: true, RunTime: true, Doc: "The ids that were assigned."},
			},
		}},
	}, tracingKinds()...)
}
