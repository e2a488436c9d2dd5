package web

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"path"
	"strings"

	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"

	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/stdlib/survey"
	"github.com/conductor/conductor/stdlib/survey/internal/source"
)

// tour is some pages to load from one server.
type tour struct {
	tree  *source.Tree
	host  string
	pages []string
	// static is set if conductor is the server, and so answers nothing but files.
	static bool
	// locate finds the source of a line of what is served at a path.
	locate func(target string, line int) place
}

func (t tour) check(ctx context.Context, p *survey.Project) survey.Result {
	pages := t.pages[:min(len(t.pages), mostPages)]
	result := survey.Result{Status: survey.Pass, Reason: fmt.Sprintf("Pages loaded: %d of %d.", len(pages), len(t.pages))}
	told := map[runtime.Finding]bool{}
	err := withBrowser(ctx, p, t.host, func(browser context.Context) error {
		for _, page := range pages {
			l, err := loadPage(browser, t.host, page)
			if err != nil {
				return err
			}
			for _, finding := range t.findings(page, l) {
				if !told[finding] { // pages share their scripts
					told[finding] = true
					finding.Message += "\nSeen on " + page
					result.Findings = append(result.Findings, finding)
				}
			}
		}
		return nil
	})
	if missing, ok := errors.AsType[*survey.MissingError](err); ok {
		return missing.Result()
	} else if err != nil {
		result.Status, result.Reason, result.Remedy = survey.NotChecked, err.Error(), "See that Chromium starts headless on this machine."
	}
	return result
}

func (t tour) findings(page string, l *load) (findings []runtime.Finding) {
	l.mu.Lock()
	defer l.mu.Unlock()
	home := t.locate(pathOf(page), 0)
	add := func(severity runtime.Severity, at place, text string) {
		text = strings.ReplaceAll(text, "http://"+t.host, "") // the port differs each time
		findings = append(findings, runtime.Finding{Severity: severity, Path: at.path, Line: at.line, Message: strings.ToValidUTF8(text[:min(len(text), 500)], "")})
	}
	if l.unloaded != nil {
		add(runtime.Medium, home, "The page did not load: "+l.unloaded.Error())
	}
	for _, message := range l.errors {
		if t.static && isCall(l.kinds[message.URL]) {
			l.deprived = true // its server is elsewhere
		}
	}
	for _, message := range l.errors {
		if message.Source != "network" {
			add(l.severityOf(message), cmp.Or(t.origin(message), home), message.Text)
		} else if status := l.statuses[message.URL]; status >= 400 && !needsLogin(status) && !l.isForeign(message.URL) && !strings.HasSuffix(message.URL, "/favicon.ico") {
			severity := runtime.High
			if isCall(l.kinds[message.URL]) && status < 500 { // that may be how the app says "none"
				severity = runtime.Medium
			}
			add(severity, t.mention(home, message.URL), fmt.Sprintf("The page asks for %s, which answers %d.", message.URL, status))
		}
	}
	return findings
}

func isCall(kind network.ResourceType) bool {
	return kind == network.ResourceTypeXHR || kind == network.ResourceTypeFetch
}

// severityOf is high unless the error may come of how the page was looked at.
func (l *load) severityOf(message chromedp.ConsoleMessage) runtime.Severity {
	unparsed := message.IsException() && strings.Contains(message.Text, "SyntaxError") && !strings.Contains(message.Text, "JSON")
	if l.deprived && !unparsed || message.Source != "" && message.Source != "javascript" || strings.HasPrefix(message.Text, "Warning:") {
		return runtime.Medium
	}
	return runtime.High
}

// origin returns the place that a message came from, if that is in the project.
func (t tour) origin(message chromedp.ConsoleMessage) place {
	if parsed, err := url.Parse(message.URL); err != nil || parsed.Host != t.host {
		return place{}
	}
	return t.locate(pathOf(message.URL), int(message.Line)+1)
}

// mention finds the line of a page's source that names an address.
func (t tour) mention(page place, address string) place {
	if file := t.tree.File(page.path); file != nil {
		if offset := strings.Index(file.Text, path.Base(pathOf(address))); offset >= 0 {
			page.line = file.Line(offset)
		}
	}
	return page
}

func pathOf(address string) string {
	if parsed, err := url.Parse(address); err == nil {
		return parsed.Path
	}
	return address
}
