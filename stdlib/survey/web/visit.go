// Package web has the domains that look at a project's app while it runs: routes,
// api and ui. They share one start of it.
package web

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"golang.org/x/net/html"

	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/stdlib/survey"
	"github.com/conductor/conductor/stdlib/survey/build"
	"github.com/conductor/conductor/stdlib/survey/internal/source"
)

// mostCrawled bounds the requests that follow links.
const mostCrawled = 300

// sources is what can be known without starting anything.
type sources struct {
	tree *source.Tree
	declared
	descriptions []*description
}

func sourcesOf(ctx context.Context, p *survey.Project) (*sources, error) {
	return survey.Shared(p, "web sources", func() (*sources, error) {
		tree, err := source.Of(ctx, p)
		if err != nil {
			return nil, err
		}
		return &sources{
			tree:         tree,
			declared:     declaredIn(tree, func(file string) bool { return p.Excludes("routes", file) }),
			descriptions: descriptionsIn(tree, func(file string) bool { return p.Excludes("api", file) }),
		}, nil
	})
}

const giveStart = `Set start = "COMMAND" in the repo block, or pass --start to conductor check. The app must listen on loopback at $PORT.`

func (s *sources) lacksStart() survey.Result {
	return survey.Result{Status: survey.NotChecked, Reason: fmt.Sprintf("The project serves routes (%s), and no command starts it.", s.routes[0].path), Remedy: giveStart}
}

// startNeed warns of lacksStart before a run has spent anything.
func startNeed(p *survey.Project) []runtime.Need {
	if s, err := sourcesOf(context.Background(), p); err != nil || p.Start != nil || !s.serves() {
		return nil
	}
	return []runtime.Need{{Name: "a start command", Remedy: giveStart}}
}

// visit is all that was asked of the app over HTTP.
type visit struct {
	client
	*sources
	// places says where each target that was asked for is declared, if that is known.
	places map[string]place
	// order has the targets of routes and links, and pages those that are HTML.
	order, pages []string
	// linkedFrom has a page that links to each crawled target.
	linkedFrom map[string]string
	// unsent counts the routes that might change data, and unfound those that answered 404.
	unsent, unfound int
	api             survey.Result
}

// visitOf starts the app, which stays up until the project is closed.
func visitOf(ctx context.Context, p *survey.Project, s *sources) (*visit, error) {
	return survey.Shared(p, "visit", func() (*visit, error) {
		scratch, err := build.Await(ctx, p)
		if err != nil {
			return nil, err
		}
		a := &app{scratch: scratch}
		p.OnClose(a.stop)
		if err := a.start(ctx); err != nil {
			return nil, err
		}
		v := &visit{client: client{app: a, answers: map[string]*answer{}}, sources: s, places: map[string]place{}, linkedFrom: map[string]string{}}
		v.ask(ctx, "/", s.placeOf("/"))
		for _, r := range s.routes {
			v.probe(ctx, r)
		}
		v.api = v.checkDescriptions(ctx, p.RunsBuiltin("api"))
		v.crawl(ctx)
		return v, nil
	})
}

func (v *visit) ask(ctx context.Context, target string, at place) *answer {
	a := v.get(ctx, target)
	if _, known := v.places[target]; a != nil && !known {
		v.places[target], v.order = at, append(v.order, target)
	}
	return a
}

// probe tries a route beneath each prefix too, since it cannot tell which router has it.
func (v *visit) probe(ctx context.Context, r route) {
	if !r.reads || mayDestroy(r.sample()) {
		v.unsent++
		return
	}
	found := false
	for _, prefix := range v.mounts() {
		target := prefix + r.sample()
		if _, taken := v.places[target]; taken && prefix != "" {
			continue
		}
		if a := v.get(ctx, target); a != nil && a.status != http.StatusNotFound {
			at := r.place
			if exact := v.placeOf(target); prefix != "" && exact.path != "" {
				at = exact
			}
			v.ask(ctx, target, at)
			found = true
		}
	}
	if !found {
		v.unfound++
	}
}

// mounts returns no prefix, then each, then pairs while they are few.
func (d declared) mounts() []string {
	const most = 40
	mounts := slices.Concat([]string{""}, d.prefixes)
	for _, outer := range d.prefixes {
		for _, inner := range d.prefixes {
			if outer != inner && len(mounts) < most && !strings.HasPrefix(inner, outer) {
				mounts = append(mounts, outer+inner)
			}
		}
	}
	for i, mount := range mounts {
		mounts[i] = route{pattern: mount}.sample()
	}
	return mounts[:min(len(mounts), most)]
}

func (v *visit) crawl(ctx context.Context) {
	for i := 0; i < len(v.order); i++ { //nolint:intrange // it grows meanwhile
		page := v.answers[v.order[i]]
		links := []string{page.location}
		if page.succeeded() && page.mediaType == "text/html" {
			v.pages, links = append(v.pages, page.target), linksIn(page.body)
		}
		for _, link := range links {
			target, own := v.own(page.target, link)
			if _, known := v.places[target]; own && !known && len(v.linkedFrom) < mostCrawled && v.ask(ctx, target, v.placeOf(target)) != nil {
				v.linkedFrom[target] = page.target
			}
		}
	}
}

// linksIn leaves out the links that a script turns into another method.
func linksIn(page []byte) (links []string) {
	for tokens := html.NewTokenizer(bytes.NewReader(page)); tokens.Next() != html.ErrorToken; {
		tag := tokens.Token()
		acts := func(a html.Attribute) bool {
			return strings.HasSuffix(a.Key, "-method") || strings.HasSuffix(a.Key, "-confirm")
		}
		if tag.Data != "a" || slices.ContainsFunc(tag.Attr, acts) {
			continue
		}
		for _, attribute := range tag.Attr {
			if attribute.Key == "href" {
				links = append(links, attribute.Val)
			}
		}
	}
	return links
}

// unfinished marks a result as partial if the app could not be kept up.
func (v *visit) unfinished(result survey.Result) survey.Result {
	if v.halted != nil {
		result.Status, result.Reason, result.Remedy = survey.NotChecked, "Not every request was sent: "+v.halted.Error(), "Mend what crashes the app."
	}
	return result
}
