package limit

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/github/go-spdx/v2/spdxexp"
	"github.com/github/go-spdx/v2/spdxexp/spdxlicenses"
	"github.com/zclconf/go-cty/cty"

	"github.com/conductor/conductor/lang"
	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/stdlib/survey"
)

// dependency is a package that ships with the project, directly or not.
type dependency struct {
	name string
	// licence is an SPDX expression, or empty if it is unknown.
	licence string
	// file is the manifest or lock file that brings it in.
	file string
}

type rules struct {
	deny, allow, except []string
	rejectDual          bool
}

func rulesOf(settings cty.Value) (rules, error) {
	r := rules{listOf(settings, "deny"), listOf(settings, "allow"), listOf(settings, "except"), !settings.GetAttr("reject_dual").RawEquals(cty.False)}
	if r.deny == nil && r.allow == nil {
		r.deny = []string{"GPL", "AGPL", "SSPL"}
	}
	known := slices.Concat(spdxlicenses.GetLicenses(), spdxlicenses.GetDeprecated())
	for _, name := range slices.Concat(r.deny, r.allow) {
		if !strings.HasPrefix(name, "LicenseRef-") && !slices.ContainsFunc(known, func(id string) bool { return names([]string{name}, id) }) {
			return r, fmt.Errorf("no SPDX licence id is or starts with %q. %s", name, lang.Suggest(name, known))
		}
	}
	return r, nil
}

// names takes GPL for GPL-2.0-only, but not for LGPL-2.1-only.
func names(list []string, id string) bool {
	id, _, _ = strings.Cut(strings.ToLower(id), " ") // an exception leaves a licence what it is
	return slices.ContainsFunc(list, func(name string) bool {
		return strings.HasPrefix(strings.TrimSuffix(id, "+")+"-", strings.ToLower(name)+"-")
	})
}

// judge returns a finding with no place, if there is anything to say.
func (r rules) judge(d dependency) (runtime.Finding, bool) {
	if slices.Contains(r.except, d.name) {
		return runtime.Finding{}, false
	}
	ids, err := spdxexp.ExtractLicenses(d.licence)
	if err != nil {
		unknown := runtime.Finding{Severity: runtime.Medium, Type: "unknown_license", Message: "The licence of " + d.name + " is unknown."}
		if r.allow != nil {
			unknown.Severity = runtime.High
		}
		return unknown, true
	}
	accepted := slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return names(r.deny, id) || r.allow != nil && !names(r.allow, id) })
	choosable, _ := spdxexp.Satisfies(d.licence, accepted) // with nothing accepted, it is an error and false
	why := "which is refused"
	switch {
	case len(accepted) == len(ids):
		return runtime.Finding{}, false
	case !choosable:
	case r.rejectDual && slices.ContainsFunc(ids, func(id string) bool {
		return names(r.deny, id) || r.deny == nil && !names(r.allow, id) && isCopyleft(id)
	}):
		why = "and a choice that includes a refused licence is refused too"
	default:
		return runtime.Finding{}, false
	}
	return runtime.Finding{Severity: runtime.High, Type: "license", Message: fmt.Sprintf("%s is under %s, %s.", d.name, d.licence, why)}, true
}

func isCopyleft(id string) bool { return names([]string{"GPL", "AGPL", "SSPL"}, id) }

func licences(ctx context.Context, request runtime.CheckRequest) (runtime.CheckReport, error) {
	r, err := rulesOf(request.Settings)
	if err != nil {
		return runtime.CheckReport{}, err
	}
	return gate(ctx, request, nil, survey.Domain{Name: "licenses", Check: r.check})
}

func (r rules) check(ctx context.Context, p *survey.Project) survey.Result {
	result := survey.Result{Status: survey.NotApplicable}
	var gaps []error
	for _, file := range p.Files {
		list := listerOf(file)
		if list == nil || survey.Illustrative(file) || strings.Contains("/"+file, "/node_modules/") || strings.Contains("/"+file, "/vendor/") {
			continue
		}
		result.Status = survey.Pass
		dependencies, err := list(ctx, p, file)
		if err != nil {
			gaps = append(gaps, fmt.Errorf("%s: %w", file, err))
		}
		for _, d := range dependencies {
			// With no line, a dependency that the base has is still known after an upgrade.
			if finding, found := r.judge(d); found {
				finding.Path = d.file
				result.Findings = append(result.Findings, finding)
			}
		}
	}
	if gaps != nil {
		result.Status, result.Reason, result.Remedy = survey.NotChecked, errors.Join(gaps...).Error(), "Give the repo block a `setup` that installs the dependencies."
	}
	return result
}

// listerOf is nil for a file that is no manifest. A lister may return dependencies beside an error.
func listerOf(file string) func(context.Context, *survey.Project, string) ([]dependency, error) {
	switch path.Base(file) {
	case "go.mod":
		return goDependencies
	case "package.json":
		return npmDependencies
	case "pyproject.toml", "requirements.txt":
		return pythonDependencies
	}
	return nil
}

func readText(fsys fs.FS, name string) (string, error) {
	data, err := fs.ReadFile(fsys, name)
	if err != nil {
		return "", err
	}
	return lang.DecodeText(data)
}

func notInstalled(missing []string) error {
	if len(missing) == 0 {
		return nil
	}
	return fmt.Errorf("not installed: %s", strings.Join(missing[:min(len(missing), 10)], ", "))
}
