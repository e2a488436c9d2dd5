package view

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/conductor/conductor/compiler"
	"github.com/conductor/conductor/runtime/activity"
	"github.com/conductor/conductor/runtime/machine"
	"github.com/conductor/conductor/runtime/report"
)

// RunPage describes a run. Git is as for Summary. Latest gives what a running node last did.
func (h *History) RunPage(state *machine.State, run *report.Status, git func(repoDir string) []string, latest func(*machine.Node) activity.Action) RunPage {
	page := RunPage{
		ID: run.RunID, Status: run.Status, Remark: strings.TrimSpace(runRemark(run)), Project: run.ProjectName, Title: run.Title, Task: run.Task,
		Tier: run.Tier + lifted(run.LiftedFrom, run.LiftedBecause), Issue: run.Issue, StoppedBy: run.StoppedBy, Seen: state.Events, Scripted: run.Scripted,
		Started: run.InitiatedAt, Updated: run.LastUpdated, Active: run.ActiveSeconds, PausedUntil: run.PausedUntil, Spend: state.Spend, Budget: run.Budget,
		Lanes: lanesOf(state, run), Bars: slices.Clone(h.bars), Decisions: h.decisions, Requirements: run.Requirements, Criteria: criteriaOf(state),
	}
	page.Spend.Unpriced = unpricedCalls(run)
	adviser := adviser{run, git}
	for _, wait := range run.Waiting {
		page.Needs = append(page.Needs, needOf(state.Node(wait.Node), wait, adviser))
	}
	for node := range state.EveryNode() {
		if node.Status == machine.Running && run.Status == machine.Running {
			doing, action := strings.TrimPrefix(cmp.Or(tellStart(node, state), string(node.Work)), "starts: "), latest(node)
			page.Working = append(page.Working, Working{Node: ownerOf(node), Who: joined(node.Member, doing), Since: node.Since, Action: action.Text, Heard: action.At})
		}
	}
	if run.Status != machine.Running {
		page.Next = commandsOf(adviser.forRun())
		for _, at := range h.open { // nothing runs it any more
			page.Bars[at].To, page.Bars[at].Tone = &page.Active, "warn"
		}
	}
	page.Branches = branchesOf(state, run)
	for i := range run.Nodes {
		node := &run.Nodes[i]
		if page.Findings = append(page.Findings, flawsOf(node)...); len(node.ChangedSince) > 0 && node.Status == machine.Done {
			page.Late = append(page.Late, Late{node.ID, node.ChangedSince})
		}
	}
	return page
}

func needOf(node *machine.Node, wait report.Wait, adviser adviser) Need {
	line := node.Line()
	need := Need{
		Node: wait.Node, Title: titleOf(wait), Message: wait.Message, Concerns: wait.Concerns, Commands: wait.Commands,
		Change: changeOf(line, line.Base, cmp.Or(wait.Rev, line.Tip)), Next: commandsOf(adviser.forWait(wait)),
		Overrides: node.Gate != nil, SendsBack: wait.Fixable,
	}
	for _, decision := range []machine.EventType{machine.Approved, machine.Rejected, machine.Answered} {
		if wait.Takes(decision) {
			need.Takes = append(need.Takes, decision)
		}
	}
	return need
}

func commandsOf(options []advice) (commands []Command) {
	for _, option := range options {
		if command := (Command{option.command, option.purpose}); !slices.Contains(commands, command) {
			commands = append(commands, command)
		}
	}
	return commands
}

// branchesOf leaves out the items that are combined on the run's own branch.
func branchesOf(state *machine.State, run *report.Status) (branches []Branch) {
	lines := map[string]*machine.Line{}
	for line := range state.Lines() {
		lines[state.BranchOf(line)] = line
	}
	for _, result := range run.Results {
		if line := lines[result.Branch]; line != nil && result.Separate {
			branches = append(branches, Branch{result.Title, result.Branch, result.Outcome.Words(), result.PullRequest, changeOf(line, line.Base, line.Tip)})
		}
	}
	return branches
}

func lanesOf(state *machine.State, run *report.Status) (lanes []Lane) {
	described := run.ByID()
	boxes := func(line *machine.Line, planned []*compiler.Node) []Box {
		boxes := boxesOf(planned)
		for i := range boxes {
			boxes[i].colour(described[line.NodeID(boxes[i].ID)])
		}
		return boxes
	}
	for _, nodes := range phases(state.Tier) {
		lanes = append(lanes, Lane{Phase: nodes[0].Phase, Boxes: boxes(state.Line, nodes)})
		for _, node := range nodes {
			for _, item := range state.Nodes[node.Index].Items {
				lanes = append(lanes, Lane{
					Phase: node.Phase, Item: item.Item.Key, Boxes: boxes(item, node.Each.Nodes),
					Remark: joined(excerpt(item.Item.Title, 100), when(len(item.Item.DependsOn) > 0, "after "+some(item.Item.DependsOn, 3))),
				})
			}
		}
	}
	return lanes
}

// colour turns the box of a planned node into that of a node of a run.
func (b *Box) colour(node *report.Node) {
	b.ID, b.Status = node.ID, node.Status
	b.Outcome, b.Tone = outcomeWords(node)
	if b.Outcome != string(machine.Pending) {
		b.Detail = joined(b.Outcome, when(node.FixCycles > 0, fmt.Sprint("↻", node.FixCycles)), when(node.Seconds > 0, seconds(node.Seconds)), when(node.CostUSD > 0, dollars(node.CostUSD)))
	}
}

func outcomeWords(node *report.Node) (string, Tone) {
	if node.Status == machine.Pending && node.Verdict == machine.Fail && node.FixCycles > 0 {
		return "sent back", "bad"
	}
	row := statusRow(*node)
	return row[1].text, row[0].tone()
}

func flawsOf(node *report.Node) (flaws []Flaw) {
	for _, finding := range node.Findings {
		standing := report.VotesOf(finding.Finding, len(cmp.Or(node.Panel, &report.Panel{}).Members))
		flaws = append(flaws, Flaw{
			Node: node.ID, Severity: finding.Severity, Grave: finding.Fails() || finding.Dissents(), Message: finding.Message,
			About: joined(finding.Type, finding.Place(), standing, when(finding.Overridden, "overridden")),
		})
	}
	return flaws
}

// criteriaOf lists the task's and those that gates have proved, each with its latest
// proof. Requirements have a list of their own.
func criteriaOf(state *machine.State) (criteria []Criterion) {
	const elsewhere = -1
	places := map[string]int{}
	for _, requirement := range state.Requirements() {
		places[requirement.ID] = elsewhere
	}
	put := func(criterion Criterion) {
		if at, known := places[criterion.ID]; at == elsewhere {
			return
		} else if known && (criteria[at].Tests == nil || criteria[at].Item == criterion.Item) {
			criteria[at] = criterion
			return
		}
		places[criterion.ID], criteria = len(criteria), append(criteria, criterion)
	}
	for _, given := range state.Contract.Criteria {
		put(Criterion{ID: given.ID, Text: given.String()})
	}
	for node := range state.EveryNode() {
		for _, proof := range node.Proofs {
			put(Criterion{ID: proof.ID, Item: cmp.Or(node.Line().Item, &compiler.Item{}).Key, Text: proof.Criterion, Tests: proof.Tests})
		}
	}
	return criteria
}
