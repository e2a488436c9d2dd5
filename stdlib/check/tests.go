package check

import (
	"context"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/stdlib/check/internal/results"
	"github.com/conductor/conductor/stdlib/detect"
	"github.com/conductor/conductor/stdlib/survey"
	"github.com/conductor/conductor/stdlib/survey/build"
)

// Tests returns the domain that runs a project's tests. They wait for the domains that
// use the build, which a test command may remove or make again.
func Tests() survey.Domain {
	return survey.Domain{Name: "tests", After: []string{"dependencies", "assets", "routes", "api", "ui"}, Check: checkTests}
}

// testedPart is a part of a project with its commands.
type testedPart struct {
	build.Part
	test, report []string
}

func checkTests(ctx context.Context, p *survey.Project) survey.Result {
	parts, err := build.Parts(ctx, p, "tests")
	if err != nil {
		return survey.Result{Status: survey.NotChecked, Reason: err.Error()}
	}
	tested := testedParts(p, parts)
	if len(tested) == 0 && !slices.ContainsFunc(p.Files, isProgram) {
		return survey.Result{Status: survey.NotApplicable, Reason: "There is no program to test."}
	} else if len(tested) == 0 {
		return survey.Result{Status: survey.NotChecked, Reason: "No test command was found.", Remedy: "Add tests, or set `test` in the repo block."}
	}
	scratch, err := build.Await(ctx, p)
	if err != nil {
		return survey.NotSetUp(err)
	}
	var found []survey.Result
	for _, part := range tested {
		found = append(found, part.check(ctx, scratch))
	}
	// One part may go without tests, but not all.
	result := survey.Join(found, "")
	if result.Status == survey.NotApplicable {
		return survey.Result{Status: survey.Fail, Findings: []runtime.Finding{{Severity: runtime.High, Message: "No test ran."}}}
	}
	return result
}

// isProgram leaves out JavaScript, since a static site may have some.
func isProgram(file string) bool {
	return file == "package.json" || slices.Contains([]string{".go", ".py", ".ts", ".rs", ".java", ".kt", ".cs", ".c", ".cpp", ".php", ".ex", ".swift"}, path.Ext(file))
}

// testedParts takes a command of the policy's to test the whole project.
func testedParts(p *survey.Project, parts []build.Part) (tested []testedPart) {
	if p.TestReport != nil || p.Test != nil && survey.Display(p.Test) != detect.Commands(p.FS).Test {
		return []testedPart{{parts[0], p.Test, p.TestReport}}
	}
	for _, part := range parts {
		covered := slices.ContainsFunc(tested, func(above testedPart) bool {
			return above.Holds(part.Dir) && (!part.Go || p.Has(path.Join(above.Dir, "go.work"))) && (!part.Python || above.Python) &&
				(!part.Node || above.Node && strings.Contains(above.test[2], "CI=true") && detect.Build(above.FS(p)).Members != "")
		})
		if test := detect.Commands(part.FS(p)).Test; test != "" && !covered && (part.Dir == "." || part.Go || part.Node || part.Python) {
			tested = append(tested, testedPart{Part: part, test: []string{"sh", "-c", test}})
		}
	}
	return tested
}

// check says that the part is not applicable if it ran no test.
func (part testedPart) check(ctx context.Context, scratch *survey.Project) survey.Result {
	if err := part.SetUp(ctx, scratch); err != nil {
		return survey.NotSetUp(err)
	}
	o, err := part.runReporting(ctx, scratch)
	switch {
	case err != nil && part.test == nil:
		return survey.Result{Status: survey.NotChecked, Reason: err.Error(), Remedy: "Mend `test_report` in the repo block."}
	case o == nil:
		return part.runPlainly(ctx, scratch)
	case len(o.Passed())+len(o.Faults)+len(o.Where(results.Outcome.Fails)) == 0 && (o.exit == 0 || ranNone(o.output)):
		return survey.Result{Status: survey.NotApplicable}
	}
	findings := o.failures()
	for i, finding := range findings {
		if findings[i].Type = ""; finding.Path != "" {
			findings[i].Path = path.Join(part.Dir, finding.Path)
		}
		if finding.Line == 0 {
			if file, line := scratch.Blame(part.Dir, finding.Message); file != "" {
				findings[i].Path, findings[i].Line = file, line
			}
		}
	}
	return survey.Result{Status: survey.Pass, Reason: fmt.Sprintf("Tests that passed%s: %d.", part.where(), len(o.Passed())), Findings: findings}
}

func (part testedPart) where() string {
	if part.Dir == "." {
		return ""
	}
	return " in " + part.Dir
}

// runReporting returns nil if the command cannot be made to give each test's result.
func (part testedPart) runReporting(ctx context.Context, scratch *survey.Project) (*outcome, error) {
	bench := partBench{part: part.Part, scratch: scratch}
	root, err := os.OpenRoot(bench.Dir())
	if err != nil {
		return nil, err
	}
	s := &suite{bench: bench, root: root, command: detect.Reporting{Argv: part.report}, reportName: "report.xml"}
	defer s.close()
	if part.report == nil {
		var known bool
		if s.command, known = detect.Adapt(root.FS(), part.test); !known {
			return nil, nil
		}
		s.reportName = ""
	}
	for _, file := range scratch.Files {
		if part.Holds(file) {
			s.paths = append(s.paths, strings.TrimPrefix(file, part.Dir+"/"))
		}
	}
	return s.run(ctx)
}

func (part testedPart) runPlainly(ctx context.Context, scratch *survey.Project) survey.Result {
	output, err := scratch.Output(ctx, part.Command(part.test...), runtime.ProjectCommand)
	command := fmt.Sprintf("`%s`%s", survey.Display(part.test), part.where())
	switch {
	case ranNone(output):
		return survey.Result{Status: survey.NotApplicable}
	case err == nil:
		return survey.Result{Status: survey.Pass, Reason: command + " passed. It does not tell conductor how many tests ran."}
	case !survey.SaidNo(err) || strings.Contains(output, "No module named pytest"):
		return survey.Result{
			Status: survey.NotChecked, Reason: fmt.Sprintf("%s did not run to its end: %v\n%s", command, err, survey.LastLines(output)),
			Remedy: "Install the test runner, as in the repo block's `setup`.",
		}
	}
	failure := runtime.Finding{Severity: runtime.High, Type: survey.CommandFailed, Message: command + " fails:\n" + survey.LastLines(output)}
	failure.Path, failure.Line = scratch.Blame(part.Dir, output)
	return survey.Result{Status: survey.Fail, Findings: []runtime.Finding{failure}}
}

// ranNone reads the summaries of common runners. One command may start several.
func ranNone(output string) bool {
	none := regexp.MustCompile(`(?im)\b(ran|running) 0 tests|^\s*0 (passing|examples|tests)\b|no tests? (ran|found|files)|^\W+tests 0$|matched no packages`)
	some := regexp.MustCompile(`(?im)\b(ran|running) [1-9]\d* test|\b[1-9]\d* (passing|passed|failing|failed|errors?|examples)\b|^(ok|not ok|FAIL)\b`)
	return none.MatchString(output) && !some.MatchString(output)
}

// partBench is as much of a Workbench as one run of a suite uses.
type partBench struct {
	runtime.Workbench
	part    build.Part
	scratch *survey.Project
}

func (b partBench) Dir() string { return filepath.Join(b.scratch.Dir, b.part.Dir) }

func (b partBench) Run(ctx context.Context, argv, env []string, stdout io.Writer) error {
	return b.scratch.Run(ctx, b.part.Command(argv...), env, stdout, nil)
}
