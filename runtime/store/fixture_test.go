package store_test

import (
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	"github.com/conductor/conductor/compiler"
	"github.com/conductor/conductor/lang"
	"github.com/conductor/conductor/runtime/machine"
	"github.com/conductor/conductor/runtime/store"
)

const policy = `
tier "only" { workflow = workflow.main }
workflow "main" {
  phase "work" {
    step "build" { run = "build" }
    approval "ship" { message = "Ship it?" }
    step "deploy" { run = "deploy" }
  }
}
`

var dawn = time.Date(2030, 1, 1, 6, 0, 0, 0, time.UTC)

// project is a store that counts how often it compiles, and so how often it replays.
type project struct {
	*testing.T
	*store.Store
	replays atomic.Int32
}

func newProject(t *testing.T) *project {
	t.Helper()
	p := &project{T: t}
	p.Store = store.New(t.TempDir(), "/work/.git", func(sources *lang.Sources) (*compiler.Plan, error) {
		p.replays.Add(1)
		return compile(sources)
	})
	return p
}

func compile(sources *lang.Sources) (*compiler.Plan, error) {
	loaded, diags := sources.Reload()
	plan, diags := compiler.Compile(loaded, diags, compiler.Catalog{Executors: []compiler.ExecutorSchema{{Kind: "fake"}}, DefaultExecutor: "fake"})
	if diags.HasErrors() {
		return nil, diags
	}
	return plan, nil
}

func (p *project) must(err error) {
	p.Helper()
	if err != nil {
		p.Fatal(err)
	}
}

// begin starts a run, which stays held.
func (p *project) begin(id, task string) *store.Run {
	p.Helper()
	sources := &lang.Sources{Roots: []string{"conductor.hcl"}, Files: map[string]string{"conductor.hcl": policy}}
	plan, err := compile(sources)
	p.must(err)
	tier := plan.Tiers[0]
	hold, err := p.Draft(p.Context(), id)
	p.must(err)
	run, err := hold.Begin(machine.Event{
		Type: machine.RunStarted, Time: dawn, Run: &machine.Identity{ID: id, Branch: "conductor/" + id}, Place: &machine.Place{},
		Pin: &machine.Pin{
			Task: task, Classification: machine.Classification{Tier: tier.Name}, Base: machine.Rev{Commit: "0", Tree: "0"},
			Budget: machine.BudgetOf(tier), Outline: tier.Outline(), Sources: sources,
		},
	})
	p.must(err)
	return run
}

// work performs jobs until the run is idle.
func (p *project) work(run *store.Run) {
	p.Helper()
	for next, ok := run.State.Next(dawn); ok; next, ok = run.State.Next(dawn) {
		p.must(run.Record(next, machine.Event{Type: machine.WorkEnded, Time: dawn, Node: next.Node, Work: next.Work, Result: &machine.Result{}}))
	}
}

func (p *project) release(run *store.Run) {
	p.Helper()
	p.must(run.Close())
	p.must(run.Release())
}

// waiting makes a run that waits for its approval, and returns its journal.
func (p *project) waiting(id, task string) []byte {
	p.Helper()
	run := p.begin(id, task)
	p.work(run)
	p.release(run)
	return p.read(p.journal(id))
}

func (p *project) resume(id string) *store.Run {
	p.Helper()
	hold, err := p.Hold(p.Context(), id, time.Minute)
	p.must(err)
	run, err := hold.Open()
	p.must(err)
	return run
}

var approval = machine.Event{Type: machine.Approved, Time: dawn, Node: "approval.ship"}

func (p *project) journal(id string) string { return filepath.Join(p.Dir(id), store.JournalFile) }

func (p *project) read(path string) []byte {
	p.Helper()
	data, err := os.ReadFile(path)
	p.must(err)
	return data
}

func (p *project) write(path string, data []byte) {
	p.Helper()
	p.must(os.WriteFile(path, data, 0o600))
}
