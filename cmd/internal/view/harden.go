package view

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/conductor/conductor/stdlib/survey"
	"github.com/conductor/conductor/stdlib/survey/harden"
)

// Hardening is the result of `harden --fix`.
type Hardening struct {
	Report survey.Report
	Fixing harden.Fixing
	Todos  []harden.Todo
}

// MarshalJSON adds to the fields of the report.
func (h Hardening) MarshalJSON() ([]byte, error) {
	report, err := json.Marshal(h.Report)
	if err != nil {
		return nil, err
	}
	more, err := json.Marshal(struct {
		Fixed    []harden.Fix  `json:"auto_fixed"`
		Withheld string        `json:"fixes_withheld,omitempty"`
		Todos    []harden.Todo `json:"requires_review"`
	}{append([]harden.Fix{}, h.Fixing.Fixed...), h.Fixing.Withheld, append([]harden.Todo{}, h.Todos...)})
	if err != nil {
		return nil, err
	}
	return slices.Concat(report[:len(report)-1], []byte(","), more[1:]), nil
}

// Hardening prints what was changed, and then the report.
func (p *Printer) Hardening(h Hardening) {
	for _, fix := range h.Fixing.Fixed {
		p.line(green("fixed "), cyan(fmt.Sprintf("%s:%d", fix.File, fix.Line)), plain(" "+fix.Issue+": "+fix.Fix))
	}
	if h.Fixing.Withheld != "" {
		p.Warnf("%s", h.Fixing.Withheld)
	} else if len(h.Fixing.Fixed) == 0 {
		p.Textf("Nothing can be fixed without changing behaviour.")
	}
	shown := map[string]bool{}
	for _, todo := range h.Todos {
		if !shown[todo.TodoFile] {
			shown[todo.TodoFile] = true
			p.line(yellow("to do "), plain(todo.TodoFile))
		}
	}
	p.line()
	p.Survey(h.Report)
}
