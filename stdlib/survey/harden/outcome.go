package harden

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/secret"
	"github.com/conductor/conductor/stdlib/survey"
)

// gap is something that was not checked, and what would let it be.
type gap struct{ reason, remedy string }

func (g gap) Error() string { return g.reason }

// outcome gathers the parts of a domain, so that one which fails hides no other's findings.
type outcome struct {
	applies           bool
	findings          []runtime.Finding
	reasons, remedies []string
}

func (o *outcome) add(findings []runtime.Finding, err error) {
	o.applies, o.findings = true, append(o.findings, findings...)
	if err == nil {
		return
	}
	remedy := "mend what the reason names, and try again"
	if missing, ok := errors.AsType[*survey.MissingError](err); ok {
		remedy = missing.Tool.Remedy()
	} else if gap, ok := errors.AsType[gap](err); ok {
		remedy = gap.remedy
	}
	// A scanner that fails may quote the code.
	if reason := (*secret.Redactor)(nil).String(err.Error()); !slices.Contains(o.reasons, reason) {
		o.reasons = append(o.reasons, reason)
	}
	if !slices.Contains(o.remedies, remedy) {
		o.remedies = append(o.remedies, remedy)
	}
}

// result leaves it to survey.Examine to fail a domain for its findings.
func (o *outcome) result(whyNotApplicable string) survey.Result {
	result := survey.Result{Status: survey.Pass, Findings: o.findings, Reason: strings.Join(o.reasons, "; "), Remedy: strings.Join(o.remedies, "; ")}
	switch {
	case !o.applies:
		result.Status, result.Reason = survey.NotApplicable, whyNotApplicable
	case len(o.reasons) > 0:
		result.Status = survey.NotChecked
	}
	return result
}

// firstFew names the first few of a list.
func firstFew(names []string) string {
	const most = 3
	if names = slices.Compact(slices.Sorted(slices.Values(names))); len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}
