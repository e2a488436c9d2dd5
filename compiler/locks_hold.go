package compiler

import (
	"slices"

	"github.com/hashicorp/hcl/v2"

	"github.com/conductor/conductor/compiler/expr"
	"github.com/conductor/conductor/lang"
)

// lockAuthor is a module that locks something.
type lockAuthor struct {
	*lang.Module
	// open is what it lets others change, and held what its locks have reached so far.
	open, held map[expr.Ref]bool
}

// lock is one lock, as it is followed through all that its subject reads.
type lock struct {
	scope
	*lockAuthor
	subject string
	at      hcl.Range
}

var repoTest = expr.Ref{Root: "repo", Name: "test"}

// unheld lists, by the type of block, the attributes that cannot change a verdict, and those
// that have a rule of their own.
func unheld(blockType, attr string) bool {
	switch attr {
	case "timeout", "stall_timeout", "retries", "on_limit":
		return true
	case "description":
		return blockType != "gate" && blockType != "artifact" // a judge is told those
	}
	return blockType == "gate" && (attr == "mode" || attr == "locked")
}

func (l lock) wrote(at hcl.Range) bool { return l.Includes(at.Filename) }

// BySharedPolicy ends an entry of Plan.Locks that holds against the project's own files too.
const BySharedPolicy = ", by a shared policy"

// list adds to Plan.Locks, so that a comparison of plans sees a lock go.
func (l lock) list(what string) {
	if !l.Project {
		what += BySharedPolicy
	}
	l.plan.Locks = append(l.plan.Locks, what)
}

func (l lock) holdBlock(block *lang.Block) {
	if !l.holdDeclaration(block) {
		return
	}
	for _, attr := range block.Attrs {
		if !unheld(block.Schema.Type, attr.Name) {
			l.holdAttr(block, attr)
		}
	}
	for _, nested := range block.Blocks {
		switch kind := nested.Schema.Type; {
		case kind == "mode": // a judge has none
		case (kind == "check" || kind == "validation") && !l.hasPartIn(nested): // more can be added
		default:
			l.holdBlock(nested)
		}
	}
}

func (l lock) hasPartIn(block *lang.Block) bool {
	return l.wrote(block.DefRange) || slices.ContainsFunc(block.Attrs, func(attr *lang.Attr) bool {
		return slices.ContainsFunc(attr.History(), func(layer *lang.Attr) bool { return l.wrote(layer.NameRange) })
	})
}

func (l lock) holdDeclaration(block *lang.Block) bool {
	if !l.wrote(block.DefRange) && l.firstBreach(block.Layer, block.NameRange) {
		l.errorf(block.NameRange, "Loosened lock", "%s is locked at %s, and %s bears on it, so only that policy can declare it. Remove this, or ask for the change there.",
			l.subject, lang.Where(l.at), block.Address())
	}
	return l.wrote(block.DefRange)
}

func (l lock) holdAttr(block *lang.Block, attr *lang.Attr) {
	for _, layer := range attr.History() {
		if l.wrote(layer.NameRange) {
			l.follow(layer)
		} else if !l.breaches[breach{at: block.NameRange}] && l.firstBreach(layer.Layer, layer.NameRange) {
			l.errorf(layer.NameRange, "Loosened lock", "%s is locked at %s, and that covers %q of %s. Remove this change, or ask for it there.",
				l.subject, lang.Where(l.at), layer.Name, block.Address())
		}
	}
}

// breach is an override, or else a place, that a lock has refused.
type breach struct {
	override int
	at       hcl.Range
}

// firstBreach keeps one override from causing an error for each attribute and lock.
func (c *compiler) firstBreach(override int, at hcl.Range) bool {
	key := breach{override: override}
	if override == 0 {
		key.at = at
	}
	first := !c.breaches[key]
	c.breaches[key] = true
	return first
}

// follow holds what one of the author's own attributes refers to.
func (l lock) follow(attr *lang.Attr) {
	if attr == nil || !l.wrote(attr.NameRange) {
		return
	}
	for _, traversal := range attr.Expr.Variables() {
		l.holdReference(expr.RefOf(traversal))
	}
}

func (l lock) holdReference(ref expr.Ref, at hcl.Range) {
	if l.held[ref] {
		return
	}
	l.held[ref] = true
	if ref == repoTest && !l.open[ref] && !l.Project {
		l.errorf(l.at, "Lock cannot hold", "%s reads repo.test at %s, and each project sets that. Write the command itself, or accept the project's with lock { open = [repo.test] } in this policy.",
			l.subject, lang.Where(at))
	}
	block := l.declared[blockTypeOf(ref)][ref.Name]
	switch {
	case block == nil || ref.Root != "local" && !slices.Contains(openable, ref.Root) || ref.Root == "tier":
	case l.open[ref]:
		for _, rule := range block.All("validation") { // they bound what is left open
			l.follow(rule.Attr("condition"))
		}
	default:
		l.holdBlock(block)
		if ref.Root == "agent" && block.Attr("executor") == nil {
			l.holdReference(expr.Ref{Root: "executor", Name: lang.DefaultExecutor}, at)
		}
		if given, ok := l.policy.Given[ref.Name]; ok && ref.Root == "var" && !lang.Sensitive(block) && l.firstBreach(0, block.NameRange) {
			l.errorf(at, "Loosened lock", "%s is locked at %s, and reads var.%s here, so %s cannot set it. Leave that out, or ask for lock { open = [var.%[3]s] } in that policy.",
				l.subject, lang.Where(l.at), ref.Name, given.From)
		}
	}
}
