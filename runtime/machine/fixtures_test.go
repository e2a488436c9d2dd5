package machine_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/conductor/conductor/compiler"
	"github.com/conductor/conductor/lang"
	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/machine"
)

const policyFile = "conductor.hcl"

var dawn = time.Date(2030, 1, 1, 6, 0, 0, 0, time.UTC)

// plans compiles each policy once, however often a run is replayed.
type plans map[string]*compiler.Plan

func (p plans) compile(sources *lang.Sources) (*compiler.Plan, error) {
	text := sources.Files[policyFile]
	if p[text] == nil {
		policy, loaded := lang.Layers{}.Load(sources.Roots, sources)
		plan, diags := compiler.Compile(policy, loaded, compiler.Catalog{
			Executors: []compiler.ExecutorSchema{{Kind: "fake"}, {Kind: "other"}}, DefaultExecutor: "fake",
		})
		if diags.HasErrors() {
			return nil, errors.Join(diags.Errs()...)
		}
		p[text] = plan
	}
	return p[text], nil
}

// pin pins the policy's lowest tier.
func (p plans) pin(policy string, base machine.Rev) (*machine.Pin, error) {
	sources := &lang.Sources{Roots: []string{policyFile}, Files: map[string]string{policyFile: policy}}
	plan, err := p.compile(sources)
	if err != nil {
		return nil, err
	}
	tier := plan.Tiers[0]
	return &machine.Pin{
		Task: "Add a login page", Classification: machine.Classification{Tier: tier.Name, By: machine.ByTierFlag},
		Base: base, Budget: machine.BudgetOf(tier), Outline: tier.Outline(), Sources: sources,
	}, nil
}

func runStarted(pin *machine.Pin) machine.Event {
	return machine.Event{Type: machine.RunStarted, Time: dawn, Run: &machine.Identity{ID: "run"}, Place: &machine.Place{}, Pin: pin}
}

func workEnded(job machine.Job, result *machine.Result, now time.Time) machine.Event {
	return machine.Event{Type: machine.WorkEnded, Time: now, Node: job.Node.ID, Work: job.Work, Result: result}
}

// stored returns the event as a journal would give it back.
func stored(e machine.Event) (back machine.Event) {
	data, err := json.Marshal(e)
	if err == nil {
		err = json.Unmarshal(data, &back)
	}
	if err != nil {
		panic(err)
	}
	return back
}

// answer gives each typed artifact of the job this value.
func answer(result *machine.Result, job machine.Job, value string) {
	for _, artifact := range job.Node.Produces {
		if artifact.Typed() {
			if result.Outputs == nil {
				result.Outputs = map[string]json.RawMessage{}
			}
			result.Outputs[artifact.Name] = fmt.Appendf(nil, "%q", value)
		}
	}
}

// checkFinding is what a failed check reports, in the same words on every tree.
func checkFinding(name string) runtime.Finding {
	return runtime.Finding{Severity: runtime.High, Type: runtime.CheckFinding, Message: name + " failed"}
}

// snapshot prints all that a caller can see of a state.
func snapshot(s *machine.State, now time.Time) string {
	var text strings.Builder
	next, ready := s.Next(now)
	wake, wakes := s.Wake()
	fmt.Fprintln(&text, s.Status(false), s.Place, s.Tip, s.Budget, s.Spend, s.Active, s.Updated.UnixNano(), s.Events, len(s.Decisions), s.Saved)
	fmt.Fprintln(&text, next.Node, next.Work, next.Executor, ready, wake.Unix(), wakes, len(s.Pin.Sources.Files[policyFile]))
	for _, n := range append([]*machine.Node{s.Node(machine.PrepareNode), s.Node(machine.DeliverNode)}, s.Nodes...) {
		outputs, _ := json.Marshal(n.Outputs)
		fmt.Fprintln(&text, n.ID, n.Status, s.WaitOf(n), n.Work, n.Attempts, n.Spend, n.Elapsed, n.Executor, n.From, n.To, string(outputs),
			n.NoChange, n.Verdict, n.Checks, n.Findings, n.FixCycles, n.Checked, n.Judged, n.Waived, n.Decision != nil, n.Fixing(), n.Rechecking())
	}
	return text.String()
}
