package detect_test

import (
	"os/exec"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/conductor/conductor/stdlib/detect"
)

func (f files) report(test []string) (detect.Reporting, bool) {
	project := fstest.MapFS{}
	for path, text := range f {
		project[path] = &fstest.MapFile{Data: []byte(text)}
	}
	return detect.Report(project, test)
}

func shell(script string) []string { return []string{"sh", "-c", script} }

func TestReport(t *testing.T) {
	const junit = ` --junitxml="$CONDUCTOR_REPORT/0.xml"`
	for _, c := range []struct {
		name    string
		project files
		test    []string
		// want is part of the script, or empty if there can be none.
		want string
	}{
		{"go", files{"go.mod": ""}, nil, "go test -json -count=1 ./..."},
		{"go with flags", nil, []string{"go", "test", "-race", "-run", "A B", "./..."}, "go test -json -count=1 -race -run 'A B' ./..."},
		{"go in a folder", nil, shell("go test -C api ./..."), "go test -C api -json -count=1 ./..."},
		{"go workspace", files{"go.work": ""}, nil, `'"{{.Dir}}/..."' | { xargs go test -json -count=1 ||`},
		{"make in a Go project", files{"go.mod": ""}, shell("make test"), "go test -json"},
		{"pytest", nil, shell("pytest -q -k 'a && b' 2>&1 # all"), "pytest -q -k 'a && b' 2>&1" + junit},
		{"pytest after its installation", nil, shell("pip install pytest && pytest"), "{ pytest" + junit},
		{"venv", files{"requirements.txt": "flask", "test_a.py": pytestFile}, nil, ". .venv/bin/activate && { PYTHONPATH=. python -B -m pytest" + junit},
		{"uv", files{"uv.lock": "", "pyproject.toml": "", "test_a.py": pytestFile}, nil, "uv run --frozen --with pytest python -B -m pytest" + junit},
		{"poetry", files{"poetry.lock": "", "pyproject.toml": "", "test_a.py": pytestFile}, nil, "poetry run python -B -m pytest" + junit},
		{"unittest", nil, shell("python -m unittest discover -s tests"), "python -m pytest tests -o python_files='test*.py'" + junit},
		{"jest by npm", files{"package.json": jestPackage}, nil, "npm test -- --json"},
		{"jest by npm with arguments", files{"package.json": jestPackage}, shell("npm test -- -i"), "npm test -- -i --json"},
		{"jest by pnpm", files{"package.json": jestPackage, "pnpm-lock.yaml": ""}, nil, "pnpm run test --json"},
		{"jest in a folder", files{"web/package.json": jestPackage}, shell("cd web && yarn test"), "yarn test --json"},
		{"vitest", nil, shell("npx vitest run"), "npx vitest run --reporter=default --reporter=junit"},
		{"script of scripts", withScripts(`"test": "npm run unit && eslint .", "unit": "jest"`), nil, "npm run unit -- --json"},
		{"node with a reporter", nil, shell("node --test --test-reporter=dot"), "=stdout --test-reporter-destination=stdout --test-reporter=dot"},
		{"script that calls itself", withScripts(`"test": "npm test"`), nil, ""},
		{"mocha", withScripts(`"test": "mocha"`), nil, ""},
		{"rust", files{"Cargo.toml": ""}, nil, "cargo test --no-fail-fast"},
		{"nothing", nil, nil, ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			reporting, ok := c.project.report(c.test)
			if ok != (c.want != "") {
				t.Fatalf("known = %v: %q", ok, reporting.Argv)
			}
			if !ok {
				return
			}
			if script := reporting.Argv[2]; !strings.Contains(script, c.want) {
				t.Errorf("got:\n%s\nwant within it: %s", script, c.want)
			}
			if output, err := exec.CommandContext(t.Context(), "sh", "-n", "-c", reporting.Argv[2]).CombinedOutput(); err != nil {
				t.Errorf("%s\nis not a script: %s", reporting.Argv[2], output)
			}
		})
	}
}

func TestReportCarriesOnAndStillFails(t *testing.T) {
	reporting, _ := files{}.report(shell(`(sh -c 'exit 3' && echo next) && if false; then pytest; fi`))
	run := exec.CommandContext(t.Context(), reporting.Argv[0], reporting.Argv[1:]...)
	run.Env = append(run.Environ(), detect.ReportVariable+"="+t.TempDir())
	output, err := run.Output()
	if string(output) != "next\n" || run.ProcessState.ExitCode() != 3 {
		t.Errorf("printed %q and ended with %v, want next and status 3", output, err)
	}
}
