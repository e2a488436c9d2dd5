package check

import (
	"context"
	"slices"
	"strings"

	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/stdlib/check/internal/brd"
)

// traced is a requirement with all that the engine can bear out about it.
type traced struct {
	brd.Entry
	earlier bool
	// claimed is the status that the tracker gave it.
	claimed runtime.RequirementStatus
	// passed has the ids of its tests, if all that it names were seen to pass.
	passed []string
	// lacks says what is wrong with its tests.
	lacks []runtime.Finding
}

// evidence is what a trace rests on, besides the dossier.
type evidence struct {
	// claims has versions of the tracker, the newest first.
	claims  []map[string]brd.Entry
	commits []codeCommit
	stubs   []placeholder
	// spec is the one being built, and built has the commits made for it.
	spec  string
	built []codeCommit
	// tests is nil if they were not run.
	tests *outcome
}

// trace derives the tracker. Spec and tests are as in evidence.
func (d *dossier) trace(ctx context.Context, spec string, tests *outcome) (all []traced, err error) {
	e := evidence{spec: spec, tests: tests}
	if e.claims, err = d.versions(ctx); err != nil {
		return nil, err
	}
	if e.commits, err = d.codeCommits(ctx, d.RunBase); err != nil {
		return nil, err
	}
	if spec != "" {
		if e.built, err = d.codeCommits(ctx, d.Base); err != nil {
			return nil, err
		}
	}
	if tests != nil {
		if e.stubs, err = addedPlaceholders(ctx, d.CheckRequest, d.RunBase); err != nil {
			return nil, err
		}
		e.stubs = slices.DeleteFunc(e.stubs, func(p placeholder) bool { return !p.Certain })
	}
	for _, r := range d.requirements {
		all = append(all, e.weigh(d, r))
	}
	e.creditTheRest(all)
	e.markPlaceholders(all)
	return all, d.followSquashes(ctx, all)
}

// versions returns the head's tracker and the base's. If the head's lacks anything,
// it adds the latest few between them, since an agent may have wiped it out.
func (d *dossier) versions(ctx context.Context) ([]map[string]brd.Entry, error) {
	now, _ := d.tracker() // a broken one makes no claims
	versions := []map[string]brd.Entry{now}
	if slices.ContainsFunc(d.requirements, func(r brd.Requirement) bool {
		return !r.Withdrawn && (len(now[r.ID].Tests) == 0 || !now[r.ID].States(r))
	}) {
		log, err := d.Bench.Git(ctx, "rev-list", "--max-count=4", "--topo-order", d.RunBase+".."+d.Head, "--", literal(d.path(trackerFile)))
		if err != nil {
			return nil, err
		}
		for commit := range strings.FieldsSeq(log) {
			version, err := d.trackerAt(ctx, commit)
			if err != nil {
				return nil, err
			}
			versions = append(versions, version)
		}
	}
	return append(versions, d.before), nil
}

// claim returns what was last said of a requirement in its present words. What an
// agent has wiped out comes from an older version.
func (e evidence) claim(r brd.Requirement) (claim brd.Entry) {
	for _, version := range slices.Backward(e.claims) {
		entry, found := version[r.ID]
		if !found || entry.Outdated(r) {
			continue
		}
		if len(entry.Tests) == 0 {
			entry.Tests = claim.Tests
		}
		entry.Commits = append(claim.Commits, entry.Commits...)
		claim = entry
	}
	return claim
}

func (e evidence) weigh(d *dossier, r brd.Requirement) traced {
	claim, specs := e.claim(r), d.specsOf(r)
	t := traced{earlier: d.earlier(r), claimed: claim.Status, Entry: brd.Entry{
		ID: r.ID, Description: r.Description, Category: r.Category, Priority: r.Priority, Criteria: r.Criteria,
		Status: runtime.Pending, Tests: claim.Tests, Notes: claim.Notes,
		IsPlaceholder: claim.IsPlaceholder && len(claim.Placeholders) == 0, // the engine's own mark is made afresh
	}}
	if len(specs) > 0 {
		t.TodoFile, t.MoreSpecs = &specs[0], specs[1:]
	}
	atHand := d.open(r) && slices.Contains(specs, e.spec)
	if !d.open(r) {
		t.Commits = slices.Clone(d.before[r.ID].Commits)
	}
	for _, c := range e.commits {
		madeForIt := atHand && slices.ContainsFunc(e.built, func(built codeCommit) bool { return built.hash == c.hash })
		if d.open(r) && (madeForIt || slices.Contains(claim.Commits, c.hash) || slices.Contains(brd.IDsIn(c.subject), r.ID)) {
			t.Commits = append(t.Commits, c.hash)
		}
	}
	if e.tests != nil && !r.Withdrawn {
		t.passed, t.lacks = provenTests(e.tests, r.ID, r.Description, t.Tests)
	} else if t.earlier {
		t.passed = d.before[r.ID].Tests
	}
	switch {
	case r.Withdrawn:
		t.Status, t.IsPlaceholder = runtime.Withdrawn, false
	case len(t.passed) > 0 && (t.IsPlaceholder || t.TodoFile == nil && !t.earlier):
		t.Status = runtime.Tested
	case len(t.passed) > 0:
		t.Status = runtime.Complete
	case len(t.Commits) > 0:
		t.Status = runtime.Implemented
	case atHand || claim.Status == runtime.InProgress:
		t.Status = runtime.InProgress
	}
	return t
}

// creditTheRest gives the commits that were made for no spec, as before a lift or
// in a fix, to the requirements whose tests pass without any commit of their own.
func (e evidence) creditTheRest(all []traced) {
	credited := map[string]bool{}
	for _, t := range all {
		for _, hash := range t.Commits {
			credited[hash] = true
		}
	}
	var rest []string
	for _, c := range e.commits {
		if !credited[c.hash] {
			rest = append(rest, c.hash)
		}
	}
	for i := range all {
		if t := &all[i]; !t.earlier && len(t.passed) > 0 && len(t.Commits) == 0 {
			t.Commits = rest
		}
	}
}

// markPlaceholders charges each to the requirements whose commits changed its file,
// or if there are none to all of this run's.
func (e evidence) markPlaceholders(all []traced) {
	for _, stub := range e.stubs {
		var owners, open []*traced
		for i := range all {
			if t := &all[i]; !t.earlier && t.Status != runtime.Withdrawn {
				open = append(open, t)
				if slices.ContainsFunc(e.commits, func(c codeCommit) bool {
					return slices.Contains(t.Commits, c.hash) && slices.Contains(c.files, stub.path)
				}) {
					owners = append(owners, t)
				}
			}
		}
		if len(owners) == 0 {
			owners = open
		}
		for _, t := range owners {
			t.IsPlaceholder, t.Placeholders = true, append(t.Placeholders, stub.finding().Place())
			if t.Status == runtime.Complete {
				t.Status = runtime.Tested
			}
		}
	}
}
