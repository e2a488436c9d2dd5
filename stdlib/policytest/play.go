package policytest

import (
	"fmt"
	"slices"
	"time"

	"github.com/hashicorp/hcl/v2"

	"github.com/conductor/conductor/compiler"
	"github.com/conductor/conductor/runtime/machine"
	"github.com/conductor/conductor/stdlib/executor/scripted"
)

// play is one run of a test.
type play struct {
	test    *Test
	state   *machine.State
	history *history
	// asItStands has the nodes that a test's variables may have taken out of its own plan. It may be nil.
	asItStands *compiler.Plan
	covered    *coverage
	// used holds the test's blocks that have taken part, in any of its runs.
	used map[hcl.Range]bool
	// turns counts how often each thing has been answered.
	turns map[string]int

	// elapsed is the clock, which only sleeps and pauses move.
	elapsed time.Duration
	// log has what ran, in order. Jobs that were under way together share a moment.
	log    []entry
	moment int
	errors []problem
}

// entry is a step's attempt, a gate's verdict or an approval's question.
type entry struct {
	node    string
	moment  int
	verdict machine.Verdict
}

// problem is an error of the run. One that the script did not ask for fails the test,
// unless it is expected.
type problem struct {
	located[string]
	scripted bool
}

func (p *play) now() time.Time { return time.Unix(0, 0).Add(p.elapsed) }

func (p *play) complain(at hcl.Range, scripted bool, format string, args ...any) {
	p.errors = append(p.errors, problem{located[string]{fmt.Sprintf(format, args...), at}, scripted})
}

// apply feeds the machine, and notes the verdicts that follow.
func (p *play) apply(event machine.Event) error {
	event.Time = p.now()
	if err := p.state.Apply(event); err != nil {
		return err
	}
	for _, gate := range p.state.Changes().Concluded {
		p.moment++
		p.log = append(p.log, entry{gate.ID, p.moment, gate.Verdict})
		if p.reach(gate, string(gate.Verdict)); gate.FixCycles > 0 {
			p.reach(gate, fixBranch)
		}
	}
	return nil
}

// drive goes on until the run is over, or waits for something that the test does not give.
func (p *play) drive() {
	for {
		worked, err := p.work()
		if err != nil {
			p.complain(p.test.At, false, "The run refused an event: %v", err)
			return
		}
		if at, paused := p.state.Wake(); !worked && paused {
			p.elapsed += at.Sub(p.now())
		} else if !worked && !p.decide() {
			return
		}
	}
}

// work starts all that is ready before it ends any of it, so what may run side by side does.
func (p *play) work() (worked bool, err error) {
	var jobs []machine.Job
	p.moment++
	for next, ready := p.state.Next(p.now()); ready; next, ready = p.state.Next(p.now()) {
		if err := p.apply(next); err != nil {
			return false, err
		}
		job := p.state.Job(next)
		if jobs = append(jobs, job); job.Work == machine.CallAgent || job.Work == machine.RunCommand {
			p.log = append(p.log, entry{node: job.Node.ID, moment: p.moment})
		}
		p.reachArms(job)
	}
	began := p.elapsed
	for _, job := range jobs {
		result, took := p.perform(job)
		p.elapsed = max(p.elapsed, began+took)
		if err := p.apply(machine.Event{Type: machine.WorkEnded, Node: job.Node.ID, Work: job.Work, Result: result}); err != nil {
			return false, err
		}
	}
	return len(jobs) > 0, nil
}

func actions() map[string]machine.EventType {
	return map[string]machine.EventType{"approve": machine.Approved, "reject": machine.Rejected, "answer": machine.Answered, "resume": machine.Resumed}
}

// decide plays the next decision about a node that waits, and reports whether there was one.
func (p *play) decide() bool {
	needy := p.state.Needy()
	for _, node := range needy {
		if chosen := p.nextDecision(node.ID); chosen != nil {
			p.noteQuestion(node)
			return p.carryOut(node, chosen)
		}
	}
	for _, node := range needy {
		p.noteQuestion(node)
	}
	return false
}

func (p *play) noteQuestion(node *machine.Node) {
	if node.Kind == compiler.ApprovalNode {
		p.moment++
		p.log = append(p.log, entry{node: node.ID, moment: p.moment})
		p.reachAll(node, node.Message.Arms(p.state.Answers(node)))
	}
}

// nextDecision never repeats one, so every test comes to an end.
func (p *play) nextDecision(node string) *decision {
	for _, label := range []string{node, scripted.BareID(node)} {
		written := slices.DeleteFunc(slices.Clone(p.test.decisions), func(d decision) bool { return d.Node != label })
		if taken := p.turns["decision "+node]; taken < len(written) {
			p.turns["decision "+node]++
			p.used[written[taken].At] = true
			return &written[taken]
		} else if len(written) > 0 {
			break
		}
	}
	return nil
}

func (p *play) carryOut(node *machine.Node, chosen *decision) bool {
	event := machine.Event{Type: actions()[chosen.Action], Node: node.ID, By: "the test", Note: chosen.Note, Findings: chosen.Findings}
	wait := p.state.WaitOf(node)
	if event.Type == machine.Rejected && wait.Takes(event.Type) && (chosen.Note == "" || !node.Fixable()) {
		event.Type = machine.Cancelled // as on the command line
	}
	tier := p.state.Tier.Name
	if err := p.apply(event); err != nil {
		p.complain(chosen.At, false, "The decision was refused: %v. The wait is %q: %s", err, wait.Kind, wait.Message)
		return false
	}
	p.covered.reach(branchKey{tier: tier, node: placeOf(node.Node), name: chosen.Action})
	return true
}
