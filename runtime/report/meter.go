package report

import (
	"slices"
	"time"

	"github.com/conductor/conductor/compiler"
	"github.com/conductor/conductor/runtime/machine"
)

// Figures are what one run adds to Stats. They cover all that happened in it, also what
// a rerun or a lift has since voided.
type Figures struct {
	Calls  []CallFigures  `json:"calls,omitempty"`
	Gates  []GateFigures  `json:"gates,omitempty"`
	Checks []CheckFigures `json:"checks,omitempty"`
}

// CallFigures are the calls of one agent to one model.
type CallFigures struct {
	Caller
	Spending
}

// Caller is who made a call.
type Caller struct {
	Agent string `json:"agent"`
	ModelName
	Scripted bool `json:"scripted,omitempty"`
}

// Meter takes a run's figures from its events. Its zero value is ready for the first.
type Meter struct {
	calls  table[Caller, CallFigures]
	gates  table[GateName, GateFigures]
	checks table[CheckName, CheckFigures]

	// tier and spend are as they were before the event at hand.
	tier  string
	spend machine.Spend
	// open has the calls under way, by node.
	open   map[string]openCall
	visits map[gateNode]*gateVisit
}

type openCall struct {
	*CallFigures
	since time.Time
}

// gateNode is a gate in one line of one tier.
type gateNode struct{ tier, id string }

type gateVisit struct {
	fixCycles  int
	overridden bool
}

// Visit takes in an event that has just been applied to the state.
func (m *Meter) Visit(event machine.Event, state *machine.State) {
	switch node := state.Subject; {
	case event.Type == machine.RunStarted:
		*m = Meter{open: map[string]openCall{}, visits: map[gateNode]*gateVisit{}, tier: state.Tier.Name}
		m.early(state.Plan.Shaper, state.Pin.Shaping)
		m.early(state.Plan.Classifier, state.Pin.Classification.Spend)
	case event.Type == machine.WorkStarted && event.Work.CallsModel():
		model, _ := state.ModelOf(node) // the job reports an expression that fails
		call := m.caller(node.Agent, state.Plan.Executors[event.Executor], model)
		call.add(Spending{Calls: 1, UnfinishedCalls: 1})
		m.open[node.ID] = openCall{call, event.Time.Round(0)}
	case event.Type == machine.WorkEnded && event.Work.CallsModel():
		m.endCall(event, state.Spend)
	case event.Type == machine.WorkEnded && event.Work == machine.RunChecks && event.Result.Failure == nil:
		m.countChecks(node, event.Result.Checks)
	}
	m.followGates(event, state)
	m.tier, m.spend = state.Tier.Name, state.Spend
}

func (m *Meter) caller(agent *compiler.Agent, executor *compiler.Executor, model string) *CallFigures {
	caller := Caller{agent.Name, ModelName{executor.Kind, model}, executor.Scripted}
	return m.calls.row(caller, CallFigures{Caller: caller})
}

// early counts calls from before the run began. The journal has no times for them.
func (m *Meter) early(agent *compiler.Agent, spend machine.Spend) {
	if spend == (machine.Spend{}) {
		return
	}
	if agent == nil { // the run's total has them even so
		agent = &compiler.Agent{Executor: &compiler.Executor{}}
	}
	m.caller(agent, agent.Executor, agent.Executor.ModelName(agent.Model.String())).
		add(Spending{Calls: spend.Calls, UnpricedCalls: spend.Unpriced, CostUSD: spend.USD})
}

// endCall books what the run itself was charged, so that the two cannot disagree.
func (m *Meter) endCall(event machine.Event, now machine.Spend) {
	call, failure := m.open[event.Node], event.Result.Failure
	delete(m.open, event.Node)
	ended := Spending{UnfinishedCalls: -1, Calls: now.Calls - m.spend.Calls, UnpricedCalls: now.Unpriced - m.spend.Unpriced, CostUSD: now.USD - m.spend.USD}
	if wasTurnedAway := ended.Calls < 0; !wasTurnedAway {
		if failure != nil {
			ended.FailedCalls = 1
		}
		if failure == nil || failure.Kind != machine.Lost {
			ended.Seconds = max(0, event.Time.Round(0).Sub(call.since)).Seconds()
		}
		for _, used := range event.Result.Usage {
			ended.InputTokens, ended.OutputTokens = ended.InputTokens+used.Input+used.CachedInput, ended.OutputTokens+used.Output
		}
	}
	call.add(ended)
}

func (m *Meter) countChecks(gate *machine.Node, results []machine.CheckResult) {
	for _, result := range results {
		name := CheckName{m.tier, bareName(gate), result.Name}
		check := m.checks.row(name, CheckFigures{CheckName: name})
		if check.Ran++; !result.Passed {
			check.Failures++
		}
	}
}

func (m *Meter) gate(node *machine.Node) *GateFigures {
	name := GateName{m.tier, bareName(node), node.Gate.Mode}
	return m.gates.row(name, GateFigures{GateName: name})
}

func (m *Meter) followGates(event machine.Event, state *machine.State) {
	var overridden *machine.Node
	if visit := m.visits[gateNode{m.tier, event.Node}]; visit != nil && event.Type == machine.WorkStarted {
		visit.fixCycles = state.Subject.FixCycles // a rerun sets them back
	} else if visit != nil && event.Type == machine.Approved {
		if overridden = state.Subject; !visit.overridden {
			visit.overridden = true
			m.gate(overridden).Overridden++
		}
	}
	for _, node := range state.Changes().Concluded {
		gate, visit := m.gate(node), m.visits[gateNode{m.tier, node.ID}]
		if visit == nil {
			visit = &gateVisit{}
			m.visits[gateNode{m.tier, node.ID}] = visit
			if gate.Reached++; node.Verdict == machine.Pass {
				gate.FirstPass++
			}
		}
		gate.FixCycles, visit.fixCycles = gate.FixCycles+max(0, node.FixCycles-visit.fixCycles), node.FixCycles
		switch {
		case node == overridden || node.Decision != nil: // an override repeats the verdict that it overrides
		case node.Verdict == machine.Fail:
			gate.Failures++
		case node.Verdict == machine.Inconclusive:
			gate.Inconclusive++
		}
	}
}

// Figures returns those of the events so far.
func (m *Meter) Figures() Figures {
	calls := slices.DeleteFunc(m.calls.values(), func(call CallFigures) bool { return call.Spending == Spending{} })
	return Figures{calls, m.gates.values(), m.checks.values()}
}

// table keeps rows by key, in the order in which they were first asked for.
type table[Key comparable, Row any] struct {
	rows  []*Row
	byKey map[Key]*Row
}

func (t *table[Key, Row]) row(key Key, blank Row) *Row {
	if t.byKey == nil {
		t.byKey = map[Key]*Row{}
	}
	if t.byKey[key] == nil {
		t.byKey[key] = new(blank)
		t.rows = append(t.rows, t.byKey[key])
	}
	return t.byKey[key]
}

func (t *table[Key, Row]) values() []Row {
	rows := make([]Row, len(t.rows))
	for i, row := range t.rows {
		rows[i] = *row
	}
	return rows
}
