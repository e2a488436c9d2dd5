package survey

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/conductor/conductor/runtime"
)

// Report is what an examination found.
type Report struct{ Domains []Outcome }

// Outcome is one domain's part of a report.
type Outcome struct {
	Name string
	Result
	// Waived is set if the policy is why it was not checked.
	Waived bool
	// Existing has the findings that the base has too. They fail nothing.
	Existing []runtime.Finding
	Took     time.Duration

	// unblocked is the status that holds while no finding blocks.
	unblocked Status
}

func (o *Outcome) settle() {
	if o.Status = o.unblocked; slices.ContainsFunc(o.Findings, runtime.Finding.Fails) {
		o.Status = Fail
	}
}

// Join makes one result of those for a project's parts. If none applies, it gives
// the reason why not.
func Join(results []Result, whyNot string) Result {
	joined := Result{Status: NotApplicable, Reason: whyNot}
	weight := func(r Result) int { return slices.Index([]Status{NotApplicable, Pass, Fail, NotChecked}, r.Status) }
	var findings []runtime.Finding
	for _, result := range results {
		findings = append(findings, result.Findings...)
		switch {
		case weight(result) > weight(joined):
			joined = result
		case result.Status == joined.Status && result.Status != NotApplicable && !strings.Contains(joined.Reason, result.Reason):
			joined.Reason = strings.TrimSpace(joined.Reason + "\n" + result.Reason)
		}
	}
	joined.Findings = findings
	return joined
}

// Failed names the domains with a finding that blocks.
func (r Report) Failed() []string {
	return r.names(func(o Outcome) bool { return o.Status == Fail })
}

// NotChecked names the domains that could not look, and that no policy waives.
func (r Report) NotChecked() []string {
	return r.names(func(o Outcome) bool { return o.Status == NotChecked && !o.Waived })
}

func (r Report) names(wanted func(Outcome) bool) []string {
	names := []string{}
	for _, o := range r.Domains {
		if wanted(o) {
			names = append(names, o.Name)
		}
	}
	return names
}

// Passed reports whether all was checked or waived, and nothing blocks.
func (r Report) Passed() bool { return len(r.Failed())+len(r.NotChecked()) == 0 }

// Verdict returns "PASS" or "FAIL".
func (r Report) Verdict() string {
	if r.Passed() {
		return "PASS"
	}
	return "FAIL"
}

type reportFields struct {
	FormatVersion int            `json:"format_version"`
	Verdict       string         `json:"verdict"`
	NotChecked    []string       `json:"not_checked"`
	Domains       []domainFields `json:"domains"`
}

type domainFields struct {
	Name     string          `json:"name"`
	Status   Status          `json:"status"`
	Reason   string          `json:"reason,omitempty"`
	Remedy   string          `json:"remedy,omitempty"`
	Waived   bool            `json:"waived,omitempty"`
	Findings []findingFields `json:"findings"`
	Existing []findingFields `json:"existing,omitempty"`
}

// findingFields has a path and a line even where they are unknown.
type findingFields struct {
	Severity runtime.Severity `json:"severity"`
	Type     string           `json:"type,omitempty"`
	Path     string           `json:"path"`
	Line     int              `json:"line"`
	Message  string           `json:"message"`
}

// MarshalJSON writes the report as docs/check.md describes it.
func (r Report) MarshalJSON() ([]byte, error) {
	fields := reportFields{FormatVersion: 1, Verdict: r.Verdict(), NotChecked: r.NotChecked(), Domains: []domainFields{}}
	for _, o := range r.Domains {
		fields.Domains = append(fields.Domains, domainFields{o.Name, o.Status, o.Reason, o.Remedy, o.Waived, fieldsOf(o.Findings), fieldsOf(o.Existing)})
	}
	return json.Marshal(fields)
}

func fieldsOf(findings []runtime.Finding) []findingFields {
	fields := make([]findingFields, len(findings))
	for i, f := range findings {
		fields[i] = findingFields{f.Severity, f.Type, f.Path, f.Line, f.Message}
	}
	return fields
}

// Save writes the report to a new file in dir, and returns its path.
func (r Report) Save(dir, name string) (string, error) {
	data, err := json.MarshalIndent(r, "", "  ")
	if err != nil {
		return "", err
	}
	for at := time.Now().UTC(); ; at = at.Add(time.Second) {
		path := filepath.Join(dir, name+"-report-"+at.Format("20060102T150405Z")+".json")
		file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
		if errors.Is(err, os.ErrExist) {
			continue
		} else if err != nil {
			return "", err
		}
		_, err = file.Write(append(data, '\n'))
		return path, errors.Join(err, file.Close())
	}
}
