package check_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/gocty"

	"github.com/conductor/conductor/internal/need"
	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/process"
	"github.com/conductor/conductor/stdlib/check"
)

// files maps paths to their text. Empty text deletes the file.
type files map[string]string

type names map[string][]string

// repo is a real git repository, and the Workbench for checks of it.
type repo struct {
	t                *testing.T
	dir, base, head  string
	test, testReport []string
	env              []string
	runs             int
}

func newRepo(t *testing.T, base files) *repo {
	t.Helper()
	r := &repo{t: t, dir: filepath.Join(t.TempDir(), "a project")}
	r.must(os.Mkdir(r.dir, 0o755))
	r.git("init", "--quiet")
	r.commit("Start", files{".gitignore": "node_modules\n__pycache__\n.pytest_cache\n"})
	r.base = r.commit("Add the base", base)
	return r
}

func (r *repo) must(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

func (r *repo) git(args ...string) string {
	r.t.Helper()
	output, err := r.Git(r.t.Context(), args...)
	r.must(err)
	return output
}

// commit returns the short hash of the new head.
func (r *repo) commit(subject string, changes files) string {
	r.t.Helper()
	for name, text := range changes {
		path := filepath.Join(r.dir, name)
		if text == "" {
			r.must(os.Remove(path))
			continue
		}
		r.must(os.MkdirAll(filepath.Dir(path), 0o755))
		r.must(os.WriteFile(path, []byte(text), 0o644))
	}
	r.git("add", "--all")
	r.git("-c", "user.name=Test", "-c", "user.email=test@example.com", "commit", "--quiet", "--allow-empty", "-m", subject)
	r.head = r.git("rev-parse", "--short", "HEAD")
	return r.head
}

func (r *repo) Dir() string { return r.dir }

func (r *repo) Git(ctx context.Context, args ...string) (string, error) {
	var stderr strings.Builder
	git := exec.CommandContext(ctx, "git", args...)
	git.Dir, git.Stderr = r.dir, &stderr
	git.Env = append(process.Environ(), "GIT_CONFIG_GLOBAL=/dev/null", "GIT_CONFIG_NOSYSTEM=1")
	output, err := git.Output()
	if err != nil {
		return "", fmt.Errorf("git %q: %w: %s", args, err, &stderr)
	}
	return strings.TrimSuffix(string(output), "\n"), nil
}

func (r *repo) CheckOut(_ context.Context, commit string, fromHead ...string) error {
	r.git("reset", "--quiet", "--hard", commit)
	r.git("clean", "--quiet", "-fd")
	if len(fromHead) > 0 {
		r.git(slices.Concat([]string{"checkout", "--quiet", r.head, "--"}, fromHead)...)
	}
	return nil
}

func (r *repo) Run(ctx context.Context, argv, env []string, stdout io.Writer) error {
	return r.Exec(ctx, argv, env, stdout, nil)
}

func (r *repo) Exec(ctx context.Context, argv, env []string, stdout, stderr io.Writer) error {
	r.runs++
	run := exec.CommandContext(ctx, argv[0], argv[1:]...)
	run.Dir, run.Env, run.Stdout, run.Stderr = r.dir, slices.Concat(process.Environ(), r.env, env), stdout, stderr
	return run.Run()
}

// settings holds Go values, which are converted by the kind's schema.
type settings map[string]any

func (r *repo) try(kindName string, given settings) (runtime.CheckReport, error) {
	r.t.Helper()
	report, err := r.runKind(kindName, given)
	r.must(r.CheckOut(r.t.Context(), r.head))
	return report, err
}

// runKind leaves the worktree as the check or step left it.
func (r *repo) runKind(kindName string, given settings) (runtime.CheckReport, error) {
	r.t.Helper()
	kinds := check.Kinds()
	kind := kinds[slices.IndexFunc(kinds, func(k runtime.CheckKind) bool { return k.Schema.Kind == kindName })]
	values := map[string]cty.Value{}
	for _, attr := range kind.Schema.Settings {
		value, err := gocty.ToCtyValue(given[attr.Name], attr.Type.Value)
		r.must(err)
		values[attr.Name] = value
	}
	r.runs = 0
	return kind.Run(r.t.Context(), runtime.CheckRequest{
		Settings: cty.ObjectVal(values), Base: r.base, Head: r.head, Test: r.test, TestReport: r.testReport, Bench: r,
		RunBase: r.base, ContextWindows: map[string]int{"builder": 1000},
	})
}

// expect runs a check, which must give one failing finding for each wanted text
// and no other. A finding is matched as "path:line: message".
func (r *repo) expect(kind string, given settings, wanted ...string) runtime.CheckReport {
	r.t.Helper()
	report, err := r.try(kind, given)
	r.must(err)
	var failing []string
	for _, f := range report.Findings {
		if f.Fails() {
			failing = append(failing, f.Place()+": "+f.Message)
		}
	}
	if !slices.EqualFunc(failing, wanted, strings.Contains) {
		r.t.Errorf("%s found:\n%s\nwant:\n%s", kind, strings.Join(failing, "\n--\n"), strings.Join(wanted, "\n--\n"))
	}
	return report
}

func (r *repo) expectError(kind string, given settings, wanted string) {
	r.t.Helper()
	if report, err := r.try(kind, given); err == nil || !strings.Contains(err.Error(), wanted) {
		r.t.Errorf("%s gave %+v and the error %v, want an error with %q", kind, report, err, wanted)
	}
}

func (r *repo) expectNote(report runtime.CheckReport, severity runtime.Severity, wanted string) {
	r.t.Helper()
	if !slices.ContainsFunc(report.Findings, func(f runtime.Finding) bool {
		return f.Severity == severity && strings.Contains(f.Message, wanted)
	}) {
		r.t.Errorf("no %s finding has %q: %+v", severity, wanted, report.Findings)
	}
}

// criteriaFor gives a criterion to each id.
func criteriaFor(tests names) settings {
	criteria := map[string]string{}
	for id := range tests {
		criteria[id] = "text of " + id
	}
	return settings{"criteria": criteria, "tests": tests}
}

func (r *repo) needNode() {
	r.t.Helper()
	need.Program(r.t, "npm")
	r.env = append(r.env, "npm_config_update_notifier=false")
}

func (r *repo) needNodeModules() {
	r.t.Helper()
	r.needNode()
	modules := need.Path(r.t, "CONDUCTOR_TEST_NODE_MODULES", "a node_modules folder with Jest and Vitest")
	r.must(os.Symlink(modules, filepath.Join(r.dir, "node_modules")))
}

var pythonWithPytest = sync.OnceValues(func() (string, error) {
	for _, folder := range filepath.SplitList(os.Getenv("PATH")) {
		// What is on PATH may be a version manager's script, which is slow to start.
		found, err := exec.Command(filepath.Join(folder, "python3"), "-c", "import pytest, sys; print(sys.executable)").Output()
		if err == nil {
			return strings.TrimSpace(string(found)), nil
		}
	}
	return "", errors.New("no python3 on PATH has pytest")
})

// needPytest makes python3 and pytest those of the first Python that has pytest.
func (r *repo) needPytest() {
	r.t.Helper()
	python, err := pythonWithPytest()
	need.Met(r.t, err)
	bin := r.t.TempDir()
	for name, flags := range map[string]string{"python3": "", "pytest": "-m pytest"} {
		r.must(os.WriteFile(filepath.Join(bin, name+".sh"), fmt.Appendf(nil, "#!/bin/sh\nexec '%s' %s \"$@\"\n", python, flags), 0o644))
		// A program that this process wrote may be busy while another test forks.
		r.must(exec.CommandContext(r.t.Context(), "install", filepath.Join(bin, name+".sh"), filepath.Join(bin, name)).Run())
	}
	r.env = append(r.env, "PATH="+bin+":"+os.Getenv("PATH"), "PYTEST_DISABLE_PLUGIN_AUTOLOAD=1")
}
