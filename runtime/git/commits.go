package git

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/conductor/conductor/runtime/machine"
)

// Commit makes a commit that no ref holds yet.
func (r *Repo) Commit(ctx context.Context, tree, message string, parents ...string) (machine.Rev, error) {
	args := []string{"commit-tree", tree}
	for _, parent := range parents {
		args = append(args, "-p", parent)
	}
	commit, err := r.Output(ctx, Call{Args: args, Env: r.Identity(), Stdin: strings.NewReader(message)})
	return machine.Rev{Commit: commit, Tree: tree}, err
}

// IsAncestor reports whether the later commit is, or descends from, the earlier.
func (r *Repo) IsAncestor(ctx context.Context, earlier, later string) (bool, error) {
	if earlier == later {
		return true, nil
	}
	_, err := r.Run(ctx, "merge-base", "--is-ancestor", earlier, later)
	if saidNo(err) {
		return false, nil
	}
	return err == nil, err
}

// ConflictError is a merge that only a person can finish.
type ConflictError struct {
	// Commit is the first that did not merge with those before it.
	Commit string
	Paths  []string
}

func (e *ConflictError) Error() string {
	return fmt.Sprintf("commit %.12s conflicts with the other work in %s", e.Commit, strings.Join(e.Paths, ", "))
}

// Combine returns a commit that holds all the given ones, merged in their order.
// It makes no commit for one that another already holds.
func (r *Repo) Combine(ctx context.Context, revs []machine.Rev, message string) (machine.Rev, error) {
	return r.CombineDespite(ctx, revs, message, func(string) bool { return false })
}

// CombineDespite is Combine, but commits the marks of a conflict in a harmless path.
func (r *Repo) CombineDespite(ctx context.Context, revs []machine.Rev, message string, harmless func(path string) bool) (machine.Rev, error) {
	args := []string{"merge-base", "--independent"}
	for _, rev := range revs {
		args = append(args, rev.Commit)
	}
	out, err := r.Run(ctx, args...)
	if err != nil {
		return machine.Rev{}, err
	}
	independent := map[string]bool{}
	for commit := range strings.FieldsSeq(out) {
		independent[commit] = true
	}
	revs = slices.DeleteFunc(slices.Clone(revs), func(rev machine.Rev) bool { return !independent[rev.Commit] })
	combined := revs[0]
	for _, next := range revs[1:] {
		// Guessing at renamed folders would move a step's new files out of its scope.
		out, err := r.Run(ctx, "-c", "merge.directoryRenames=false", "merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", combined.Commit, next.Commit)
		fields := Fields(out)
		if saidNo(err) && len(fields) > 0 {
			if paths := slices.DeleteFunc(slices.Clone(fields[1:]), harmless); len(paths) > 0 || len(fields) == 1 {
				return machine.Rev{}, &ConflictError{Commit: next.Commit, Paths: paths}
			}
		} else if err != nil {
			return machine.Rev{}, err
		}
		if combined, err = r.Commit(ctx, fields[0], message, combined.Commit, next.Commit); err != nil {
			return machine.Rev{}, err
		}
	}
	return combined, nil
}

// Changed lists the paths that differ between two trees or commits. A renamed
// file counts under both names.
func (r *Repo) Changed(ctx context.Context, from, to string) ([]string, error) {
	out, err := r.Output(ctx, r.DiffTree("--name-only", "--no-renames", "-z", from, to))
	return Fields(out), err
}

// Touched lists the paths that any commit after from, up to to, changed.
func (r *Repo) Touched(ctx context.Context, from, to string) ([]string, error) {
	out, err := r.Run(ctx, "log", "--format=", "--name-only", "--no-renames", "--no-show-signature", "--ignore-submodules=none", "-m", "-z", from+".."+to)
	return Fields(out), err
}

// Files lists the files of a tree or commit that lie under any of the paths, or
// all of them if none is given.
func (r *Repo) Files(ctx context.Context, tree string, under ...string) ([]string, error) {
	out, err := r.Run(ctx, append([]string{"--literal-pathspecs", "ls-tree", "-r", "--name-only", "-z", tree, "--"}, under...)...)
	return Fields(out), err
}

// Read returns a file as it is in a commit, through symbolic links that stay in
// the repository. If there is no such file, ok is false.
func (r *Repo) Read(ctx context.Context, commit, path string) (text string, ok bool, err error) {
	out, err := r.Output(ctx, Call{
		Args:  []string{"cat-file", "--batch=%(objecttype)", "--follow-symlinks"},
		Stdin: strings.NewReader(commit + ":" + path + "\n"),
	})
	text, ok = strings.CutPrefix(out, "blob\n")
	return text, ok && err == nil, err
}

// OnTopOf returns edited if it descends from start. Otherwise history was amended or
// reset, and it returns the same files as a new commit on start. A merge would bring
// back whatever was taken out. That commit descends from edited too, so that more
// work on edited merges with it.
func (r *Repo) OnTopOf(ctx context.Context, start string, edited machine.Rev) (machine.Rev, error) {
	if descends, err := r.IsAncestor(ctx, start, edited.Commit); descends || err != nil {
		return edited, err
	}
	parents := []string{start}
	if wasReset, err := r.IsAncestor(ctx, edited.Commit, start); err != nil {
		return edited, err
	} else if !wasReset {
		parents = append(parents, edited.Commit)
	}
	return r.Commit(ctx, edited.Tree, fmt.Sprintf("Edit by hand\n\nThe files are those of %s.\n", edited.Commit), parents...)
}
