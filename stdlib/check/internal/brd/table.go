package brd

import (
	"slices"
	"strings"
)

// takeCells reads a requirement that is one row of a table, with its id in the first column.
func (d *draft) takeCells(l line) {
	cells := cellsOf(l.plain)
	d.title, d.part = "", inRemarks
	for i := 1; i < min(len(cells), len(l.columns)); i++ {
		switch name, cell := l.columns[i], cells[i]; {
		case isCriteriaLabel(name):
			for criterion := range strings.SplitSeq(strings.NewReplacer("<br/>", "<br>", "<br />", "<br>").Replace(cell), "<br>") {
				criterion = strings.TrimSpace(criterion)
				d.addCriterion(criterion[len(syntax().item.FindString(criterion)):])
			}
		case name == "category":
			d.Category = strings.ToLower(cell)
		case name == "priority":
			d.Priority = strings.ToLower(cell)
		case name == "status":
			d.Withdrawn = d.Withdrawn || strings.HasPrefix(strings.ToLower(cell), "withdrawn")
		case slices.Contains([]string{"source", "rationale", "notes"}, name):
		case d.title == "":
			d.title = cell
		default:
			d.body = append(d.body, cell)
		}
	}
}
