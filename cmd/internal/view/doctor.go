package view

import "strings"

// Health is how one thing that a run may need stands.
type Health string

// The kinds of health. Only Broken stops a run.
const (
	Sound  Health = "ok"
	Noted  Health = "info"
	Warned Health = "warning"
	Broken Health = "failed"
)

// Diagnosis is one row of `doctor`. Where something is wrong, Detail says how to mend it.
type Diagnosis struct {
	ID     string `json:"id"`
	Status Health `json:"status"`
	Detail string `json:"detail"`
	// Blocks lists the tiers in which no run can start for want of it.
	Blocks []string `json:"blocks,omitempty"`
}

// Checkup is what `doctor --json` prints.
type Checkup struct {
	FormatVersion int         `json:"format_version"`
	Ready         bool        `json:"ready"`
	Checks        []Diagnosis `json:"checks"`
	// BlockedTiers are those that some check blocks, from the lowest.
	BlockedTiers []string `json:"blocked_tiers,omitempty"`
}

// Checkup prints a row for each check, and what they come to.
func (p *Printer) Checkup(checkup Checkup) {
	marks := map[Health]span{Sound: green("✓"), Noted: faint("·"), Warned: yellow("!"), Broken: red("✗")}
	var rows [][]span
	broken := 0
	for _, check := range checkup.Checks {
		mark, id := marks[check.Status], bold(check.ID)
		for line := range strings.SplitSeq(check.Detail, "\n") {
			if line != "" {
				rows, mark, id = append(rows, []span{mark, id, plain(line)}), plain(""), plain("")
			}
		}
		if check.Status == Broken {
			broken++
		}
	}
	p.table("", rows)
	p.line()
	switch {
	case !checkup.Ready:
		p.line(red("Mend " + count(broken, "thing") + " before a run."))
	case len(checkup.BlockedTiers) > 0:
		p.line(green("Ready for a run, "), yellow("but a task of tier "+strings.Join(checkup.BlockedTiers, " or ")+" is refused until it has what it needs."))
	default:
		p.line(green("Ready for a run."))
	}
}
