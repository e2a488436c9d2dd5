package local

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/machine"
	"github.com/conductor/conductor/runtime/report"
)

// Revision is what became of the feedback on one pull request.
type Revision struct {
	URL string
	// Taken counts the comments and failed checks that go to its writer.
	Taken int
	// Skipped says why none can, or is empty.
	Skipped string
}

// Revise stages the new feedback on each pull request of the run, and any note, as a
// fix for that pull request's writer.
func (s *Session) Revise(ctx context.Context, lines []*machine.Line, note string) (revisions []Revision, err error) {
	state := s.State()
	for _, line := range slices.Backward(lines) { // revising a blocker closes its dependents for a while
		outlet, err := s.outlet(ctx, state.Plan, state.Pin, s.depotOf(line.Repo.Name))
		if err != nil {
			return nil, err
		}
		feedback, err := outlet.Forge.Feedback(ctx, line.PullRequest.Number)
		if err != nil && !errors.Is(err, runtime.ErrClosed) {
			return nil, err
		}
		revision := Revision{URL: line.PullRequest.URL}
		if err != nil {
			revision.Skipped = "it is closed or merged"
		} else if err := line.Revisable(); err != nil {
			revision.Skipped = err.Error()
		} else if event := revisionOf(line, feedback, note); event.Note != "" {
			revision.Taken = max(1, len(event.Feedback))
			if err := s.Decide(ctx, event); err != nil {
				return nil, err
			}
		}
		revisions = append(revisions, revision)
	}
	slices.Reverse(revisions)
	return revisions, nil
}

// maxFeedback bounds one revision's note. What does not fit waits for the next.
const maxFeedback = 200 << 10

func revisionOf(line *machine.Line, feedback []runtime.Feedback, note string) machine.Event {
	event := machine.Event{Type: machine.Revised, Node: line.NodeID(machine.DeliverNode), Note: note}
	for _, item := range feedback {
		if slices.Contains(line.Addressed, item.ID) || len(event.Note) > maxFeedback {
			continue
		}
		source := item.Author + " wrote"
		if item.CI {
			source = "The CI check " + item.Author + " failed"
		}
		if place := (runtime.Finding{Path: item.Path, Line: item.Line}).Place(); place != "" {
			source += " at " + place
		}
		event.Feedback = append(event.Feedback, item.ID)
		event.Note = strings.TrimSpace(fmt.Sprintf("%s\n\n%s:\n%s", event.Note, source, item.Text))
	}
	return event
}

// JobOf is State.Job, with the pull request filled in for a job that delivers.
func JobOf(state *machine.State, started machine.Event) machine.Job {
	job := state.Job(started)
	if job.Delivery != nil {
		line := state.Node(job.Node.ID).Line()
		job.Delivery.Proposal = report.Proposal(state, line, job.Node.ID == line.NodeID(machine.EscalateNode))
	}
	return job
}
