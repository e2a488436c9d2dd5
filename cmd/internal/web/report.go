package web

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/conductor/conductor/cmd/internal/view"
	"github.com/conductor/conductor/runtime/local"
)

// A report is to stay small enough to attach. Its diffs, and its prompts and
// transcripts, each get about this many bytes.
const (
	reportShare             = 6 << 20
	reportText, reportPages = 32 << 10, 10
)

// Report is all that the page would ask a server for about one run.
type Report struct {
	Made  time.Time                `json:"made"`
	Run   view.RunPage             `json:"run"`
	Nodes map[string]view.NodePage `json:"nodes"`
	// Diffs are under "FROM..TO", and Texts under "NODE/ATTEMPT/KIND". What did not fit is missing.
	Diffs map[string][]Diff `json:"diffs"`
	Texts map[string]Text   `json:"texts"`
}

// Report returns a run as one HTML file. Without transcripts, it has no prompts either.
func (r *Runs) Report(ctx context.Context, id string, transcripts bool) (string, error) {
	return withRun(ctx, r, id, func(run *run) (string, error) {
		report := Report{Made: time.Now().UTC(), Run: run.page(), Nodes: map[string]view.NodePage{}, Diffs: map[string][]Diff{}, Texts: map[string]Text{}}
		var changes []*view.Change // the most telling first
		report.Run.Next = nil      // commands are for the run's owner, and name folders of their machine
		for i, need := range report.Run.Needs {
			report.Run.Needs[i].Next, changes = nil, append(changes, need.Change)
		}
		for _, branch := range report.Run.Branches {
			changes = append(changes, branch.Change)
		}
		var attempts []view.Attempt
		described := run.status.ByID()
		for node := range run.snapshot.EveryNode() {
			if node.Member != "" {
				continue
			}
			page := run.describe(node, described[node.ID])
			report.Nodes[node.ID], attempts = page, append(attempts, page.Attempts...)
			for i := range page.Changes {
				changes = append(changes, &page.Changes[i])
			}
		}
		err := report.addDiffs(ctx, run.differ(), changes)
		if err == nil && transcripts {
			err = report.addTexts(run, attempts)
		}
		if err != nil {
			return "", err
		}
		data, err := json.Marshal(report) // which escapes every "<"
		return shell().html("'none'", local.Secrets(run.snapshot.Place, run.snapshot.Plan.Repos).JSON(data)), err
	})
}

func (r *Report) addDiffs(ctx context.Context, source differ, changes []*view.Change) error {
	const bytesAroundARow = 40
	room := reportShare
	for _, change := range changes {
		if change == nil || room <= 0 || r.Diffs[change.From+".."+change.To] != nil {
			continue
		}
		pages, err := source.diff(ctx, *change, 0, reportPages)
		if err != nil {
			return fmt.Errorf("the run's changes cannot be read: %w", err)
		}
		kept := 0
		for ; kept < len(pages) && room > 0; kept++ {
			for _, row := range pages[kept].Rows {
				room -= len(row.Text) + bytesAroundARow
			}
		}
		r.Diffs[change.From+".."+change.To] = pages[:kept]
	}
	return nil
}

// addTexts gives every attempt an equal share.
func (r *Report) addTexts(run *run, attempts []view.Attempt) error {
	for _, attempt := range attempts {
		for _, kind := range attempt.Has {
			text, err := run.text(attempt, kind, -1, int64(min(reportText, reportShare/2/len(attempts))))
			if err != nil {
				return err
			}
			r.Texts[fmt.Sprintf("%s/%d/%s", attempt.Node, attempt.Number, kind)] = text
		}
	}
	return nil
}
