package check

import (
	"context"
	"slices"

	"github.com/conductor/conductor/compiler/glob"
	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/stdlib/check/internal/results"
)

func failsOnBase(ctx context.Context, request runtime.CheckRequest) (runtime.CheckReport, error) {
	named := mapOf(request.Settings.GetAttr("tests"), listOf)
	except := listOf(request.Settings.GetAttr("except"))
	testFiles, err := testFilesOf(request.Settings.GetAttr("test_files"))
	if err != nil {
		return runtime.CheckReport{}, err
	}
	ids := slices.DeleteFunc(sortedIDs(named), func(id string) bool { return slices.Contains(except, id) })
	var findings []runtime.Finding
	switch {
	case len(ids) > 0:
		findings, err = compareWithBase(ctx, request, ids, named, testFiles)
	case len(named) == 0:
		findings = append(findings, finding(runtime.High, "No test is named, so none can fail on the base."))
	default:
		findings = append(findings, finding(runtime.Medium, "Every criterion is excepted (%s), so no test shows that the change does anything new.", listFew(sortedIDs(named))))
	}
	return runtime.CheckReport{Findings: findings}, err
}

func compareWithBase(ctx context.Context, request runtime.CheckRequest, ids []string, named map[string][]string, testFiles *glob.Set) (findings []runtime.Finding, err error) {
	s, err := openSuite(ctx, request)
	if err != nil {
		return nil, err
	}
	defer s.close()
	// Only the head can say which test a name means, and which file holds it.
	head, err := s.run(ctx)
	if err != nil {
		return nil, err
	}
	claimed := map[string][][]results.Test{}
	var all []results.Test
	for _, id := range ids {
		if len(named[id]) == 0 {
			findings = append(findings, finding(runtime.High, "%s has no test.", id))
		}
		for _, name := range named[id] {
			cases, whyNot := passingTests(head, id, name)
			if findings = append(findings, whyNot...); len(cases) > 0 {
				claimed[id], all = append(claimed[id], cases), append(all, cases...)
			}
		}
	}
	if len(findings) > 0 {
		findings = append(findings, head.failures()...)
	}
	if len(all) == 0 {
		return findings, nil
	}

	leftOut, err := s.layTestsOverBase(ctx, request, testFiles)
	if err != nil {
		return nil, err
	}
	base, err := s.runIsolated(ctx, func(o *outcome) bool {
		return !slices.ContainsFunc(all, func(test results.Test) bool {
			fate := o.Fate(test).Outcome
			return fate == results.Missing || fate == results.Unloaded
		})
	})
	if err != nil {
		return nil, err
	}
	for _, id := range ids {
		findings = append(findings, judgeOnBase(base, id, claimed[id], leftOut)...)
	}
	return findings, nil
}

// layTestsOverBase gives the base the head's test files, and returns the changed
// files that it left out.
func (s *suite) layTestsOverBase(ctx context.Context, request runtime.CheckRequest, testFiles *glob.Set) (leftOut []string, err error) {
	changed, err := changedPaths(ctx, s.bench, request.Base, request.Head, "AMT")
	if err != nil {
		return nil, err
	}
	deleted, err := changedPaths(ctx, s.bench, request.Base, request.Head, "D")
	if err != nil {
		return nil, err
	}
	if err := s.checkOut(ctx, request.Base, matching(changed, testFiles)...); err != nil {
		return nil, err
	}
	// A test file that was renamed would clash with itself, and so seem to fail.
	err = s.remove(matching(deleted, testFiles))
	return slices.DeleteFunc(changed, testFiles.Match), err
}

func matching(paths []string, set *glob.Set) []string {
	return slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return !set.Match(path) })
}

// judgeOnBase takes the cases of each test that is named for a criterion. Once one
// test has failed, what is wrong with the others is only worth a note.
func judgeOnBase(base *outcome, id string, named [][]results.Test, leftOut []string) (findings []runtime.Finding) {
	proved := false
	for _, cases := range named {
		test, fate := cases[0], base.Fate(cases[0])
		for _, other := range cases {
			if otherFate := base.Fate(other); otherFate.Outcome.Fails() {
				test, fate = other, otherFate
			}
		}
		note := func(severity runtime.Severity, format string) {
			findings = append(findings, testFinding(severity, test, "%s: %s "+format, id, test.ID()))
		}
		switch {
		case slices.Contains(leftOut, test.File):
			note(runtime.High, "is in a file that `test_files` does not match, so it could not be tried on the base. Move it to a test file.")
		case fate.Outcome == results.Passed:
			note(runtime.High, "passes on the base, so it does not test the change. Make it assert the new behaviour.")
		case fate.Outcome == results.Skipped:
			note(runtime.High, "is skipped on the base, which proves nothing.")
		case fate.Outcome == results.Missing:
			test.Output = base.output
			note(runtime.High, "did not run on the base, which proves nothing.")
		case fate.Outcome == results.Unloaded:
			proved = true
			note(runtime.Low, "fails on the base only in that its file or package does not load there.")
		default:
			proved = true
		}
	}
	if proved {
		for i := range findings {
			findings[i].Severity = runtime.Low
		}
	}
	return findings
}
