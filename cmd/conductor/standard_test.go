//go:build unix

package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/conductor/conductor/compiler"
	"github.com/conductor/conductor/runtime/machine"
)

type planDocument struct {
	Classification machine.Classification
	Tiers          []compiler.Outline
}

func TestStandardGateMatrix(t *testing.T) {
	t.Parallel()
	plan := decode[planDocument](t, newUser(t, nil).conductor(0, "plan", "--json").stdout)
	for gate, want := range map[string]string{
		"post_ciso":              "skip advisory advisory blocking",
		"post_brd_extraction":    "skip advisory advisory blocking",
		"post_architect":         "skip advisory advisory blocking",
		"post_qa":                "skip skip advisory blocking",
		"post_implementation":    "skip advisory advisory blocking",
		"pre_release":            "skip skip blocking blocking",
		"post_pentest":           "skip skip blocking blocking",
		"completeness":           "skip advisory blocking blocking",
		"brd_extraction":         "skip skip blocking blocking",
		"spec_coverage":          "skip skip blocking blocking",
		"final_brd_verification": "skip skip blocking blocking",
		"hardening":              "skip blocking blocking blocking",
		"verify":                 "blocking blocking blocking blocking",
	} {
		var declared, placed []string
		for _, tier := range plan.Tiers {
			mode := "skip"
			for _, node := range tier.Nodes {
				if node.ID == "gate."+gate {
					mode = node.Mode
				}
			}
			declared, placed = append(declared, string(tier.Gates[gate])), append(placed, mode)
		}
		if strings.Join(declared, " ") != want || strings.Join(placed, " ") != want {
			t.Errorf("%s is declared %v and placed %v, want %s", gate, declared, placed, want)
		}
	}
}

func TestStandardWorkflows(t *testing.T) {
	t.Parallel()
	const full = "project_setup research ciso ⟨post_ciso⟩ extract_requirements ⟨brd_extraction⟩ ⟨post_brd_extraction⟩ %ssettle_requirements " +
		"architect+api_design+database ⟨spec_coverage⟩ link_specs ⟨post_architect⟩ qa ⟨post_qa⟩ queue_specs ⟨spec⟩ builder harden ⟨verify⟩ ⟨hardening⟩ " +
		"ciso code_reviewer+qa+performance+compliance ⟨post_implementation⟩ trace_requirements ⟨final_brd_verification⟩ " +
		"pentest_coordinator ⟨post_pentest⟩ ⟨pre_release⟩ doc_gen api_docs devops observability ⟨completeness⟩"
	want := map[string]string{
		"trivial":  "analyze_codebase builder ⟨verify⟩",
		"minor":    "analyze_codebase ⟨post_brd_extraction⟩ builder ⟨post_architect⟩ builder harden ⟨hardening⟩ ciso ⟨post_ciso⟩ ⟨post_implementation⟩ ⟨verify⟩ ⟨completeness⟩",
		"standard": fmt.Sprintf(full, ""),
		"major":    fmt.Sprintf(full, "⟨brd⟩ "),
	}
	got := map[string]string{}
	for _, tier := range decode[planDocument](t, newUser(t, nil).conductor(0, "plan", "--json").stdout).Tiers {
		for i, node := range tier.Nodes {
			switch {
			case i > 0 && cmp.Equal(node.After, tier.Nodes[i-1].After):
				got[tier.Name] += "+"
			case i > 0:
				got[tier.Name] += " "
			}
			if _, name, _ := strings.Cut(node.ID, "."); node.Agent != "" && node.Kind == compiler.StepNode {
				got[tier.Name] += node.Agent
			} else if node.Kind == compiler.StepNode {
				got[tier.Name] += name
			} else {
				got[tier.Name] += "⟨" + name + "⟩"
			}
		}
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestStandardScores(t *testing.T) {
	t.Parallel()
	u := newUser(t, nil)
	for signals, want := range map[[5]float64]string{
		{3.5, 3, 3.5, 2.5, 3}: "3.925 major",
		{1, 1, 1, 1, 1}:       "1.25 trivial",
		{1, 2, 1, 1, 1}:       "1.5 trivial",
		{2, 1, 1, 1, 1}:       "1.55 minor",
		{2, 2, 2, 1, 2}:       "2.3 minor",
		{3, 2, 2, 1, 1}:       "2.35 standard",
		{4, 2, 2, 2.5, 2}:     "3.2 standard",
		{4, 4, 4, 4, 4}:       "5 major",
	} {
		args := []string{"plan", "--json"}
		for i, name := range []string{"scope", "type", "risk", "ambiguity", "intent_sensitivity"} {
			args = append(args, "--signal", fmt.Sprintf("%s=%v", name, signals[i]))
		}
		c := decode[planDocument](t, u.conductor(0, args...).stdout).Classification
		if got := fmt.Sprint(c.Score, " ", c.Tier); got != want {
			t.Errorf("%v gives %s, want %s", signals, got, want)
		}
	}
}

func TestStandardLocks(t *testing.T) {
	t.Parallel()
	for _, gate := range []string{"pre_release", "completeness", "brd_extraction", "spec_coverage", "final_brd_verification"} {
		policy := fmt.Sprintf("import \"std/sdlc\" {}\noverride \"gate\" %q { mode = { standard = \"advisory\" } }\n", gate)
		contains(t, newUser(t, map[string]string{"conductor.hcl": policy}).conductor(1, "validate").stderr, "Loosened lock", "conductor.hcl line 2")
	}
}

// Every agent of the top tier delivers, or finds nothing to do, and a run in which
// all goes well makes exactly the least number of calls that its plan states.
func TestMajorRun(t *testing.T) {
	t.Parallel()
	u := newUser(t, map[string]string{
		"answers.txt": readFile(t, "testdata/major_answers.hcl"),
		"conductor.hcl": `
import "std/sdlc" {}
repo "app" { test = "true" }
override "variable" "scanner_tiers" { default = [] }
executor "default" {
  kind   = "scripted"
  script = "answers.txt"
}`,
	})
	contains(t, u.conductor(3, "apply", "--auto-approve", "--tier", "major", "Build a service").stdout, "approval.brd waits for your approval")
	if design := u.status().Find("step.architect"); design.Attempts != 0 {
		t.Errorf("design began before the requirements were approved: %+v", design)
	}
	contains(t, u.conductor(0, "approve").stdout, "is done", "scripted")
	status := u.status()
	contains(t, u.conductor(0, "plan", "--tier", "major").stdout, fmt.Sprintf("%d if all goes well", status.Calls-1)) // and one for the spec
	contains(t, u.sh("git ls-tree -r --name-only "+status.Branch), "docs/sdlc/BRD.md", "docs/sdlc/design/api.md", "docs/sdlc/reports/compliance/sbom.cdx.json", "greet.go")
	u.wantBesideItsTest(t, "REQ-001", "The service greets a visitor", "complete", "TestGreet")
	if reason := status.Find("step.database").NotApplicable; reason != "Nothing to do here" {
		t.Errorf("the database step's reason is %q", reason)
	}
}
