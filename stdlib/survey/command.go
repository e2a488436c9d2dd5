package survey

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/process"
)

// Output runs a program, and returns the end of all that it printed.
func (p *Project) Output(ctx context.Context, argv []string, env ...string) (string, error) {
	printed := &process.Tail{Limit: 1 << 20}
	err := p.Run(ctx, argv, append(env, "NO_COLOR=1"), printed, printed)
	return escapes().ReplaceAllString(printed.String(), ""), err
}

var escapes = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\x1b\[[0-9;]*[A-Za-z]|\r`) })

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

// LastLines returns as much of the end of a program's output as a message should hold.
func LastLines(output string) string {
	const mostLines, mostBytes = 20, 2000
	lines := strings.Split(strings.TrimSpace(output), "\n")
	end := strings.Join(lines[max(0, len(lines)-mostLines):], "\n")
	return strings.ToValidUTF8(end[max(0, len(end)-mostBytes):], "")
}

// runInstead checks a domain with the policy's own command.
func runInstead(ctx context.Context, p *Project, argv []string) Result {
	scratch, err := p.Scratch(ctx)
	if err != nil {
		return NotSetUp(err)
	}
	output, err := scratch.Output(ctx, argv)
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

// placed matches "path:line:column: text" and TypeScript's "path(line,column): text".
var placed = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)^[ \t]*(\S[^:(\n]*)(?::(\d+)(?::\d+)?|\((\d+),\d+\))(?::| -) *(\S.*)$`)
})

// Diagnostics returns a blocking finding for each line of output that names a place
// in the project, from the folder dir, and is no mere warning.
func (p *Project) Diagnostics(dir, output string) (findings []runtime.Finding) {
	for _, match := range placed().FindAllStringSubmatch(output, -1) {
		kind, _, _ := strings.Cut(strings.ToLower(match[4]), ":")
		if file, ok := p.Locate(dir, match[1]); ok && !strings.HasPrefix(kind, "warning") && kind != "note" {
			line, _ := strconv.Atoi(match[2] + match[3])
			findings = append(findings, runtime.Finding{Severity: runtime.High, Path: file, Line: line, Message: match[4]})
		}
	}
	return findings
}

// Locate finds the file that a program in the folder dir means by a path.
func (p *Project) Locate(dir, name string) (string, bool) {
	if inside, ok := strings.CutPrefix(strings.TrimPrefix(name, "file://"), p.Dir+"/"); ok {
		dir, name = ".", inside
	}
	file := path.Join(dir, name)
	return file, !path.IsAbs(name) && p.Has(file)
}
