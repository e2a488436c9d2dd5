package check

import (
	"context"
	"maps"
	"slices"

	"github.com/conductor/conductor/runtime"
)

func criteriaTested(ctx context.Context, request runtime.CheckRequest) (report runtime.CheckReport, err error) {
	criteria := mapOf(request.Settings.GetAttr("criteria"), textOf)
	named := mapOf(request.Settings.GetAttr("tests"), listOf)
	if len(criteria) == 0 {
		report.Findings = append(report.Findings, finding(runtime.High, "There are no criteria, so no test can prove the change."))
		return report, nil
	}
	head, err := runSuite(ctx, request)
	if err != nil {
		return report, err
	}

	report.Findings = head.failures()
	for _, id := range sortedIDs(criteria) {
		passed, problems := provenTests(head, id, criteria[id], named[id])
		if report.Findings = append(report.Findings, problems...); len(problems) == 0 {
			report.Proofs = append(report.Proofs, runtime.Proof{ID: id, Criterion: criteria[id], Tests: passed})
		}
	}
	for _, id := range sortedIDs(named) {
		if _, known := criteria[id]; !known {
			report.Findings = append(report.Findings, finding(runtime.High, "Tests are named for %q, which is not a criterion. The criteria are %s.", id, listFew(sortedIDs(criteria))))
		}
	}
	return report, nil
}

// provenTests returns the ids of the named tests if there are some and all passed,
// or else why not.
func provenTests(head *outcome, id, criterion string, names []string) (passed []string, problems []runtime.Finding) {
	if len(names) == 0 {
		return nil, []runtime.Finding{finding(runtime.High, "%s has no test: %s", id, criterion)}
	}
	for _, name := range names {
		tests, whyNot := passingTests(head, id, name)
		problems = append(problems, whyNot...)
		for _, test := range tests {
			if !slices.Contains(passed, test.ID()) {
				passed = append(passed, test.ID())
			}
		}
	}
	if len(problems) > 0 {
		return nil, problems
	}
	return passed, nil
}

// sortedIDs puts AC2 before AC10.
func sortedIDs[T any](byID map[string]T) []string {
	ids := slices.Sorted(maps.Keys(byID))
	slices.SortStableFunc(ids, func(a, b string) int { return len(a) - len(b) })
	return ids
}
