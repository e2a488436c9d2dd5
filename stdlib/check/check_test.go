package check_test

import (
	"strings"
	"testing"

	"github.com/conductor/conductor/runtime"
)

const goMod = "module example.com/calc\n\ngo 1.24\n"

// goTests puts its text on the third line of a test file.
func goTests(text string) string { return "package calc\nimport \"testing\"\n" + text + "\n" }

func TestWhatNeedsNoRun(t *testing.T) {
	t.Parallel()
	r := newRepo(t, files{"README": "no tests"})
	r.commit("Refactoring is not the word", nil)
	wanted := map[string]string{"AC1": "one", "AC2": "two"}
	r.expect("all_assigned", settings{"wanted": wanted, "given": []string{"AC2", "AC1", "AC1"}})
	r.expect("all_assigned", settings{"wanted": wanted, "given": []string{"AC1", "AC22"}}, "AC2 is not assigned: two", `no such id. Did you mean "AC2"?`)
	r.expect("structural_commits", nil)
	r.expect("criteria_tested", criteriaFor(names{}), "There are no criteria")
	r.expect("fails_on_base", settings{"tests": names{}}, "No test is named")
	tests := names{"AC1": {"TestA"}}
	r.expectNote(r.expect("fails_on_base", settings{"tests": tests, "except": []string{"AC1"}}), runtime.Medium, "Every criterion is excepted")

	r.expectError("criteria_tested", criteriaFor(tests), "set `test_report`")
	r.expectError("structural_commits", settings{"pattern": "^REFACTORING"}, "set `test_report`")
	r.expectError("structural_commits", settings{"pattern": "("}, "pattern:")
	r.expectError("fails_on_base", settings{"tests": tests, "test_files": []string{"{"}}, "test_files:")
}

func TestWhatIsNotAPassOnTheHead(t *testing.T) {
	r := golang.start(t)
	r.commit("Add tests", files{
		"a/a_test.go": goTests(`func TestAdd(t *testing.T) {}
func TestSkipped(t *testing.T) { t.Skip() }
func TestHollow(t *testing.T) { t.Run("a", func(t *testing.T) { t.Skip() }) }
func TestRed(t *testing.T) { t.Run("a", func(t *testing.T) { panic("out of cheese") }) }`),
		"b/b_test.go": goTests(`func TestB(t *testing.T) { missing() }`),
	})
	given := criteriaFor(names{"AC1": {"TestAdd"}, "AC2": {"TestSkipped", "TestHollow"}, "AC3": {"a.TestAdd", "TestRed"}, "AC10": {"a.TestAdd"}})
	given["tests"].(names)["AC9"] = nil
	report := r.expect("criteria_tested", given,
		"b/b_test.go:3: example.com/calc/b fails outside any test",
		"panic: out of cheese",
		"fits more than one test: example.com/calc.TestAdd, example.com/calc/a.TestAdd",
		"a/a_test.go:4: AC2 names example.com/calc/a.TestSkipped, which was skipped",
		"TestHollow, which was skipped",
		"TestRed, which does not pass",
		`"AC9", which is not a criterion`)
	if len(report.Proofs) != 1 || report.Proofs[0].ID != "AC10" {
		t.Errorf("proofs = %+v, want only AC10", report.Proofs)
	}
}

func TestOneGoTestCannotFailForAnother(t *testing.T) {
	r := golang.start(t)
	r.commit("Add Sign", files{
		"calc.go":     golang.codeWith("a + b", golang.rightAbs)["calc.go"] + "func Sign(int) int { return 1 }\n",
		"add_test.go": "", "sum_test.go": golang.oldTests,
		"new_test.go": goTests(`import "strconv"
func TestSign(t *testing.T) { t.Run("one", func(t *testing.T) { if strconv.Itoa(Sign(1)) != "1" { t.Fail() } }) }
func TestPanics(t *testing.T) { _ = make([]int, Abs(-1)) }
func TestAfterPanic(t *testing.T) { if Abs(-1) != 1 { t.Fail() } }
func TestVacuous(t *testing.T) {}`),
	})
	report := r.expect("fails_on_base", settings{"tests": names{
		"AC1": {"TestSign/one"}, "AC2": {"TestPanics"}, "AC3": {"TestAfterPanic", "TestAdd"}, "AC4": {"TestVacuous"},
	}}, "new_test.go:7: AC4: example.com/calc.TestVacuous passes on the base")
	r.expectNote(report, runtime.Low, "TestAdd passes on the base")
}

func TestAbsenceFromTheBaseIsNoProof(t *testing.T) {
	r := golang.start(t)
	r.commit("Make abs right", files{
		"calc.go": golang.codeWith("a + b", golang.rightAbs)["calc.go"], "left_test.go": golang.newTests,
		"laid_test.go": goTests(`func TestSome(t *testing.T) { if Abs(-1) == 1 { t.Run("times", func(*testing.T) {}) } }
func TestShy(t *testing.T) { if Abs(-1) != 1 { t.Skip() } }`),
	})
	r.expect("fails_on_base", settings{
		"tests": names{"AC1": {"TestAbs"}, "AC2": {"TestSome/times"}, "AC3": {"TestShy"}}, "test_files": []string{"laid_test.go"},
	}, "`test_files` does not match", "did not run on the base", "is skipped on the base")
}

func TestStructuralCommitsAndTheirTests(t *testing.T) {
	r := golang.start(t)
	const zero = "\nfunc TestZero(t *testing.T) { if Add(0, 0) != 0 { t.Fail() } }\n"
	renamed := strings.ReplaceAll(golang.oldTests, "TestAdd", "TestAdds")
	r.base = r.commit("Test zero, and what is yet to be written", files{
		"add_test.go": golang.oldTests + zero, "red_test.go": goTests("func TestSign(t *testing.T) { Sign() }"),
	})
	r.commit("refactor: move and rename a test", files{"add_test.go": "", "sum_test.go": renamed + zero})
	drops := r.commit("refactor: drop a test", files{"sum_test.go": golang.oldTests})
	cheats := r.commit("structural: multiply", files{
		"calc.go": golang.codeWith("a * b", "n")["calc.go"], "sum_test.go": strings.ReplaceAll(golang.oldTests, "5", "6"),
	})
	r.expect("structural_commits", nil,
		drops+" (refactor: drop a test) drops example.com/calc.TestZero",
		cheats+" (structural: multiply) changes the tests to suit its code: example.com/calc.TestAdd")
}

func TestOnlyATrueRevertExcusesAStructuralCommit(t *testing.T) {
	r := node.start(t)
	bad := r.commit("refactor: multiply", node.codeWith("a * b", "n"))
	r.commit("Undo\n\nThis reverts commit "+r.git("rev-parse", "HEAD")+".", files{"notes.txt": "not really"})
	r.expect("structural_commits", nil, bad+" (refactor: multiply) breaks "+node.addID)
	r.git("revert", "--no-commit", bad)
	r.commit("Revert\n\nThis reverts commit "+bad+".", nil)
	r.expect("structural_commits", nil)
}

func TestStructuralCommitsInARowShareRuns(t *testing.T) {
	r := node.start(t)
	r.commit("refactor: one", node.codeWith("b + a", "n"))
	r.commit("refactor: two", files{node.oldFile: strings.Replace(node.oldTests, "it(", "it.skip(", 1)})
	r.commit("refactor: three", nil)
	report := r.expect("structural_commits", nil, "(refactor: two) skips "+node.addID)
	r.expectNote(report, runtime.Medium, "No test passes before")
	if r.runs != 3 {
		t.Errorf("the tests ran %d times, want 3", r.runs)
	}
}
