package web

import (
	"cmp"
	"context"
	"io/fs"
	"path"
	"slices"
	"strings"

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
