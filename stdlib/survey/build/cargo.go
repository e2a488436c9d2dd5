package build

import (
	"context"
	"strings"

	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/stdlib/detect"
	"github.com/conductor/conductor/stdlib/survey"
	"github.com/conductor/conductor/stdlib/survey/internal/source"
)

// Compiled is what `cargo build` made of a project.
type Compiled struct {
	survey.Result
	Warnings []runtime.Finding
}

// Cargo builds the package or workspace at the project's root, once for all who ask.
func Cargo(ctx context.Context, p *survey.Project) Compiled {
	compiled, _ := survey.Shared(p, "cargo build", func() (Compiled, error) { return runCargo(ctx, p), nil })
	return compiled
}

func runCargo(ctx context.Context, p *survey.Project) Compiled {
	if !p.Has(source.CargoManifest) {
		return Compiled{Result: survey.Result{Status: survey.NotApplicable}}
	}
	scratch, err := Await(ctx, p) // Rust may embed what the scripts make
	if err != nil {
		return Compiled{Result: survey.NotSetUp(err)}
	}
	argv := []string{"cargo", "build", "--message-format", "short"}
	if strings.Contains(detect.Commands(p.FS).Test, "cargo test --workspace") {
		argv = append(argv, "--workspace")
	}
	output, err := scratch.Output(ctx, argv, runtime.ProjectCommand)
	// The compiler's "not found in this scope" is no fault of the machine's.
	if findings := scratch.Diagnostics(".", output); survey.SaidNo(err) && findings != nil {
		return Compiled{Result: survey.Result{Status: survey.Fail, Findings: findings}}
	}
	return Compiled{judge(scratch, source.CargoManifest, "cargo build", output, err), scratch.Warnings(".", output)}
}

// Limit marks a domain that goes by the compiler's word as not checked, if the build
// did not get to its end.
func (c Compiled) Limit(report *source.Report) {
	switch c.Status {
	case survey.Fail:
		report.Unchecked("the Rust code is checked by building it, and `cargo build` fails", "make `cargo build` succeed")
	case survey.NotChecked:
		report.Unchecked(c.Reason, "install what `cargo build` needs, or give this domain a command of its own in the policy")
	case survey.Pass, survey.NotApplicable:
	}
}
