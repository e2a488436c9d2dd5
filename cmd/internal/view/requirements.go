package view

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/report"
)

// requirements fits 80 columns. Those of earlier runs are listed while they are few.
func (p *Printer) requirements(run *report.Status, all bool) {
	const few, specWidth, testWidth, descriptionWidth = 20, 20, 25, 68
	listed := run.Requirements
	if len(listed) == 0 {
		return
	} else if !all || len(listed) > few {
		listed = slices.DeleteFunc(slices.Clone(listed), runtime.Requirement.Settled)
	}
	p.line()
	hidden := len(run.Requirements) - len(listed)
	p.line(bold(fmt.Sprintf("Requirements: %d of %d complete", run.BRDProgress.Complete, run.BRDProgress.Total)),
		faint(when(hidden > 0, fmt.Sprintf(" (%d from earlier runs not shown)", hidden))))
	idWidth := 0
	for _, r := range listed {
		idWidth = max(idWidth, len(r.ID))
	}
	row := func(id, status span, spec, commit, test string) {
		id.text, status.text = fmt.Sprintf("  %-*s  ", idWidth, id.text), fmt.Sprintf("%-11s  ", status.text)
		p.line(id, status, plain(fmt.Sprintf("%-*s  %-7.7s  %s", specWidth, spec, commit, test)))
	}
	if len(listed) > 0 {
		row(faint("Id"), faint("Status"), "Spec", "Commit", "Test")
	}
	for _, r := range listed {
		spec, commit, test := "–", "–", "–"
		if r.Spec != "" {
			spec = excerpt(strings.TrimSuffix(path.Base(r.Spec), ".md"), specWidth)
		}
		if len(r.Commits) > 0 {
			commit = r.Commits[0]
		}
		if len(r.Tests) > 0 {
			more := when(len(r.Tests) > 1, fmt.Sprintf(" +%d", len(r.Tests)-1))
			test = excerpt(ownName(r.Tests[0]), testWidth-len(more)-(idWidth-len("REQ-001"))) + more
		}
		row(plain(r.ID), requirementSpan(r.Status), spec, commit, test)
		p.line(plain(strings.Repeat(" ", idWidth+4)), faint(excerpt(r.Description, descriptionWidth-(idWidth-len("REQ-001")))))
	}
}

// ownName takes the file, the groups or the Go package off a test's full name.
func ownName(test string) string {
	for _, separator := range []string{" > ", "::"} {
		if at := strings.LastIndex(test, separator); at >= 0 {
			return test[at+len(separator):]
		}
	}
	if _, name, found := strings.Cut(test, ".Test"); found {
		return "Test" + name
	}
	return test
}

func requirementSpan(status runtime.RequirementStatus) span {
	switch status {
	case runtime.Complete:
		return green(string(status))
	case runtime.Pending, runtime.Withdrawn:
		return faint(string(status))
	}
	return cyan(string(status))
}
