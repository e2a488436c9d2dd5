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
	"github.com/conductor/conductor/runtime/machine"
	"github.com/conductor/conductor/runtime/report"
	"github.com/conductor/conductor/runtime/store"
)

func writeStateFile(status *report.Status) error {
	data, err := json.Marshal(status)
	if err != nil {
		return err
	}
	return maybe.WriteFile(filepath.Join(status.Dir, store.StateFile), append(data, '\n'), 0o600)
}

// RestoreStateFile holds a run's state file to its schema and to the journal. If it
// fails either, it is written afresh, and fault says what was wrong. The error is a
// *store.BusyError while another process holds the run.
func (e *Engine) RestoreStateFile(ctx context.Context, id string) (fault string, err error) {
	hold, err := e.Store.Hold(ctx, id, store.Glance)
	if err != nil {
		return "", err
	}
	defer func() { err = errors.Join(err, hold.Release()) }()
	run, err := e.Store.Read(id, nil)
	if err != nil {
		return "", err
	}
	run.Driven = false                          // the hold is this function's own
	repo, _ := git.Find(ctx, run.Place.RepoDir) // the records can be read without it
	status := e.Describe(ctx, run, repo)
	if fault, err = faultOfStateFile(status); fault != "" {
		err = writeStateFile(status)
	}
	if err == nil {
		e.Store.Pair(id)
	}
	return fault, err
}

func faultOfStateFile(want *report.Status) (string, error) {
	data, err := os.ReadFile(filepath.Join(want.Dir, store.StateFile))
	if err != nil {
		return "it is missing or cannot be read", nil //nolint:nilerr // that is the fault
	}
	if err := report.Validate(data); err != nil {
		return fmt.Sprintf("it does not fit its schema: %v", err), nil
	}
	var got report.Status
	if json.Unmarshal(data, &got) != nil {
		return "it does not agree with the journal", nil //nolint:nilerr // that is the fault
	}
	if got.Status == machine.Running && want.Status != machine.Running && !got.LastUpdated.After(want.LastUpdated) {
		return "it says that the run is running, and it is not", nil
	} else if got.LastUpdated.After(want.LastUpdated) {
		return "it is ahead of the journal, so either it was edited or the journal has lost records", nil
	}
	// Both go through JSON, which makes one of a nil list and a missing one.
	var same report.Status
	if data, err = json.Marshal(want); err == nil {
		err = json.Unmarshal(data, &same)
	}
	if err == nil && !reflect.DeepEqual(got, same) {
		return "it does not agree with the journal", nil
	}
	return "", err
}
