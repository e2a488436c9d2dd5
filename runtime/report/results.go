package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/conductor/conductor/compiler"
	"github.com/conductor/conductor/lang/lazy"
	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/machine"
)

// Result is one branch of a run: an item's, or the run's own.
type Result struct {
	// Item is the id of the item, such as "each.task[a]". It is empty for the run's own.
	Item    string  `json:"item,omitempty"`
	Title   string  `json:"title"`
	Repo    string  `json:"repo,omitempty"`
	RepoDir string  `json:"repo_dir"`
	Outcome Outcome `json:"outcome"`
	// Separate is false for an item that is combined on the run's own branch.
	Separate bool `json:"separate"`
	// Branch, BaseCommit and Commit are empty until the item has started.
	Branch     string `json:"branch,omitempty"`
	BaseCommit string `json:"base_commit,omitempty"`
	Commit     string `json:"commit,omitempty"`
	// RemoteBranch is the name that the branch is pushed under, if it is to be pushed.
	RemoteBranch string `json:"remote_branch,omitempty"`
	// BlockedBy lists the items to merge first.
	BlockedBy   []string             `json:"blocked_by,omitempty"`
	PullRequest *runtime.PullRequest `json:"pull_request,omitempty"`
	FixCycles   int                  `json:"fix_cycles"`
	Calls       int                  `json:"calls"`
	CostUSD     float64              `json:"cost_usd"`
}

// The outcomes that only a Result has.
const (
	// Escalated means that its agents have done all that they can.
	Escalated Outcome = runtime.EscalationLabel
	// NeedsPerson means that it waits for some other decision or repair, or for more budget.
	NeedsPerson Outcome = "waiting"
	// Held means that an item that it depends on is not finished.
	Held     Outcome = "held"
	UnderWay Outcome = "under_way"
	// Cancelled means that the run was cancelled before it finished.
	Cancelled Outcome = "cancelled"
)

// Words gives the outcome as people read it.
func (o Outcome) Words() string { return strings.ReplaceAll(string(o), "_", " ") }

func itemID(line *machine.Line) string { return strings.TrimSuffix(line.NodeID(""), ".") }

// TitleOf names a line's work in one line.
func TitleOf(state *machine.State, line *machine.Line) string {
	if line.Item == nil {
		return state.Pin.Title()
	}
	return cmp.Or(strings.Join(strings.Fields(line.Item.Title), " "), line.Item.Key)
}

func resultOf(state *machine.State, line *machine.Line) Result {
	result := Result{
		Item: itemID(line), Title: TitleOf(state, line), Repo: line.Repo.Name, RepoDir: state.Place.DirOf(line.Repo.Name),
		Outcome: outcomeOf(state, line), Separate: line.IsResult(), BaseCommit: line.Base.Commit, Commit: line.Tip.Commit, PullRequest: line.PullRequest,
	}
	if line.HasBranch() {
		result.Branch = state.BranchOf(line)
	}
	if line.HasBranch() && state.DestinationOf(line) != nil {
		result.RemoteBranch = RemoteBranch(state, line)
	}
	for _, blocker := range line.Blockers {
		result.BlockedBy = append(result.BlockedBy, itemID(blocker))
	}
	var spend machine.Spend
	for _, node := range line.Nodes {
		result.FixCycles, result.Calls = result.FixCycles+node.FixCycles, result.Calls+node.Spend.Calls
		spend.Charge(&node.Spend.USD)
	}
	result.CostUSD = spend.USD
	return result
}

func outcomeOf(state *machine.State, line *machine.Line) Outcome {
	waits := func(id string) bool { return state.WaitOf(state.Node(line.NodeID(id))) != nil }
	switch run := state.Status(false); {
	case line.Delivered() && line.Changed():
		return Ready
	case line.Delivered():
		return NoChange
	case line.Stuck() != nil:
		return Escalated
	case run == machine.Ended:
		return Cancelled
	case slices.ContainsFunc(line.Blockers, func(blocker *machine.Line) bool { return !blocker.Delivered() }):
		return Held
	case run == machine.Waiting: // nothing can start, though only the first job in line has a wait
		return NeedsPerson
	case waits(machine.PrepareNode), waits(machine.DeliverNode), slices.ContainsFunc(line.Nodes, func(node *machine.Node) bool { return state.WaitOf(node) != nil }):
		return NeedsPerson
	}
	return UnderWay
}

// Estimate returns the least and most model calls of a run, with those of the
// items that are known by now.
func Estimate(state *machine.State) compiler.Calls {
	calls, early := state.Tier.Calls, state.Pin.EarlySpend().Calls
	calls.Least, calls.Most = calls.Least+early, calls.Most+early
	for _, node := range state.Nodes {
		if node.Each != nil {
			calls.Least += len(node.Items) * node.Each.Calls.Least
			calls.Most += len(node.Items) * node.Each.Calls.Most
		}
	}
	return calls
}

// Outlook puts the Estimate in words, as far as the budget lets it come true.
func Outlook(state *machine.State) string {
	calls := Estimate(state)
	if calls.Most > state.Budget.Calls {
		return fmt.Sprintf("%d model calls if all goes well, and its budget stops it at %d", calls.Least, state.Budget.Calls)
	}
	return fmt.Sprintf("%d model calls if all goes well, and %d at most; its budget is %d", calls.Least, calls.Most, state.Budget.Calls)
}

var notInBranch = lazy.Regexp(`[^A-Za-z0-9_-]+`)

// RemoteBranch returns the name under which a line's branch is pushed.
func RemoteBranch(state *machine.State, line *machine.Line) string {
	issue := state.ID // a pattern that counts on an issue must still give each run its own name
	if state.Pin.Issue != nil {
		key := state.Pin.Issue.Key
		issue = notInBranch().ReplaceAllString(key[strings.LastIndexByte(key, '#')+1:], "-")
	}
	return line.Repo.BranchName.Fill(compiler.Placeholders{Run: state.ID, Name: line.Name, Issue: issue})
}
