package local

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/conductor/conductor/runtime/machine"
	"github.com/conductor/conductor/runtime/process"
	"github.com/conductor/conductor/runtime/report"
	"github.com/conductor/conductor/runtime/worker"
)

// DefaultParallelism is how many jobs of a run go on at once, unless a person says.
const DefaultParallelism = 4

// Observer watches a run. It is called from the goroutine that called Drive, and
// must not keep the state.
type Observer interface {
	// Event is called when an event has just been applied to the state.
	Event(machine.Event, *machine.State)
	// Flush is called once the events before it are stored, and about once a second.
	Flush(*machine.State)
}

// Drive runs jobs until the run is done, needs a person for all that is left, or
// ctx ends. It then returns with the work saved and no process left.
func (s *Session) Drive(ctx context.Context, parallelism int, observer Observer) error {
	if err := errors.Join(s.Commit(ctx), s.hold.ForgetFailure()); err != nil {
		return err
	}
	if err := s.checkpoint(ctx); err != nil {
		return err
	}
	if err := s.home.pool.Unpark(); err != nil {
		return err
	}
	jobs, stopJobs := context.WithCancel(ctx)
	defer stopJobs()
	d := &driver{
		Session: s, workers: map[*depot]*worker.Worker{}, observer: observer, parallelism: parallelism,
		ended: make(chan machine.Event), idle: make(chan machine.Job), follower: follow(ctx, s.engine.Log),
	}
	for _, depot := range s.depots {
		d.workers[depot] = s.worker(ctx, depot)
	}
	err := d.loop(jobs)
	if err == nil {
		d.herald.Wait()
	}
	stopJobs()
	for ; d.running > 0; d.running-- { // only after an error: what these did is on their refs
		<-d.ended
	}
	close(d.idle)
	d.follower.stop()
	if err = errors.Join(err, process.Sweep(s.hold.ID)); err != nil {
		return fmt.Errorf("%w\nNothing finished is lost; once that is mended, go on with: conductor resume --run %s", err, s.hold.ID)
	}
	return s.tidy(ctx)
}

// tidy removes the worktrees that nothing is left to do in, and leaves the first
// open to a person while the run's own branch is where the work is.
func (s *Session) tidy(ctx context.Context) (err error) {
	state := s.State()
	if state.Status(false) == machine.Done {
		return s.RemoveWorktrees()
	}
	if state.HasBranch() && !slices.ContainsFunc(state.Needy(), func(node *machine.Node) bool { return node.Line().Item != nil }) {
		return s.home.pool.Park(ctx, state.Tip)
	}
	for _, d := range s.depots {
		if unsaved, listErr := d.pool.Unsaved(); listErr == nil && len(unsaved) == 0 && state.Status(false) == machine.Waiting {
			err = errors.Join(err, d.pool.Remove())
		}
	}
	return err
}

type driver struct {
	*Session
	workers     map[*depot]*worker.Worker
	observer    Observer
	follower    *follower
	herald      Herald
	parallelism int
	running     int
	ended       chan machine.Event
	idle        chan machine.Job
	// mustSync is set once the staged records may wait no longer, and syncDue fires
	// when written ones have waited for syncDelay.
	mustSync bool
	syncDue  <-chan time.Time
	// stateDue is when the state file may next be written.
	stateDue     time.Time
	eventsInView int
}

func (d *driver) loop(ctx context.Context) error {
	ticker := time.NewTicker(time.Second)
	defer ticker.Stop()
	for {
		if err := d.advance(ctx); err != nil {
			return err
		}
		var interrupted <-chan struct{}
		if d.running == 0 {
			if _, canGoOn := d.State().Wake(); !canGoOn || ctx.Err() != nil {
				return nil
			}
			interrupted = ctx.Done()
		}
		select {
		case event := <-d.ended:
			if err := d.collect(event); err != nil {
				return err
			}
		case <-d.syncDue:
			d.mustSync = true
		case <-ticker.C: // also ends a pause, by the wall clock: timers stand still while a laptop sleeps
			d.mustSync = true
		case <-interrupted:
		}
	}
}

// collect applies a result, and any others that are ready, so that they share a sync.
func (d *driver) collect(event machine.Event) error {
	for {
		d.running--
		event.Time = time.Now().UTC()
		if err := d.stage(event); err != nil {
			return err
		}
		select {
		case event = <-d.ended:
		default:
			return nil
		}
	}
}

func (d *driver) stage(event machine.Event) error {
	if err := d.run.Stage(event); err != nil {
		return err
	}
	d.mustSync = d.mustSync || event.Work != machine.RunCommand
	d.observer.Event(event, d.State())
	d.herald.Note(d.State())
	return nil
}

// advance decides what starts, stores that with the results that led to it, and
// only then starts it.
func (d *driver) advance(ctx context.Context) error {
	state := d.State()
	var jobs []machine.Job
	for ctx.Err() == nil && d.running+len(jobs) < d.parallelism {
		event, ok := state.Next(time.Now().UTC())
		if !ok {
			break
		}
		if err := d.stage(event); err != nil {
			return err
		}
		jobs = append(jobs, JobOf(state, event))
	}
	deferred := d.canDeferSync(jobs)
	if err := d.store(deferred); err != nil {
		return err
	}
	if slices.ContainsFunc(jobs, func(job machine.Job) bool { return job.Work == machine.Deliver && job.Delivery.Proposal != nil }) {
		if err := d.checkpoint(ctx); err != nil {
			return err
		}
	}
	for _, job := range jobs {
		d.running++
		select {
		case d.idle <- job:
		default:
			go d.work(ctx, job)
		}
	}
	if !deferred {
		d.observer.Flush(state)
		d.herald.Announce(ctx, d.hooksOf(state.Plan))
		d.refreshStateFile()
	}
	return nil
}

// work does a job, and then any that it is handed while idle. A new goroutine would have
// to grow its stack again, which shows in a run of quick commands.
func (d *driver) work(ctx context.Context, job machine.Job) {
	for more := true; more; job, more = <-d.idle {
		if job.Work == machine.Deliver { // the job moves the branch, and nothing may move it back
			d.follower.catchUp(ctx)
		}
		d.ended <- machine.Event{Type: machine.WorkEnded, Node: job.Node.ID, Work: job.Work, Result: d.workers[d.depotOf(job.Repo.Name)].Do(ctx, job)}
	}
}

// syncDelay is the longest that a command's record waits for others to share its sync.
const syncDelay = 20 * time.Millisecond

// canDeferSync reports whether nothing depends on the unsynced records yet: they are
// all of commands, and each new job was due without them. So a burst of quick
// commands does not wait for the disk at every step. A model call never qualifies,
// since the budget must count it whatever happens next.
func (d *driver) canDeferSync(jobs []machine.Job) bool {
	return !d.mustSync && d.running+len(jobs) > 0 &&
		!slices.ContainsFunc(jobs, func(job machine.Job) bool { return job.DependsOn > d.run.Committed })
}

func (d *driver) store(deferred bool) error {
	if deferred {
		if d.syncDue == nil {
			d.syncDue = time.After(syncDelay)
		}
		return d.run.Write()
	}
	d.mustSync, d.syncDue = false, nil
	if err := d.run.Commit(); err != nil {
		return err
	}
	for line := range d.State().Lines() {
		if line.HasBranch() {
			d.follower.moveTo(d.branchOf(line), line.Tip.Commit)
		}
	}
	return nil
}

// refreshStateFile spends at most a fiftieth of the time on the view. Writing it
// at every step would make a run quadratic.
func (d *driver) refreshStateFile() {
	began := time.Now()
	if began.Before(d.stateDue) || d.State().Events == d.eventsInView {
		return
	}
	if err := d.writeViews(report.Build(d.State(), d.run.Dir, true)); err != nil {
		d.engine.Log.Warn("cannot write the state file", "error", err)
	}
	d.eventsInView, d.stateDue = d.State().Events, began.Add(max(50*time.Since(began), 250*time.Millisecond))
}
