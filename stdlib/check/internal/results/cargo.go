package results

import (
	"maps"
	"slices"
	"strings"
)

// cargoTarget is a test binary of `cargo test` whose summary has not been printed.
type cargoTarget struct {
	// name is its main source file, from its crate's folder.
	name    string
	running bool
	// failed has the output of each test that failed, and output is the one being read.
	failed map[string]*excerpt
	output *excerpt
}

// cargoLine reads the plain output of Rust's test harness, the only stable kind.
func (s *Stream) cargoLine(line string) {
	target, line := &s.cargo, strings.TrimRight(line, "\r\n")
	heading := strings.TrimSpace(line)
	switch {
	case strings.HasPrefix(heading, "Running ") && strings.Contains(heading, ".rs ("):
		name, _, _ := strings.Cut(strings.TrimPrefix(strings.TrimPrefix(heading, "Running "), "unittests "), " (")
		*target = cargoTarget{name: name}
	case strings.HasPrefix(heading, "Doc-tests "):
		*target = cargoTarget{name: "doc"}
	case target.name == "":
	case !target.running:
		target.running, target.failed = strings.HasPrefix(line, "running "), map[string]*excerpt{}
	case strings.HasPrefix(line, "test result: "):
		for _, name := range slices.Sorted(maps.Keys(target.failed)) {
			s.run.Add(Test{Class: target.name, Titles: strings.Split(name, "::"), Outcome: Failed, Output: target.failed[name].String()})
		}
		*target = cargoTarget{}
	case strings.HasPrefix(line, "---- "), line == "failures:":
		target.output = target.failed[strings.TrimSuffix(strings.TrimPrefix(line, "---- "), " stdout ----")]
	case target.output != nil:
		target.output.add(line + "\n")
	case strings.HasPrefix(line, "test "):
		name, result, _ := strings.Cut(strings.TrimPrefix(line, "test "), " ... ")
		name = strings.TrimSuffix(name, " - should panic")
		switch test := (Test{Class: target.name, Titles: strings.Split(name, "::"), Outcome: Skipped}); {
		case result == "FAILED":
			target.failed[name] = &excerpt{}
		case result == "ok":
			test.Outcome = Passed
			s.run.Add(test)
		case strings.HasPrefix(result, "ignored"):
			s.run.Add(test)
		}
	}
}
