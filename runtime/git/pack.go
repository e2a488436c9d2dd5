package git

import (
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
)

// Pack writes the objects that another clone needs to have these commits. It
// leaves out the base's history: what the remotes have of it or, with no remote, all.
func (r *Repo) Pack(ctx context.Context, w io.Writer, base string, commits []string) error {
	remote, err := r.Refs(ctx, "refs/remotes/")
	if err != nil {
		return err
	}
	known := slices.Collect(maps.Values(remote))
	if len(known) == 0 {
		parents, err := r.Run(ctx, "rev-parse", base+"^@")
		if err != nil {
			return err
		}
		known = strings.Fields(parents)
	} else if known, err = r.published(ctx, base, known); err != nil {
		return err
	}
	return r.PackSince(ctx, w, known, append(slices.Clone(commits), base))
}

// published returns the latest commits of the base's history that the remotes have.
// A branch that a run has pushed does not count, since it may be deleted.
func (r *Repo) published(ctx context.Context, base string, remotes []string) (commits []string, err error) {
	revisions := base + "\n^" + strings.Join(remotes, "\n^") + "\n"
	unpublished, err := r.Output(ctx, Call{Args: []string{"rev-list", "--boundary", "--stdin"}, Stdin: strings.NewReader(revisions)})
	if unpublished == "" {
		return []string{base}, err
	}
	for line := range strings.FieldsSeq(unpublished) {
		if commit, isBoundary := strings.CutPrefix(line, "-"); isBoundary {
			commits = append(commits, commit)
		}
	}
	return commits, err
}

// Unpack stores a pack, and makes sure that the commits are then whole.
func (r *Repo) Unpack(ctx context.Context, pack io.Reader, commits []string) error {
	if err := r.Exec(ctx, Call{Args: []string{"index-pack", "--stdin"}, Stdin: pack}); err != nil {
		return err
	}
	err := r.despiteWorktrees(func() error {
		return r.Exec(ctx, Call{
			Args:  []string{"rev-list", "--objects", "--quiet", "--stdin", "--not", "--all"},
			Stdin: strings.NewReader(strings.Join(commits, "\n") + "\n"),
		})
	})
	if err != nil {
		return fmt.Errorf("this clone lacks history that the run builds on; fetch it and try again: %w", err)
	}
	return nil
}
