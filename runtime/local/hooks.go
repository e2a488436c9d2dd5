package local

import (
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"time"

	"github.com/google/renameio/v2/maybe"

	"github.com/conductor/conductor/compiler"
	"github.com/conductor/conductor/runtime/audit"
	"github.com/conductor/conductor/runtime/hook"
	"github.com/conductor/conductor/runtime/machine"
	"github.com/conductor/conductor/runtime/report"
	"github.com/conductor/conductor/runtime/store"
)

func (b *bench) hooksOf(plan *compiler.Plan) hook.Runner {
	return hook.Runner{Hooks: plan.Hooks, RunID: b.hold.ID, Dir: b.place.PolicyDir, Secrets: b.secrets, Log: b.engine.Log}
}

// CheckHook makes sure that a hook's program is there.
func CheckHook(ctx context.Context, planned compiler.Hook, policyDir string) error {
	return checkProgram(ctx, "hook."+planned.Name, planned.Command, policyDir)
}

func checkProgram(ctx context.Context, block string, command *compiler.Command, policyDir string) error {
	if err := hook.FindProgram(ctx, command.ConstantArgv(), policyDir); err != nil {
		return fmt.Errorf("%s cannot run: %w", block, err)
	}
	return nil
}

// Admit puts the task to the policy's hooks, and pins what they recall of earlier
// runs. It comes before any agent is asked.
func (d *Draft) Admit(ctx context.Context) error {
	pin, hooks := d.Order.Pin, d.hooksOf(d.Order.Plan)
	for _, planned := range hooks.Hooks {
		if err := CheckHook(ctx, planned, hooks.Dir); err != nil {
			return err
		}
	}
	task := hook.Task{Text: pin.Task, Issue: pin.Issue, RepoDir: d.place.RepoDir, BaseCommit: pin.Base.Commit}
	if err := hooks.Ask(ctx, hook.Event{Event: compiler.OnTask, Task: &task}); err != nil {
		return fmt.Errorf("the task is refused: %w", err)
	}
	pin.Recalled = hooks.Recall(ctx, task)
	return context.Cause(ctx)
}

// Herald tells hooks of verdicts, in order and off the critical path. Its zero value
// is ready for use.
type Herald struct {
	// unstored has the verdicts whose events are not on disk yet.
	unstored []audit.Entry
	// idle is closed once all that has been announced is told.
	idle chan struct{}
}

// Note takes in the verdicts of the latest event.
func (h *Herald) Note(state *machine.State) {
	if len(state.Plan.Hooks) > 0 {
		h.unstored = append(h.unstored, audit.Verdicts(state)...)
	}
}

// Forget drops what was noted, and will not be stored.
func (h *Herald) Forget() { h.unstored = nil }

// Announce is for when the verdicts that were noted have been stored.
func (h *Herald) Announce(ctx context.Context, hooks hook.Runner) {
	if len(h.unstored) == 0 {
		return
	}
	earlier, idle := *h, make(chan struct{})
	*h = Herald{idle: idle}
	go func() {
		defer close(idle)
		earlier.Wait()
		for _, verdict := range earlier.unstored {
			for _, observer := range hooks.Hooks.On(compiler.OnVerdict) {
				hooks.Tell(ctx, observer, hook.Event{Event: compiler.OnVerdict, Verdict: &verdict})
			}
		}
	}()
}

// Wait returns once all that has been announced is told.
func (h *Herald) Wait() {
	if h.idle != nil {
		<-h.idle
	}
}

// remember saves the record of a run that has ended, and hands it to each hook that
// has not had it for this ending.
func (s *Session) remember(ctx context.Context) error {
	if !s.isOver() {
		return nil
	}
	if err := s.Commit(ctx); err != nil {
		return err
	}
	record, hooks := s.SaveRecord(), s.hooksOf(s.State().Plan)
	for _, observer := range hooks.Hooks.On(compiler.OnEnd) {
		key := "hook." + observer.Name + "/" + report.NoticeOf(s.State(), s.run.Dir).ID
		if s.State().HasNotified(key) || !hooks.Tell(ctx, observer, hook.Event{Event: compiler.OnEnd, Record: record}) {
			continue
		}
		if err := s.run.Record(machine.Event{Type: machine.Notified, Time: time.Now().UTC(), Note: key}); err != nil {
			return err
		}
	}
	return nil
}

// SaveRecord writes the record of a run that has ended, and returns it.
func (s *Session) SaveRecord() *audit.Record {
	record := s.run.Recorder.Record(s.State())
	data, err := json.Marshal(record)
	if err == nil {
		err = maybe.WriteFile(filepath.Join(s.run.Dir, store.RecordFile), append(data, '\n'), 0o600)
	}
	if err != nil {
		s.engine.Log.Warn("cannot write the run's record", "error", err)
	}
	return record
}
