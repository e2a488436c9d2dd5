package machine_test

import (
	"strings"
	"time"

	"github.com/conductor/conductor/compiler"
	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/consensus"
	"github.com/conductor/conductor/runtime/machine"
)

func failure(kind machine.FailureKind) *machine.Result {
	return &machine.Result{Failure: &machine.Failure{Kind: kind, Message: "it went wrong"}}
}

// perform plays the agents, commands and providers of a simulation.
func (sim *simulation) perform(job machine.Job) *machine.Result {
	result := sim.mishap(job)
	if result == nil {
		result = sim.git.succeed(job)
		switch job.Work {
		case machine.Deliver:
			if sim.chance(40) {
				result.Rev = new(sim.git.squash(job.Start))
			}
		case machine.CallAgent, machine.RunCommand:
			sim.work(job, result)
		case machine.RunChecks:
			for i, check := range result.Checks {
				if sim.unlucky(15, 20) {
					result.Checks[i].Passed, result.Findings = false, append(result.Findings, checkFinding(check.Name))
				}
			}
		case machine.Tally:
			result.Findings = consensus.Tally(job.Ballots, len(job.Node.Agents()))
		case machine.CallJudge:
			for range 2 {
				if sim.unlucky(30, 40) {
					result.Findings = append(result.Findings, sim.finding())
				}
			}
		}
	}
	if job.Work.CallsModel() && (result.Failure == nil || result.Failure.Kind != machine.Limited && result.Failure.Kind != machine.Vetoed) && sim.chance(80) {
		result.CostUSD = new(float64(sim.IntN(60)) / 100)
	}
	return result
}

func (sim *simulation) unlucky(usually, atWorst int) bool {
	if sim.weather == worst {
		return sim.chance(atWorst)
	}
	return sim.weather != fair && sim.chance(usually)
}

// mishap returns the failure of a job, or nil.
func (sim *simulation) mishap(job machine.Job) *machine.Result {
	if sim.weather == worst {
		if node := sim.state.Node(job.Node.ID); job.Work.CallsModel() && node.Spend.Calls%(node.Retries+1) != 0 {
			return failure(machine.Errored)
		}
		return nil
	}
	switch {
	case sim.unlucky(8, 0):
		return failure(machine.Errored)
	case sim.unlucky(2, 0):
		return failure(machine.NeedsPerson)
	case (job.Work.CallsModel() || job.Work == machine.Deliver) && sim.unlucky(2, 0):
		return failure(machine.Vetoed)
	case job.Work.CallsModel() && sim.unlucky(3, 0):
		return failure(machine.Overloaded)
	case job.Work.CallsModel() && sim.unlucky(4, 0):
		result := failure(machine.Limited)
		if sim.chance(70) {
			result.Failure.Until = sim.now.Add(time.Duration(1+sim.IntN(1700)) * time.Minute)
		}
		return result
	}
	return nil
}

func (sim *simulation) work(job machine.Job, result *machine.Result) {
	if job.Node.Writes != nil && sim.chance(85) {
		result.Rev = new(sim.git.change(job.Start, strings.TrimPrefix(job.Node.ID, "step.")+"/file"))
		if sim.weather == stormy && sim.chance(8) {
			result.Concerns = []machine.Concern{{Path: "file", Reason: "it is protected"}}
		}
		result.Touches = sim.touches()
	}
	if job.Work == machine.CallAgent {
		answer(result, job, pick(sim.dice, []string{"a < b", "a < b", "c"}))
		if sim.weather == stormy && sim.chance(8) {
			result.Question, result.Outputs = "Which one?", nil
		}
	}
}

func (sim *simulation) touches() []string {
	if sim.weather == stormy && sim.chance(15) {
		return []string{"safe"}
	}
	return nil
}

// finding draws from few enough that a judge often repeats one that was waived.
func (sim *simulation) finding() runtime.Finding {
	finding := runtime.Finding{Severity: pick(sim.dice, []runtime.Severity{runtime.High, runtime.High, runtime.Low}), Message: "wrong"}
	if sim.chance(50) {
		finding.Path = sim.policy().folder(sim.dice) + "/file"
	}
	if sim.chance(15) {
		finding.Type = runtime.HardLimitFinding
	}
	return finding
}

func (sim *simulation) decide(e machine.Event) {
	e.Time, e.By = sim.now, "pat"
	sim.apply(e)
}

// attend plays the person whom an idle run waits for, and reports whether it goes on.
func (sim *simulation) attend() bool {
	s := sim.state
	status, needy := s.Status(false), s.Needy()
	require((status == machine.Waiting) == (len(needy) > 0), "the idle run is %s, and %d nodes need a person", status, len(needy))
	if status != machine.Ended && sim.meddling > 0 && sim.chance(45) {
		sim.meddling--
		sim.meddle()
		return true
	}
	if status != machine.Waiting {
		return false
	}
	node := pick(sim.dice, needy)
	wait := s.WaitOf(node)
	sim.seen["wait "+string(wait.Kind)]++
	if sim.weather != stormy && wait.Kind != machine.ForApproval {
		return false
	}
	sim.decide(sim.reply(node, wait))
	return true
}

func (sim *simulation) reply(node *machine.Node, wait *machine.Wait) machine.Event {
	e := machine.Event{Type: machine.Approved, Node: node.ID, Note: "I have looked"}
	rejectable := wait.Takes(machine.Rejected) && node.Fixable()
	switch budget := sim.state.Budget; {
	case wait.Kind == machine.ForBudget:
		return machine.Event{Type: machine.Resumed, Budget: &machine.Budget{USD: budget.USD + 2, Calls: budget.Calls + 5, Seconds: budget.Seconds + 900}}
	case wait.Kind == machine.ForAnswer:
		e.Type = machine.Answered
	case !wait.Takes(machine.Approved), node.Gate != nil && sim.chance(25):
		return machine.Event{Type: machine.Resumed}
	case sim.weather == stormy && rejectable && sim.chance(25):
		e.Type = machine.Rejected
	case wait.Kind == machine.ForBlockedGate && sim.chance(50):
		e.Findings = []int{1 + sim.IntN(len(node.Findings))}
	}
	return e
}

// meddle makes a decision that nobody asked for.
func (sim *simulation) meddle() {
	s := sim.state
	var begun []string
	for _, node := range s.Nodes {
		if node.Begun() && node.Kind != compiler.JoinNode {
			begun = append(begun, node.ID)
		}
	}
	switch roll, status := sim.IntN(100), s.Status(false); {
	case status == machine.Ended:
	case roll < 25 && len(begun) > 0:
		sim.decide(machine.Event{Type: machine.Rerun, Node: pick(sim.dice, begun)})
	case roll < 45 && len(begun) > 0:
		sim.decide(machine.Event{Type: machine.Rewound, Node: pick(sim.dice, begun)})
	case roll < 70 || status == machine.Done:
		sim.decide(machine.Event{Type: machine.Edited, Touches: sim.touches(), Rev: new(sim.git.change(s.Tip, sim.policy().folder(sim.dice)+"/file"))})
	case roll < 99:
		pin := sim.pin(sim.policy().edited(sim.dice))
		plan, _ := sim.plans.compile(pin.Sources)
		pin.Classification, pin.Outline = s.Pin.Classification, plan.Tier(s.Tier.Name).Outline()
		sim.decide(machine.Event{Type: machine.Adopted, Pin: pin})
	default:
		sim.decide(machine.Event{Type: machine.Cancelled})
	}
}
