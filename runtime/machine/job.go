package machine

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/zclconf/go-cty/cty"

	"github.com/conductor/conductor/compiler"
	"github.com/conductor/conductor/compiler/expr"
	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/contract"
)

// Job is the work that a WorkStarted event calls for. It shares nothing that
// changes with the State, so any goroutine can perform it.
type Job struct {
	// Serial is unique within the run.
	Serial int
	// DependsOn counts the first events of the run, from which alone it follows that
	// this job is due.
	DependsOn int
	Node      *compiler.Node
	Tier      *compiler.Tier
	Work      Work
	Attempt   int
	// After names the nodes that it follows.
	After []string

	// Repo, Branch, Item and Base are those of the node's line.
	Repo   *compiler.Repo
	Branch string
	Item   *compiler.Item
	Base   Rev
	Start  Rev
	// RunBase is where the run began in that repository.
	RunBase Rev
	// Parents are the commits to combine, in plan order.
	Parents []Rev
	// Err is set when an expression could not be evaluated. The job then fails.
	Err error

	// Commands holds a step's command, a gate's checks, or the test of the base.
	Commands []Command
	// Judged is, on a recheck, the commit that the gate's judge last looked at.
	Judged Rev
	Call   *Call
	// Ballots are those to tally, of a panel that may have more seats.
	Ballots []runtime.Ballot
	// Delivery is set for Deliver.
	Delivery *Delivery
}

// Delivery is what a line hands over.
type Delivery struct {
	// Final is false for an escalation, and for an item that is only a part of the
	// run's own result.
	Final bool
	// Onto is what a squash goes on top of: the base, or what has been pushed.
	Onto Rev
	// Proposal is the pull request. The driver fills it in, where there is to be one.
	Proposal *runtime.Proposal
	// PushBase says that the pull request's base is a branch to be made of Job.Base.
	PushBase bool
}

// Command is a command with its expressions evaluated.
type Command struct {
	Name    string
	Display string
	Argv    []string
	Env     []string
	Stdin   string
	Timeout time.Duration
	// Builtin is the kind of a built-in check or step, which has Settings in place of Argv.
	Builtin  string
	Settings cty.Value
	// HardLimit is the text of the hard limit that a check enforces.
	HardLimit string
}

// Call is what an agent or judge is to be told.
type Call struct {
	Executor *compiler.Executor
	Model    string
	Turn     int
	Prompts  []string
	Env      []string
	Inputs   []Input
	// Findings are those to fix, or for a judge its own earlier ones.
	Findings []runtime.Finding
	Note     string
	Fixing   bool
	// LastFailure says why the attempt before this one was not accepted.
	LastFailure string
	// RemainingUSD is what is left of the run's budget.
	RemainingUSD float64

	// Proposes asks for the repository's commands.
	Proposes bool

	// The rest is for judges. Member is the seat in a panel, and Accepted has the changes
	// that a person has consented to.
	Member   string
	Accepted []Concern
	Checks   []CheckResult
	Waived   []runtime.Finding
	Reports  []Report
}

// Input is an artifact as an agent receives it. Value is nil unless it is typed.
type Input struct {
	compiler.Input
	Value         json.RawMessage
	NotApplicable string
}

// Report is what a finished step said about its own work.
type Report struct {
	Node, Summary, NotApplicable string
	NoChange                     bool
}

// Address returns the id that a job's programs know its node by. A member's is its gate's.
func (j Job) Address() string {
	if j.Call == nil || j.Call.Member == "" {
		return j.Node.ID
	}
	return strings.TrimSuffix(j.Node.ID, "."+j.Call.Member)
}

// Job returns the job of the WorkStarted event that was applied last.
func (s *State) Job(started Event) Job {
	node := s.byID[started.Node]
	l := node.line
	job := Job{
		Serial: s.Events, DependsOn: node.readyAfter, Node: node.Node, Tier: s.Tier, Work: node.Work, Attempt: node.Attempts,
		Repo: l.Repo, Item: l.Item, Base: l.Base, Start: node.at.Rev,
	}
	_, job.RunBase = s.Pin.BaseOf(l.Repo.Name)
	if l.HasBranch() {
		job.Branch = s.BranchOf(l)
	}
	for _, parent := range cmp.Or(node.gate, node).parents {
		job.After = append(job.After, parent.ID)
	}
	add := func(command Command, err error) {
		job.Commands, job.Err = append(job.Commands, command), cmp.Or(job.Err, err)
	}
	switch node.Work {
	case Prepare:
		if l.Repo.Test != nil && !s.skipBaseTest && !s.tested[l.Repo.Name] && s.Tier.HasAgents {
			add(Evaluate("test", l.Repo.Test, nil))
		}
	case Combine:
		for _, input := range node.inputs {
			job.Parents = append(job.Parents, input.Rev)
		}
	case RunCommand:
		add(Evaluate("run", node.Command, s.answers(l)))
	case RunChecks:
		for _, check := range node.due {
			add(evaluateCheck(check, s.answers(l)))
		}
		if node.task.kind == recheck {
			job.Judged = node.Judged
		}
	case CallAgent, CallJudge:
		job.Call, job.Err = s.call(node)
	case Tally:
		job.Ballots = node.castBallots()
	case Deliver:
		job.Delivery = &Delivery{Final: node == l.deliver && l.IsResult(), Onto: cmp.Or(l.Published, l.Base), PushBase: len(l.Stack) > 1}
	}
	return job
}

func evaluateCheck(check compiler.Check, answers expr.Answers) (Command, error) {
	command, err := Evaluate(check.Name, check.AsCommand(), answers)
	if check.HardLimit != nil {
		command.HardLimit = check.HardLimit.Text
	}
	return command, err
}

// Evaluate fills in a command's expressions.
func Evaluate(name string, command *compiler.Command, answers expr.Answers) (Command, error) {
	if builtin := command.Builtin; builtin != nil {
		settings, err := builtin.Settings(answers)
		return Command{Name: name, Display: builtin.Kind, Builtin: builtin.Kind, Settings: settings, Timeout: builtin.Timeout}, err
	}
	argv, argvErr := command.Argv(answers)
	env, envErr := command.Env.Eval(answers)
	stdin, stdinErr := command.Stdin.Eval(answers)
	return Command{Name: name, Display: command.String(), Argv: argv, Env: env, Stdin: stdin, Timeout: command.Timeout},
		errors.Join(argvErr, envErr, stdinErr)
}

// ModelOf returns the model that a node's agent is about to be asked for, or "" if
// that is left to the executor.
func (s *State) ModelOf(node *Node) (string, error) {
	asked, err := node.Agent.Model.Eval(s.answers(node.line))
	if stronger := node.Agent.RetryModel; stronger != "" && (node.failures > 0 || node.Fixing()) {
		asked = stronger
	}
	executor := s.Plan.Executors[node.Executor]
	if executor.Kind != node.Agent.Executor.Kind { // another kind of executor has other models
		return executor.Aliases[asked], err
	}
	return executor.ModelName(asked), err
}

func (s *State) call(node *Node) (*Call, error) {
	answers := s.answers(node.line)
	call := &Call{
		Executor: s.Plan.Executors[node.Executor], Turn: node.turns + 1,
		Findings: node.task.findings, Note: node.task.note, Fixing: node.Fixing(), LastFailure: node.lastFailure,
		RemainingUSD: s.Budget.USD - s.Spend.USD, Proposes: node.proposes(),
	}
	model, modelErr := s.ModelOf(node)
	env, envErr := node.Agent.Env.Eval(answers)
	call.Model, call.Env = model, env
	err := errors.Join(modelErr, envErr)
	for _, prompt := range node.Agent.Prompts {
		text, promptErr := prompt.Eval(answers)
		call.Prompts, err = append(call.Prompts, text), errors.Join(err, promptErr)
	}
	for _, input := range node.Inputs {
		// Seen from after a fan-out, an inner step is no one node, and hands on no value.
		from := cmp.Or(s.Node(node.line.NodeID(input.From.ID)), s.Node(input.From.ID), &Node{})
		call.Inputs = append(call.Inputs, Input{input, from.Outputs[input.Artifact.Name], from.NotApplicable})
	}
	if node.Gate != nil {
		gate := cmp.Or(node.gate, node)
		call.Findings, call.Checks, call.Waived, call.Accepted = gate.judgeFindings, gate.Checks, gate.Waived, s.Accepted
		if call.Member = node.Member; node.gate != nil { // members do not see each other's findings
			call.Findings = gate.ballots[node.Member].findings
		}
		for _, step := range WithCombinedItems(node.line.Nodes[:node.Index]) {
			if step.Kind == compiler.StepNode && step.Agent != nil {
				call.Reports = append(call.Reports, Report{step.ID, step.Summary, step.NotApplicable, step.NoChange})
			}
		}
	}
	return call, err
}

// Answers returns the values that a node's expressions see.
func (s *State) Answers(node *Node) expr.Answers { return s.answers(node.line) }

// answers returns the values that expressions see from inside a line.
func (s *State) answers(l *Line) expr.Answers {
	return func(node, artifact string) (cty.Value, error) {
		switch {
		case artifact == compiler.TaskArtifact:
			return cty.StringVal(s.Pin.Task), nil
		case artifact == compiler.TaskCriteria:
			return CriteriaValue(s.Contract), nil
		case l.Item != nil && artifact == compiler.ItemValue:
			return l.Item.Value, nil
		case l.Item != nil && artifact == compiler.ItemKey:
			return cty.StringVal(l.Item.Key), nil
		case artifact == compiler.ItemRepo:
			return cty.StringVal(l.Repo.Name), nil
		}
		if producer := cmp.Or(s.Node(l.NodeID(node)), s.Node(node)); producer != nil {
			for _, produced := range producer.Produces {
				if produced.Name == artifact {
					return produced.Decode(producer.Outputs[artifact])
				}
			}
		}
		return cty.NilVal, fmt.Errorf("%s gave no artifact.%s", node, artifact)
	}
}

// CriteriaValue is task.criteria.
func CriteriaValue(task contract.Contract) cty.Value {
	if len(task.Criteria) == 0 {
		return cty.MapValEmpty(cty.String)
	}
	criteria := map[string]cty.Value{}
	for _, criterion := range task.Criteria {
		criteria[criterion.ID] = cty.StringVal(criterion.String())
	}
	return cty.MapVal(criteria)
}
