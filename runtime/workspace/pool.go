// Package workspace keeps a run's git worktrees: it makes and sets them up,
// lends them to jobs, and turns what a job leaves in one into a commit.
package workspace

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"

	"github.com/conductor/conductor/runtime/git"
	"github.com/conductor/conductor/runtime/machine"
)

// Config says where a run's worktrees are.
type Config struct {
	Repo *git.Repo
	// Name starts the names of the worktrees, and is unique on this machine.
	Name string
	// Root is the folder of this run's worktrees, and Slots the one in which all
	// runs on this machine claim their slot numbers.
	Root, Slots string
}

// Recipe says how a new worktree is made ready.
type Recipe struct {
	// Copy lists files of the user's checkout to copy in.
	Copy []string
	// Ignore holds patterns of files that are never committed.
	Ignore []string
	// Setup runs the project's set-up command. It may be nil.
	Setup func(context.Context, *Tree) error
	// Update takes its place in a worktree whose dependencies have changed. It may be nil.
	Update func(context.Context, *Tree) error
	// SetupName tells one such command from another. A worktree that another has set up is made again.
	SetupName string
}

// Pool holds the worktrees of one run. It is safe for concurrent use.
type Pool struct {
	Config
	mu    sync.Mutex
	trees []*Tree
	// lastUsed maps a node to the worktree that it ran in.
	lastUsed map[string]*Tree

	snapshotting sync.Mutex
}

// Open finds the worktrees that earlier processes left for the run.
func Open(config Config) (*Pool, error) {
	pool := &Pool{Config: config, lastUsed: map[string]*Tree{}}
	for number := 0; ; number++ {
		tree := pool.newTree(number)
		if _, err := os.Stat(tree.meta); errors.Is(err, os.ErrNotExist) {
			return pool, nil
		}
		if err := tree.load(); err != nil {
			return nil, err
		}
		pool.trees = append(pool.trees, tree)
	}
}

// Need is a job's request for a worktree.
type Need struct {
	Node string
	// After names the nodes that the job follows. It gets one of their worktrees
	// if it can, so that a chain of steps keeps its ignored files.
	After []string
	At    machine.Rev
	Use   Use
}

// Use says what a job does in a worktree.
type Use int

// The uses of a worktree.
const (
	// Share is for read-only commands. They may run beside each other, and see
	// what others of their kind left, so that no git command is needed between them.
	Share Use = iota
	// Inspect gets an exact copy of the commit, and its changes are thrown away.
	Inspect
	// Write is Inspect, but its changes are kept, even through a crash.
	Write
)

// Take lends a worktree that is set up and stands at the needed commit.
func (p *Pool) Take(ctx context.Context, need Need, recipe Recipe) (*Tree, error) {
	tree, err := p.claim(need)
	if err != nil {
		return nil, err
	}
	if err := tree.prepare(ctx, need, recipe); err != nil {
		p.Release(tree)
		return nil, err
	}
	return tree, nil
}

func (p *Pool) claim(need Need) (*Tree, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	isThere := func(t *Tree) bool { return t.wanted == need.At.Commit }
	isFree := func(t *Tree) bool { return t.users == 0 || need.Use == Share && t.use == Share && isThere(t) }
	var candidates []*Tree
	for _, node := range need.After {
		if tree := p.lastUsed[node]; tree != nil && isFree(tree) {
			candidates = append(candidates, tree)
		}
	}
	if len(candidates) == 0 {
		candidates = slices.DeleteFunc(slices.Clone(p.trees), func(t *Tree) bool { return !isFree(t) })
	}
	if len(candidates) == 0 {
		tree := p.newTree(len(p.trees))
		if err := os.MkdirAll(tree.meta, 0o700); err != nil {
			return nil, fmt.Errorf("make a worktree: %w", err)
		}
		p.trees, candidates = append(p.trees, tree), []*Tree{tree}
	}
	tree := candidates[max(0, slices.IndexFunc(candidates, isThere))]
	tree.users, tree.use, tree.wanted = tree.users+1, need.Use, need.At.Commit
	p.lastUsed[need.Node] = tree
	return tree, nil
}

// Release takes a worktree back, unless it holds work that could not be
// committed. That one is lent to nobody, and the next process tries again.
func (p *Pool) Release(tree *Tree) {
	if tree.unsaved {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if tree.users--; tree.users == 0 {
		tree.wanted = tree.at.Commit
	}
}

// Remove deletes every worktree. The caller has saved what they hold.
func (p *Pool) Remove() error {
	var failures []error
	for _, tree := range p.trees {
		failures = append(failures, tree.remove())
	}
	p.trees = nil
	return errors.Join(append(failures, removeAll(p.Root))...)
}

// Dirs lists the folders of the worktrees.
func (p *Pool) Dirs() (dirs []string) {
	for _, tree := range p.trees {
		dirs = append(dirs, tree.Dir)
	}
	return dirs
}
