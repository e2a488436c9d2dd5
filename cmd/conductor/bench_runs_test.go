//go:build unix

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/conductor/conductor/cmd/internal/project"
	"github.com/conductor/conductor/runtime/journal"
	"github.com/conductor/conductor/runtime/machine"
	"github.com/conductor/conductor/runtime/report"
	"github.com/conductor/conductor/runtime/store"
	"github.com/conductor/conductor/runtime/worker"
)

// latestRun returns the folder and the events of the user's latest run.
func (u *user) latestRun() (dir string, events []machine.Event) {
	u.Helper()
	dir = u.status().Dir
	must(u, journal.Read(strings.NewReader(readFile(u, filepath.Join(dir, store.JournalFile))), func(event machine.Event) error {
		events = append(events, event)
		return nil
	}))
	return dir, events
}

func writeJournal(tb testing.TB, dir string, events []machine.Event) {
	tb.Helper()
	must(tb, os.MkdirAll(dir, 0o700))
	file, err := os.Create(filepath.Join(dir, store.JournalFile))
	must(tb, err)
	written, err := journal.Open(file, nil)
	must(tb, err)
	must(tb, written.Write(events...))
	must(tb, file.Close())
}

// withManyRuns has copies of the example's run through std/sdlc, which pin forty policies
// in turn. Dir is the folder of the latest.
func withManyRuns(b *testing.B, program string, runs int) (u *user, dir string) {
	b.Helper()
	const policies = 40
	u = newUser(b, example(b, "wordcount", nil))
	u.expect(0, program, "apply", "--auto-approve", "--task-file", "task.md")
	dir, events := u.latestRun()
	first, policy := events[0], events[0].Pin.Sources.Files["conductor.hcl"]
	for i := 1; i < runs; i++ {
		first.Run.ID = store.NewID(first.Time.Add(-time.Duration(i) * time.Hour))
		first.Pin.Sources.Files["conductor.hcl"] = fmt.Sprintf("%s# Edition %d\n", policy, i%policies)
		writeJournal(b, filepath.Join(filepath.Dir(dir), first.Run.ID), events)
	}
	return u, dir
}

func BenchmarkManyRuns(b *testing.B) {
	const runs = 1000
	program := release(b)
	u, dir := withManyRuns(b, program, runs)
	b.Run("without-summaries", func(b *testing.B) {
		u.race(b, []string{"sh", "-c", `rm -f "$1"/*/summary.json && exec "$0" runs`, program, filepath.Dir(dir)}, nil)
	})
	for _, command := range []string{"runs", "stats"} {
		b.Run(command, func(b *testing.B) {
			stats := decode[report.Stats](b, u.expect(0, program, "stats", "--scripted", "--json").stdout)
			if stats.Total.Done != runs {
				b.Fatalf("%d runs are done, and these are damaged: %v", stats.Total.Done, stats.Damaged)
			}
			u.race(b, []string{program, command}, nil)
		})
	}
}

// longRuns maps a name to the phases of a workflow whose run has about so many records.
// A run that has fewer is approved and run again until it has them.
var longRuns = map[string]func(records int) string{
	"chain": func(records int) string {
		var steps strings.Builder
		for i := 1; i < records/2-3; i++ {
			fmt.Fprintf(&steps, "step \"s%d\" {\nagent = agent.reader\nafter = [step.s%d]\n}\n", i, i-1)
		}
		return `step "s0" { agent = agent.reader }` + "\n" + steps.String()
	},
	"items": func(records int) string { // each item takes a hundred, and waits for an approval
		var steps strings.Builder
		for i := range 49 {
			fmt.Fprintf(&steps, "step \"s%d\" { agent = agent.reader }\n", i)
		}
		return fmt.Sprintf("each \"part\" {\nitems = split(\" \", %q)\nkey = each.value\nmax_items = 1000\n%sapproval \"ship\" {}\n}\n", numbers(records/100), steps.String())
	},
	"reruns": func(int) string { return "step \"build\" { agent = agent.reader }\napproval \"ship\" {}\n" },
}

func numbers(count int) string {
	names := make([]int, count)
	for i := range names {
		names[i] = i
	}
	return strings.Trim(fmt.Sprint(names), "[]")
}

// finish takes the user's run, which has only begun, to its end without doing any job.
func (u *user) finish(records int) (id string) {
	u.Helper()
	dir, events := u.latestRun()
	first, state := events[0], machine.New(new(project.Compiler).Compile)
	events = nil
	apply := func(event machine.Event) {
		event.Time = first.Time.Add(time.Duration(len(events)) * time.Millisecond)
		must(u, state.Apply(event))
		events = append(events, event)
	}
	apply(first)
	result := &machine.Result{CostUSD: new(0.0), Program: worker.ProgramDigest(state.Plan.Executors["default"], state.Place.PolicyDir)}
	for state.Status(false) != machine.Done || len(events) < records {
		if next, ok := state.Next(state.Updated); ok {
			apply(next)
			apply(machine.Event{Type: machine.WorkEnded, Node: next.Node, Work: next.Work, Result: result})
			continue
		}
		needy := state.Needy()
		for _, node := range needy {
			apply(machine.Event{Type: machine.Approved, Node: node.ID, By: "Tester"})
		}
		if len(needy) == 0 {
			apply(machine.Event{Type: machine.Rerun, Node: "step.build", By: "Tester"})
		}
	}
	writeJournal(u, dir, events)
	return state.ID
}

// The commands that read a whole journal. Each reports its time for 100,000 records, and
// how many times the CPU of 10,000 that takes.
func BenchmarkLongRuns(b *testing.B) {
	program := release(b)
	for name, phase := range longRuns {
		b.Run(name, func(b *testing.B) {
			var users []*user
			ids := map[*user]string{}
			for _, records := range []int{10_000, 100_000} {
				u := newUser(b, staged(map[string]string{
					"agent.sh":      `echo '{}'`,
					"conductor.hcl": "workflow \"main\" {\nphase \"first\" {\napproval \"begin\" {}\n}\nphase \"work\" {\n" + phase(records) + "}\n}\n",
				}))
				u.expect(3, program, "apply", "--auto-approve", "--max-calls", "1000000", "Work")
				users, ids[u] = append(users, u), u.finish(records)
			}
			for _, command := range []string{"status", "logs", "audit", "verify", "export $OUT/run.zip", "graph"} {
				b.Run(strings.Fields(command)[0], func(b *testing.B) {
					growth(b, users[0], users[1], func(u *user) []string {
						return []string{"sh", "-c", `rm -f "$OUT"/*.zip; exec "$0" ` + command + ` --run "$1"`, program, ids[u]}
					})
				})
			}
		})
	}
}
