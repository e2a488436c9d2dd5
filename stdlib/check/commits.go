package check

import (
	"context"
	"slices"
	"strings"

	"github.com/conductor/conductor/runtime/git"
)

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
	for _, field := range git.Fields(log) {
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
