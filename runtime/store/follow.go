package store

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/conductor/conductor/runtime/journal"
	"github.com/conductor/conductor/runtime/machine"
)

// ErrGone says that a run has no records: it was reset, or has not begun.
var ErrGone = errors.New("it was reset, or has not begun")

// Follower reads a run's journal as it grows, and changes nothing. It keeps no file
// open, and is for one goroutine at a time.
type Follower struct {
	store *Store
	id    string
	visit func(machine.Event, *machine.State)

	state  *machine.State
	cursor journal.Cursor
	// file is how the journal looked before it was last read.
	file os.FileInfo
	// told is what the last Poll returned. It is zero after an error.
	told standing
}

type standing struct {
	head   journal.Head
	driven bool
}

// Follow returns a follower that has read nothing yet. If visit is not nil, Poll calls
// it after each event is applied.
//
// If the journal no longer begins with what was read, the follower starts again with a
// new state. Visit then gets another RunStarted event, and should forget the rest.
func (s *Store) Follow(id string, visit func(machine.Event, *machine.State)) *Follower {
	return &Follower{store: s, id: id, visit: visit}
}

// Poll applies the events that were added since the last call, and reports whether the
// run, or whether it is driven, has changed. The next call changes the snapshot's state.
// After an error, such as ErrGone or damage, a later call may succeed.
func (f *Follower) Poll() (run *Snapshot, changed bool, err error) {
	// In this order a run that ends meanwhile cannot look interrupted.
	mirror, err := f.store.Mirror(f.id)
	if err != nil {
		return nil, false, err
	}
	driven, before := mirror == nil && f.store.held(f.id) || mirror != nil && mirror.Driven, f.told
	dir := f.store.Dir(f.id)
	path := filepath.Join(dir, JournalFile)
	if f.told, err = (standing{}), f.read(path); errors.Is(err, os.ErrNotExist) && !f.store.began(f.id) {
		return nil, false, fmt.Errorf("there is no run %s: %w", f.id, ErrGone)
	} else if err != nil {
		return nil, false, refusal(f.id, path, err)
	}
	f.told = standing{f.cursor.Head(), driven}
	// A process that took the run meanwhile may have added events already.
	f.told.driven = driven || f.told.head != before.head && f.store.driven(f.id)
	if mirror != nil { // the journal has the place that the run began in
		f.state.Place = mirror.Place
	}
	return &Snapshot{State: f.state, Dir: dir, Driven: f.told.driven}, f.told != before, nil
}

func (f *Follower) read(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close() //nolint:errcheck // it was only read
	info, err := file.Stat()
	if err != nil {
		return err
	}
	if !f.canGoOn(file, info) {
		f.state, f.cursor = machine.New(f.store.compile), journal.Cursor{}
	}
	f.file = info
	apply := applier(f.state, f.visit)
	if err = f.cursor.Advance(file, apply); err != nil && f.state.Events > 0 {
		// A resume may have replaced a torn tail between two reads of it.
		err = f.cursor.Advance(file, apply)
	}
	if err == nil && f.state.Events == 0 {
		return errEmpty
	}
	return err
}

// canGoOn reports whether the journal still begins with the events that were applied.
// It hashes them again only if something other than an append has happened.
func (f *Follower) canGoOn(file *os.File, now os.FileInfo) bool {
	if f.state == nil {
		return false
	}
	untouched := now.Size() == f.file.Size() && now.ModTime().Equal(f.file.ModTime())
	appended := os.SameFile(f.file, now) && (untouched || now.Size() > f.file.Size()) && f.cursor.SeemsIn(file)
	return appended || f.cursor.IsIn(file)
}
