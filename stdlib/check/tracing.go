package check

import (
	"github.com/conductor/conductor/compiler"
	"github.com/conductor/conductor/lang"
	"github.com/conductor/conductor/runtime"
)

// tracingKinds returns the step and the checks that trace requirements to code and tests.
func tracingKinds() []runtime.CheckKind {
	dir := lang.AttrSchema{Name: "dir", Type: lang.String, Required: true, Doc: "The folder of BRD.md, BRD-tracker.json and specs/, from the repository's root."}
	testFiles := lang.AttrSchema{Name: "test_files", Type: lang.Globs, Doc: "The files that are tests or their fixtures. The default covers the usual layouts."}
	except := lang.AttrSchema{Name: "except", Type: lang.Globs, Doc: "More files in which placeholders are allowed."}
	return []runtime.CheckKind{
		{Run: trackRequirements, Regenerates: true, Schema: compiler.CheckSchema{
			Kind: "track_requirements", Step: true, Output: queueType(),
			Doc: "Rewrites the tracker from the BRD, the specs and the evidence, and gives the specs to build, in order.",
			Settings: []lang.AttrSchema{
				dir,
				{Name: "spec", Type: lang.String, RunTime: true, Doc: "In a fan-out, the path of the spec that the item builds. Its requirements get the item's commits."},
				{Name: "run_tests", Type: lang.Bool, Doc: "Whether to run the tests and look for placeholders. Without that, no requirement gets beyond implemented."},
				testFiles, except,
			},
		}},
		{Run: ofDossier((*dossier).brdSound), Schema: compiler.CheckSchema{
			Kind:     "brd_sound",
			Doc:      "Reads the BRD. Every requirement needs an id of its own, a description and acceptance criteria, and none of the base's may be lost or renumbered.",
			Settings: []lang.AttrSchema{dir},
		}},
		{Run: ofDossier((*dossier).brdTracked), Schema: compiler.CheckSchema{
			Kind:     "brd_tracked",
			Doc:      "The tracker must have the BRD's requirements, in its words, and no others.",
			Settings: []lang.AttrSchema{dir},
		}},
		{Run: ofDossier((*dossier).specsCover), Schema: compiler.CheckSchema{
			Kind: "specs_cover",
			Doc:  "Every open requirement needs a spec, and no spec may fill more than half of its reader's context window.",
			Settings: []lang.AttrSchema{
				dir,
				{Name: "reader", Type: lang.String, Required: true, Doc: "The name of the agent that builds the specs."},
			},
		}},
		{Run: ofDossier((*dossier).requirementsProven), Needs: needsResults, NeedsOnlyRepo: true, Schema: compiler.CheckSchema{
			Kind:     "requirements_proven",
			Doc:      "Runs the tests on the head. Every requirement that is not withdrawn needs named tests that pass, and no placeholder.",
			Settings: []lang.AttrSchema{dir, testFiles, except},
		}},
		{Run: noPlaceholders, Schema: compiler.CheckSchema{
			Kind:     "no_placeholders",
			Doc:      "Reads the changed source files, and runs nothing. The change must add no stub.",
			Settings: []lang.AttrSchema{testFiles, except},
		}},
	}
}
