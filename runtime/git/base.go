package git

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/conductor/conductor/runtime/machine"
)

// Resolve returns the commit that a name stands for.
func (r *Repo) Resolve(ctx context.Context, name string) (machine.Rev, error) {
	out, err := r.Output(ctx, Call{
		Args:  []string{"cat-file", "--batch-check=%(objectname)"},
		Stdin: strings.NewReader(name + "^{commit}\n" + name + "^{tree}\n"),
	})
	if err != nil {
		return machine.Rev{}, err
	}
	if ids := strings.Fields(out); len(ids) == 2 {
		return machine.Rev{Commit: ids[0], Tree: ids[1]}, nil
	}
	return machine.Rev{}, fmt.Errorf("%s has no branch or commit called %q", r.Dir, name)
}

// Base returns the commit that a run starts from, and the name to show for it.
// The empty name is the checked-out branch. Where that branch has no commit yet,
// the base is an empty commit, which is the same each time.
func (r *Repo) Base(ctx context.Context, name string) (machine.Rev, string, error) {
	current, err := r.Run(ctx, "branch", "--show-current")
	if err != nil {
		return machine.Rev{}, "", err
	}
	if name != "" && name != current {
		rev, err := r.Resolve(ctx, name)
		return rev, name, err
	}
	rev, err := r.Resolve(ctx, "HEAD")
	if err != nil && current != "" {
		if _, err = r.Run(ctx, "rev-parse", "--quiet", "--verify", "HEAD"); saidNo(err) {
			rev, err = r.emptyCommit(ctx)
		} else if err == nil {
			err = fmt.Errorf("the commit of branch %s cannot be read", current)
		}
	}
	return rev, cmp.Or(current, "HEAD"), err
}

func (r *Repo) emptyCommit(ctx context.Context) (rev machine.Rev, err error) {
	if rev.Tree, err = r.Run(ctx, "mktree"); err != nil {
		return rev, err
	}
	const date = "2000-01-01T00:00:00Z"
	rev.Commit, err = r.Output(ctx, Call{
		Args: []string{"commit-tree", rev.Tree, "-m", "Start the repository"},
		Env:  append([]string{"GIT_AUTHOR_DATE=" + date, "GIT_COMMITTER_DATE=" + date}, engineIdentity...),
	})
	return rev, err
}

// HasUncommittedWork reports whether the checkout differs from its HEAD.
func (r *Repo) HasUncommittedWork(ctx context.Context) (bool, error) {
	out, err := r.Run(ctx, "status", "--porcelain", "--no-renames")
	return out != "", err
}

// Version returns git's, or says why conductor cannot work with it.
func Version(ctx context.Context) (string, error) {
	out, err := newRepo("").Run(ctx, "version")
	if err != nil {
		return "", fmt.Errorf("%w; install git 2.38 or later", err)
	}
	var major, minor int
	if _, err := fmt.Sscanf(out, "git version %d.%d", &major, &minor); err != nil || major*1000+minor < 2038 {
		return "", fmt.Errorf("conductor needs git 2.38 or later, to merge without a checkout; this is %s", out)
	}
	return out, nil
}

// CheckUsable refuses, with the cause, a repository that a run would fail in.
func (r *Repo) CheckUsable(ctx context.Context, base machine.Rev) error {
	if _, err := Version(ctx); err != nil {
		return err
	}
	if clash, _ := r.Run(ctx, "branch", "--list", "conductor"); clash != "" {
		return errors.New("the branch \"conductor\" keeps git from making branches under conductor/; rename it with: git branch -m conductor NEW_NAME")
	}
	if _, missing := exec.LookPath("git-lfs"); missing == nil {
		return nil
	}
	large, err := r.usesLFS(ctx, base.Commit)
	if large {
		return errors.New("this repository uses Git LFS, and git-lfs is not installed; install it, or large files would be committed as they are")
	}
	return err
}

func (r *Repo) usesLFS(ctx context.Context, commit string) (bool, error) {
	_, err := r.Run(ctx, "grep", "--quiet", "-E", "^[^#]*filter=lfs", commit, "--", ":(glob)**/.gitattributes")
	if saidNo(err) {
		return false, nil
	}
	return err == nil, err
}

// LocalCopies lists the other folders on this machine that hold the repository:
// its checkouts, and the remotes that are paths.
func (r *Repo) LocalCopies(ctx context.Context) ([]string, error) {
	var folders []string
	err := r.WithWorktreeLock(func() error {
		out, err := r.Run(ctx, "worktree", "list", "--porcelain", "-z")
		for _, field := range Fields(out) {
			if folder, ok := strings.CutPrefix(field, "worktree "); ok {
				folders = append(folders, folder)
			}
		}
		return err
	})
	remotes, listErr := r.Run(ctx, "config", "-z", "--get-regexp", `^remote\..*\.(push)?url$`)
	if err != nil || listErr != nil && !saidNo(listErr) {
		return nil, errors.Join(err, listErr)
	}
	for _, entry := range Fields(remotes) {
		_, address, _ := strings.Cut(entry, "\n")
		if parsed, err := url.Parse(address); err == nil && parsed.Scheme == "file" {
			folders = append(folders, parsed.Path)
		} else if filepath.IsAbs(address) {
			folders = append(folders, address)
		} else if !strings.Contains(address, ":") {
			folders = append(folders, filepath.Join(r.Dir, address))
		}
	}
	return folders, nil
}

// Create makes dir a repository with no commit, on the branch that the user's git
// prefers, or else on main.
func Create(ctx context.Context, dir string) error {
	unborn := &Repo{Dir: dir}
	branch, _ := unborn.Run(ctx, "config", "init.defaultBranch") // it fails where that is not set
	_, err := unborn.Run(ctx, "init", "--quiet", "--initial-branch="+cmp.Or(branch, "main"))
	return err
}
