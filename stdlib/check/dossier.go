package check

import (
	"context"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/git"
	"github.com/conductor/conductor/stdlib/check/internal/brd"
)

const (
	brdFile     = "BRD.md"
	trackerFile = "BRD-tracker.json"
	specsFolder = "specs"
)

// dossier is the BRD, its tracker and its specs, at the head and before the run.
type dossier struct {
	runtime.CheckRequest
	dir          string
	requirements []brd.Requirement
	// problems are the BRD's.
	problems []brd.Problem
	// before is the tracker at the run's base.
	before map[string]brd.Entry
	specs  []brd.Spec
	// fresh has the specs that this run wrote or changed.
	fresh map[string]bool
	// unreadable has a finding for each spec that could not be read.
	unreadable []runtime.Finding
}

// openDossier fails only if git does. What is wrong with the files is for findings.
func openDossier(ctx context.Context, request runtime.CheckRequest) (*dossier, error) {
	d := &dossier{CheckRequest: request, dir: path.Clean(textOf(request.Settings.GetAttr("dir"))), fresh: map[string]bool{}}
	if !fs.ValidPath(d.dir) || d.dir == "." {
		return nil, fmt.Errorf("dir is %q, and must be a folder beneath the repository's root", d.dir)
	}
	if text, err := readText(d.Bench, d.path(brdFile)); err != nil {
		d.problems = []brd.Problem{{Message: fmt.Sprintf("The BRD cannot be read: %v.", err)}}
	} else {
		d.requirements, d.problems = brd.Parse(text)
	}
	var err error
	if d.before, err = d.trackerAt(ctx, d.RunBase); err != nil {
		return nil, err
	}
	return d, d.readSpecs(ctx)
}

func (d *dossier) path(name string) string { return path.Join(d.dir, name) }

func (d *dossier) readSpecs(ctx context.Context) error {
	folder := literal(d.path(specsFolder))
	listing, err := d.Bench.Git(ctx, "ls-tree", "-r", "-z", "--name-only", d.Head, "--", folder)
	if err != nil || listing == "" {
		return err
	}
	for _, file := range git.Fields(listing) {
		if !strings.EqualFold(path.Ext(file), ".md") {
			continue
		}
		if text, err := readText(d.Bench, file); err != nil {
			d.unreadable = append(d.unreadable, findingAt(runtime.High, file, 0, "This spec cannot be read: %v.", err))
		} else {
			d.specs = append(d.specs, brd.ParseSpec(file, text))
		}
	}
	listing, err = d.Bench.Git(ctx, "diff-tree", "-r", "-z", "--name-only", "--no-renames", d.RunBase, d.Head, "--", folder)
	for _, file := range git.Fields(listing) {
		d.fresh[file] = true
	}
	return err
}

// trackerAt returns what can be read of the tracker at a commit.
func (d *dossier) trackerAt(ctx context.Context, commit string) (map[string]brd.Entry, error) {
	text, err := textAt(ctx, d.Bench, commit, d.path(trackerFile))
	entries, _ := brd.ReadTracker(text)
	return entries, err
}

// tracker returns what can be read of the head's tracker, and what is wrong with it.
func (d *dossier) tracker() (map[string]brd.Entry, error) {
	text, err := readText(d.Bench, d.path(trackerFile))
	if err != nil {
		return nil, err
	}
	return brd.ReadTracker(text)
}

// earlier reports whether a requirement was complete before this run, in the same words.
func (d *dossier) earlier(r brd.Requirement) bool {
	return !r.Withdrawn && d.before[r.ID].Status == runtime.Complete && d.before[r.ID].States(r)
}

// open reports whether this run has to build a requirement.
func (d *dossier) open(r brd.Requirement) bool { return !r.Withdrawn && !d.earlier(r) }

// specsOf returns the paths of a requirement's specs. Once it has been reworded, or
// this run has written one for it, the older specs no longer count.
func (d *dossier) specsOf(r brd.Requirement) []string {
	var all, fresh []string
	for _, spec := range d.specs {
		if slices.Contains(spec.Covers, r.ID) {
			if all = append(all, spec.Path); d.fresh[spec.Path] {
				fresh = append(fresh, spec.Path)
			}
		}
	}
	before := d.before[r.ID]
	if d.open(r) && (len(fresh) > 0 || before.Outdated(r)) {
		return fresh
	}
	if at := slices.Index(all, before.Spec()); at > 0 {
		all[0], all[at] = all[at], all[0]
	}
	return all
}

// openSpecs returns the specs to build, each covering only its open requirements.
func (d *dossier) openSpecs() (ordered, circular []brd.Spec) {
	covers := map[string][]string{}
	for _, r := range d.requirements {
		if d.open(r) {
			for _, file := range d.specsOf(r) {
				covers[file] = append(covers[file], r.ID)
			}
		}
	}
	var specs []brd.Spec
	for _, spec := range d.specs {
		if spec.Covers = covers[spec.Path]; len(spec.Covers) > 0 {
			specs = append(specs, spec)
		}
	}
	slices.SortStableFunc(specs, func(a, b brd.Spec) int { return brd.CompareIDs(a.Covers[0], b.Covers[0]) })
	return brd.InBuildOrder(specs)
}
