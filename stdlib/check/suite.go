package check

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/git"
	"github.com/conductor/conductor/runtime/process"
	"github.com/conductor/conductor/stdlib/check/internal/results"
	"github.com/conductor/conductor/stdlib/detect"
)

const (
	maxReportBytes = 256 << 20

	setTestReport = "set `test_report` in the repo block to a command that prints `go test -json` or writes JUnit XML to $" + detect.ReportVariable
)

// suite runs a project's tests. The command is chosen once, at the head, so that
// every commit is judged in the same way.
type suite struct {
	bench runtime.Workbench
	// root keeps a symbolic link in the project from leading the engine out of it.
	root    *os.Root
	command detect.Reporting
	// reportName is what the command is told to write, within the report folder.
	reportName string
	// paths are the project's files as the worktree now stands.
	paths []string
}

// outcome is one run of the suite.
type outcome struct {
	results.Run
	project *results.Project
	exit    int
	// output is an excerpt of what the command printed besides results.
	output string
}

// openSuite needs the worktree to be at the head. The caller must close it.
func openSuite(ctx context.Context, request runtime.CheckRequest) (*suite, error) {
	root, err := os.OpenRoot(request.Bench.Dir())
	if err != nil {
		return nil, err
	}
	s := &suite{bench: request.Bench, root: root, command: detect.Reporting{Argv: request.TestReport}, reportName: "report.xml"}
	if len(request.TestReport) == 0 {
		var known bool
		s.reportName = ""
		if s.command, known = detect.Report(root.FS(), request.Test); !known {
			s.close()
			return nil, errors.New("cannot tell how to get the result of each test in this project: " + setTestReport)
		}
	}
	if err := s.list(ctx, request.Head); err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

func (s *suite) close() { _ = s.root.Close() }

func (s *suite) list(ctx context.Context, commit string) error {
	listing, err := s.bench.Git(ctx, "ls-tree", "-r", "-z", "--name-only", commit)
	s.paths = git.Fields(listing)
	return err
}

func (s *suite) checkOut(ctx context.Context, commit string, fromHead ...string) error {
	if s.command.HeadOnly {
		return errors.New("cannot compare the tests of two commits in this project: " + setTestReport)
	}
	if err := s.bench.CheckOut(ctx, commit, fromHead...); err != nil {
		return err
	}
	err := s.list(ctx, commit)
	s.paths = append(s.paths, fromHead...)
	return err
}

// remove deletes files, but for those whose place a folder has taken.
func (s *suite) remove(files []string) error {
	for _, file := range files {
		if info, err := s.root.Lstat(file); err == nil && !info.IsDir() {
			if err := s.root.Remove(file); err != nil {
				return err
			}
		}
	}
	return nil
}

// runSuite runs the tests once, at the head.
func runSuite(ctx context.Context, request runtime.CheckRequest) (*outcome, error) {
	s, err := openSuite(ctx, request)
	if err != nil {
		return nil, err
	}
	defer s.close()
	return s.run(ctx)
}

// run runs the tests as the worktree stands. Failing tests are not an error.
func (s *suite) run(ctx context.Context) (*outcome, error) {
	folder, err := os.MkdirTemp("", "conductor-report-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(folder) }()
	for name, text := range s.command.Files {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600); err != nil {
			return nil, err
		}
	}
	if err := s.dropBytecode(); err != nil {
		return nil, err
	}

	o := &outcome{project: results.NewProject(s.bench.Dir(), s.root.FS(), s.paths)}
	stream := results.NewStream(&o.Run, o.project)
	// Why a runner did not start is usually on its stderr.
	argv := slices.Concat([]string{"sh", "-c", `exec "$@" 2>&1`, "sh"}, s.command.Argv)
	env := []string{detect.ReportVariable + "=" + filepath.Join(folder, s.reportName), "PYTHONDONTWRITEBYTECODE=1"}
	runErr := s.bench.Run(ctx, argv, env, stream)
	o.output = stream.End()
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	if exit, ok := errors.AsType[*exec.ExitError](runErr); ok {
		o.exit = exit.ExitCode()
	} else if runErr != nil {
		return nil, fmt.Errorf("run the tests: %w", runErr)
	}
	if err := o.readReports(folder); err != nil {
		return nil, err
	}
	if len(o.Tests)+len(o.Faults) == 0 && (process.CouldNotStart(runErr) || strings.Contains(o.output, "No module named pytest")) {
		return nil, fmt.Errorf("the test runner did not start. Install it in the repo's `setup` (unittest suites need pytest), or %s:\n%s", setTestReport, o.output)
	}
	return o, nil
}

// dropBytecode removes what Python would trust after a check-out that changes a
// file within one second and leaves its size alone.
func (s *suite) dropBytecode() error {
	done := map[string]bool{}
	for _, file := range s.paths {
		if folder := path.Dir(file); path.Ext(file) == ".py" && !done[folder] {
			done[folder] = true
			if err := s.root.RemoveAll(path.Join(folder, "__pycache__")); err != nil {
				return err
			}
		}
	}
	return nil
}

func (o *outcome) readReports(folder string) error {
	root, err := os.OpenRoot(folder)
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	return fs.WalkDir(root.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() || path.Ext(name) != ".xml" && path.Ext(name) != ".json" {
			return err
		}
		file, err := root.Open(name)
		if err != nil {
			return err
		}
		defer func() { _ = file.Close() }()
		if err := o.readReport(io.LimitReader(file, maxReportBytes)); err != nil {
			return fmt.Errorf("read the test report %s: %w", name, err)
		}
		return nil
	})
}

func (o *outcome) readReport(report io.Reader) error {
	buffered := bufio.NewReader(report)
	start, _ := buffered.Peek(64) // a short report gives what it has
	switch start = bytes.TrimSpace(start); {
	case len(start) == 0: // the runner ended before it had anything to say
		return nil
	case start[0] == '{':
		return results.ReadJest(&o.Run, o.project, buffered)
	}
	return results.ReadJUnit(&o.Run, o.project, buffered)
}
