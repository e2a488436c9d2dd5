package fleet

import (
	"context"
	"errors"
	"fmt"
	"os"
	"sync"
	"time"

	"github.com/conductor/conductor/compiler"
	"github.com/conductor/conductor/runtime/git"
	"github.com/conductor/conductor/runtime/local"
	"github.com/conductor/conductor/runtime/machine"
	"github.com/conductor/conductor/runtime/process"
	"github.com/conductor/conductor/runtime/relay"
	"github.com/conductor/conductor/runtime/store"
	"github.com/conductor/conductor/runtime/worker"
)

// replica is a worker's copy of one run. It takes in only the events that are new to
// it, so a long run costs each worker linear time.
type replica struct {
	host *Host
	id   string
	// users and usedAt are under the host's lock, and all the rest under mu.
	users  int
	usedAt time.Time

	mu sync.Mutex
	// Session is nil until the first use, and run is also nil after a turn that failed.
	*local.Session
	run  *store.Run
	link *link
	// jobs has the running ones by serial, and serials has theirs by node.
	jobs    map[int]machine.Job
	serials map[string]int
	// losses counts each node's lost workers since it last had a result.
	losses map[string]int
	// changedAt counts the events up to the last that was no notification.
	changedAt int
	herald    local.Herald
	crew      map[crewKey]*worker.Worker
	// stops has, by node, what interrupts its latest job here and waits for that to end.
	stops map[string]func()

	// outgoing is the next turn so far, and spent has the envelopes that it takes in.
	outgoing relay.Parcel
	spent    []relay.Envelope
	halting  bool
}

type crewKey struct {
	repo string
	tier *compiler.Tier
}

// ready opens the replica, or replays it after a turn that failed.
func (r *replica) ready(ctx context.Context) error {
	if r.Session == nil {
		return r.open(ctx)
	} else if r.run == nil {
		if err := r.replay(r.Hold()); err != nil {
			return err
		}
		r.Reattach(r.run)
	}
	return nil
}

// open ends what an earlier process left running, and saves its unfinished work.
func (r *replica) open(ctx context.Context) error {
	e := r.host.client
	if err := os.MkdirAll(e.Store.LogDir(r.id), 0o700); err != nil {
		return err
	}
	hold, err := e.Store.Hold(ctx, r.id, mirrorPatience)
	if err != nil {
		return err
	}
	r.crew, r.stops = map[crewKey]*worker.Worker{}, map[string]func(){}
	if err = process.Sweep(e.Owner(r.id)); err == nil {
		r.link, err = e.newLink(ctx, r.id, &store.Mirror{Site: r.host.Site})
	}
	if err == nil {
		for _, remote := range r.link.remotes {
			remote.Repo.BreakLocks(r.id)
		}
		err = r.link.pull(ctx, hold)
	}
	if err == nil {
		err = r.replay(hold)
	}
	if err == nil {
		r.Session, err = e.Attach(ctx, r.run, r.link.mirror.Place, r.link)
	}
	if err == nil {
		_, err = r.Salvage(ctx)
	}
	if err != nil {
		r.drop()
		r.Session = nil
		return errors.Join(err, hold.Release())
	}
	return nil
}

func (r *replica) replay(hold *store.Hold) (err error) {
	r.jobs, r.serials, r.losses = map[int]machine.Job{}, map[string]int{}, map[string]int{}
	r.herald.Forget()
	if r.run, err = hold.OpenMirror(r.link.mirror, r.push); err == nil {
		err = r.run.CatchUp(r.see)
	}
	if err != nil {
		r.drop()
	}
	return err
}

// drop forgets the state, and keeps the worktrees.
func (r *replica) drop() {
	if r.run != nil {
		_ = r.run.Close() // it was only read
		r.run = nil
	}
}

// catchUp fails if the remote has fewer events than are known to have been recorded.
func (r *replica) catchUp(ctx context.Context, known int) error {
	err := r.link.pull(ctx, r.Hold())
	if err == nil {
		err = r.run.CatchUp(r.see)
	}
	if err == nil && r.State().Events < known {
		err = fmt.Errorf("the remote has %d events of run %s, and %d were recorded", r.State().Events, r.id, known)
	}
	return err
}

// errSuperseded is for a job that the run has given up on.
var errSuperseded = errors.New("the run no longer waits for this job")

// take returns a running job and the worker for it. With look, it first asks the remote
// even if it knows of the job.
func (r *replica) take(ctx context.Context, serial int, look bool) (job machine.Job, w *worker.Worker, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if err = r.ready(ctx); err == nil && (look || r.State().Events < serial) {
		err = r.catchUp(ctx, serial)
	}
	if job = r.jobs[serial]; err != nil || job.Node == nil {
		return job, nil, err
	}
	key := crewKey{job.Repo.Name, r.State().Tier}
	if r.crew[key] == nil {
		r.Reveal(r.host.Sensitive(r.State().Plan, r.link.mirror.Place.PolicyDir))
		w := r.Worker(context.WithoutCancel(ctx), key.repo)
		w.StillDue = func(ctx context.Context, job machine.Job) error {
			_, w, err := r.take(ctx, job.Serial, true)
			if w == nil && err == nil {
				return errSuperseded
			}
			return err
		}
		r.crew[key] = w
	}
	return job, r.crew[key], nil
}

// alone first ends any earlier job of the node that is still going on here, as one that the
// run took for lost may be. Its clean-up would otherwise end the new job's processes too.
func (r *replica) alone(ctx context.Context, node string) (_ context.Context, done func()) {
	ctx, interrupt := context.WithCancel(ctx)
	ended := make(chan struct{})
	r.mu.Lock()
	stopEarlier := r.stops[node]
	r.stops[node] = func() {
		interrupt()
		<-ended
	}
	r.mu.Unlock()
	if stopEarlier != nil {
		stopEarlier()
	}
	return ctx, func() {
		interrupt()
		close(ended)
	}
}

// perform does a job, and wraps its result with the commits and logs that go with it.
func (r *replica) perform(ctx context.Context, job machine.Job, w *worker.Worker) *relay.Parcel {
	ctx, done := r.alone(ctx, job.Node.ID)
	defer done()
	if job.Work == machine.Deliver {
		job.Branch = "" // each mirror places its own
	}
	result := w.Do(ctx, job)
	logs := []string{worker.LogPath(w.LogDir, job.Node.ID, job.Attempt), worker.PromptPath(w.LogDir, job.Node.ID, job.Attempt)}
	parcel := &relay.Parcel{Events: []machine.Event{{Type: machine.WorkEnded, Time: time.Now().UTC(), Node: job.Node.ID, Work: job.Work, Result: result}}, Logs: readLogs(logs...)}
	for _, path := range logs {
		_ = os.Remove(path) // a later job of the attempt then sends only its own part
	}
	ref, rev := git.RunRef(r.id, "work", job.Node.ID, int64(job.Serial)), result.Rev
	if result.Saved != "" {
		ref, rev = result.Saved, w.Shareable(ctx, job, result.Saved)
	}
	if rev == nil {
		return parcel
	}
	pack, err := r.link.pack(ctx, job.Repo.Name, ref, rev.Commit, append([]machine.Rev{job.Base, job.Start}, job.Parents...)...)
	if err != nil {
		return r.unsent(parcel, err)
	}
	parcel.Packs = []relay.Pack{pack}
	return parcel
}

// unsent returns the result of a job whose own cannot leave this machine. It is small
// enough to need no remote.
func (r *replica) unsent(parcel *relay.Parcel, err error) *relay.Parcel {
	event := parcel.Events[0]
	machineName, _ := os.Hostname() // it is only a hint
	message := fmt.Sprintf("its result could not be sent from %s, where any work is under %s: %.400s", machineName, git.RunRefs(r.id), r.host.redact(err))
	event.Result = &machine.Result{CostUSD: event.Result.CostUSD, Failure: &machine.Failure{Kind: machine.NeedsPerson, Message: message}}
	return &relay.Parcel{Events: []machine.Event{event}}
}

// close removes the worktrees and the copy. The run's work stays on its refs.
func (r *replica) close(ctx context.Context) error {
	_, err := r.Salvage(ctx)
	if err == nil {
		err = errors.Join(r.RemoveWorktrees(), r.link.Forget(ctx), r.Hold().Delete())
	}
	r.drop()
	err = errors.Join(err, r.Hold().Release())
	r.Session = nil
	return err
}
