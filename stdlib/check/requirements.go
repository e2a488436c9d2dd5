package check

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/conductor/conductor/lang"
	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/stdlib/check/internal/brd"
)

// ofDossier makes a check of one that starts from the dossier.
func ofDossier(check func(*dossier, context.Context) (runtime.CheckReport, error)) func(context.Context, runtime.CheckRequest) (runtime.CheckReport, error) {
	return func(ctx context.Context, request runtime.CheckRequest) (runtime.CheckReport, error) {
		d, err := openDossier(ctx, request)
		if err != nil {
			return runtime.CheckReport{}, err
		}
		return check(d, ctx)
	}
}

func (d *dossier) brdSound(ctx context.Context) (report runtime.CheckReport, err error) {
	note := func(severity runtime.Severity, line int, format string, args ...any) {
		report.Findings = append(report.Findings, findingAt(severity, d.path(brdFile), line, format, args...))
	}
	for _, problem := range d.problems {
		note(runtime.High, problem.Line, "%s", problem.Message)
	}
	text, err := textAt(ctx, d.Bench, d.RunBase, d.path(brdFile))
	if err != nil {
		return report, err
	}
	former, _ := brd.Parse(text)
	byID, byWords := map[string]brd.Requirement{}, map[string]brd.Requirement{}
	for _, r := range d.requirements {
		byID[r.ID], byWords[strings.ToLower(r.Description)] = r, r
	}
	for _, was := range former {
		now, kept := byID[was.ID]
		moved, found := byWords[strings.ToLower(was.Description)]
		switch {
		case found && was.Description != "" && !strings.EqualFold(now.Description, was.Description) && !now.Withdrawn:
			note(runtime.High, moved.Line, "%s was renumbered as %s. An id means one thing for good: put it back, and give new requirements the next free ids.", was.ID, moved.ID)
		case !kept:
			note(runtime.High, 0, "%s was in the BRD before this run, and is gone: %s\nPut it back. If it no longer holds, add \"Status: withdrawn\" and the reason.", was.ID, was.Description)
		case now.Withdrawn && !was.Withdrawn:
			note(runtime.Medium, now.Line, "This run withdraws %s, so it is no longer proven: %s", was.ID, was.Description)
		case !now.Withdrawn && (now.Description != was.Description || !slices.Equal(now.Criteria, was.Criteria)):
			note(runtime.Low, now.Line, "This run changes %s, so it is built and proven again.", was.ID)
		}
	}
	for _, r := range d.requirements {
		if r.Withdrawn && !slices.ContainsFunc(former, func(was brd.Requirement) bool { return was.ID == r.ID }) {
			note(runtime.Medium, r.Line, "%s is new and already withdrawn, so it is not built: %s", r.ID, r.Description)
		}
	}
	switch {
	case slices.ContainsFunc(report.Findings, runtime.Finding.Fails):
	case len(d.requirements) == 0:
		note(runtime.High, 0, "The BRD has no requirement. Start each with a heading such as \"### REQ-001: A user can sign in\", and follow it with \"Acceptance criteria:\" and a list.")
	case !slices.ContainsFunc(d.requirements, d.open):
		note(runtime.High, 0, "No requirement is new, changed or unfinished, so nothing would be built. Add what the task asks for, with the next free ids.")
	}
	return report, nil
}

func (d *dossier) brdTracked(ctx context.Context) (report runtime.CheckReport, _ error) {
	if len(d.requirements) > 0 {
		report.Findings = d.disagreements(nil)
	}
	// Said now, before the design and the code have been paid for.
	if s, err := openSuite(ctx, d.CheckRequest); err != nil {
		report.Findings = append(report.Findings, finding(runtime.Medium, "As the project stands, no requirement could be proven: %v", err))
	} else {
		s.close()
	}
	return report, nil
}

// disagreements compares the tracker with the BRD, and with a trace if there is one.
func (d *dossier) disagreements(all []traced) (findings []runtime.Finding) {
	note := func(format string, args ...any) {
		findings = append(findings, findingAt(runtime.High, d.path(trackerFile), 0, format+" The engine rewrites the tracker after a fix, so this needs no edit.", args...))
	}
	entries, err := d.tracker()
	if err != nil {
		note("The tracker cannot be read: %v.", err)
		return findings
	}
	for i, r := range d.requirements {
		switch entry, found := entries[r.ID]; {
		case !found:
			note("%s is not in the tracker.", r.ID)
		case !entry.States(r) || r.Withdrawn != (entry.Status == runtime.Withdrawn):
			note("The tracker does not say of %s what the BRD says.", r.ID)
		case all != nil && (entry.Status != all[i].Status || entry.Spec() != all[i].Spec() || entry.IsPlaceholder != all[i].IsPlaceholder):
			note("The tracker does not say of %s what the evidence shows.", r.ID)
		}
		delete(entries, r.ID)
	}
	for _, id := range sortedIDs(entries) {
		note("%s is in the tracker and not in the BRD.", id)
	}
	return firstFew(findings, "differences")
}

func (d *dossier) specsCover(context.Context) (report runtime.CheckReport, _ error) {
	reader := textOf(d.Settings.GetAttr("reader"))
	window, known := d.ContextWindows[reader]
	if !known {
		return report, fmt.Errorf("reader is %q, and no agent of that name works in this tier. %s", reader, lang.Suggest(reader, slices.Sorted(maps.Keys(d.ContextWindows))))
	}
	report.Findings = d.unreadable
	note := func(severity runtime.Severity, path, format string, args ...any) {
		report.Findings = append(report.Findings, findingAt(severity, path, 0, format, args...))
	}
	ids := map[string]bool{}
	for _, r := range d.requirements {
		if ids[r.ID] = true; !d.open(r) || len(d.specsOf(r)) > 0 {
			continue
		}
		if old := d.before[r.ID].Spec(); old != "" && d.before[r.ID].Outdated(r) {
			note(runtime.High, old, "%s has changed, and its spec has not. Bring the spec up to date, or write a new one.", r.ID)
		} else {
			note(runtime.High, d.path(specsFolder+"/"+r.ID+".md"), "%s has no spec: %s\nWrite one, or name it in the \"Requirements:\" line of the spec that meets it.", r.ID, r.Description)
		}
	}
	for _, spec := range d.specs {
		if d.fresh[spec.Path] && !slices.ContainsFunc(spec.Covers, func(id string) bool { return ids[id] }) {
			note(runtime.Medium, spec.Path, "This spec names no requirement of the BRD, so it is not dispatched.")
		}
	}
	ordered, circular := d.openSpecs()
	for _, spec := range ordered {
		if spec.Tokens > window/2 {
			note(runtime.High, spec.Path, "This spec has about %d tokens, and may have %d: half of the context window of agent.%s. Split it into files that can be built one after another. Each may name the same requirement.", spec.Tokens, window/2, reader)
		}
	}
	for _, spec := range circular {
		note(runtime.Medium, spec.Path, "This spec depends on one that depends on it. It is built first.")
	}
	return report, nil
}

// requirementsProven takes only the names of tests, and admissions, from the tracker.
func (d *dossier) requirementsProven(ctx context.Context) (report runtime.CheckReport, _ error) {
	if len(d.requirements) == 0 {
		report.Findings = append(report.Findings, findingAt(runtime.High, d.path(brdFile), 0, "The BRD has no requirement, so nothing is proven."))
		return report, nil
	}
	tests, err := runSuite(ctx, d.CheckRequest)
	if err != nil {
		return report, err
	}
	all, err := d.trace(ctx, "", tests)
	if err != nil {
		return report, err
	}
	report.Findings = tests.failures()
	for _, t := range all {
		for _, lack := range t.lacks {
			if lack.Path == "" {
				lack.Path, lack.Message = d.path(trackerFile), lack.Message+"\nThe \"tests\" of its entry must name tests that show its acceptance criteria, and pass."
			}
			report.Findings = append(report.Findings, lack)
		}
		switch {
		case t.Status == runtime.Withdrawn:
		case t.TodoFile == nil && !t.earlier:
			report.Findings = append(report.Findings, findingAt(runtime.High, d.path(specsFolder+"/"+t.ID+".md"), 0, "%s has no spec: %s", t.ID, t.Description))
		case len(t.Placeholders) > 0:
			report.Findings = append(report.Findings, finding(runtime.High, "%s is not complete while there is a placeholder at %s.", t.ID, listFew(t.Placeholders)))
		case t.IsPlaceholder:
			report.Findings = append(report.Findings, withOutput(findingAt(runtime.High, d.path(trackerFile), 0, "%s is marked is_placeholder. Finish it, and then clear the mark.", t.ID), t.Notes))
		case t.Status == runtime.Complete:
			report.Proofs = append(report.Proofs, runtime.Proof{ID: t.ID, Criterion: t.Description, Tests: t.passed})
		}
	}
	if len(report.Findings) == 0 {
		report.Findings = d.disagreements(all)
	}
	return report, nil
}
