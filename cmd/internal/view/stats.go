package view

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/conductor/conductor/compiler"
	"github.com/conductor/conductor/runtime/report"
)

// Stats prints figures across runs, within 80 columns.
func (p *Printer) Stats(stats *report.Stats) {
	total, period := stats.Total, when(!stats.Since.IsZero(), " since "+stats.Since.Local().Format("2006-01-02 15:04"))
	if total.Runs == 0 {
		p.Textf("There are no %sruns here%s.", cmp.Or(when(stats.Scripted, "scripted "), when(stats.LeftOut.Runs > 0, "real ")), cmp.Or(period, " yet"))
	} else {
		p.line(bold(count(total.Runs, when(stats.Scripted, "scripted ")+"run") + period))
		p.line(plain(joined(knownCost(total.Spending, 1)+" in "+count(total.Calls, "call"), seconds(total.ActiveSeconds)+" of work", fmt.Sprintf("%d done", total.Done))))
	}
	if stats.Scripted && total.Runs > 0 {
		p.Warnf("Scripts gave these answers and their prices. No money was spent on them.")
	}
	for _, table := range append(spendingTables(stats), gateTables(stats)...) {
		p.figures(table.Names, table.Heads, table.Rows)
		if table.More > 0 {
			p.line(faint(fmt.Sprintf("and %d more, which --json lists", table.More)))
		}
	}
	notes := statsNotes(stats)
	if len(notes) > 0 {
		p.line()
	}
	for _, note := range notes {
		p.line(note)
	}
}

// FigureTable has names in its first columns, and numbers in the rest.
type FigureTable struct {
	Title string     `json:"title"`
	Names int        `json:"names"`
	Heads []string   `json:"heads,omitempty"`
	Rows  [][]string `json:"rows,omitempty"`
	// Sizes has, for each row, the amount that the title speaks of. More counts the rows left out.
	Sizes []float64 `json:"sizes,omitempty"`
	More  int       `json:"more"`
}

func (t *FigureTable) add(size float64, row ...string) {
	t.Sizes, t.Rows = append(t.Sizes, size), append(t.Rows, row)
}

func spendingTables(stats *report.Stats) []FigureTable {
	tiers := FigureTable{Title: "Cost by tier", Names: 1, Heads: []string{"Tier", "Runs", "Done", "Lifted", "Cost", "Cost/run", "Work/run"}}
	agents := FigureTable{Title: "Cost by agent", Names: 1, Heads: []string{"Agent", "Calls", "Failed", "Cost", "Cost/call", "Time"}}
	models := FigureTable{Title: "Cost by model", Names: 1, Heads: []string{"Model", "Calls", "Failed", "Cost", "Cost/call", "Time"}}
	for _, tier := range stats.Tiers {
		tiers.add(tier.CostUSD,
			tier.Tier, strconv.Itoa(tier.Runs), strconv.Itoa(tier.Done), orDash(tier.Lifted), knownCost(tier.Spending, 1), knownCost(tier.Spending, tier.Runs),
			seconds(tier.ActiveSeconds/float64(tier.Runs)),
		)
	}
	row := func(name string, spent report.Spending) []string {
		each := "unknown"
		if priced := spent.Calls - spent.Unknown(); priced > 0 {
			each = dollars(spent.CostUSD / float64(priced))
		}
		return []string{name, strconv.Itoa(spent.Calls), orDash(spent.FailedCalls), knownCost(spent, 1), each, cmp.Or(when(spent.Seconds == 0, "-"), seconds(spent.Seconds))}
	}
	for _, agent := range stats.Agents {
		agents.add(agent.CostUSD, row(agent.Agent, agent.Spending)...)
	}
	for _, model := range stats.Models {
		models.add(model.CostUSD, row(model.Kind+" "+cmp.Or(model.Model, "(default)"), model.Spending)...)
	}
	return []FigureTable{tiers, agents, models}
}

func gateTables(stats *report.Stats) []FigureTable {
	const mostChecks = 10
	gates := FigureTable{Title: "Failures by gate", Names: 2, Heads: []string{"Gate", "Tier", "Reached", "1st pass", "Failed", "Fixes", "Overridden"}}
	checks := FigureTable{Title: "Failures by check", Names: 3, Heads: []string{"Failing check", "Gate", "Tier", "Ran", "Failed", "Rate"}}
	for _, gate := range stats.Gates {
		gates.add(float64(gate.Failures+gate.Inconclusive),
			gate.Gate+when(gate.Mode != compiler.Blocking, "*"), gate.Tier, strconv.Itoa(gate.Reached), share(gate.FirstPass, gate.Reached),
			orDash(gate.Failures+gate.Inconclusive), orDash(gate.FixCycles), orDash(gate.Overridden),
		)
	}
	for _, check := range stats.Checks {
		if check.Failures > 0 && len(checks.Rows) == mostChecks {
			checks.More++
		} else if check.Failures > 0 {
			checks.add(float64(check.Failures), check.Check, check.Gate, check.Tier, strconv.Itoa(check.Ran), strconv.Itoa(check.Failures), share(check.Failures, check.Ran))
		}
	}
	return []FigureTable{gates, checks}
}

func statsNotes(stats *report.Stats) (notes []span) {
	if slices.ContainsFunc(stats.Gates, func(gate report.GateFigures) bool { return gate.Mode != compiler.Blocking }) {
		notes = append(notes, faint("* advisory"))
	}
	if unknown := stats.Total.Unknown(); unknown > 0 {
		notes = append(notes, yellow(fmt.Sprintf("+ lacks the cost of %s, which is not known", count(unknown, "call"))))
	}
	if left := stats.LeftOut; left.Runs+left.Calls > 0 {
		kind, command := "scripted ", "conductor stats --scripted"
		if stats.Scripted {
			kind, command = "real ", "conductor stats"
		}
		what := joined(when(left.Runs > 0, count(left.Runs, kind+"run")), when(left.Calls > 0, count(left.Calls, kind+"call")))
		notes = append(notes, faint("Left out: "+what+". See: "+command))
	}
	if damaged := len(stats.Damaged); damaged > 0 {
		notes = append(notes, red("Left out: "+count(damaged, "damaged run")+". See: conductor runs"))
	}
	return notes
}

// knownCost never shows as an exact amount what is only known in part.
func knownCost(spent report.Spending, shares int) string {
	if spent.Unknown() > 0 && spent.Unknown() == spent.Calls {
		return "unknown"
	}
	return dollars(spent.CostUSD/float64(shares)) + when(spent.Unknown() > 0, "+")
}

func orDash(n int) string { return cmp.Or(when(n == 0, "-"), strconv.Itoa(n)) }

// share is 0% or 100% only where that is exact.
func share(part, whole int) string {
	percent := (200*part + whole) / max(1, 2*whole)
	if 0 < part && part < whole {
		percent = min(99, max(1, percent))
	}
	return fmt.Sprintf("%d%%", percent)
}

// figures prints a table whose first columns hold names, and the rest numbers. It shortens
// the longest names until it fits.
func (p *Printer) figures(names int, heads []string, rows [][]string) {
	const columns, gap, shortest = 80, 2, 8
	if len(rows) == 0 {
		return
	}
	rows = append([][]string{heads}, rows...)
	widths, room := make([]int, len(heads)), columns+gap
	for i := range heads {
		for _, row := range rows {
			row[i] = harmless(row[i])
			widths[i] = max(widths[i], width(row[i]))
		}
		room -= widths[i] + gap
	}
	for ; room < 0 && slices.Max(widths[:names]) > shortest; room++ {
		widths[slices.Index(widths, slices.Max(widths[:names]))]--
	}
	p.line()
	for at, row := range rows {
		cells := make([]string, len(row))
		for i, text := range row {
			if cells[i] = fmt.Sprintf("%*s", widths[i], text); i < names {
				name := withoutMiddle(text, widths[i])
				cells[i] = name + strings.Repeat(" ", max(0, widths[i]-width(name)))
			}
		}
		line := plain(strings.Join(cells, strings.Repeat(" ", gap)))
		if at == 0 {
			line = bold(line.text)
		}
		p.line(line)
	}
}

// withoutMiddle keeps both ends of a name, since models often differ only in the last part.
func withoutMiddle(name string, cells int) string {
	if width(name) <= cells {
		return name
	}
	start := strings.TrimSuffix(row{plain(name)}.fit(cells/2 + 1)[0].text, "…")
	return start + ending(name, cells-width(start))
}
