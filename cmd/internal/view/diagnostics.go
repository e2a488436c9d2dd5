package view

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/conductor/conductor/cmd/internal/project"
	"github.com/conductor/conductor/lang"
	"github.com/conductor/conductor/runtime/report"
)

// Failure is what any command prints with --json when it fails.
type Failure struct {
	FormatVersion int    `json:"format_version"`
	Error         string `json:"error"`
}

// Validation is what `validate --json` prints, and any command whose policy is invalid.
type Validation struct {
	FormatVersion int          `json:"format_version"`
	Valid         bool         `json:"valid"`
	Error         string       `json:"error,omitempty"`
	Diagnostics   []Diagnostic `json:"diagnostics"`
}

// Diagnostic is one mistake in a policy. Lines and columns start at 1.
type Diagnostic struct {
	Severity string `json:"severity"`
	Summary  string `json:"summary"`
	Detail   string `json:"detail"`
	File     string `json:"file,omitempty"`
	Line     int    `json:"line,omitempty"`
	Column   int    `json:"column,omitempty"`
	// Snippet is the line, or the part of a long one around the mistake.
	Snippet string `json:"snippet,omitempty"`

	// before and wrong are the start of Snippet and the mistake that follows it.
	before, wrong string
	// quoted is false for a file that is not pinned, such as one of variables.
	quoted bool
}

// Validate describes a policy's mistakes. It takes nil for a policy with none.
func Validate(invalid *project.InvalidError) Validation {
	result := Validation{FormatVersion: report.FormatVersion, Valid: invalid == nil, Diagnostics: []Diagnostic{}}
	if invalid == nil {
		return result
	}
	result.Error = "the policy has " + count(len(invalid.Diagnostics), "error")
	for _, diag := range invalid.Diagnostics {
		described := Diagnostic{Severity: "error", Summary: diag.Summary, Detail: diag.Detail}
		if at := diag.Subject; at != nil {
			described.File, described.Line, described.Column = displayName(invalid.Dir, at.Filename), at.Start.Line, at.Start.Column
			described.quote(invalid.Sources.Files[at.Filename], *at)
		}
		result.Diagnostics = append(result.Diagnostics, described)
	}
	return result
}

// displayName makes a project file's name one that opens from the current folder.
func displayName(dir, name string) string {
	if !lang.OnDisk(name) || filepath.IsAbs(name) {
		return name
	}
	here, _ := os.Getwd()
	if relative, err := filepath.Rel(here, filepath.Join(dir, name)); err == nil {
		return relative
	}
	return name
}

func (d *Diagnostic) quote(source string, at hcl.Range) {
	const context = 120
	d.quoted = source != ""
	start := min(at.Start.Byte, len(source))
	before := source[max(0, start-context):start]
	before = before[strings.LastIndexByte(before, '\n')+1:]
	rest, _, _ := strings.Cut(source[start:min(len(source), start+context)], "\n")
	d.before, d.wrong = strings.ToValidUTF8(before, ""), rest[:max(0, min(len(rest), at.End.Byte-start))]
	d.Snippet = d.before + strings.ToValidUTF8(rest, "")
}

// Diagnostics prints each mistake with its line and a mark under the wrong part.
func (p *Printer) Diagnostics(result Validation) {
	const mostShown = 200
	untab := strings.NewReplacer("\t", "  ").Replace
	for _, d := range result.Diagnostics[:min(mostShown, len(result.Diagnostics))] {
		p.line(red("Error: "), bold(d.Summary))
		p.line()
		if d.File != "" {
			p.line(plain(fmt.Sprintf("  on %s line %d:", d.File, d.Line)))
		}
		if d.File != "" && d.quoted {
			number := fmt.Sprintf("%4d", d.Line)
			p.line(faint(number+" │ "), plain(untab(d.Snippet)))
			p.line(faint(strings.Repeat(" ", len(number))+" │ "+strings.Repeat(" ", width(untab(d.before)))), red(strings.Repeat("^", max(1, width(untab(d.wrong))))))
		}
		if d.File != "" {
			p.line()
		}
		p.block("", plain(d.Detail))
		p.line()
	}
	if total := len(result.Diagnostics); total > mostShown {
		p.Textf("The policy has %d errors. These are the first %d; --json lists all.", total, mostShown)
	} else if total > 1 {
		p.Textf("The policy has %d errors.", total)
	}
}

// Error prints why a command failed.
func (p *Printer) Error(err error) {
	first, rest, _ := strings.Cut(err.Error(), "\n")
	p.line(red("Error: "), plain(first))
	if rest != "" {
		p.block("", plain(rest))
	}
}
