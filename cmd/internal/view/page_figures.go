package view

import (
	"slices"

	"github.com/conductor/conductor/runtime/report"
)

// FiguresPage is what `stats` prints.
type FiguresPage struct {
	Total report.RunFigures `json:"total"`
	// Cost is the total's, marked if it is only known in part.
	Cost     string        `json:"cost"`
	Spending []FigureTable `json:"spending,omitempty"`
	Failures []FigureTable `json:"failures,omitempty"`
	Notes    []string      `json:"notes,omitempty"`
}

// FiguresPageOf leaves out the tables that are empty.
func FiguresPageOf(stats *report.Stats) FiguresPage {
	isEmpty := func(table FigureTable) bool { return table.Rows == nil }
	page := FiguresPage{
		Total: stats.Total, Cost: knownCost(stats.Total.Spending, 1),
		Spending: slices.DeleteFunc(spendingTables(stats), isEmpty), Failures: slices.DeleteFunc(gateTables(stats), isEmpty),
	}
	for _, note := range statsNotes(stats) {
		page.Notes = append(page.Notes, note.text)
	}
	return page
}
