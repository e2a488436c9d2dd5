package view

import (
	"fmt"
	"strings"

	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/machine"
	"github.com/conductor/conductor/runtime/report"
)

// storyIndent is where the text of a line starts, after its time and its mark.
const storyIndent = len("0:00:00 x ")

// Event prints what an event did. The state is the one just after it.
func (p *Printer) Event(event machine.Event, state *machine.State) {
	stamp := stopwatch(event.Time.Sub(state.Started)) + " "
	indent := len(stamp) + 2
	if mark, text, details := tell(event, state); text != "" {
		p.hanging(indent, row{faint(stamp), mark, plain(" "), bold(event.Node), plain(when(event.Node != "", " ") + text)})
		for _, detail := range details {
			p.block(strings.Repeat(" ", indent), faint(detail))
		}
	}
	if state.LiftedAt == state.Events {
		p.hanging(indent, row{faint(stamp), yellow("↑"), plain(" the run is " + Lifted(state))})
	}
}

// Lifted tells of the lift that a run has had.
func Lifted(state *machine.State) string {
	return fmt.Sprintf("lifted to tier %s, since %s; its budget is %s", state.Tier.Name, state.Pin.Classification.LiftedBecause, budget(state.Budget))
}

func tell(event machine.Event, state *machine.State) (mark span, text string, details []string) {
	node := state.Subject
	switch {
	case event.Type == machine.RunStarted:
		return cyan("●"), fmt.Sprintf("run %s started, in tier %s", state.ID, state.Tier.Name), nil
	case event.Type == machine.WorkStarted:
		return cyan("▸"), tellStart(node, state), nil
	case event.Type == machine.Withheld:
		return yellow("!"), "a notification was vetoed", nil
	case event.Type == machine.Notified && strings.HasPrefix(event.Note, "hook."):
		return cyan("●"), "a hook was given the run's record", nil
	case event.Type == machine.Notified:
		return cyan("●"), "a notification was sent", nil
	case event.Type != machine.WorkEnded:
		return cyan("●"), fmt.Sprintf("%s by %s%s", event.Type, event.By, when(event.Note != "", ": "+excerpt(event.Note, 100))), nil
	case event.Result.Failure != nil:
		return tellFailure(event, node, state)
	case node.Member != "":
		return tellBallot(event, node, state)
	case event.Work == machine.RunChecks || event.Work == machine.CallJudge || event.Work == machine.Tally:
		return tellVerdict(event, node, state)
	case event.Work == machine.CallAgent || event.Work == machine.RunCommand:
		return tellStep(event, node, state)
	case event.Result.PullRequest != nil && node.Line().Escalated:
		return red("✗"), "is escalated as " + runtime.EscalationLabel + ": " + event.Result.PullRequest.URL, nil
	case event.Result.PullRequest != nil:
		return green("✓"), "is ready for review: " + event.Result.PullRequest.URL, nil
	}
	return span{}, "", nil
}

func tellStart(node *machine.Node, state *machine.State) string {
	again := when(node.Attempts > 1 && !node.Fixing(), fmt.Sprintf("attempt %d", node.Attempts))
	repo := node.Line().Repo
	switch node.Work {
	case machine.Prepare:
		return when(repo.Setup != nil || repo.Test != nil, "sets up a worktree and tries the base commit")
	case machine.RunChecks:
		return joined(when(node.Rechecking(), "looks again, since the tree has changed"), when(len(node.Due()) > 0, "checks "+some(namesOf(node.Due()), 4)))
	case machine.CallJudge:
		return joined("is judged by "+whoNow(node, state), again)
	case machine.CallAgent, machine.RunCommand:
		verb := "starts: "
		if node.Fixing() {
			verb = "fixes: "
		}
		return joined(verb+whoNow(node, state), again)
	}
	return ""
}

// cost says what a job took, and what the run has cost so far.
func cost(event machine.Event, node *machine.Node, state *machine.State) string {
	took := duration(event.Time.Sub(node.Since))
	if !event.Work.CallsModel() {
		return took
	}
	price := "cost unknown"
	if usd := event.Result.CostUSD; usd != nil {
		price = dollars(*usd)
	}
	return joined(took, fmt.Sprintf("%s, %s so far", price, dollars(state.Spend.USD)), when(state.Plan.Executors[node.Executor].Scripted, "scripted"))
}

func tellStep(event machine.Event, node *machine.Node, state *machine.State) (span, string, []string) {
	result, spent := event.Result, cost(event, node, state)
	switch {
	case result.Question != "":
		return yellow("?"), joined("has a question", spent), nil
	case node.Wait != nil:
		return yellow("!"), joined("made a change that needs a person", spent), nil
	case result.NotApplicable != "":
		return green("✓"), joined("has nothing to do", spent), []string{excerpt(result.NotApplicable, 110)}
	}
	outcome := when(node.Writes != nil, "no change")
	if result.Rev != nil {
		outcome = "commit " + short(result.Rev.Commit)
	}
	if result.Summary == "" {
		return green("✓"), joined("done", outcome, spent), nil
	}
	return green("✓"), joined("done", outcome, spent), []string{excerpt(result.Summary, 110)}
}

func tellBallot(event machine.Event, seat *machine.Node, state *machine.State) (span, string, []string) {
	return cyan("·"), joined("has voted", count(len(event.Result.Findings), "finding"), cost(event, seat, state)), nil
}

func tellVerdict(event machine.Event, gate *machine.Node, state *machine.State) (mark span, text string, details []string) {
	failed := false
	for _, finding := range event.Result.Findings {
		failed = failed || finding.Fails()
		details = append(details, joined(headline(finding), report.VotesOf(finding, len(gate.Seats))))
	}
	spent := when(event.Work != machine.Tally, cost(event, gate, state))
	switch {
	case event.Work == machine.RunChecks && gate.Status == machine.Pending && gate.Judging():
		if failed {
			return yellow("!"), joined("failed a check", spent), details
		}
		return green("✓"), when(len(event.Result.Checks) > 0, joined("passed its checks", spent)), nil
	case gate.Verdict == machine.Pass:
		return green("✓"), joined("passed", spent), details
	case gate.Status == machine.Done:
		return yellow("!"), joined("failed, but is advisory", spent), details
	case gate.Status == machine.Waiting && gate.Verdict == machine.Inconclusive:
		return yellow("?"), joined("is inconclusive, and needs a person", spent), details
	case gate.Status == machine.Waiting:
		return red("✗"), joined("failed, and needs a person", spent), details
	}
	return red("✗"), joined("failed", fmt.Sprintf("fix cycle %d of %d", gate.FixCycles, gate.Gate.MaxFixCycles), spent), details
}

func headline(finding runtime.Finding) string {
	if finding.Type == runtime.CheckFinding {
		return lastLines(finding.Message, 6)
	}
	return fmt.Sprintf("[%s] %s%s", finding.Severity, when(finding.Path != "", finding.Place()+": "), excerpt(finding.Message, 110))
}

func tellFailure(event machine.Event, node *machine.Node, state *machine.State) (span, string, []string) {
	failure := event.Result.Failure
	var details []string
	if failure.Kind != machine.Interrupted && failure.Kind != machine.Lost {
		details = append(details, lastLines(failure.Message, 6))
	}
	if event.Result.Saved != "" {
		details = append(details, "its work is saved in "+event.Result.Saved)
	}
	resumes := state.PausedUntil(node.Executor)
	switch {
	case failure.Kind == machine.Interrupted || failure.Kind == machine.Lost:
		return yellow("■"), "was interrupted", details
	case failure.Kind == machine.Limited:
		return yellow("‖"), fmt.Sprintf("met a usage limit; executor.%s is paused until %s", node.Executor, clock(resumes)), details
	case failure.Kind == machine.Vetoed:
		return yellow("!"), "was vetoed", details
	case node.Member != "" && node.Status == machine.Failed:
		return red("✗"), joined("gives no verdict", cost(event, node, state)), details
	case node.Wait != nil:
		return red("✗"), joined("failed, and needs a person", cost(event, node, state)), details
	case failure.Kind == machine.Overloaded:
		return yellow("‖"), fmt.Sprintf("met an overload; executor.%s backs off for %s", node.Executor, duration(resumes.Sub(event.Time))), details
	}
	return red("✗"), joined("failed, and will try again", cost(event, node, state)), details
}

// lastLines keeps the first line, which says what failed, and the last ones,
// which say why.
func lastLines(text string, most int) string {
	lines := strings.Split(strings.TrimSpace(text), "\n")
	if len(lines) > most+2 {
		lines = append([]string{lines[0], "…"}, lines[len(lines)-most:]...)
	}
	for i, line := range lines {
		if runes := []rune(line); len(runes) > 400 {
			lines[i] = string(runes[:200]) + " … " + string(runes[len(runes)-200:])
		}
	}
	return strings.Join(lines, "\n")
}

// whoNow is who, with the model that the run has chosen.
func whoNow(node *machine.Node, state *machine.State) string {
	if node.Agent == nil {
		return who(node.Node)
	}
	chosen, _ := state.ModelOf(node) // the job reports an expression that fails
	return agentOn(node.Agent, chosen)
}
