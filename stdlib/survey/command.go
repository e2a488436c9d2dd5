package survey

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path"
	"strings"

	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/process"
)

// Output runs a program, and returns the end of all that it printed.
func (p *Project) Output(ctx context.Context, argv []string, env ...string) (string, error) {
	printed := &process.Tail{Limit: 1 << 20}
	err := p.Run(ctx, argv, append(env, "NO_COLOR=1"), printed, printed)
	return Plain(printed.String()), err
}

// SaidNo reports whether a program ran to its end and failed, as opposed to being
// missing, killed or out of time.
func SaidNo(err error) bool {
	exit, ok := errors.AsType[*exec.ExitError](err)
	return ok && exit.ExitCode() > 0 && exit.ExitCode() < 126
}

// Display shows a command as it was written.
func Display(argv []string) string {
	if len(argv) == 3 && path.Base(argv[0]) == "sh" && argv[1] == "-c" {
		return argv[2]
	}
	return strings.Join(argv, " ")
}

// RunInstead checks a domain with the policy's own command, once for all who ask.
func RunInstead(ctx context.Context, p *Project, domain string) Result {
	result, _ := Shared(p, "command for "+domain, func() (Result, error) { return runInstead(ctx, p, p.Policy.Domains[domain].Run), nil })
	return result
}

func runInstead(ctx context.Context, p *Project, argv []string) Result {
	scratch, err := p.Scratch(ctx)
	if err != nil {
		return NotSetUp(err)
	}
	output, err := scratch.Output(ctx, argv, runtime.ProjectCommand)
	switch {
	case err == nil:
		return Result{Status: Pass}
	case !SaidNo(err):
		return Result{
			Status: NotChecked, Reason: fmt.Sprintf("`%s` did not run to its end: %v\n%s", Display(argv), err, LastLines(output)),
			Remedy: "Install what the command needs, or mend it in the policy.",
		}
	}
	findings := scratch.Diagnostics(".", output)
	if findings == nil {
		findings = []runtime.Finding{{Severity: runtime.High, Message: fmt.Sprintf("`%s` failed: %v\n%s", Display(argv), err, LastLines(output))}}
	}
	return Result{Status: Fail, Findings: findings}
}

// NotSetUp is the result of a domain for which Scratch failed.
func NotSetUp(err error) Result {
	return Result{Status: NotChecked, Reason: err.Error(), Remedy: "Install the project's packages, or give the repo block a `setup` that works."}
}
