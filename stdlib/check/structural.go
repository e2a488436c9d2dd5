package check

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/conductor/conductor/lang/lazy"
	"github.com/conductor/conductor/runtime"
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
