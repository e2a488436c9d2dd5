package view

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/conductor/conductor/compiler"
	"github.com/conductor/conductor/runtime/contract"
	"github.com/conductor/conductor/runtime/local"
	"github.com/conductor/conductor/runtime/machine"
	"github.com/conductor/conductor/runtime/report"
)

// itemsOf leaves out the items that are combined on the run's own branch, since they are not for a person to merge.
func itemsOf(run *report.Status) []report.Result {
	return slices.DeleteFunc(slices.Clone(run.Results), func(result report.Result) bool { return result.Item == "" || !result.Separate })
}

// keyOf returns the "a" of "each.task[a]".
func keyOf(item string) string {
	return strings.TrimSuffix(item[strings.IndexByte(item, '[')+1:], "]")
}

var outcomeStyles = map[report.Outcome]func(string) span{
	report.Ready: green, report.Escalated: red, report.NeedsPerson: yellow, report.UnderWay: cyan, report.Held: faint, report.NoChange: faint,
	report.Cancelled: faint,
}

// subTasks prints a run's items in an order in which they can be merged.
func (p *Printer) subTasks(run *report.Status) {
	items := itemsOf(run)
	if len(items) == 0 {
		return
	}
	rows := [][]span{{faint("Sub-task"), faint(when(items[0].Repo != "", "Repo")), faint("Outcome"), faint("Fixes"), faint("Cost"), faint("After"), faint("Result")}}
	pullRequests, escalations, cycles := 0, 0, 0
	for _, item := range items {
		var after []string
		for _, blocker := range item.BlockedBy {
			after = append(after, keyOf(blocker))
		}
		where := item.Branch
		if item.PullRequest != nil {
			where = item.PullRequest.URL
			pullRequests++
		}
		if cycles += item.FixCycles; item.Outcome == report.Escalated {
			escalations++
		}
		rows = append(rows, []span{
			bold(keyOf(item.Item)), plain(item.Repo), outcomeStyles[item.Outcome](item.Outcome.Words()),
			plain(fmt.Sprint(item.FixCycles)), plain(dollars(item.CostUSD)), plain(some(after, 3)), plain(where),
		})
	}
	p.line()
	p.table("  ", rows)
	p.line()
	p.Textf("  %s, %s, %s, %s. Nothing was merged.", count(len(items), "sub-task"), count(pullRequests, "pull request"), count(cycles, "fix cycle"), count(escalations, "escalation"))
}

// Revisions prints what `revise` found on each pull request.
func (p *Printer) Revisions(revisions []local.Revision) {
	for _, revision := range revisions {
		p.line(bold(revision.URL), plain(": "+cmp.Or(when(revision.Skipped != "", "skipped, since "+revision.Skipped),
			when(revision.Taken > 0, count(revision.Taken, "new point")+" to take up"), "nothing new")))
	}
	p.line()
}

// Spent says in a sentence what some model calls cost.
func Spent(spend machine.Spend) string {
	return fmt.Sprintf("That took %s and %s%s.", count(spend.Calls, "model call"), dollars(spend.USD), when(spend.Unpriced > 0, ", and some cost is unknown"))
}

// IfScripted labels what a scripted agent said.
func IfScripted(agent *compiler.Agent) string { return when(agent.Executor.Scripted, " (scripted)") }

// ContractDocument is what `shape --json` prints.
type ContractDocument struct {
	FormatVersion int               `json:"format_version"`
	Task          string            `json:"task"`
	Criteria      []criterionFields `json:"criteria"`
	Scope         []string          `json:"scope,omitempty"`
	NonGoals      []string          `json:"non_goals,omitempty"`
	Markdown      string            `json:"markdown"`
	CostUSD       float64           `json:"cost_usd"`
}

type criterionFields struct {
	ID    string `json:"id"`
	Given string `json:"given"`
	When  string `json:"when"`
	Then  string `json:"then"`
}

// ContractDocumentOf describes a pin's task, which is the given contract.
func ContractDocumentOf(shaped contract.Contract, pin *machine.Pin) ContractDocument {
	document := ContractDocument{
		FormatVersion: report.FormatVersion, Task: shaped.Task, Scope: shaped.Scope, NonGoals: shaped.NonGoals, Markdown: pin.Task, CostUSD: pin.Shaping.USD,
	}
	for _, criterion := range shaped.Criteria {
		document.Criteria = append(document.Criteria, criterionFields(criterion))
	}
	return document
}
