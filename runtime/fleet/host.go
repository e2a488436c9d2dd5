package fleet

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/conductor/conductor/compiler"
	"github.com/conductor/conductor/runtime/git"
	"github.com/conductor/conductor/runtime/machine"
	"github.com/conductor/conductor/runtime/relay"
	"github.com/conductor/conductor/runtime/secret"
	"github.com/conductor/conductor/runtime/store"
	"github.com/conductor/conductor/runtime/worker"
)

// Host takes turns and performs jobs of one project's runs, which other machines share
// in. It is safe for concurrent use, and its errors hold no secret of the environment.
type Host struct {
	Site store.Site
	// Sensitive returns this machine's values of a plan's sensitive variables.
	Sensitive func(plan *compiler.Plan, policyDir string) map[string]string

	// client has a store and a Seat that are this host's alone.
	client   *Client
	compile  machine.Compile
	mu       sync.Mutex
	replicas map[string]*replica
}

// NewHost returns one for a site. Compile must be safe for concurrent use.
func (c *Client) NewHost(site store.Site, compile machine.Compile) *Host {
	own := *c.Engine
	own.Store = c.Store.ForWorker(site.Place.RepoDir, compile)
	own.Seat = fmt.Sprintf("-%.4x", sha256.Sum256([]byte(own.Store.Dir(""))))
	return &Host{client: &Client{Engine: &own}, Site: site, compile: compile, replicas: map[string]*replica{}}
}

// Occupy refuses a second worker with the same clone and folder of runs, until release.
func (h *Host) Occupy(ctx context.Context) (release func() error, err error) {
	hold, err := h.client.Store.Draft(ctx, "worker") // it sorts after every id, so it is never cleared away
	if busy, ok := errors.AsType[*store.BusyError](err); ok {
		return nil, fmt.Errorf("process %d already serves %s; give it more --slots, or start this worker in another clone", busy.PID, h.Site.Place.RepoDir)
	} else if err != nil {
		return nil, err
	}
	return hold.Release, nil
}

// checkID comes before an id from outside is made part of a path or a ref.
func checkID(id string) error {
	if id == "" || strings.Trim(id, "0123456789abcdef-") != "" {
		return fmt.Errorf("%q is not the id of a run", id)
	}
	return nil
}

// outage is how long a host bears with a remote that fails.
const outage = 5 * time.Minute

func (h *Host) redact(err error) error {
	if err == nil {
		return nil
	}
	return errors.New(secret.New(os.Environ()).String(err.Error()))
}

// use keeps a replica from being closed until done is called.
func (h *Host) use(id string) (r *replica, done func(), err error) {
	if err := checkID(id); err != nil {
		return nil, nil, err
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.replicas[id] == nil {
		h.replicas[id] = &replica{host: h, id: id}
	}
	r = h.replicas[id]
	r.users++
	return r, func() {
		h.mu.Lock()
		defer h.mu.Unlock()
		r.users, r.usedAt = r.users-1, time.Now()
	}, nil
}

// Advance takes a turn.
func (h *Host) Advance(ctx context.Context, turn relay.Turn) (outlook relay.Outlook, err error) {
	const mostRaces = 5
	r, done, err := h.use(turn.RunID)
	if err != nil {
		return outlook, err
	}
	defer done()
	r.mu.Lock()
	defer r.mu.Unlock()
	refusal := ""
	for try := range mostRaces {
		if err = r.ready(ctx); err != nil {
			break
		}
		if outlook, err = r.turn(ctx, turn, try > 0); err == nil {
			outlook.Refusal = refusal
			break
		}
		r.drop()
		if _, refused := errors.AsType[refusalError](err); refused {
			turn.Decision, refusal = nil, r.Redact(err)
		} else if !errors.Is(err, git.ErrDiverged) {
			break
		}
	}
	return outlook, h.redact(err)
}

// Perform does a job, and interrupts it when ctx ends. Heard says whether a report would
// get through now. If not, the result is left on the remote, where a later turn finds it.
func (h *Host) Perform(ctx context.Context, ticket relay.Ticket, heard func() bool) (relay.Report, error) {
	report := relay.Report{Serial: ticket.Serial}
	r, done, err := h.use(ticket.RunID)
	if err != nil {
		return report, err
	}
	defer done()
	var (
		job machine.Job
		w   *worker.Worker
	)
	err = persist(ctx, outage/10, func() (err error) {
		job, w, err = r.take(ctx, ticket.Serial, false)
		return err
	})
	if w == nil {
		return report, h.redact(err)
	}
	parcel, name := r.perform(ctx, job, w), report.Envelope().Name
	mustPost := !heard()
	if mustPost {
		if err := w.StillDue(ctx, job); errors.Is(err, errSuperseded) {
			h.client.Log.Warn("a result came too late, and is dropped", "run", ticket.RunID, "node", ticket.Node)
			return report, nil
		}
	}
	var envelope relay.Envelope
	err = persist(ctx, outage, func() (err error) {
		if envelope, err = r.link.Send(ctx, name, parcel, mustPost); errors.Is(err, git.ErrDiverged) {
			return nil // an earlier try got through
		}
		return err
	})
	if err != nil {
		envelope, err = r.link.Send(ctx, name, r.unsent(parcel, err), false)
	}
	report.Sealed = envelope.Sealed
	return report, h.redact(err)
}

// Tidy removes the copies and worktrees of the runs that have stopped, of those that this
// host has had nothing to do with for a while. Among them are any from before it started.
func (h *Host) Tidy(ctx context.Context, idle time.Duration) error {
	ids, _, err := h.client.Store.IDs()
	for _, id := range ids {
		if ctx.Err() == nil {
			err = errors.Join(err, h.tidy(ctx, id, idle))
		}
	}
	return h.redact(err)
}

func (h *Host) tidy(ctx context.Context, id string, idle time.Duration) error {
	r, done, err := h.use(id)
	if err != nil {
		return err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	h.mu.Lock()
	unused := r.users == 1 && time.Since(r.usedAt) >= idle // whoever comes now waits for the replica's lock
	if !unused {
		r.users--
	}
	h.mu.Unlock()
	if !unused {
		return nil
	}
	if err = r.ready(ctx); err == nil {
		err = r.catchUp(ctx, 0)
	}
	if err == nil && !r.link.mirror.Driven {
		err = r.close(ctx)
	}
	done()
	h.mu.Lock()
	defer h.mu.Unlock()
	if r.Session == nil && r.users == 0 {
		delete(h.replicas, id)
	}
	return err
}

// persist tries something until it works, ctx ends or the time is up.
func persist(ctx context.Context, limit time.Duration, try func() error) error {
	deadline := time.Now().Add(limit)
	for pause := 200 * time.Millisecond; ; pause = min(2*pause, 15*time.Second) {
		err := try()
		if err == nil || time.Now().After(deadline) {
			return err
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return err
		}
	}
}
