package store

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/conductor/conductor/runtime/audit"
	"github.com/conductor/conductor/runtime/journal"
	"github.com/conductor/conductor/runtime/machine"
	"github.com/conductor/conductor/runtime/report"
)

// Snapshot is a run as its journal had it at one moment.
type Snapshot struct {
	*machine.State
	Dir string
	// Driven says that a process is at work on the run.
	Driven bool
}

// Read replays a run without changing anything. If visit is not nil, it is
// called after each event is applied.
func (s *Store) Read(id string, visit func(machine.Event, *machine.State)) (*Snapshot, error) {
	run, _, err := s.Follow(id, visit).Poll()
	return run, err
}

var errEmpty = errors.New("it holds no whole record")

// Replay returns the state that a journal leads to. Visit may be nil.
func Replay(records io.Reader, compile machine.Compile, visit func(machine.Event, *machine.State)) (*machine.State, error) {
	state := machine.New(compile)
	err := journal.Read(records, applier(state, visit))
	if err == nil && state.Events == 0 {
		err = errEmpty
	}
	return state, err
}

func applier(state *machine.State, visit func(machine.Event, *machine.State)) func(machine.Event) error {
	return func(event machine.Event) error {
		err := state.Apply(event)
		if err == nil && visit != nil {
			visit(event, state)
		}
		return err
	}
}

func refusal(id, path string, err error) error {
	return fmt.Errorf("the journal of run %s is refused: %w\nIt is %s. The run's commits are safe under refs/conductor/%s/", id, err, path, id)
}

// Run is a run that this process holds, and may add events to.
type Run struct {
	*Hold
	State *machine.State
	// Committed counts the events that are known to be on disk.
	Committed int
	// Recorder has seen every event that State has.
	Recorder *audit.Recorder
	// Cursor is how much of a mirror's journal State has.
	Cursor journal.Cursor

	meter   report.Meter
	file    *os.File
	journal recorder
	mirror  *Mirror
	// staged are applied to State and not yet stored.
	staged []machine.Event
}

// recorder is a journal, or what stands for one in a mirror.
type recorder interface {
	Append(...machine.Event) error
	Write(...machine.Event) error
}

// Open replays the held run, and repairs the end of its journal.
func (h *Hold) Open() (*Run, error) {
	path := filepath.Join(h.Dir, JournalFile)
	run, err := h.open(path, 0)
	if err == nil && run.State.Events == 0 {
		err = errors.Join(errEmpty, run.file.Close())
	}
	if err != nil {
		return nil, refusal(h.ID, path, err)
	}
	return run, nil
}

func (h *Hold) open(path string, flags int) (*Run, error) {
	file, err := os.OpenFile(path, os.O_RDWR|os.O_APPEND|flags, 0o600)
	if err != nil {
		return nil, err
	}
	run := &Run{Hold: h, State: machine.New(h.store.compile), Recorder: audit.NewRecorder(), file: file}
	if run.journal, err = journal.Open(file, run.apply); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return run, nil
}

// Begin turns a draft into a run. The journal appears with all these events or not at all.
func (h *Hold) Begin(events ...machine.Event) (*Run, error) {
	path := filepath.Join(h.Dir, JournalFile)
	run, err := h.open(path+".new", os.O_CREATE|os.O_TRUNC)
	if err != nil {
		return nil, err
	}
	if err = run.Record(events...); err == nil {
		err = os.Rename(path+".new", path)
	}
	// The new name, and each new folder above it, lasts only once its parent is synced.
	for dir := h.Dir; err == nil && dir != filepath.Dir(h.store.Home); dir = filepath.Dir(dir) {
		err = syncDir(dir)
	}
	if err != nil {
		return nil, errors.Join(err, run.file.Close())
	}
	return run, nil
}

func syncDir(path string) error {
	dir, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}

func (r *Run) apply(event machine.Event) error {
	err := r.State.Apply(event)
	if err == nil {
		r.Recorder.Visit(event, r.State)
		r.meter.Visit(event, r.State)
	}
	if r.mirror != nil { // the journal has the place that the run began in
		r.State.Place = r.mirror.Place
	}
	return err
}

// Stage applies an event. Nothing that depends on it may happen before Commit.
func (r *Run) Stage(event machine.Event) error {
	if err := r.apply(event); err != nil {
		return err
	}
	r.staged = append(r.staged, event)
	return nil
}

// Commit stores the staged events, with one sync for all.
func (r *Run) Commit() error {
	err := r.journal.Append(r.staged...)
	if r.staged = nil; err == nil {
		r.Committed = r.State.Events
	}
	return err
}

// Write makes the staged events outlive this process, but not yet a power cut.
func (r *Run) Write() error {
	err := r.journal.Write(r.staged...)
	r.staged = nil
	return err
}

// Record stages events and commits them.
func (r *Run) Record(events ...machine.Event) error {
	for _, event := range events {
		if err := r.Stage(event); err != nil {
			return err
		}
	}
	return r.Commit()
}

// Close closes the journal, and leaves a summary of it. The run stays held.
func (r *Run) Close() error {
	// A mirror may not be held any more, and a journal that is behind has had staged events dropped.
	if own, ok := r.journal.(*journal.Journal); ok && own.Head().Records == r.State.Events {
		writeSummary(r.Dir, own.Head(), digestOf(r.State, &r.meter))
	}
	return r.file.Close()
}
