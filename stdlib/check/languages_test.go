package check_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/conductor/conductor/runtime"
)

// language is a small calculator. Its base can add; the change makes abs right.
type language struct {
	name     string
	needs    func(*repo)
	manifest files
	runner   []string
	// code adds with "a + b", and its abs is wrong where it has "WRONG".
	codeFile, code, rightAbs string
	oldFile, oldTests        string
	// newTests has one test of a negative number, and one of a positive.
	newFile, newTests    string
	negative, positive   string
	addID, absID, weakID string
}

func javaScript(name, script, imports, equal string, needs func(*repo)) language {
	manifest, load := `{"type": "module", `, "import { add, abs } from './calc.js';\n"
	code := "export const add = (a, b) => a + b;\nexport const abs = (n) => WRONG;\n"
	if name == "jest" {
		manifest, load = "{", "const { add, abs } = require('./calc.js');\n"
		code = strings.ReplaceAll(code, "export const ", "exports.")
	}
	prelude := imports + load + "const equal = (a, b) => " + equal + ";\n"
	return language{
		name: name, needs: needs, runner: strings.Fields(script), manifest: files{"package.json": manifest + `"scripts": {"test": "` + script + `"}}`},
		codeFile: "calc.js", code: code, rightAbs: "Math.abs(n)",
		oldFile: "add.test.js", oldTests: prelude + "it('adds', () => { equal(add(2, 3), 5) });\n",
		newFile: "abs.test.js", newTests: prelude + `describe('abs', () => {
  it('turns a "negative" round', () => { equal(abs(-2), 2) });
  it('keeps a positive', () => { equal(abs(2), 2) });
});
`,
		negative: `abs > turns a "negative" round`, positive: "keeps a positive",
		addID: "add.test.js > adds", absID: `abs.test.js > abs > turns a "negative" round`, weakID: "abs.test.js > abs > keeps a positive",
	}
}

var (
	golang = language{
		name: "go", needs: func(*repo) {}, manifest: files{"go.mod": goMod}, runner: []string{"go", "test", "-vet=off", "./..."},
		codeFile: "calc.go", code: "package calc\nfunc Add(a, b int) int { return a + b }\nfunc Abs(n int) int { return WRONG }\n", rightAbs: "max(n, -n)",
		oldFile: "add_test.go", oldTests: goTests(`func TestAdd(t *testing.T) { if Add(2, 3) != 5 { t.Fatal("wrong sum") } }`),
		newFile: "abs_test.go", newTests: goTests(`func TestAbs(t *testing.T) {
	t.Run("of a negative", func(t *testing.T) { if Abs(-2) != 2 { t.Fail() } })
	t.Run("of a positive", func(t *testing.T) { if Abs(2) != 2 { t.Fail() } })
}`),
		negative: "TestAbs/of a negative", positive: "calc.TestAbs/of_a_positive",
		addID: "example.com/calc.TestAdd", absID: "example.com/calc.TestAbs/of_a_negative", weakID: "example.com/calc.TestAbs/of_a_positive",
	}
	python = language{
		name: "pytest", needs: (*repo).needPytest, manifest: files{"pytest.ini": "[pytest]\n"},
		codeFile: "calc.py", code: "def add(a, b): return a + b\ndef absolute(n): return WRONG\n", rightAbs: "abs(n)",
		oldFile: "tests/test_add.py", oldTests: "from calc import add\ndef test_add(): assert add(2, 3) == 5\n",
		newFile: "tests/test_abs.py", newTests: `import pytest
from calc import absolute
class TestAbs:
    @pytest.mark.parametrize("n", [-1.5])
    def test_negative(self, n): assert absolute(n) == -n
def test_positive(): assert absolute(2) == 2
`,
		negative: "tests/test_abs.py::TestAbs::test_negative", positive: "test_positive",
		addID: "tests/test_add.py::test_add", absID: "tests/test_abs.py::TestAbs::test_negative[-1.5]", weakID: "tests/test_abs.py::test_positive",
	}
	node   = javaScript("node", "node --test", "import { describe, it } from 'node:test';\nimport assert from 'node:assert';\n", "assert.equal(a, b)", (*repo).needNode)
	jest   = javaScript("jest", "jest -i", "", "expect(a).toBe(b)", (*repo).needNodeModules)
	vitest = javaScript("vitest", "vitest --pool=threads --no-isolate --no-file-parallelism", "import { describe, it, expect } from 'vitest';\n", "expect(a).toBe(b)", (*repo).needNodeModules)
)

func (l language) codeWith(sum, abs string) files {
	return files{l.codeFile: strings.NewReplacer("a + b", sum, "WRONG", abs).Replace(l.code)}
}

// start names the runner itself, which spares each run the time of npm or of go vet.
func (l language) start(t *testing.T) *repo {
	t.Helper()
	t.Parallel()
	r := newRepo(t, l.manifest)
	l.needs(r)
	r.test = l.runner
	r.commit("Add", l.codeWith("a + b", "n"))
	r.base = r.commit("Test", files{l.oldFile: l.oldTests})
	return r
}

// Each check runs once, with sound and unsound claims together, since a runner is slow to start.
func TestEachLanguage(t *testing.T) {
	t.Parallel()
	for _, l := range []language{vitest, jest, golang, python, node} {
		t.Run(l.name, func(t *testing.T) {
			r := l.start(t)
			r.test = nil // it is found from the manifest
			r.commit("Add tests that are red for now", files{l.newFile: l.newTests})
			bad := r.commit("tidy the sum", l.codeWith("b - a", "n"))
			report := r.expect("structural_commits", nil, bad+" (tidy the sum) breaks "+l.addID)
			if len(report.Findings) != 1 || report.Findings[0].Path != l.oldFile || r.runs != 2 {
				t.Errorf("%d runs found %+v, want 2 runs and one finding in %s", r.runs, report.Findings, l.oldFile)
			}

			r.commit("Make abs right", l.codeWith("b + a", l.rightAbs))
			proofs := r.expect("criteria_tested", criteriaFor(names{"AC1": {l.negative}, "AC2": {}, "AC3": {l.positive + "s"}}),
				"AC2 has no test: text of AC2", `ran. The nearest that did is "`+l.weakID).Proofs
			if len(proofs) != 1 || proofs[0].ID != "AC1" || proofs[0].Criterion != "text of AC1" || !slices.Equal(proofs[0].Tests, []string{l.absID}) {
				t.Errorf("proofs = %+v, want AC1 by %s", proofs, l.absID)
			}

			fresh := strings.NewReplacer("calc", "fresh", "add.test", "fresh.test", "test_add", "test_fresh").Replace
			tests, loadsByFile := names{"AC1": {l.negative}, "AC2": {l.positive}, "AC3": {l.positive}}, l.name != "go"
			if loadsByFile {
				r.commit("Add a module", files{fresh(l.codeFile): l.codeWith("a + b", "n")[l.codeFile], fresh(l.oldFile): fresh(l.oldTests)})
				tests["AC4"] = []string{fresh(l.addID)}
			}
			report = r.expect("fails_on_base", settings{"tests": tests, "except": []string{"AC3"}}, "AC2: "+l.weakID+" passes on the base")
			if loadsByFile {
				r.expectNote(report, runtime.Low, "AC4: "+fresh(l.addID)+" fails on the base only in that its file")
			}
		})
	}
}

func TestPythonMoveWithNewImports(t *testing.T) {
	r := python.start(t)
	r.commit("Refactor: rename the module", files{
		"calc.py": "", "sums.py": "def add(a, b): return a + b\n",
		"tests/test_add.py": "", "tests/test_sums.py": strings.ReplaceAll(python.oldTests, "calc", "sums"),
	})
	r.expectNote(r.expect("structural_commits", nil), runtime.Low, "only their new form was seen to pass: "+python.addID)
}

func TestPythonConftestThatDoesNotLoadOnTheBase(t *testing.T) {
	r := python.start(t)
	r.commit("Add a module", files{
		"fresh.py": "ONE = 1\n", "tests/conftest.py": "import fresh\n",
		"tests/test_fresh.py": "import fresh\ndef test_one(): assert fresh.ONE == 1\n",
	})
	r.expectNote(r.expect("fails_on_base", settings{"tests": names{"AC1": {"test_one"}}}), runtime.Low, "does not load")
}

func TestStaleBytecodeIsNotTrusted(t *testing.T) {
	r := python.start(t)
	r.commit("Make abs right", files{python.newFile: python.newTests, "calc.py": python.codeWith("a + b", python.rightAbs)["calc.py"]})
	// Python takes such a file without a look at its source, as it does any within the same second.
	r.must(r.Run(t.Context(), []string{"sh", "-c", "python3 -m compileall --invalidation-mode unchecked-hash calc.py"}, nil, nil))
	r.expect("fails_on_base", settings{"tests": names{"AC1": {python.negative}}})
}

func TestUnittest(t *testing.T) {
	t.Parallel()
	r := newRepo(t, files{"tests/test_a.py": "import unittest\nclass SumTest(unittest.TestCase):\n    def test_sum(self): self.assertEqual(1 + 1, 2)\n"})
	r.needPytest()
	given := criteriaFor(names{"AC1": {"test_a.SumTest.test_sum"}})
	r.expect("criteria_tested", given)

	r.must(r.Run(t.Context(), []string{"sh", "-c", "python3 -m venv --without-pip ../bare"}, nil, nil))
	r.test = []string{"../bare/bin/python", "-m", "unittest", "discover", "-s", "tests"}
	r.expectError("criteria_tested", given, "unittest suites need pytest")
}

func TestReportCommand(t *testing.T) {
	r := node.start(t)
	r.commit("Make abs right", files{node.newFile: node.newTests, "calc.js": node.codeWith("a + b", node.rightAbs)["calc.js"]})
	const junit = "node --test --test-reporter=junit --test-reporter-destination="
	for _, script := range []string{junit + `"$CONDUCTOR_REPORT"`, `mkdir "$CONDUCTOR_REPORT" && ` + junit + `"$CONDUCTOR_REPORT/a.xml"`} {
		r.testReport = []string{"sh", "-c", script}
		r.expect("fails_on_base", settings{"tests": names{"AC1": {node.negative}, "AC2": {node.positive}}}, "keeps a positive passes on the base")
	}

	given := criteriaFor(names{"AC1": {"adds"}})
	r.testReport = []string{"sh", "-c", junit + `"$CONDUCTOR_REPORT"; echo too little coverage >&2; exit 3`}
	r.expect("criteria_tested", given, "status 3, though it reports no failing test:\ntoo little coverage")
	r.testReport = []string{"true"}
	r.expect("criteria_tested", given, "No test ran", "no test of that name ran")
	r.testReport = []string{"sh", "-c", `echo '<testsuite><testcase name="adds"/>' >"$CONDUCTOR_REPORT"`}
	r.expectError("criteria_tested", given, "read the test report")
	r.testReport = []string{"./no-such-runner"}
	r.expectError("criteria_tested", given, "did not start")
}
