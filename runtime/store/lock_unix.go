//go:build unix

package store

import (
	"context"
	"errors"
	"os"
	"syscall"
	"time"
)

// lock belongs to an open file and not to a process, so a child that is given the
// file has the lock too. The flock package keeps its file to itself.
type lock struct{ file *os.File }

func acquire(ctx context.Context, path string) (lock, error) {
	file, err := os.OpenFile(path, os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return lock{}, err
	}
	for {
		if err = syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); err == nil {
			return lock{file}, nil
		} else if errors.Is(err, syscall.EWOULDBLOCK) {
			err = ctx.Err()
		}
		if err != nil {
			return lock{}, errors.Join(err, file.Close())
		}
		time.Sleep(lockRetry)
	}
}

// inherit refuses a file that is not the lock at path, or is not locked for it.
func inherit(file *os.File, path string) (lock, error) {
	given, err := file.Stat()
	if err != nil {
		return lock{}, err
	}
	if wanted, err := os.Stat(path); err != nil || !os.SameFile(given, wanted) {
		return lock{}, errors.New("this process was not given its lock")
	}
	return lock{file}, syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
}

func (l lock) shared() (*os.File, error) { return l.file, nil }

// release frees the lock for every process that has the file. It may be called twice.
func (l lock) release() error {
	_ = syscall.Flock(int(l.file.Fd()), syscall.LOCK_UN) // if this fails, closing does it
	if err := l.file.Close(); !errors.Is(err, os.ErrClosed) {
		return err
	}
	return nil
}
