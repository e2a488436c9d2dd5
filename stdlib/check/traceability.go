package check

import (
	"context"
	"fmt"
	"io/fs"
	"path"
	"strings"

	"github.com/conductor/conductor/lang"
	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/stdlib/check/internal/brd"
	"github.com/conductor/conductor/stdlib/survey"
)

// BRD returns the domain that holds every requirement to be complete. It takes the
// tracker's word: requirements_proven is what runs the tests that it names.
func BRD() survey.Domain { return survey.Domain{Name: "brd", Check: checkBRD} }

func checkBRD(_ context.Context, p *survey.Project) survey.Result {
	var found []survey.Result
	for _, file := range p.Files {
		dir := path.Dir(file)
		isFirst := path.Base(file) == trackerFile || path.Base(file) == brdFile && !p.Has(path.Join(dir, trackerFile))
		if isFirst && !strings.Contains("/"+dir+"/", "/testdata/") && !strings.Contains(dir, "fixtures") && !p.Excludes("brd", file) {
			found = append(found, checkTracker(p, path.Join(dir, brdFile), path.Join(dir, trackerFile)))
		}
	}
	return survey.Join(found, "No "+brdFile+" or "+trackerFile+" lists a requirement.")
}

func checkTracker(p *survey.Project, document, tracker string) survey.Result {
	result := survey.Result{Status: survey.Pass}
	note := func(severity runtime.Severity, file string, line int, format string, args ...any) {
		result.Findings = append(result.Findings, runtime.Finding{Severity: severity, Path: file, Line: line, Message: fmt.Sprintf(format, args...)})
	}
	read := func(file string) string {
		data, err := fs.ReadFile(p.FS, file)
		text := ""
		if err == nil {
			text, err = lang.DecodeText(data)
		}
		if err != nil && p.Has(file) {
			note(runtime.High, file, 0, "It cannot be read: %v.", err)
		}
		return text
	}
	requirements, _ := brd.Parse(read(document))
	text := read(tracker)
	entries, err := brd.ReadTracker(text)
	if err != nil && p.Has(tracker) {
		note(runtime.High, tracker, 0, "The tracker cannot be read: %v.", err)
		return result
	}
	for _, r := range requirements {
		if entry, tracked := entries[r.ID]; !tracked && !r.Withdrawn {
			note(runtime.High, document, r.Line, "%s is not in the tracker: %s", r.ID, r.Description)
		} else if tracked && !r.Withdrawn && entry.Status == runtime.Withdrawn {
			note(runtime.High, document, r.Line, "%s is withdrawn in the tracker, and not in the BRD.", r.ID)
		} else if tracked && !entry.States(r) {
			note(runtime.Medium, document, r.Line, "The tracker does not say of %s what the BRD says.", r.ID)
		}
	}
	lines, complete := linesOfIDs(text), 0
	for id, entry := range entries {
		switch {
		case entry.Status == runtime.Withdrawn:
		case entry.Status != runtime.Complete:
			note(runtime.High, tracker, lines[id], "%s is %q, and not complete: %s", id, entry.Status, entry.Description)
		case entry.IsPlaceholder || len(entry.Placeholders) > 0:
			note(runtime.High, tracker, lines[id], "%s is marked complete, and also as a placeholder.", id)
		default:
			if complete++; len(entry.Tests) == 0 {
				note(runtime.Medium, tracker, lines[id], "%s is marked complete, and names no test.", id)
			}
		}
	}
	if result.Reason = fmt.Sprintf("Complete in %s: %d of %d.", tracker, complete, max(len(entries), len(requirements))); len(entries)+len(result.Findings) == 0 {
		result.Status = survey.NotApplicable
	}
	return result
}

func linesOfIDs(tracker string) map[string]int {
	lines := map[string]int{}
	for i, line := range strings.Split(tracker, "\n") {
		for _, rest := range strings.Split(line, `"id"`)[1:] {
			if ids := brd.IDsIn(rest); len(ids) > 0 {
				lines[ids[0]] = i + 1
			}
		}
	}
	return lines
}
