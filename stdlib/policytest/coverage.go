package policytest

import (
	"fmt"

	"github.com/conductor/conductor/compiler"
	"github.com/conductor/conductor/compiler/expr"
	"github.com/conductor/conductor/lang"
	"github.com/conductor/conductor/runtime/machine"
	"github.com/conductor/conductor/stdlib/executor/scripted"
)

// Branch is one way in which a run can go at a node.
type Branch struct {
	Tier string `json:"tier"`
	Node string `json:"node"`
	// Name is pass, fail or fix for a gate, and approve or reject for an approval. For a
	// conditional it is such as "true at conductor.hcl line 12".
	Name    string `json:"branch"`
	Reached bool   `json:"reached"`
}

const fixBranch = "fix"

type coverage struct {
	branches []Branch
	// places finds a branch in that list.
	places map[branchKey]int
}

type branchKey struct {
	tier, node, name string
	column           int
}

func newCoverage() *coverage { return &coverage{places: map[branchKey]int{}} }

// add lists the branches of a plan that are new.
func (c *coverage) add(plan *compiler.Plan) {
	for _, tier := range plan.Tiers {
		for node := range tier.AllNodes() {
			for _, key := range branchesOf(tier.Name, node) {
				if _, known := c.places[key]; !known {
					c.places[key], c.branches = len(c.branches), append(c.branches, Branch{Tier: key.tier, Node: key.node, Name: key.name})
				}
			}
		}
	}
}

func branchesOf(tier string, node *compiler.Node) (keys []branchKey) {
	var names []string
	arms := append(node.Message.Arms(nil), node.Command.Arms(nil)...)
	for _, agent := range node.Agents() {
		arms = append(arms, agent.Arms(nil)...)
	}
	if gate := node.Gate; gate != nil {
		if names = []string{string(machine.Pass), string(machine.Fail)}; gate.Mode == compiler.Blocking && len(node.Fix) > 0 && gate.MaxFixCycles > 0 {
			names = append(names, fixBranch)
		}
		for _, check := range gate.Checks {
			arms = append(arms, check.AsCommand().Arms(nil)...)
		}
	} else if node.Kind == compiler.ApprovalNode {
		names = []string{"approve", "reject"}
	}
	for _, name := range names {
		keys = append(keys, branchKey{tier: tier, node: placeOf(node), name: name})
	}
	for _, arm := range arms {
		keys = append(keys, armKey(tier, node, arm))
	}
	return keys
}

func armKey(tier string, node *compiler.Node, arm expr.Arm) branchKey {
	return branchKey{tier, placeOf(node), fmt.Sprintf("%t at %s", arm.Holds, lang.Where(arm.Condition)), arm.Condition.Start.Column}
}

// placeOf names a node alike in every item of a fan-out.
func placeOf(node *compiler.Node) string { return scripted.BareID(node.ID) }

func (c *coverage) reach(key branchKey) {
	if at, known := c.places[key]; known {
		c.branches[at].Reached = true
	}
}

func (p *play) reach(node *machine.Node, branch string) {
	p.covered.reach(branchKey{tier: p.state.Tier.Name, node: placeOf(node.Node), name: branch})
}

func (p *play) reachAll(node *machine.Node, arms []expr.Arm) {
	for _, arm := range arms {
		p.covered.reach(armKey(p.state.Tier.Name, node.Node, arm))
	}
}

// reachArms notes the conditionals that a job has evaluated.
func (p *play) reachArms(job machine.Job) {
	node := p.state.Node(job.Address())
	answers := p.state.Answers(node)
	switch job.Work {
	case machine.CallAgent, machine.CallJudge:
		p.reachAll(node, job.Node.Agent.Arms(answers))
	case machine.RunCommand:
		p.reachAll(node, node.Command.Arms(answers))
	case machine.RunChecks:
		for _, check := range node.Due() {
			p.reachAll(node, check.AsCommand().Arms(answers))
		}
	}
}
