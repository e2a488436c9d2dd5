// Package survey examines a project with no model: whether it works, and whether it
// is safe. The packages beneath it each supply domains.
package survey

import (
	"context"
	"io"
	"io/fs"

	"github.com/conductor/conductor/runtime"
)

// Domain is one subject of a survey, such as links.
type Domain struct {
	Name string
	// Needs lists the tools that Check would run on this project. It starts no
	// program, and may be nil.
	Needs func(*Project) []Tool
	// Check may run beside other domains. Whatever keeps it from looking is NotChecked.
	Check func(context.Context, *Project) Result
}

// Project is what domains examine. It is safe for concurrent use.
type Project struct {
	Dir string
	// FS does not follow a symbolic link out of Dir.
	FS fs.FS
	// Files are the slash-separated paths that git tracks or would track, in order.
	Files []string
	// The project's commands, as argv. Each may be nil.
	Test, TestReport, Start []string
	// Run runs a program in Dir, to its end or until ctx is done; in a gate it is
	// confined. Either writer may be nil. A non-zero exit is an *exec.ExitError.
	Run func(ctx context.Context, argv, env []string, stdout, stderr io.Writer) error
}

// Result is what one domain found.
type Result struct {
	Status Status `json:"status"`
	// Reason says why a domain does not apply, or what was not checked, and Remedy
	// what would let it be checked.
	Reason string `json:"reason,omitempty"`
	Remedy string `json:"remedy,omitempty"`
	// Findings fail the domain if they are critical or high.
	Findings []runtime.Finding `json:"findings"`
}

// Status is a domain's outcome.
type Status string

// The outcomes.
const (
	Pass          Status = "pass"
	Fail          Status = "fail"
	NotApplicable Status = "not_applicable"
	NotChecked    Status = "not_checked"
)
