package survey

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/conductor/conductor/internal/filecopy"
	"github.com/conductor/conductor/runtime/git"
	"github.com/conductor/conductor/stdlib/detect"
)

// copyOf makes the folder in which the project's own code runs. It has what git
// would track, what is installed, and what the policy copies into a worktree.
func (f Folder) copyOf(ctx context.Context, p *Project, listed []string) (*Project, error) {
	parent, err := os.MkdirTemp("", "conductor-check-")
	if err != nil {
		return nil, err
	}
	p.OnClose(func() { _ = os.RemoveAll(parent) })
	if parent, err = filepath.EvalSymlinks(parent); err != nil {
		return nil, err
	}
	dir := filepath.Join(parent, filepath.Base(f.Dir))
	p.scratchDir.Store(&dir)
	setup := f.Repo.Setup.ConstantArgv()
	if f.SetupIsGuess && f.installed() {
		setup = nil
	}
	if err := f.fill(ctx, dir, listed, setup == nil); err != nil {
		return nil, fmt.Errorf("the project could not be copied: %w", err)
	}
	scratch, err := f.projectAt(dir)
	if err != nil {
		return nil, err
	}
	p.OnClose(scratch.Close)
	scratch.Files, scratch.Start, scratch.Policy = p.Files, p.Start, p.Policy
	if setup != nil {
		if output, err := scratch.Output(ctx, setup); err != nil {
			return nil, fmt.Errorf("the set-up `%s` failed: %w\n%s", Display(setup), err, LastLines(output))
		}
	}
	return scratch, nil
}

// fill lends a Python environment, which cannot be moved, unless a set-up would write to it.
func (f Folder) fill(ctx context.Context, dir string, listed []string, lend bool) error {
	if err := os.Mkdir(dir, 0o700); err != nil {
		return err
	}
	if repo, err := git.Find(ctx, f.Dir); err == nil && repo.Dir == f.Dir {
		// Builds ask git for a version. One that cannot will say so itself.
		if _, err := repo.Run(ctx, "clone", "--quiet", "--shared", "--no-checkout", "--template=", f.Dir, dir); err == nil {
			_ = repo.Exec(ctx, git.Call{Dir: dir, Args: []string{"read-tree", "HEAD"}})
		}
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	wanted := slices.Concat(listed, f.Repo.Copy)
	for _, name := range listed {
		switch folder := path.Dir(name); path.Base(name) {
		case "package.json":
			wanted = append(wanted, path.Join(folder, "node_modules"))
		case "pyproject.toml", "setup.py", "requirements.txt", "manage.py":
			if environment := f.environment(folder); environment != "" && (lend || f.SetupIsGuess && folder != ".") {
				_ = root.MkdirAll(folder, 0o755)                          // copying the manifest will say what is wrong
				_ = root.Symlink(environment, path.Join(folder, ".venv")) // another manifest may have led here already
				wanted = slices.DeleteFunc(wanted, func(name string) bool { return path.Base(name) == ".venv" })
			}
		}
	}
	for _, name := range wanted {
		if err := errors.Join(ctx.Err(), copyTree(f.Dir, root, name)); err != nil {
			return err
		}
	}
	return nil
}

// installed reports whether the packages of each stack at the top are there already.
func (f Folder) installed() bool {
	stacks := detect.Commands(os.DirFS(f.Dir)).Stacks
	node, python := slices.Contains(stacks, "node"), slices.Contains(stacks, "python")
	return (node || python) && (!node || f.holds("node_modules")) && (!python || f.environment(".") != "")
}

// environment returns the path of a folder's Python environment, or "".
func (f Folder) environment(folder string) string {
	for _, name := range []string{".venv", "venv"} {
		if f.holds(path.Join(folder, name, "pyvenv.cfg")) {
			return filepath.Join(f.Dir, folder, name)
		}
	}
	return ""
}

func (f Folder) holds(name string) bool {
	_, err := os.Stat(filepath.Join(f.Dir, name))
	return err == nil
}

// copyTree passes over what is missing, or copied already.
func copyTree(from string, to *os.Root, name string) error {
	source := filepath.Join(from, name)
	if err := to.MkdirAll(path.Dir(name), 0o755); err != nil {
		return err
	}
	return filepath.WalkDir(source, func(file string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Name() == ".git" { // a submodule's would lead back to the user's repository
			if entry.IsDir() {
				return fs.SkipDir
			}
			return nil
		}
		if err == nil {
			err = filecopy.Dated(to, name+filepath.ToSlash(strings.TrimPrefix(file, source)), file, entry)
		}
		if errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrExist) {
			return nil
		}
		return err
	})
}
