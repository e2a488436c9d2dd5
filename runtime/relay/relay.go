// Package relay carries a run between machines through a git remote. Everything that
// it sends is sealed with a key that they share, since all who can clone can read a ref.
//
// A run's record is a chain of commits, its turns. Each is pushed without force, so of
// two machines that write the next turn only one succeeds.
package relay

import (
	"bytes"
	"compress/gzip"
	"context"
	"crypto/cipher"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/conductor/conductor/runtime/git"
	"github.com/conductor/conductor/runtime/secret"
)

// KeyVariable holds the key.
const KeyVariable = "CONDUCTOR_TEMPORAL_KEY"

const (
	remoteFolder = "relay/"
	turnsRef     = "turns"
	// largestInline is the most that an envelope holds itself.
	largestInline = 1 << 10
)

// Line is one run's place on a remote.
type Line struct {
	remote git.Remote
	id     string
	// there and here are the prefixes of its refs on the remote, and of their copies.
	there, here string
	seal        cipher.AEAD
}

// Open makes no request. Reader tells apart those that share a clone.
func Open(remote git.Remote, runID, reader string) (*Line, error) {
	key, err := secret.ReadSharedKey(KeyVariable)
	if err != nil {
		return nil, err
	}
	seal, err := key.Seal("run " + runID)
	return &Line{remote: remote, id: runID, there: git.RunRefs(runID) + remoteFolder, here: git.RunRefs(runID) + "relayed" + reader + "/", seal: seal}, err
}

// Tips has the latest turn of each run that a remote has.
func Tips(ctx context.Context, remote git.Remote) (map[string]string, error) {
	prefix, suffix, _ := strings.Cut(git.RunRefs("*")+remoteFolder+turnsRef, "*")
	refs, err := remote.List(ctx, prefix+"*"+suffix)
	tips := map[string]string{}
	for ref, commit := range refs {
		if id, ok := strings.CutPrefix(strings.TrimSuffix(ref, suffix), prefix); ok && !strings.Contains(id, "/") {
			tips[id] = commit
		}
	}
	return tips, err
}

// Fetch brings what the remote has now, for Turns and Receive.
func (l *Line) Fetch(ctx context.Context) error { return l.remote.Copy(ctx, l.there, l.here) }

// Forget drops the copies that Fetch has made.
func (l *Line) Forget(ctx context.Context) error {
	deletions, err := l.remote.Repo.Run(ctx, "for-each-ref", "--format=delete %(refname)", l.here)
	if deletions == "" {
		return err
	}
	return l.remote.Repo.Exec(ctx, git.Call{Args: []string{"update-ref", "--stdin"}, Stdin: strings.NewReader(deletions + "\n")})
}

// Turns passes visit each turn after the given one, or for "" each of all.
func (l *Line) Turns(ctx context.Context, after string, visit func(commit string, turn *Parcel) error) error {
	args := []string{"rev-list", "--reverse", "--first-parent", "--ignore-missing", l.here + turnsRef}
	if after != "" {
		args = append(args, "^"+after)
	}
	out, err := l.remote.Repo.Run(ctx, append(args, "--")...)
	if err != nil {
		return err
	}
	commits := strings.Fields(out)
	return l.remote.Repo.Unload(ctx, commits, func(i int, sealed []byte) error {
		turn, err := l.open(sealed, "the turn after "+after)
		if after = commits[i]; err != nil {
			return err
		}
		return visit(after, turn)
	})
}

// Append pushes the turn that follows the given one, and with it removes from the remote
// the envelopes that it has taken in. It returns git.ErrDiverged if another came first.
func (l *Line) Append(ctx context.Context, after string, turn *Parcel, taken []Envelope) (commit string, err error) {
	sealed, err := l.close(turn, "the turn after "+after)
	if err == nil {
		commit, err = l.remote.Repo.Load(ctx, after, sealed)
	}
	if err != nil {
		return "", err
	}
	return commit, l.remote.PushAndDrop(ctx, commit, l.there+turnsRef, l.refsOf(taken))
}

// CheckPush makes sure that a turn would be let in, and sends nothing.
func (l *Line) CheckPush(ctx context.Context, anyCommit string) error {
	return l.remote.PushRef(ctx, anyCommit, l.there+turnsRef, "--dry-run")
}

// Envelope is a parcel as it passes through a workflow's history: whole if it is small,
// and otherwise by name. It opens only under the name that it was sent with.
type Envelope struct {
	Name   string
	Sealed []byte `json:",omitempty"`
}

// Posted reports whether the parcel is on the remote, if it is anywhere.
func (e Envelope) Posted() bool { return e.Sealed == nil }

func (e Envelope) ref() string { return "parcels/" + e.Name }

// Send posts a parcel that has commits or is large, and any that mustPost. No later
// parcel can take the name of one that is posted.
func (l *Line) Send(ctx context.Context, name string, parcel *Parcel, mustPost bool) (Envelope, error) {
	envelope := Envelope{Name: name}
	sealed, err := l.close(parcel, envelope.ref())
	if err != nil {
		return envelope, err
	} else if !mustPost && len(parcel.Packs) == 0 && len(sealed) <= largestInline {
		return Envelope{name, sealed}, nil
	}
	commit, err := l.remote.Repo.Load(ctx, "", sealed)
	if err != nil {
		return envelope, err
	}
	return envelope, l.remote.PushRef(ctx, commit, l.there+envelope.ref())
}

// Receive returns the parcel of each envelope, or nil for one that was never posted.
func (l *Line) Receive(ctx context.Context, envelopes ...Envelope) (parcels []*Parcel, err error) {
	parcels = make([]*Parcel, len(envelopes))
	var refs []string
	var posted []int
	for i, envelope := range envelopes {
		if envelope.Posted() {
			refs, posted = append(refs, l.here+envelope.ref()), append(posted, i)
		} else if parcels[i], err = l.open(envelope.Sealed, envelope.ref()); err != nil {
			return nil, err
		}
	}
	return parcels, l.remote.Repo.Unload(ctx, refs, func(i int, sealed []byte) (err error) {
		if sealed != nil {
			parcels[posted[i]], err = l.open(sealed, envelopes[posted[i]].ref())
		}
		return err
	})
}

// Collect fetches a parcel that is known to be posted.
func (l *Line) Collect(ctx context.Context, envelope Envelope) (*Parcel, error) {
	if err := l.Fetch(ctx); err != nil {
		return nil, err
	}
	parcels, err := l.Receive(ctx, envelope)
	if err != nil {
		return nil, err
	} else if parcels[0] == nil {
		return nil, fmt.Errorf("%s lacks %s", l.remote.Name, l.there+envelope.ref())
	}
	return parcels[0], nil
}

// Drop removes posted envelopes that no turn will take in. Any that stay do no harm.
func (l *Line) Drop(ctx context.Context, envelopes ...Envelope) {
	_ = errors.Join(l.remote.Drop(ctx, l.refsOf(envelopes)), l.Forget(ctx))
}

func (l *Line) refsOf(envelopes []Envelope) (refs []string) {
	for _, envelope := range envelopes {
		if envelope.Posted() {
			refs = append(refs, l.there+envelope.ref())
		}
	}
	return refs
}

func (l *Line) close(parcel *Parcel, purpose string) ([]byte, error) {
	var packed bytes.Buffer
	packer, _ := gzip.NewWriterLevel(&packed, gzip.BestSpeed) // the level is a valid one
	if err := errors.Join(json.NewEncoder(packer).Encode(parcel), packer.Close()); err != nil {
		return nil, err
	}
	return l.seal.Seal(nil, nil, packed.Bytes(), []byte(purpose)), nil
}

func (l *Line) open(sealed []byte, purpose string) (*Parcel, error) {
	packed, err := l.seal.Open(nil, nil, sealed, []byte(purpose))
	if err != nil {
		return nil, fmt.Errorf("what %s has of run %s was not sealed with this %s, or has been altered", l.remote.Name, l.id, KeyVariable)
	}
	unpacker, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		return nil, err
	}
	var parcel Parcel
	return &parcel, json.NewDecoder(unpacker).Decode(&parcel)
}
