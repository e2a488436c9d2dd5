package machine_test

import (
	"math"

	"github.com/conductor/conductor/runtime/machine"
	"github.com/conductor/conductor/runtime/report"
)

// metered is a meter, and the fix cycles that a look at every node after every event finds.
type metered struct {
	report.Meter
	fixCycles int
	last      map[string]int
}

// checkFigures holds the figures for `stats` to the run's own totals.
func (sim *simulation) checkFigures(e machine.Event) {
	m, calling, now := sim.meter, 0, map[string]int{}
	m.Visit(e, sim.state)
	for node := range sim.state.EveryNode() {
		if node.Status == machine.Running && node.Work.CallsModel() {
			calling++
		}
		if node.FixCycles > 0 {
			now[node.ID] = node.FixCycles
			m.fixCycles += max(0, node.FixCycles-m.last[node.ID])
		}
	}
	m.last = now
	stats, fixCycles := report.Tally([]*report.Digest{{Figures: m.Figures()}}, report.Selection{}), 0
	total, spend := stats.Total, sim.state.Spend
	if total.Calls != spend.Calls || total.UnpricedCalls != spend.Unpriced || total.UnfinishedCalls != calling || math.Abs(total.CostUSD-spend.USD) > 1e-9 {
		require(false, "the figures have %+v, and the run %+v with %d calls under way", total, spend, calling)
	}
	for _, gate := range stats.Gates {
		if fixCycles += gate.FixCycles; gate.Overridden > gate.Reached || gate.FirstPass+gate.Failures+gate.Inconclusive < gate.Reached {
			require(false, "the figures of a gate do not add up: %+v", gate)
		}
	}
	// The event that lifts a run leaves no node behind to look at.
	require(fixCycles == m.fixCycles || sim.state.LiftedAt > 0 && fixCycles > m.fixCycles, "the figures have %d fix cycles, and the gates %d", fixCycles, m.fixCycles)
}
