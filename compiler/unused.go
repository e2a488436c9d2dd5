package compiler

import "github.com/conductor/conductor/lang"

// outsideTiers is the scope for what no tier runs. In it tier.name is unknown.
func (s scope) outsideTiers() scope { return scope{compiler: s.compiler, tier: s.noTier} }

// checkUnused checks what no tier reaches, so that a mistake shows when it is
// written and not when it is first used.
func (s scope) checkUnused() {
	s = s.outsideTiers()
	for _, workflow := range s.policy.Root.All("workflow") {
		if !s.used[workflow] {
			s.compileWorkflow(workflow)
		}
	}
	for _, gate := range s.policy.Root.All("gate") {
		if s.used[gate] { // every placement may replace these
			s.strs(gate.Attr("criteria"))
			s.globs(gate.Attr("covers"))
			continue
		}
		s.str(gate.Attr("description"))
		s.count(gate.Attr("retries"), 0, 0)
		s.gate(gate, nil)
		s.judgeOf(gate)
		s.panelOf(gate)
		s.flag(gate.Attr("limit_checks"))
	}
	s.judgeOf(s.declared["hard_limits"][""])
	for _, panel := range s.policy.Root.All("panel") {
		if !s.used[panel] {
			s.panel(panel, role{agent: &lang.Block{}})
		}
	}
	for _, tier := range s.policy.Root.All("tier") {
		s.checkReplaceable(tier)
	}
	for _, agent := range s.policy.Root.All("agent") {
		for _, mode := range append(agent.All("mode"), nil) {
			if r := (role{agent: agent, mode: mode}); s.used[r.innermost()] {
				s.checkReplaceable(r.innermost())
			} else {
				s.contract(r)
				s.agent(r)
			}
		}
	}
}

// checkReplaceable reads the attributes of an agent or tier that every step may replace.
func (s scope) checkReplaceable(agent *lang.Block) {
	s.text(agent.Attr("model"))
	s.str(agent.Attr("retry_model"))
	s.globs(agent.Attr("writes"))
	s.referenced(agent.Attr("executor"), "executor")
	s.duration(agent.Attr("timeout"), 0)
	s.duration(agent.Attr("stall_timeout"), 0)
}

// checkSkipped reads a gate or approval that the tier leaves out.
func (s scope) checkSkipped(v *vertex) {
	s.fixEdges(v)
	s.count(v.block.Attr("max_fix_cycles"), 0, 0)
	if message := v.block.Attr("message"); message != nil {
		s.linkStepsRead(v, message)
	}
	s = s.outsideTiers()
	s.strs(v.block.Attr("criteria"))
	s.globs(v.block.Attr("covers"))
	s.text(v.block.Attr("message"))
}
