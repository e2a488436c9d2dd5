package survey

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/conductor/conductor/compiler"
	"github.com/conductor/conductor/runtime/git"
	"github.com/conductor/conductor/runtime/process"
	"github.com/conductor/conductor/runtime/secret"
)

// Folder is a project on the user's disk, in git or not.
type Folder struct {
	Dir string
	// Repo is what the policy says of it. It may be nil.
	Repo *compiler.Repo
	// SetupIsGuess says that conductor found Repo.Setup itself. It is then run only
	// if the folder has no packages installed.
	SetupIsGuess bool
	// Owner marks the programs for process.Sweep. It may be empty.
	Owner string
}

// Open reads the folder as it stands, uncommitted work included. The caller must
// close the project.
func (f Folder) Open(ctx context.Context) (*Project, error) {
	if f.Repo == nil {
		f.Repo = &compiler.Repo{}
	}
	p, err := f.projectAt(f.Dir)
	if err != nil {
		return nil, err
	}
	listed, err := f.list(ctx, "--cached", "--others", "--exclude-standard", "-x", "node_modules", "-x", ".venv", "-x", "__pycache__")
	if err != nil {
		p.Close()
		return nil, fmt.Errorf("list the files of %s: %w", f.Dir, err)
	}
	for _, name := range listed {
		if info, err := fs.Lstat(p.FS, name); err == nil && !info.IsDir() { // not deleted, and no submodule
			p.Files = append(p.Files, name)
		}
	}
	dotEnv, _ := fs.ReadFile(p.FS, ".env")
	p.Redact = secret.New(os.Environ(), dotEnv).String
	p.copy = func(ctx context.Context) (*Project, error) { return f.copyOf(ctx, p, listed) }
	return p, nil
}

func (f Folder) projectAt(dir string) (*Project, error) {
	p, err := rootedAt(dir)
	if err != nil {
		return nil, err
	}
	p.Test, p.TestReport, p.Start, p.Policy = f.Repo.Test.ConstantArgv(), f.Repo.TestReport.ConstantArgv(), f.Repo.Start.ConstantArgv(), f.Repo.Survey
	p.Run = func(ctx context.Context, argv, env []string, stdout, stderr io.Writer) error {
		// Neither Python nor `uv run` is to write to an environment that is the user's.
		site := process.Site{Dir: dir, Env: append(process.Environ(), "PYTHONDONTWRITEBYTECODE=1", "UV_NO_SYNC=1"), Owner: f.Owner + "/" + rand.Text()}
		return site.RunAndSweep(ctx, process.Command{Argv: argv, Env: env, Stdout: stdout, Stderr: stderr})
	}
	return p, nil
}

func rootedAt(dir string) (*Project, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	p := &Project{Dir: dir, FS: root.FS()}
	p.OnClose(func() { _ = root.Close() })
	return p, nil
}

// list runs `git ls-files`. A folder outside git borrows an empty repository, so
// that its .gitignore files count all the same.
func (f Folder) list(ctx context.Context, options ...string) ([]string, error) {
	site := process.Site{Dir: f.Dir, Env: process.Environ(), Owner: f.Owner + "/git"}
	if _, err := git.Find(ctx, f.Dir); errors.Is(err, git.ErrNoRepository) {
		empty, err := os.MkdirTemp("", "conductor-git-")
		if err != nil {
			return nil, err
		}
		defer func() { _ = os.RemoveAll(empty) }()
		if err := site.Run(ctx, process.Command{Argv: []string{"git", "init", "--quiet", "--bare", "--template=", empty}}); err != nil {
			return nil, err
		}
		site.Env = append(site.Env, "GIT_DIR="+empty, "GIT_WORK_TREE="+f.Dir)
	} else if err != nil {
		return nil, err
	}
	var listing strings.Builder
	err := site.Run(ctx, process.Command{Argv: append([]string{"git", "-c", "core.fsmonitor=false", "ls-files", "-z"}, options...), Stdout: &listing})
	names := git.Fields(listing.String())
	for i, name := range names {
		names[i] = strings.TrimSuffix(name, "/")
	}
	slices.Sort(names)
	return slices.Compact(names), err
}
