package local

import (
	"context"
	"time"
)

// recover ends, in the journal, each job that a dead process left running, once
// the work of that job is on a ref.
func (s *Session) recover(ctx context.Context) error {
	for _, d := range s.depots {
		d.repo.BreakLocks(s.hold.ID)
	}
	saved, err := s.Salvage(ctx)
	if err != nil {
		return err
	}
	lost := s.State().Unfinished(time.Now().UTC())
	for _, event := range lost {
		event.Result.Saved = saved[event.Node]
	}
	return s.run.Record(lost...)
}

// Salvage commits what is in the worktrees of jobs that never ended, and returns the refs by node.
func (s *Session) Salvage(ctx context.Context) (map[string]string, error) {
	saved := map[string]string{}
	for _, d := range s.depots {
		abandoned, err := d.pool.Abandoned()
		if err != nil {
			return nil, err
		}
		for _, left := range abandoned {
			ref := s.ref("saved", left.Node)
			rev, err := s.worker(ctx, d).Salvage(ctx, left.Tree, "Unfinished work of "+left.Node, ref)
			if err != nil {
				return nil, err
			}
			if rev != nil {
				saved[left.Node] = ref
			}
		}
	}
	return saved, nil
}
