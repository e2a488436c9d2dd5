package machine_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/conductor/conductor/compiler"
	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/machine"
)

// broken is the panic with which the simulation reports a broken promise.
type broken string

func require(ok bool, format string, args ...any) {
	if !ok {
		panic(broken(fmt.Sprintf(format, args...)))
	}
}

// oracle holds a run to its promises. It keeps its own books, from the plan, the
// jobs, their results and what people did, and knows nothing of how the machine
// decides.
type oracle struct {
	git  *fakeGit
	tier *compiler.Tier
	// ancestors leaves joins out.
	ancestors map[string][]string
	books     map[string]*book
	jobs      map[string]machine.Job
	// kept is all the work that must be delivered, and edits the part made by hand.
	kept, edits changes
	// revisions counts changes to typed values.
	revisions int
	// upheavals counts the edits, reruns, rewinds and adoptions.
	upheavals int
	// mayLift is set while there is a higher tier. The other two say that a step's work, or
	// the latest edit, touches a hard limit.
	mayLift, workTouches, editTouches bool
	handEdits                         []handEdit

	budget  machine.Budget
	calls   int
	cents   int
	active  time.Duration
	clock   time.Time
	resetAt map[string]time.Time
}

// book is what one node has done since it was last voided.
type book struct {
	*compiler.Node
	done bool
	// first is where it first started, and latest where it last did before it was done.
	first, latest machine.Rev

	// work is what a step changed before it was done, and fixes what it changed since.
	work, fixes changes
	outputs     map[string]json.RawMessage
	held        *machine.Result
	heldOn      machine.Rev
	// reruns counts the fixes that entitle a command to run again.
	reruns int

	checks map[string]checkRun
	// judged is what the judge last saw, or a person in its place.
	judged          machine.Rev
	judgedRevisions int
	findings        []runtime.Finding
	waived          []runtime.Finding
	// ballots has what each member of its panel last answered about.
	ballots map[string]judgedWork
	// noted counts people's notes, each of which may have the gate judged afresh.
	noted int

	// sentBack is set from a person's rejection until the node passes.
	sentBack bool
	lapsed   bool
}

type judgedWork struct {
	tree      string
	revisions int
}

type checkRun struct {
	tree string
	// good is set for a check that passed or was overridden.
	good bool
}

func newOracle(git *fakeGit) *oracle {
	return &oracle{git: git, books: map[string]*book{}, jobs: map[string]machine.Job{}, resetAt: map[string]time.Time{}}
}

func (o *oracle) follow(tier *compiler.Tier, budget machine.Budget) {
	o.tier, o.budget, o.ancestors = tier, budget, map[string][]string{}
	old := o.books
	o.books = map[string]*book{}
	for _, node := range tier.Nodes {
		var above []string
		for _, parent := range node.After {
			if above = append(above, o.ancestors[parent.ID]...); parent.Kind != compiler.JoinNode {
				above = append(above, parent.ID)
			}
		}
		slices.Sort(above)
		o.ancestors[node.ID] = slices.Compact(above)
		if node.Kind == compiler.JoinNode {
			continue
		}
		if o.books[node.ID] = old[node.ID]; old[node.ID] == nil {
			o.books[node.ID] = &book{checks: map[string]checkRun{}}
		}
		o.books[node.ID].Node = node
		o.ancestors[machine.DeliverNode] = append(o.ancestors[machine.DeliverNode], node.ID)
	}
}

func (o *oracle) waitsFor(node, earlier string) bool {
	return slices.Contains(o.ancestors[node], earlier)
}

func (o *oracle) tick(e machine.Event) {
	lost := e.Result != nil && e.Result.Failure != nil && e.Result.Failure.Kind == machine.Lost
	if len(o.jobs) > 0 && !lost {
		o.active += e.Time.Sub(o.clock)
	}
	o.clock = e.Time
}

func (o *oracle) started(e machine.Event, job machine.Job) {
	id := e.Node
	_, twice := o.jobs[id]
	require(!twice, "%s has two jobs at once", id)
	require(job.Err == nil, "%s cannot be evaluated: %v", id, job.Err)
	if job.Work.CallsModel() {
		require(o.calls < o.budget.Calls && float64(o.cents)/100 < o.budget.USD && o.active < o.budget.Time(), "%s calls a model over budget", id)
		require(!e.Time.Before(o.resetAt[e.Executor]), "%s calls executor.%s before its limit resets", id, e.Executor)
		o.calls++
	}
	o.tick(e)
	o.jobs[id], id = job, job.Address()
	require(!o.mayLift || !o.workTouches, "%s starts in a tier that is too low for the work", id)
	o.requireAncestorsDone(id)
	if job.Work == machine.Combine {
		return
	}
	o.requireWorkIn(id, job.Start)
	if job.Work == machine.Deliver || job.Work == machine.RunCommand {
		require(!o.mayLift || !o.editTouches, "an edit that touches a hard limit reaches %s in too low a tier", id)
	}
	if job.Work == machine.Deliver {
		o.requireDeliverable(job.Start)
	}
	if b := o.books[id]; b != nil {
		o.requireCalledFor(b, job)
		o.begin(b, job.Start)
	}
}

func (o *oracle) begin(b *book, at machine.Rev) {
	if b.first.Commit == "" {
		b.first = at
	}
	if !b.done {
		b.latest = at
	}
}

func (o *oracle) requireAncestorsDone(id string) {
	for _, earlier := range o.ancestors[id] {
		require(o.books[earlier].done, "%s starts before %s has finished", id, earlier)
	}
}

func (o *oracle) requireWorkIn(id string, start machine.Rev) {
	due := o.edits
	for _, earlier := range o.ancestors[id] {
		due = due.union(o.books[earlier].work).union(o.books[earlier].fixes)
	}
	lacking, stray := due.within(o.kept).minus(o.git.tree(start)), o.git.tree(start).minus(o.kept)
	require(lacking.empty(), "%s starts without the changes to %v", id, o.git.pathsOf(lacking))
	require(stray.empty(), "%s starts with dropped or refused changes to %v", id, o.git.pathsOf(stray))
}

// requireCalledFor checks that nothing finished runs twice without a reason.
func (o *oracle) requireCalledFor(b *book, job machine.Job) {
	switch job.Work {
	case machine.CallAgent:
		require(b.done == job.Call.Fixing, "%s: done is %t, but fixing is %t", b.ID, b.done, job.Call.Fixing)
		asked := false
		for _, barrier := range o.books {
			asked = asked || slices.Contains(barrier.Fix, b.Node) && (barrier.sentBack || barrier.Gate != nil && barrier.refuses())
		}
		require(!b.done || asked || o.upheavals > 0 && len(job.Call.Findings)+len(job.Call.Note) > 0, "%s fixes what nobody refused", b.ID)
	case machine.RunCommand:
		require(!b.done || b.reruns > 0, "%s runs again with no fix before it", b.ID)
		for _, earlier := range o.ancestors[b.ID] {
			require(!o.books[earlier].lapsed, "%s runs although %s has lapsed", b.ID, earlier)
		}
	case machine.Tally:
		for _, ballot := range job.Ballots {
			require(b.ballots[ballot.Member] == judgedWork{job.Start.Tree, o.revisions}, "%s counts a ballot of %s about other work", b.ID, ballot.Member)
		}
	case machine.CallJudge:
		require(b.ballots[job.Call.Member] != judgedWork{job.Start.Tree, o.revisions}, "%s asks member %s twice about the same work", b.ID, job.Call.Member)
		require(b.Gate.Mode != compiler.Blocking || b.checksHold(job.Start), "%s calls its judge although a check fails", b.ID)
		if b.judged.Commit != "" {
			require(b.judged.Tree != job.Start.Tree || b.judgedRevisions != o.revisions, "%s asks its judge twice about the same work", b.ID)
			require(!b.done || b.noted > 0 || b.judgeRefuses() || b.Gate.Covers != nil, "%s asks its judge again, though it covers nothing", b.ID)
		}
	}
}

func (b *book) judgeRefuses() bool {
	return slices.ContainsFunc(b.findings, func(f runtime.Finding) bool {
		blocks := f.Type == runtime.HardLimitFinding || b.Gate.Mode == compiler.Blocking && !f.Unconfirmed && (f.Severity == runtime.High || f.Severity == runtime.Critical)
		return blocks && !slices.Contains(b.waived, f)
	})
}

func (b *book) refuses() bool {
	for _, run := range b.checks {
		if !run.good && b.Gate.Mode == compiler.Blocking {
			return true
		}
	}
	return b.judgeRefuses()
}

func (b *book) checksHold(on machine.Rev) bool {
	return !slices.ContainsFunc(b.Gate.Checks, func(check compiler.Check) bool {
		run, ran := b.checks[check.Name]
		if !ran && check.Once && check.HardLimit != nil { // nothing had changed yet
			return false
		}
		return !run.good || !check.Once && run.tree != on.Tree
	})
}

func (o *oracle) requireDeliverable(rev machine.Rev) {
	lacking := o.kept.minus(o.git.tree(rev))
	require(lacking.empty(), "the delivery lacks the changes to %v", o.git.pathsOf(lacking))
	for _, b := range o.books {
		require(!b.lapsed && !b.sentBack, "%s does not stand at delivery", b.ID)
		if b.Gate == nil {
			continue
		}
		require(!b.refuses(), "%s still refuses at delivery", b.ID)
		if b.Gate.Mode == compiler.Blocking {
			require(b.checksHold(rev), "the checks of %s did not pass on the delivered tree", b.ID)
			require(b.Agent == nil || !o.git.differs(b.judged, rev, b.Gate.Covers), "%s has not judged the paths that it covers", b.ID)
		}
	}
}

func (o *oracle) ended(e machine.Event, executor string, held bool) {
	o.tick(e)
	job, result := o.jobs[e.Node], e.Result
	b := o.books[job.Address()]
	delete(o.jobs, e.Node)
	if result.CostUSD != nil {
		o.cents += int(*result.CostUSD*100 + 0.5)
	}
	switch {
	case result.Failure != nil:
		if result.Failure.Kind == machine.Limited || result.Failure.Kind == machine.Vetoed && job.Work.CallsModel() {
			o.calls--
			if result.Failure.Until.After(o.resetAt[executor]) {
				o.resetAt[executor] = result.Failure.Until
			}
		}
	case b == nil || job.Work == machine.Combine:
	case job.Work == machine.RunChecks:
		for _, check := range result.Checks {
			waived := b.checks[check.Name].tree == job.Start.Tree && slices.Contains(b.waived, checkFinding(check.Name))
			if !waived {
				b.waived = slices.DeleteFunc(b.waived, func(f runtime.Finding) bool { return f == checkFinding(check.Name) })
			}
			b.checks[check.Name] = checkRun{job.Start.Tree, check.Passed || waived}
		}
		b.settle()
	case job.Work == machine.CallJudge && job.Call.Member != "":
		if b.ballots == nil {
			b.ballots = map[string]judgedWork{}
		}
		b.ballots[job.Call.Member] = judgedWork{job.Start.Tree, o.revisions}
	case job.Work == machine.Tally && len(job.Ballots) < len(b.Agents()):
	case job.Work == machine.CallJudge || job.Work == machine.Tally:
		b.judged, b.judgedRevisions, b.findings = job.Start, o.revisions, result.Findings
		b.settle()
	case len(result.Concerns) > 0 || held:
		b.held, b.heldOn = result, job.Start
	default:
		o.accept(b, job.Start, result)
	}
}

// settle marks a gate done once nothing stands against it.
func (b *book) settle() {
	if !b.refuses() && (b.Agent == nil || b.judged.Commit != "") {
		b.done, b.sentBack = true, false
	}
}

func (o *oracle) accept(b *book, start machine.Rev, result *machine.Result) {
	var made changes
	if result.Rev != nil {
		made = o.git.tree(*result.Rev).minus(o.git.tree(start))
	}
	o.kept, b.held = o.kept.union(made), nil
	o.workTouches = o.workTouches || len(result.Touches) > 0
	answered := result.Question == ""
	if !b.done {
		b.work, b.outputs, b.done = b.work.union(made), result.Outputs, answered
		return
	}
	b.fixes = b.fixes.union(made)
	revised := answered && !maps.EqualFunc(b.outputs, result.Outputs, func(x, y json.RawMessage) bool { return bytes.Equal(plain(x), plain(y)) })
	if revised {
		b.outputs = result.Outputs
		o.revisions++
	}
	if b.Command != nil {
		b.reruns--
	}
	for _, later := range o.books {
		if b.Agent != nil && later.Command != nil && later.done && (o.waitsFor(later.ID, b.ID) || o.upheavals > 0) {
			later.reruns++
		}
		if later.Kind == compiler.ApprovalNode && later.done && o.waitsFor(later.ID, b.ID) && (revised || !made.empty()) {
			later.lapsed = true
		}
	}
}

func plain(value json.RawMessage) []byte {
	var text string
	require(json.Unmarshal(value, &text) == nil, "%s is not a string", value)
	return []byte(text)
}
