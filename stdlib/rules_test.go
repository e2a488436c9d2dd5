package stdlib_test

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/conductor/conductor/compiler"
	"github.com/conductor/conductor/lang"
	"github.com/conductor/conductor/stdlib"
)

func sdlcPlan(t *testing.T) *compiler.Plan {
	t.Helper()
	return sdlcPlanFrom(t, stdlib.Policies{})
}

func sdlcPlanFrom(t *testing.T, files lang.Resolver) *compiler.Plan {
	t.Helper()
	roots, err := stdlib.Policies{}.Module("std/sdlc")
	if err != nil {
		t.Fatal(err)
	}
	policy, diags := lang.Layers{}.Load(roots, files)
	plan, diags := compiler.Compile(policy, diags, stdlib.Catalog())
	if diags.HasErrors() {
		t.Fatal(diags)
	}
	return plan
}

// estimatedTask is a labelled task, with the places among the tiers of its label and of its estimate.
type estimatedTask struct {
	group, text string
	label, got  int
	reasons     map[string]string
}

func estimateTasks(t *testing.T, plan *compiler.Plan, file string) []estimatedTask {
	t.Helper()
	tasks := readTasks(t, plan, file)
	for at, task := range tasks {
		signals, reasons := plan.Estimate(task.text, nil)
		_, tier, err := plan.Classify(signals)
		if err != nil {
			t.Fatal(err)
		}
		tasks[at].got, tasks[at].reasons = slices.Index(plan.Tiers, tier), reasons
	}
	return tasks
}

// readTasks reads lines of tier, group and task, with tabs between them.
func readTasks(t *testing.T, plan *compiler.Plan, file string) (tasks []estimatedTask) {
	t.Helper()
	data, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(data)) {
		if line = strings.TrimSpace(line); line == "" || strings.HasPrefix(line, "#") {
			continue
		}
		fields := strings.SplitN(line, "\t", 3)
		if len(fields) != 3 || plan.Tier(fields[0]) == nil || !slices.Contains([]string{"sensitive", "everyday", "other"}, fields[1]) {
			t.Fatalf("%s: this is not a tier, a group and a task: %q", file, line)
		}
		task := estimatedTask{group: fields[1], text: strings.ReplaceAll(fields[2], `\n`, "\n"), label: slices.Index(plan.TierNames(), fields[0])}
		tasks = append(tasks, task)
	}
	return tasks
}

func TestRulesPutEachRegressionTaskOnItsSideOfStandard(t *testing.T) {
	plan := sdlcPlan(t)
	tasks, inexact := estimateTasks(t, plan, "testdata/classifier/corpus/regressions.tsv"), 0
	for _, task := range tasks {
		if (task.got < standardTier) != (task.label < standardTier) {
			t.Errorf("%q is %s, want %s: %v", task.text, plan.Tiers[task.got].Name, plan.Tiers[task.label].Name, task.reasons)
		}
		if task.got != task.label {
			inexact++
		}
	}
	if 20*inexact > len(tasks) {
		t.Errorf("%d of %d tasks have another tier than their label, want at most one in twenty", inexact, len(tasks))
	}
}

func TestRulesReadAllOfTheLargestTask(t *testing.T) {
	plan := sdlcPlan(t)
	const filler = "add a delete or remove the old text, "
	signals, _ := plan.Estimate(strings.Repeat(filler, 1<<20/len(filler)-1)+"\n\nAnd rotate the API key.", nil)
	if signals["risk"].String() != "4" {
		t.Errorf("got %v, want the last sentence to count", signals)
	}
}
