// Package survey examines a project with no model: whether it works, and whether it
// is safe. The packages beneath it each supply domains.
package survey

import (
	"context"
	"io"
	"io/fs"
	"slices"
	"sync/atomic"
	"time"

	"github.com/conductor/conductor/compiler"
	"github.com/conductor/conductor/compiler/glob"
	"github.com/conductor/conductor/runtime"
)

// Domain is one subject of a survey, such as links.
type Domain struct {
	Name string
	// After names the domains that must have ended first, if they run at all.
	After []string
	// Needs lists the tools that Check would run on this project. It starts no
	// program, and may be nil.
	Needs func(*Project) []Tool
	// OtherNeeds is the same for what is no program, such as a database.
	OtherNeeds func(*Project) []runtime.Need
	// Check may run beside other domains. Whatever keeps it from looking is NotChecked.
	// That is never a pass, so it is not for what may fairly be left out, such as
	// links to other hosts when there is no network: say that in a passing Reason.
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
	// Policy has the exceptions. Examine applies them, and drops findings about
	// excluded paths; those stay in Files, since others may refer to them.
	Policy compiler.Survey
	// Run runs a program in Dir, to its end or until ctx is done; in a gate it is
	// confined. Either writer may be nil. A non-zero exit is an *exec.ExitError.
	// Dir may be the user's checkout: what might write there belongs in Scratch.
	Run func(ctx context.Context, argv, env []string, stdout, stderr io.Writer) error
	// Redact takes secrets out of a report's text. It may be nil.
	Redact func(string) string

	// copy is nil where Dir may be written to.
	copy       func(context.Context) (*Project, error)
	scratchDir atomic.Pointer[string]
	shared     shared
	base       base
	// agentsSince is when agents could first have changed a tool on PATH, if at all.
	agentsSince time.Time
}

// Has reports whether a path is one of Files.
func (p *Project) Has(path string) bool {
	_, found := slices.BinarySearch(p.Files, path)
	return found
}

// Excludes reports whether the policy wants to hear nothing of a path from a domain.
func (p *Project) Excludes(domain, path string) bool {
	matches := func(set *glob.Set) bool { return set != nil && path != "" && set.Match(path) }
	return matches(p.Policy.Exclude) || matches(p.Policy.Domains[domain].Exclude)
}

// Scratch returns the project, set up, in a folder where its code may run and write.
// All domains share the one folder.
func (p *Project) Scratch(ctx context.Context) (*Project, error) {
	if p.copy == nil {
		return p, nil
	}
	return Shared(p, "scratch", func() (*Project, error) { return p.copy(ctx) })
}

// Result is what one domain found.
type Result struct {
	Status Status `json:"status"`
	// Reason says why a domain does not apply, or what was not checked, and Remedy
	// what would let it be checked.
	Reason string `json:"reason,omitempty"`
	Remedy string `json:"remedy,omitempty"`
	// Findings fail the domain if they are critical or high, whatever Status says.
	// The first line of a message must be the same whenever the fault is, since that
	// is how the base's findings are recognised.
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
