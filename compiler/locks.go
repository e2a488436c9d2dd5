package compiler

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/conductor/conductor/compiler/expr"
	"github.com/conductor/conductor/lang"
)

// A lock outside the standard policies holds all that its subject reads, at any depth, to
// what the locking module and its imports wrote. It goes by who wrote each part, so the
// order of imports cannot get round it. The locks of a standard policy, or of a copy of
// one, hold only a gate's mode and checks, since projects are meant to adapt the rest.

var openable = []string{"var", "agent", "artifact", "executor", "panel", "tier"}

func (s scope) resolveLocks() {
	authors := map[*lang.Module]*lockAuthor{}
	lockAt := func(at hcl.Range, subject string) (lock, bool) {
		module := s.policy.ModuleOf(at.Filename)
		if module == nil {
			return lock{}, false
		}
		if authors[module] == nil {
			authors[module] = &lockAuthor{Module: module, open: map[expr.Ref]bool{}, held: map[expr.Ref]bool{}}
		}
		return lock{s, authors[module], subject, at}, true
	}
	blocks := s.policy.Root.All("lock")
	for _, block := range blocks {
		if l, ok := lockAt(block.DefRange, ""); ok {
			l.readOpen(block.Attr("open"))
		}
	}
	for _, block := range blocks {
		if l, ok := lockAt(block.DefRange, "The lowest tier"); ok {
			l.holdMinTier(block.Attr("min_tier"))
			l.subject = "The judging of hard limits"
			l.holdLimitJudge(block.Attr("hard_limits"))
		}
	}
	for _, intent := range s.policy.Root.All("intent") {
		for _, rule := range append(intent.All("hard_limit"), intent.Find("delegation_boundaries", "").All("human_in_loop")...) {
			if l, ok := lockAt(rule.DefRange, fmt.Sprintf("%s %q", rule.Schema.Type, rule.Name)); ok && !s.isStandard(rule.DefRange) {
				l.holdBlock(rule)
			}
		}
	}
	for _, gate := range s.policy.Root.All("gate") {
		for _, layer := range gate.Attr("locked").History() {
			if l, ok := lockAt(layer.NameRange, gate.Address()); ok && !s.isStandard(layer.NameRange) {
				l.holdGate(gate, layer)
			}
		}
	}
}

// isStandard reports whether a place is in a standard policy, or in the copy that init makes.
func (s scope) isStandard(at hcl.Range) bool {
	copied, isCopy := strings.CutPrefix(at.Filename, lang.CopiesFolder+"/")
	folder, _, _ := strings.Cut(copied, "/")
	return strings.HasPrefix(at.Filename, lang.StdPrefix) || isCopy && slices.Contains(s.catalog.Policies, lang.StdPrefix+folder)
}

func (l lock) readOpen(attr *lang.Attr) {
	for _, element := range elements(attr) {
		root, name, ok := lang.Reference(element)
		ref := expr.Ref{Root: root, Name: name}
		switch {
		case ref == repoTest:
		case !ok || !slices.Contains(openable, root):
			l.errorf(element.Range(), "Invalid reference", "This cannot be left open. Name repo.test, or a variable, agent, artifact, executor, panel or tier, as in var.NAME.")
		case !l.Global: // which also serves projects that lack the block
			ref.Name, _ = l.declaredName(blockTypeOf(ref), name, element.Range())
		}
		l.open[ref], l.plan.LeftOpen = true, append(l.plan.LeftOpen, ref.Root+"."+ref.Name)
	}
}

func (l lock) holdMinTier(attr *lang.Attr) {
	named := l.referenced(attr, "tier")
	if named == nil {
		return
	}
	lowest := slices.Index(l.plan.Tiers, l.plan.Tier(named.Name))
	if lowest < 0 {
		return // there are too many tiers
	}
	if lowest > slices.Index(l.plan.Tiers, l.plan.MinTier) {
		l.plan.MinTier = l.plan.Tiers[lowest]
	}
	for _, tier := range l.plan.Tiers[:lowest] {
		l.list("no run in tier " + tier.Name)
	}
	l.follow(attr)
	l.holdOrderOfTiers()
	for _, tier := range l.plan.Tiers[lowest:] {
		l.holdTier(tier.Name, "workflow")
	}
}

func (l lock) holdLimitJudge(attr *lang.Attr) {
	if l.follow(attr); !l.flag(attr) {
		return
	}
	l.limitJudgeLocked = true
	l.list("the judge of hard limits")
	settings := l.declared["hard_limits"][""]
	l.holdAttr(settings, settings.Attr("judge"))
	for _, layer := range settings.Attr("lift_to").History() {
		l.follow(layer)
	}
	l.holdOrderOfTiers()
	for _, tier := range l.plan.Tiers {
		l.holdTier(tier.Name, choosesModel...)
	}
}

// choosesModel lists what a tier can replace of a judge.
var choosesModel = []string{"executor", "model", "retry_model"}

func (l lock) holdGate(gate *lang.Block, locked *lang.Attr) {
	l.follow(locked)
	tiers := l.strs(locked)
	if len(tiers) == 0 {
		return
	}
	l.list("all that " + gate.Address() + " reads")
	l.holdBlock(gate)
	l.holdModes(gate, tiers)
	// A module that leaves the tiers to the project has none to hold.
	ownTiers := slices.ContainsFunc(l.policy.Root.All("tier"), func(tier *lang.Block) bool { return l.wrote(tier.DefRange) })
	if ownTiers {
		l.holdOrderOfTiers()
	}
	for _, name := range tiers {
		if ownTiers {
			l.holdTier(name, "workflow")
		}
		if gate.Attr("judge") != nil {
			l.holdTier(name, choosesModel...)
		}
		workflow := l.referenced(l.declared["tier"][name].Attr("workflow"), "workflow")
		l.holdPlacement(workflow, gate.Name)
		for _, phase := range workflow.All("phase") {
			for _, each := range phase.All("each") {
				if each.Find("gate", gate.Name) != nil && l.wrote(each.DefRange) {
					l.holdWriters(workflow, each)
				}
			}
		}
	}
}

func (l lock) holdModes(gate *lang.Block, tiers []string) {
	for _, tier := range tiers {
		var own Mode
		var last *lang.Attr
		for _, layer := range gate.Attr("mode").History() {
			l.follow(layer)
			if value, ok := l.constant(layer); ok {
				if cell, set := value.AsValueMap()[tier]; set && l.wrote(layer.NameRange) {
					own = Mode(cell.AsString())
				} else if set {
					last = layer
				}
			}
		}
		if mode := l.modes[gate.Name][tier]; last != nil && mode != "" && looser(mode, own) {
			l.errorf(valueRange(last, tier), "Loosened lock", "%s is locked to %q in tier %q at %s, so it cannot become %q. Remove this change.",
				gate.Address(), own, tier, lang.Where(l.at), mode)
		}
	}
}

// holdPlacement holds what a workflow replaces of the gate.
func (l lock) holdPlacement(within *lang.Block, gate string) {
	if within == nil {
		return
	}
	for _, block := range within.Blocks {
		if block.Schema.Type == "gate" && block.Name == gate {
			l.holdAttr(block, block.Attr("criteria"))
			l.holdAttr(block, block.Attr("covers"))
		}
		l.holdPlacement(block, gate)
	}
}

// holdWriters holds the steps that may write outside a fan-out, since a gate inside it
// never sees their work.
func (l lock) holdWriters(within, fanOut *lang.Block) {
	for _, block := range within.Blocks {
		if block.Schema.Type != "step" {
			if block != fanOut {
				l.holdWriters(block, fanOut)
			}
			continue
		}
		agent := l.referenced(block.Attr("agent"), "agent")
		sources := append([]*lang.Block{block, agent}, agent.All("mode")...)
		if slices.ContainsFunc(sources, func(source *lang.Block) bool { return source.Attr("writes") != nil }) && l.holdDeclaration(block) {
			l.holdAttr(block, block.Attr("agent"))
			l.holdAttr(block, block.Attr("mode"))
			for _, source := range sources {
				l.holdAttr(source, source.Attr("writes"))
			}
		}
	}
}

// holdOrderOfTiers refuses a new tier, which could run none of what is locked, and new scores.
func (l lock) holdOrderOfTiers() {
	for _, tier := range l.policy.Root.All("tier") {
		if l.open[expr.Ref{Root: "tier", Name: tier.Name}] || l.holdDeclaration(tier) {
			l.holdTier(tier.Name, "max_score")
		}
	}
}

func (l lock) holdTier(name string, attrs ...string) {
	if tier := l.declared["tier"][name]; !l.open[expr.Ref{Root: "tier", Name: name}] {
		for _, attr := range attrs {
			l.holdAttr(tier, tier.Attr(attr))
		}
	}
}
