package report

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/conductor/conductor/runtime/machine"
)

// Notice is what a notifier is told when a run stops.
type Notice struct {
	FormatVersion int `json:"format_version"`
	// ID is the same for as long as the run stands at the same point.
	ID      string         `json:"id"`
	Event   machine.Status `json:"event"`
	RunID   string         `json:"run_id"`
	Text    string         `json:"text"`
	CostUSD float64        `json:"cost_usd"`
	Results []Result       `json:"results"`
	Waiting []Wait         `json:"waiting"`
}

// NoticeOf describes a run that no job is running in.
func NoticeOf(state *machine.State, dir string) Notice {
	const mostLines = 20
	run := Build(state, dir, false)
	identity := sha256.New()
	fmt.Fprintln(identity, run.RunID, run.Status, run.Budget)
	var waits, unfinished, finished []string
	for _, result := range run.Results {
		fmt.Fprintln(identity, result.Item, result.Commit, result.Outcome)
		where := result.Branch
		if result.PullRequest != nil {
			where = result.PullRequest.URL
		}
		line := strings.TrimSpace(fmt.Sprintf("%s: %.80s %s", result.Outcome.Words(), oneLine(result.Title), where))
		switch {
		case !result.Separate:
		case result.Outcome == Ready || result.Outcome == NoChange:
			finished = append(finished, line)
		default:
			unfinished = append(unfinished, line)
		}
	}
	for _, wait := range run.Waiting {
		fmt.Fprintln(identity, wait.Node, wait.Kind, wait.Rev)
		if wait.Kind == machine.ForAnswer {
			fmt.Fprintln(identity, wait.Message)
		}
		waits = append(waits, fmt.Sprintf("%s needs you: %.200s", wait.Node, oneLine(firstLine(wait.Message))))
	}
	for _, decision := range run.Decisions { // after one of these, the same wait is a new one
		if decision.Action != machine.Resumed && decision.Action != machine.Moved {
			fmt.Fprintln(identity, decision.Action)
		}
	}
	cost := fmt.Sprintf("$%.2f", run.CostUSD)
	if run.UnpricedCalls > 0 {
		cost = "at least " + cost
	}
	headline := fmt.Sprintf("conductor run %s is %s (%s): %.120s", run.RunID, run.Status, cost, oneLine(state.Pin.Title()))
	if run.Scripted {
		headline += " (scripted)"
	}
	lines := slices.Concat(waits, unfinished, finished)
	if more := len(lines) - mostLines; more > 0 {
		lines = append(lines[:mostLines], fmt.Sprintf("and %d more", more))
	}
	lines = slices.Concat([]string{headline}, lines, []string{"conductor status --run " + run.RunID})
	return Notice{
		FormatVersion: FormatVersion, ID: fmt.Sprintf("%x", identity.Sum(nil)[:8]), Event: run.Status, RunID: run.RunID,
		Text: strings.Join(lines, "\n"), CostUSD: run.CostUSD, Results: run.Results, Waiting: run.Waiting,
	}
}
