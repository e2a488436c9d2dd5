package view

import (
	"encoding/xml"
	"fmt"
	"slices"
	"strings"

	"github.com/conductor/conductor/cmd/internal/project"
	"github.com/conductor/conductor/lang"
	"github.com/conductor/conductor/runtime/report"
	"github.com/conductor/conductor/stdlib/policytest"
)

// Tests is what `test --json` prints.
type Tests struct {
	FormatVersion int                 `json:"format_version"`
	Passed        int                 `json:"passed"`
	Failed        int                 `json:"failed"`
	Tests         []TestResult        `json:"tests"`
	Coverage      []policytest.Branch `json:"coverage"`
}

// TestResult is of one test.
type TestResult struct {
	Name     string       `json:"name"`
	File     string       `json:"file"`
	Line     int          `json:"line"`
	Passed   bool         `json:"passed"`
	Failures []Diagnostic `json:"failures"`
}

// NewTests takes the text of the test files, whose names start at dir.
func NewTests(outcome policytest.Report, sources *lang.Sources, dir string) Tests {
	all := Tests{FormatVersion: report.FormatVersion, Coverage: append([]policytest.Branch{}, outcome.Coverage...)}
	for _, result := range outcome.Results {
		at, passed := result.Test.At, len(result.Failures) == 0
		failures := Validate(&project.InvalidError{Diagnostics: result.Failures, Sources: sources, Dir: dir}).Diagnostics
		if all.Tests = append(all.Tests, TestResult{result.Test.Name, displayName(dir, at.Filename), at.Start.Line, passed, failures}); passed {
			all.Passed++
		} else {
			all.Failed++
		}
	}
	return all
}

// Tests prints each test, then the failures, then what no test reaches.
func (p *Printer) Tests(all Tests) {
	for i, test := range all.Tests {
		if i == 0 || test.File != all.Tests[i-1].File {
			p.line(bold(test.File))
		}
		if test.Passed {
			p.line(green("  pass  "), plain(test.Name))
		} else {
			p.line(red("  FAIL  "), plain(test.Name))
		}
	}
	p.line()
	for _, test := range all.Tests {
		for _, failure := range test.Failures {
			failure.Summary = fmt.Sprintf("%s, in test %q", failure.Summary, test.Name)
			p.Diagnostics(Validation{Diagnostics: []Diagnostic{failure}})
		}
	}
	missed := slices.DeleteFunc(slices.Clone(all.Coverage), func(branch policytest.Branch) bool { return branch.Reached })
	p.unreached(missed)
	p.Textf("%d passed, %d failed. The tests reach %d of %d branches.", all.Passed, all.Failed, len(all.Coverage)-len(missed), len(all.Coverage))
}

// unreached puts on one line the tiers in which a node lacks the same branches.
func (p *Printer) unreached(missed []policytest.Branch) {
	const mostShown = 100
	type gap struct{ node, branches string }
	var gaps []gap
	tiers := map[gap][]string{}
	for len(missed) > 0 {
		first, names := missed[0], []string{}
		for ; len(missed) > 0 && missed[0].Tier == first.Tier && missed[0].Node == first.Node; missed = missed[1:] {
			names = append(names, missed[0].Name)
		}
		found := gap{first.Node, strings.Join(names, ", ")}
		if tiers[found] == nil {
			gaps = append(gaps, found)
		}
		tiers[found] = append(tiers[found], first.Tier)
	}
	if len(gaps) == 0 {
		return
	}
	rows := [][]span{}
	for _, found := range gaps[:min(mostShown, len(gaps))] {
		rows = append(rows, []span{plain(found.node), yellow(found.branches), faint("in " + strings.Join(tiers[found], ", "))})
	}
	if len(gaps) > mostShown {
		rows = append(rows, []span{plain(fmt.Sprintf("and %d more; --json lists all", len(gaps)-mostShown))})
	}
	p.line(bold("No test reaches"))
	p.table("  ", rows)
	p.line()
}

type junitSuite struct {
	Name     string      `xml:"name,attr"`
	Tests    int         `xml:"tests,attr"`
	Failures int         `xml:"failures,attr"`
	Cases    []junitCase `xml:"testcase"`
}

type junitCase struct {
	Name    string        `xml:"name,attr"`
	Class   string        `xml:"classname,attr"`
	File    string        `xml:"file,attr"`
	Line    int           `xml:"line,attr"`
	Failure *junitFailure `xml:"failure"`
}

type junitFailure struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// JUnit returns a report with one suite for each file.
func (t Tests) JUnit() []byte {
	document := struct {
		XMLName  xml.Name     `xml:"testsuites"`
		Tests    int          `xml:"tests,attr"`
		Failures int          `xml:"failures,attr"`
		Suites   []junitSuite `xml:"testsuite"`
	}{Tests: len(t.Tests), Failures: t.Failed}
	for i, test := range t.Tests {
		if i == 0 || test.File != t.Tests[i-1].File {
			document.Suites = append(document.Suites, junitSuite{Name: test.File})
		}
		suite, result := &document.Suites[len(document.Suites)-1], junitCase{Name: test.Name, Class: test.File, File: test.File, Line: test.Line}
		if !test.Passed {
			var details []string
			for _, failure := range test.Failures {
				details = append(details, fmt.Sprintf("%s:%d: %s\n%s", failure.File, failure.Line, failure.Summary, failure.Detail))
			}
			result.Failure = &junitFailure{test.Failures[0].Summary, strings.Join(details, "\n\n")}
			suite.Failures++
		}
		suite.Tests, suite.Cases = suite.Tests+1, append(suite.Cases, result)
	}
	encoded, _ := xml.MarshalIndent(document, "", "  ") // it holds only strings and numbers
	return slices.Concat([]byte(xml.Header), encoded, []byte("\n"))
}
