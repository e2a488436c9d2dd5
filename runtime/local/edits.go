package local

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/conductor/conductor/runtime/git"
	"github.com/conductor/conductor/runtime/machine"
	"github.com/conductor/conductor/runtime/report"
)

// TakeEdits stages what people have changed since the run stopped, as work that all
// later steps and gates build on: in its worktree, on its branches, and on the
// branches of its pull requests. It returns the commits that hold those edits.
func (s *Session) TakeEdits(ctx context.Context) (taken []machine.Rev, err error) {
	defer func() {
		if err != nil {
			s.taken = nil
		}
	}()
	for _, line := range slices.Collect(s.State().Lines()) {
		edits, err := s.editsOf(ctx, line)
		if err != nil {
			return nil, err
		}
		if len(edits) == 0 {
			continue
		}
		repo := s.depotOf(line.Repo.Name).repo
		combined, err := repo.Combine(ctx, append([]machine.Rev{line.Tip}, edits...), "Combine the run's work with edits by hand\n")
		if conflict, ok := errors.AsType[*git.ConflictError](err); ok {
			return nil, fmt.Errorf("the edits to %s, in its worktree, on it or on its remote, do not merge: %w. Settle that in one place, undo it in the other, and try again",
				s.State().BranchOf(line), conflict)
		} else if err != nil {
			return nil, err
		} else if combined == line.Tip {
			continue
		}
		_, base := s.State().Pin.BaseOf(line.Repo.Name)
		changed, err := repo.Changed(ctx, base.Tree, combined.Tree)
		if err != nil {
			return nil, err
		}
		edited := machine.Event{Type: machine.Edited, Rev: &combined, Touches: s.State().Plan.Intent.LimitsTouched(changed)}
		if line.Item != nil {
			edited.Node = line.NodeID(machine.DeliverNode)
		}
		ref := s.ref("work", "edits")
		if err := errors.Join(repo.SetRef(ctx, ref, combined.Commit), s.Decide(ctx, edited)); err != nil {
			return nil, err
		}
		s.Edits = append(s.Edits, Edit{ref, line.Repo.Name, combined.Commit})
		taken = append(taken, combined)
	}
	return taken, nil
}

// branchEdit is where a person left a branch.
type branchEdit struct {
	branch *git.Branch
	commit string
}

// Commit stores what is staged. Only then do edits of branches count as taken in:
// one that was marked so and then dropped would be lost when its branch next moves.
func (s *Session) Commit(ctx context.Context) error {
	if err := s.run.Commit(); err != nil {
		return err
	}
	for _, edit := range s.taken {
		if err := edit.branch.MarkPlaced(ctx, edit.commit); err != nil {
			return err
		}
	}
	s.taken = nil
	return nil
}

func (s *Session) editsOf(ctx context.Context, line *machine.Line) (edits []machine.Rev, err error) {
	if line.Item == nil {
		if inWorktree, err := s.saveParked(ctx); err != nil {
			return nil, err
		} else if inWorktree != nil {
			edits = append(edits, *inWorktree)
		}
	}
	branch := s.branchOf(line)
	local, _, err := branch.Tip(ctx)
	if err != nil {
		return nil, err
	}
	if !line.Editable() {
		if s.State().Knows(local) { // anything else stays where it is, and keeps the branch from moving
			branch.Account(local)
		} else if local != "" && line.Delivered() {
			return nil, fmt.Errorf("%s has commits of yours, but that item is finished and the run would leave them out. Move them to %s, then put the item's branch back: git branch -f %[1]s %.12[3]s",
				s.State().BranchOf(line), s.State().Branch, line.Tip.Commit)
		}
		return nil, nil
	}
	branch.Account(local)
	placed, err := branch.Placed(ctx)
	if err != nil {
		return nil, err
	}
	if local != "" && local != placed {
		rev, err := branch.Repo.Resolve(ctx, local)
		if err == nil && placed != "" {
			rev, err = branch.Repo.OnTopOf(ctx, placed, rev)
		}
		if err != nil {
			return nil, err
		} else if !s.State().Knows(rev.Commit) {
			edits = append(edits, rev)
		}
		s.taken = append(s.taken, branchEdit{branch, local})
	}
	if pushed := s.pushedTip(ctx, line); pushed != "" && !s.State().Knows(pushed) {
		rev, err := branch.Repo.Resolve(ctx, pushed)
		return append(edits, rev), err
	}
	return edits, nil
}

// pushedTip returns the commit of a line's branch on its remote, if the line has yet
// to push there again. Being offline is no reason to stop: a push drops nothing.
func (s *Session) pushedTip(ctx context.Context, line *machine.Line) string {
	state := s.State()
	delivery, escalation := state.Node(line.NodeID(machine.DeliverNode)), state.Node(line.NodeID(machine.EscalateNode))
	if state.DestinationOf(line) == nil || line.Delivered() || delivery.Attempts+escalation.Attempts == 0 {
		return ""
	}
	commit := ""
	remote, err := s.keeper.Remote(ctx, line.Repo.Name)
	if err == nil {
		commit, err = remote.Fetch(ctx, report.RemoteBranch(state, line))
	}
	if err != nil {
		s.engine.Log.Warn("cannot look for people's commits on the remote", "error", s.secrets.String(err.Error()))
		return ""
	}
	return commit
}

// saveParked commits what a person left in the run's worktree, if anything.
func (s *Session) saveParked(ctx context.Context) (*machine.Rev, error) {
	tree, err := s.home.pool.Parked()
	if tree == nil {
		return nil, err
	}
	if err := tree.CheckSettled(); err != nil {
		return nil, err
	}
	parkedAt := tree.At()
	rev, err := s.worker(ctx, s.home).Salvage(ctx, tree, "Edit by hand\n", s.ref("work", "edit"))
	if rev == nil || s.State().Knows(rev.Commit) && rev.Tree == s.State().Tip.Tree {
		return nil, err
	}
	*rev, err = s.home.repo.OnTopOf(ctx, parkedAt.Commit, *rev)
	return rev, err
}
