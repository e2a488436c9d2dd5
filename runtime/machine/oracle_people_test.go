package machine_test

import (
	"slices"

	"github.com/conductor/conductor/compiler"
	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/machine"
)

// shown is what a person had before them when they decided.
type shown struct {
	wait     machine.Wait
	findings []runtime.Finding
	tip      machine.Rev
}

func (o *oracle) decided(e machine.Event, saw shown, s *machine.State) {
	o.tick(e)
	b := o.books[e.Node]
	switch e.Type {
	case machine.Approved:
		o.approved(b, e, saw)
	case machine.Rejected:
		b.sentBack, b.held = b.held == nil, nil
		for _, other := range o.books {
			other.noted++
		}
	case machine.Resumed:
		clear(o.resetAt) // the person may know that a limit has been lifted
		if e.Budget != nil {
			o.budget = *e.Budget
		}
	case machine.Edited:
		made := o.git.tree(*e.Rev).minus(o.git.tree(saw.tip)).minus(o.kept)
		o.kept, o.edits = o.kept.union(made), o.edits.union(made)
		o.upheavals++
		o.editTouches = len(e.Touches) > 0
		o.handEdits = append(o.handEdits, handEdit{made, o.editTouches})
	case machine.Rerun:
		o.voidWithDependents(s, func(other *book) bool { return other == b })
	case machine.Rewound:
		o.rewound(b, s)
	}
}

// lifted starts new books for every node. All the work so far must be in all that follows.
func (o *oracle) lifted(s *machine.State) {
	require(o.mayLift && (o.workTouches || o.editTouches), "the run is lifted for no reason")
	clear(o.books)
	o.follow(s.Tier, s.Budget)
	o.mayLift, o.edits = false, o.kept
	o.upheavals++
}

// asked checks that a person is asked only about work that is ready for them.
func (o *oracle) asked(node *machine.Node) {
	if node.Wait == nil || node.Wait.Kind != machine.ForApproval {
		return
	}
	b := o.books[node.ID]
	require(!b.done || b.lapsed, "%s asks again although nothing was redone", b.ID)
	o.requireAncestorsDone(b.ID)
	o.requireWorkIn(b.ID, node.Wait.Rev)
	o.begin(b, node.Wait.Rev)
}

func (o *oracle) approved(b *book, e machine.Event, saw shown) {
	switch saw.wait.Kind {
	case machine.ForApproval:
		b.done, b.lapsed, b.sentBack = true, false, false
	case machine.ForConsent, machine.ForLift:
		if b != nil && b.held != nil {
			o.accept(b, b.heldOn, b.held)
		}
	case machine.ForVerdict:
		for _, check := range b.Gate.Checks {
			b.checks[check.Name] = checkRun{saw.wait.Rev.Tree, true}
		}
		b.waived = append(b.waived, saw.findings...)
		b.judged, b.judgedRevisions, b.findings = saw.wait.Rev, o.revisions, nil
		b.settle()
	default:
		for i, finding := range saw.findings {
			if len(e.Findings) == 0 && (saw.wait.Kind != machine.ForRuling || finding.Dissents()) || slices.Contains(e.Findings, i+1) {
				b.waived = append(b.waived, finding)
			}
		}
		for name, run := range b.checks {
			if run.tree == saw.wait.Rev.Tree && slices.Contains(b.waived, checkFinding(name)) {
				b.checks[name] = checkRun{run.tree, true}
			}
		}
		b.settle()
	}
}

// forgotten reports whether the machine shows nothing of a node's work. An approval
// that has been voided may already be asking again.
func forgotten(node *machine.Node) bool {
	return !node.Begun() || node.Kind == compiler.ApprovalNode && node.Judged.Commit == ""
}

// voidWithDependents starts new books for the chosen nodes and all that waits for
// them, and checks that the machine has forgotten those and no other finished node.
func (o *oracle) voidWithDependents(s *machine.State, chosen func(*book) bool) {
	o.upheavals++
	voided := map[string]bool{}
	for _, node := range o.tier.Nodes {
		b := o.books[node.ID]
		if b == nil {
			continue
		}
		voided[b.ID] = chosen(b) || slices.ContainsFunc(o.ancestors[b.ID], func(id string) bool { return voided[id] })
		require(!b.done || s.LiftedAt == s.Events || voided[b.ID] == forgotten(s.Node(b.ID)), "%s: voided should be %t", b.ID, voided[b.ID])
		if voided[b.ID] {
			o.books[b.ID] = &book{Node: node, checks: map[string]checkRun{}}
		}
		// A rejection has no force once the fix that it asked for has been called off.
		b.sentBack = b.sentBack && b.Gate == nil
	}
}

func (o *oracle) rewound(b *book, s *machine.State) {
	origin := o.git.tree(b.first)
	require(origin.minus(o.git.tree(s.Tip)).empty(), "the rewind drops work that %s started from", b.ID)
	o.voidWithDependents(s, func(other *book) bool {
		// A step beside it is voided if it was built on what is dropped. One that was
		// moved onto a later commit may be voided even if the trees are alike.
		built := !o.git.tree(other.latest).minus(origin).minus(o.workUpTo(other)).empty()
		moved := o.upheavals > 0 && !o.waitsFor(b.ID, other.ID) && forgotten(s.Node(other.ID))
		return other == b || built && !o.waitsFor(b.ID, other.ID) || moved
	})
	surviving := origin
	for _, other := range o.books {
		surviving = surviving.union(other.work)
	}
	o.kept = o.kept.within(surviving)
	o.handEdits = slices.DeleteFunc(o.handEdits, func(edit handEdit) bool { return !edit.made.minus(origin).empty() })
	o.editTouches = len(o.handEdits) > 0 && o.handEdits[len(o.handEdits)-1].touches
}

type handEdit struct {
	made    changes
	touches bool
}

// workUpTo returns the first work of a node and of its ancestors.
func (o *oracle) workUpTo(b *book) changes {
	work := b.work
	for _, id := range o.ancestors[b.ID] {
		work = work.union(o.books[id].work)
	}
	return work
}

// adopted voids what an edit of the policy touches: a node whose own text or
// inputs differ, or that waits for something more than it did.
func (o *oracle) adopted(e machine.Event, s *machine.State, reworded func(id string) bool) {
	o.tick(e)
	oldAncestors, old := o.ancestors, map[string]*compiler.Node{}
	for id, b := range o.books {
		old[id] = b.Node
	}
	o.follow(s.Tier, e.Pin.Budget)
	sameInput := func(a, b compiler.Input) bool { return a.From.ID == b.From.ID }
	o.voidWithDependents(s, func(b *book) bool {
		was := old[b.ID]
		return was == nil || reworded(b.ID) || was.Phase != b.Phase || !slices.EqualFunc(was.Inputs, b.Inputs, sameInput) ||
			slices.ContainsFunc(o.ancestors[b.ID], func(id string) bool { return !slices.Contains(oldAncestors[b.ID], id) })
	})
}
