package compiler

import (
	"slices"

	"github.com/conductor/conductor/compiler/glob"
	"github.com/conductor/conductor/lang"
)

// Intent is what the work is for and what it must never do, from every layer.
type Intent struct {
	Objectives []string    `json:"objectives"`
	TradeOffs  []TradeOff  `json:"trade_offs"`
	Delegation Delegation  `json:"delegation_boundaries"`
	HardLimits []HardLimit `json:"hard_limits"`
}

// TradeOff is a choice made in advance.
type TradeOff struct {
	Decision     string   `json:"decision"`
	Rationale    string   `json:"rationale,omitempty"`
	Implications []string `json:"implications,omitempty"`
}

// Delegation says what agents may decide, and what is for a person.
type Delegation struct {
	Autonomous  []string   `json:"autonomous"`
	HumanInLoop []Boundary `json:"human_in_loop"`
}

// Boundary is a kind of change that is for a person to decide.
type Boundary struct {
	Name  string   `json:"name"`
	Paths []string `json:"paths,omitempty"`
}

// HardLimit is a rule that no change may break.
type HardLimit struct {
	// Name is empty for one that comes from Markdown.
	Name     string   `json:"name"`
	Text     string   `json:"text"`
	Keywords []string `json:"keywords,omitempty"`
	Paths    []string `json:"paths,omitempty"`
}

// hardLimitGate names the gate that runs the checks of all hard limits.
const hardLimitGate = "hard_limits"

func (s scope) resolveIntent() {
	intent := Intent{
		Objectives: []string{}, TradeOffs: []TradeOff{}, HardLimits: []HardLimit{},
		Delegation: Delegation{Autonomous: []string{}, HumanInLoop: []Boundary{}},
	}
	seen := map[string]*lang.Block{}
	unique := func(blocks []*lang.Block) []*lang.Block {
		for _, block := range blocks {
			if first := seen[block.Address()]; first != nil {
				s.errorf(block.NameRange, "Duplicate name", "%s %q is already declared at %s. Intent can be added to and never changed, so choose another name.",
					block.Schema.Type, block.Name, lang.Where(first.DefRange))
			}
			seen[block.Address()] = block
		}
		return blocks
	}
	for _, block := range s.policy.Root.All("intent") {
		intent.Objectives = append(intent.Objectives, s.strs(block.Attr("objectives"))...)
		for _, choice := range unique(block.All("trade_off")) {
			intent.TradeOffs = append(intent.TradeOffs, TradeOff{choice.Name, s.str(choice.Attr("rationale")), s.strs(choice.Attr("implications"))})
		}
		boundaries := block.Find("delegation_boundaries", "")
		intent.Delegation.Autonomous = append(intent.Delegation.Autonomous, s.strs(boundaries.Attr("autonomous"))...)
		for _, boundary := range unique(boundaries.All("human_in_loop")) {
			intent.Delegation.HumanInLoop = append(intent.Delegation.HumanInLoop, Boundary{boundary.Name, s.globs(boundary.Attr("paths")).Patterns()})
		}
		for _, limit := range unique(block.All("hard_limit")) {
			intent.HardLimits = append(intent.HardLimits, s.hardLimit(limit))
		}
	}
	for _, name := range s.policy.Sources.Notes {
		written := IntentIn(s.policy.Sources.Files[name])
		intent.add(written)
		s.hasUncheckedLimit = s.hasUncheckedLimit || len(written.HardLimits) > 0
	}
	if clash := s.declared["gate"][hardLimitGate]; clash != nil {
		s.errorf(clash.NameRange, "Duplicate name", "gate.%s is built in, and runs the checks of hard limits. Choose another name.", hardLimitGate)
	}
	s.plan.Intent = intent
}

func (s scope) hardLimit(block *lang.Block) HardLimit {
	limit := HardLimit{block.Name, s.str(block.Attr("text")), s.strs(block.Attr("keywords")), s.globs(block.Attr("paths")).Patterns()}
	for _, check := range block.Blocks {
		s.limitChecks = append(s.limitChecks, borrowedCheck{block.Name, check, &limit})
	}
	s.hasUncheckedLimit = s.hasUncheckedLimit || len(block.Blocks) == 0
	return limit
}

// add leaves out what it has already, word for word.
func (i *Intent) add(more Intent) {
	i.Objectives = union(i.Objectives, more.Objectives, func(text string) string { return text })
	i.TradeOffs = union(i.TradeOffs, more.TradeOffs, func(t TradeOff) string { return t.Decision })
	i.Delegation.HumanInLoop = union(i.Delegation.HumanInLoop, more.Delegation.HumanInLoop, func(b Boundary) string { return b.Name })
	i.HardLimits = union(i.HardLimits, more.HardLimits, func(l HardLimit) string { return l.Text })
}

func union[T any](have, more []T, key func(T) string) []T {
	seen := map[string]bool{}
	for _, item := range have {
		seen[key(item)] = true
	}
	for _, item := range more {
		if !seen[key(item)] {
			seen[key(item)], have = true, append(have, item)
		}
	}
	return have
}

// Empty reports whether nothing is declared.
func (i Intent) Empty() bool {
	return len(i.Objectives)+len(i.TradeOffs)+len(i.Delegation.Autonomous)+len(i.Delegation.HumanInLoop)+len(i.HardLimits) == 0
}

// LimitsTouched names the hard limits whose paths are among these.
func (i Intent) LimitsTouched(changed []string) (names []string) {
	for _, limit := range i.HardLimits {
		if len(within(limit.Paths, changed)) > 0 {
			names = append(names, limit.Name)
		}
	}
	return names
}

// Holds returns the paths that lie inside the boundary.
func (b Boundary) Holds(changed []string) []string { return within(b.Paths, changed) }

func within(patterns, paths []string) []string {
	if len(patterns) == 0 {
		return nil
	}
	set, _ := glob.New(patterns) // they have compiled before
	return slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return !set.Match(path) })
}
