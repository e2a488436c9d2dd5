package local

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/conductor/conductor/runtime/evidence"
	"github.com/conductor/conductor/runtime/git"
	"github.com/conductor/conductor/runtime/machine"
	"github.com/conductor/conductor/runtime/store"
)

// Export writes the run and its commits as an archive.
func (s *Session) Export(ctx context.Context, w io.Writer) error {
	if err := s.keeper.BeforeExport(ctx); err != nil {
		return err
	}
	return s.archive(ctx, w)
}

// archive writes the run as the journal has it, even while jobs are under way.
func (s *Session) archive(ctx context.Context, w io.Writer) error {
	state := s.State()
	manifest := evidence.Manifest{PolicyHash: evidence.PolicyHash(state.Plan.Sources), Refs: map[string]map[string]string{}}
	for _, d := range s.depots {
		refs, err := d.repo.Refs(ctx, git.RunRefs(state.ID)+"work/") // saved work may have been refused for holding a secret
		if manifest.Refs[d.name] = refs; err != nil {
			return err
		}
	}
	journal, err := os.Open(filepath.Join(s.run.Dir, store.JournalFile))
	if err != nil {
		return err
	}
	defer journal.Close() //nolint:errcheck // it was only read
	manifest.Run = s.engine.Describe(ctx, &store.Snapshot{State: state}, s.home.repo)
	manifest.Run.Worktree = ""
	return evidence.Write(w, manifest, journal, func(repo string, pack io.Writer) error {
		_, base := state.Pin.BaseOf(repo)
		return s.depotOf(repo).repo.Pack(ctx, pack, base.Commit, slices.Sorted(maps.Values(manifest.Refs[repo])))
	})
}

// checkpoint hands the stored run to the engine's Checkpoint, if it has one.
func (s *Session) checkpoint(ctx context.Context) error {
	if s.engine.Checkpoint == nil {
		return nil
	}
	ctx = context.WithoutCancel(ctx) // half a save would leave its outcome unknown
	var archive bytes.Buffer
	if err := s.archive(ctx, &archive); err != nil {
		return err
	}
	return s.engine.Checkpoint(ctx, archive.Bytes())
}

// Import makes an exported run one of this project's. Nothing of it is run.
func (e *Engine) Import(ctx context.Context, archive *evidence.Archive, place machine.Place) (*Session, error) {
	state := archive.State
	if !slices.Equal(place.OtherNames(), state.Place.OtherNames()) {
		return nil, fmt.Errorf("besides its first, the run has the repositories %q, and the policy here has %q", state.Place.OtherNames(), place.OtherNames())
	}
	hold, err := e.Store.Draft(ctx, state.ID)
	if err != nil {
		return nil, err
	}
	session := ownSession(nil, nil)
	if session.bench, err = e.newBench(ctx, hold, place, state.Plan.Repos, nil); err == nil {
		err = session.receive(ctx, archive)
	}
	if err == nil {
		now := time.Now().UTC()
		moved := machine.Event{Type: machine.Moved, Time: now, By: session.home.repo.Person(ctx), Place: &place}
		session.run, err = hold.Begin(slices.Concat(archive.Events, state.Unfinished(now), []machine.Event{moved})...)
	}
	if err != nil {
		return nil, errors.Join(err, hold.Delete(), hold.Release())
	}
	return session, nil
}

// receive puts an archive's commits, refs and branches into the repositories.
func (b *bench) receive(ctx context.Context, archive *evidence.Archive) error {
	state := archive.State
	for _, d := range b.depots {
		_, base := state.Pin.BaseOf(d.name)
		commits := append(slices.Collect(maps.Values(archive.Refs[d.name])), base.Commit)
		if err := archive.WithPack(d.name, func(pack io.Reader) error { return d.repo.Unpack(ctx, pack, commits) }); err != nil {
			return err
		}
		for ref, commit := range archive.Refs[d.name] {
			if err := d.repo.SetRef(ctx, ref, commit); err != nil {
				return err
			}
		}
	}
	for line := range state.Lines() {
		// A branch that is here already is left for the next resume to compare with the run.
		branch := b.depotOf(line.Repo.Name).branch(state.BranchOf(line))
		tip, _, err := branch.Tip(ctx)
		if err == nil && tip == "" && line.HasBranch() {
			err = branch.Move(ctx, line.Tip.Commit)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
