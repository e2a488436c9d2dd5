package actions

import (
	"bytes"
	"context"
	"crypto/cipher"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"

	"github.com/conductor/conductor/runtime/git"
	"github.com/conductor/conductor/runtime/secret"
)

const (
	keyVariable = "CONDUCTOR_CI_KEY"
	sealedFile  = "run.sealed"
	// The subjects of a shelf's commits.
	takenSubject, savedSubject = "Take the run", "Save the run"
)

// ErrTaken says that another job moved the shelf first.
var ErrTaken = errors.New("another job has taken this issue's run")

// Shelf keeps one issue's run in a ref of the remote, encrypted and authenticated,
// since all who can clone can read a ref. Each change is a push without force, so of
// two jobs that start from the same commit only one goes on.
type Shelf struct {
	// Archive is the exported run, if one has begun.
	Archive []byte
	// Taken says that a job is at work, or ended without saving.
	Taken bool

	remote    git.Remote
	ref       string
	tip, tree string
	seal      cipher.AEAD
}

// OpenShelf reads the shelf of a trigger's issue.
func OpenShelf(ctx context.Context, remote git.Remote, trigger *Trigger) (*Shelf, error) {
	s := &Shelf{remote: remote, ref: fmt.Sprintf("refs/conductor-ci/issue-%d", trigger.Number)}
	var err error
	if s.seal, err = sealFor(trigger); err != nil {
		return nil, err
	}
	if s.tip, err = remote.FetchRef(ctx, s.ref); s.tip == "" || err != nil {
		return s, err
	}
	about, err := remote.Repo.Run(ctx, "show", "--no-patch", "--format=%T %s", s.tip)
	if err != nil {
		return nil, err
	}
	tree, subject, _ := strings.Cut(about, " ")
	s.tree, s.Taken = tree, subject == takenSubject
	files, err := remote.Repo.Files(ctx, tree)
	if len(files) == 0 || err != nil {
		return s, err
	}
	var sealed bytes.Buffer
	if err = remote.Repo.Exec(ctx, git.Call{Args: []string{"cat-file", "blob", tree + ":" + sealedFile}, Stdout: &sealed}); err == nil {
		s.Archive, err = s.seal.Open(nil, nil, sealed.Bytes(), nil)
	}
	if err != nil {
		return nil, fmt.Errorf("%s was not saved for this issue with this %s, so it is refused. Restore the key or, to give that run up: git push %s :%[1]s", s.ref, keyVariable, remote.Name)
	}
	return s, nil
}

// sealFor gives each issue a key of its own, so that no run can be passed off as another's.
func sealFor(trigger *Trigger) (cipher.AEAD, error) {
	key, err := secret.ReadSharedKey(keyVariable)
	if err != nil {
		return nil, err
	}
	return key.Seal(fmt.Sprintf("repository %d, issue %d", trigger.RepositoryID, trigger.Number))
}

// Take claims the shelf for this job, before anything is spent.
func (s *Shelf) Take(ctx context.Context) (err error) {
	if s.tree == "" {
		s.tree, err = s.write(ctx, nil, "mktree")
	}
	if err != nil {
		return err
	}
	return s.push(ctx, takenSubject)
}

// Save gives up the claim. With no archive, the shelf keeps what it had.
func (s *Shelf) Save(ctx context.Context, archive []byte) error {
	return s.put(ctx, archive, savedSubject)
}

// Checkpoint saves the run, and keeps the claim.
func (s *Shelf) Checkpoint(ctx context.Context, archive []byte) error {
	return s.put(ctx, archive, takenSubject)
}

func (s *Shelf) put(ctx context.Context, archive []byte, subject string) error {
	if archive != nil {
		blob, err := s.write(ctx, s.seal.Seal(nil, nil, archive, nil), "hash-object", "-w", "--stdin")
		if err == nil {
			s.tree, err = s.write(ctx, fmt.Appendf(nil, "100644 blob %s\t%s\n", blob, sealedFile), "mktree")
		}
		if err != nil {
			return err
		}
	}
	return s.push(ctx, subject)
}

func (s *Shelf) write(ctx context.Context, content []byte, args ...string) (id string, err error) {
	return s.remote.Repo.Output(ctx, git.Call{Args: args, Stdin: bytes.NewReader(content)})
}

func (s *Shelf) push(ctx context.Context, subject string) error {
	const attempts = 3
	// Without the random text, two jobs could make the same commit, and both would win.
	next, err := s.remote.Repo.Commit(ctx, s.tree, subject+"\n\n"+rand.Text()+"\n", strings.Fields(s.tip)...)
	if err != nil {
		return err
	}
	for range attempts {
		if err = s.remote.PushRef(ctx, next.Commit, s.ref); err == nil {
			s.tip = next.Commit
			return nil
		}
		if now, unknown := s.remote.FetchRef(ctx, s.ref); unknown == nil && now != s.tip && now != next.Commit {
			return ErrTaken
		}
	}
	return err
}
