package check

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/stdlib/check/internal/brd"
)

// queuedSpec is an item for a fan-out. Each comes after the one before it.
type queuedSpec struct {
	Key          string   `json:"key"`
	Spec         string   `json:"spec"`
	Title        string   `json:"title"`
	Requirements []string `json:"requirements"`
	After        []string `json:"after"`
}

func queueType() cty.Type {
	list := cty.List(cty.String)
	return cty.List(cty.Object(map[string]cty.Type{"key": cty.String, "spec": cty.String, "title": cty.String, "requirements": list, "after": list}))
}

// trackRequirements rewrites the tracker. What is wrong with the BRD, the specs or
// the tests does not fail it, since only a gate can send work back.
func trackRequirements(ctx context.Context, request runtime.CheckRequest) (report runtime.CheckReport, err error) {
	d, err := openDossier(ctx, request)
	if err != nil {
		return report, err
	}
	var tests *outcome
	var untested error
	if run := request.Settings.GetAttr("run_tests"); !run.IsNull() && run.True() {
		tests, untested = runSuite(ctx, request)
		// What the tests leave behind must not be committed.
		if err := errors.Join(context.Cause(ctx), request.Bench.CheckOut(ctx, request.Head)); err != nil {
			return report, err
		}
	}
	all, err := d.trace(ctx, textOf(request.Settings.GetAttr("spec")), tests)
	if err != nil {
		return report, err
	}
	entries := make([]brd.Entry, len(all))
	report.Requirements = make([]runtime.Requirement, len(all))
	for i, t := range all {
		entries[i] = t.Entry
		report.Requirements[i] = runtime.Requirement{ID: t.ID, Description: t.Description, Status: t.Status, Spec: t.Spec(), Commits: t.Commits, Tests: t.passed, Earlier: t.earlier || t.Status == runtime.Withdrawn && d.before[t.ID].Status == t.Status}
	}
	if report.Summary = summarise(all); untested != nil {
		report.Summary += fmt.Sprintf("\n\nThe tests gave no results: %v", untested)
	}
	if report.Output, err = json.Marshal(d.queue()); err != nil {
		return report, err
	}
	if _, broken := d.tracker(); len(all) == 0 && broken == nil { // its claims outlast a BRD that is broken for now
		return report, nil
	}
	return report, d.writeTracker(entries)
}

func (d *dossier) writeTracker(entries []brd.Entry) error {
	root, err := os.OpenRoot(d.Bench.Dir())
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	// A link or a folder may have taken its place.
	if err := errors.Join(root.MkdirAll(d.dir, 0o755), root.RemoveAll(d.path(trackerFile))); err != nil {
		return err
	}
	return root.WriteFile(d.path(trackerFile), brd.FormatTracker(entries), 0o644)
}

func summarise(all []traced) string {
	counts := map[runtime.RequirementStatus]int{}
	var parts, overstated []string
	for _, t := range all {
		counts[t.Status]++
		if (t.claimed == runtime.Tested || t.claimed == runtime.Complete) && len(t.lacks) > 0 {
			overstated = append(overstated, t.ID)
		}
	}
	for _, status := range []runtime.RequirementStatus{runtime.Complete, runtime.Tested, runtime.Implemented, runtime.InProgress, runtime.Pending, runtime.Withdrawn} {
		if counts[status] > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", counts[status], status))
		}
	}
	if len(parts) == 0 {
		return "Track no requirements"
	}
	summary := "Track requirements: " + strings.Join(parts, ", ")
	if len(overstated) > 0 {
		summary += "\n\nThe tests do not bear out the status that was claimed for " + listFew(overstated) + "."
	}
	return summary
}

func (d *dossier) queue() []queuedSpec {
	specs, _ := d.openSpecs()
	queue, after, taken := []queuedSpec{}, []string{}, map[string]bool{}
	for _, spec := range specs {
		key := keyOf(spec)
		for n := 2; taken[strings.ToLower(key)]; n++ {
			key = fmt.Sprintf("%s-%d", keyOf(spec), n)
		}
		queue = append(queue, queuedSpec{Key: key, Spec: spec.Path, Title: spec.Title, Requirements: slices.Clone(spec.Covers), After: after})
		taken[strings.ToLower(key)], after = true, []string{key}
	}
	return queue
}

// keyOf makes a fan-out's key of a spec's file name.
func keyOf(spec brd.Spec) string {
	const longest = 40
	words := strings.FieldsFunc(strings.TrimSuffix(path.Base(spec.Path), path.Ext(spec.Path)), func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '0' || r > '9')
	})
	if key := strings.Join(words, "-"); key != "" {
		return strings.TrimSuffix(key[:min(len(key), longest)], "-")
	}
	return spec.Covers[0]
}
