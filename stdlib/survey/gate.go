package survey

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/conductor/conductor/compiler"
	"github.com/conductor/conductor/lang"
	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/git"
)

// mostPerDomain bounds the findings that a gate hands on. The saved report has all.
const mostPerDomain = 30

// Kind makes a built-in check of some domains.
func Kind(name, doc string, all []Domain) runtime.CheckKind {
	return runtime.CheckKind{
		Schema: compiler.CheckSchema{Kind: name, Doc: doc, Settings: []lang.AttrSchema{
			{Name: "domains", Type: lang.Strings, Doc: "The domains to check. The default is all."},
			{Name: "except", Type: lang.Strings, Doc: "Domains to leave out, such as one that another check of the gate covers."},
		}},
		Needs: func(ctx context.Context, request runtime.NeedsRequest) ([]runtime.Need, error) {
			domains, err := Chosen(all, request.Settings)
			if err != nil {
				return nil, err
			}
			return Needs(ctx, request, domains)
		},
		Run: func(ctx context.Context, request runtime.CheckRequest) (runtime.CheckReport, error) {
			domains, err := Chosen(all, request.Settings)
			if err != nil {
				return runtime.CheckReport{}, err
			}
			return Gate(ctx, request, name, domains)
		},
	}
}

// Chosen returns the domains that the settings of a Kind ask for.
func Chosen(all []Domain, settings cty.Value) ([]Domain, error) {
	except := runtime.Strings(settings.GetAttr("except"))
	_, unknown := Choose(all, except)
	domains, err := Choose(all, runtime.Strings(settings.GetAttr("domains")))
	return slices.DeleteFunc(domains, func(d Domain) bool { return slices.Contains(except, d.Name) }), errors.Join(unknown, err)
}

// OnBench returns the project in a gate's worktree, which must be at the commit.
// The caller must close it.
func OnBench(ctx context.Context, request runtime.CheckRequest, commit string) (*Project, error) {
	listing, err := request.Bench.Git(ctx, "ls-tree", "-r", "-z", commit)
	if err != nil {
		return nil, err
	}
	p, err := rootedAt(request.Bench.Dir())
	if err != nil {
		return nil, err
	}
	for _, entry := range git.Fields(listing) {
		if about, name, _ := strings.Cut(entry, "\t"); strings.Contains(about, " blob ") {
			p.Files = append(p.Files, name)
		}
	}
	slices.Sort(p.Files)
	p.Test, p.TestReport, p.Start, p.Policy = request.Test, request.TestReport, request.Start, request.Survey
	p.Run, p.Redact, p.agentsSince = request.Bench.Exec, request.Redact, request.AgentsSince
	return p, nil
}

// Gate examines a change, saves NAME-report-TIMESTAMP.json in the run's folder, and
// says what the gate is to make of it.
func Gate(ctx context.Context, request runtime.CheckRequest, name string, domains []Domain) (runtime.CheckReport, error) {
	change, err := ExamineChange(ctx, request, domains)
	if err != nil {
		return runtime.CheckReport{}, err
	}
	saved, err := change.Save(request.RunDir, name)
	if err != nil {
		return runtime.CheckReport{}, fmt.Errorf("save the report: %w", err)
	}
	var findings []runtime.Finding
	var unchecked []string
	for _, o := range change.Domains {
		findings = append(findings, change.forGate(o, filepath.Base(saved))...)
		if o.Status == NotChecked && !o.Waived {
			unchecked = append(unchecked, o.whyUnchecked())
		}
	}
	// With findings to mend, the gate will look again anyway.
	if len(unchecked) > 0 && len(change.Failed()) == 0 && !request.Advisory {
		return runtime.CheckReport{}, fmt.Errorf("%s\nTo go without a domain, waive it in the repo block: survey { domain %q { waive = \"REASON\" } }",
			strings.Join(unchecked, "\n"), change.NotChecked()[0])
	}
	severity := runtime.Medium
	if request.Advisory { // it stops nothing there, and keeps the verdict from being a pass
		severity = runtime.High
	}
	for _, message := range unchecked {
		findings = append(findings, runtime.Finding{Severity: severity, Type: string(NotChecked), Message: message})
	}
	return runtime.CheckReport{Findings: findings}, nil
}

func (o Outcome) whyUnchecked() string {
	return strings.TrimSpace(fmt.Sprintf("%s was not checked. %s\n%s", o.Name, o.Reason, o.Remedy))
}

// forGate keeps what blocks, and advice about the files that changed.
func (c Change) forGate(o Outcome, reportName string) (findings []runtime.Finding) {
	left := 0
	for _, finding := range o.Findings {
		if _, changed := c.origins[finding.Path]; !changed && !finding.Fails() {
			continue
		} else if len(findings) == mostPerDomain {
			left++
			continue
		}
		finding.Type, finding.Message = cmp.Or(finding.Type, o.Name), o.Name+": "+finding.Message
		findings = append(findings, finding)
	}
	note := func(count int, what string) {
		if count > 0 {
			findings = append(findings, runtime.Finding{Severity: runtime.Low, Type: o.Name, Message: fmt.Sprintf("%s: %s: %d. See %s in the run's folder.", o.Name, what, count, reportName)})
		}
	}
	note(left, "further findings")
	note(len(o.Existing), "findings that the base already has, and that do not block")
	return findings
}
