package view

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/conductor/conductor/compiler"
	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/machine"
	"github.com/conductor/conductor/runtime/report"
	"github.com/conductor/conductor/runtime/store"
)

// Summary prints how a run stands, what its gates found and what to do next. Git
// says how to call git on a repository from the current folder.
func (p *Printer) Summary(run *report.Status, git func(repoDir string) []string, everyNode bool) {
	p.headline(run)
	defer p.fitTerminal()()
	p.line()
	p.table("  ", facts(run))
	p.subTasks(run)
	var rows [][]span
	for _, node := range run.Nodes {
		isCheckpoint := node.Kind == compiler.GateNode || node.Kind == compiler.ApprovalNode
		if node.Kind != compiler.JoinNode && (everyNode || isCheckpoint && node.Status != machine.Pending) {
			rows = append(rows, statusRow(node))
		}
	}
	if len(rows) > 0 {
		p.line()
		p.table("  ", rows)
	}
	p.requirements(run, everyNode)
	p.findings(run)
	p.lateChanges(run)
	p.next(run, git)
}

func statusSpan(status machine.Status, text string) span {
	switch status {
	case machine.Done:
		return green(text)
	case machine.Running:
		return cyan(text)
	case machine.Waiting, machine.Stopped:
		return yellow(text)
	case machine.Failed:
		return red(text)
	}
	return faint(text)
}

// runRemark says what a run's status means for its owner.
func runRemark(run *report.Status) string {
	switch {
	case run.Outcome == report.NoChange:
		return " No change was made, so there is nothing to review."
	case run.Status == machine.Done:
		return readyRemark(run)
	}
	return map[machine.Status]string{
		machine.Waiting: " It is saved, and needs you.",
		machine.Stopped: " It is saved, and can go on.",
		machine.Ended:   " Its branch is kept.",
	}[run.Status]
}

func (p *Printer) headline(run *report.Status) {
	p.line(bold("Run "+run.RunID+" is "), statusSpan(run.Status, string(run.Status)), plain("."+runRemark(run)))
	if run.StoppedBy != "" {
		p.block("", red("It stopped on an error: "+run.StoppedBy))
	}
	if run.Scripted {
		p.Warnf("Agents' answers were scripted, not a model's. Worktrees, commits, checks and gates were real.")
	}
}

func readyRemark(run *report.Status) string {
	ready, noun := readyResults(run), "branch"
	if slices.ContainsFunc(ready, func(result report.Result) bool { return result.PullRequest != nil }) {
		noun = "pull request"
	}
	switch len(ready) {
	case 0:
		return ""
	case 1:
		return " The " + noun + " is ready for your review."
	}
	return fmt.Sprintf(" Its %d results are ready for your review.", len(ready))
}

func readyResults(run *report.Status) []report.Result {
	return slices.DeleteFunc(slices.Clone(run.Results), func(result report.Result) bool { return !result.Separate || result.Outcome != report.Ready })
}

func facts(run *report.Status) (rows [][]span) {
	add := func(label string, value span) {
		if value.text != "" {
			rows = append(rows, []span{faint(label), value})
		}
	}
	add("Task", plain(excerpt(run.Title, 100)))
	if run.Issue != nil {
		add("Issue", plain(run.Issue.URL))
	}
	tier := run.Tier
	if run.TierScore != nil {
		tier += fmt.Sprintf(" (score %s)", run.TierScore)
	}
	add("Tier", plain(tier+lifted(run.LiftedFrom, run.LiftedBecause)))
	if len(run.Results) > 0 && run.Results[0].Item == "" {
		add("Branch", plain(fmt.Sprintf("%s at %s, from %s at %s", run.Branch, short(run.Commit), run.Base, short(run.BaseCommit))))
		if opened := run.Results[0].PullRequest; opened != nil {
			add("Pull request", plain(opened.URL))
		}
	}
	add("Plan", plain(when(len(itemsOf(run)) > 0, filepath.Join(run.Dir, store.PlanPage))))
	add("Time", plain(seconds(run.ActiveSeconds)))
	if run.Calls > 0 {
		add("Cost", plain(fmt.Sprintf("%s (budget: %s)", runCost(run), budget(run.Budget))))
	}
	if !run.PausedUntil.IsZero() {
		add("Paused", yellow("by a provider, until "+clock(run.PausedUntil)))
	}
	add("Output", plain(when(run.Status == machine.Stopped, run.Output)))
	add("Worktree", plain(when(run.Worktree != "", run.Worktree+" (edits there are kept)")))
	for _, ref := range run.SavedRefs {
		add("Saved", plain(ref))
	}
	if len(run.PolicyDrift) > 0 && !run.Status.Over() {
		add("Policy", yellow(some(run.PolicyDrift, 4)+" changed since the run began; the pinned policy still holds"))
	}
	return rows
}

// runCost says what the run's calls have cost, and how many that leaves out.
func runCost(run *report.Status) string {
	unknown := unpricedCalls(run)
	underWay := run.UnpricedCalls + run.UnfinishedCalls - unknown
	return fmt.Sprintf("%s in %s", dollars(run.CostUSD), count(run.Calls, "call")) +
		when(unknown > 0, fmt.Sprintf(", %d of unknown cost", unknown)) + when(underWay > 0, fmt.Sprintf(", %d under way", underWay))
}

// unpricedCalls counts those that a crash has cut off too, since they will never report a cost.
func unpricedCalls(run *report.Status) int {
	if run.Status == machine.Running {
		return run.UnpricedCalls
	}
	return run.UnpricedCalls + run.UnfinishedCalls
}

func nodeCost(node report.Node) string {
	spent := report.Spending{Calls: node.Calls, UnpricedCalls: node.UnpricedCalls, UnfinishedCalls: node.UnfinishedCalls, CostUSD: node.CostUSD}
	switch {
	case node.Calls == 0, node.Status == machine.Running && node.Calls == node.UnfinishedCalls:
		return ""
	case node.Calls == spent.Unknown():
		return "cost unknown"
	}
	return knownCost(spent, 1)
}

func lifted(from, because string) string {
	return when(from != "", fmt.Sprintf(", lifted from %s because %s", from, because))
}

var statusMarks = map[machine.Status]string{
	machine.Pending: "·", machine.Running: "▸", machine.Waiting: "?", machine.Done: "✓", machine.Failed: "✗", machine.Ended: "–",
}

func statusRow(node report.Node) []span {
	name, outcome := statusSpan(node.Status, statusMarks[node.Status]+" "+node.ID), string(node.Status)
	switch {
	case node.Status != machine.Done:
	case node.Decision != nil && node.Kind == compiler.GateNode:
		name, outcome = yellow("! "+node.ID), "overridden"
	case node.Decision != nil:
		outcome = "approved"
	case node.Verdict == machine.Fail:
		name, outcome = yellow("! "+node.ID), "failed"
	case node.Verdict == machine.Pass && slices.ContainsFunc(node.Findings, func(f report.Finding) bool { return f.Type == runtime.NotCheckedFinding }):
		name, outcome = yellow("! "+node.ID), "partly checked"
	case node.Verdict == machine.Pass:
		outcome = "passed"
	case node.NotApplicable != "":
		outcome = "not applicable"
	case node.Agent != "" && node.Attempts == 0:
		outcome = "not needed"
	case node.NoChange:
		outcome = "no change"
	}
	took := when(node.Seconds > 0, seconds(node.Seconds))
	if !node.Since.IsZero() {
		took = "for " + duration(time.Since(node.Since))
	}
	decided := ""
	if node.Decision != nil {
		decided = "by " + node.Decision.By + when(node.Decision.Note != "", ": "+excerpt(node.Decision.Note, 200))
	}
	return []span{name, plain(outcome), faint(joined(
		string(node.Mode), node.Agent, votes(node.Panel), when(node.Scripted, "scripted"), took, nodeCost(node),
		when(node.FixCycles > 0, count(node.FixCycles, "fix cycle")), when(node.Attempts > 1 && node.Kind == compiler.StepNode, count(node.Attempts, "attempt")), decided,
	))}
}

// votes shows each member's own verdict.
func votes(panel *report.Panel) string {
	if panel == nil {
		return ""
	}
	marks := map[machine.Verdict]string{machine.Pass: " ✓", machine.Fail: " ✗", machine.Inconclusive: " ?"}
	var members []string
	for _, member := range panel.Members {
		members = append(members, cmp.Or(member.Model, member.Name)+marks[member.Verdict])
	}
	return strings.Join(members, ", ") + when(panel.OneVendor, " (one vendor)")
}

func (p *Printer) findings(run *report.Status) {
	for _, node := range run.Nodes {
		if len(node.Findings) == 0 {
			continue
		}
		p.line()
		p.line(bold("Findings of " + node.ID))
		for i, finding := range node.Findings {
			severity := faint(string(finding.Severity))
			if finding.Fails() || finding.Dissents() {
				severity = red(string(finding.Severity))
			}
			standing := report.VotesOf(finding.Finding, len(cmp.Or(node.Panel, &report.Panel{}).Members))
			p.line(plain(fmt.Sprintf("  %d. ", i+1)), severity, plain(strings.TrimRight(" "+joined(finding.Type, finding.Place(), standing, when(finding.Overridden, "overridden")), " ")))
			p.block("     ", plain(lastLines(finding.Message, 12)))
		}
	}
}

// lateChanges shows what no judge, or no person, has looked at.
func (p *Printer) lateChanges(run *report.Status) {
	var rows [][]span
	for _, node := range run.Nodes {
		if len(node.ChangedSince) > 0 && node.Status == machine.Done {
			rows = append(rows, []span{plain(node.ID), faint(some(node.ChangedSince, 3))})
		}
	}
	if len(rows) > 0 {
		p.line()
		p.line(bold("Changed after its judge or approver looked"))
		p.table("  ", rows)
	}
}

// Runs lists runs, and those whose journal is refused.
func (p *Printer) Runs(runs []report.Entry) {
	rows := [][]span{{bold("Run"), bold("Status"), bold("Tier"), bold("Cost"), bold("Task")}}
	for _, run := range slices.Backward(runs) {
		cost := knownCost(report.Spending{Calls: run.Calls, UnpricedCalls: run.UnpricedCalls, CostUSD: run.CostUSD}, 1)
		var waits []string
		for _, need := range run.Waiting {
			waits = append(waits, need.Node)
		}
		task, needs := excerpt(run.Title, 60)+excerpt(run.Error, 160), when(len(waits) > 0, "needs you at "+some(waits, 2))
		if !p.terminal { // a script gets one line for each run
			task, needs = joined(task, needs), ""
		}
		rows = append(rows, []span{
			plain(run.RunID), statusSpan(run.Status, cmp.Or(string(run.Status), "damaged")), plain(run.Tier),
			plain(when(run.Error == "", cost+when(run.Scripted, " scripted"))), plain(task),
		})
		if needs != "" {
			rows = append(rows, []span{faint("  " + needs)})
		}
	}
	p.table("", rows)
}
