//go:build unix

package main

import (
	"fmt"
	"os"
	"slices"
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
	t.Parallel()
	f := ownFleet(t, shared.get(t).server)
	f.worker(t, "one", "--slots", "2")
	// Each waits until two have begun, so fewer slots would hang.
	meet := busy("until [ $(grep -c ^1 $OUT/spans) -ge 2 ]; do sleep 0.1; done; sleep 0.5")
	var body strings.Builder
	for i := range 3 {
		fmt.Fprintf(&body, "step \"call%d\" { agent = agent.reader }\nstep \"command%[1]d\" { run = %q }\n", i, meet)
	}
	f.author(t, steps(body.String()), meet).applies(0, "--parallelism", "6")
	equal(t, "the most steps at once", f.mostAtOnce(t), 2)
}

// BenchmarkHundredRuns starts 100 runs of one sleeping agent each, on workers of 25 slots.
func BenchmarkHundredRuns(b *testing.B) {
	const runs, slots, sleep = 100, 25, 180
	for _, workers := range []int{4, 2, 1} {
		b.Run(fmt.Sprintf("workers=%d", workers), func(b *testing.B) {
			for b.Loop() {
				f := ownFleet(b, ownServer(b))
				for i := range workers {
					f.worker(b, fmt.Sprint("worker", i), "--slots", strconv.Itoa(slots))
				}
				p, began := f.author(b, steps(`step "sleep" { agent = agent.reader }`), busy(fmt.Sprint("sleep ", sleep))), time.Now()
				ids := make([]string, runs)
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
				for _, p.run = range slices.Backward(ids) {
					must(b, p.client.GetWorkflow(b.Context(), "conductor/"+p.run, "").Get(b.Context(), nil))
				}
				b.ReportMetric(time.Since(began).Seconds(), "s-in-all")
				equal(b, "the runs that are done", strings.Count(p.shell("conductor runs"), " done "), runs)
				b.ReportMetric(float64(f.mostAtOnce(b)), "agents-at-once")
			}
		})
	}
}
