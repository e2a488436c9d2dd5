package check

import (
	"fmt"
	"strings"

	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/stdlib/check/internal/results"
)

// mostAlike bounds a list of like things, such as the failures of one run.
const mostAlike = 10

func finding(severity runtime.Severity, format string, args ...any) runtime.Finding {
	return runtime.Finding{Severity: severity, Type: runtime.CheckFinding, Message: fmt.Sprintf(format, args...)}
}

func findingAt(severity runtime.Severity, path string, line int, format string, args ...any) runtime.Finding {
	f := finding(severity, format, args...)
	f.Path, f.Line = path, line
	return f
}

// testFinding is placed at a test, and ends with its output.
func testFinding(severity runtime.Severity, test results.Test, format string, args ...any) runtime.Finding {
	return withOutput(findingAt(severity, test.File, test.Line, format, args...), test.Output)
}

func withOutput(f runtime.Finding, output string) runtime.Finding {
	if output != "" {
		f.Message += "\n" + output
	}
	return f
}

// firstFew keeps a broken suite from flooding the fixer's prompt.
func firstFew(findings []runtime.Finding, what string) []runtime.Finding {
	if len(findings) <= mostAlike {
		return findings
	}
	return append(findings[:mostAlike], finding(findings[mostAlike].Severity, "%d more %s.", len(findings)-mostAlike, what))
}

func listFew(names []string) string {
	if len(names) > mostAlike {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:mostAlike], ", "), len(names)-mostAlike)
	}
	return strings.Join(names, ", ")
}

// passingTests returns what a criterion's name for a test means on the head, or
// else why that is not a test that passed.
func passingTests(head *outcome, id, name string) ([]results.Test, []runtime.Finding) {
	tests, rivals := head.Find(name)
	if len(rivals) > 0 {
		return nil, []runtime.Finding{finding(runtime.High, "%s names %q, which fits more than one test: %s. Name one of them in full.", id, name, listFew(rivals))}
	}
	if len(tests) == 0 {
		f := finding(runtime.High, "%s names %q, but no test of that name ran.", id, name)
		if nearest := head.Nearest(name); nearest != "" {
			f.Message += fmt.Sprintf(" The nearest that did is %q.", nearest)
		}
		return nil, []runtime.Finding{f}
	}
	for _, test := range tests {
		test.Output = "" // it is reported with the run's failures
		switch {
		case test.Outcome == results.Skipped:
			return nil, []runtime.Finding{testFinding(runtime.High, test, "%s names %s, which was skipped.", id, test.ID())}
		case test.Outcome != results.Passed:
			return nil, []runtime.Finding{testFinding(runtime.High, test, "%s names %s, which does not pass.", id, test.ID())}
		}
	}
	return tests, nil
}

// failures reports all that is wrong with a run that should be green.
func (o *outcome) failures() (findings []runtime.Finding) {
	for _, fault := range o.Faults {
		f := withOutput(finding(runtime.High, "%s fails outside any test:", fault.Where()), fault.Output)
		if f.Path = fault.File; fault.Package != "" {
			if places := o.compileErrors(fault); len(places) > 0 {
				f.Path, f.Line = places[0].file, places[0].line
			}
		}
		findings = append(findings, f)
	}
	failed := o.Where(results.Outcome.Fails)
	for _, test := range results.Innermost(failed) {
		findings = append(findings, testFinding(runtime.High, withPanic(test, failed), "%s fails:", test.ID()))
	}
	switch {
	case len(findings) > 0:
	case o.exit != 0:
		findings = append(findings, withOutput(finding(runtime.High, "The test command exits with status %d, though it reports no failing test:", o.exit), o.output))
	case len(o.Passed()) == 0:
		findings = append(findings, withOutput(finding(runtime.High, "No test ran. If the project has tests, set `test_report` to a command that reports them."), o.output))
	}
	return firstFew(findings, "failures")
}

// withPanic gives a subtest the stack that Go prints under its outermost parent.
func withPanic(test results.Test, failed []results.Test) results.Test {
	for _, other := range failed {
		if other.Halted && !test.Halted && other.Package == test.Package && other.Titles[0] == test.Titles[0] {
			test.Output += "\n" + other.Output
		}
	}
	return test
}
