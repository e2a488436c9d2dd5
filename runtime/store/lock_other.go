//go:build !unix

package store

import (
	"context"
	"errors"
	"os"

	"github.com/gofrs/flock"
)

type lock struct{ *flock.Flock }

var errNotShared = errors.New("on this system, a run cannot be handed to another process")

func acquire(ctx context.Context, path string) (lock, error) {
	l := lock{flock.New(path)}
	_, err := l.TryLockContext(ctx, lockRetry)
	return l, err
}

func inherit(*os.File, string) (lock, error) { return lock{}, errNotShared }

func (lock) shared() (*os.File, error) { return nil, errNotShared }

func (l lock) release() error { return l.Close() }
