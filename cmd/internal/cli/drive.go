package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/spf13/pflag"

	"github.com/conductor/conductor/cmd/internal/view"
	"github.com/conductor/conductor/runtime/audit"
	"github.com/conductor/conductor/runtime/fleet"
	"github.com/conductor/conductor/runtime/local"
	"github.com/conductor/conductor/runtime/machine"
	"github.com/conductor/conductor/runtime/report"
	"github.com/conductor/conductor/runtime/store"
)

// driving holds the flags of every command that makes a run go on.
type driving struct {
	parallelism     int
	parallelismFlag *pflag.Flag
	detach          bool
	// takeOver stops a Claude Code session that conducts the run.
	takeOver bool
}

func (d *driving) register(flags *pflag.FlagSet) {
	d.registerParallelism(flags)
	flags.BoolVar(&d.detach, "detach", false, "go on in the background, and print the run's id")
}

func (d *driving) registerParallelism(flags *pflag.FlagSet) {
	flags.IntVar(&d.parallelism, "parallelism", local.DefaultParallelism, "run up to `N` steps at once")
	d.parallelismFlag = flags.Lookup("parallelism")
}

func (d *driving) checkParallelism() error {
	if d.parallelism < 1 {
		return errors.New("--parallelism must be at least 1")
	}
	return nil
}

// plainQuestions are the waits that a yes is enough to answer.
var plainQuestions = []machine.WaitKind{machine.ForApproval, machine.ForCommands, machine.ForLift}

// drive runs until the run is done or needs a person, shows the result, and closes
// the session. On a terminal it then asks for a waiting approval. The run is not
// held while it asks, so the answer can also come from another terminal.
func (a *app) drive(ctx context.Context, w *workplace, session *local.Session, opts driving) error {
	if a.driver != nil {
		a.driver.Conducts(w.Store.Dir(session.State().ID))
	}
	var err error
	switch {
	case fleet.MirrorOf(session) != nil:
		if session, err = a.dispatch(ctx, w, session, opts); session == nil {
			return err
		}
	case opts.detach:
		return a.detach(ctx, session, opts)
	default:
		progress := a.liveView(a.log, w.Store, session.State().ID, func(machine.Event, *machine.State) []audit.Entry { return session.Entries() })
		err = session.Fail(session.Drive(ctx, opts.parallelism, progress))
		if progress.Clear(); !a.json {
			a.log.Textf("")
		}
	}
	status, err := a.finish(ctx, session, err)
	if err != nil {
		return err
	}
	if a.exitCode = exitCodeOf(status); status.Status == machine.Waiting {
		a.warnOfLaterNeeds(ctx, session.State(), status)
	}
	if status.Status != machine.Waiting || !slices.Contains(plainQuestions, status.Waiting[0].Kind) || a.json || !interactive() || w.Through != "" {
		return nil
	}
	a.out.Textf("")
	if node := status.Waiting[0].Node; a.confirm(ctx, "Approve "+node+" now?") {
		seen := session.State().Events
		return a.steer(ctx, w, status.RunID, opts, func(session *local.Session) error {
			if session.State().Events != seen {
				return movedOn(status.RunID)
			}
			return a.decide(ctx, session, machine.Event{Type: machine.Approved, Node: node})
		})
	}
	return nil
}

// exitCodeOf is for a run that has stopped. Cancelling one interrupts whatever drives it.
func exitCodeOf(status *report.Status) int {
	switch {
	case status.StoppedBy != "":
		return exitError
	case status.Status == machine.Waiting:
		return exitNeedsPerson
	case status.Status == machine.Done:
		return exitDone
	}
	return exitInterrupted
}

// finish closes a session and, unless its work failed, shows how the run stands.
func (a *app) finish(ctx context.Context, session *local.Session, workErr error) (*report.Status, error) {
	if workErr == nil && fleet.MirrorOf(session) == nil { // or else a worker has
		workErr = session.Fail(session.Notify(ctx))
	}
	if workErr != nil {
		return nil, errors.Join(workErr, session.Abandon())
	}
	status, err := session.Close(ctx)
	if err != nil {
		return nil, err
	}
	return status, a.showRun(status, session.State(), false)
}

// errStop lets an action end a command without driving the run.
var errStop = errors.New("the run is not to be driven")

// steer opens a run, lets act stage a person's decision, and drives the run on.
// If act fails, nothing that it staged is recorded.
func (a *app) steer(ctx context.Context, w *workplace, id string, opts driving, act func(*local.Session) error) error {
	if err := errors.Join(opts.checkParallelism(), refuseAgents()); err != nil {
		return err
	}
	if err := a.connectFor(ctx, w, id); err != nil {
		return err
	}
	a.signals.guard(id)
	session, err := w.Open(ctx, id, store.Glance)
	if opts.takeOver && heldByOtherSession(w, err) {
		a.progressf("Taking the run over from a Claude Code session…")
		session, err = w.Seize(ctx, id)
	}
	if err != nil {
		return err
	}
	tier := session.State().Tier.Name
	if err = a.withSecrets(session, act); err == nil {
		err = requireSandboxToGoOn(ctx, session)
	}
	switch {
	case errors.Is(err, errStop):
		_, err = a.finish(ctx, session, nil)
		return err
	case err != nil:
		return errors.Join(err, session.Abandon())
	}
	if session.State().Tier.Name != tier {
		a.log.Textf("The run is %s.", view.Lifted(session.State()))
	}
	for _, ref := range session.SetAside {
		a.log.Textf("Work that this takes off its branch is saved in %s.", ref)
	}
	return a.drive(ctx, w, session, opts)
}

// decide stages a decision, then the edits by hand that the person made before it.
func (a *app) decide(ctx context.Context, session *local.Session, decision machine.Event) error {
	if err := session.Decide(ctx, decision); err != nil {
		return err
	}
	return a.takeEdits(ctx, session)
}

func (a *app) takeEdits(ctx context.Context, session *local.Session) error {
	edits, err := session.TakeEdits(ctx)
	for _, edit := range edits {
		a.log.Textf("Your edits are now part of the run, in commit %.10s. The gates will check them.", edit.Commit)
	}
	return err
}

// refuseAgents is a courtesy to an agent that tries. What stops it is that a
// running run is held, and that the sandbox keeps the records read-only.
func refuseAgents() error {
	if os.Getenv("CONDUCTOR_RUN") != "" && os.Getenv("CONDUCTOR_NODE") != "" {
		return fmt.Errorf("only a person may steer a run, and this was called by %s of run %s", os.Getenv("CONDUCTOR_NODE"), os.Getenv("CONDUCTOR_RUN"))
	}
	return nil
}
