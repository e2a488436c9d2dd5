package stdlib_test

import (
	"cmp"
	"slices"
	"testing"
)

// The tasks are model-labelled, and none was used to write the rules.
func TestRulesOnHeldOutTasks(t *testing.T) {
	plan := sdlcPlan(t)
	tasks := estimateTasks(t, plan, "testdata/heldout_tasks.tsv")
	standard := slices.Index(plan.TierNames(), "standard")
	byError, inGroup, belowStandard := map[int]int{}, map[string]int{}, map[string]int{}
	for _, task := range tasks {
		byError[cmp.Compare(task.got, task.label)]++
		if inGroup[task.group]++; task.got >= standard {
			continue
		}
		if belowStandard[task.group]++; task.group == "sensitive" {
			t.Errorf("a sensitive task is %s: %q", plan.Tiers[task.got].Name, task.text)
		}
	}
	t.Logf("%d tasks: %d exact, %d too low, %d too high", len(tasks), byError[0], byError[-1], byError[1])
	t.Logf("below standard: %d of %d sensitive, %d of %d everyday", belowStandard["sensitive"], inGroup["sensitive"], belowStandard["everyday"], inGroup["everyday"])
	if len(tasks) < 100 || inGroup["sensitive"] == 0 || inGroup["everyday"] == 0 {
		t.Errorf("too few tasks to judge by: %v", inGroup)
	}
	if 10*belowStandard["everyday"] < 9*inGroup["everyday"] {
		t.Error("fewer than nine in ten everyday tasks are minor or below")
	}
}
