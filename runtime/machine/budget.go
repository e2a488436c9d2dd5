package machine

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/conductor/conductor/compiler"
)

// Spend is what model calls have cost, failed ones included.
type Spend struct {
	USD   float64 `json:"usd"`
	Calls int     `json:"calls"`
	// Unpriced counts the calls whose cost is not known, and so not in USD.
	Unpriced int `json:"unpriced_calls"`
}

// Charge adds the cost of a call that Calls already counts.
func (s *Spend) Charge(costUSD *float64) {
	if costUSD == nil || *costUSD < 0 { // no call pays money back
		s.Unpriced++
		return
	}
	const perDollar = 1e9 // rounding keeps 0.4+0.4+0.4 from showing as 1.2000000000000002
	s.USD = math.Round((s.USD+*costUSD)*perDollar) / perDollar
}

func (s *Spend) add(other Spend) {
	s.Calls, s.Unpriced = s.Calls+other.Calls, s.Unpriced+other.Unpriced
	s.Charge(&other.USD)
}

func (s *State) recordCall(node *Node, result *Result) {
	kind := FailureKind("")
	if result.Failure != nil {
		kind = result.Failure.Kind
	}
	if (kind == Limited || kind == Vetoed) && (result.CostUSD == nil || *result.CostUSD == 0) { // it was turned away
		for _, spend := range s.accounts(node) {
			spend.Calls--
		}
		return
	}
	for _, spend := range s.accounts(node) {
		spend.Charge(result.CostUSD)
	}
	if kind != Interrupted && kind != Lost {
		node.turns++
		node.Model = result.Model
	}
	if kind == "" {
		s.laneOf(node.Executor).pauses = 0
		if answerer := (Answerer{s.Plan.Executors[node.Executor], result.Program}); !slices.Contains(node.Answerers, answerer) {
			node.Answerers = append(node.Answerers, answerer)
		}
	}
}

// overBudget says which cap keeps a job from starting, or returns "". Combining,
// tallying and delivering cost next to nothing, so no cap stops them.
func (s *State) overBudget(work Work) string {
	switch {
	case work == Combine || work == Tally || work == Deliver:
		return ""
	case s.Active.Seconds() >= s.Budget.Seconds:
		return fmt.Sprintf("The run has worked for %s, and its budget is %s.", s.Active.Round(time.Second), s.Budget.Time())
	case !work.CallsModel():
		return ""
	case s.Spend.USD >= s.Budget.USD:
		return fmt.Sprintf("The run has spent $%.2f, and its budget is $%.2f.", s.Spend.USD, s.Budget.USD)
	case s.Spend.Calls >= s.Budget.Calls:
		return fmt.Sprintf("The run has made %d model calls, and its budget is %d.", s.Spend.Calls, s.Budget.Calls)
	}
	return ""
}

// Budget caps a run.
type Budget struct {
	USD     float64 `json:"usd"`
	Calls   int     `json:"calls"`
	Seconds float64 `json:"seconds"`
}

// BudgetOf returns the budget that a tier's policy sets.
func BudgetOf(tier *compiler.Tier) Budget {
	return Budget{USD: tier.Budget.USD, Calls: tier.Budget.Calls, Seconds: tier.Budget.Time.Seconds()}
}

// Time is the cap on time with work running.
func (b Budget) Time() time.Duration { return time.Duration(b.Seconds * float64(time.Second)) }
