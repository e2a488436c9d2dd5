package git

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/gofrs/flock"
)

// OwnRefs are the prefixes of all refs that conductor writes.
var OwnRefs = []string{"refs/conductor/", "refs/heads/conductor/"}

// RunRefs is the prefix of the refs that keep a run's commits from being collected.
func RunRefs(runID string) string { return "refs/conductor/" + runID + "/" }

// RunRef names a ref of a run after a node. Git allows no brackets in one.
func RunRef(runID, kind, node string, serial int64) string {
	return fmt.Sprintf("%s%s/%s-%d", RunRefs(runID), kind, strings.NewReplacer("[", ".", "]", "").Replace(node), serial)
}

// RunBranches is the prefix of a run's branches.
func RunBranches(runID string) string { return "conductor/" + runID + "/" }

// SetRef points a ref at a commit.
func (r *Repo) SetRef(ctx context.Context, ref, commit string) error {
	_, err := r.Run(ctx, "update-ref", ref, commit)
	return err
}

// Refs maps each ref that starts with one of the prefixes to its commit.
func (r *Repo) Refs(ctx context.Context, prefixes ...string) (map[string]string, error) {
	out, err := r.Run(ctx, append([]string{"for-each-ref", "--format=%(refname) %(objectname)"}, prefixes...)...)
	refs := map[string]string{}
	for line := range strings.Lines(out) { // a name may hold any space that is not ASCII
		name, commit, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		refs[name] = commit
	}
	return refs, err
}

// BreakLocks removes the lock files that a killed git left among one run's refs.
// The caller holds the run, and has ended its processes.
func (r *Repo) BreakLocks(runID string) {
	for _, prefix := range []string{RunRefs(runID), "refs/heads/" + RunBranches(runID)} {
		_ = filepath.WalkDir(filepath.Join(r.CommonDir, prefix), func(path string, _ fs.DirEntry, _ error) error {
			if strings.HasSuffix(path, ".lock") {
				_ = os.Remove(path) // if it stays, git names it at the next update
			}
			return nil
		})
	}
}

// WithWorktreeLock keeps conductor's processes from adding, removing or listing
// worktrees at once. Git fails when it finds one half made.
func (r *Repo) WithWorktreeLock(action func() error) error {
	ctx, cancel := context.WithTimeout(context.Background(), deadline)
	defer cancel()
	lock := flock.New(r.CommonDir, flock.SetFlag(os.O_RDONLY))
	if _, err := lock.TryLockContext(ctx, 2*time.Millisecond); err != nil {
		return fmt.Errorf("lock %s: %w", r.CommonDir, err)
	}
	defer lock.Close() //nolint:errcheck // closing releases the lock whatever it returns
	return action()
}

// despiteWorktrees runs a command that looks at every worktree's HEAD, as a fetch does. Only
// if it has met one half made does it wait for the lock, since it may be slow.
func (r *Repo) despiteWorktrees(command func() error) error {
	if err := command(); err == nil || !strings.Contains(err.Error(), "worktrees/") {
		return err
	}
	return r.WithWorktreeLock(command)
}

// Branch is a run's branch. It is safe for concurrent use.
type Branch struct {
	Repo *Repo
	Name string

	mu sync.Mutex
	// accounted is the commit that the branch may be moved away from.
	accounted string
}

// Tip returns the branch's commit, or "" if it does not exist, and the checkout
// that has it, if any.
func (b *Branch) Tip(ctx context.Context) (commit, checkout string, err error) {
	err = b.Repo.WithWorktreeLock(func() error {
		out, err := b.Repo.Run(ctx, "for-each-ref", "--format=%(objectname) %(worktreepath)", "refs/heads/"+b.Name)
		commit, checkout, _ = strings.Cut(out, " ")
		return err
	})
	return commit, checkout, err
}

// placedRef remembers where conductor last put the branch, or took in its edits.
func (b *Branch) placedRef() string {
	dir, name := path.Split(b.Name)
	return "refs/" + dir + "placed/" + name
}

// Placed returns the commit that people's edits of the branch start from, or "".
func (b *Branch) Placed(ctx context.Context) (string, error) {
	refs, err := b.Repo.Refs(ctx, b.placedRef())
	return refs[b.placedRef()], err
}

// isPlacedAt reports whether nobody has moved the branch since conductor did, which
// may have been for an item that an earlier process shelved.
func (b *Branch) isPlacedAt(ctx context.Context, commit string) bool {
	placed, err := b.Placed(ctx)
	return err == nil && placed == commit
}

// MarkPlaced records that the run has taken in the branch's edits up to this commit.
func (b *Branch) MarkPlaced(ctx context.Context, commit string) error {
	return b.Repo.SetRef(ctx, b.placedRef(), commit)
}

// Account declares that the run holds, or has deliberately left, this commit.
func (b *Branch) Account(commit string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.accounted = commit
}

// Accounted returns the commit that the branch was last accounted for at, or moved to.
func (b *Branch) Accounted() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.accounted
}

// Move points the branch at a commit. It refuses if that would drop someone
// else's commit, or change what a checkout stands on.
func (b *Branch) Move(ctx context.Context, to string) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	current, checkout, err := b.Tip(ctx)
	switch {
	case err != nil:
		return err
	case current == to:
	case checkout != "":
		return fmt.Errorf("the branch %s is checked out in %s, so conductor will not move it; switch that checkout to another branch", b.Name, checkout)
	case current != "" && current != b.accounted && !b.isPlacedAt(ctx, current):
		return fmt.Errorf("someone added commits to %s during the run; resuming takes them in and checks them", b.Name)
	default:
		updates := fmt.Sprintf("update refs/heads/%s %s %s\nupdate %s %[2]s\n", b.Name, to, current, b.placedRef())
		if err := b.Repo.Exec(ctx, Call{Args: []string{"update-ref", "--stdin"}, Stdin: strings.NewReader(updates)}); err != nil {
			return err
		}
	}
	b.accounted = to
	return nil
}
