package workspace

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/google/renameio/v2/maybe"

	"github.com/conductor/conductor/runtime/git"
	"github.com/conductor/conductor/runtime/machine"
)

// Tree is one worktree. Its HEAD is detached, so the run's branch stays free for
// the user to check out.
//
// Jobs can write to the worktree and to its git folder, so the engine relies on
// neither: it names the repository in every command and keeps its own index.
type Tree struct {
	Dir string
	stored

	pool *Pool
	// meta is the engine's folder for this worktree.
	meta string

	// The pool's lock guards these.
	users  int
	use    Use
	wanted string

	// preparing guards the rest among the jobs that share the worktree.
	preparing sync.Mutex
	// at is the commit that the worktree was last brought to.
	at    machine.Rev
	state cleanliness
	// unsaved is set from when a job may write until its work is kept.
	unsaved bool
}

// stored is what outlives the process. It is written once the worktree is set up.
type stored struct {
	GitDir string `json:"git_dir"`
	// Slot is unique among the worktrees on this machine, for choosing ports.
	Slot int `json:"slot"`
	// Local lists what copying and setting up left untracked. A folder ends in "/".
	Local  []string `json:"local"`
	Copies []string `json:"copies"`
	// SetupName is that of its recipe.
	SetupName string `json:"setup"`
	// SetUpAt is a commit that has the manifests for which it was set up.
	SetUpAt string `json:"set_up_at"`
}

type cleanliness int

const (
	unknown cleanliness = iota
	// shared is exact but for what read-only commands have left.
	shared
	exact
)

func (p *Pool) newTree(number int) *Tree {
	return &Tree{
		Dir:  filepath.Join(p.Root, fmt.Sprintf("%s-%d", p.Name, number)),
		meta: filepath.Join(p.Root, fmt.Sprintf("engine-%d", number)),
		pool: p,
	}
}

func (t *Tree) file(name string) string { return filepath.Join(t.meta, name) }

// load leaves GitDir empty for a worktree that must be made again.
func (t *Tree) load() error {
	if found, err := readJSON(t.file("tree.json"), &t.stored); !found {
		return err
	}
	for _, dir := range []string{t.Dir, t.GitDir} {
		if _, err := os.Stat(dir); errors.Is(err, os.ErrNotExist) {
			t.stored = stored{}
		}
	}
	if err := os.Remove(t.file("index.lock")); !errors.Is(err, os.ErrNotExist) {
		return err
	}
	return nil
}

func (t *Tree) prepare(ctx context.Context, need Need, recipe Recipe) error {
	t.preparing.Lock()
	defer t.preparing.Unlock()
	var err error
	if t.GitDir == "" || t.SetupName != recipe.SetupName {
		err = t.create(ctx, need.At, recipe)
	} else if t.at != need.At || t.state == unknown || t.state == shared && need.Use != Share {
		err = t.restore(ctx, need.At)
	}
	if err == nil {
		err = t.followManifests(ctx, recipe)
	}
	if err != nil {
		return err
	}
	if t.state = unknown; need.Use == Share {
		t.state = shared
	}
	if need.Use == Write {
		err = t.mark(claimFile, claim{Node: need.Node, From: need.At})
		t.unsaved = err == nil
	}
	return err
}

// At returns the commit that the worktree was last brought to.
func (t *Tree) At() machine.Rev { return t.at }

// Scratch returns a private folder for the sandbox of this worktree.
func (t *Tree) Scratch() string { return t.file("sandbox") }

// ContainerHome returns a folder to be $HOME in this worktree's containers.
func (t *Tree) ContainerHome() string { return t.file("home") }

// seeEveryEdit undoes settings by which git would miss an edit that keeps a file's size and time.
var seeEveryEdit = []string{"-c", "core.trustCtime=true", "-c", "core.checkStat=default"}

func (t *Tree) call(args ...string) git.Call {
	return git.Call{
		Args: slices.Concat(seeEveryEdit, []string{"-c", "core.excludesFile=" + t.file("exclude")}, args),
		Dir:  t.Dir,
		Env: []string{
			"GIT_DIR=" + t.GitDir, "GIT_COMMON_DIR=" + t.pool.Repo.CommonDir,
			"GIT_WORK_TREE=" + t.Dir, "GIT_INDEX_FILE=" + t.file("index"),
		},
	}
}

// Git runs git in the worktree, with the engine's index.
func (t *Tree) Git(ctx context.Context, args ...string) (string, error) {
	return t.pool.Repo.Output(ctx, t.call(args...))
}

func readJSON[T any](path string, into *T) (found bool, err error) {
	data, err := os.ReadFile(path)
	if errors.Is(err, os.ErrNotExist) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	return json.Unmarshal(data, into) == nil, nil // a file that a crash cut short was never relied on
}

func (t *Tree) store() error {
	data, err := json.Marshal(t.stored)
	if err != nil {
		return err
	}
	return maybe.WriteFile(t.file("tree.json"), data, 0o600)
}
