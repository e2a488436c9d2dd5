package machine_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/machine"
)

const fanoutPolicy = `
tier "only" { workflow = workflow.main }
artifact "parts" { type = list(object({ id = string, after = list(string) })) }
agent "splitter" { produces = [artifact.parts] }
agent "writer" { writes = ["**"] }
gate "tests" {
  mode = { only = "blocking" }
  check "tests" { run = "test %d" }
}
workflow "main" {
  phase "build" {
    step "split" { agent = agent.splitter }
    each "part" {
      items      = step.split.parts
      key        = each.value.id
      depends_on = each.value.after
      result     = %q
      step "build" { agent = agent.writer }
      gate "tests" {
        fix            = step.build
        max_fix_cycles = 1
      }
    }
  }
}`

// Random graphs of items go through failures, crashes, reruns, revisions and edits.
func TestSimulationOfFanouts(t *testing.T) {
	t.Parallel()
	compiled := plans{}
	for seed := *firstSeed; seed < *firstSeed+*runs; seed++ {
		run := &fanoutRun{dice: dice{rand.New(rand.NewPCG(uint64(seed), 2))}, git: newFakeGit(), plans: compiled, passed: map[string]bool{}}
		if problem := run.try(); problem != "" {
			t.Fatalf("%v\n%s\n%s\nRepeat it with -seed %d -runs 1.", run.parts, strings.Join(run.trace, "\n"), problem, seed)
		}
	}
}

type part struct {
	ID    string   `json:"id"`
	After []string `json:"after"`
}

type fanoutRun struct {
	dice
	git      *fakeGit
	plans    plans
	separate bool
	parts    []part

	state   *machine.State
	journal []machine.Event
	running []machine.Job
	trace   []string
	// passed holds a gate's id and a tree, for each time that its checks passed.
	passed map[string]bool
	// rewound is set once work may rightly have been dropped.
	rewound bool
	// published says that items become pull requests, which can be revised and not rewound.
	published bool
	written   changes
}

func (r *fanoutRun) try() (problem string) {
	defer func() {
		if failure := recover(); failure != nil {
			problem = fmt.Sprintf("%v\n%s", failure, debug.Stack())
		}
	}()
	for i := range 1 + r.IntN(6) {
		r.parts = append(r.parts, part{ID: fmt.Sprint("p", i), After: []string{}})
		for _, earlier := range r.parts[:i] {
			if r.chance(40) {
				r.parts[i].After = append(r.parts[i].After, earlier.ID)
			}
		}
	}
	r.Shuffle(len(r.parts), func(i, j int) { r.parts[i], r.parts[j] = r.parts[j], r.parts[i] })
	r.separate = r.chance(60)
	r.published = r.separate && r.chance(40)
	r.state = machine.New(r.plans.compile)
	r.apply(runStarted(r.pin(0)))
	for meddling := r.IntN(6); r.state.Status(false) != machine.Done || meddling > 0; {
		require(len(r.trace) < maxEvents, "the run does not end")
		if meddling > 0 && (r.chance(6) || r.state.Status(false) == machine.Done) {
			meddling--
			r.crash()
			r.meddle()
		} else {
			r.advance()
		}
	}
	r.checkResults()
	r.crash()
	return ""
}

func (r *fanoutRun) pin(version int) *machine.Pin {
	pin, err := r.plans.pin(fmt.Sprintf(fanoutPolicy, version, map[bool]string{true: "separate", false: "combined"}[r.separate]), r.git.base)
	require(err == nil, "%v", err)
	pin.Budget = machine.Budget{USD: 1e6, Calls: 1e6, Seconds: 1e9}
	return pin
}

func (r *fanoutRun) apply(e machine.Event) {
	r.trace = append(r.trace, describe(e))
	err := r.state.Apply(e)
	require(err == nil, "the event is refused: %v", err)
	r.journal = append(r.journal, e)
}

func (r *fanoutRun) advance() {
	if next, ok := r.state.Next(dawn); ok && (len(r.running) == 0 || r.chance(70)) {
		r.apply(next)
		job := r.state.Job(next)
		r.running = append(r.running, job)
		r.checkStart(job)
	} else if len(r.running) > 0 {
		at := r.IntN(len(r.running))
		job := r.running[at]
		r.running = slices.Delete(r.running, at, at+1)
		r.apply(workEnded(job, r.perform(job), dawn))
	} else {
		needy := r.state.Needy()
		require(len(needy) > 0, "the run is %s, and nothing runs or waits", r.state.Status(false))
		r.edit(pick(r.dice, needy))
		r.apply(machine.Event{Type: machine.Resumed, Time: dawn, By: "pat"})
	}
}

func (r *fanoutRun) perform(job machine.Job) *machine.Result {
	result := r.git.succeed(job)
	switch {
	case job.Node.ID == "step.split" && job.Work == machine.CallAgent:
		parts, err := json.Marshal(r.parts)
		require(err == nil, "%v", err)
		result.Outputs["parts"] = parts
	case job.Work == machine.CallAgent && r.chance(90):
		result.Rev = new(r.write(job.Start, job.Item.Key))
	case job.Work == machine.Deliver && job.Item != nil && r.published:
		result.PullRequest = &runtime.PullRequest{Number: 1}
	case job.Work == machine.RunChecks && r.chance(25):
		result.Checks[0].Passed, result.Findings = false, append(result.Findings, checkFinding("tests"))
	case job.Work == machine.RunChecks:
		r.passed[job.Node.ID+job.Start.Tree] = true
	}
	return result
}

func (r *fanoutRun) write(on machine.Rev, key string) machine.Rev {
	rev := r.git.change(on, key)
	r.written = r.written.union(r.git.tree(rev))
	return rev
}

func (r *fanoutRun) edit(node *machine.Node) {
	e, line := machine.Event{Type: machine.Edited, Time: dawn, By: "pat"}, node.Line()
	if line.Item != nil {
		e.Node, e.Rev = node.ID, new(r.write(line.Tip, line.Item.Key))
	} else {
		e.Rev = new(r.write(line.Tip, ""))
	}
	r.apply(e)
}

// crash goes on from a replay, which must agree with the live state.
func (r *fanoutRun) crash() {
	describeAll := func() (text string) {
		for node := range r.state.EveryNode() {
			text += fmt.Sprintln(node.ID, node.Status, node.Attempts, node.Verdict, node.Line().Base, node.Line().Tip)
		}
		return text
	}
	live := describeAll()
	r.state, r.running = machine.New(r.plans.compile), nil
	for _, e := range r.journal {
		err := r.state.Apply(stored(e))
		require(err == nil, "the replay is refused: %v", err)
	}
	require(describeAll() == live, "the live state is\n%s\nbut its replay is\n%s", live, describeAll())
	for _, e := range r.state.Unfinished(dawn) {
		r.apply(e)
	}
}

func (r *fanoutRun) meddle() {
	var begun []*machine.Node
	for node := range r.state.EveryNode() {
		if node.Begun() && (node.Agent != nil || node.Gate != nil || node.Each != nil) {
			begun = append(begun, node)
		}
	}
	if len(begun) == 0 {
		return
	}
	switch node := pick(r.dice, begun); {
	case node.Line().Item != nil && node.Line().Editable() && r.chance(35):
		r.edit(node)
	case node.Line().Revisable() == nil && r.chance(60):
		r.apply(machine.Event{Type: machine.Revised, Time: dawn, By: "pat", Node: node.Line().NodeID(machine.DeliverNode), Note: "Again"})
	case r.state.Status(false) != machine.Done && r.chance(20):
		r.apply(machine.Event{Type: machine.Adopted, Time: dawn, By: "pat", Pin: r.pin(r.IntN(3))})
	case r.state.Node(node.Line().NodeID(machine.PrepareNode)).Status != machine.Done, r.published && node.Line().Item == nil:
	case !r.published && r.chance(30):
		r.rewound = true
		r.apply(machine.Event{Type: machine.Rewound, Time: dawn, By: "pat", Node: node.ID})
	default:
		r.apply(machine.Event{Type: machine.Rerun, Time: dawn, By: "pat", Node: node.ID})
	}
}

// needs returns the ids that an item depends on, however indirectly, and its own.
func (r *fanoutRun) needs(id string) []string {
	ids := []string{id}
	for _, blocker := range r.parts[slices.IndexFunc(r.parts, func(p part) bool { return p.ID == id })].After {
		ids = append(ids, r.needs(blocker)...)
	}
	return ids
}

func (r *fanoutRun) lineOf(id string) *machine.Line {
	return r.state.Node("each.part[" + id + "].step.build").Line()
}

func (r *fanoutRun) checkStart(job machine.Job) {
	if job.Item == nil || job.Work != machine.CallAgent {
		return
	}
	for _, id := range r.needs(job.Item.Key)[1:] {
		blocker := r.lineOf(id)
		require(blocker.Delivered(), "%s starts before %s has finished", job.Node.ID, id)
		require(r.git.tree(blocker.Tip).minus(r.git.tree(job.Start)).empty(), "%s starts without the work of %s", job.Node.ID, id)
	}
}

func (r *fanoutRun) checkResults() {
	all := r.git.tree(r.state.Tip)
	for _, p := range r.parts {
		line := r.lineOf(p.ID)
		tree := r.git.tree(line.Tip)
		require(r.passed[line.NodeID("gate.tests")+line.Tip.Tree], "%s ends on a tree that its gate never passed", p.ID)
		for _, id := range r.needs(p.ID) {
			require(r.git.tree(r.lineOf(id).Tip).minus(tree).empty(), "%s lacks the work of %s", p.ID, id)
		}
		if r.separate {
			all = all.union(tree)
			for _, id := range r.git.pathsOf(tree) {
				require(slices.Contains(r.needs(p.ID), id), "%s holds the work of %q", p.ID, id)
			}
		} else {
			require(tree.minus(all).empty(), "the run's branch lacks the work of %s", p.ID)
		}
	}
	require(r.separate || r.passed["gate.part_combined"+r.state.Tip.Tree], "the combined tree never passed")
	require(r.rewound || r.written.minus(all).empty(), "the work of %v is lost", r.git.pathsOf(r.written.minus(all)))
}
