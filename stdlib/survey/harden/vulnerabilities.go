package harden

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/stdlib/survey"
)

func (s Scope) vulnerabilityNeeds(p *survey.Project) []survey.Tool {
	if len(s.lockFiles(p)) == 0 {
		return nil
	}
	return []survey.Tool{survey.OSVScanner}
}

func (s Scope) vulnerabilities(ctx context.Context, p *survey.Project) survey.Result {
	var outcome outcome
	locks := s.lockFiles(p)
	for _, ecosystem := range ecosystems {
		if len(locks[ecosystem]) > 0 {
			outcome.add(scanLockFiles(ctx, p, ecosystem, locks[ecosystem]))
		}
	}
	if unlocked := s.unlocked(p); len(unlocked) > 0 {
		outcome.add(nil, gap{"no lock file gives the versions of what is declared in " + firstFew(unlocked), "commit a lock file"})
	}
	s.reportUnscanned(p, Vulnerabilities, &outcome)
	return outcome.result("there are no Go, npm or Python dependencies")
}

type osvReport struct {
	Results []struct {
		Source   struct{ Path string }
		Packages []osvPackage
	}
}

type osvPackage struct {
	Package          struct{ Name, Version string }
	DependencyGroups []string `json:"dependency_groups"`
	// Groups gathers the advisories that are about one fault.
	Groups []struct {
		IDs   []string
		Score string `json:"max_severity"`
	}
	Vulnerabilities []osvAdvisory
}

type osvAdvisory struct {
	ID, Summary string
	Affected    []struct {
		Package struct{ Name string }
		Ranges  []struct {
			Type   string
			Events []struct{ Fixed string }
		}
	}
}

// scanLockFiles takes one ecosystem at a time: with findings in one, the scanner's exit
// code would hide that it could not read the database of another.
func scanLockFiles(ctx context.Context, p *survey.Project, ecosystem string, files []string) (findings []runtime.Finding, err error) {
	if _, err := survey.OSVScanner.Find(); err != nil {
		return nil, err
	}
	folder, age, err := openDatabase(ecosystem)
	if err != nil {
		return nil, err
	} else if age > staleAfter {
		err = gap{fmt.Sprintf("the vulnerability database for %s is more than %d days old", ecosystem, staleDays), updateCommand}
	}
	// Offline, it sends the names of dependencies nowhere.
	args := []string{"scan", "source", "--offline", "--no-resolve", "--no-call-analysis=go", "--allow-no-lockfiles", "--verbosity=error", "--format=json"}
	for _, file := range files {
		args = append(args, "--lockfile="+lockFormat(file)+":./"+file)
	}
	failed := invocation{
		tool: survey.OSVScanner, args: args, env: []string{databaseVariable + "=" + folder}, exits: []int{1},
		read: func(stdout []byte, stderr string) error {
			var report osvReport
			if stderr != "" {
				return errors.New(stderr)
			} else if err := json.Unmarshal(stdout, &report); err != nil {
				return fmt.Errorf("its report cannot be read: %w", err)
			}
			for _, result := range report.Results {
				file := projectPath(p, result.Source.Path)
				lines := linesOf(p, file)
				for _, found := range result.Packages {
					findings = append(findings, found.findings(file, lines)...)
				}
			}
			return nil
		},
	}.run(ctx, p)
	return findings, cmp.Or(failed, err)
}

func (o osvPackage) findings(file string, lines []string) (findings []runtime.Finding) {
	name := o.Package.Name
	if name == "stdlib" && path.Base(file) == "go.mod" { // that line is the least version, not the one that builds
		return nil
	}
	line := survey.LineOfDependency(lines, name)
	aside := ""
	switch {
	case slices.Contains(o.DependencyGroups, "dev"), strings.Contains(path.Base(file), "dev"):
		aside = " It is used only in development."
	case lockFormat(file) == "requirements.txt" && line > 0 && !strings.Contains(lines[line-1], "=="):
		aside = " That is the oldest version that the file allows."
	}
	for _, group := range o.Groups {
		at := slices.IndexFunc(o.Vulnerabilities, func(advisory osvAdvisory) bool { return slices.Contains(group.IDs, advisory.ID) })
		if at < 0 {
			continue
		}
		advisory, severity := o.Vulnerabilities[at], severityOf(group.Score)
		if strings.HasPrefix(advisory.ID, "MAL-") { // malware runs when it is installed
			severity = runtime.Critical
		} else if aside != "" && severity != runtime.Low {
			severity = runtime.Medium
		}
		findings = append(findings, runtime.Finding{
			Severity: severity, Type: vulnerableDependency, Path: file, Line: line,
			Message: fmt.Sprintf("%s %s has %s: %s. %s%s", name, o.Package.Version, advisory.ID,
				cmp.Or(strings.TrimSuffix(advisory.Summary, "."), "a known vulnerability"), advisory.remedy(name), aside),
		})
	}
	return findings
}

const vulnerableDependency = "vulnerable_dependency"

// severityOf follows the bands of CVSS. With no score, nothing shows that it should block.
func severityOf(cvss string) runtime.Severity {
	switch score, err := strconv.ParseFloat(cvss, 64); {
	case score >= 9:
		return runtime.Critical
	case score >= 7:
		return runtime.High
	case score >= 4 || err != nil:
		return runtime.Medium
	}
	return runtime.Low
}

func (a osvAdvisory) remedy(name string) string {
	var fixed []string
	for _, affected := range a.Affected {
		for _, versions := range affected.Ranges {
			for _, event := range versions.Events {
				if event.Fixed != "" && versions.Type != "GIT" && strings.EqualFold(affected.Package.Name, name) {
					fixed = append(fixed, event.Fixed)
				}
			}
		}
	}
	if len(fixed) == 0 {
		return "No fix is known, so replace it."
	}
	return "It is fixed in " + strings.Join(fixed, ", ") + "."
}
