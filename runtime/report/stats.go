package report

import (
	"math"
	"time"

	"github.com/conductor/conductor/compiler"
)

// Stats are figures across runs, and what `stats --json` prints. Total and LeftOut
// together are the sum of what `status` says of each run.
type Stats struct {
	FormatVersion int `json:"format_version"`
	Selection
	Total RunFigures `json:"total"`
	// Tiers, Agents and Models each add up to Total, and have the dearest first. A lifted
	// run counts in the tier that it ended in.
	Tiers  []TierFigures  `json:"tiers"`
	Agents []AgentFigures `json:"agents"`
	Models []ModelFigures `json:"models"`
	// Gates and Checks have those that fail most first, by the tier that they ran in.
	Gates  []GateFigures  `json:"gates"`
	Checks []CheckFigures `json:"checks"`
	// LeftOut is the scripted work of the period, or with Scripted the real work.
	LeftOut RunFigures `json:"left_out"`
	// Damaged has the ids of the runs that count nowhere, since their journals are refused.
	Damaged []string `json:"damaged"`
}

// Selection says what Stats cover.
type Selection struct {
	// Since leaves out the runs that began earlier.
	Since time.Time `json:"since,omitzero"`
	// Scripted counts the answers of scripts in place of those of models. The two never mix.
	Scripted bool `json:"scripted"`
}

// Spending sums up model calls.
type Spending struct {
	Calls int `json:"calls"`
	// CostUSD lacks the calls that reported no cost, and those that have not ended.
	CostUSD         float64 `json:"cost_usd"`
	UnpricedCalls   int     `json:"unpriced_calls"`
	UnfinishedCalls int     `json:"unfinished_calls"`
	FailedCalls     int     `json:"failed_calls"`
	// Seconds adds up calls that ran side by side.
	Seconds      float64 `json:"call_seconds"`
	InputTokens  int     `json:"input_tokens"`
	OutputTokens int     `json:"output_tokens"`
}

// Unknown counts the calls that CostUSD lacks.
func (s Spending) Unknown() int { return s.UnpricedCalls + s.UnfinishedCalls }

func (s *Spending) add(other Spending) {
	s.Calls += other.Calls
	s.CostUSD = roundedSum(s.CostUSD, other.CostUSD)
	s.UnpricedCalls += other.UnpricedCalls
	s.UnfinishedCalls += other.UnfinishedCalls
	s.FailedCalls += other.FailedCalls
	s.Seconds = roundedSum(s.Seconds, other.Seconds)
	s.InputTokens += other.InputTokens
	s.OutputTokens += other.OutputTokens
}

// roundedSum keeps 0.1+0.2 from showing as 0.30000000000000004.
func roundedSum(a, b float64) float64 { return math.Round((a+b)*1e9) / 1e9 }

// RunFigures sum up whole runs.
type RunFigures struct {
	Runs int `json:"runs"`
	Done int `json:"done"`
	// Lifted counts those that are in a higher tier than their score gave.
	Lifted        int     `json:"lifted"`
	ActiveSeconds float64 `json:"active_seconds"`
	Spending
}

// TierFigures are those of the runs in one tier.
type TierFigures struct {
	Tier string `json:"tier"`
	RunFigures
}

// AgentFigures are those of one agent, as a writer, a judge or a panel's member.
type AgentFigures struct {
	Agent string `json:"agent"`
	Spending
}

// ModelName is the model that an executor of some kind was asked for, or "" for its default.
type ModelName struct {
	Kind  string `json:"executor_kind"`
	Model string `json:"model"`
}

// ModelFigures are those of one model.
type ModelFigures struct {
	ModelName
	Spending
}

// GateName is a gate as one tier has it.
type GateName struct {
	Tier string        `json:"tier"`
	Gate string        `json:"gate"`
	Mode compiler.Mode `json:"mode"`
}

// GateFigures say how a gate has fared.
type GateFigures struct {
	GateName
	// Reached counts each run, or item of a fan-out, that had a verdict from it. FirstPass
	// counts those whose first verdict was a pass, and Overridden those that a person overrode.
	Reached    int `json:"reached"`
	FirstPass  int `json:"first_pass"`
	Overridden int `json:"overridden"`
	// Failures and Inconclusive count verdicts, of which a run may have many.
	Failures     int `json:"failures"`
	Inconclusive int `json:"inconclusive"`
	FixCycles    int `json:"fix_cycles"`
}

// CheckName is a check of a gate in one tier.
type CheckName struct {
	Tier  string `json:"tier"`
	Gate  string `json:"gate"`
	Check string `json:"check"`
}

// CheckFigures count each time that a check ran.
type CheckFigures struct {
	CheckName
	Ran      int `json:"ran"`
	Failures int `json:"failures"`
}
