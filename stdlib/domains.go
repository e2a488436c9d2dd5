package stdlib

import (
	"slices"

	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/stdlib/check"
	"github.com/conductor/conductor/stdlib/survey"
	"github.com/conductor/conductor/stdlib/survey/build"
	"github.com/conductor/conductor/stdlib/survey/configuration"
	"github.com/conductor/conductor/stdlib/survey/containers"
	"github.com/conductor/conductor/stdlib/survey/deadcode"
	"github.com/conductor/conductor/stdlib/survey/dependencies"
	"github.com/conductor/conductor/stdlib/survey/harden"
	"github.com/conductor/conductor/stdlib/survey/limit"
	"github.com/conductor/conductor/stdlib/survey/links"
	"github.com/conductor/conductor/stdlib/survey/web"
)

// Completeness returns the domains of `conductor check`, in the order of its report.
func Completeness() []survey.Domain {
	return []survey.Domain{
		build.Following(dependencies.Domain), build.Following(deadcode.Domain), configuration.Domain, build.Following(links.Domain), build.Following(links.Assets),

		build.Domain(), check.Tests(), web.Routes(), web.API(), web.UI(), build.Following(containers.Domain()), check.BRD(),
	}
}

// domains returns all that a policy's survey block can name.
func domains() []survey.Domain {
	return slices.Concat(Completeness(), harden.Scope(nil).Domains())
}

func checkKinds() []runtime.CheckKind {
	return append(slices.Concat(check.Kinds(), harden.Kinds(), limit.Kinds()),
		survey.Kind("completeness", "Runs the domains of `conductor check`. What the base has too does not block.", Completeness()),
	)
}
