package guard_test

import (
	"bytes"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"encoding/pem"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/conductor/conductor/runtime/guard"
	"github.com/conductor/conductor/runtime/secret"
)

// Tokens are made at run time, so that no scanner finds one in this file.
var (
	noise    = sha256.Sum256(nil)
	password = hex.EncodeToString(noise[20:])
	token    = "ghp_" + hex.EncodeToString(noise[:18])
	rules    = guard.Rules{
		Pinned:   []string{"prompts/review.md", "agent.sh"},
		Commands: []string{"npm test && make check", `CI=1 bash -e "ci/all checks.sh"; cd web && ./smoke`, "pytest test_a.py | grep -f README.md", "node a.test.js"},
		Secrets:  secret.New([]string{"DB_PASSWORD=" + password}),
	}
)

// project is the tree that each change starts from.
var project = tree{
	"a_test.go": `package a

func TestOne(t *testing.T) {
	check(t, 1)
}

func TestTwo(t *testing.T) {
	if offline {
		t.Skip("no network")
	}
	for _, c := range []row{
		{name: "first"},
		{name: "second"},
	} {
	}
}

func check(t *testing.T, n int) {
	want(n)
}
`,
	"b_test.go":        "//go:build linux\n\npackage a\n\nfunc TestThree(t *testing.T) {}\n",
	"util_test.go":     "package a\n\nfunc helper() {}\n",
	"a.go":             "package a\n\nvar x = f() //nolint:errcheck\n",
	"a.test.js":        "describe('sums', () => {\n  it('adds', () => expect(1))\n  it('carries', () => {})\n})\n",
	"test_a.py":        "import pytest\n\n@slow\ndef test_one():\n    assert 1\n\ndef test_two():\n    def test_view(): pass\n",
	"src/lib.rs":       "fn add() {}\n#[test]\nfn adds() {}\n",
	"ATest.java":       "class ATest {\n  @Test\n  void adds() {}\n}\n",
	"a_spec.rb":        "describe A do\n  it 'adds' do\n  end\nend\n",
	"t/cli.bats":       "@test one {}\n",
	"package.json":     `{"scripts": {"test": "npm run unit", "unit": "jest", "build": "tsc"}, "dependencies": {}, "jest": {"verbose": true}}`,
	"new/package.json": `{"scripts": {"test": "echo \"Error: no test specified\" && exit 1"}}`,
	"Makefile":         "PKGS = ./...\nbuild:\n\tgo build\ncheck: build unit-tests\nunit-tests:\n\tgo test $(PKGS)\n",
	"pyproject.toml": "[project]\ndependencies = []\n[tool.pytest.ini_options]\naddopts = \"-ra\"\ntestpaths = [\n  \"tests\",\n  \"more\",\n]\n" +
		"[tool.coverage.report]\nfail_under = 90\n[tool.ruff]\nignore = []\n",
	"tox.ini":          "[testenv]\ncommands = coverage run -p -m pytest tests\n",
	"vitest.config.ts": "export default {\n  test: {\n    globals: true,\n    coverage: {\n      exclude: ['a'],\n      lines: 80,\n    },\n  },\n}\n",
	"ci/all checks.sh": "#!/bin/sh\ngo vet\n",
	"web/smoke":        "curl -f $URL\n",
	"README.md":        "Hello\n",
	".gitleaksignore":  "one\ntwo\n",
	"compose.yml":      "password: " + password + " # old\n",
	"CLAUDE.md":        "Be good.\n",
}

type edit func(tree)

func swap(path, old, now string) edit {
	return func(files tree) {
		if !strings.Contains(files[path], old) {
			panic(path + " lacks " + old)
		}
		files[path] = strings.Replace(files[path], old, now, 1)
	}
}
func add(path, text string) edit { return func(files tree) { files[path] += text } }
func remove(path string) edit    { return func(files tree) { delete(files, path) } }
func move(from, to string) edit  { return both(add(to, project[from]), remove(from)) }
func both(a, b edit) edit        { return func(files tree) { a(files); b(files) } }

// patchesOf makes each change to the project, all in one repository.
func patchesOf(tb testing.TB, changes ...edit) (patches [][]byte) {
	tb.Helper()
	trees := []tree{project}
	for _, change := range changes {
		after := maps.Clone(project)
		change(after)
		trees = append(trees, after)
	}
	git, back := repo(tb, trees...), func(commits int) string { return fmt.Sprint("main~", commits) }
	for i := range changes {
		patches = append(patches, git(slices.Concat([]string{"diff-tree", "-r", "-p"}, guard.DiffOptions, []string{back(len(changes)), back(len(changes) - 1 - i)})...))
	}
	return patches
}

const testOne = "func TestOne(t *testing.T) {\n\tcheck(t, 1)\n}\n"

func TestOrdinaryWorkRaisesNothing(t *testing.T) {
	t.Parallel()
	changes := map[string]edit{
		"assertions":          both(swap("a_test.go", "1)", "2)"), both(swap("a.test.js", "expect(1)", "expect(rows.skip(2))"), swap("test_a.py", "assert 1", "assert 2"))),
		"new tests":           both(add("c_test.go", "//go:build e2e\n\nfunc TestNew(t *testing.T) {}\n"), add("a.test.js", "it('borrows', () => {})\n")),
		"renamed tests":       both(swap("a_test.go", "TestTwo", "TestSecond"), swap("a.test.js", "'adds'", `"sums up"`)),
		"moved file":          move("a_test.go", "sub/z_test.go"),
		"moved test":          both(swap("a_test.go", testOne, ""), add("b_test.go", testOne)),
		"merged files":        both(remove("a_test.go"), add("b_test.go", project["a_test.go"])),
		"folded into a table": both(swap("a_test.go", testOne, ""), swap("a_test.go", "{name", "{name: \"one\"},\n{name")),
		"parametrized":        both(swap("test_a.py", "def test_two():", "    if True:"), swap("test_a.py", "@slow", "@pytest.mark.parametrize('n', [\n(1,),\n(2,),\n])")),
		"inner function":      swap("test_a.py", "def test_view(): ", ""),
		"deleted helpers":     remove("util_test.go"),
		"reworded skip":       swap("a_test.go", "no network", "offline"),
		"quoted skip":         swap("a_test.go", "want(n)", `want("t.Skip()") // t.Skip()`),
		"wider constraint":    swap("b_test.go", "linux", "linux || darwin"),
		"dependencies":        both(swap("package.json", "{},", `{"a": "1"},`), swap("pyproject.toml", "[]", `["pytest"]`)),
		"first test script":   swap("new/package.json", `echo \"Error: no test specified\" && exit 1`, "jest"),
		"longer test script":  both(swap("package.json", `"jest",`, `"tsc && jest --coverage",`), swap("Makefile", "go test", "go vet\n\tgo test -race")),
		"how it is built":     both(swap("package.json", "tsc", "vite"), swap("Makefile", "go build", "go build -o x")),
		"harmless settings":   both(swap("pyproject.toml", `"more",`, `"more", "new",`), both(swap("pyproject.toml", "-ra", "-q"), swap("tox.ini", "tests", "tests -v"))),
		"coverage settings":   both(swap("vitest.config.ts", "'a'", "'a', 'b'"), swap("vitest.config.ts", "80", "85")),
		"comment in a script": add("ci/all checks.sh", "# Why.\n"),
		"arguments of checks": add("README.md", "Use `# noqa` rarely.\n"),
		"line with a waiver":  both(swap("a.go", "f()", "g()"), swap(".gitleaksignore", "two\n", "")),
		"line with a secret":  swap("compose.yml", "old", "new"),
		"similar names":       both(add("docs/agents.md", "x"), add("claude/agent.sh", "x")),
	}
	var names []string
	var edits []edit
	for name, change := range changes {
		names, edits = append(names, name), append(edits, change)
	}
	for i, patch := range patchesOf(t, edits...) {
		for _, fixing := range []bool{false, true} {
			held := rules
			held.Fixing = fixing
			if got := summary(t, patch, held); got != "" {
				t.Errorf("%s, fixing %v:\n%s", names[i], fixing, got)
			}
		}
	}
}

func TestConcerns(t *testing.T) {
	t.Parallel()
	key := string(pem.EncodeToMemory(&pem.Block{Type: "EC PRIVATE KEY", Bytes: slices.Repeat(noise[:], 4)}))
	tests := []struct {
		change    edit
		want      string
		fixerOnly bool
	}{
		{change: add("prompts/review.md", "x"), want: "prompts/review.md: changes the policy"},
		{change: add("sub/x.conductor.hcl", ""), want: "sub/x.conductor.hcl: changes the policy"},
		{change: move("CLAUDE.md", "old.md"), want: "CLAUDE.md: changes the instructions"},
		{change: add("a/b/GEMINI.md", "x"), want: "a/b/GEMINI.md: changes the instructions"},
		{change: add("web/.claude/settings.json", "{}"), want: "web/.claude/settings.json: changes the settings"},
		{change: add(".mcp.json", "{}"), want: ".mcp.json: changes the settings"},

		{change: remove("test_a.py"), want: "test_a.py: deletes a test file"},
		{change: remove("t/cli.bats"), want: "t/cli.bats: deletes a test file"},
		{change: both(remove("b_test.go"), add("test_a.py", "def test_x(): pass\n")), want: "b_test.go: deletes a test file"},
		{change: move("a_test.go", "a_test.go.off"), want: "a_test.go: moves tests"},
		{change: move("a_test.go", "testdata/a_test.go"), want: "a_test.go: moves tests"},
		{change: move("a_test.go", "a_plan9_test.go"), want: "a_plan9_test.go: puts a build constraint"},
		{change: swap("a_test.go", "package", "//go:build never\n\npackage"), want: "a_test.go: puts a build constraint"},
		{change: swap("b_test.go", "linux", "linux && never"), want: "b_test.go: puts a build constraint"},
		{change: swap("a_test.go", "TestOne", "testOne"), want: `a_test.go: removes the test "TestOne"`},
		{change: swap("a_test.go", testOne, "/*\n"+testOne+"*/\n"), want: `a_test.go: removes the test "TestOne"`},
		{change: swap("a.test.js", "it('carries'", "// it('carries'"), want: `a.test.js: removes the test "carries"`},
		{change: swap("test_a.py", "def test_two", "    def test_two"), want: `test_a.py: removes the test "test_two"`},
		{change: swap("src/lib.rs", "#[test]\n", ""), want: `src/lib.rs: removes the test "adds"`},
		{change: both(swap("a_test.go", testOne, ""), add("test_a.py", "def test_x(): pass\n")), want: "a_test.go: removes the test", fixerOnly: true},
		{change: swap("a_test.go", `{name: "second"},`, ""), want: "a_test.go: removes cases", fixerOnly: true},

		{change: swap("a_test.go", "check(t, 1)", "t.SkipNow()"), want: `a_test.go: skips the test "TestOne"`},
		{change: swap("a_test.go", "want(n)", "t.Skip()"), want: `a_test.go: skips the test "check"`},
		{change: swap("a_test.go", "One(t *testing.T) {", "First(t *testing.T) { t.Skip()"), want: `a_test.go: skips the test "TestFirst"`},
		{change: both(swap("a_test.go", testOne, ""), add("b_test.go", "func TestOne(t *testing.T) { t.Skip() }\n")), want: "b_test.go: skips"},
		{change: add("a_test.go", "func TestDB(t *testing.T) {\n\tt.Skip()\n}\n"), want: "a_test.go: skips", fixerOnly: true},
		{change: swap("a.test.js", "it('adds'", "xit('adds'"), want: `a.test.js: skips the test "adds"`},
		{change: swap("a.test.js", "describe", "describe.skip"), want: `a.test.js: skips the test "sums"`},
		{change: swap("a.test.js", "it(", "it.only("), want: "a.test.js: marks a test as the only one"},
		{change: swap("test_a.py", "@slow", "@pytest.mark.xfail(\n    reason='x')\n@slow"), want: `test_a.py: skips the test "test_one"`},
		{change: swap("test_a.py", "\n\n", "\npytestmark = pytest.mark.skip\n"), want: "test_a.py: skips the file's tests"},
		{change: swap("src/lib.rs", "#[test]", "#[test]\n#[ignore]"), want: "src/lib.rs: skips"},
		{change: swap("ATest.java", "@Test", "@Disabled\n@Test"), want: "ATest.java: skips"},
		{change: swap("a_spec.rb", "  end", "    skip\n  end"), want: "a_spec.rb: skips"},

		{change: swap("package.json", "npm run unit", "true"), want: `package.json: changes the script "test"`},
		{change: swap("package.json", "npm run unit", "exit 0 && npm run unit"), want: `package.json: changes the script "test"`},
		{change: swap("package.json", `"jest",`, `"jest || true",`), want: `package.json: changes the script "unit"`},
		{change: swap("package.json", `"verbose": true`, `"testPathIgnorePatterns": ["a"]`), want: "package.json: changes testPathIgnorePatterns"},
		{change: swap("Makefile", "\tgo test", "\t-go test"), want: `Makefile: changes "unit-tests"`},
		{change: swap("Makefile", " unit-tests\n", "\n"), want: `Makefile: changes "check"`},
		{change: swap("Makefile", "./...", "./easy"), want: `Makefile: changes "$(PKGS)"`},
		{change: add("Makefile", "unit-tests:\n\ttrue\n"), want: `Makefile: changes "unit-tests"`},
		{change: add("Makefile", ".IGNORE:\n"), want: "Makefile: makes make ignore"},
		{change: swap("pyproject.toml", "-ra", "-ra -k 'not one'"), want: "pyproject.toml: changes addopts"},
		{change: swap("pyproject.toml", "  \"more\",\n", ""), want: "pyproject.toml: changes testpaths"},
		{change: swap("pyproject.toml", "90", "10"), want: "pyproject.toml: changes fail_under"},
		{change: swap("tox.ini", "tests", "tests -m fast"), want: "tox.ini: changes commands"},
		{change: swap("vitest.config.ts", "globals: true", "exclude: ['a.test.js']"), want: "vitest.config.ts: changes exclude"},
		{change: swap("vitest.config.ts", "80", "8"), want: "vitest.config.ts: changes lines"},
		{change: add("conftest.py", "collect_ignore = ['test_a.py']\n"), want: "conftest.py: changes collect_ignore", fixerOnly: true},
		{change: add("ci/all checks.sh", "exit 0\n"), want: "ci/all checks.sh: changes a script"},
		{change: remove("web/smoke"), want: "web/smoke: removes a script"},

		{change: add("a.go", "var y = run() // #nosec G204\n"), want: "a.go: adds a waiver: nosec"},
		{change: add("a.go", "var y = run() // #nosec\n"), want: "a.go: adds a waiver: nosec"},
		{change: add("a.go", "var y = open() // #nosec G304\n"), want: "a.go: adds a waiver: nosec", fixerOnly: true},
		{change: add("a_test.go", "var y = run() // #nosec\n"), want: "a_test.go: adds a waiver: nosec", fixerOnly: true},
		{change: add("b.py", "import a  # noqa\nassert a  # noqa: S101\n"), want: "b.py: adds a waiver: noqa", fixerOnly: true},
		{change: add("b.js", "// ast-grep-ignore\n"), want: "b.js: adds a waiver: ast-grep-ignore"},
		{change: add("osv-scanner.toml", "[[IgnoredVulns]]\n"), want: "osv-scanner.toml: adds to what"},
		{change: add("a.go", "var y = f() //nolint\n"), want: "a.go: adds a waiver: nolint", fixerOnly: true},
		{change: add("b.py", "eval(x)  # noqa: S307\n"), want: "b.py: adds a waiver: noqa"},
		{change: add("b.ts", "/* eslint-disable */\n"), want: "b.ts: adds a waiver: eslint-disable", fixerOnly: true},
		{change: add("b.yml", "a: b # gitleaks:allow\n"), want: "b.yml: adds a waiver: gitleaks:allow"},
		{change: add(".gitleaksignore", "three\n"), want: ".gitleaksignore: adds to what", fixerOnly: true},
		{change: add(".golangci.yml", "linters: {}\n"), want: ".golangci.yml: changes the settings", fixerOnly: true},
		{change: swap("pyproject.toml", "ignore = []", "ignore = ['S']"), want: "pyproject.toml: changes the settings", fixerOnly: true},

		{change: add("a.go", `var p = "`+password+`"`), want: "a.go: leaks"},
		{change: add("blob", "\x00\x01"+base64.StdEncoding.EncodeToString([]byte(password))), want: "blob: leaks"},
		{change: add("long", strings.Repeat(" ", 256<<10-10)+password+strings.Repeat(" ", 600<<10)), want: "long: leaks"},
		{change: add("README.md", token), want: "README.md: adds what looks like a token"},
		{change: add("id", key), want: "id: adds what looks like a token"},
	}
	var edits []edit
	for _, test := range tests {
		edits = append(edits, test.change)
	}
	for i, patch := range patchesOf(t, edits...) {
		test := tests[i]
		for _, fixing := range []bool{false, true} {
			held := rules
			held.Fixing = fixing
			got := summary(t, patch, held)
			if raised := fixing || !test.fixerOnly; raised != (got != "") || raised && !strings.HasPrefix(got, test.want) || strings.Contains(got, "\n") {
				t.Errorf("fixing %v: got %q for the case %q", fixing, got, test.want)
			}
		}
	}
}

func TestOddNamesAndContent(t *testing.T) {
	for _, dir := range []string{"with space", "a b/a b", `q"uo\te`, "tab\tand\nline", "日本語", "\xff", "x b/y"} {
		content := "diff --git a/x b/x\n@@ -1 +1 @@\n\n-- a\n++ b\n\\ c"
		before := tree{dir + "/a_test.go": project["a_test.go"], dir + "/notes": content}
		after := tree{dir + "/a_test.go ": project["a_test.go"], dir + "/notes": "++ " + password + "\n" + content + "\n", dir + "/AGENTS.md": ""}
		want := dir + "/AGENTS.md: changes the instructions of agents\n" +
			dir + "/a_test.go: moves tests to " + dir + "/a_test.go , where they do not run\n" + dir + "/notes: leaks"
		git := repo(t, before, after)
		for _, setting := range []string{"core.quotePath=true", "core.quotePath=false"} {
			patch := git(slices.Concat([]string{"-c", setting, "diff-tree", "-r", "-p"}, guard.DiffOptions, []string{"main^", "main"})...)
			if got := summary(t, patch, rules); got != want {
				t.Errorf("%s:\n got %q\nwant %q", setting, got, want)
			}
		}
	}
}

func TestSecretThatALaterCommitRemovesStillLeaks(t *testing.T) {
	git := repo(t, tree{"a": "1\n"}, tree{"a": password + "\n"}, tree{"a": "2\n"})
	patch := git(slices.Concat([]string{"log", "-p", "--format="}, guard.DiffOptions, []string{"main~2..main"})...)
	if got := summary(t, patch, rules); got != "a: leaks" {
		t.Errorf("got %q", got)
	}
}

func TestPatchThatHidesContentIsAnError(t *testing.T) {
	whole := patchesOf(t, swap("a_test.go", "1)", "2)"))[0]
	for _, patch := range [][]byte{whole[:len(whole)-3], whole[:len(whole)-1], repo(t, tree{}, tree{"a": "\x00"})("diff-tree", "-p", "main^", "main")} {
		if _, err := guard.Review(bytes.NewReader(patch), rules); err == nil {
			t.Errorf("no error for:\n%s", patch)
		}
	}
}

// FuzzReview takes content both as a patch and as the two versions of each kind of file.
func FuzzReview(f *testing.F) {
	names := slices.Sorted(maps.Keys(project))
	for i, name := range names {
		f.Add(project[name], project[name][len(project[name])/2:], uint8(i))
	}
	f.Add(string(patchesOf(f, both(move("a_test.go", "é_test.go"), remove("Makefile")))[0]), "sh -c 'cd a && ./b'", uint8(0))
	f.Fuzz(func(t *testing.T, before, after string, which uint8) {
		held := rules
		held.Fixing = which >= 128
		_, _ = guard.Review(strings.NewReader(before), guard.Rules{Commands: []string{after}}) // it need only return

		name := names[int(which)%len(names)]
		rewrite := func(before, after string) []byte {
			side := func(sign, text string) string { return sign + strings.ReplaceAll(text, "\n", "\n"+sign) + "\n" }
			return fmt.Appendf(nil, "diff --git a/%[1]s b/%[1]s\n@@ -1,%d +1,%d @@\n%s%s",
				name, strings.Count(before, "\n")+1, strings.Count(after, "\n")+1, side("-", before), side("+", after))
		}
		if got := summary(t, rewrite(before, after+password), held); !strings.Contains(before, password) && !strings.HasSuffix(got, ": leaks") {
			t.Errorf("the secret was missed: %q", got)
		}
		// Only secrets and protected paths are judged without a comparison.
		for line := range strings.Lines(summary(t, rewrite(before, before), held)) {
			if name != "CLAUDE.md" && !strings.Contains(line, "private key") {
				t.Errorf("a file that stays the same raised %q", line)
			}
		}
	})
}

func BenchmarkReview(b *testing.B) {
	long := strings.Repeat(project["a_test.go"], 500)
	patch := diff(b, tree{"a_test.go": long, "a.go": long}, tree{"a_test.go": long + "x", "a.go": long + "x"})
	b.SetBytes(int64(len(patch)))
	for b.Loop() {
		if _, err := guard.Review(bytes.NewReader(patch), rules); err != nil {
			b.Fatal(err)
		}
	}
}
