package view

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/conductor/conductor/cmd/internal/project"
)

// Initialised is what `init` found and wrote.
type Initialised struct {
	FormatVersion int `json:"format_version"`
	// Source is what the policy imports: Standard, or a copy of it.
	Standard string   `json:"standard"`
	Source   string   `json:"source"`
	Text     string   `json:"text"`
	Files    []string `json:"files"`
	// Kept is the policy that the project had already.
	Kept string `json:"kept,omitempty"`

	Stacks []string `json:"stacks"`
	Setup  string   `json:"setup"`
	Test   string   `json:"test"`
	Start  string   `json:"start"`
	Agents []string `json:"agents"`

	doubtfulStart bool
	result        string
}

// Describe takes in the starting policy, and the agent CLIs that are installed.
func (i *Initialised) Describe(starter project.Starter, installed []string) {
	found := starter.Found
	i.Text, i.Stacks, i.Agents = starter.Text, append([]string{}, found.Stacks...), append([]string{}, installed...)
	i.Setup, i.Test, i.Start, i.doubtfulStart = found.Setup, found.Test, when(!found.StartIsDoubtful, found.Start), found.StartIsDoubtful
}

// DescribeRoute takes in where a run's result would go.
func (i *Initialised) DescribeRoute(route project.Route) {
	if i.result = "a branch (" + route.Reason + ")"; route.Reason == "" {
		i.result = fmt.Sprintf("a pull request on %s, in %s", route.Destination.Forge, route.Destination.Project)
	}
}

// Initialised prints what was found, and what to do next.
func (p *Printer) Initialised(i Initialised) {
	for _, file := range i.Files {
		p.line(green("Wrote "), plain(file))
	}
	if i.Kept != "" {
		p.Textf("%s is left as it is. To use the copy, import %q there in place of %q.", i.Kept, i.Source, i.Standard)
		return
	}
	orElse := func(value, remedy string) span {
		if value == "" {
			return yellow(remedy)
		}
		return plain(value)
	}
	start := plain(cmp.Or(i.Start, "none found; only a web app needs one"))
	if i.doubtfulStart {
		start = yellow("a guess is commented out, since the app seems to need settings or a database")
	}
	p.line()
	p.table("  ", [][]span{
		{faint("Policy"), plain(when(i.Source != i.Standard, "your copy of ") + i.Standard)},
		{faint("Stack"), plain(cmp.Or(strings.Join(i.Stacks, ", "), "none found"))},
		{faint("Set-up"), plain(cmp.Or(i.Setup, "none"))},
		{faint("Tests"), orElse(i.Test, "none found; unless this is a new project, set `test` in the repo block")},
		{faint("Start"), start},
		{faint("Agents"), orElse(strings.Join(i.Agents, ", "), "none found; install Claude Code and log in before you apply")},
		{faint("Result"), plain(i.result)},
	})
	p.advise([]advice{
		{"conductor plan", "see each tier's steps, gates and budget"},
		{"conductor doctor", "check the logins, the sandbox and the tools"},
		{"conductor apply 'YOUR TASK'", "start a run, once you have committed the policy"},
	})
}
