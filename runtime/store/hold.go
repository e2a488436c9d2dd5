package store

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

// Hold is the right to change one run. The system takes it back when the process
// ends, however that happens, so there is never a lock to clear by hand.
type Hold struct {
	ID, Dir string
	store   *Store
	lock    lock
}

// BusyError says that another process holds a run.
type BusyError struct {
	ID string
	// PID is 0 if it is not known.
	PID int
}

func (e *BusyError) Error() string {
	return fmt.Sprintf("run %s is already running, in process %d; see it with: conductor status --run %[1]s", e.ID, e.PID)
}

// Glance is long enough to outwait a status command's look at the lock.
const Glance = 150 * time.Millisecond

const lockRetry = 5 * time.Millisecond

// Draft makes and holds the folder of a run that has not begun.
func (s *Store) Draft(ctx context.Context, id string) (*Hold, error) {
	if s.began(id) {
		return nil, fmt.Errorf("run %s is here already; see it with: conductor status --run %[1]s", id)
	}
	if err := os.MkdirAll(s.LogDir(id), 0o700); err != nil {
		return nil, fmt.Errorf("make the run's folder: %w", err)
	}
	return s.Hold(ctx, id, Glance)
}

// Hold takes a run, or returns a *BusyError if it is not free within patience.
func (s *Store) Hold(ctx context.Context, id string, patience time.Duration) (*Hold, error) {
	waiting, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	taken, err := acquire(waiting, s.lockPath(id))
	if errors.Is(err, context.DeadlineExceeded) {
		pid, _ := s.lastHolder(id)
		return nil, &BusyError{ID: id, PID: pid}
	} else if err != nil {
		return nil, fmt.Errorf("lock run %s: %w", id, err)
	}
	hold := &Hold{ID: id, Dir: s.Dir(id), store: s, lock: taken}
	if err := hold.sign(); err != nil {
		return nil, errors.Join(err, hold.Release())
	}
	return hold, nil
}

// Share returns a file for a child process to Inherit. Closing it, in place of
// Release, leaves the run to the child with no moment at which it is free.
func (h *Hold) Share() (*os.File, error) { return h.lock.shared() }

// Inherit takes a run by the file that its holder has shared.
func (s *Store) Inherit(id string, file *os.File) (*Hold, error) {
	taken, err := inherit(file, s.lockPath(id))
	if err != nil {
		return nil, fmt.Errorf("take over run %s: %w", id, err)
	}
	hold := &Hold{ID: id, Dir: s.Dir(id), store: s, lock: taken}
	return hold, hold.sign()
}

// The lock's file has the id of the last process to hold it and then, after a line
// end, any error that stopped the last one to work on the run.
func (s *Store) lockPath(id string) string { return filepath.Join(s.Dir(id), lockFile) }

// sign keeps the error, since this process may yet be refused.
func (h *Hold) sign() error { return h.note(h.store.Failure(h.ID)) }

// note writes over the block that the lock's file already has, so a full disk can be told of.
func (h *Hold) note(failure string) error {
	file, err := os.OpenFile(h.store.lockPath(h.ID), os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	size, err := fmt.Fprintf(file, "%d\n%s", os.Getpid(), failure)
	return errors.Join(err, file.Truncate(int64(size)), file.Close())
}

func (s *Store) lastHolder(id string) (pid int, failure string) {
	text, _ := os.ReadFile(s.lockPath(id)) // then nothing is known
	first, failure, _ := strings.Cut(string(text), "\n")
	pid, _ = strconv.Atoi(first)
	return pid, failure
}

// NoteFailure keeps the reason that the holder stops for, until ForgetFailure.
func (h *Hold) NoteFailure(reason string) {
	const longest = 2000
	_ = h.note(strings.ToValidUTF8(reason[:min(len(reason), longest)], "")) // the caller reports it too
}

// ForgetFailure is for a holder that goes on with the run.
func (h *Hold) ForgetFailure() error {
	if h.store.Failure(h.ID) == "" {
		return nil
	}
	return h.note("")
}

// Failure returns the error that stopped the last process to work on a run, or "".
func (s *Store) Failure(id string) string {
	_, failure := s.lastHolder(id)
	return failure
}

// Release lets other processes take the run.
func (h *Hold) Release() error { return h.lock.release() }

// Delete removes the run's records.
func (h *Hold) Delete() error {
	if os.RemoveAll(h.Dir) == nil {
		return nil
	}
	return os.RemoveAll(h.Dir) // a listing that began before the hold may just have left its summary
}

func (s *Store) held(id string) bool {
	probe := flock.New(s.lockPath(id), flock.SetFlag(os.O_RDONLY))
	defer probe.Close() //nolint:errcheck // closing releases the lock whatever it returns
	free, err := probe.TryRLock()
	return err == nil && !free
}
