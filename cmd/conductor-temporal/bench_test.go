//go:build unix

package main

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
)

// busy is an agent or command that notes, in one file for all, when it begins and ends.
func busy(work string) string {
	return "echo 1 >>$OUT/spans; " + work + "; echo -1 >>$OUT/spans; echo {}"
}

func (f *fleet) mostAtOnce(tb testing.TB) (most int) {
	tb.Helper()
	text, err := os.ReadFile(f.root + "/out/spans")
	must(tb, err)
	now := 0
	for line := range strings.FieldsSeq(string(text)) {
		change, err := strconv.Atoi(line)
		must(tb, err)
		now += change
		most = max(most, now)
	}
	return most
}

func TestSlotsBoundAWorkerAcrossItsQueues(t *testing.T) {
	takeTurn(t)
	f := ownFleet(t, shared.get(t).server)
	f.worker(t, "one", "--slots", "2")
	// Each waits until two have begun, so fewer slots would hang.
	meet := busy("until [ $(grep -c ^1 $OUT/spans) -ge 2 ] || [ ! -d $OUT ]; do sleep 0.1; done; sleep 0.5")
	var body strings.Builder
	for i := range 3 {
		fmt.Fprintf(&body, "step \"call%d\" { agent = agent.reader }\nstep \"command%[1]d\" { run = %q }\n", i, meet)
	}
	f.author(t, steps(body.String()), meet).applies(0, "--parallelism", "6")
	equal(t, "the most steps at once", f.mostAtOnce(t), 2)
}

func BenchmarkHundredRuns(b *testing.B) {
	for b.Loop() {
		sleepers{runs: 100, workers: 4, slots: 25, seconds: 180}.measure(b)
	}
}

// BenchmarkMoreWorkers has few runs, since all its machines share this one's cores.
func BenchmarkMoreWorkers(b *testing.B) {
	for _, workers := range []int{1, 2, 4} {
		b.Run(fmt.Sprint("workers=", workers), func(b *testing.B) {
			for b.Loop() {
				sleepers{runs: 16, workers: workers, slots: 4, seconds: 120}.measure(b)
			}
		})
	}
}

// sleepers is a load of runs that each have one agent, which sleeps.
type sleepers struct{ runs, workers, slots, seconds int }

// measure reports the time from the first `apply` until the last run is done.
func (load sleepers) measure(b *testing.B) {
	b.Helper()
	f := ownFleet(b, ownServer(b))
	for i := range load.workers {
		f.worker(b, fmt.Sprint("worker", i), "--slots", strconv.Itoa(load.slots))
	}
	p, began := f.author(b, steps(`step "sleep" { agent = agent.reader }`), busy(fmt.Sprint("sleep ", load.seconds))), time.Now()
	ids := make([]string, load.runs)
	var starting errgroup.Group
	starting.SetLimit(4)
	for i := range ids {
		starting.Go(func() error {
			id, err := p.command("conductor", p.applyArgs([]string{"--detach"})...).Output()
			ids[i] = strings.TrimSpace(string(id))
			return err
		})
	}
	must(b, starting.Wait())
	b.ReportMetric(time.Since(began).Seconds(), "s-to-start")
	for _, id := range ids {
		must(b, p.client.GetWorkflow(b.Context(), "conductor/"+id, "").Get(b.Context(), nil))
	}
	b.ReportMetric(time.Since(began).Seconds(), "s-in-all")
	b.ReportMetric(float64(f.mostAtOnce(b)), "agents-at-once")
	equal(b, "the runs that are done", strings.Count(p.shell("conductor runs"), " done "), load.runs)
}
