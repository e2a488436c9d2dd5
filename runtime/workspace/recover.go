package workspace

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"

	"github.com/conductor/conductor/runtime/machine"
)

// A worktree that may hold work which no commit has yet says so in one of two files.
const (
	// claimFile is there while a job that writes has the worktree.
	claimFile = "job.json"
	// parkedFile is there while the worktree is open to a person.
	parkedFile = "parked.json"
)

type claim struct {
	Node string      `json:"node,omitempty"`
	From machine.Rev `json:"from"`
}

func (t *Tree) mark(file string, holder claim) error {
	data, err := json.Marshal(holder)
	if err != nil {
		return err
	}
	return os.WriteFile(t.file(file), data, 0o600)
}

// Abandoned is a worktree whose job never ended.
type Abandoned struct {
	Node string
	*Tree
}

// Abandoned lists the worktrees that a dead process left in the hands of a job.
// Each stands where that job started, ready for Capture.
func (p *Pool) Abandoned() (found []Abandoned, err error) {
	for _, tree := range p.trees {
		var holder claim
		if marked, err := readJSON(tree.file(claimFile), &holder); err != nil {
			return nil, err
		} else if marked && tree.GitDir != "" {
			tree.at = holder.From
			found = append(found, Abandoned{holder.Node, tree})
		}
	}
	return found, nil
}

// Park puts the first worktree at a commit, for a person to look at and edit.
func (p *Pool) Park(ctx context.Context, at machine.Rev) error {
	if len(p.trees) == 0 || p.trees[0].GitDir == "" {
		return nil
	}
	tree := p.trees[0]
	if exists(tree.file(claimFile)) || exists(tree.file(parkedFile)) {
		return nil // it holds work that is not saved yet
	}
	if err := tree.restore(ctx, at); err != nil {
		return err
	}
	return tree.mark(parkedFile, claim{From: at})
}

// ParkedDir returns the folder that Park left open to a person, or "".
func ParkedDir(config Config) string {
	if tree := (&Pool{Config: config}).newTree(0); exists(tree.file(parkedFile)) {
		return tree.Dir
	}
	return ""
}

// Parked returns the worktree that Park left open, ready for Capture, or nil.
func (p *Pool) Parked() (*Tree, error) {
	if len(p.trees) == 0 || p.trees[0].GitDir == "" {
		return nil, nil
	}
	tree := p.trees[0]
	var holder claim
	if marked, err := readJSON(tree.file(parkedFile), &holder); !marked {
		return nil, err
	}
	tree.at = holder.From
	return tree, nil
}

// CheckSettled refuses a worktree in which a person has left a merge or rebase unfinished.
func (t *Tree) CheckSettled() error {
	// With a reftable, MERGE_MSG is the only file that tells of a cherry-pick or a revert.
	for _, name := range []string{"MERGE_HEAD", "MERGE_MSG", "CHERRY_PICK_HEAD", "REVERT_HEAD", "rebase-merge", "rebase-apply"} {
		if exists(filepath.Join(t.GitDir, name)) {
			return fmt.Errorf("a merge or rebase is under way in %s; commit or abort it first", t.Dir)
		}
	}
	return nil
}

// Unpark takes the worktree back from the person, once their edits are recorded.
func (p *Pool) Unpark() error {
	return os.RemoveAll(p.newTree(0).file(parkedFile))
}

// Unsaved lists every worktree that may hold work which no commit has.
func (p *Pool) Unsaved() ([]Abandoned, error) {
	found, err := p.Abandoned()
	if err != nil {
		return nil, err
	}
	parked, err := p.Parked()
	if parked != nil {
		found = append(found, Abandoned{"edit", parked})
	}
	return found, err
}
