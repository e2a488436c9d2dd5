package git

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// RemoteURL returns a remote's URL as it is configured in the repository around
// dir, or "" if there is none.
func RemoteURL(ctx context.Context, dir, name string) string {
	url, _ := newRepo(dir).Run(ctx, "config", "--get", "remote."+name+".url")
	return url
}

// Remote is where a repository's results are pushed. It has no way to force a push.
type Remote struct {
	Repo *Repo
	Name string
	// User and Password replace git's own credentials, if they are set.
	User, Password string
}

// ErrDiverged says that a remote branch has commits which a push would drop.
var ErrDiverged = errors.New("it has commits that the run lacks")

// loginHelper keeps the token off the command line, and out of the user's keychain.
const loginHelper = `!f() { test "$1" = get && printf 'username=%s\npassword=%s\n' "$CONDUCTOR_GIT_USER" "$CONDUCTOR_GIT_PASSWORD"; }; f`

func (r Remote) run(ctx context.Context, args ...string) (string, error) {
	call := Call{Args: slices.Concat([]string{"-c", "remote." + r.Name + ".mirror=false"}, args)}
	if r.Password != "" {
		call.Args = slices.Concat([]string{"-c", "credential.helper=", "-c", "credential.helper=" + loginHelper}, call.Args)
		call.Env = []string{"CONDUCTOR_GIT_USER=" + r.User, "CONDUCTOR_GIT_PASSWORD=" + r.Password}
	}
	return r.Repo.Output(ctx, call)
}

// Tip returns the commit of a branch, or "" if the remote has no such branch.
func (r Remote) Tip(ctx context.Context, branch string) (string, error) {
	return r.refTip(ctx, "refs/heads/"+branch)
}

func (r Remote) refTip(ctx context.Context, name string) (string, error) {
	refs, err := r.List(ctx, name)
	return refs[name], err
}

// Fetch returns the commit of a branch, or "", and makes sure that the repository
// has it. It changes no ref of the user's.
func (r Remote) Fetch(ctx context.Context, branch string) (string, error) {
	return r.FetchRef(ctx, "refs/heads/"+branch)
}

// FetchRef is Fetch for any ref.
func (r Remote) FetchRef(ctx context.Context, ref string) (string, error) {
	commit, err := r.refTip(ctx, ref)
	if commit == "" {
		return "", err
	}
	if _, missing := r.Repo.Resolve(ctx, commit); missing != nil {
		err = r.fetch(ctx, ref, "--quiet")
	}
	return commit, err
}

func (r Remote) fetch(ctx context.Context, refspec string, options ...string) error {
	return r.Repo.despiteWorktrees(func() error {
		_, err := r.run(ctx, slices.Concat([]string{"-c", "core.packedRefsTimeout=30000", "fetch", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules", "--refmap="},
			options, []string{"--", r.Name, refspec})...)
		return err
	})
}

// Unshallow fetches the history that a shallow clone lacks.
func (r Remote) Unshallow(ctx context.Context) error {
	if !r.Repo.IsShallow() {
		return nil
	}
	return r.fetch(ctx, "HEAD", "--quiet", "--unshallow")
}

// CheckPush makes sure that a push would be let in, and sends nothing.
func (r Remote) CheckPush(ctx context.Context, commit, branch string) error {
	return r.PushRef(ctx, commit, "refs/heads/"+branch, "--dry-run")
}

// Push adds commits to a branch, or makes it.
func (r Remote) Push(ctx context.Context, commit, branch string) error {
	// No hook runs, so what Git LFS would do in its own is done here.
	if large, err := r.Repo.usesLFS(ctx, commit); err != nil {
		return err
	} else if large {
		if _, err := r.run(ctx, "lfs", "push", r.Name, commit); err != nil {
			return err
		}
	}
	return r.PushRef(ctx, commit, "refs/heads/"+branch)
}

// PushRef moves any ref forward, or makes it.
func (r Remote) PushRef(ctx context.Context, commit, ref string, options ...string) error {
	return r.push(ctx, ref, options, []string{commit + ":" + ref})
}

// PushAndDrop is PushRef that also deletes some refs, and does all or nothing.
func (r Remote) PushAndDrop(ctx context.Context, commit, ref string, dropped []string) error {
	return r.push(ctx, ref, []string{"--atomic"}, append(deletions(dropped), commit+":"+ref))
}

// Drop deletes refs, of which there must be some.
func (r Remote) Drop(ctx context.Context, refs []string) error {
	return r.push(ctx, refs[0], nil, deletions(refs))
}

func deletions(refs []string) (refspecs []string) {
	for _, ref := range refs {
		refspecs = append(refspecs, ":"+ref)
	}
	return refspecs
}

func (r Remote) push(ctx context.Context, ref string, options, refspecs []string) error {
	out, err := r.run(ctx, slices.Concat([]string{"push", "--porcelain", "--no-follow-tags", "--no-signed", "--recurse-submodules=no"},
		options, []string{"--", r.Name}, refspecs)...)
	if err != nil && strings.Contains(out, "[rejected]") {
		err = ErrDiverged
	}
	if err != nil {
		return fmt.Errorf("push to %s on %s: %w", strings.TrimPrefix(ref, "refs/heads/"), r.Name, err)
	}
	return nil
}
