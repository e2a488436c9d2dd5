package compiler

import (
	"iter"
	"time"

	"github.com/shopspring/decimal"
	"github.com/zclconf/go-cty/cty"

	"github.com/conductor/conductor/compiler/glob"
	"github.com/conductor/conductor/lang"
)

// Plan is a compiled policy: one checked DAG for each tier. It is never changed.
type Plan struct {
	Sources *lang.Sources
	// Variables has the value of each variable that is not among Sensitive.
	Variables map[string]cty.Value
	Sensitive []SensitiveVariable
	// Repos has at least one repository. Repo is the first, which the nodes outside
	// a fan-out work on.
	Repos   []*Repo
	Repo    *Repo
	Sandbox Sandbox
	Intent  Intent
	Lift    Lift
	Signals []Signal
	// Classifier is the agent that scores a task, or nil.
	Classifier *Agent
	// Rules estimate a task's signals without an agent.
	Rules []Rule
	// Shaper is the agent that turns a rough task into a contract, or nil.
	Shaper    *Agent
	Notifiers []Notifier
	Hooks     Hooks
	Executors map[string]*Executor
	// Models is the price table.
	Models Models
	// Locks says, in words and sorted, each thing that no later layer may loosen. LeftOpen has
	// the references that lock blocks except from that.
	Locks, LeftOpen []string
	// Tiers run from the lowest to the highest.
	Tiers []*Tier
	// MinTier is the lowest that a run may be in, or nil.
	MinTier *Tier
}

// Repo is a repository that a policy works on.
type Repo struct {
	// Name is empty when the policy has no repo block.
	Name        string
	Description string
	Path        string
	Base        string
	// The commands are nil when the policy does not give them.
	Setup, Test, TestReport, Start *Command
	Ignore                         []string
	Copy                           []string
	Squash                         bool
	// CommitMessage and BranchName are patterns, with their defaults filled in.
	CommitMessage, BranchName Pattern
	CommitStyle               string
	// Container is nil where commands run on this machine.
	Container *Container
	Delivery  Delivery
	Survey    Survey
}

// Delivery says where a repository's results go. Forge, APIURL and Project are
// empty unless the policy gives them.
type Delivery struct {
	Mode                           DeliveryMode
	Remote, Forge, APIURL, Project string
}

// DeliveryMode says whether a result becomes a pull request.
type DeliveryMode string

// The modes of delivery.
const (
	DeliverAuto        DeliveryMode = "auto"
	DeliverBranch      DeliveryMode = "branch"
	DeliverPullRequest DeliveryMode = "pull_request"
)

// Notifier tells someone about a run. Exactly one of Command and WebhookEnv is set.
type Notifier struct {
	Name       string
	Command    *Command
	WebhookEnv string
	// On lists the statuses of a run that it tells of.
	On []string
}

// Sandbox holds a policy's exceptions to confinement.
type Sandbox struct {
	Disabled  bool
	PassEnv   []string
	AllowRead []string
}

// Tier is what runs for tasks of one level of risk.
type Tier struct {
	Name        string
	Description string
	// MaxScore is nil for the top tier.
	MaxScore *decimal.Decimal
	Phases   []string
	// Gates has the mode of every gate of the policy, skipped ones included.
	Gates []GateCell
	// Nodes are in plan order: each comes after all that it waits for, and a gate
	// or approval waits for every node before it.
	Nodes  []*Node
	Budget Budget
	// Calls leaves out the items of fan-outs.
	Calls Calls
	// HasAgents is set if any node, inside a fan-out or not, calls a model.
	HasAgents bool
	// LacksTest is set when the tier uses repo.test and the policy gives none. It
	// can be shown but not run, unless one of its steps ProposesCommands.
	LacksTest, ProposesCommands bool
}

// GateCell is one cell of the gate matrix.
type GateCell struct {
	Gate string
	Mode Mode
}

// Mode is how much a gate counts in a tier.
type Mode string

// The modes of a gate, loosest first.
const (
	Skip     Mode = "skip"
	Advisory Mode = "advisory"
	Blocking Mode = "blocking"
)

// Budget caps one run.
type Budget struct {
	USD   float64
	Calls int
	Time  time.Duration
}

// Kind says what a node is.
type Kind string

// The kinds of node. A join only gathers edges, to keep their number linear.
const (
	StepNode     Kind = "step"
	GateNode     Kind = "gate"
	ApprovalNode Kind = "approval"
	EachNode     Kind = "each"
	JoinNode     Kind = "join"
)

// Node is one vertex of a tier's DAG.
type Node struct {
	// Index is its place in Tier.Nodes or, inside a fan-out, in Each.Nodes.
	Index int
	// Stage never falls along that list. A node waits for all those of earlier stages.
	Stage int
	// Within is the fan-out that repeats the node, or nil.
	Within *Node
	// ID is such as "step.plan" or "gate.review".
	ID          string
	Kind        Kind
	Phase       string
	Description string
	After       []*Node

	// Agent does a step, or judges a gate. Command is set on the other steps.
	Agent   *Agent
	Command *Command
	// Inputs are the artifacts that the agent is given, besides the task.
	Inputs []Input
	// Produces holds, for a fan-out with a combined result, its steps' untyped artifacts.
	Produces []*Artifact
	// Writes is nil for a read-only node, and for a fan-out.
	Writes  *glob.Set
	Retries int
	// FixOnly marks a step that has no work until some is sent back to it.
	FixOnly bool
	// ProposesCommands marks a step that does so where the repository has no test command.
	ProposesCommands bool

	Gate *Gate
	Each *Each
	// Fix lists the steps that can mend what a gate, approval or fan-out refuses.
	// Like After, it never crosses the edge of a fan-out; Inputs may lead out of one.
	Fix []*Node
	// Message is the question of an approval.
	Message Text
}

// Gate holds what is particular to a gate node.
type Gate struct {
	Mode         Mode
	Checks       []Check
	Criteria     []string
	Covers       *glob.Set
	MaxFixCycles int
	// Panel is nil where the judge sits alone.
	Panel *Panel
	// HasBoundaries says that the intent reserves some changes for people.
	HasBoundaries bool
}

// Check is a command, or a built-in check, whose outcome counts towards a verdict.
type Check struct {
	Name string
	// Exactly one of Command and Builtin is set.
	Command *Command
	Builtin *Builtin
	Once    bool
	// HardLimit is the one that it enforces, or nil. Once is set on such a check at
	// every gate but the last, and there it runs only if the limit may be broken by now.
	HardLimit *HardLimit
}

// Agent is an agent as one node uses it, with its mode and the step's own
// settings applied.
type Agent struct {
	Name        string
	Mode        string
	Description string
	// Prompts holds the agent's prompt, then the step's.
	Prompts           []Text
	Model             Text
	RetryModel        string
	Constraints       []string
	IntentConstraints []string
	AppliesWhen       string
	Env               Env
	Executor          *Executor
	Limits            Limits
	Timeout           time.Duration
	StallTimeout      time.Duration
}

// Input is an artifact and the step that it comes from. An untyped one may come
// from a fan-out with a combined result.
type Input struct {
	Artifact *Artifact
	From     *Node
}

// Tier returns the named tier, or nil.
func (p *Plan) Tier(name string) *Tier {
	for _, tier := range p.Tiers {
		if tier.Name == name {
			return tier
		}
	}
	return nil
}

// RepoNamed returns the named repository, or nil.
func (p *Plan) RepoNamed(name string) *Repo {
	for _, repo := range p.Repos {
		if repo.Name == name {
			return repo
		}
	}
	return nil
}

// TierNames lists the tiers, lowest first.
func (p *Plan) TierNames() []string {
	names := make([]string, len(p.Tiers))
	for i, tier := range p.Tiers {
		names[i] = tier.Name
	}
	return names
}

// AllNodes yields the tier's nodes in plan order, with those inside a fan-out right after it.
func (t *Tier) AllNodes() iter.Seq[*Node] {
	return func(yield func(*Node) bool) {
		for _, node := range t.Nodes {
			if !yield(node) {
				return
			}
			if node.Each == nil {
				continue
			}
			for _, inner := range node.Each.Nodes {
				if !yield(inner) {
					return
				}
			}
		}
	}
}

// Executors lists the executors that the tier's agents use or fall back on, in order of first use.
func (t *Tier) Executors() []*Executor {
	var used []*Executor
	seen := map[*Executor]bool{}
	for node := range t.AllNodes() {
		for _, agent := range node.Agents() {
			for _, executor := range []*Executor{agent.Executor, agent.Executor.Fallback} {
				if executor != nil && !seen[executor] {
					seen[executor] = true
					used = append(used, executor)
				}
			}
		}
	}
	return used
}

// Between returns, in plan order, the nodes that wait for one of the given steps
// and that the barrier waits for. All are of one list: Tier.Nodes or Each.Nodes.
func Between(nodes, steps []*Node, barrier *Node) []*Node {
	reached := map[*Node]bool{}
	first := barrier.Index
	for _, step := range steps {
		reached[step] = true
		first = min(first, step.Index)
	}
	var between []*Node
	for _, node := range nodes[first:barrier.Index] {
		for _, earlier := range node.After {
			if reached[earlier] && !reached[node] {
				reached[node] = true
				between = append(between, node)
			}
		}
	}
	return between
}
