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
	now, _ := d.tracker() // a broken one makes no claims
	handedOver := d.before
	if d.Base != d.RunBase {
		if handedOver, err = d.trackerAt(ctx, d.Base); err != nil {
			return nil, err
		}
	}
	e.claims = []map[string]brd.Entry{now, handedOver, d.before}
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

// claim returns what was last said of a requirement in its present words. What an
// agent has wiped out comes from an older version.
func (e evidence) claim(r brd.Requirement) (claim brd.Entry) {
	for _, version := range slices.Backward(e.claims) {
		entry, found := version[r.ID]
		if !found || entry.Description != "" && !entry.States(r) {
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
	case len(t.passed) > 0 && t.IsPlaceholder:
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

// codeCommit is a commit that changed something besides tests and the dossier.
type codeCommit struct {
	hash, subject string
	files         []string
}

// codeCommits lists those from a commit to the head, the oldest first.
func (d *dossier) codeCommits(ctx context.Context, since string) (commits []codeCommit, err error) {
	testFiles, err := testFilesOf(d.Settings.GetAttr("test_files"))
	if err != nil {
		return nil, err
	}
	log, err := d.Bench.Git(ctx, "log", "--reverse", "--no-merges", "--no-renames", "--no-show-signature", "-z", "--name-only", "--format=/%H %s", since+".."+d.Head, "--")
	for _, field := range splitAtNUL(log) {
		field = strings.TrimPrefix(field, "\n")
		if header, ok := strings.CutPrefix(field, "/"); ok { // no path starts with a slash
			hash, subject, _ := strings.Cut(header, " ")
			commits = append(commits, codeCommit{hash: hash, subject: subject})
		} else if last := len(commits) - 1; last >= 0 && !strings.HasPrefix(field, d.dir+"/") && !testFiles.Match(field) {
			commits[last].files = append(commits[last].files, field)
		}
	}
	return slices.DeleteFunc(commits, func(c codeCommit) bool { return len(c.files) == 0 }), err
}

// followSquashes replaces an earlier requirement's commits, if a squash or a rebase
// has taken them out of history, with the commit that brought their names in.
func (d *dossier) followSquashes(ctx context.Context, all []traced) error {
	settled := map[string]string{}
	for i := range all {
		t := &all[i]
		if !t.earlier || len(t.Commits) == 0 {
			continue
		}
		hash := t.Commits[0]
		if _, known := settled[hash]; !known {
			if _, err := d.Bench.Git(ctx, "merge-base", "--is-ancestor", "--end-of-options", hash, d.RunBase); err == nil {
				settled[hash] = hash
			} else if found, err := d.Bench.Git(ctx, "log", "--reverse", "--no-show-signature", "--format=%H", "-S"+hash, d.RunBase, "--", literal(d.path(trackerFile))); err != nil {
				return err
			} else {
				settled[hash], _, _ = strings.Cut(found, "\n")
			}
		}
		if settled[hash] != hash {
			t.Commits = strings.Fields(settled[hash])
		}
	}
	return nil
}
