package runtime

import (
	"context"
	"encoding/json"
	"io"
	"time"

	"github.com/zclconf/go-cty/cty"

	"github.com/conductor/conductor/compiler"
)

// ReportVariable names the place where a built-in check has a test command leave its results.
const ReportVariable = "CONDUCTOR_REPORT"

// ProjectCommand is put in the environment of a built-in check's program that is the
// project's own, as a build is, and so belongs in the repository's container.
const ProjectCommand = "CONDUCTOR_PROJECT_COMMAND=1"

// CheckKind is a check, or a step, that the engine carries out itself, with no model.
type CheckKind struct {
	Schema compiler.CheckSchema
	// Run passes unless a finding fails. An error says that it could not tell, which
	// makes the gate inconclusive. What a step leaves in the worktree is committed, as
	// a command's changes are, and its findings are not read.
	Run func(ctx context.Context, request CheckRequest) (CheckReport, error)
	// Regenerates marks a step that rebuilds its files whatever state they are in. A
	// conflict in one that its `writes` names outright does not wait for a person.
	Regenerates bool
	// Needs lists what Run would need from outside conductor, whether it is there or not.
	// It changes nothing, and may be nil.
	Needs func(ctx context.Context, request NeedsRequest) ([]Need, error)
	// NeedsOnlyRepo says that Needs reads no setting. It is then asked even where only
	// a run can tell the settings.
	NeedsOnlyRepo bool
}

// CheckRequest is one run of a built-in check.
type CheckRequest struct {
	// Settings has one attribute for each setting in the kind's schema.
	Settings cty.Value
	// Base is the commit that the work under review started from, and Head the one
	// to judge. The worktree starts at Head.
	Base, Head string
	// RunBase is the commit that the run started from. Base is a later one in a fan-out.
	RunBase string
	// The repository's commands, as argv. Each may be nil.
	Test, TestReport, Start []string
	// ContextWindows has, for each agent of the tier, the tokens that it can read at once.
	ContextWindows map[string]int
	// RunDir is the run's folder, for reports to be kept in.
	RunDir string
	// Redact takes the run's secrets out of text that is to be kept there.
	Redact func(string) string
	Survey compiler.Survey
	// Advisory is set where a failing finding would not stop the run.
	Advisory bool
	// AgentsSince is when this process began to run agents, or zero if it runs none.
	AgentsSince time.Time
	Bench       Workbench
}

// CheckReport is what a built-in check found.
type CheckReport struct {
	Findings []Finding
	Proofs   []Proof

	// The rest is for steps. Output is JSON of the type in the kind's schema.
	Summary      string
	Output       json.RawMessage
	Requirements []Requirement
}

// Proof ties a criterion to the tests that the engine saw pass.
type Proof struct {
	ID        string   `json:"id"`
	Criterion string   `json:"criterion"`
	Tests     []string `json:"tests"`
}

// Workbench is a worktree that is set up, and whose changes are thrown away unless
// a step made them. It is safe for concurrent use, but for CheckOut.
type Workbench interface {
	Dir() string
	// Git runs a git command that changes nothing, and returns what it printed, less
	// the last line end.
	Git(ctx context.Context, args ...string) (string, error)
	// CheckOut makes the worktree an exact copy of a commit, but for ignored files,
	// then lays over it the given paths as they are at the request's Head.
	CheckOut(ctx context.Context, commit string, fromHead ...string) error
	// Run runs the project's code in the worktree, confined. Its output goes to the
	// gate's log, and its stdout also to stdout, which may be nil. A non-zero exit is
	// an *exec.ExitError; see also process.CouldNotStart.
	Run(ctx context.Context, argv, env []string, stdout io.Writer) error
	// Exec is Run with stderr too. Ending one program ends no other.
	Exec(ctx context.Context, argv, env []string, stdout, stderr io.Writer) error
}

// Strings reads a setting that is a list of strings. A null, there or in the list, gives none.
func Strings(setting cty.Value) (list []string) {
	if setting.IsNull() {
		return nil
	}
	for _, element := range setting.AsValueSlice() {
		if !element.IsNull() {
			list = append(list, element.AsString())
		}
	}
	return list
}
