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
	"crypto/sha256"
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

const claimPrefix = "claim-"

// OpenClaim returns the line whose latest turn names the run of a subject, such as an
// issue. Without the key, its name does not tell which subject.
func OpenClaim(remote git.Remote, subject []byte) (*Line, error) {
	key, err := secret.ReadSharedKey(KeyVariable)
	if err != nil {
		return nil, err
	}
	name, err := key.Derive(fmt.Sprintf("claim of %x", sha256.Sum256(subject)))
	if err != nil {
		return nil, err
	}
	return Open(remote, fmt.Sprintf("%s%.16x", claimPrefix, name), "")
}

// Tips has the latest turn of each run that a remote has.
func Tips(ctx context.Context, remote git.Remote) (map[string]string, error) {
	prefix, suffix, _ := strings.Cut(git.RunRefs("*")+remoteFolder+turnsRef, "*")
	refs, err := remote.List(ctx, prefix+"*"+suffix)
	tips := map[string]string{}
	for ref, commit := range refs {
		if id, ok := strings.CutPrefix(strings.TrimSuffix(ref, suffix), prefix); ok && !strings.Contains(id, "/") && !strings.HasPrefix(id, claimPrefix) {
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

// Remove deletes the turns from the remote.
func (l *Line) Remove(ctx context.Context) error {
	return l.remote.Drop(ctx, []string{l.there + turnsRef})
}

// CheckPush makes sure that a turn would be let in, and sends nothing.
func (l *Line) CheckPush(ctx context.Context, anyCommit string) error {
	return l.remote.PushRef(ctx, anyCommit, l.there+turnsRef, "--dry-run")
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
