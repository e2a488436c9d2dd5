// Package limit holds the built-in checks that are meant for hard limits. A repository's
// survey block does not loosen them: their exceptions are their own settings.
package limit

import (
	"context"
	"errors"

	"github.com/zclconf/go-cty/cty"

	"github.com/conductor/conductor/compiler"
	"github.com/conductor/conductor/compiler/glob"
	"github.com/conductor/conductor/lang"
	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/stdlib/survey"
	"github.com/conductor/conductor/stdlib/survey/harden"
)

// Kinds returns the checks.
func Kinds() []runtime.CheckKind {
	return []runtime.CheckKind{
		{Run: noSecrets, Schema: compiler.CheckSchema{
			Kind: "secrets", Doc: "Fails if the change adds a credential. It needs no tool.",
			Settings: []lang.AttrSchema{{Name: "exclude", Type: lang.Globs, Doc: "Files that may hold one."}},
		}},
		{Run: licences, Needs: validated(rulesOf), Schema: compiler.CheckSchema{
			Kind: "licenses", Doc: "Fails if the change adds a Go, npm or Python dependency whose licence is refused.",
			Settings: []lang.AttrSchema{
				{Name: "deny", Type: lang.Strings, Doc: "SPDX ids, or their starts such as `GPL`. With neither list given: GPL, AGPL and SSPL."},
				{Name: "allow", Type: lang.Strings, Doc: "If given, any other licence is refused, and so is an unknown one."},
				{Name: "reject_dual", Type: lang.Bool, Doc: "Whether a choice such as `MIT OR GPL-2.0-only` is refused for its denied part. The default is true."},
				{Name: "except", Type: lang.Strings, Doc: "The names of dependencies that are accepted whatever their licence."},
			},
		}},
		{Run: fileSize, Needs: validated(maxOf), Schema: compiler.CheckSchema{
			Kind: "file_size", Doc: "Builds, then fails if the matching files are together larger than a limit.",
			Settings: []lang.AttrSchema{
				{Name: "files", Type: lang.Globs, Required: true, Doc: "What to measure. Git may ignore it."},
				{Name: "max", Type: lang.String, Required: true, Doc: "Such as `500KB` (of 1,000 bytes) or `2MiB`."},
				{Name: "build", Type: lang.Command, Doc: "Makes the files."},
				{Name: "gzip", Type: lang.Bool, Doc: "Measures each file compressed."},
			},
		}},
	}
}

// validated needs nothing, but has a mistake in the settings refused before any spend.
func validated[T any](read func(cty.Value) (T, error)) func(context.Context, runtime.NeedsRequest) ([]runtime.Need, error) {
	return func(_ context.Context, request runtime.NeedsRequest) ([]runtime.Need, error) {
		_, err := read(request.Settings)
		return nil, err
	}
}

func listOf(settings cty.Value, name string) []string { return runtime.Strings(settings.GetAttr(name)) }

func noSecrets(ctx context.Context, request runtime.CheckRequest) (runtime.CheckReport, error) {
	exclude, err := glob.New(listOf(request.Settings, "exclude"))
	if err != nil {
		return runtime.CheckReport{}, err
	}
	scope, err := harden.Changed(ctx, request)
	if err != nil {
		return runtime.CheckReport{}, err
	}
	domains, _ := survey.Choose(scope.Domains(), []string{harden.Secrets}) // it is one of them
	return gate(ctx, request, exclude, domains[0])
}

// gate is survey.Gate for a domain that no survey block can waive, so it offers no waiver.
func gate(ctx context.Context, request runtime.CheckRequest, exclude *glob.Set, domain survey.Domain) (runtime.CheckReport, error) {
	advisory := request.Advisory
	request.Survey, request.Advisory = compiler.Survey{Exclude: exclude}, true
	report, err := survey.Gate(ctx, request, domain.Name, []survey.Domain{domain})
	for _, finding := range report.Findings {
		if finding.Type == string(survey.NotChecked) && !advisory {
			return runtime.CheckReport{}, errors.New(finding.Message)
		}
	}
	return report, err
}
