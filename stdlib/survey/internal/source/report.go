package source

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"

	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/stdlib/survey"
)

// Report gathers what a domain finds.
type Report struct {
	survey.Result
	seen map[runtime.Finding]bool
}

// Survey has check examine the project's tree, and gives its report a status.
func Survey(ctx context.Context, project *survey.Project, check func(*Tree, *Report)) survey.Result {
	tree, err := Of(ctx, project)
	if err != nil {
		return survey.Result{Status: survey.NotChecked, Reason: err.Error(), Remedy: "run it again"}
	}
	report := Report{Result: survey.Result{Status: survey.Pass}, seen: map[runtime.Finding]bool{}}
	check(tree, &report)
	for _, file := range tree.Files {
		if file.Err != nil && file.Role != Foreign && file.Language != Other {
			report.Unchecked(fmt.Sprintf("%s could not be read: %v", file.Path, file.Err), "make the file readable, or have git ignore it")
			break
		}
	}
	slices.SortStableFunc(report.Findings, func(a, b runtime.Finding) int {
		return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.Line, b.Line))
	})
	// What was not checked stays visible, or findings that turn out to be old would hide it.
	if report.Status == survey.Pass && slices.ContainsFunc(report.Findings, runtime.Finding.Fails) {
		report.Status = survey.Fail
	}
	return report.Result
}

// Add records a finding. One that is certain blocks, unless it is in a test, or in an
// example or script, which may count on things that the project does not hold.
func (r *Report) Add(file *File, offset int, certain bool, kind, message string) {
	finding := runtime.Finding{Severity: runtime.Medium, Type: kind, Path: file.Path, Line: file.Line(offset), Message: message}
	switch exempt := file.Role == Test || file.Role == Support && file.Language != Markdown; {
	case file.Role == Foreign, file.Role == Test && !certain:
		return
	case certain && !exempt:
		finding.Severity = runtime.High
	case !certain && exempt:
		finding.Severity = runtime.Low
	}
	if !r.seen[finding] {
		r.seen[finding] = true
		r.Findings = append(r.Findings, finding)
	}
}

// Unchecked records that something which the domain covers could not be examined.
func (r *Report) Unchecked(reason, remedy string) {
	r.Status, r.Reason, r.Remedy = survey.NotChecked, reason, remedy
}

// Inapplicable records that the project has nothing for the domain to examine.
func (r *Report) Inapplicable(reason string) { r.Status, r.Reason = survey.NotApplicable, reason }

// CoverCode reports whether the tree has code that is parsed. It records how much is
// in other languages: if that is most of the product, the domain is not checked.
func (r *Report) CoverCode(tree *Tree) (found bool) {
	parsed, others, example := 0, 0, ""
	for _, file := range tree.Files {
		covered := file.IsCode() || file.Language == Rust && tree.Has(CargoManifest)
		found = found || covered && file.Role != Foreign
		switch {
		case file.Role != Product:
		case covered:
			parsed++
		case file.Language.IsUnparsed():
			others++
			example = cmp.Or(example, path.Ext(file.Path))
		}
	}
	if others > 0 {
		r.Reason = fmt.Sprintf("only Go, JavaScript, TypeScript, Python and a root Cargo.toml's Rust are read, which leaves out %d of %d source files, such as *%s", others, others+parsed, example)
	}
	if others > parsed {
		r.Unchecked(r.Reason, "give this domain a command of its own in the policy")
	} else if !found {
		r.Inapplicable("no Go, JavaScript, TypeScript or Python source")
	}
	return found
}

// CoverageNeeds tells before a run that CoverCode would leave a domain unchecked.
func CoverageNeeds(domain string) func(*survey.Project) []runtime.Need {
	return func(project *survey.Project) []runtime.Need {
		var report Report
		if tree, err := Of(context.Background(), project); err == nil {
			report.CoverCode(tree)
		}
		if report.Status != survey.NotChecked {
			return nil
		}
		return survey.CommandNeeds(domain, `waive = "conductor does not read this project's language"`)
	}
}
