package stdlib_test

import (
	"cmp"
	"flag"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/conductor/conductor/stdlib"
)

var crossValidate = flag.Bool("crossvalidate", false, "score each file of the corpus with weights fitted to the others")

// refitted is std/sdlc with other weights.
type refitted struct {
	stdlib.Policies
	weights map[string]string
}

func (r refitted) ReadFile(name string) ([]byte, error) {
	if text, ok := r.weights[strings.TrimPrefix(name, "std/sdlc/")]; ok {
		return []byte(text), nil
	}
	return r.Policies.ReadFile(name)
}

// The corpus is mostly indirect tasks and look-alikes, so its bounds are looser than those for ordinary tasks.
func TestRulesAcrossBatches(t *testing.T) {
	if !*crossValidate {
		t.Skip("it fits the weights once for each file of the corpus: pass -crossvalidate")
	}
	batches, files := corpus(t)
	byError, inGroup, low := map[int]int{}, map[string]int{}, map[string]int{}
	for at, file := range files {
		policy, others := refitted{weights: map[string]string{}}, slices.Concat(slices.Delete(slices.Clone(batches), at, at+1)...)
		for _, m := range models {
			policy.weights[m.file()] = m.fit(t, others)
		}
		plan := sdlcPlanFrom(t, policy)
		for _, task := range estimateTasks(t, plan, file) {
			byError[cmp.Compare(task.got, task.label)]++
			if inGroup[task.group]++; task.got < standardTier {
				low[task.group]++
			}
			if (task.got < standardTier) != (task.label < standardTier) {
				t.Logf("%s: %s, %s: %q: %s", filepath.Base(file), task.group, plan.Tiers[task.got].Name, task.text, task.reasons["risk"])
			}
		}
	}
	t.Logf("%d exact, %d too low, %d too high", byError[0], byError[-1], byError[1])
	t.Logf("below standard: %d of %d sensitive, %d of %d everyday", low["sensitive"], inGroup["sensitive"], low["everyday"], inGroup["everyday"])
	if 15*low["sensitive"] > inGroup["sensitive"] || 5*low["everyday"] < 4*inGroup["everyday"] {
		t.Error("want at most one sensitive task in fifteen, and at least four everyday tasks in five, below standard")
	}
}
