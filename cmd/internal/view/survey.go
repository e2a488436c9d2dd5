package view

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/conductor/conductor/stdlib/survey"
)

// mostAdvice is how many findings that do not block are shown for one domain.
const mostAdvice = 10

func statusOf(o survey.Outcome) span {
	switch {
	case o.Waived:
		return faint("waived")
	case o.Status == survey.Pass:
		return green("pass")
	case o.Status == survey.Fail:
		return red("fail")
	case o.Status == survey.NotChecked:
		return yellow("not checked")
	}
	return faint("not applicable")
}

// Survey prints each domain's findings, a table of the domains, and the verdict.
func (p *Printer) Survey(report survey.Report) {
	var rows [][]span
	for _, o := range report.Domains {
		p.surveyDetails(o)
		about := joined(when(len(o.Findings) > 0, count(len(o.Findings), "finding")), excerpt(strings.TrimPrefix(o.Reason, "Waived: "), 100))
		rows = append(rows, []span{bold(o.Name), statusOf(o), faint(about)})
	}
	p.table("  ", rows)
	p.line()
	if report.Passed() {
		p.line(green("PASS"))
		return
	}
	failed, unchecked := report.Failed(), report.NotChecked()
	p.line(red("FAIL"), plain(" "+joined(
		when(len(failed) > 0, "failed: "+strings.Join(failed, ", ")), when(len(unchecked) > 0, "not checked: "+strings.Join(unchecked, ", ")))))
}

func (p *Printer) surveyDetails(o survey.Outcome) {
	if len(o.Findings) == 0 && o.Remedy == "" {
		return
	}
	p.line(bold(o.Name))
	advice := 0
	for i, finding := range o.Findings {
		severity := red(string(finding.Severity))
		if !finding.Fails() {
			if severity = yellow(string(finding.Severity)); advice == mostAdvice {
				p.line(faint(fmt.Sprintf("  and %d more that do not block; --json lists all", len(o.Findings)-i)))
				break
			}
			advice++
		}
		first, rest, _ := strings.Cut(finding.Message, "\n")
		p.line(plain("  "), severity, plain(" "), cyan(finding.Place()), plain(when(finding.Path != "", " ")+first))
		if rest != "" {
			p.block("      ", faint(rest))
		}
	}
	if o.Remedy != "" {
		p.block("  ", yellow(o.Reason))
		p.block("  ", plain(o.Remedy))
	}
	p.line()
}

// SurveyProgress shows which domains are still at work: on a terminal in one line
// that is redrawn, and elsewhere in a line for each that ends.
type SurveyProgress struct {
	ended   chan survey.Outcome
	stopped chan struct{}
}

// SurveyProgress has the printer to itself until Stop.
func (p *Printer) SurveyProgress(running []string) *SurveyProgress {
	s := &SurveyProgress{ended: make(chan survey.Outcome), stopped: make(chan struct{})}
	go func() {
		defer close(s.stopped)
		total, began, interval := len(running), time.Now(), heartbeat
		erase := func() { fmt.Fprint(p.out, when(p.terminal, "\r\x1b[K")) }
		if p.terminal {
			interval = time.Second / 4
		}
		ticks := time.NewTicker(interval)
		defer ticks.Stop()
		for more := true; more; _ = p.Flush() {
			var o survey.Outcome
			select {
			case o, more = <-s.ended:
				running = slices.DeleteFunc(running, func(name string) bool { return name == o.Name })
				if more && !p.terminal {
					p.line(plain(fmt.Sprintf("[%d/%d] %s: ", total-len(running), total, o.Name)), statusOf(o), plain(" ("+duration(o.Took)+")"))
				}
				if !more {
					erase()
				}
			case <-ticks.C:
				erase()
				p.write(faint(excerpt(fmt.Sprintf("[%d/%d] %s · %s", total-len(running), total, duration(time.Since(began)), some(running, 4)), 79)))
				if !p.terminal {
					p.line()
				}
			}
		}
	}()
	return s
}

// Ended takes the news of one domain.
func (s *SurveyProgress) Ended(o survey.Outcome) { s.ended <- o }

// Stop takes the last line off the screen.
func (s *SurveyProgress) Stop() {
	close(s.ended)
	<-s.stopped
}
