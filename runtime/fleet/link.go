package fleet

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/conductor/conductor/runtime/git"
	"github.com/conductor/conductor/runtime/local"
	"github.com/conductor/conductor/runtime/machine"
	"github.com/conductor/conductor/runtime/relay"
	"github.com/conductor/conductor/runtime/store"
)

// link joins a run's folder and this machine's clones to the run's record on the remote
// of its first repository.
type link struct {
	client *Client
	*relay.Line
	remotes map[string]git.Remote
	// mirror is as it was when the folder was last held.
	mirror *store.Mirror
}

// remoteAt returns a repository's remote, with its forge's login if this machine has one.
func (c *Client) remoteAt(ctx context.Context, site store.Site, name string) (git.Remote, error) {
	repo, err := git.Find(ctx, site.Place.DirOf(name))
	if err != nil {
		return git.Remote{}, err
	}
	at := site.Remotes[name]
	if at.Destination != nil {
		if forge, err := c.Forge(*at.Destination); err == nil {
			return local.LoggedIn(ctx, forge, repo, at.Name), nil
		}
	}
	return git.Remote{Repo: repo, Name: at.Name}, nil
}

func (c *Client) newLink(ctx context.Context, id string, mirror *store.Mirror) (l *link, err error) {
	l = &link{client: c, remotes: map[string]git.Remote{}, mirror: mirror}
	for name := range mirror.Remotes {
		if l.remotes[name], err = c.remoteAt(ctx, mirror.Site, name); err != nil {
			return nil, fmt.Errorf("open a repository of run %s: %w", id, err)
		}
		l.remotes[name].Repo.Owner = c.Owner(id) + "/git"
	}
	l.Line, err = relay.Open(l.remotes[""], id, c.Seat)
	return l, err
}

// nameOf returns what a site calls the repository of a repo block, which is "" for the first.
func (l *link) nameOf(repo string) string {
	if _, ok := l.remotes[repo]; ok {
		return repo
	}
	return ""
}

// Remote implements local.Keeper. It needs no token.
func (l *link) Remote(_ context.Context, repo string) (git.Remote, error) {
	return l.remotes[l.nameOf(repo)], nil
}

// Driven implements local.Keeper.
func (l *link) Driven() bool { return l.mirror.Driven }

// BeforeExport implements local.Keeper. Only a worker could record edits.
func (*link) BeforeExport(context.Context) error { return nil }

// Shown implements local.Keeper, for a copy that has no views.
func (*link) Shown() error { return nil }

// Failed implements local.Keeper. An error on one machine stops no run.
func (*link) Failed(string) {}

// reread is for a folder that has just been held, since another process may have pulled.
func (l *link) reread(hold *store.Hold) error {
	stored, err := l.client.Store.Mirror(hold.ID)
	if stored != nil {
		*l.mirror = *stored
	}
	return err
}

// pull brings the held folder up to the remote's latest turn.
func (l *link) pull(ctx context.Context, hold *store.Hold) error {
	if err := l.reread(hold); err != nil {
		return err
	}
	if err := l.Fetch(ctx); err != nil {
		return fmt.Errorf("fetch run %s: %w", hold.ID, err)
	}
	before := l.mirror.Tip
	err := l.Turns(ctx, before, func(commit string, turn *relay.Parcel) error { return l.take(ctx, hold, commit, turn) })
	if l.mirror.Tip != before {
		err = errors.Join(err, hold.SetMirror(l.mirror))
	} else if before == "" && err == nil {
		err = fmt.Errorf("%s has no run %s", l.remotes[""].Name, hold.ID)
	}
	return err
}

// refresh is pull for a folder that is not held.
func (l *link) refresh(ctx context.Context, id string) error {
	hold, err := l.client.Store.Hold(ctx, id, mirrorPatience)
	if err != nil {
		return err
	}
	return errors.Join(l.pull(ctx, hold), hold.Release())
}

// take puts a turn into the folder and the clones. The journal comes last, so that it
// names no commit that is missing.
func (l *link) take(ctx context.Context, hold *store.Hold, commit string, turn *relay.Parcel) error {
	if turn.Origin != nil {
		if err := l.settle(hold.ID, *turn.Origin); err != nil {
			return err
		}
		// The mark comes before the journal, which would else pass for a run of this machine's own.
		if err := hold.SetMirror(l.mirror); err != nil {
			return err
		}
	}
	if err := l.unpack(ctx, turn); err != nil {
		return err
	}
	journal, _ := os.Stat(filepath.Join(hold.Dir, store.JournalFile))
	if isNew := journal == nil || journal.Size() <= turn.Offset; isNew && l.client.Seat == "" { // a worker reads no logs
		if err := writeLogs(l.client.Store.LogDir(hold.ID), turn.Logs); err != nil {
			return err
		}
	}
	if err := hold.Extend(turn.Offset, turn.Records); err != nil {
		return err
	}
	l.mirror.Tip, l.mirror.Driven = commit, turn.Driven
	return nil
}

// settle gives a new mirror its place: this machine's clones and, for a policy inside
// the first, the same folder of it as where the run began.
func (l *link) settle(id string, origin machine.Place) error {
	place := &l.mirror.Place
	if !slices.Equal(place.OtherNames(), origin.OtherNames()) {
		return fmt.Errorf("besides its first, run %s has the repositories %q, and the policy here has %q", id, origin.OtherNames(), place.OtherNames())
	}
	if moved := local.Relocate(origin, place.RepoDir); origin.PolicyDir == origin.RepoDir || strings.HasPrefix(origin.PolicyDir, origin.RepoDir+"/") {
		place.PolicyDir, place.Policy = moved.PolicyDir, moved.Policy
	}
	return nil
}

// unpack puts a parcel's commits on their refs. Those that come with an origin are the
// bases, and all others build on them or on their history, which a shallow clone lacks.
func (l *link) unpack(ctx context.Context, parcel *relay.Parcel) error {
	for _, pack := range parcel.Packs {
		var err error
		repo := l.remotes[pack.Repo].Repo
		if parcel.Origin != nil || repo.IsShallow() {
			err = l.unpackAndDeepen(ctx, pack)
		} else {
			err = repo.UnpackNext(ctx, pack.Objects)
		}
		for ref, commit := range pack.Refs {
			if err == nil {
				err = repo.SetRef(ctx, ref, commit)
			}
		}
		if err != nil {
			return fmt.Errorf("%s: %w", repo.Dir, err)
		}
	}
	return nil
}

// unpackAndDeepen also fetches what the pack builds on, if the clone is behind its remote or shallow.
func (l *link) unpackAndDeepen(ctx context.Context, pack relay.Pack) error {
	remote, commits := l.remotes[pack.Repo], slices.Collect(maps.Values(pack.Refs))
	if remote.Repo.Unpack(ctx, bytes.NewReader(pack.Objects), commits) == nil {
		return nil
	}
	if err := errors.Join(remote.Unshallow(ctx), remote.Copy(ctx, "+refs/heads/", "refs/conductor/published"+l.client.Seat+"/")); err != nil {
		return err
	}
	return remote.Repo.Unpack(ctx, bytes.NewReader(pack.Objects), commits)
}

// pack returns what a clone that has the known commits needs for a ref.
func (l *link) pack(ctx context.Context, repo, ref, commit string, known ...machine.Rev) (relay.Pack, error) {
	var had []string
	for _, rev := range known {
		if rev.Commit != "" {
			had = append(had, rev.Commit)
		}
	}
	var objects bytes.Buffer
	repo = l.nameOf(repo)
	err := l.remotes[repo].Repo.PackSince(ctx, &objects, had, []string{commit})
	return relay.Pack{Repo: repo, Refs: map[string]string{ref: commit}, Objects: objects.Bytes()}, err
}

// readLogs returns the ends of those files that exist.
func readLogs(paths ...string) (logs []relay.Log) {
	const largest = 4 << 20
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			continue
		}
		if len(text) > largest {
			text = append(fmt.Appendf(nil, "… (the output passed %d MiB, so only its end follows)\n", largest>>20), text[len(text)-largest:]...)
		}
		logs = append(logs, relay.Log{Name: filepath.Base(path), Text: text, Whole: filepath.Ext(path) != ".log"})
	}
	return logs
}

func writeLogs(dir string, logs []relay.Log) error {
	for _, log := range logs {
		mode := os.O_APPEND
		if log.Whole {
			mode = os.O_TRUNC
		}
		file, err := os.OpenFile(filepath.Join(dir, filepath.Base(log.Name)), os.O_WRONLY|os.O_CREATE|mode, 0o600)
		if err != nil {
			return err
		}
		_, err = file.Write(log.Text)
		if err = errors.Join(err, file.Close()); err != nil {
			return err
		}
	}
	return nil
}
