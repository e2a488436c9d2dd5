package journal_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/conductor/conductor/compiler"
	"github.com/conductor/conductor/lang"
	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/journal"
	"github.com/conductor/conductor/runtime/machine"
)

const policy = `
tier "only" {
  workflow = workflow.main
  budget { calls = 1000000 }
}
artifact "plan" { type = string }
agent "builder" {
  prompt   = "Build."
  produces = [artifact.plan]
  writes   = ["src/**"]
}
agent "critic" { prompt = "Judge." }
gate "review" {
  mode   = { only = "blocking" }
  judge  = agent.critic
  covers = ["src/**"]
  check "tests" { run = "test" }
}
workflow "main" {
  phase "work" {
    step "build" { agent = agent.builder }
    step "format" {
      run    = "format"
      writes = ["docs/**"]
    }
    gate "review" { fix = step.build }
    approval "ship" { message = step.build.plan }
    step "deploy" { run = "deploy" }
  }
}
`

var dawn = time.Date(2030, 1, 1, 6, 0, 0, 0, time.UTC)

// pinned compiles a policy, and returns its first event and a compiler that gives
// the same plan for any sources.
func pinned(tb testing.TB, policy string) (machine.Event, machine.Compile) {
	tb.Helper()
	sources := &lang.Sources{Roots: []string{"conductor.hcl"}, Files: map[string]string{"conductor.hcl": policy}}
	loaded, diags := lang.Layers{}.Load(sources.Roots, sources)
	plan, diags := compiler.Compile(loaded, diags, compiler.Catalog{Executors: []compiler.ExecutorSchema{{Kind: "fake"}}, DefaultExecutor: "fake"})
	if diags.HasErrors() {
		tb.Fatal(diags)
	}
	tier := plan.Tiers[0]
	pin := &machine.Pin{
		Classification: machine.Classification{Tier: tier.Name}, Base: machine.Rev{Commit: "0", Tree: "0"},
		Budget: machine.BudgetOf(tier), Outline: tier.Outline(), Sources: &lang.Sources{},
	}
	started := machine.Event{Type: machine.RunStarted, Time: dawn, Run: &machine.Identity{}, Place: &machine.Place{}, Pin: pin}
	return started, func(*lang.Sources) (*compiler.Plan, error) { return plan, nil }
}

// recording drives a run, and keeps its events.
type recording struct {
	tb     testing.TB
	state  *machine.State
	events []machine.Event
}

func (r *recording) apply(e machine.Event) {
	r.tb.Helper()
	e.Time = dawn.Add(time.Duration(len(r.events)) * time.Millisecond)
	if err := r.state.Apply(e); err != nil {
		r.tb.Fatal(err)
	}
	r.events = append(r.events, e)
}

// work performs jobs until the run is idle. A judge refuses on its first turn.
func (r *recording) work() {
	r.tb.Helper()
	for next, ok := r.state.Next(dawn); ok; next, ok = r.state.Next(dawn) {
		r.apply(next)
		job, result := r.state.Job(next), &machine.Result{}
		if id := fmt.Sprint(job.Serial); job.Node.Writes != nil || job.Work == machine.Combine {
			result.Rev = &machine.Rev{Commit: id, Tree: id}
		}
		switch {
		case job.Work == machine.CallAgent:
			result.Outputs, result.CostUSD = map[string]json.RawMessage{"plan": []byte(`"Go?"`)}, new(0.0001)
		case job.Work == machine.RunChecks:
			result.Checks, result.CoversChanged = []machine.CheckResult{{Name: "tests", Passed: true}}, true
		case job.Work == machine.CallJudge && job.Call.Turn == 1:
			result.Findings = []runtime.Finding{{Severity: runtime.High, Message: "racy"}}
		}
		r.apply(machine.Event{Type: machine.WorkEnded, Node: next.Node, Work: next.Work, Result: result})
	}
}

// FuzzReplay reads its input twice: as a journal, and as events, one to a line,
// which it seals with good hashes so that they reach the machine.
func FuzzReplay(f *testing.F) {
	started, compile := pinned(f, policy)
	for _, decisions := range [][]machine.Event{
		{{Type: machine.Approved, Node: "approval.ship"}, {Type: machine.Edited, Rev: &machine.Rev{Commit: "e", Tree: "e"}}},
		{{Type: machine.Rejected, Node: "approval.ship", Note: "no"}, {Type: machine.Rewound, Node: "step.format"}},
		{{Type: machine.Rerun, Node: "gate.review"}, {Type: machine.Adopted, Pin: started.Pin}, {Type: machine.Resumed}, {Type: machine.Cancelled}},
	} {
		run := &recording{tb: f, state: machine.New(compile)}
		for _, e := range append([]machine.Event{started}, decisions...) {
			run.apply(e)
			run.work()
		}
		var lines bytes.Buffer
		for _, e := range run.events {
			if err := json.NewEncoder(&lines).Encode(e); err != nil {
				f.Fatal(err)
			}
		}
		for _, kind := range []string{"error", "usage_limit", "needs_person"} {
			f.Add(bytes.Replace(lines.Bytes(), []byte(`"judge","result":{`), []byte(`"judge","result":{"failure":{"kind":"`+kind+`"},`), 1))
		}
		f.Add(lines.Bytes())
		f.Add(written(f, run.events[:3]...))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		checkRepair(t, data)
		var bodies []string
		for line := range bytes.Lines(data) {
			if line = bytes.TrimSpace(line); json.Unmarshal(line, new(machine.Event)) == nil {
				bodies = append(bodies, fmt.Sprintf(`{"v":1,"seq":%d,"event":%s`, len(bodies)+1, line))
			}
		}
		state := machine.New(compile)
		// Reading goes on past a refused event, so that the later ones are tried too.
		if err := journal.Read(bytes.NewReader(sealed(bodies...)), func(e machine.Event) error { return offer(state, e) }); err != nil {
			t.Fatal(err)
		}
	})
}

// checkRepair requires data to be refused untouched, or repaired for good.
func checkRepair(t *testing.T, data []byte) {
	t.Helper()
	file := diskWith(data)
	_, notes, err := open(file)
	if damage, ok := errors.AsType[*journal.DamageError](err); ok {
		refuses(t, "the input", data, damage.Line, "")
	} else {
		recovers(t, "the input", data, notes)
	}
}

// offer returns an error if an event leaves a run that neither can go on nor says why.
func offer(s *machine.State, e machine.Event) error {
	applied := s.Apply(e) == nil
	if applied && e.Type == machine.WorkStarted && s.Job(e).Node.ID != e.Node {
		return errors.New("the job is another node's")
	}
	if applied && s.Status(false) == machine.Waiting && len(s.Needy()) == 0 {
		return errors.New("the run waits, and no node needs a person")
	}
	return nil
}

func TestAJournalThatSkipsAGateIsRefusedWhateverItsHashes(t *testing.T) {
	started, compile := pinned(t, policy)
	run := &recording{tb: t, state: machine.New(compile)}
	for _, e := range []machine.Event{started, {Type: machine.Approved, Node: "approval.ship"}} {
		run.apply(e)
		run.work()
	}
	if err := journal.Read(bytes.NewReader(written(t, run.events...)), machine.New(compile).Apply); err != nil {
		t.Fatal(err)
	}
	gate := slices.IndexFunc(run.events, func(e machine.Event) bool { return e.Node == "gate.review" })
	deploy := slices.IndexFunc(run.events, func(e machine.Event) bool { return e.Node == "step.deploy" })
	err := journal.Read(bytes.NewReader(written(t, slices.Delete(run.events, gate, deploy)...)), machine.New(compile).Apply)
	if want := fmt.Sprintf("line %d: step.deploy starts before ", gate+1); err == nil || !strings.HasPrefix(err.Error(), want) {
		t.Errorf("got the error %v, want one that starts with %q", err, want)
	}
}

// BenchmarkReplay reads, verifies and applies the journal of a chain of agents.
func BenchmarkReplay(b *testing.B) {
	for _, records := range []int{10_000, 100_000} {
		b.Run(fmt.Sprint(records), func(b *testing.B) {
			var steps strings.Builder
			for i := 1; i < records/2-2; i++ {
				fmt.Fprintf(&steps, "step \"s%d\" {\nagent = agent.builder\nafter = [step.s%d]\n}\n", i, i-1)
			}
			head, _, _ := strings.Cut(policy, `agent "critic"`)
			started, compile := pinned(b, head+"workflow \"main\" {\nphase \"work\" {\nstep \"s0\" { agent = agent.builder }\n"+steps.String()+"}\n}\n")
			run := &recording{tb: b, state: machine.New(compile)}
			run.apply(started)
			run.work()
			data := written(b, run.events...)
			b.SetBytes(int64(len(data)))
			for b.Loop() {
				state := machine.New(compile)
				if err := journal.Read(bytes.NewReader(data), state.Apply); err != nil || state.Status(false) != machine.Done {
					b.Fatalf("the run is not done: %v", err)
				}
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*len(run.events)), "ns/record")
		})
	}
}
