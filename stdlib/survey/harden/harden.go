// Package harden looks for secrets, dangerous calls and vulnerable dependencies. It
// makes the few fixes that preserve behaviour, and writes specs for the rest.
package harden

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/stdlib/survey"
	"github.com/conductor/conductor/stdlib/survey/internal/source"
	"github.com/conductor/conductor/stdlib/survey/secrets"
)

// The names of the domains.
const (
	Secrets         = "secrets"
	SAST            = "sast"
	Vulnerabilities = "vulnerabilities"
)

// Scope says which files to examine. A nil Scope takes all.
type Scope func(file string) bool

func (s Scope) files(p *survey.Project, domain string) []string {
	return slices.DeleteFunc(slices.Clone(p.Files), func(file string) bool { return s != nil && !s(file) || p.Excludes(domain, file) })
}

// Domains returns the three scanners.
func (s Scope) Domains() []survey.Domain {
	return []survey.Domain{
		{Name: Secrets, Check: s.secrets},
		{Name: SAST, Check: s.sast, Needs: s.sastNeeds, OtherNeeds: func(p *survey.Project) []runtime.Need {
			return s.commandNeeds(p, SAST)
		}},
		{Name: Vulnerabilities, Check: s.vulnerabilities, Needs: s.vulnerabilityNeeds, OtherNeeds: func(p *survey.Project) []runtime.Need {
			return append(s.databaseNeeds(p), s.commandNeeds(p, Vulnerabilities)...)
		}},
	}
}

func (s Scope) secrets(ctx context.Context, p *survey.Project) survey.Result {
	var outcome outcome
	outcome.add(secrets.Find(ctx, p.FS, s.files(p, Secrets)))
	return outcome.result("")
}

// isProduct rules out tests and examples, others' code, and what is built from another file.
// Unlike a source.Role, it trusts no folder for being called generated.
func isProduct(file string) bool {
	return !strings.Contains(file, ".min.") && !slices.ContainsFunc(strings.Split(path.Dir(file), "/"), source.IsVendorFolder) && !survey.Illustrative(file)
}
