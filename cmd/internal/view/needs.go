package view

import (
	"slices"
	"strings"

	"github.com/conductor/conductor/runtime"
)

// Tools is the result of `tools`.
type Tools struct {
	FormatVersion int            `json:"format_version"`
	Tools         []runtime.Need `json:"tools"`
}

// Needs prints where each tool is, or how to get it and which tiers it holds up.
func (p *Printer) Needs(needs []runtime.Need) {
	var rows [][]span
	for _, need := range needs {
		row := []span{bold(need.Name), faint(need.Version), plain(""), plain(need.Path)}
		var tiers []string
		for _, use := range need.Uses {
			if use.Blocks && !slices.Contains(tiers, use.Tier) {
				tiers = append(tiers, use.Tier)
			}
		}
		switch {
		case need.Path != "":
			row[2] = green("found")
		case len(tiers) > 0:
			row[2], row[3] = red("blocks "+strings.Join(tiers, ", ")), plain(need.Remedy)
		default:
			row[2], row[3] = yellow("missing"), plain(need.Remedy)
		}
		rows = append(rows, row)
	}
	p.table("  ", rows)
}
