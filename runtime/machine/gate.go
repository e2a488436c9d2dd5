package machine

import (
	"fmt"
	"slices"
	"strings"

	"github.com/conductor/conductor/compiler"
	"github.com/conductor/conductor/runtime"
)

// review is what a gate remembers between its turns.
type review struct {
	// cleared is set from when the gate lets the run through until it looks again.
	cleared bool
	// judgeFindings are from the judge's latest answer, and judgedRevisions is
	// Line.revisions at that time.
	judgeFindings   []runtime.Finding
	judgedRevisions int
	// judgeStands is set while that answer needs no second look.
	judgeStands bool
	// override is the latest one, and unanswered is set while it stands in for a verdict.
	override   *Event
	unanswered bool
	// judgeWaivers are those of Waived that outlast a change to the tree. A check
	// that fails on another tree may do so for another reason, in the same words.
	judgeWaivers []runtime.Finding
	// ballots has the latest answer of each member of its panel.
	ballots map[string]ballot
}

func (s *State) arriveAtGate(gate *Node) {
	t, unchanged := gate.task, gate.at.Tree == gate.Checked.Tree
	if t.afterFix && unchanged && t.revisions == gate.line.revisions && gate.Verdict == Fail {
		gate.wait(ForBlockedGate, "The fix changed nothing, so another cycle would end the same way.")
		return
	}
	if t.kind == recheck && !gate.isStale(gate.at.Rev) {
		s.complete(gate)
		return
	}
	gate.cleared, gate.Decision = false, nil
	if !unchanged {
		gate.Waived = slices.Clone(gate.judgeWaivers)
	}
	gate.due = slices.DeleteFunc(slices.Clone(gate.Gate.Checks), func(check compiler.Check) bool {
		return check.Once && (t.kind == recheck || check.HardLimit != nil && !s.mayBeBroken(check.HardLimit, gate))
	})
	if t.kind == whole && len(gate.due) == 0 {
		s.checksEnded(gate, &Result{})
	} else { // even with no checks, a recheck must learn whether covered paths changed
		s.enqueue(gate, RunChecks)
	}
}

func (s *State) checksEnded(gate *Node, result *Result) {
	gate.setChecks(result.Checks)
	gate.Findings = slices.Clone(result.Findings)
	if result.Proofs != nil || gate.task.kind == whole {
		gate.Proofs = result.Proofs
	}
	// A judge is never asked twice about the same work: that would be shopping for
	// a verdict. On a recheck, its approval also covers changes to other paths.
	sameWork := gate.Judged.Commit != "" && gate.Judged.Tree == gate.at.Tree && gate.judgedRevisions == gate.line.revisions
	gate.judgeStands = sameWork ||
		gate.judgeStands && gate.task.kind == recheck && !result.CoversChanged && !gate.blockedBy(gate.judgeFindings) && !gate.awaitsRuling(gate.judgeFindings)
	if gate.Agent == nil {
		gate.unanswered = false
	}
	switch {
	case gate.judgeStands:
		gate.Findings = append(gate.Findings, gate.judgeFindings...)
		s.conclude(gate)
	case gate.Agent == nil || gate.blockedBy(gate.Findings):
		s.conclude(gate)
	default:
		gate.midAttempt = gate.task.kind == recheck || len(result.Checks) > 0
		s.callJudge(gate)
	}
}

// setChecks keeps, on a recheck, the results of the checks that run only once.
func (n *Node) setChecks(ran []CheckResult) {
	var checks []CheckResult
	for _, check := range n.Gate.Checks {
		from := ran
		if check.Once && n.task.kind == recheck {
			from = n.Checks
		}
		if at := slices.IndexFunc(from, func(result CheckResult) bool { return result.Name == check.Name }); at >= 0 {
			checks = append(checks, from[at])
		}
	}
	n.Checks = checks
}

func (s *State) judgeEnded(gate *Node, result *Result) {
	s.markJudged(gate, result.Findings)
	gate.Summary, gate.unanswered = result.Summary, false
	gate.Findings = append(gate.Findings, result.Findings...)
	s.conclude(gate)
}

func (s *State) markJudged(gate *Node, findings []runtime.Finding) {
	gate.Judged, gate.judgedRevisions, gate.judgeFindings, gate.judgeStands = gate.at.Rev, gate.line.revisions, findings, true
}

// Open returns the gate's findings that nobody has overridden.
func (n *Node) Open() []runtime.Finding {
	return slices.DeleteFunc(slices.Clone(n.Findings), func(f runtime.Finding) bool { return slices.Contains(n.Waived, f) })
}

// blockedBy reports whether these findings stop the run at this gate.
func (n *Node) blockedBy(findings []runtime.Finding) bool {
	return slices.ContainsFunc(findings, func(f runtime.Finding) bool {
		return (f.BreaksHardLimit() || f.Fails() && n.Gate.Mode == compiler.Blocking) && !slices.Contains(n.Waived, f)
	})
}

// needsRuling reports whether a finding is put to a person, in any gate mode.
func (n *Node) needsRuling(f runtime.Finding) bool {
	return f.Dissents() || f.Type == runtime.DelegationFinding && f.Severity != runtime.Low && n.Gate.HasBoundaries
}

func (n *Node) awaitsRuling(findings []runtime.Finding) bool {
	return slices.ContainsFunc(findings, func(f runtime.Finding) bool { return n.needsRuling(f) && !slices.Contains(n.Waived, f) })
}

// conclude turns a gate's findings into a verdict, and acts on it. An override
// lets the run go on, and never turns a verdict into a pass.
func (s *State) conclude(gate *Node) {
	gate.Checked = gate.at.Rev
	s.noteVerdict(gate)
	switch {
	case slices.ContainsFunc(gate.Findings, runtime.Finding.Fails) || slices.ContainsFunc(gate.Checks, CheckResult.failed):
		gate.Verdict = Fail
	case gate.unanswered || slices.ContainsFunc(gate.Findings, gate.needsRuling):
		gate.Verdict = Inconclusive
	default:
		gate.Verdict = Pass
	}
	switch {
	case gate.awaitsRuling(gate.Findings): // before any fix, after which it might not be raised again
		gate.wait(ForRuling, "A finding is for you to settle: one that is critical and has no majority, or a change that only a person may decide.")
	case !gate.blockedBy(gate.Findings):
		if gate.cleared = true; gate.Verdict != Pass {
			gate.Decision = gate.override
		}
		s.complete(gate)
	case len(gate.Fix) == 0:
		gate.wait(ForBlockedGate, "It failed, and the policy names no step to fix it.")
	case gate.FixCycles >= gate.Gate.MaxFixCycles:
		gate.wait(ForBlockedGate, fmt.Sprintf("It still fails, and has used %d of %d fix cycles.", gate.FixCycles, gate.Gate.MaxFixCycles))
	default:
		gate.FixCycles++
		s.sendBack(gate, "")
	}
}

func (c CheckResult) failed() bool { return !c.Passed }

// sendBack starts a fix cycle for a barrier.
func (s *State) sendBack(barrier *Node, note string) {
	if open := barrier.Open(); len(open) > 0 {
		barrier.Rounds = append(barrier.Rounds, Round{Commit: barrier.at.Commit, Findings: open})
	}
	again := barrier.task
	again.afterFix, again.revisions = true, barrier.line.revisions
	findings := barrier.Open()
	for i, finding := range findings {
		if note != "" && finding.Dissents() { // a person has upheld it
			findings[i].Unconfirmed = false
		}
	}
	s.detour(again, barrier.line.repairs(barrier, findings, note))
}

// override waives findings, and lets the gate pass once none blocks.
func (s *State) override(gate *Node, e Event) error {
	waived, err := gate.waivedBy(e)
	if err != nil {
		return err
	}
	gate.override, gate.Waived = &e, append(gate.Waived, waived...)
	for _, finding := range waived {
		if slices.Contains(gate.judgeFindings, finding) {
			gate.judgeWaivers = append(gate.judgeWaivers, finding)
		}
	}
	switch {
	case gate.Wait.Kind == ForVerdict:
		s.markJudged(gate, slices.DeleteFunc(slices.Clone(gate.Findings), func(f runtime.Finding) bool { return f.Votes == 0 }))
		gate.judgeWaivers = append(gate.judgeWaivers, gate.judgeFindings...)
		gate.unanswered = true
		s.conclude(gate)
	case gate.Wait.Kind == ForRuling:
		s.conclude(gate)
	case gate.blockedBy(gate.Findings):
	case gate.Agent != nil && !gate.judgeStands: // a failed check kept the judge away, and it still has to look
		s.callJudge(gate)
	default:
		s.conclude(gate)
	}
	return nil
}

func (n *Node) waivedBy(e Event) (waived []runtime.Finding, err error) {
	switch {
	case strings.TrimSpace(e.Note) == "":
		return nil, fmt.Errorf("overriding %s needs a reason", n.ID)
	case len(e.Findings) == 0 && n.Wait.Kind == ForRuling: // the rest still goes to the fixer
		return slices.DeleteFunc(n.Open(), func(f runtime.Finding) bool { return !n.needsRuling(f) }), nil
	case len(e.Findings) == 0:
		return n.Open(), nil
	case n.Wait.Kind == ForVerdict:
		return nil, fmt.Errorf("%s reached no verdict, so it can be overridden only as a whole", n.ID)
	}
	for _, number := range e.Findings {
		if number < 1 || number > len(n.Findings) {
			return nil, fmt.Errorf("%s has no finding %d: it has %d", n.ID, number, len(n.Findings))
		}
		waived = append(waived, n.Findings[number-1])
	}
	return waived, nil
}
