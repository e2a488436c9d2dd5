package web

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"

	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/stdlib/survey"
	"github.com/conductor/conductor/stdlib/survey/internal/source"
)

// mostPages bounds the pages of one app or site that are loaded.
const mostPages = 50

// UI returns the domain that loads pages in a browser.
func UI() survey.Domain { return survey.Domain{Name: "ui", Check: checkUI, Needs: needsBrowser} }

func needsBrowser(p *survey.Project) []survey.Tool {
	ctx := context.Background()
	if s, err := sourcesOf(ctx, p); err == nil && (s.hasPages && (p.Start != nil || s.serves()) || len(sitesIn(ctx, p, s.tree)) > 0) {
		return []survey.Tool{survey.Chromium}
	}
	return nil
}

func checkUI(ctx context.Context, p *survey.Project) survey.Result {
	s, err := sourcesOf(ctx, p)
	if err != nil {
		return resultOf(err)
	}
	switch {
	case p.Start != nil:
		return checkApp(ctx, p, s)
	case s.serves() && s.hasPages:
		return s.lacksStart()
	}
	var results []survey.Result
	for _, site := range sitesIn(ctx, p, s.tree) {
		results = append(results, site.check(ctx, p, s.tree))
	}
	return survey.Join(results, "No page was found.")
}

func checkApp(ctx context.Context, p *survey.Project, s *sources) survey.Result {
	v, err := visitOf(ctx, p, s)
	if err != nil {
		return resultOf(err)
	} else if len(v.pages) == 0 || v.halted != nil {
		return v.unfinished(survey.Result{Status: survey.NotApplicable, Reason: "The app served no HTML."})
	}
	// An app that answers every path with one page has one page.
	seen := map[string]bool{}
	pages := slices.DeleteFunc(slices.Clone(v.pages), func(target string) bool {
		_, linked := v.linkedFrom[target]
		again := seen[string(v.answers[target].body)]
		seen[string(v.answers[target].body)] = true
		return again && !linked
	})
	t := tour{tree: s.tree, host: "localhost:" + v.app.port, pages: pages}
	t.locate = func(target string, line int) place {
		name := strings.TrimPrefix(target, "/")
		if strings.HasSuffix(target, "/") {
			name += "index.html"
		}
		// What the app serves beneath one folder, it may keep in another.
		for _, name := range []string{name, path.Base(name)} {
			if file, ok := p.Locate(".", name); ok {
				return place{file, line}
			}
		}
		return cmp.Or(v.places[target], s.placeOf(target))
	}
	return t.check(ctx, p)
}

func (s site) check(ctx context.Context, p *survey.Project, tree *source.Tree) survey.Result {
	holder, dir, err := s.open(ctx, p)
	if err != nil {
		return resultOf(err)
	} else if dir == "" {
		return survey.Result{Status: survey.NotChecked, Reason: path.Join(s.dir, "index.html") + " has to be built or rendered, and no built site was found.", Remedy: giveStart}
	}
	files, _ := fs.Sub(holder.FS, dir) // the folder comes of a valid path
	address, stop, err := serve(fileServer(files))
	if err != nil {
		return resultOf(err)
	}
	defer stop()
	t := tour{tree: tree, host: address, static: true, pages: pagesOf(files, func(name string) bool {
		file := tree.File(path.Join(dir, name))
		return dir != s.dir || file != nil && file.Role <= source.Support && !p.Excludes("ui", file.Path)
	})}
	t.locate = func(target string, line int) place {
		name, _ := fileFor(files, target)
		if file := path.Join(dir, name); p.Has(file) {
			return place{file, line}
		} else if file := path.Join(s.dir, name); p.Has(file) { // the build may have moved its lines
			return place{path: file}
		}
		return place{}
	}
	return t.check(ctx, p)
}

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
