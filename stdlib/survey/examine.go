package survey

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/conductor/conductor/lang"
	"github.com/conductor/conductor/runtime"
)

// deadline bounds a whole examination.
const deadline = time.Hour

// Names lists domains by name.
func Names(domains []Domain) (names []string) {
	for _, domain := range domains {
		names = append(names, domain.Name)
	}
	return names
}

// Choose returns the named domains in their usual order, or all if none is named.
func Choose(domains []Domain, names []string) ([]Domain, error) {
	for _, name := range names {
		if known := Names(domains); !slices.Contains(known, name) {
			return nil, fmt.Errorf("there is no domain %q. %s", name, lang.Suggest(name, known))
		}
	}
	return slices.DeleteFunc(slices.Clone(domains), func(d Domain) bool { return len(names) > 0 && !slices.Contains(names, d.Name) }), nil
}

// RunsBuiltin reports whether a domain's own Check runs, and so whether its Needs
// count: the policy has neither waived nor replaced it.
func (p *Project) RunsBuiltin(domain string) bool {
	return p.Policy.Domains[domain].Waiver == "" && p.Policy.Domains[domain].Run == nil
}

// Examine runs domains side by side. It tells ended, which may be nil, of each as it
// ends, one at a time.
func Examine(ctx context.Context, p *Project, domains []Domain, ended func(Outcome)) Report {
	ctx, cancel := context.WithTimeoutCause(ctx, deadline, errors.New("timed out after an hour"))
	defer cancel()
	report := Report{Domains: make([]Outcome, len(domains))}
	var running sync.WaitGroup
	var telling sync.Mutex
	done := map[string]chan struct{}{}
	for _, domain := range domains {
		done[domain.Name] = make(chan struct{})
	}
	for i, domain := range domains {
		running.Go(func() {
			defer close(done[domain.Name])
			for _, name := range domain.After {
				if other, runs := done[name]; runs {
					<-other
				}
			}
			report.Domains[i] = examine(ctx, p, domain)
			if ended != nil {
				telling.Lock()
				defer telling.Unlock()
				ended(report.Domains[i])
			}
		})
	}
	running.Wait()
	return report
}

func examine(ctx context.Context, p *Project, domain Domain) Outcome {
	if waiver := p.Policy.Domains[domain.Name].Waiver; waiver != "" {
		return Outcome{Name: domain.Name, Waived: true, Result: Result{Status: NotChecked, Reason: "Waived: " + waiver}}
	}
	began := time.Now()
	o := Outcome{Name: domain.Name, Result: check(ctx, p, domain)}
	o.Took = time.Since(began)
	tidy := func(text string) string {
		if dir := p.scratchDir.Load(); dir != nil {
			text = strings.ReplaceAll(text, *dir+"/", "")
		}
		if text = strings.ReplaceAll(text, p.Dir+"/", ""); p.Redact != nil {
			text = p.Redact(text)
		}
		return strings.TrimSpace(text)
	}
	o.Reason = tidy(o.Reason)
	o.Findings = slices.DeleteFunc(slices.Clone(o.Findings), func(f runtime.Finding) bool { return p.Excludes(domain.Name, f.Path) })
	for i := range o.Findings {
		o.Findings[i].Message = tidy(o.Findings[i].Message)
	}
	slices.SortFunc(o.Findings, func(a, b runtime.Finding) int {
		return cmp.Or(cmp.Compare(a.Severity.Rank(), b.Severity.Rank()), strings.Compare(a.Path, b.Path), cmp.Compare(a.Line, b.Line), strings.Compare(a.Message, b.Message))
	})
	o.Findings = slices.Compact(o.Findings)
	o.unblocked = cmp.Or(o.Status, Pass)
	if o.Status == Fail {
		if o.unblocked = Pass; o.Remedy != "" { // part of it was not looked at
			o.unblocked = NotChecked
		}
	}
	o.settle()
	return o
}

func check(ctx context.Context, p *Project, domain Domain) (result Result) {
	defer func() {
		if cause := recover(); cause != nil {
			result = Result{Status: NotChecked, Reason: fmt.Sprintf("The check crashed: %v", cause), Remedy: "This is a fault in conductor. Waive the domain until it is mended."}
		} else if ctx.Err() != nil { // whatever it found may come of being stopped
			result = Result{Status: NotChecked, Reason: fmt.Sprintf("The check was stopped: %v", context.Cause(ctx)), Remedy: "Run it again."}
		}
	}()
	if p.Policy.Domains[domain.Name].Run != nil {
		return RunInstead(ctx, p, domain.Name)
	}
	return domain.Check(ctx, p)
}
