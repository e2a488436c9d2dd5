package evidence

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/conductor/conductor/compiler"
	"github.com/conductor/conductor/lang"
	"github.com/conductor/conductor/runtime/machine"
	"github.com/conductor/conductor/runtime/report"
	"github.com/conductor/conductor/runtime/worker"
)

// Verdict says whether a commit went through the gates that a policy requires.
type Verdict struct {
	FormatVersion int    `json:"format_version"`
	Verified      bool   `json:"verified"`
	Commit        string `json:"commit"`
	// Repo names the commit's repo block, if it has one, and BaseCommit is where the
	// run started in that repository.
	Repo       string `json:"repo,omitempty"`
	BaseCommit string `json:"base_commit"`
	PolicyHash string `json:"policy_hash"`
	// Problems are the reasons why it is not verified.
	Problems []string `json:"problems"`
	// Caveats are what a reviewer should know even so.
	Caveats []string       `json:"caveats"`
	Run     *report.Status `json:"run"`
}

// Verify compares a replayed run with a commit, and with a policy that the
// caller trusts. The replay has already shown that the run kept to its own policy,
// in order. Strict makes a problem of every caveat that the trusted policy did not choose.
func Verify(state *machine.State, commit machine.Rev, trusted *compiler.Plan, policyDir string, strict bool) Verdict {
	run := report.Build(state, "", false)
	verdict := Verdict{
		FormatVersion: report.FormatVersion, Commit: commit.Commit, PolicyHash: PolicyHash(state.Plan.Sources), Run: run,
		Problems: []string{}, Caveats: caveats(state, run),
	}
	line := state.Line
	for other := range state.Lines() {
		if other.IsResult() && other.Changed() && other.Tip == commit {
			line = other
		}
	}
	_, base := state.Pin.BaseOf(line.Repo.Name)
	verdict.Repo, verdict.BaseCommit = line.Repo.Name, base.Commit
	if !line.Delivered() {
		verdict.Problems = append(verdict.Problems, fmt.Sprintf("the run is %s, and has not delivered %s", run.Status, state.BranchOf(line)))
		for _, node := range line.Nodes {
			if node.Status != machine.Done && (node.Kind == compiler.GateNode || node.Kind == compiler.ApprovalNode) {
				verdict.Problems = append(verdict.Problems, node.ID+" has not been passed")
			}
		}
	}
	if !line.HasBranch() {
		verdict.Problems = append(verdict.Problems, fmt.Sprintf("commit %.12s is the result of none of the run's items", commit.Commit))
	} else if commit != line.Tip {
		verdict.Problems = append(verdict.Problems, fmt.Sprintf("the run's result is commit %.12s with tree %.12s, and this is commit %.12s with tree %.12s",
			line.Tip.Commit, line.Tip.Tree, commit.Commit, commit.Tree))
	}
	for _, difference := range differences(state, trusted, policyDir) {
		verdict.Problems = append(verdict.Problems, "the run's policy is not the trusted one: "+difference)
	}
	if strict {
		verdict.Problems, verdict.Caveats = append(verdict.Problems, verdict.Caveats...), []string{}
	}
	for _, node := range run.Nodes {
		if node.Panel != nil && node.Panel.OneVendor {
			verdict.Caveats = append(verdict.Caveats, fmt.Sprintf("the panel of %s has one vendor's models only", node.ID))
		}
	}
	verdict.Verified = len(verdict.Problems) == 0
	return verdict
}

// differences compares what the policies mean for this tier, and not their text.
func differences(state *machine.State, trusted *compiler.Plan, policyDir string) (found []string) {
	_, tier, err := state.Pin.Verify(func(*lang.Sources) (*compiler.Plan, error) { return trusted, nil })
	if err != nil {
		if tier = trusted.Tier(state.Tier.Name); tier != nil {
			if disagreement := tier.Outline().Agrees(state.Pin.Outline); disagreement != nil {
				err = disagreement
			}
		}
		return []string{err.Error()}
	}
	wanted, pinned := map[string]*compiler.Node{}, slices.Collect(state.Tier.AllNodes())
	for i, want := range slices.Collect(tier.AllNodes()) {
		if wanted[want.ID] = want; want.Fingerprint() != pinned[i].Fingerprint() {
			found = append(found, want.ID+" has other checks, criteria, prompts, models or paths")
		}
	}
	for node := range state.EveryNode() {
		if want := wanted[strings.TrimPrefix(node.ID, node.Line().NodeID(""))]; want != nil {
			found = append(found, untrustedAnswerers(node, want, policyDir)...)
		}
	}
	if reachable, own := trusted.Reachable(tier), state.Plan.Reachable(state.Tier); len(reachable) > 1 && reachable[1].Name != own[len(own)-1].Name {
		found = append(found, fmt.Sprintf("it does not lift work that touches a hard limit to tier %q", reachable[1].Name))
	}
	for _, name := range state.Plan.VariablesUnlike(trusted) {
		found = append(found, fmt.Sprintf("it was started with var.%[1]s = %.80[2]s; to trust that value, give it here with --var or --var-file", name, state.Plan.Sources.Values[name]))
	}
	if !reflect.DeepEqual(trusted.Intent, state.Plan.Intent) {
		found = append(found, "its intent differs")
	}
	for _, plan := range append(slices.Clone(state.Replaced), state.Plan) {
		if !slices.EqualFunc(trusted.Repos, plan.Repos, func(a, b *compiler.Repo) bool {
			return a.Setup.String() == b.Setup.String() && (plan != state.Plan || a.Test.String() == b.Test.String() && a.TestReport.String() == b.TestReport.String())
		}) {
			found = append(found, "its repositories, or their set-up or test commands, differ")
		}
		if plan.Sandbox.Disabled && !trusted.Sandbox.Disabled {
			found = append(found, "it turns the sandbox off")
		}
	}
	return slices.Compact(found)
}

func untrustedAnswerers(node *machine.Node, want *compiler.Node, policyDir string) (found []string) {
	callers := node.Seats
	if len(callers) == 0 {
		callers = []*machine.Node{node}
	}
	for i, agent := range want.Agents()[:min(len(callers), len(want.Agents()))] {
		for _, ran := range callers[i].Answerers {
			if !mayAnswer(agent.Executor, ran, policyDir) {
				found = append(found, fmt.Sprintf("%s ran on an executor of kind %q, with settings or a program that the trusted policy does not give it", callers[i].ID, ran.Executor.Kind))
			}
		}
	}
	return found
}

func mayAnswer(planned *compiler.Executor, ran machine.Answerer, policyDir string) bool {
	return slices.ContainsFunc([]*compiler.Executor{planned, planned.Fallback}, func(allowed *compiler.Executor) bool {
		return allowed != nil && allowed.Kind == ran.Executor.Kind && allowed.Settings.RawEquals(ran.Executor.Settings) &&
			worker.ProgramDigest(allowed, policyDir) == ran.Program
	})
}

func caveats(state *machine.State, run *report.Status) []string {
	found := []string{}
	if run.Scripted {
		found = append(found, "answers came from a script, not from a model")
	}
	if by := state.Pin.Classification.By; by == machine.ByTierFlag || by == machine.BySignals {
		if top := state.Plan.Tiers[len(state.Plan.Tiers)-1]; state.Tier != top {
			found = append(found, fmt.Sprintf("whoever started the run chose its tier, %q", run.Tier))
		}
	}
	if state.Pin.Classification.Estimate {
		found = append(found, "its signals were estimated from the words of the task")
	}
	for _, decision := range run.Decisions {
		switch node := state.Node(decision.Node); {
		case decision.Action == machine.Adopted:
			found = append(found, decision.By+" moved the run to an edited policy")
		case decision.Action != machine.Approved || node == nil:
		case node.Kind == compiler.GateNode:
			found = append(found, fmt.Sprintf("%s overrode %s: %s", decision.By, node.ID, decision.Note))
		case node.Kind == compiler.StepNode && len(state.Accepted) > 0:
			found = append(found, fmt.Sprintf("%s accepted a change by %s to tests, the policy or something else that is protected", decision.By, node.ID))
		}
	}
	return found
}
