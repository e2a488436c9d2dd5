package web

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/conductor/conductor/lang/lazy"
	"github.com/conductor/conductor/stdlib/survey/internal/source"
)

// place is a line of a file. It may be empty.
type place struct {
	path string
	line int
}

// route is a path that the source or a description declares, in its framework's notation.
type route struct {
	pattern string
	// reads is set if it may take a GET.
	reads bool
	place
}

// declared is what the source says of an app.
type declared struct {
	routes []route
	// prefixes are those beneath which some router is mounted. Which one is not known.
	prefixes []string
	// listens is where the product starts a server, if it does.
	listens place
	// hasPages is set if it has HTML, or what makes HTML.
	hasPages bool
}

// notation is how the frameworks of one language declare things. In routes the first
// group is the method, and the second the path.
type notation struct {
	// mentions are words of which a file with routes has one, to spare the expressions.
	mentions         []string
	routes, prefixes []*regexp.Regexp
	listens          *regexp.Regexp
}

// expressions reads ROUTE as a quoted path, and VERB as a method.
func expressions(texts ...string) (compiled []*regexp.Regexp) {
	for _, text := range texts {
		text = strings.NewReplacer("ROUTE", "[\"'`](/[^\"'`\\s]*)[\"'`]", "VERB", "get|post|put|patch|delete").Replace(text)
		compiled = append(compiled, regexp.MustCompile(text))
	}
	return compiled
}

var notations = sync.OnceValue(func() map[source.Language]notation {
	return map[source.Language]notation{
		source.Go: {
			mentions: []string{`"net/http"`, "gin-gonic", "labstack/echo", "gofiber", "go-chi", "gorilla/mux", "httprouter"},
			routes: expressions(`\.Handle(?:Func)?\(\s*"(?:([A-Z]+) +)?(/[^"\s]*)"`, `\.((?i:VERB|any))\(\s*ROUTE\s*,`,
				`(?:URL\.Path ==|case) ()"(/[\w/.-]*)"\s*[:{&]`),
			prefixes: expressions(`\.(?:Group|Route|Mount|PathPrefix|StripPrefix)\(\s*ROUTE`),
			listens:  regexp.MustCompile(`\.ListenAndServe|\.Serve\(|\.(?:Run|Start|Listen)\((?:\)|":|\w*(?i:addr|port)|fmt\.)`),
		},
		source.Script: {
			mentions: []string{"express", "fastify", "Fastify", "koa", "hono", "createServer", "Router(", "outer.", "app.", ".serve("},
			routes: expressions(`\b(?:app|server|fastify|\w*[rR]out\w+|r)\s*\.(VERB|all|route)(?:<.*>)?\(\s*ROUTE\s*[,)]`,
				`(?:(?:\burl|pathname) ===?|case) ()ROUTE`),
			prefixes: expressions(`\.(?:use|route|basePath)\(\s*ROUTE\s*[,)]`, `\bprefix: *ROUTE`),
			listens:  regexp.MustCompile(`\.listen\(|\b(?:Bun|Deno)\.serve\(|\bserve\([{\s]*(?:app|fetch)\b`),
		},
		source.Python: {
			mentions: []string{".route(", "@app.", "outer.", "flask", "fastapi", "FastAPI", "urlpatterns", "sgi_application", "http.server", "wsgiref", "aiohttp", "starlette"},
			routes: expressions(`@\w+\.(VERB|route|api_route)\(\s*ROUTE`, `\bpath\(\s*()["']([^"'\s]*)["']\s*,\s*[^i\s]`, `\bpath\(\s*()["']([^"'\s]*)["']\s*,\s*i[^n]`,
				`\b(?:add_|web\.)(VERB)\(\s*ROUTE`, `\bRoute\(\s*()ROUTE`, `(?:path|PATH_INFO["']\]) == ()ROUTE`),
			prefixes: expressions(`prefix *= *ROUTE`, `\bpath\(\s*["']([^"'\s]+)["']\s*,\s*include\(`, `(?:PREFIX|API\w*)(?:: *str)? *= *ROUTE`),
			listens:  regexp.MustCompile(`= *(?:\w+\.)?(?:Flask|FastAPI|Starlette|Quart|Sanic|Bottle)\(|\.serve_forever\(|\brun_app\(|= *get_[aw]sgi_application\(`),
		},
	}
})

func declaredIn(tree *source.Tree, excluded func(string) bool) (d declared) {
	hasCommand := slices.ContainsFunc(tree.Files, func(f *source.File) bool { return f.Package == "main" && f.Role == source.Product })
	for _, file := range tree.Files {
		if !isServed(tree, file) || excluded(file.Path) {
			continue
		}
		extension := path.Ext(file.Path)
		d.hasPages = d.hasPages || file.Language == source.HTML || file.Language == source.Component || extension == ".jsx" || extension == ".tsx"
		d.addFileRoute(tree, file)
		if n := notations()[file.Language]; slices.ContainsFunc(n.mentions, func(word string) bool { return strings.Contains(file.Text, word) }) {
			d.read(file, n, file.Language != source.Go || hasCommand)
		}
	}
	slices.Sort(d.prefixes)
	d.prefixes = slices.Compact(d.prefixes)
	return d
}

// isServed rules out the servers that a library keeps in order to try itself.
func isServed(tree *source.Tree, file *source.File) bool {
	top, rest, _ := strings.Cut(file.Path, "/")
	second, _, _ := strings.Cut(rest, "/")
	isTrial := top == "sandbox" || top == "integration" || top == "integrations" && tree.Has(top+"/"+second+"/package.json")
	return file.Role == source.Product && !isTrial && !strings.Contains(file.Name(), "mock") && !strings.HasSuffix(file.Package, "test")
}

func (d *declared) read(file *source.File, n notation, runnable bool) {
	matches := func(all ...*regexp.Regexp) (found [][]int) {
		for _, expression := range all {
			found = append(found, expression.FindAllStringSubmatchIndex(file.Text, -1)...)
		}
		return slices.DeleteFunc(found, func(match []int) bool { return file.InProse(match[0]) })
	}
	group := func(match []int, n int) string { return file.Text[max(0, match[2*n]):max(0, match[2*n+1])] }
	for _, match := range matches(n.routes...) {
		reads := !slices.Contains([]string{"post", "put", "patch", "delete"}, strings.ToLower(group(match, 1)))
		d.routes = append(d.routes, route{"/" + strings.TrimPrefix(group(match, 2), "/"), reads, place{file.Path, file.Line(match[0])}})
	}
	for _, match := range matches(n.prefixes...) {
		if prefix := strings.Trim(group(match, 1), "/*"); prefix != "" {
			d.prefixes = append(d.prefixes, "/"+prefix)
		}
	}
	if found := matches(n.listens); len(found) > 0 && runnable && d.listens.path == "" {
		d.listens = place{file.Path, file.Line(found[0][0])}
	}
}

var routedFile = lazy.Regexp(`^(.*?/)??(?:src/)?(?:(?:app|routes)(/.*)?/\+?(?:page|route|server)|pages(/[^_].*?)??(?:/index)?)\.(?:[jt]sx?|vue|svelte|astro)$`)

// addFileRoute reads a route off a file's path, as Next.js, Nuxt, SvelteKit and Astro do.
func (d *declared) addFileRoute(tree *source.Tree, file *source.File) {
	if !file.IsCode() || !strings.Contains(file.Path, "app/") && !strings.Contains(file.Path, "pages/") && !strings.Contains(file.Path, "routes/") {
		return
	}
	match := routedFile().FindStringSubmatch(file.Path)
	if match == nil {
		return
	}
	manifest := tree.File(match[1] + "package.json")
	if manifest == nil || !slices.ContainsFunc([]string{`"next"`, `"nuxt"`, `"@sveltejs/kit"`, `"astro"`}, func(name string) bool { return strings.Contains(manifest.Text, name) }) {
		return
	}
	segments := slices.DeleteFunc(strings.Split(match[2]+match[3], "/"), func(s string) bool { return s == "" || s[0] == '(' || s[0] == '@' })
	d.routes = append(d.routes, route{"/" + strings.Join(segments, "/"), true, place{file.Path, 1}})
	if d.listens.path == "" {
		d.listens = place{path: manifest.Path}
	}
}

// serves reports whether the project is evidently an app with routes.
func (d declared) serves() bool { return len(d.routes) > 0 && d.listens.path != "" }

var parameter = lazy.Regexp(`\$?\{[^/]*\}|<[^/>]*>|\[[^/]*\]|:\w+(?:\([^/]*\))?\??|\*\w*`)

const sampleUUID = "00000000-0000-4000-8000-000000000001"

// sample returns a path that the route takes.
func (r route) sample() string {
	return parameter().ReplaceAllStringFunc(strings.TrimSuffix(r.pattern, "{$}"), func(name string) string {
		if strings.Contains(strings.ToLower(name), "uuid") {
			return sampleUUID
		}
		return "1"
	})
}

// placeOf finds the route that a path most likely belongs to.
func (d declared) placeOf(target string) (best place) {
	target, _, _ = strings.Cut(target, "?")
	segments, most := strings.Split(target, "/"), 0
	for _, r := range d.routes {
		wanted, score := strings.Split(r.pattern, "/"), 0
		if !r.reads || len(wanted) != len(segments) {
			continue
		}
		for i, segment := range wanted {
			if segment == segments[i] {
				score++
			} else if !parameter().MatchString(segment) {
				score = -len(wanted)
			}
		}
		if score > most {
			best, most = r.place, score
		}
	}
	return best
}
