package local

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"

	"github.com/google/renameio/v2/maybe"

	"github.com/conductor/conductor/runtime/git"
	"github.com/conductor/conductor/runtime/journal"
	"github.com/conductor/conductor/runtime/report"
	"github.com/conductor/conductor/runtime/store"
)

func (e *Engine) writeStateFile(status *report.Status) error {
	data, err := json.Marshal(status)
	if err == nil {
		err = maybe.WriteFile(filepath.Join(status.Dir, store.StateFile), append(data, '\n'), 0o600)
	}
	if err == nil {
		e.Store.Pair(status.RunID)
	}
	return err
}

// RestoreStateFile holds a run's state file to its schema and to the journal. If it
// fails either, it is written afresh, and fault says what was wrong.
func (e *Engine) RestoreStateFile(ctx context.Context, id string) (fault string, err error) {
	if e.Store.Driven(id) {
		return e.restoreWhileDriven(id)
	}
	hold, err := e.Store.Hold(ctx, id, store.Glance)
	if _, isBusy := errors.AsType[*store.BusyError](err); isBusy {
		return e.restoreWhileDriven(id)
	} else if err != nil {
		return "", err
	}
	defer func() { err = errors.Join(err, hold.Release()) }()
	run, err := e.Store.Read(id, nil)
	if err != nil {
		return "", err
	}
	run.Driven = false                          // the hold is this function's own
	repo, _ := git.Find(ctx, run.Place.RepoDir) // the records can be read without it
	return e.restore(e.Describe(ctx, run, repo))
}

// restoreWhileDriven leaves alone a view that only lags, as a driver's may. The driver
// can overtake what is written here, and its next write mends that.
func (e *Engine) restoreWhileDriven(id string) (fault string, err error) {
	if !e.Store.StateIsNewer(id) {
		file, err := os.Open(filepath.Join(e.Store.Dir(id), store.JournalFile))
		if err != nil {
			return "", err
		}
		_, err = journal.HeadOf(file) // the hashes alone, which takes no policy
		return "", errors.Join(err, file.Close())
	}
	run, err := e.Store.Read(id, nil)
	if err != nil || !run.Driven || !e.Store.StateIsNewer(id) {
		return "", err
	}
	return e.restore(report.Build(run.State, run.Dir, true))
}

func (e *Engine) restore(want *report.Status) (fault string, err error) {
	if fault = faultOfStateFile(want); fault != "" {
		return fault, e.writeStateFile(want)
	}
	e.Store.Pair(want.RunID)
	return "", nil
}

func faultOfStateFile(want *report.Status) string {
	data, err := os.ReadFile(filepath.Join(want.Dir, store.StateFile))
	if err != nil {
		return "it is missing or cannot be read"
	} else if err := report.Validate(data); err != nil {
		return fmt.Sprintf("it does not fit its schema: %v", err)
	}
	var got, wanted report.Status
	right, _ := json.Marshal(want) // so that both sides have been through JSON; a failure shows as a difference
	switch err := errors.Join(json.Unmarshal(data, &got), json.Unmarshal(right, &wanted)); {
	case got.LastUpdated.After(want.LastUpdated):
		return "it is ahead of the journal, so either it was edited or the journal has lost records"
	case err != nil || !reflect.DeepEqual(got, wanted):
		return "it does not agree with the journal"
	}
	return ""
}
