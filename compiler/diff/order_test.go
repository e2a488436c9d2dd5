package diff_test

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/conductor/conductor/compiler"
	"github.com/conductor/conductor/compiler/diff"
)

func workflow(phases string) files {
	return files{"conductor.hcl": "tier \"only\" { workflow = workflow.main }\nworkflow \"main\" {\n" + phases + "}\n"}
}

// randomFlow has the same six steps and one approval, in random phases, order and edges.
func randomFlow(random *rand.Rand) files {
	var text strings.Builder
	names := []int{0, 1, 2, 3, 4, 5, 6}
	at := random.IntN(len(names) - 1)
	if random.IntN(3) == 0 {
		names[at], names[at+1] = names[at+1], names[at]
	}
	text.WriteString("phase \"first\" {\n")
	for i, name := range names {
		if i > 0 && random.IntN(3) == 0 {
			fmt.Fprintf(&text, "}\nphase \"p%d\" {\n", i)
		}
		if name == 3 {
			text.WriteString("approval \"s3\" {}\n")
			continue
		}
		var after []string
		for _, earlier := range names[:i] {
			if earlier != 3 && random.IntN(2) == 0 {
				after = append(after, fmt.Sprint("step.s", earlier))
			}
		}
		fmt.Fprintf(&text, "step \"s%d\" {\nrun = \"true\"\nafter = [%s]\n}\n", name, strings.Join(after, ", "))
	}
	return workflow(text.String() + "}\n")
}

// waits lists every pair of nodes that the edges order, the slow way.
func waits(plan *compiler.Plan) map[[2]string]bool {
	pairs := map[[2]string]bool{}
	var follow func(from, node *compiler.Node)
	follow = func(from, node *compiler.Node) {
		for _, parent := range node.After {
			if from.Kind != compiler.JoinNode && parent.Kind != compiler.JoinNode {
				pairs[[2]string{from.ID, parent.ID}] = true
			}
			follow(from, parent)
		}
	}
	for _, node := range plan.Tiers[0].Nodes {
		follow(node, node)
	}
	return pairs
}

func TestOrderIsWeakerExactlyWhenAWaitIsLost(t *testing.T) {
	t.Parallel()
	random, outcomes := rand.New(rand.NewPCG(*seed, 0)), map[bool]int{}
	var plans []*compiler.Plan
	for range 100 {
		plans = append(plans, randomFlow(random).plan(t))
	}
	for _, was := range plans {
		for _, now := range plans {
			before, after, lost := waits(was), waits(now), false
			for pair := range before {
				lost = lost || !after[pair]
			}
			changes := slices.DeleteFunc(diff.Plans(was, now), func(change diff.Change) bool { return change.Direction != diff.Weaker })
			if outcomes[lost]++; lost != (len(changes) > 0) || slices.ContainsFunc(changes, func(change diff.Change) bool {
				pair := [2]string{change.Subject, change.Before}
				return !before[pair] || after[pair]
			}) {
				t.Fatalf("%v\nfrom %s\nto %s", changes, was.Sources.Files, now.Sources.Files)
			}
		}
	}
	if min(outcomes[true], outcomes[false]) < 1000 {
		t.Errorf("too few of one outcome: %v", outcomes)
	}
}

// wide is a phase of steps side by side, then a chain. The variant joins the phases and widens every step.
func wide(steps int, variant bool) files {
	var text strings.Builder
	text.WriteString("phase \"first\" {\n")
	for i := range steps {
		after, writes := "", fmt.Sprintf("d%d/*", i)
		if i > steps/2 {
			after = fmt.Sprint("step.s", i-1)
		} else if i == steps/2 && !variant {
			text.WriteString("}\nphase \"second\" {\n")
		}
		if variant {
			writes += "*"
		}
		fmt.Fprintf(&text, "step \"s%d\" {\nrun = \"true\"\nwrites = %q\nafter = [%s]\n}\n", i, writes, after)
	}
	return workflow(text.String() + "}\n")
}

func TestMemoryGrowsLinearly(t *testing.T) {
	allocated := func(steps int) float64 {
		was, now := wide(steps, false).plan(t), wide(steps, true).plan(t)
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		changes := diff.Plans(was, now)
		runtime.ReadMemStats(&after)
		if marked := slices.DeleteFunc(changes, func(change diff.Change) bool { return change.Direction != diff.Weaker || change.Aspect != "writes" }); len(marked) != steps {
			t.Errorf("%d of %d wider scopes are marked", len(marked), steps)
		}
		return float64(after.TotalAlloc - before.TotalAlloc)
	}
	if small, large := allocated(200), allocated(2_000); large > 15*small {
		t.Errorf("ten times the steps take %.0f times the memory", large/small)
	}
}

func BenchmarkPlans(b *testing.B) {
	for _, steps := range []int{1_000, 10_000} {
		was, now := wide(steps, false).plan(b), wide(steps, true).plan(b)
		b.Run(fmt.Sprint(steps), func(b *testing.B) {
			for b.Loop() {
				diff.Plans(was, now)
			}
		})
	}
}
