package harden

import (
	"context"

	"github.com/zclconf/go-cty/cty"

	"github.com/conductor/conductor/compiler"
	"github.com/conductor/conductor/lang"
	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/git"
	"github.com/conductor/conductor/stdlib/survey"
)

// Kinds returns the hardener as a gate's check, and as a step.
func Kinds() []runtime.CheckKind {
	check := survey.Kind("harden", "Runs the scanners of `conductor harden` on the files that changed. What the base has too does not block.", Scope(nil).Domains())
	check.Schema.Settings = append(check.Schema.Settings,
		lang.AttrSchema{Name: "allow_unchecked", Type: lang.Bool, Doc: "Records what a missing tool or database left unchecked, and goes on."},
		lang.AttrSchema{Name: "specs", Type: lang.String, Doc: "The folder of a `harden_fix` step's specs, so that findings can name them."})
	needs := check.Needs
	check.Run, check.Needs = gate, func(ctx context.Context, request runtime.NeedsRequest) ([]runtime.Need, error) {
		all, err := needs(ctx, request)
		for i := range all {
			all[i].Waived = allowsUnchecked(request.Settings)
		}
		return all, err
	}
	return []runtime.CheckKind{check, {Run: step, Schema: compiler.CheckSchema{
		Kind: "harden_fix", Step: true,
		Doc:      "Writes a TODO spec for each new finding of `harden` that blocks, and removes it once that is gone. With none left, it makes the fixes that preserve behaviour, if the tests pass with them.",
		Settings: []lang.AttrSchema{{Name: "specs", Type: lang.String, Required: true, Doc: "The folder for the specs."}},
	}}}
}

func allowsUnchecked(settings cty.Value) bool {
	return settings.GetAttr("allow_unchecked").RawEquals(cty.True)
}

// Changed is the scope of a run's work. It has both names of a file that was renamed.
func Changed(ctx context.Context, request runtime.CheckRequest) (Scope, error) {
	listing, err := request.Bench.Git(ctx, "diff-tree", "-r", "-z", "--name-only", "--no-renames", request.Base, request.Head)
	changed := map[string]bool{}
	for _, file := range git.Fields(listing) {
		changed[file] = true
	}
	return func(file string) bool { return changed[file] }, err
}

func gate(ctx context.Context, request runtime.CheckRequest) (report runtime.CheckReport, err error) {
	scope, err := Changed(ctx, request)
	if err != nil {
		return report, err
	}
	domains, err := survey.Chosen(scope.Domains(), request.Settings)
	if err != nil {
		return report, err
	}
	lenient, specs := allowsUnchecked(request.Settings), request.Settings.GetAttr("specs")
	request.Advisory = request.Advisory || lenient
	report, err = survey.Gate(ctx, request, "harden", domains)
	for i := range report.Findings {
		switch finding := &report.Findings[i]; {
		case finding.Type == string(survey.NotChecked) && lenient:
			finding.Severity = runtime.Medium
		case finding.Fails() && !specs.IsNull() && scope(specName(specs.AsString(), *finding)):
			finding.Message += "\nIts spec is " + specName(specs.AsString(), *finding) + "."
		}
	}
	return report, err
}
