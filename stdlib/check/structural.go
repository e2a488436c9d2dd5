package check

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/conductor/conductor/lang/lazy"
	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/stdlib/check/internal/results"
)

const structuralSubject = `^(refactor|tidy|structural)\b`

type commit struct{ hash, short, parent, subject string }

func (c commit) String() string { return fmt.Sprintf("%s (%s)", c.short, c.subject) }

func structuralCommits(ctx context.Context, request runtime.CheckRequest) (report runtime.CheckReport, err error) {
	pattern, err := regexp.Compile("(?i)" + cmp.Or(textOf(request.Settings.GetAttr("pattern")), structuralSubject))
	if err != nil {
		return report, fmt.Errorf("pattern: %w", err)
	}
	commits, err := commitsMatching(ctx, request, pattern)
	if err != nil || len(commits) == 0 {
		return report, err
	}
	s, err := openSuite(ctx, request)
	if err != nil {
		return report, err
	}
	defer s.close()

	// Commits come in order, so only the last run can be wanted again.
	var last *outcome
	lastHash := ""
	runAt := func(hash string) (*outcome, error) {
		if hash == lastHash {
			return last, nil
		}
		if err := s.checkOut(ctx, hash); err != nil {
			return nil, err
		}
		o, err := s.runIsolated(ctx, nil)
		last, lastHash = o, hash
		return o, err
	}
	for _, c := range commits {
		before, err := runAt(c.parent)
		if err != nil {
			return report, fmt.Errorf("before %s: %w", c, err)
		}
		if len(before.Passed()) == 0 {
			report.Findings = append(report.Findings, withOutput(finding(runtime.Medium, "No test passes before %s, so nothing shows that it keeps behaviour.", c), before.output))
			continue
		}
		after, err := runAt(c.hash)
		if err != nil {
			return report, fmt.Errorf("at %s: %w", c, err)
		}
		findings := regressions(c, before, after)
		if len(findings) == 0 {
			if findings, err = s.tryFormerTests(ctx, c, before); err != nil {
				return report, fmt.Errorf("at %s: %w", c, err)
			}
		}
		report.Findings = append(report.Findings, firstFew(findings, "tests are affected by "+c.String())...)
	}
	return report, nil
}

func commitsMatching(ctx context.Context, request runtime.CheckRequest, pattern *regexp.Regexp) (commits []commit, err error) {
	log, err := request.Bench.Git(ctx, "rev-list", "--first-parent", "--no-merges", "--reverse", "--format=%H%x00%h%x00%P%x00%s", request.Base+".."+request.Head, "--")
	for line := range strings.SplitSeq(log, "\n") {
		if fields := strings.Split(line, "\x00"); len(fields) == 4 && fields[2] != "" && pattern.MatchString(fields[3]) {
			commits = append(commits, commit{hash: fields[0], short: fields[1], parent: fields[2], subject: fields[3]})
		}
	}
	return slices.DeleteFunc(commits, func(c commit) bool { return isReverted(ctx, request, c) }), err
}

var diffPosition = lazy.Regexp(`(?m)^(index|@@) .*$`)

// isReverted reports whether a later commit names this one, as `git revert` does,
// and truly undoes it. History is never rewritten, so that is how a commit is mended.
func isReverted(ctx context.Context, request runtime.CheckRequest, c commit) bool {
	change := func(from, to string) (string, error) {
		diff, err := request.Bench.Git(ctx, "diff-tree", "--patch", "--binary", "--unified=0", from, to)
		return diffPosition().ReplaceAllString(diff, ""), err
	}
	reverts, err := request.Bench.Git(ctx, "rev-list", "--first-parent", "--no-merges", "--grep=^This reverts commit "+c.short, c.hash+".."+request.Head, "--")
	return err == nil && slices.ContainsFunc(strings.Fields(reverts), func(revert string) bool {
		made, madeErr := change(c.parent, c.hash)
		undone, undoneErr := change(revert, revert+"^")
		return madeErr == nil && undoneErr == nil && made == undone
	})
}

// missingName is how a test fails when what it calls has been moved or renamed.
var missingName = []string{
	"ImportError", "ModuleNotFoundError", "AttributeError: module", "object has no attribute", "does not have the attribute",
	"is not a function", "is not a constructor", "Cannot find module",
}

// tryFormerTests runs the commit's code under its parent's test files, to catch a
// commit that changes behaviour and then changes a test to agree.
func (s *suite) tryFormerTests(ctx context.Context, c commit, before *outcome) (findings []runtime.Finding, err error) {
	testFiles, err := testFilesOf(cty.NullVal(cty.String))
	if err != nil {
		return nil, err
	}
	changed, err := changedPaths(ctx, s.bench, c.parent, c.hash, "MD")
	if changed = matching(changed, testFiles); err != nil || len(changed) == 0 {
		return nil, err
	}
	added, err := changedPaths(ctx, s.bench, c.parent, c.hash, "A")
	if err != nil {
		return nil, err
	}
	if err := s.checkOut(ctx, c.hash); err != nil {
		return nil, err
	}
	if err := s.remove(matching(added, testFiles)); err != nil {
		return nil, err
	}
	for _, file := range changed {
		if err := s.restore(ctx, c.parent, file); err != nil {
			return nil, err
		}
	}
	former, err := s.runIsolated(ctx, nil)
	if err != nil {
		return nil, err
	}
	var broken []results.Test
	var untried []string
	for _, test := range before.Passed() {
		switch fate := former.Fate(test); {
		case fate.Outcome == results.Passed:
		case fate.Outcome == results.Failed && !slices.ContainsFunc(missingName, func(sign string) bool { return strings.Contains(fate.Output, sign) }):
			broken = append(broken, fate)
		default:
			untried = append(untried, test.ID())
		}
	}
	for _, test := range results.Innermost(broken) {
		findings = append(findings, testFinding(runtime.High, test, "%s changes the tests to suit its code: %s, as it was before the commit, now fails. Put a change of behaviour in a commit of its own.", c, test.ID()))
	}
	if len(untried) > 0 {
		findings = append(findings, finding(runtime.Low, "%s moves or renames what these tests use, so only their new form was seen to pass: %s.", c, listFew(untried)))
	}
	return findings, nil
}

// restore writes a file as it is at a commit. Links are left as they are.
func (s *suite) restore(ctx context.Context, commit, file string) error {
	entry, err := s.bench.Git(ctx, "ls-tree", "--long", commit, "--", ":(literal)"+file)
	fields := strings.Fields(entry) // mode, type, hash, size and path
	if err != nil || len(fields) < 5 || !strings.HasPrefix(fields[0], "100") {
		return err
	}
	text, err := s.bench.Git(ctx, "cat-file", "blob", fields[2])
	if err != nil {
		return err
	}
	// Git leaves off the last line end, which a golden file needs.
	if size, _ := strconv.Atoi(fields[3]); size == len(text)+2 {
		text += "\r\n"
	} else if size > len(text) {
		text += "\n"
	}
	if err := s.root.MkdirAll(path.Dir(file), 0o755); err != nil {
		return err
	}
	if err := s.root.RemoveAll(file); err != nil {
		return err
	}
	s.paths = append(s.paths, file)
	if fields[0] == "100755" {
		return s.root.WriteFile(file, []byte(text), 0o755)
	}
	return s.root.WriteFile(file, []byte(text), 0o644)
}
