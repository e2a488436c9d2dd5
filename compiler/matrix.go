package compiler

import (
	"cmp"
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"

	"github.com/conductor/conductor/lang"
)

var modesByRigour = []Mode{Skip, Advisory, Blocking}

// resolveMatrix gives every tier the mode of every gate.
func (s scope) resolveMatrix() {
	// A tier that is added to a standard policy is one error, and not one for each gate.
	lacking := map[string][]string{}
	for _, gate := range s.policy.Root.All("gate") {
		modes, complete := s.gateModes(gate)
		s.modes[gate.Name] = modes
		var missing []string
		for _, tier := range s.plan.Tiers {
			if _, ok := modes[tier.Name]; !ok && complete && inStd(gate.DefRange) {
				lacking[tier.Name] = append(lacking[tier.Name], gate.Name)
			} else if !ok {
				missing = append(missing, tier.Name)
			}
			tier.Gates = append(tier.Gates, GateCell{gate.Name, modes[tier.Name]})
		}
		if complete && len(missing) > 0 {
			s.errorf(gate.Attr("mode").Expr.Range(), "Incomplete gate matrix",
				"%s has no mode for %s. Name every tier, with \"blocking\", \"advisory\" or \"skip\".", gate.Address(), plural("tier", missing))
		}
		s.checkLockedChecks(gate)
	}
	for tier, gates := range lacking {
		s.errorf(s.declared["tier"][tier].NameRange, "Incomplete gate matrix",
			"tier.%[1]s has no mode in %[2]s. Give it one in each, as in override \"gate\" %[3]q { mode = { %[1]s = \"blocking\" } }.", tier, plural("gate", gates), gates[0])
	}
}

// gateModes merges the layers of `mode` by key. A lock holds against every layer
// after the one that set it. If a layer cannot be read, complete is false.
func (s scope) gateModes(gate *lang.Block) (modes map[string]Mode, complete bool) {
	locks := map[string]*lang.Attr{}
	for _, layer := range gate.Attr("locked").History() {
		for _, tier := range s.knownTiers(layer, s.strs(layer)) {
			locks[tier] = cmp.Or(locks[tier], layer)
		}
	}
	modes, complete = map[string]Mode{}, gate.Attr("mode") != nil
	for _, layer := range gate.Attr("mode").History() {
		value, ok := s.constant(layer)
		if !ok {
			complete = false
			continue
		}
		cells := value.AsValueMap()
		for _, written := range slices.Sorted(maps.Keys(cells)) {
			at := elementRange(layer, written)
			tier, ok := s.declaredName("tier", written, at)
			if _, alsoGiven := cells[tier]; !ok || tier != written && alsoGiven {
				continue
			}
			mode := s.mode(cells[written].AsString(), valueRange(layer, written))
			if lock := locks[tier]; lock != nil && lock.Layer < layer.Layer && mode != "" && looser(mode, modes[tier]) {
				s.errorf(valueRange(layer, written), "Loosened lock", "%s is locked to %q in tier %q at %s, so it cannot become %q. Remove this change.",
					gate.Address(), modes[tier], tier, lang.Where(lock.NameRange), mode)
				continue
			}
			modes[tier] = mode
		}
	}
	return modes, complete
}

func looser(a, b Mode) bool { return slices.Index(modesByRigour, a) < slices.Index(modesByRigour, b) }

// mode returns "" for text that is not a mode.
func (s scope) mode(text string, at hcl.Range) Mode {
	if slices.Contains(modesByRigour, Mode(text)) {
		return Mode(text)
	}
	s.errorf(at, "Unknown gate mode", "There is no mode %q. %s", text, lang.Suggest(text, []string{string(Skip), string(Advisory), string(Blocking)}))
	return ""
}

// checkLockedChecks refuses changes to the checks that a gate had when it was locked.
func (s scope) checkLockedChecks(gate *lang.Block) {
	locks := gate.Attr("locked").History()
	if len(locks) == 0 {
		return
	}
	for _, check := range gate.All("check") {
		for _, attr := range check.Attrs {
			if check.Layer <= locks[0].Layer && attr.Layer > locks[0].Layer && attr.Name != "timeout" {
				s.firstBreach(attr.Layer, attr.NameRange)
				s.errorf(attr.NameRange, "Loosened lock", "%s is locked at %s, so its check %q cannot be changed. Add a check of another name instead.",
					gate.Address(), lang.Where(locks[0].NameRange), check.Name)
			}
		}
	}
}

// modeOf returns "" where the matrix has an error, and for a workflow in no tier.
func (s scope) modeOf(gate string) Mode { return s.modes[gate][s.tier.Name] }

// checkGatesPlaced makes sure that the matrix cannot promise a gate that never runs.
func (s scope) checkGatesPlaced(flow *flow) {
	for _, cell := range s.tier.Gates {
		if (cell.Mode == Advisory || cell.Mode == Blocking) && flow.byID["gate."+cell.Gate] == nil && !slices.Contains(flow.misspeltGates, cell.Gate) {
			if s.unplaced[cell.Gate] {
				continue // the first tier stands for all
			}
			s.unplaced[cell.Gate] = true
			layers := s.declared["gate"][cell.Gate].Attr("mode").History()
			for len(layers) > 1 && entryOf(layers[len(layers)-1], s.tier.Name) == nil {
				layers = layers[:len(layers)-1] // an earlier layer set this cell
			}
			// The detail names the tier itself.
			scope{compiler: s.compiler}.errorf(elementRange(layers[len(layers)-1], s.tier.Name), "Gate is not in the workflow",
				"gate.%[1]s is %[2]s in tier %[3]q, but %[4]s never reaches it. Add gate %[1]q {} to one of its phases, or make the mode \"skip\".",
				cell.Gate, cell.Mode, s.tier.Name, flow.workflow.Address())
		}
	}
}
