package compiler

import (
	"slices"
	"strings"

	"github.com/conductor/conductor/compiler/glob"
	"github.com/conductor/conductor/lang"
)

// Survey is how a policy adjusts the examination of a repository.
type Survey struct {
	// Exclude may be nil.
	Exclude *glob.Set
	Offline bool
	Domains map[string]SurveyDomain
}

// SurveyDomain adjusts one domain. Each field may be empty.
type SurveyDomain struct {
	Run     []string
	Waiver  string
	Exclude *glob.Set
}

func (s scope) survey(block *lang.Block) Survey {
	if block == nil {
		return Survey{}
	}
	survey := Survey{Exclude: s.globs(block.Attr("exclude")), Offline: s.flag(block.Attr("offline")), Domains: map[string]SurveyDomain{}}
	for _, domain := range block.All("domain") {
		if !slices.Contains(s.catalog.Domains, domain.Name) {
			s.errorf(domain.NameRange, "Unknown domain", "There is no domain %q. %s", domain.Name, lang.Suggest(domain.Name, s.catalog.Domains))
		}
		survey.Domains[domain.Name] = SurveyDomain{
			Run:     s.command(domain, "run").ConstantArgv(),
			Waiver:  s.strWhere(domain.Attr("waive"), isReason, "the reason, in words"),
			Exclude: s.globs(domain.Attr("exclude")),
		}
	}
	return survey
}

func isReason(text string) bool { return strings.TrimSpace(text) != "" }

// ConstantArgv is Argv for a command that needs nothing of a run, as those of a
// repository do. It returns nil for a nil command.
func (c *Command) ConstantArgv() []string {
	if c == nil {
		return nil
	}
	argv, _ := c.Argv(nil)
	return argv
}
