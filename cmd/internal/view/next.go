package view

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/conductor/conductor/runtime/machine"
	"github.com/conductor/conductor/runtime/report"
)

// advice is a command to run as it stands, and what it does.
type advice struct{ command, purpose string }

// next says what the run waits for, and the commands that move it on.
func (p *Printer) next(run *report.Status, git func(repoDir string) []string) {
	const mostShown = 10
	a := adviser{run, git}
	var options []advice
	for _, wait := range run.Waiting[:min(mostShown, len(run.Waiting))] {
		p.line()
		p.line(yellow(wait.Node + " " + titleOf(wait)))
		p.block("  ", plain(lastLines(wait.Message, 20)))
		for _, concern := range wait.Concerns {
			p.line(plain("    "+concern.Path), faint("  "+concern.Reason))
		}
		if proposed := wait.Commands; proposed != nil {
			p.table("    ", [][]span{
				{faint("Set-up"), plain(cmp.Or(proposed.Setup, "none"))}, {faint("Tests"), plain(proposed.Test)}, {faint("Start"), plain(cmp.Or(proposed.Start, "none"))},
			})
		}
		options = append(options, a.forWait(wait)...)
	}
	if len(run.Waiting) > mostShown {
		p.Textf("\n%d more nodes need you; --json lists all.", len(run.Waiting)-mostShown)
	}
	p.advise(append(options, a.forRun()...))
}

func (p *Printer) advise(options []advice) {
	if len(options) == 0 {
		return
	}
	p.line()
	p.line(bold("Next"))
	for i, option := range options {
		if !slices.Contains(options[:i], option) {
			p.line(faint("  # " + option.purpose))
			p.line(plain("  " + option.command))
		}
	}
}

var waitTitles = map[machine.WaitKind]string{
	machine.ForApproval:    "waits for your approval",
	machine.ForConsent:     "waits for you to accept its change",
	machine.ForCommands:    "proposes the project's commands",
	machine.ForLift:        "waits for you to lift the run",
	machine.ForRuling:      "waits for your ruling",
	machine.ForAnswer:      "has a question",
	machine.ForBlockedGate: "is blocked",
	machine.ForVerdict:     "is inconclusive",
	machine.ForItems:       "cannot run its items",
	machine.ForRetry:       "failed, and has no retries left",
	machine.ForRepair:      "cannot go on",
	machine.ForBudget:      "is held by the budget",
	machine.ForHook:        "is held by a hook",
}

func titleOf(wait report.Wait) string {
	if wait.UsageLimit {
		return "is held by a usage limit"
	}
	return waitTitles[wait.Kind]
}

type adviser struct {
	run   *report.Status
	gitIn func(repoDir string) []string
}

func (a adviser) conductor(arguments, purpose string) advice {
	verb, rest, _ := strings.Cut(arguments, " ")
	return advice{strings.TrimSpace(fmt.Sprintf("conductor %s --run %s %s", verb, a.run.RunID, rest)), purpose}
}

func (a adviser) git(result report.Result, purpose string, arguments ...string) advice {
	words := append(a.gitIn(result.RepoDir), arguments...)
	for i, word := range words {
		words[i] = Word(word)
	}
	return advice{strings.Join(words, " "), purpose}
}

// resultOf returns the branch that a wait is on. The run's own may not exist yet.
func (a adviser) resultOf(wait report.Wait) (report.Result, bool) {
	at := slices.IndexFunc(a.run.Results, func(result report.Result) bool { return result.Item == wait.Item })
	if at < 0 {
		return report.Result{}, false
	}
	return a.run.Results[at], true
}

func (a adviser) forWait(wait report.Wait) (options []advice) {
	if wait.UsageLimit {
		return []advice{a.conductor("resume", "go on, once the limit has reset; nothing is lost meanwhile")}
	}
	result, hasBranch := a.resultOf(wait)
	wait.Node = Word(wait.Node)
	switch wait.Kind {
	case machine.ForApproval, machine.ForConsent, machine.ForCommands, machine.ForLift:
		if hasBranch {
			options = []advice{a.git(result, "read the change", "diff", short(result.BaseCommit), short(wait.Rev.Commit))}
		}
		options = append(options, a.conductor("approve "+wait.Node, "say yes, and go on"))
		if wait.Kind == machine.ForLift && !wait.Fixable {
			options = append(options, a.conductor("resume", "or stay in this tier, after you have undone your edit"))
		}
	case machine.ForRuling:
		options = []advice{a.conductor("approve "+wait.Node+" --note 'YOUR REASON'", "dismiss the finding, and go on; this is recorded")}
	case machine.ForItems:
		options = []advice{a.conductor("logs", "see where the list came from; rerun NODE --note has it made again")}
	case machine.ForAnswer:
		options = []advice{a.conductor("answer "+wait.Node+" --note 'YOUR ANSWER'", "answer, and go on")}
	case machine.ForBlockedGate, machine.ForVerdict:
		mend := "after you have mended it, " + when(a.run.Worktree != "", "in the worktree or ") + "on its branch"
		if wait.Kind == machine.ForVerdict { // the code may be sound
			mend = "try again, once the cause is mended; after an edit of the policy, add --adopt-policy"
		}
		options = []advice{
			a.conductor("resume", mend),
			a.conductor("approve "+wait.Node+" --note 'YOUR REASON'", "or override the gate; this is recorded"),
		}
		if result.PullRequest != nil {
			options = append(options, a.conductor("revise", "or, after you have commented on its pull request"))
		}
	case machine.ForHook:
		return []advice{a.conductor("resume", "ask the hook again")}
	case machine.ForBudget:
		return []advice{a.conductor("resume "+a.raise(), "raise the budget, and go on")}
	default:
		options = []advice{a.conductor("logs "+wait.Node, "see all that it printed"), a.conductor("resume", "try again, once the cause is mended")}
		if strings.Contains(wait.Message, "--fix-base") {
			options = append(options, a.conductor("resume --fix-base", "or go on although the base's tests fail"))
		}
	}
	if wait.Fixable && wait.Takes(machine.Rejected) {
		options = append(options, a.conductor("reject "+wait.Node+" --note 'WHAT TO CHANGE'", "or send the work back"))
	}
	return options
}

// raise doubles each cap that the run has reached.
func (a adviser) raise() string {
	run := a.run
	return strings.TrimSpace(
		when(run.CostUSD >= run.Budget.USD, fmt.Sprintf("--budget %.0f ", math.Ceil(2*run.CostUSD))) +
			when(run.Calls >= run.Budget.Calls, fmt.Sprintf("--max-calls %d ", 2*run.Calls)) +
			when(run.ActiveSeconds >= run.Budget.Seconds, "--max-time "+seconds(max(60, 2*run.ActiveSeconds))))
}

func (a adviser) forRun() (options []advice) {
	run := a.run
	switch {
	case run.Status == machine.Stopped:
		options = []advice{a.conductor("resume", "go on from where it stopped")}
	case run.Status == machine.Running:
		return []advice{a.conductor("status --watch", "follow it"), a.conductor("logs", "see what it has done so far")}
	case run.Status == machine.Done:
		return a.forResults()
	case run.Status != machine.Waiting:
		return nil
	}
	if len(run.PolicyDrift) > 0 {
		options = append(options, a.conductor("resume --adopt-policy", "or go on under the edited policy"))
	}
	return options
}

func (a adviser) forResults() (options []advice) {
	ready := readyResults(a.run)
	for _, result := range ready {
		if result.PullRequest != nil {
			options = append(options, a.conductor("revise", "take up review comments and failed CI checks"))
			continue
		}
		options = append(options, a.git(result, "read the change"+when(result.Item != "", " of "+keyOf(result.Item)), "diff", short(result.BaseCommit), result.Branch))
		if len(ready) == 1 {
			options = append(options, a.git(result, "take it, once you are content", "merge", result.Branch))
		}
	}
	return options
}
