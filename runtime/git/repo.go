// Package git does what the engine needs of a repository, through the git
// program. Nothing here reads or changes the index or files of a checkout.
package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/conductor/conductor/runtime/process"
)

// ErrNoRepository says that a folder is not inside a git work tree.
var ErrNoRepository = errors.New("not inside a git repository")

// deadline bounds every git command. Only a stuck filter or clone gets near it.
const deadline = 15 * time.Minute

// settings make checkpoints durable, and keep them from running hooks, asking
// for a passphrase or leaving a process behind. The last line undoes settings of the
// user's that would hide an edit, or a part of a change, from the engine.
var settings = []string{
	"-c", "core.fsync=objects,reference", "-c", "core.hooksPath=/dev/null", "-c", "core.fsmonitor=false",
	"-c", "core.splitIndex=false", "-c", "core.sparseCheckout=false", "-c", "core.quotePath=false", "-c", "core.safecrlf=false",
	"-c", "gc.auto=0", "-c", "maintenance.auto=false", "-c", "submodule.recurse=false",
	"-c", "core.ignoreStat=false", "-c", "log.diffMerges=separate", "-c", "log.showRoot=true", "-c", "diff.suppressBlankEmpty=false",
	"-c", "diff.orderFile=/dev/null", "-c", "log.follow=false", "-c", "i18n.commitEncoding=UTF-8", "-c", "i18n.logOutputEncoding=UTF-8",
	// Hooks that are declared in settings heed no core.hooksPath.
	"-c", "hook.reference-transaction.enabled=false", "-c", "hook.post-index-change.enabled=false",
	"-c", "hook.post-checkout.enabled=false", "-c", "hook.pre-push.enabled=false",
	// A reftable has one lock for all refs, which jobs that end together take in turn.
	"-c", "reftable.lockTimeout=10000",
}

// variables override those of the user's that change what git prints, or how it reads a path.
var variables = []string{
	"GIT_OPTIONAL_LOCKS=0", "GIT_TERMINAL_PROMPT=0", "LC_ALL=C", "GIT_DIFF_OPTS=",
	"GIT_LITERAL_PATHSPECS=0", "GIT_GLOB_PATHSPECS=0", "GIT_NOGLOB_PATHSPECS=0", "GIT_ICASE_PATHSPECS=0",
}

// Repo is a repository, reached through one of the user's checkouts.
type Repo struct {
	// Dir is the top of the checkout, and CommonDir the repository's .git.
	Dir, CommonDir string
	// Owner marks git's processes for process.Sweep.
	Owner string

	env      []string
	identity func() []string
}

func newRepo(dir string) *Repo {
	repo := &Repo{Dir: dir, Owner: "git", env: append(process.Environ(), variables...)}
	repo.identity = sync.OnceValue(repo.fallbackIdentity)
	return repo
}

// Find returns the repository around dir.
func Find(ctx context.Context, dir string) (*Repo, error) {
	if _, err := os.Stat(dir); err != nil {
		return nil, err
	}
	repo := newRepo(dir)
	out, err := repo.Run(ctx, "rev-parse", "--path-format=absolute", "--show-toplevel", "--git-common-dir")
	if err != nil && strings.Contains(err.Error(), "not a git repository") {
		return nil, fmt.Errorf("%s is %w", dir, ErrNoRepository)
	} else if err != nil {
		return nil, err
	}
	repo.Dir, repo.CommonDir, _ = strings.Cut(filepath.FromSlash(out), "\n")
	return repo, nil
}

// Guess is Find without a process, for an ordinary checkout, and otherwise returns nil. It
// reads none of git's settings, so it serves only to look up what Find has found before.
func Guess(dir string) *Repo {
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		entry, err := os.Lstat(filepath.Join(dir, ".git"))
		if err == nil && entry.IsDir() {
			repo := newRepo(dir)
			repo.CommonDir = filepath.Join(dir, ".git")
			return repo
		}
		if _, notBare := os.Lstat(filepath.Join(dir, "HEAD")); err == nil || notBare == nil {
			break
		}
	}
	return nil
}

// Call is one git command.
type Call struct {
	Args []string
	// Dir is the top of the checkout unless it is set.
	Dir            string
	Env            []string
	Stdin          io.Reader
	Stdout, Stderr io.Writer
}

// IsShallow reports whether the clone's history is cut off.
func (r *Repo) IsShallow() bool {
	_, err := os.Stat(filepath.Join(r.CommonDir, "shallow"))
	return err == nil
}

// DiffTree is a call that compares trees or commits. Git would first read the checkout's
// whole index, which takes longer than most comparisons, so it is shown none.
func (r *Repo) DiffTree(args ...string) Call {
	return Call{
		Args: append([]string{"diff-tree", "-r", "--ignore-submodules=none"}, args...),
		Env:  []string{"GIT_INDEX_FILE=" + filepath.Join(r.CommonDir, "no-index")},
	}
}

// Exec runs git to its end even if ctx is cancelled, because saving work is what
// follows a cancellation.
func (r *Repo) Exec(ctx context.Context, call Call) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), deadline)
	defer cancel()
	site := process.Site{Dir: r.Dir, Env: r.env, Owner: r.Owner}
	if call.Dir != "" {
		site.Dir = call.Dir
	}
	stderr := &process.Tail{Limit: 2000}
	command := process.Command{
		Argv: slices.Concat([]string{"git"}, settings, call.Args), Env: call.Env, Stdin: call.Stdin, Stdout: call.Stdout, Stderr: stderr,
	}
	if call.Stderr != nil {
		command.Stderr = io.MultiWriter(stderr, call.Stderr)
	}
	if err := site.Run(ctx, command); err != nil {
		return &Error{Command: call.Args, Stderr: stderr.String(), Err: err}
	}
	return nil
}

// Output runs git and returns what it printed, less the last line end.
func (r *Repo) Output(ctx context.Context, call Call) (string, error) {
	var stdout bytes.Buffer
	call.Stdout = &stdout
	err := r.Exec(ctx, call)
	return strings.TrimSuffix(stdout.String(), "\n"), err
}

// Run is Output for a command that needs only arguments.
func (r *Repo) Run(ctx context.Context, args ...string) (string, error) {
	return r.Output(ctx, Call{Args: args})
}

// Error is a git command that failed.
type Error struct {
	Command []string
	Stderr  string
	Err     error
}

func (e *Error) Error() string {
	command := e.Command
	for len(command) > 2 && command[0] == "-c" {
		command = command[2:]
	}
	if e.Stderr == "" {
		return fmt.Sprintf("git %s: %v", command[0], e.Err)
	}
	return fmt.Sprintf("git %s: %s", command[0], e.Stderr)
}

func (e *Error) Unwrap() error { return e.Err }

// saidNo reports exit code 1, by which many git commands answer "no" or "none".
func saidNo(err error) bool {
	exit, ok := errors.AsType[*exec.ExitError](err)
	return ok && exit.ExitCode() == 1
}

// Fields splits the output of a command that was given -z.
func Fields(out string) []string {
	return strings.FieldsFunc(out, func(r rune) bool { return r == 0 })
}
