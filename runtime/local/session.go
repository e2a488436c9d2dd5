// Package local drives runs on this machine: it ties the state machine to the
// journal, the worktrees and the workers.
package local

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/google/renameio/v2/maybe"
	"github.com/hashicorp/go-hclog"

	"github.com/conductor/conductor/compiler"
	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/audit"
	"github.com/conductor/conductor/runtime/git"
	"github.com/conductor/conductor/runtime/machine"
	"github.com/conductor/conductor/runtime/process"
	"github.com/conductor/conductor/runtime/report"
	"github.com/conductor/conductor/runtime/store"
	"github.com/conductor/conductor/runtime/worker"
	"github.com/conductor/conductor/runtime/workspace"
)

// Engine runs the plans of one project.
type Engine struct {
	Store  *store.Store
	Kinds  map[string]runtime.ExecutorKind
	Checks map[string]runtime.CheckKind
	// Forge takes its token from the environment, and makes no request.
	Forge   func(runtime.Destination) (runtime.Forge, error)
	Webhook func(ctx context.Context, url, text string) error
	Log     hclog.Logger
	// Checkout is the top of the work tree that the user is in, if it is of this project.
	Checkout string
	// Person, if set, is whom decisions are recorded under, in place of git's identity.
	Person string
	// Through names the coding agent whose tool call started this process, if any.
	Through string
	// Checkpoint, if set, keeps an export of the run off a machine that may vanish. It is
	// called before a run is driven, and before each push, which its failure prevents.
	Checkpoint func(ctx context.Context, archive []byte) error
	// Seat is set for a worker. It tells its processes and refs from others' on the machine.
	Seat string
}

// Owner marks the processes that this engine starts for a run.
func (e *Engine) Owner(runID string) string { return runID + e.Seat }

// Relocated returns a run's place, moved to the user's checkout if the one that it
// began in, such as a linked worktree, is gone.
func (e *Engine) Relocated(place machine.Place) machine.Place {
	if _, err := os.Stat(place.RepoDir); err == nil || e.Checkout == "" {
		return place
	}
	return Relocate(place, e.Checkout)
}

// Relocate returns a place with its first repository, and all inside that, in another checkout.
func Relocate(place machine.Place, checkout string) machine.Place {
	move := func(path string) string {
		if inside, ok := strings.CutPrefix(path+"/", place.RepoDir+"/"); ok {
			return filepath.Join(checkout, inside)
		}
		return path
	}
	place.PolicyDir, place.Policy, place.RepoDir = move(place.PolicyDir), move(place.Policy), checkout
	return place
}

// Session is a run that this process holds. Its methods are for one goroutine.
type Session struct {
	*bench
	run    *store.Run
	keeper Keeper
	// taken has the edits of branches that are staged.
	taken []branchEdit
	// SetAside has the refs of the work that decisions have taken off its branch.
	SetAside []string
	// Edits has the commits of the edits by hand that have been staged.
	Edits []Edit
}

// Edit is a commit of a person's, the ref that holds it, and the name of its repo block.
type Edit struct{ Ref, Repo, Commit string }

// State is the run's state, for reading.
func (s *Session) State() *machine.State { return s.run.State }

// Entries returns what the audit log says of the latest event.
func (s *Session) Entries() []audit.Entry { return s.run.Recorder.Latest }

func (s *Session) worker(ctx context.Context, d *depot) *worker.Worker {
	state := s.State()
	return s.newWorker(ctx, d, state.Plan, state.Pin, slices.ContainsFunc(state.Plan.Reachable(state.Tier), func(tier *compiler.Tier) bool { return tier.HasAgents }))
}

func (s *Session) branchOf(line *machine.Line) *git.Branch {
	return s.depotOf(line.Repo.Name).branch(s.State().BranchOf(line))
}

// Open takes over a run of this machine's own. If the last process to drive it died, Open
// ends what that left running and saves its unfinished work.
func (e *Engine) Open(ctx context.Context, id string, patience time.Duration) (*Session, error) {
	hold, err := e.Store.Hold(ctx, id, patience)
	if err != nil {
		return nil, err
	}
	session, err := e.open(ctx, hold)
	if err != nil {
		return nil, errors.Join(err, hold.Release())
	}
	return session, nil
}

func (e *Engine) open(ctx context.Context, hold *store.Hold) (*Session, error) {
	run, err := hold.Open()
	if err != nil {
		return nil, err
	}
	session := ownSession(nil, run)
	place := e.Relocated(run.State.Place)
	if err = process.Sweep(hold.ID); err == nil {
		session.bench, err = e.newBench(ctx, hold, place, run.State.Plan.Repos, nil)
	}
	if err == nil {
		err = session.recover(ctx)
	}
	if err == nil && place.RepoDir != run.State.Place.RepoDir && run.State.Status(false) != machine.Ended {
		err = session.Decide(ctx, machine.Event{Type: machine.Moved, Place: &place})
	}
	if err != nil {
		return nil, errors.Join(err, run.Close())
	}
	return session, nil
}

// Decide stages what a person has decided. Drive or Close stores it.
func (s *Session) Decide(ctx context.Context, event machine.Event) error {
	if err := s.CheckDecider(event); err != nil {
		return err
	}
	event.Time, event.By, event.Note = time.Now().UTC(), cmp.Or(s.engine.Person, s.home.repo.Person(ctx)), s.secrets.String(event.Note)
	if s.engine.Through != "" {
		event.By += ", through " + s.engine.Through
	}
	if event.Type != machine.Rerun && event.Type != machine.Rewound && event.Type != machine.Adopted {
		return s.run.Stage(event)
	}
	before := workOf(s.State())
	if err := s.run.Stage(event); err != nil {
		return err
	}
	after := workOf(s.State())
	return s.setAside(ctx, slices.DeleteFunc(before, func(work lineWork) bool { return slices.Contains(after, work) }))
}

type lineWork struct{ name, repo, commit string }

func workOf(state *machine.State) (all []lineWork) {
	for line := range state.Lines() {
		if rev, ok := line.Work(); ok {
			all = append(all, lineWork{line.Name, line.Repo.Name, rev.Commit})
		}
	}
	return all
}

func (s *Session) setAside(ctx context.Context, all []lineWork) error {
	for _, work := range all {
		ref := s.ref("saved", work.name)
		if err := s.depotOf(work.repo).repo.SetRef(ctx, ref, work.commit); err != nil {
			return err
		}
		s.SetAside = append(s.SetAside, ref)
	}
	return nil
}

// Abandon lets go of the run, and drops what is staged.
func (s *Session) Abandon() error { return errors.Join(s.run.Close(), s.hold.Release()) }

// Close stores what is staged, brings the run's views up to date and lets go of it.
func (s *Session) Close(ctx context.Context) (*report.Status, error) {
	err := errors.Join(s.Commit(ctx), s.hold.ForgetFailure())
	status := s.engine.Describe(ctx, &store.Snapshot{State: s.State(), Dir: s.run.Dir, Driven: s.keeper.Driven()}, s.home.repo)
	if err == nil { // a view must not show what the journal lacks
		err = errors.Join(s.writeViews(status), s.keeper.Shown())
	}
	return status, errors.Join(s.Fail(err), s.Abandon())
}

func (s *Session) isOver() bool { return s.State().Status(false).Over() }

func (s *Session) writeViews(status *report.Status) (err error) {
	if page := report.PlanPage(s.State()); page != "" {
		err = maybe.WriteFile(filepath.Join(s.run.Dir, store.PlanPage), []byte(page), 0o600)
	}
	return errors.Join(err, s.engine.writeStateFile(status))
}

// Describe reports on a run. Its first repository may be nil.
func (e *Engine) Describe(ctx context.Context, run *store.Snapshot, repo *git.Repo) *report.Status {
	status := report.Build(run.State, run.Dir, run.Driven)
	if !run.Driven {
		status.Worktree = workspace.ParkedDir(e.poolConfig(repo, run.ID, ""))
		status.StoppedBy = e.Store.Failure(run.ID)
		if _, err := os.Stat(filepath.Join(run.Dir, store.OutputFile)); err == nil && run.Dir != "" {
			status.Output = filepath.Join(run.Dir, store.OutputFile)
		}
	}
	if repo != nil {
		e.addFromRepository(ctx, status, repo, run.Tip)
	}
	return status
}
