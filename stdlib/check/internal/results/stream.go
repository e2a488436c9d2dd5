package results

import (
	"bytes"
	"encoding/json"
	"maps"
	"path"
	"slices"
	"strings"
)

// Bounds on what is held of one line, and on how deeply tests nest.
const (
	maxLine  = 1 << 20
	maxDepth = 32
)

// Stream reads a test command's output as it is written, taking results from the
// lines that are `go test -json` or Cargo's. Its memory grows with the number of tests, and
// not with what they print.
type Stream struct {
	run      *Run
	project  *Project
	line     []byte
	other    excerpt
	packages map[string]*goPackage
	builds   map[string]*excerpt
	cargo    cargoTarget
}

type goEvent struct {
	Action, Package, Test, Output string
	ImportPath, FailedBuild       string
}

// goPackage is a package whose tests have not ended.
type goPackage struct {
	output              excerpt
	running             map[string]*goTest
	ran, failed, halted bool
}

type goTest struct {
	output           excerpt
	paused, panicked bool
}

// NewStream adds what it reads to run.
func NewStream(run *Run, project *Project) *Stream {
	return &Stream{run: run, project: project, packages: map[string]*goPackage{}, builds: map[string]*excerpt{}}
}

func (s *Stream) Write(data []byte) (int, error) {
	for piece := range bytes.Lines(data) {
		s.line = append(s.line, piece[:min(len(piece), maxLine-len(s.line))]...)
		if piece[len(piece)-1] == '\n' {
			s.endLine()
		}
	}
	return len(data), nil
}

// End finishes the reading, and returns an excerpt of all that was not a result.
func (s *Stream) End() string {
	s.endLine()
	return s.other.String()
}

func (s *Stream) endLine() {
	line := s.line
	s.line = s.line[:0]
	var event goEvent
	if bytes.HasPrefix(line, []byte("{")) && json.Unmarshal(line, &event) == nil && event.Action != "" {
		s.event(event)
		return
	}
	text := string(line)
	s.other.add(text)
	s.cargoLine(text)
	// pytest writes no report when it cannot import a conftest.py.
	if file, ok := strings.CutPrefix(text, "ImportError while loading conftest '"); ok {
		if file = s.project.file(strings.TrimRight(file, "'.\r\n")); file != "" {
			s.run.Faults = append(s.run.Faults, Fault{Folder: path.Dir(file), Output: file + " could not be imported."})
		}
	}
}

func (s *Stream) event(event goEvent) {
	if event.Action == "build-output" {
		if s.builds[event.ImportPath] == nil {
			s.builds[event.ImportPath] = &excerpt{}
		}
		s.builds[event.ImportPath].add(event.Output)
	}
	if event.Package == "" {
		return
	}
	pkg := s.packages[event.Package]
	if pkg == nil {
		pkg = &goPackage{running: map[string]*goTest{}}
		s.packages[event.Package] = pkg
	}
	switch {
	case event.Test != "":
		s.testEvent(pkg, event)
	case event.Action == "output":
		pkg.output.add(event.Output)
	case event.Action == "fail":
		s.failPackage(pkg, event)
		delete(s.packages, event.Package)
	case event.Action == "pass" || event.Action == "skip":
		delete(s.packages, event.Package)
	}
}

func (s *Stream) testEvent(pkg *goPackage, event goEvent) {
	if event.Action == "run" {
		pkg.ran, pkg.running[event.Test] = true, &goTest{}
	}
	test := pkg.running[event.Test]
	if test == nil {
		pkg.output.add(event.Output)
		return
	}
	switch event.Action {
	case "output":
		test.panicked = test.panicked || strings.HasPrefix(event.Output, "panic: ")
		if !strings.HasPrefix(event.Output, "=== ") {
			test.output.add(event.Output)
		}
	case "pause", "cont":
		test.paused = event.Action == "pause"
	case "pass":
		s.endTest(pkg, event.Package, event.Test, Passed)
	case "skip":
		s.endTest(pkg, event.Package, event.Test, Skipped)
	case "fail":
		s.endTest(pkg, event.Package, event.Test, Failed)
	}
}

func (s *Stream) endTest(pkg *goPackage, importPath, name string, outcome Outcome) {
	titles := strings.SplitN(name, "/", maxDepth)
	place := s.project.goTest(importPath, titles[0])
	test := Test{Package: importPath, File: place.Filename, Line: place.Line, Titles: titles, Outcome: outcome}
	if running := pkg.running[name]; outcome == Failed {
		test.Output, test.Halted = running.output.String(), running.panicked
		pkg.failed, pkg.halted = true, pkg.halted || test.Halted
	}
	delete(pkg.running, name)
	s.run.Add(test)
}

func (s *Stream) failPackage(pkg *goPackage, event goEvent) {
	// A test that never ended is to blame only if nothing else was running.
	var active []string
	functions := map[string]bool{}
	for _, name := range slices.Sorted(maps.Keys(pkg.running)) {
		if !pkg.running[name].paused {
			function, _, _ := strings.Cut(name, "/")
			active, functions[function] = append(active, name), true
		}
	}
	if !pkg.halted && len(functions) == 1 {
		for _, name := range active {
			pkg.running[name].panicked = true
			s.endTest(pkg, event.Package, name, Failed)
		}
	}
	if pkg.failed {
		return
	}
	for _, name := range active {
		pkg.output.add(pkg.running[name].output.String())
	}
	fault := Fault{Package: event.Package, Late: pkg.ran, Output: pkg.output.String()}
	if build := s.builds[event.FailedBuild]; build != nil {
		fault.Output = build.String()
	}
	s.run.Faults = append(s.run.Faults, fault)
}
