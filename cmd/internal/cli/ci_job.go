package cli

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/conductor/conductor/cmd/internal/project"
	"github.com/conductor/conductor/compiler"
	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/confine"
	"github.com/conductor/conductor/runtime/evidence"
	"github.com/conductor/conductor/runtime/local"
	"github.com/conductor/conductor/runtime/machine"
	"github.com/conductor/conductor/runtime/secret"
	"github.com/conductor/conductor/runtime/store"
	"github.com/conductor/conductor/stdlib/actions"
)

// job is one turn at an issue's run: it takes the run off its shelf, obeys, and puts it back.
type job struct {
	*app
	start   *application
	trigger *actions.Trigger
	w       *workplace
	current *project.Policy
	shelf   *actions.Shelf
	secrets *secret.Redactor
	// destination is set once the job may speak on the issue.
	destination *runtime.Destination
	// id names the run once it is here, and restored is how it stood when it came.
	id       string
	restored *machine.State
	remark   string
}

func (j *job) run(ctx context.Context, people []string) (err error) {
	if err := errors.Join(refuseAgents(), j.muffleRunner()); err != nil {
		return err
	}
	if j.trigger, err = actions.ReadTrigger(people); err != nil {
		return err
	}
	j.person = j.trigger.Person
	if err := j.prepare(ctx); err != nil {
		return err
	}
	work, err := j.choose()
	if work == nil {
		return err
	}
	if err := j.shelf.Take(ctx); errors.Is(err, actions.ErrTaken) && j.trigger.Verb == actions.Start {
		j.remark = "Another job has just started this issue's run."
		return nil
	} else if err != nil {
		return err
	}
	j.checkpoint = j.shelf.Checkpoint
	err = work(ctx)
	if saveErr := j.save(context.WithoutCancel(ctx)); saveErr != nil {
		j.id = "" // its stamps would be of no use
		return errors.Join(err, fmt.Errorf("this job's work could not be saved: %w", saveErr))
	}
	return err
}

// prepare refuses a job that would be unsafe, and brings in the issue's run if it has one.
func (j *job) prepare(ctx context.Context) (err error) {
	if j.w, j.current, err = j.target(ctx, nil); err != nil {
		return err
	}
	if ids, _, err := j.w.Store.IDs(); err != nil || len(ids) > 0 {
		return errors.Join(err, errors.New("a job must start with no runs; set CONDUCTOR_HOME to a new folder"))
	}
	if reason := confine.Unavailable(ctx, j.current.Plan.Sandbox); reason != "" {
		return fmt.Errorf("agents would be unconfined, and could read this job's token and key: %s", reason)
	}
	route := j.current.Routes(ctx)[0]
	if route.Reason != "" {
		return fmt.Errorf("the work would be lost with the runner unless it ends in a pull request, but %s", route.Reason)
	}
	place, repos, err := j.w.locate(ctx, j.current)
	if err != nil {
		return err
	}
	j.secrets, j.destination = local.Secrets(place, j.current.Plan.Repos), route.Destination
	remote, err := j.w.Remote(ctx, *route.Destination, repos[0], j.current.Plan.Repo)
	if err == nil {
		j.shelf, err = actions.OpenShelf(ctx, remote, j.trigger)
	}
	if err == nil {
		err = remote.Unshallow(ctx) // the base branch may have moved on from the run's base
	}
	if err != nil || j.shelf.Archive == nil {
		return err
	}
	return j.restore(ctx, place)
}

func (j *job) restore(ctx context.Context, place machine.Place) error {
	file, err := os.CreateTemp("", "conductor-run-*.zip")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name()) //nolint:errcheck // it goes with the runner
	_, err = file.Write(j.shelf.Archive)
	if err = errors.Join(err, file.Close()); err != nil {
		return err
	}
	archive, err := evidence.Open(file.Name(), j.compiler.Compile)
	if err != nil {
		return err
	}
	defer archive.Close() //nolint:errcheck // it was only read
	if archive.State.Status(false) == machine.Ended {
		return nil // the issue is free for another
	}
	session, err := j.w.Import(ctx, archive, place)
	if err != nil {
		return err
	}
	j.id, j.restored = archive.State.ID, session.State()
	_, err = session.Close(ctx)
	return err
}

// choose returns the job's work, or nil if it has none.
func (j *job) choose() (work func(context.Context) error, err error) {
	const taken = "another job is at work on this issue, or ended without saving; if none is running, comment: /conductor resume"
	switch verb := j.trigger.Verb; {
	case j.shelf.Taken && verb == actions.Start:
		j.remark = "Nothing was started, since " + taken
		return nil, nil
	case j.shelf.Taken && verb != actions.Resume && verb != actions.Cancel:
		return nil, errors.New(taken)
	case verb == actions.Start && j.restored != nil:
		j.remark = "This issue has a run already, so no other was started."
		return nil, nil
	case verb == actions.Start:
		return j.begin, nil
	case j.restored == nil && j.shelf.Taken:
		// A comment's event has the issue as it is now, which nobody has labelled.
		j.remark = "The last job ended before its run began. Read the issue, and give it the label afresh to start one."
		return func(context.Context) error { return nil }, nil // saving frees the issue
	case j.restored == nil:
		return nil, errors.New("this issue has no run, or only a cancelled one; give it the label afresh to start one")
	}
	args, err := j.trigger.Arguments(j.restored)
	if err != nil {
		return nil, err
	}
	return func(ctx context.Context) error { return j.obey(ctx, args) }, nil
}

func (j *job) begin(ctx context.Context) error {
	issue := j.trigger.Issue
	if strings.TrimSpace(issue.Body) == "" {
		return fmt.Errorf("the issue %s has no description; add one, and give it the label again", issue.Key)
	}
	j.start.ticket = &issue
	err := j.apply(ctx, j.start, nil)
	ids, _, listErr := j.w.Store.IDs()
	if len(ids) > 0 {
		j.id = ids[0]
	}
	return errors.Join(err, listErr)
}

// obey runs the command that a comment stands for.
func (j *job) obey(ctx context.Context, args []string) error {
	if j.trigger.Verb != actions.Cancel { // the tools went with the last runner
		needs, err := needsOf(ctx, &project.Policy{Location: j.current.Location, Plan: j.restored.Plan}, []*compiler.Tier{j.restored.Tier})
		if err = errors.Join(err, j.offer(ctx, needs, true)); err != nil {
			return err
		}
	}
	root := &cobra.Command{SilenceErrors: true, SilenceUsage: true}
	root.AddCommand(j.approveCommand(), j.rejectCommand(), j.answerCommand(), j.resumeCommand(), j.cancelCommand())
	root.SetArgs(slices.Concat([]string{string(j.trigger.Verb)}, args, []string{"--run", j.id}))
	return root.ExecuteContext(ctx)
}

func (j *job) save(ctx context.Context) error {
	if j.id == "" {
		return j.shelf.Save(ctx, nil)
	}
	session, err := j.w.Open(ctx, j.id, store.Glance)
	if err != nil {
		return err
	}
	var archive bytes.Buffer
	if err := session.Export(ctx, &archive); err != nil {
		return errors.Join(err, session.Abandon())
	}
	err = j.shelf.Save(ctx, archive.Bytes())
	return errors.Join(err, session.Abandon())
}
