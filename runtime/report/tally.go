package report

import (
	"cmp"
	"slices"

	"github.com/conductor/conductor/runtime/machine"
)

// Digest is all that a list and Stats need of one run.
type Digest struct {
	Entry   Entry   `json:"entry"`
	Figures Figures `json:"figures"`
}

// tally is Stats while runs are being added.
type tally struct {
	Stats
	tiers  table[string, TierFigures]
	agents table[string, AgentFigures]
	models table[ModelName, ModelFigures]
	gates  table[GateName, GateFigures]
	checks table[CheckName, CheckFigures]
}

// Tally sums up the selected runs.
func Tally(runs []*Digest, selection Selection) *Stats {
	t := &tally{Stats: Stats{FormatVersion: FormatVersion, Selection: selection, Damaged: []string{}}}
	for _, run := range runs {
		if run.Entry.Error != "" {
			t.Damaged = append(t.Damaged, run.Entry.RunID)
		} else if !run.Entry.InitiatedAt.Before(selection.Since) {
			t.add(run)
		}
	}
	t.Tiers, t.Agents, t.Models, t.Gates, t.Checks = t.tiers.values(), t.agents.values(), t.models.values(), t.gates.values(), t.checks.values()
	slices.SortStableFunc(t.Tiers, func(a, b TierFigures) int { return dearestFirst(a.Spending, b.Spending) })
	slices.SortStableFunc(t.Agents, func(a, b AgentFigures) int { return dearestFirst(a.Spending, b.Spending) })
	slices.SortStableFunc(t.Models, func(a, b ModelFigures) int { return dearestFirst(a.Spending, b.Spending) })
	slices.SortStableFunc(t.Gates, func(a, b GateFigures) int {
		return cmp.Or(b.Failures+b.Inconclusive-a.Failures-a.Inconclusive, a.Reached-b.Reached)
	})
	slices.SortStableFunc(t.Checks, func(a, b CheckFigures) int { return cmp.Or(b.Failures-a.Failures, a.Ran-b.Ran) })
	return &t.Stats
}

func dearestFirst(a, b Spending) int {
	return cmp.Or(cmp.Compare(b.CostUSD, a.CostUSD), b.Calls-a.Calls)
}

// add puts each call on its own side, since real money stays real in a run that is partly
// scripted. The verdicts of such a run are all taken for scripted.
func (t *tally) add(run *Digest) {
	scripted := run.Entry.Scripted
	var selected, other Spending
	for _, call := range run.Figures.Calls {
		if scripted = scripted || call.Scripted; call.Scripted != t.Scripted {
			other.add(call.Spending)
			continue
		}
		selected.add(call.Spending)
		t.agents.row(call.Agent, AgentFigures{Agent: call.Agent}).add(call.Spending)
		t.models.row(call.ModelName, ModelFigures{ModelName: call.ModelName}).add(call.Spending)
	}
	if scripted == t.Scripted || selected != (Spending{}) {
		t.Total.addRun(run.Entry, selected)
		t.tiers.row(run.Entry.Tier, TierFigures{Tier: run.Entry.Tier}).addRun(run.Entry, selected)
		t.LeftOut.add(other)
	} else {
		t.LeftOut.addRun(run.Entry, other)
	}
	if scripted == t.Scripted {
		t.addVerdicts(run.Figures)
	}
}

func (r *RunFigures) addRun(run Entry, spent Spending) {
	r.add(spent)
	r.Runs, r.ActiveSeconds = r.Runs+1, roundedSum(r.ActiveSeconds, run.ActiveSeconds)
	if run.Status == machine.Done {
		r.Done++
	}
	if run.LiftedFrom != "" {
		r.Lifted++
	}
}

func (t *tally) addVerdicts(run Figures) {
	for _, gate := range run.Gates {
		sum := t.gates.row(gate.GateName, GateFigures{GateName: gate.GateName})
		sum.Reached += gate.Reached
		sum.FirstPass += gate.FirstPass
		sum.Overridden += gate.Overridden
		sum.Failures += gate.Failures
		sum.Inconclusive += gate.Inconclusive
		sum.FixCycles += gate.FixCycles
	}
	for _, check := range run.Checks {
		sum := t.checks.row(check.CheckName, CheckFigures{CheckName: check.CheckName})
		sum.Ran += check.Ran
		sum.Failures += check.Failures
	}
}
