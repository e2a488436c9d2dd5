package harden

import (
	"path"
	"slices"

	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/stdlib/survey"
	"github.com/conductor/conductor/stdlib/survey/internal/source"
)

// otherManifests declare dependencies in ecosystems that are not scanned.
var otherManifests = []string{
	"Cargo.toml", "Cargo.lock", "pom.xml", "build.gradle", "build.gradle.kts", "build.sbt", "Gemfile", "Gemfile.lock",
	"composer.json", "composer.lock", "packages.lock.json", "Package.swift", "mix.exs", "pubspec.yaml", "conanfile.txt", "vcpkg.json",
}

// unscanned lists the files that a domain should examine and has no scanner for. They
// count only in a project that is mostly in such languages, which is known before a run.
func (s Scope) unscanned(p *survey.Project, domain string) []string {
	balance := 0
	for _, file := range Scope(nil).files(p, domain) {
		switch language := source.LanguageOf(file); {
		case !isProduct(file):
		case language.IsUnparsed():
			balance++
		case language.IsParsed():
			balance--
		}
	}
	if balance <= 0 {
		return nil
	}
	return slices.DeleteFunc(s.files(p, domain), func(file string) bool {
		if domain == SAST {
			return !isProduct(file) || !source.LanguageOf(file).IsUnparsed()
		}
		return !isProduct(file) || !slices.Contains(otherManifests, path.Base(file)) && path.Ext(file) != ".csproj"
	})
}

func (s Scope) reportUnscanned(p *survey.Project, domain string, outcome *outcome) {
	if files := s.unscanned(p, domain); len(files) > 0 {
		outcome.add(nil, gap{"no scanner reads " + firstFew(files), "give this domain a command of its own in the policy, or waive it"})
	}
}

func (s Scope) commandNeeds(p *survey.Project, domain string) []runtime.Need {
	if len(s.unscanned(p, domain)) == 0 {
		return nil
	}
	return survey.CommandNeeds(domain, `waive = "conductor has no scanner for this project's language"`)
}
