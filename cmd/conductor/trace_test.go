//go:build unix

package main

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/conductor/conductor/runtime/report"
)

var (
	cartRequirement = requirement("REQ-001", "cart")
	cartDesign      = designs("cart", "Requirements: REQ-001")
	cartTests       = testsFor(map[string]string{"REQ-001": "cart"})
)

func TestRequirementsAreTracedFromRunToRun(t *testing.T) {
	t.Parallel()
	s := newShop(t, "", "")
	first := cartRequirement + requirement("REQ-002", "catalogue-of-everything-that-is-for-sale") + requirement("REQ-003", "banner")
	s.apply(0, "standard",
		writes("step.research", brdPath, first),
		designs("cart", "Requirements: REQ-001\nDepends on: catalogue-of-everything-that-is-for-sale.md", "catalogue-of-everything-that-is-for-sale", "Requirements: REQ-002", "banner", "# REQ-003"),
		testsFor(map[string]string{"REQ-001": "cart", "REQ-002": "catalogue-of-everything-that-is-for-sale", "REQ-003": "banner"}),
		builds("cart"), builds("catalogue-of-everything-that-is-for-sale"), builds("banner"))
	s.expectEqual("the order of the specs", s.built(), "catalogue-of-everything-that-is-for-sale cart banner")
	s.expectStatuses("REQ-001 complete", "REQ-002 complete", "REQ-003 complete")
	status := s.status()
	cart := status.Requirements[0]
	s.expectEqual("the evidence", fmt.Sprint(cart.Spec, " ", s.filesOf(cart.Commits), " ", cart.Tests), "docs/sdlc/specs/cart.md src/cart.py [cart]")
	s.expectEqual("calls to mend", fmt.Sprint(status.Find("step.implement").Calls), "0")
	s.expectEqual("proofs", fmt.Sprint(len(status.Find("gate.final_brd_verification").Proofs)), "3")
	s.expectEqual("what the tests left", s.sh("git ls-tree --name-only "+status.Branch+" left-by-the-tests.txt"), "")
	if saved := decode[report.Status](t, readFile(t, status.Dir+"/conductor-state.json")); saved.BRDProgress != (report.Progress{Total: 3, Complete: 3}) {
		t.Errorf("the state file's progress is %+v", saved.BRDProgress)
	}
	for step, want := range map[string]string{"step.extract_requirements": "pending", "each.spec[cart].step.start": "in_progress", "each.spec[cart].step.record": "implemented"} {
		s.expectEqual("REQ-001 after "+step, s.tracker(status.Find(step).Commit)[0].Status, want)
	}

	shown := s.conductor(0, "status").stdout
	if strings.Contains(shown, "sub-task") || strings.Contains(shown, "pull request") {
		t.Errorf("a run with one branch shows:\n%s", shown)
	}
	_, table, _ := strings.Cut(shown, "Requirements: 3 of 3 complete\n")
	table, _, _ = strings.Cut(table, "\n\n")
	contains(t, table, fmt.Sprintf("REQ-001  complete     cart                  %.7s  cart\n", cart.Commits[0]), "The shop has a cart")
	for line := range strings.SplitSeq(table, "\n") {
		if utf8.RuneCountInString(line) > 80 {
			t.Errorf("too wide: %s", line)
		}
	}

	// The next run first drops a requirement, then renumbers one. It ends up adding one
	// and withdrawing another, and its builder breaks a third and takes away its test.
	s.sh("git merge -q --squash " + status.Branch + " && git commit -qm Shop")
	merged := s.sh("git rev-parse HEAD")
	second := first + "Status: withdrawn\n\n" + requirement("REQ-004", "till")
	run := s.apply(3, "standard",
		writes("step.research", brdPath, strings.Replace(second, cartRequirement, "", 1)),
		writes("step.research", brdPath, strings.Replace(second, cartRequirement, requirement("REQ-001", "door")+requirement("REQ-005", "cart"), 1)),
		writes("step.research", brdPath, second),
		designs("till", "Requirements: REQ-004"), testsFor(map[string]string{"REQ-004": "till"}),
		builds("till", "src/cart.py", "", "run-tests.sh", strings.Replace(shellTestRunner, "tests/*", "tests/[bt]* tests/cat*", 1)),
		writes("step.implement", "src/cart.py", "name = 'cart'\n", "run-tests.sh", shellTestRunner))
	contains(t, run.stderr, "REQ-001 was in the BRD before this run, and is gone", "REQ-001 was renumbered as REQ-005")
	// Each change to the test runner waits for a person.
	contains(t, s.conductor(3, "approve").stdout, `REQ-001 names "cart", but no test of that name ran`, "REQ-001  implemented")
	contains(t, s.conductor(0, "approve").stdout, "This run withdraws REQ-003", "Requirements: 3 of 3 complete (2 from earlier runs not shown)")
	s.expectEqual("the specs of the second run", s.built(), "till")
	s.expectStatuses("REQ-001 complete", "REQ-002 complete", "REQ-003 withdrawn", "REQ-004 complete")
	s.expectEqual("the commits of a squashed requirement", strings.Join(s.status().Requirements[0].Commits, " "), merged)
}

func TestAClaimIsNotEvidence(t *testing.T) {
	t.Parallel()
	s := newShop(t, "", "")
	run := s.apply(3, "standard",
		writes("step.research", brdPath, cartRequirement), cartDesign, cartTests,
		builds("cart", trackerPath, claims(`{"id": "REQ-001", "status": "complete", "tests": ["invented"], "commits": ["abc"]}`, `{"id": "REQ-009", "status": "complete"}`)),
		writes("step.implement", trackerPath, claims(`{"id": "REQ-001", "status": "complete", "tests": ["cart"], "is_placeholder": true, "notes": "No real prices"}`)),
		writes("step.implement", trackerPath, claims(`{"id": "REQ-001", "status": "withdrawn", "tests": ["imagined"], "notes": 7}`)),
		writes("step.implement", trackerPath, "<<<<<<< not JSON"))
	contains(t, run.stderr, `REQ-001 names "invented", but no test of that name ran`, "REQ-001 is marked is_placeholder", "No real prices")
	contains(t, run.stdout, "gate.final_brd_verification is blocked", `REQ-001 names "imagined"`, "Requirements: 0 of 1 complete")
	s.expectStatuses("REQ-001 implemented")
	if pentest := s.status().Find("step.pentest"); pentest.Attempts > 0 {
		t.Error("the run went on past the gate")
	}
}

func TestSpecsAreSentBack(t *testing.T) {
	t.Parallel()
	s := newShop(t, "", `model "opus" { context_window = 2000 }`)
	long := strings.Repeat("The cart holds what a visitor has chosen. ", 50)
	run := s.apply(0, "standard",
		writes("step.research", brdPath, "# Shop\n\nIt should be nice."),
		writes("step.research", brdPath, "### REQ-001: The shop has a cart\n"),
		writes("step.research", brdPath, cartRequirement+"### REQ-002: An order has a state (withdrawn or open)\n"),
		designs("cart", "Nothing in particular"),
		designs("cart", "Requirements: REQ-001\n\n"+long+long),
		designs("cart", "Requirements: REQ-001\nDepends on: cart-store.md\n\n"+long, "cart-store", "Requirements: REQ-001\n\n"+long),
		cartTests, builds("cart"), builds("cart-store"), builds("cart-store", "src/more.py", "more = 1"))
	contains(t, run.stderr, "The BRD has no requirement", "REQ-001 has no acceptance criteria", "REQ-001 has no spec", "may have 1000: half of the context window of agent.builder")
	contains(t, run.stdout, "REQ-002 is new and already withdrawn")
	contains(t, run.stdout+run.stderr, "is spent, but the budget stops it at 80.", "if all goes well, and its budget stops it at 80.")
	s.expectEqual("the order of the specs", s.built(), "cart-store cart")
	entry := s.tracker(s.status().Commit)[0]
	s.expectEqual("the evidence", fmt.Sprint(entry.Status, " ", len(entry.MoreSpecs), " ", s.filesOf(entry.Commits)), "complete 1 src/cart-store.py src/cart.py")

	s.conductor(0, "rerun", "each.spec[cart-store].step.build", "--note", "Store more")
	entry = s.tracker(s.status().Commit)[0]
	s.expectEqual("the evidence after a rerun", fmt.Sprint(entry.Status, " ", s.filesOf(entry.Commits)), "complete src/cart-store.py src/cart.py src/more.py")
}

const (
	cartStub = "name = 'cart'\n\ndef total(items):\n    raise NotImplementedError\n"
	analysis = `answer "step.analyze_codebase" { outputs = { analysis = { summary = "", files = [], conventions = [], acceptance_criteria = [], risks = [] } } }` + "\n"
)

func TestAStubBlocksTheLowestTier(t *testing.T) {
	t.Parallel()
	s := newShop(t, "", "")
	run := s.apply(3, "trivial",
		analysis, writes("step.implement", "src/cart.py", cartStub))
	contains(t, run.stdout, "gate.verify is blocked", "src/cart.py:4", "This is a placeholder: raise NotImplementedError")
}

// A person lets the stub through gate.verify, and later mends it by hand.
func TestAStubKeepsARequirementFromCompletion(t *testing.T) {
	t.Parallel()
	s := newShop(t, "", "")
	s.apply(3, "standard",
		writes("step.research", brdPath, cartRequirement+requirement("REQ-002", "till")),
		designs("cart", "Requirements: REQ-001", "till", "Requirements: REQ-002"), testsFor(map[string]string{"REQ-001": "cart", "REQ-002": "till"}),
		writes("each.spec[cart].step.build", "src/cart.py", cartStub), builds("till"), writes("step.implement"))
	contains(t, s.conductor(3, "approve", "--note", "Later").stdout, "REQ-001 is not complete while there is a placeholder at src/cart.py:4")
	s.expectStatuses("REQ-001 tested", "REQ-002 complete")

	writeFiles(t, s.status().Worktree, map[string]string{"src/cart.py": "name = 'cart'\n"})
	s.conductor(0, "resume")
	s.expectStatuses("REQ-001 complete", "REQ-002 complete")
}

// The cart's code is there before its spec is dispatched.
func TestTracingOutlastsEditsRerunsAndASquash(t *testing.T) {
	t.Parallel()
	s := newShop(t, "squash = true", "")
	s.apply(3, "major",
		writes("step.project_setup", "src/cart.py", "name = 'cart'\n"), writes("step.research", brdPath, cartRequirement),
		designs("cart", "Requirements: REQ-001", "till", "Requirements: REQ-002"), testsFor(map[string]string{"REQ-001": "cart", "REQ-002": "till"}),
		writes("each.spec[cart].step.build"), builds("till"))
	edited := "\ufeff" + strings.ReplaceAll(cartRequirement+"**REQ-2** – The shop has a till\n\n_Acceptance criteria:_\n\n1. It rings\n", "\n", "\r\n")
	writeFiles(t, s.status().Worktree, map[string]string{brdPath: edited})
	s.conductor(0, "approve")
	s.expectStatuses("REQ-001 complete", "REQ-002 complete")
	status := s.status()
	s.expectEqual("calls to research", fmt.Sprint(status.Find("step.research").Calls), "1")
	s.expectEqual("the commit shown", strings.Join(status.Requirements[1].Commits, " "), s.sh("git rev-parse "+status.Branch))
	tracker := s.tracker(status.Branch)
	s.expectEqual("the commits tracked", s.filesOf(tracker[0].Commits)+", "+s.filesOf(tracker[1].Commits), "src/cart.py, src/till.py")

	s.conductor(0, "rerun", "step.architect")
	s.expectStatuses("REQ-001 complete", "REQ-002 complete")
	s.expectEqual("the commits after a rerun", strings.Join(s.tracker(status.Branch)[1].Commits, " "), status.Commit)

	s.conductor(3, "rerun", "--rewind", "approval.brd")
	if progress := s.status().BRDProgress; progress.Complete > 0 {
		t.Errorf("after a rewind, the progress is %+v", progress)
	}
}

func TestARunThatCouldProveNothingIsNotStarted(t *testing.T) {
	t.Parallel()
	s := shop{newUser(t, map[string]string{"tests/cart": "true", "conductor.hcl": `
import "std/sdlc" {}
repo "shop" { test = "sh tests/cart" }
executor "default" {
  kind   = "scripted"
  script = "answers.txt"
}`})}
	contains(t, s.apply(1, "standard").stderr, "gate.final_brd_verification of tier standard needs the result of each test: set `test_report`")
}

func TestCodeFromBeforeALiftIsTraced(t *testing.T) {
	t.Parallel()
	s := newShop(t, "", `
override "hard_limits" { auto_lift = true }
intent {
  hard_limit "money" {
    text  = "No wrong totals"
    paths = ["src/**"]
  }
}`)
	s.apply(0, "trivial", analysis, writes("step.implement", "src/cart.py", "name = 'cart'\n"),
		writes("step.research", brdPath, cartRequirement), cartDesign, cartTests, writes("step.build"))
	s.expectStatuses("REQ-001 complete")
	status := s.status()
	s.expectEqual("the tier and the commits", status.Tier+" "+s.filesOf(status.Requirements[0].Commits), "standard src/cart.py")
}

func TestARequirementAddedByHandIsBuiltBeforeDelivery(t *testing.T) {
	t.Parallel()
	s := newShop(t, "", `
override "workflow" "full" {
  phase "completeness" {
    approval "ship" { message = "Ship it?" }
  }
}`)
	s.apply(3, "standard", writes("step.research", brdPath, cartRequirement), cartDesign, cartTests, builds("cart"),
		designs("till", "Requirements: REQ-002"),
		writes("step.implement", "src/till.py", "name = 'till'", "tests/till", "grep -q till src/till.py", trackerPath, claims(`{"id": "REQ-002", "tests": ["till"]}`)))
	writeFiles(t, s.status().Worktree, map[string]string{brdPath: cartRequirement + requirement("REQ-002", "till")})
	contains(t, s.conductor(3, "resume").stderr, "REQ-002 has no spec", "REQ-002 has no test")
	s.conductor(0, "approve")
	s.expectStatuses("REQ-001 complete", "REQ-002 complete")
}

// Most worktrees are set up before the builder runs. Its first manifest cannot be installed.
func TestADependencyThatTheBuilderAddsIsInstalled(t *testing.T) {
	t.Parallel()
	s := newShop(t, `setup = "mkdir -p installed && ! grep -q broken requirements.txt && cp requirements.txt installed/"`, "")
	writeFiles(t, s.dir, map[string]string{"requirements.txt": ""})
	run := s.apply(0, "standard", writes("step.research", brdPath, cartRequirement), cartDesign, cartTests,
		builds("cart", "requirements.txt", "broken", "tests/prices", "grep -q prices installed/requirements.txt"),
		writes("step.implement", "requirements.txt", "prices"))
	contains(t, run.stderr, "gate.verify failed")
	s.expectStatuses("REQ-001 complete")
	s.expectEqual("calls to mend", fmt.Sprint(s.status().Find("step.implement").Calls), "1")
}
