package compiler

import (
	"cmp"
	"slices"

	"github.com/conductor/conductor/compiler/expr"
	"github.com/conductor/conductor/compiler/glob"
	"github.com/conductor/conductor/lang"
)

// borrowedCheck is a check of a hard limit, or of a gate inside a fan-out, that
// another gate runs.
type borrowedCheck struct {
	owner     string
	block     *lang.Block
	hardLimit *HardLimit
}

// addHardLimitGates checks the hard limits on every branch that the run delivers:
// that of each separate item, and its own unless the items do all the writing.
func (s scope) addHardLimitGates(f *flow) {
	if len(s.plan.Intent.HardLimits) == 0 {
		return
	}
	var flows []*flow
	for _, group := range f.groups {
		if v := group[0]; v.Kind == EachNode && v.Each.Separate && len(v.inner.groups) > 0 {
			flows = append(flows, v.inner)
		}
	}
	if len(flows) == 0 || f.writes() {
		flows = append(flows, f)
	}
	for _, target := range flows {
		name := hardLimitGate
		if target.each != nil && len(flows) > 1 {
			name += "_" + target.each.block.Name
			s.reserveGateName(target.each, name)
		}
		s.addHardLimitGate(target, name)
	}
}

// addHardLimitGate puts the gate after the last step that writes and the gates that
// follow it, so that a person is asked only about work that passed.
func (s scope) addHardLimitGate(f *flow, name string) {
	at, judged, mayBeFixed := len(f.groups), false, false
	for i, group := range slices.Backward(f.groups) {
		if anyWrites(group) {
			break
		}
		switch v := group[0]; {
		case v.Kind == ApprovalNode:
			at = i
		case v.Kind != GateNode || v.skipped:
		case v.role.agent != nil:
			judged = judged || !mayBeFixed || s.judgesEveryChange(v)
		case v.block != nil && v.block.Attr("fix") != nil:
			mayBeFixed = true
		}
	}
	settings := s.declared["hard_limits"][""]
	needsJudge := s.hasUncheckedLimit && (!judged || s.limitJudgeLocked) && f.writes() && settings.Attr("judge") != nil
	if !needsJudge && len(s.limitChecks) == 0 {
		return
	}
	v := f.insertGate(at, name, "No hard limit of the intent is broken. Nothing else is for this gate to judge.", s.limitChecks)
	if v.guardsLimits = true; needsJudge {
		v.role, v.contract = s.judgeOf(settings)
	}
}

// judgesEveryChange reports whether a gate's judge looks again after any later fix.
func (s scope) judgesEveryChange(gate *vertex) bool {
	covers := s.globs(cmp.Or(gate.block.Attr("covers"), gate.gate.Attr("covers")))
	return s.modeOf(gate.gate.Name) == Blocking && slices.Equal(covers.Patterns(), []string{"**"})
}

// earlyLimitChecks returns the checks of hard limits that a declared gate runs: those
// that read no step's answer, which may come only later.
func (s scope) earlyLimitChecks(gate *lang.Block) []borrowedCheck {
	if attr := gate.Attr("limit_checks"); s.given(attr) && !s.flag(attr) {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(s.limitChecks), func(check borrowedCheck) bool {
		return readsAny(s.formOf(check.block).runTime, func(ref expr.Ref) bool { return ref.Root != "repo" && s.variesByStep(ref) })
	})
}

// addCombinedGate follows a fan-out, which must be the last of its flow so far, with
// the commands of its blocking gates: no item's verdict covers the combined tree.
func (s scope) addCombinedGate(each *vertex) {
	var checks []borrowedCheck
	ofAnItem := map[expr.Ref]bool{{Root: "each", Name: "key"}: true, {Root: "each", Name: "value"}: true}
	inner := slices.Concat(each.inner.groups...)
	for _, v := range inner {
		ofAnItem[expr.Ref{Root: string(v.Kind), Name: v.block.Name}] = true
	}
	for _, v := range inner {
		for _, artifact := range v.Produces {
			ofAnItem[expr.Ref{Root: "artifact", Name: artifact.Name}] = true
		}
		if v.gate == nil || s.modeOf(v.gate.Name) != Blocking {
			continue
		}
		for _, block := range v.gate.All("check") {
			if block.Attr("run") != nil && !s.flag(block.Attr("once")) && !readsAny(s.formOf(block).runTime, func(ref expr.Ref) bool { return ofAnItem[ref] }) {
				checks = append(checks, borrowedCheck{v.gate.Name, block, nil})
			}
		}
	}
	if len(checks) > 0 {
		name := each.block.Name + "_combined"
		s.reserveGateName(each, name)
		each.flow.insertGate(len(each.flow.groups), name, "The checks of "+each.ID+", on its items combined.", checks)
	}
}

func readsAny(attrs []*lang.Attr, counts func(expr.Ref) bool) bool {
	for _, attr := range attrs {
		for _, traversal := range attr.Expr.Variables() {
			if ref, _ := expr.RefOf(traversal); counts(ref) {
				return true
			}
		}
	}
	return false
}

func (s scope) reserveGateName(each *vertex, name string) {
	if s.declared["gate"][name] != nil || each.flow.added[name] {
		s.errorf(each.block.NameRange, "Duplicate name", "%s gets a built-in gate.%s, and another gate has that name. Rename one of them.", each.ID, name)
	}
	each.flow.added[name] = true
}

func (f *flow) insertGate(at int, name, description string, checks []borrowedCheck) *vertex {
	node := &Node{Index: -1, ID: "gate." + name, Kind: GateNode, Phase: f.groups[max(0, at-1)][0].Phase, Description: description, Retries: defaultRetries}
	v := &vertex{flow: f, Node: node, borrowed: checks}
	f.groups = slices.Insert(f.groups, at, []*vertex{v})
	return v
}

// checkAddedGate fills in a built-in gate.
func (s scope) checkAddedGate() {
	v := s.vertex
	v.Gate = &Gate{Mode: Blocking, MaxFixCycles: defaultFixCycles}
	if v.guardsLimits {
		v.Fix = v.writerAbove
	} else {
		v.doubtful = true // an artifact that its checks lack is reported at their own gates
	}
	v.Gate.Checks = s.borrowedChecks(false)
	if s.checkJudge(s.declared["hard_limits"][""]); v.Agent != nil {
		v.Gate.Covers, _ = glob.New([]string{"**"})
	}
}

func (s scope) borrowedChecks(once bool) (checks []Check) {
	for _, borrowed := range s.vertex.borrowed {
		check := s.check(borrowed.block)
		check.Name, check.Once, check.HardLimit = borrowed.owner+"."+check.Name, once, borrowed.hardLimit
		checks = append(checks, check)
	}
	return checks
}
