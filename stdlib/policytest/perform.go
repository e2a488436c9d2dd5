package policytest

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/brief"
	"github.com/conductor/conductor/runtime/consensus"
	"github.com/conductor/conductor/runtime/machine"
	"github.com/conductor/conductor/runtime/worker"
	"github.com/conductor/conductor/stdlib/executor/scripted"
)

// choose returns the next answer for one of the labels, of which a test's own come
// before its file's. Answers are counted under the given name.
func (p *play) choose(labels []string, counter string) (scripted.Turn, bool) {
	p.turns[counter]++
	for _, script := range []scripted.Script{p.test.answers, p.test.shared} {
		if turn, ok := script.Choose(labels, p.turns[counter]); ok {
			p.used[turn.At] = true
			return turn, true
		}
	}
	return scripted.Turn{At: p.test.At}, false
}

func checkLabels(gate, check string) []string {
	return []string{gate + ".check." + check, scripted.BareID(gate) + ".check." + check, "check." + check}
}

// perform stands in for the worker.
func (p *play) perform(job machine.Job) (result *machine.Result, took time.Duration) {
	result = &machine.Result{}
	if job.Err != nil {
		p.complain(p.test.At, false, "%s: %v", job.Node.ID, job.Err)
		result.Failure = &machine.Failure{Kind: machine.NeedsPerson, Message: job.Err.Error()}
		return result, 0
	}
	switch job.Work {
	case machine.Combine:
		result.Rev = new(p.history.combine(job.Parents))
	case machine.Tally:
		result.Findings = consensus.Tally(job.Ballots, len(job.Node.Agents()))
	case machine.RunChecks:
		return result, p.checks(job, result)
	case machine.RunCommand:
		turn, _ := p.choose([]string{job.Node.ID, scripted.BareID(job.Node.ID)}, job.Node.ID)
		return result, p.answer(job, turn, result, func() error { return p.step(job, turn, result) })
	case machine.CallAgent, machine.CallJudge:
		turn, _ := p.choose(scripted.Labels(runtime.Request{Node: job.Address(), Member: job.Call.Member, Agent: job.Node.Agent.Name}), job.Node.ID)
		result.Model, result.CostUSD = job.Call.Model, &turn.CostUSD
		return result, p.answer(job, turn, result, func() error {
			if job.Work == machine.CallAgent {
				return p.step(job, turn, result)
			}
			verdict, err := brief.ReadVerdict(neutralVerdict(turn, ""))
			result.Findings, result.Summary = verdict.Findings, verdict.Summary
			return err
		})
	}
	return result, 0
}

// answer fails the job if the block says so, or if the engine would refuse what it says.
func (p *play) answer(job machine.Job, turn scripted.Turn, result *machine.Result, take func() error) time.Duration {
	err := turn.Err(p.now())
	asked := err != nil || undecided(turn)
	if err == nil {
		err = take()
	}
	if err != nil {
		p.complain(turn.At, asked, "%s: %v", job.Node.ID, err)
		*result = machine.Result{Failure: worker.FailureOf(err, err.Error()), Model: result.Model, CostUSD: result.CostUSD}
	}
	return turn.Sleep
}

func (p *play) checks(job machine.Job, result *machine.Result) (took time.Duration) {
	if job.Judged.Commit != "" {
		result.CoversChanged = slices.ContainsFunc(p.history.changedSince(job.Judged, job.Start), job.Node.Gate.Covers.Match)
	}
	for _, check := range job.Commands {
		labels := checkLabels(job.Node.ID, check.Name)
		// An answer that names no gate counts the check's runs at all gates of the line.
		counter := labels[0]
		if !slices.ContainsFunc(labels[:2], func(label string) bool { return len(p.test.answers[label])+len(p.test.shared[label]) > 0 }) {
			counter = strings.TrimSuffix(job.Node.ID, scripted.BareID(job.Node.ID)) + labels[2]
		}
		turn, _ := p.choose(labels, counter)
		took += p.answer(job, turn, result, func() error {
			verdict, err := brief.ReadVerdict(neutralVerdict(turn, runtime.CheckFinding))
			worker.RecordCheck(check, runtime.CheckReport{Findings: verdict.Findings}, result)
			return err
		})
		if result.Failure != nil {
			break
		}
	}
	return took
}

func (p *play) step(job machine.Job, turn scripted.Turn, result *machine.Result) error {
	if job.Node.Agent == nil && says(turn, "question", "not_applicable") {
		return errors.New(`a command asks no question, and always applies`)
	} else if says(turn, "verdict", "findings") && turn.Label != "*" {
		return errors.New(`a step gives no verdict or findings; to make it fail, write error = "…"`)
	}
	raw, err := neutralAnswer(job.Node, turn)
	if err != nil {
		return err
	}
	answer, err := brief.ReadAnswer(job.Node, raw)
	result.Outputs, result.Summary, result.NotApplicable, result.Question = answer.Outputs, answer.Summary, answer.NotApplicable, answer.Question
	if err == nil && cmp.Or(job.Call, &machine.Call{}).Proposes && answer.Question == "" {
		result.Commands, err = brief.ReadCommands(raw)
	}
	if err != nil {
		return err
	}
	return p.change(job, turn, result)
}

// change drops what a read-only step leaves behind, as a run does.
func (p *play) change(job machine.Job, turn scripted.Turn, result *machine.Result) error {
	changes, err := turn.Changes()
	if err != nil || job.Node.Writes == nil {
		return err
	}
	intent, works := p.state.Plan.Intent, job.Node.Agent != nil || p.state.Node(job.Node.ID).Fixing()
	if changes == nil && works && result.NotApplicable == "" && result.Question == "" {
		if path := neutralPath(job.Node.Writes, intent); path != "" {
			changes = map[string]string{path: p.history.freshContent()}
		}
	} else {
		p.history.dropUnchanged(job.Start, changes)
	}
	touched := slices.Sorted(maps.Keys(changes))
	if len(touched) == 0 {
		return nil
	} else if result.NotApplicable != "" {
		return worker.ErrChangedAnyway
	}
	worker.HoldToIntent(intent, touched, result)
	result.Rev = new(p.history.commit(changes, job.Start))
	return worker.HoldToWrites(job.Node, touched)
}
