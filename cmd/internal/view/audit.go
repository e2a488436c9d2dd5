package view

import (
	"cmp"
	"fmt"
	"strconv"
	"time"

	"github.com/conductor/conductor/runtime/audit"
	"github.com/conductor/conductor/runtime/machine"
)

// AuditTable has one row for each entry. The JSON has what a row cuts short.
type AuditTable struct{ rows [][]span }

// Audit prints the table.
func (p *Printer) Audit(table AuditTable) { p.table("", table.rows) }

// Add keeps only the rows, which are a fraction of their entries' size.
func (t *AuditTable) Add(entries []audit.Entry) {
	for _, entry := range entries {
		kind := plain(string(entry.Type))
		switch {
		case entry.Type == audit.Veto || entry.Failure != "" || entry.Verdict != "" && entry.Verdict != machine.Pass:
			kind = red(kind.text)
		case entry.Type == audit.Decision:
			kind = cyan(kind.text)
		case entry.To != "":
			kind = faint(kind.text)
		}
		t.rows = append(t.rows, []span{faint(strconv.Itoa(entry.Seq)), faint(entry.Time.UTC().Format(time.RFC3339)), kind, bold(entry.Node), plain(auditDetail(entry))})
	}
}

func auditDetail(e audit.Entry) string {
	what := cmp.Or(string(e.Verdict), string(e.Action), string(e.Work))
	switch {
	case e.To != "":
		what = when(e.From != "", e.From+" → ") + e.To
	case e.Type == audit.Result:
		what += " " + cmp.Or(string(e.Failure), "ended")
	case e.Type == audit.FixCycle:
		what = fmt.Sprintf("cycle %d", e.Cycle)
	case e.Type == audit.Early:
		what = count(e.Calls, "call")
	}
	price := ""
	if e.CostUSD != nil {
		price = dollars(*e.CostUSD)
	}
	return joined(what, string(e.Mode), when(len(e.Findings) > 0, count(len(e.Findings), "finding")),
		when(e.Agent != "", "agent."+e.Agent+" on executor."+e.Executor), e.Model, when(e.Scripted, "scripted"),
		when(e.Fixing, "a fix"), when(e.Attempt > 1, fmt.Sprintf("attempt %d", e.Attempt)), price, short(e.Commit), e.URL,
		when(e.By != "", when(e.Type == audit.Verdict, "overridden ")+"by "+e.By), excerpt(e.Note, 120))
}
