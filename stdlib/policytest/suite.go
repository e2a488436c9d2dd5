package policytest

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/conductor/conductor/compiler"
	"github.com/conductor/conductor/lang"
	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/machine"
	"github.com/conductor/conductor/stdlib/executor/scripted"
)

// Loader compiles the policy under test.
type Loader struct {
	// Load gives the policy as a test changes it.
	Load func(Variant) (*compiler.Plan, error)
	// Compile is for sources that a run completes with commands.
	Compile machine.Compile
}

// Report is what came of the tests.
type Report struct {
	Results  []Result
	Coverage []Branch
}

// Result is of one test, in all its tiers. It has passed if it has no failures.
type Result struct {
	Test     *Test
	Failures hcl.Diagnostics
}

// Run runs the tests in order. It fails if one of them needs the policy as it stands,
// and that does not compile.
func Run(tests []*Test, loader Loader) (Report, error) {
	var report Report
	covered := newCoverage()
	asItStands, invalid := loader.Load(Variant{})
	if invalid == nil {
		covered.add(asItStands)
	}
	for _, test := range tests {
		plan, err := asItStands, invalid
		if !test.Variant.plain() {
			plan, err = loader.Load(test.Variant)
		}
		if err != nil && test.expect.err == nil && (test.Variant.plain() || invalid != nil && err.Error() == invalid.Error()) {
			return report, err
		}
		if sharesMistake(err, invalid) {
			return report, err
		}
		failures := test.refused(err)
		if err == nil {
			counted := covered
			if test.Variant.Policy != "" { // it is of another policy
				counted = newCoverage()
			}
			counted.add(plan)
			failures = test.run(plan, asItStands, loader.Compile, counted)
		}
		lang.SortDiagnostics(failures)
		report.Results = append(report.Results, Result{test, failures})
	}
	report.Coverage = covered.branches
	return report, nil
}

// sharesMistake reports whether a test's policy has an error that is none of the test's
// making, and could pass for the one that it expects.
func sharesMistake(ofTest, asItStands error) bool {
	own, _ := errors.AsType[hcl.Diagnostics](ofTest)
	standing, _ := errors.AsType[hcl.Diagnostics](asItStands)
	mistakes := map[string]bool{}
	for _, diag := range standing {
		mistakes[diag.Error()] = diag.Summary != compiler.NoValue
	}
	return slices.ContainsFunc(own, func(diag *hcl.Diagnostic) bool { return mistakes[diag.Error()] })
}

// refused holds a test whose run cannot begin to its expectation of an error.
func (t *Test) refused(err error) hcl.Diagnostics {
	if err == nil {
		return nil
	}
	problems := []string{err.Error()}
	if diags, ok := errors.AsType[hcl.Diagnostics](err); ok {
		problems = nil
		for _, diag := range diags {
			problems = append(problems, lang.Where(*cmp.Or(diag.Subject, &t.At))+": "+diag.Summary+". "+diag.Detail)
		}
	}
	switch wanted := t.expect.err; {
	case wanted == nil:
		return hcl.Diagnostics{lang.Errorf(t.At, "The run cannot begin", "%s", listed(problems))}
	case !slices.ContainsFunc(problems, func(problem string) bool { return strings.Contains(problem, wanted.value) }):
		return hcl.Diagnostics{lang.Errorf(wanted.at, "Another error", "No error has this text. The run cannot begin:\n%s", listed(problems))}
	case t.expect.ofRun != nil:
		return hcl.Diagnostics{lang.Errorf(*t.expect.ofRun, "There is no run", "The error keeps the run from beginning, so nothing else can be expected:\n%s", listed(problems))}
	}
	return nil
}

func listed(lines []string) string {
	const mostShown = 10
	if len(lines) > mostShown {
		lines = append(lines[:mostShown:mostShown], fmt.Sprintf("and %d more", len(lines)-mostShown))
	}
	return strings.Join(lines, "\n")
}

// run plays the test once for each tier that it names.
func (t *Test) run(plan, asItStands *compiler.Plan, compile machine.Compile, covered *coverage) (failures hcl.Diagnostics) {
	used, tiers, began := map[hcl.Range]bool{}, t.tiers, false
	if len(tiers) == 0 {
		tiers = []located[string]{{}}
	}
	for _, tier := range tiers {
		p := &play{test: t, asItStands: asItStands, used: used, covered: covered, turns: map[string]int{}, history: &history{}}
		err := p.begin(plan, compile, tier.value)
		found := t.refused(err)
		if err == nil {
			p.drive()
			found, began = p.check(), true
		}
		for _, failure := range found {
			if len(tiers) > 1 {
				failure.Summary += " in tier " + tier.value
			}
			failures = append(failures, failure)
		}
	}
	if !began {
		return failures
	}
	return append(failures, t.unused(plan, used, len(failures) == 0)...)
}

// unused reports blocks that took no part, since such a test does not show what it seems
// to. After a failure, only a wrong name is news.
func (t *Test) unused(plan *compiler.Plan, used map[hcl.Range]bool, passed bool) (failures hcl.Diagnostics) {
	report := func(kind, label string, at hcl.Range) {
		if used[at] {
			return
		} else if known := labelsOf(plan); !slices.Contains(known, scripted.BareID(label)) {
			failures = append(failures, lang.Errorf(at, "Unknown name", "The policy has nothing called %q. %s", label, lang.Suggest(label, known)))
		} else if passed {
			failures = append(failures, lang.Errorf(at, "Unused "+kind, "The run never came to this %s. Remove it, or change the test so that it does.", kind))
		}
	}
	for label, turns := range t.answers {
		for _, turn := range turns {
			report("answer", label, turn.At)
		}
	}
	for _, decision := range t.decisions {
		report("decision", decision.Node, decision.At)
	}
	return failures
}

// labelsOf lists all that an answer or a decision can name.
func labelsOf(plan *compiler.Plan) []string {
	labels := []string{"*", runtime.ClassifierNode}
	for _, tier := range plan.Tiers {
		for node := range tier.AllNodes() {
			if labels = append(labels, node.ID); node.Agent != nil {
				labels = append(labels, "agent."+node.Agent.Name)
			}
			for _, member := range cmp.Or(node.Panel(), &compiler.Panel{}).Members {
				labels = append(labels, node.ID+"."+member.Name)
			}
			for _, check := range cmp.Or(node.Gate, &compiler.Gate{}).Checks {
				labels = append(labels, checkLabels(node.ID, check.Name)...)
			}
		}
	}
	slices.Sort(labels)
	return slices.Compact(labels)
}
