package survey

import (
	"cmp"
	"context"
	"io/fs"
	"slices"
	"strings"

	"github.com/conductor/conductor/lang/lazy"
	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/git"
)

// Change is a report on a gate's head, with the base's findings set apart.
type Change struct {
	Report
	// origins has the base's path for each file that changed.
	origins map[string]string
}

// Origin returns the path that a file had at the base, if it was there at all.
func (c Change) Origin(file string) string { return cmp.Or(c.origins[file], file) }

// ExamineChange examines the head and then, for the domains that failed, the base.
// It may leave the worktree at either.
func ExamineChange(ctx context.Context, request runtime.CheckRequest, domains []Domain) (change Change, err error) {
	if change.origins, err = originsOf(ctx, request); err != nil {
		return change, err
	}
	var atHead, atBase map[string][]identity
	if change.Report, atHead, err = examineAt(ctx, request, request.Head, domains, change.origins); err != nil {
		return change, err
	}
	failed := slices.DeleteFunc(slices.Clone(domains), func(d Domain) bool { return !slices.Contains(change.Failed(), d.Name) })
	if len(failed) == 0 {
		return change, nil
	}
	if err := request.Bench.CheckOut(ctx, request.Base); err != nil {
		return change, err
	}
	if _, atBase, err = examineAt(ctx, request, request.Base, failed, nil); err != nil {
		return change, err
	}
	for i := range change.Domains {
		o := &change.Domains[i]
		o.setApart(atHead[o.Name], atBase[o.Name])
	}
	return change, nil
}

// examineAt also returns, by domain, the identity of each finding.
func examineAt(ctx context.Context, request runtime.CheckRequest, commit string, domains []Domain, origins map[string]string) (Report, map[string][]identity, error) {
	p, err := OnBench(ctx, request, commit)
	if err != nil {
		return Report{}, nil, err
	}
	defer p.Close()
	p.base = baseOf(ctx, request, origins)
	report := Examine(ctx, p, domains, nil)
	identities := map[string][]identity{}
	known := identifier{p: p, origins: origins, lines: map[string][]string{}}
	for _, o := range report.Domains {
		for _, finding := range o.Findings {
			identities[o.Name] = append(identities[o.Name], known.identify(finding))
		}
	}
	return report, identities, context.Cause(ctx)
}

func originsOf(ctx context.Context, request runtime.CheckRequest) (map[string]string, error) {
	listing, err := request.Bench.Git(ctx, "diff-tree", "-r", "-z", "--name-status", "--find-renames", request.Base, request.Head)
	origins := map[string]string{}
	for fields := git.Fields(listing); len(fields) >= 2; fields = fields[2:] {
		was := fields[1]
		if fields[0][0] == 'R' && len(fields) > 2 {
			fields = fields[1:]
		}
		origins[fields[1]] = was
	}
	return origins, err
}

// setApart lets each finding of the base answer for one of the head's, so a second
// copy of an old fault is new.
func (o *Outcome) setApart(atHead, atBase []identity) {
	owed := map[identity]int{}
	for _, id := range atBase {
		owed[id]++
	}
	var fresh []runtime.Finding
	for i, finding := range o.Findings {
		if owed[atHead[i]]--; owed[atHead[i]] >= 0 {
			o.Existing = append(o.Existing, finding)
		} else {
			fresh = append(fresh, finding)
		}
	}
	o.Findings = fresh
	o.settle()
}

// CommandFailed is the type of a finding that stands for all of a command's faults, and
// has the place of only one.
const CommandFailed = "command_failed"

// identity is what stays the same of a finding when lines move and files are renamed.
type identity struct {
	blocks                      bool
	kind, path, message, source string
}

type identifier struct {
	p       *Project
	origins map[string]string
	lines   map[string][]string
}

var (
	lineNumbers = lazy.Regexp(`(:|\bline )\d+`)
	numbers     = lazy.Regexp(`\d+(\.\d+)?(ms|s|µs)\b|:\d+`)
)

func (k identifier) identify(finding runtime.Finding) identity {
	id := identity{blocks: finding.Fails(), kind: finding.Type, path: finding.Path}
	if finding.Line <= 0 || finding.Type == CommandFailed { // only a program's output tells one such failure from another
		id.message = numbers().ReplaceAllString(finding.Message, "")
	} else {
		first, _, _ := strings.Cut(finding.Message, "\n")
		id.message, id.source = lineNumbers().ReplaceAllString(first, ""), k.source(finding.Path, finding.Line)
	}
	if origin, changed := k.origins[finding.Path]; changed {
		id.path = origin
	}
	if finding.Path != "" {
		id.message = strings.ReplaceAll(id.message, finding.Path, "")
	}
	return id
}

// source is the text of a line. If that opens a key, it runs to the key's end, since all
// keys open alike.
func (k identifier) source(path string, line int) string {
	if _, read := k.lines[path]; !read {
		data, _ := fs.ReadFile(k.p.FS, path)
		k.lines[path] = strings.Split(strings.ReplaceAll(string(data), "\x00", ""), "\n") // as much of UTF-16 as matters
	}
	lines := k.lines[path]
	if line > len(lines) {
		return ""
	}
	end := line
	if first := lines[line-1]; strings.LastIndex(first, "-----BEGIN ") > strings.LastIndex(first, "-----END ") {
		for closed := false; !closed && end < len(lines); end++ {
			closed = strings.Contains(lines[end], "-----END ") || strings.Contains(lines[end], "-----BEGIN ")
		}
	}
	return strings.Join(strings.Fields(strings.Join(lines[line-1:end], "")), "")
}
