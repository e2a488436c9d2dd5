package view

import (
	"fmt"
	"strings"

	"github.com/conductor/conductor/compiler"
	"github.com/conductor/conductor/runtime/evidence"
	"github.com/conductor/conductor/runtime/local"
)

// Verdict prints what `verify` found.
func (p *Printer) Verdict(verdict evidence.Verdict) {
	run := verdict.Run
	if verdict.Verified {
		p.line(green("Verified. "), plain(fmt.Sprintf("Commit %s went through every gate of tier %s, in order.", short(verdict.Commit), run.Tier)))
	} else {
		p.line(red("Not verified."))
	}
	for _, problem := range verdict.Problems {
		p.line(red("  ✗ "), plain(problem))
	}
	for _, caveat := range verdict.Caveats {
		p.line(yellow("  ! "), plain(caveat))
	}
	p.line()
	p.table("  ", [][]span{
		{faint("Run"), plain(run.RunID)},
		{faint("Base"), plain(verdict.BaseCommit + when(verdict.Repo != "", " in "+verdict.Repo))},
		{faint("Policy"), plain(verdict.PolicyHash)},
		{faint("Cost"), plain(runCost(run))},
	})
	var rows [][]span
	for _, node := range run.Nodes {
		if node.Kind == compiler.GateNode || node.Kind == compiler.ApprovalNode {
			row := statusRow(node)
			rows = append(rows, []span{row[0], row[1], faint(joined(when(node.CheckedTree != "", "tree "+short(node.CheckedTree)), node.Model, row[2].text))})
		}
	}
	if len(rows) > 0 {
		p.line()
		p.table("  ", rows)
	}
	p.line()
	p.block("", faint("The evidence is not signed. It shows what the run's machine recorded, and is as honest as whoever held that machine."))
}

// Remains prints what a reset removes and keeps, or has done.
func (p *Printer) Remains(remains local.Remains, done bool) {
	if done {
		p.line(bold("Run " + remains.RunID + " is reset. Removed:"))
	} else {
		p.line(bold("Resetting run " + remains.RunID + " removes, after saving any unfinished work to a ref:"))
	}
	p.line(red("  - "), plain(remains.Dir), faint("  its journal and logs"))
	for _, dir := range remains.Worktrees {
		p.line(red("  - "), plain(dir), faint("  a worktree, with its ignored files"))
	}
	p.line(bold("Kept in the repository:"))
	checkpoints := 0
	for _, ref := range remains.Refs {
		if strings.Contains(ref, "/work/") {
			checkpoints++
		} else if !strings.Contains(ref, "/placed/") {
			p.line(plain("    " + ref))
		}
	}
	if checkpoints > 0 {
		p.line(plain(fmt.Sprintf("    refs/conductor/%s/work/*", remains.RunID)), faint("  "+count(checkpoints, "checkpoint")))
	}
}

// Heading prints a title between logs.
func (p *Printer) Heading(title string) { p.line(bold("── " + title)) }
