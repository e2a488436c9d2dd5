package local

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/conductor/conductor/runtime/process"
	"github.com/conductor/conductor/runtime/report"
	"github.com/conductor/conductor/runtime/store"
)

// Handover is what a session knows that is not on disk.
type Handover struct {
	RunID string
	// Sensitive has bytes, since JSON would alter text that is not UTF-8.
	Sensitive map[string][]byte
	// Accounted has, by repository and branch, the commit that each may be moved from.
	Accounted map[string]map[string]string
}

// HandOver stores what is staged, and passes the run to a program in the background,
// which calls TakeOver. The run is held throughout. It ends the session, and after an
// error leaves the run saved.
func (s *Session) HandOver(ctx context.Context, argv []string) (*report.Status, error) {
	lock, err := s.hold.Share()
	if err == nil {
		err = s.Commit(ctx)
	}
	if err != nil {
		return nil, errors.Join(err, s.Abandon())
	}
	status := report.Build(s.State(), s.run.Dir, true)
	heir, err := process.StartBackground(process.Background{Argv: argv, Output: filepath.Join(s.run.Dir, store.OutputFile), File: lock}, s.handover())
	if err != nil {
		err = fmt.Errorf("the background process did not start: %w\nThe run is saved; go on with: conductor resume --run %s", err, s.hold.ID)
		return nil, errors.Join(s.Fail(err), s.Abandon())
	}
	if err = context.Cause(ctx); err != nil { // Ctrl-C, or cancel, was meant for whoever drives the run
		_ = heir.Signal(os.Interrupt) // it may have ended already
	}
	return status, errors.Join(err, s.run.Close(), lock.Close())
}

func (s *Session) handover() Handover {
	h := Handover{RunID: s.hold.ID, Sensitive: map[string][]byte{}, Accounted: map[string]map[string]string{}}
	for name, value := range s.sensitive {
		h.Sensitive[name] = []byte(value)
	}
	for _, d := range s.depots {
		h.Accounted[d.name] = map[string]string{}
		for name, branch := range d.branches {
			h.Accounted[d.name][name] = branch.Accounted()
		}
	}
	return h
}

// TakeOver is Open for the program that HandOver has started.
func (e *Engine) TakeOver(ctx context.Context, start *process.Start[Handover]) (*Session, error) {
	hold, err := e.Store.Inherit(start.Order.RunID, start.File)
	if err != nil {
		return nil, err
	}
	session, err := e.open(ctx, hold)
	if err != nil {
		return nil, err // the starter still holds the run, and lets go of it
	}
	values := map[string]string{}
	for name, value := range start.Order.Sensitive {
		values[name] = string(value)
	}
	session.Reveal(values)
	for repo, branches := range start.Order.Accounted {
		for name, commit := range branches {
			session.depotOf(repo).branch(name).Account(commit)
		}
	}
	return session, nil
}

// Fail notes that err, unless it is nil, has stopped the run, for status to show. It returns err.
func (s *Session) Fail(err error) error {
	if err != nil {
		s.keeper.Failed(s.secrets.String(err.Error()))
	}
	return err
}
