package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/machine"
)

// Progress counts requirements by status. Total leaves out the withdrawn.
type Progress struct {
	Total       int `json:"total"`
	Pending     int `json:"pending"`
	InProgress  int `json:"in_progress"`
	Implemented int `json:"implemented"`
	Tested      int `json:"tested"`
	Complete    int `json:"complete"`
	Withdrawn   int `json:"withdrawn"`
}

func progressOf(requirements []runtime.Requirement) Progress {
	counts := map[runtime.RequirementStatus]int{}
	for _, r := range requirements {
		counts[r.Status]++
	}
	return Progress{
		Total: len(requirements) - counts[runtime.Withdrawn], Pending: counts[runtime.Pending], InProgress: counts[runtime.InProgress],
		Implemented: counts[runtime.Implemented], Tested: counts[runtime.Tested], Complete: counts[runtime.Complete], Withdrawn: counts[runtime.Withdrawn],
	}
}

// requirementsOf names the delivered commit in place of those that it squashes.
func requirementsOf(state *machine.State) []runtime.Requirement {
	requirements := append([]runtime.Requirement{}, state.Requirements()...)
	for i := range requirements {
		if r := &requirements[i]; state.Repo.Squash && state.Delivered() && r.Built() {
			r.Commits = []string{state.Tip.Commit}
		}
	}
	return requirements
}

// requirements lists those that this run worked on, and returns false if it traces none.
func (m *markdown) requirements(state *machine.State, line *machine.Line) bool {
	all := state.Requirements()
	if line.Item != nil || len(all) == 0 {
		return false
	}
	own := slices.DeleteFunc(slices.Clone(all), runtime.Requirement.Settled)
	var rows [][]string
	for _, r := range own {
		var commits, tests []string
		for _, commit := range r.Commits {
			commits = append(commits, text(fmt.Sprintf("%.10s", commit)))
		}
		if state.Repo.Squash && r.Built() {
			commits = []string{"squashed"}
		}
		for _, test := range r.Tests {
			tests = append(tests, code(test))
		}
		spec := ""
		if r.Spec != "" {
			spec = code(r.Spec)
		}
		rows = append(rows, []string{"**" + text(r.ID) + "** " + text(r.Description), text(string(r.Status)), spec, strings.Join(commits, "<br>"), strings.Join(tests, "<br>")})
	}
	progress, unlisted := progressOf(all), ""
	if len(own) < len(all) {
		unlisted = fmt.Sprintf(" The table leaves out %d from earlier runs.", len(all)-len(own))
	}
	m.paragraphf("## Requirements\n\n%d of %d complete.%s", progress.Complete, progress.Total, unlisted)
	m.table([]string{"Requirement", "Status", "Spec", "Commits", "Tests that conductor saw pass"}, rows)
	return true
}
