package machine_test

import (
	"cmp"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/conductor/conductor/compiler"
	"github.com/conductor/conductor/runtime/machine"
)

var (
	runs      = flag.Int("runs", 200, "how many runs the simulation makes")
	firstSeed = flag.Int("seed", 0, "the seed of the simulation's first run")
)

// maxEvents is far more than any run that ends needs.
const maxEvents = 20_000

// weather is how much goes wrong in a run.
type weather int

const (
	// fair runs have no failure and no finding.
	fair weather = iota
	// rough runs have both, but nothing is interrupted and people only approve.
	rough
	// worst is rough with every retry spent and most gates failing.
	worst
	// stormy runs also have crashes, tight budgets and people who meddle.
	stormy
)

func TestSimulation(t *testing.T) {
	t.Parallel()
	seen := map[string]int{}
	for seed := *firstSeed; seed < *firstSeed+*runs; seed++ {
		sim := newSimulation(seed, seen)
		if problem := sim.try(); problem != "" {
			t.Fatalf("%s\n%s\n%s\nRepeat it with -seed %d -runs 1.", sim.first.hcl(), strings.Join(sim.trace, "\n"), problem, seed)
		}
	}
	for _, what := range slices.Sorted(maps.Keys(seen)) {
		t.Logf("%8d %s", seen[what], what)
	}
	for _, what := range []string{"crash", "fix", "recheck", "refused", "rewound", "adopted", "wait budget", "wait gate_blocked", "wait ruling", "wait lift", "lift", "end done", "end waiting"} {
		if *runs >= 200 && seen[what] == 0 {
			t.Errorf("no run had a case of %q", what)
		}
	}
}

// simulation is one run of a random policy, driven as a real driver would.
type simulation struct {
	dice
	weather weather
	git     *fakeGit
	plans   plans
	// first is the policy that the run starts with, and byText holds every version of it.
	first  *sketch
	byText map[string]*sketch
	now    time.Time
	slots  int
	// meddling counts the crashes and unasked decisions still to come.
	meddling int

	state   *machine.State
	oracle  *oracle
	log     *auditLog
	meter   *metered
	journal []machine.Event
	running []machine.Job

	trace []string
	seen  map[string]int
}

func newSimulation(seed int, seen map[string]int) *simulation {
	d := dice{rand.New(rand.NewPCG(uint64(seed), 1))}
	sim := &simulation{
		dice: d, weather: []weather{fair, rough, worst, stormy}[min(seed%8, 3)], git: newFakeGit(), plans: plans{}, byText: map[string]*sketch{},
		first: newSketch(d), now: dawn, slots: 1 + d.IntN(4), seen: seen,
	}
	if sim.weather == stormy {
		sim.meddling = d.IntN(14)
	}
	return sim
}

func (sim *simulation) try() (problem string) {
	defer func() {
		switch failure := recover().(type) {
		case nil:
		case broken:
			problem = string(failure)
		default:
			problem = fmt.Sprintf("%v\n%s", failure, debug.Stack())
		}
	}()
	sim.reset()
	sim.apply(runStarted(sim.pin(sim.first)))
	for sim.advance() {
		require(len(sim.trace) < maxEvents, "the run does not end")
	}
	sim.seen["end "+string(sim.state.Status(false))]++
	sim.checkCalls()
	sim.crash(len(sim.journal))
	return ""
}

func (sim *simulation) reset() {
	sim.log, sim.meter = &auditLog{told: map[string]string{}}, &metered{}
	sim.state, sim.oracle, sim.journal, sim.running = machine.New(sim.plans.compile), newOracle(sim.git), nil, nil
}

func (sim *simulation) pin(policy *sketch) *machine.Pin {
	text := policy.hcl()
	pin, err := sim.plans.pin(text, sim.git.base)
	require(err == nil, "%s\nThis policy does not compile: %v", text, err)
	sim.byText[text] = policy
	pin.Budget = machine.Budget{USD: 1e6, Calls: 1e6, Seconds: 1e9}
	if sim.weather == stormy && sim.chance(40) {
		pin.Budget = machine.Budget{USD: float64(1 + sim.IntN(4)), Calls: 1 + sim.IntN(12), Seconds: float64(60 + sim.IntN(2000))}
	}
	return pin
}

// advance does one thing, and reports whether the run goes on.
func (sim *simulation) advance() bool {
	sim.now = sim.now.Add(time.Duration(sim.IntN(20)) * time.Second)
	if sim.chance(5) {
		sim.tryNonsense()
	}
	if sim.meddling > 0 && sim.chance(5) {
		sim.meddling--
		sim.disturb()
		return true
	}
	if next, ok := sim.state.Next(sim.now); ok && len(sim.running) < sim.slots && (len(sim.running) == 0 || sim.chance(80)) {
		sim.apply(next)
		return true
	}
	if len(sim.running) > 0 {
		job := pick(sim.dice, sim.running)
		sim.apply(workEnded(job, sim.perform(job), sim.now))
		return true
	}
	if at, ok := sim.state.Wake(); ok {
		require(at.After(sim.now), "a job could start at %v, but none does", at)
		sim.now = at
		return true
	}
	return sim.attend()
}

// disturb crashes the run, or interrupts it so that a person can meddle.
func (sim *simulation) disturb() {
	if sim.chance(35) {
		sim.seen["crash"]++
		sim.crash(max(1, len(sim.journal)-sim.IntN(4)))
		for _, e := range sim.state.Unfinished(sim.now) {
			sim.apply(e)
		}
		require(len(sim.running) == 0, "a job outlives the crash")
		return
	}
	for len(sim.running) > 0 {
		sim.apply(workEnded(sim.running[0], failure(machine.Interrupted), sim.now))
	}
	sim.meddle()
}

// crash goes on from a replay of the first events.
func (sim *simulation) crash(keep int) {
	live, journal, trace, seen := snapshot(sim.state, sim.now), sim.journal, sim.trace, sim.seen
	sim.reset()
	sim.seen = map[string]int{}
	for _, e := range journal[:keep] {
		sim.apply(stored(e))
	}
	sim.trace, sim.seen = trace, seen
	sim.trace = append(sim.trace, fmt.Sprintf("crash, losing %d events", len(journal)-keep))
	if replayed := snapshot(sim.state, sim.now); keep == len(journal) {
		require(replayed == live, "the live state is\n%s\nbut its replay is\n%s", live, replayed)
	}
}

// apply gives an event to the machine, which must take it, and to the oracle.
func (sim *simulation) apply(e machine.Event) {
	s, saw, policy := sim.state, shown{tip: sim.state.Tip}, sim.policy()
	if node := s.Node(e.Node); node != nil && node.Wait != nil {
		saw.wait, saw.findings = *node.Wait, slices.Clone(node.Findings)
	}
	sim.trace = append(sim.trace, describe(e))
	err := s.Apply(e)
	require(err == nil, "the event is refused: %v", err)
	sim.checkAudit(e)
	sim.checkFigures(e)
	sim.journal = append(sim.journal, e)
	sim.seen[string(e.Type)]++
	switch e.Type {
	case machine.RunStarted:
		sim.trace[len(sim.trace)-1] += fmt.Sprint(" ", e.Pin.Outline.Nodes)
		sim.oracle.follow(s.Tier, e.Pin.Budget)
		sim.oracle.mayLift = s.Plan.Lift.To != nil
	case machine.WorkStarted:
		job := s.Job(e)
		sim.running = append(sim.running, job)
		sim.trace[len(sim.trace)-1] += fmt.Sprint(" on ", job.Start, job.Parents)
		sim.count("fix", s.Node(e.Node).Fixing())
		sim.count("recheck", s.Node(e.Node).Rechecking())
		sim.oracle.started(e, job)
	case machine.WorkEnded:
		sim.running = slices.DeleteFunc(sim.running, func(job machine.Job) bool { return job.Node.ID == e.Node })
		sim.checkTip(e)
		sim.oracle.ended(e, s.Subject.Executor, s.Subject.Wait != nil && s.Subject.Wait.Kind == machine.ForLift)
	case machine.Adopted:
		sim.trace[len(sim.trace)-1] += fmt.Sprint(" ", e.Pin.Outline.Nodes)
		sim.oracle.adopted(e, s, func(id string) bool { return policy.wordingOf(id) != sim.policy().wordingOf(id) })
	default:
		sim.oracle.decided(e, saw, s)
	}
	if s.LiftedAt == s.Events {
		sim.seen["lift"]++
		sim.oracle.lifted(s)
	}
	for _, node := range s.Nodes {
		sim.oracle.asked(node)
	}
	require(s.Spend.Calls == sim.oracle.calls && int(s.Spend.USD*100+0.5) == sim.oracle.cents, "the spend is %v", s.Spend)
	require(e.Type == machine.Rewound || sim.git.tree(saw.tip).minus(sim.git.tree(s.Tip)).empty(), "the tip loses work")
	require(s.Knows(s.Tip.Commit), "the run does not know its tip")
}

func (sim *simulation) count(what string, happened bool) {
	if happened {
		sim.seen[what]++
	}
}

func (sim *simulation) policy() *sketch {
	if sim.state.Pin == nil {
		return nil
	}
	return sim.byText[sim.state.Pin.Sources.Files[policyFile]]
}

func (sim *simulation) checkTip(e machine.Event) {
	if e.Work == machine.Deliver && e.Result.Failure == nil {
		delivered := *cmp.Or(e.Result.Rev, new(sim.oracle.jobs[e.Node].Start))
		require(sim.state.Tip == delivered, "%v was delivered, but the tip is %v", delivered, sim.state.Tip)
		require(sim.state.Status(false) == machine.Done, "the run goes on after its delivery")
	}
}

func (sim *simulation) checkCalls() {
	s := sim.state
	if sim.weather != stormy {
		require(s.Spend.Calls <= s.Tier.Calls.Most, "%d calls were made, and the most is %d", s.Spend.Calls, s.Tier.Calls.Most)
	}
	if sim.weather != fair {
		return
	}
	// Even then, a judge looks again if a later step changes a path that it covers.
	want := s.Tier.Calls.Least
	for _, b := range sim.oracle.books {
		if b.Gate != nil && b.Gate.Mode == compiler.Blocking && sim.git.differs(b.first, s.Tip, b.Gate.Covers) {
			want += len(b.Agents())
		}
	}
	require(s.Status(false) == machine.Done && s.Spend.Calls == want, "the run is %s after %d calls, and should be done after %d", s.Status(false), s.Spend.Calls, want)
}

// tryNonsense offers an event that cannot be right, which must change nothing.
func (sim *simulation) tryNonsense() {
	s := sim.state
	node := s.Node(pick(sim.dice, append(slices.Sorted(maps.Keys(sim.oracle.books)), machine.DeliverNode)))
	e := machine.Event{
		Time: sim.now, Node: node.ID, By: "pat", Note: "why not", Executor: "default", Result: &machine.Result{},
		Work: pick(sim.dice, []machine.Work{node.Work, node.Work, machine.CallAgent, machine.CallJudge, machine.Deliver, ""}),
	}
	blocked := slices.ContainsFunc(sim.oracle.ancestors[node.ID], func(id string) bool { return !sim.oracle.books[id].done })
	switch {
	case (blocked || node.Status != machine.Pending) && sim.chance(50):
		e.Type = machine.WorkStarted
	case node.Status != machine.Running && sim.chance(50):
		e.Type = machine.WorkEnded
	case node.Wait == nil:
		e.Type = pick(sim.dice, []machine.EventType{machine.Approved, machine.Rejected, machine.Answered})
	default:
		e.Type, e.Findings = machine.Approved, []int{1, 99}
	}
	before := snapshot(s, sim.now)
	require(s.Apply(e) != nil, "this is accepted: %s", describe(e))
	require(snapshot(s, sim.now) == before, "this is refused, but changes the state: %s", describe(e))
	sim.seen["refused"]++
}

func describe(e machine.Event) string {
	text := fmt.Sprint(e.Type, " ", e.Node, " ", e.Work, " ", e.Findings, e.Rev, e.Touches)
	if r := e.Result; r != nil {
		text += fmt.Sprint(" ", r.Failure, r.Rev, r.Checks, r.Findings, r.Concerns, r.Question, r.CoversChanged, r.Touches)
	}
	return text
}
