package web

import (
	"bytes"
	"context"
	"io"
	"io/fs"
	"log"
	"net/http"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/conductor/conductor/stdlib/detect"
	"github.com/conductor/conductor/stdlib/survey"
	"github.com/conductor/conductor/stdlib/survey/build"
	"github.com/conductor/conductor/stdlib/survey/internal/source"
)

// site is a folder with an index.html, which conductor can serve itself.
type site struct {
	dir string
	// builder is the package whose build makes the real site of it, if there is one.
	builder *build.Part
	// raw is set if a browser cannot use the folder as it is.
	raw bool
}

// sitesIn looks at the top of each part, and in the folders that sites are usually kept in.
func sitesIn(ctx context.Context, p *survey.Project, tree *source.Tree) (sites []site) {
	parts, _ := build.Parts(ctx, p, "ui") // it fails only as the tree does
	unbuilt := regexp.MustCompile(`^---|\{%|\{\{ *[.>#]|<%|%PUBLIC_URL%|%sveltekit|<app-root|src="[^":]+\.(tsx?|jsx)"`)
	for _, part := range parts {
		for _, folder := range []string{".", "public", "site", "www", "html", "src", "web", "static"} {
			index := tree.File(path.Join(part.Dir, folder, "index.html"))
			if index == nil || p.Excludes("ui", index.Path) || slices.ContainsFunc(sites, func(s site) bool { return s.dir == index.Dir }) {
				continue
			}
			found := site{dir: index.Dir, raw: unbuilt.MatchString(index.Text)}
			if how := detect.Build(part.FS(p)); part.Node && how.Command != "" {
				found.builder, found.raw = &part, found.raw || how.Transpiled && folder != "static"
			}
			sites = append(sites, found)
			break
		}
	}
	return sites
}

// open returns the project that has the site's files, and their folder in it, or "".
func (s site) open(ctx context.Context, p *survey.Project) (*survey.Project, string, error) {
	if s.builder != nil {
		scratch, err := build.Await(ctx, p)
		if err != nil {
			return nil, "", err
		}
		for _, made := range []string{"dist/*/browser", "dist", "build", "out", "_site"} {
			if found, _ := fs.Glob(s.builder.FS(scratch), made+"/index.html"); len(found) > 0 {
				return scratch, path.Join(s.builder.Dir, path.Dir(found[0])), nil
			}
		}
		p = scratch
	}
	if s.raw {
		return p, "", nil
	}
	return p, s.dir, nil
}

// pagesOf lists the index first, and leaves out fragments and templates.
func pagesOf(files fs.FS, wanted func(name string) bool) []string {
	pages := []string{"/"}
	_ = fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() && name != "." && (entry.Name()[0] == '.' || entry.Name() == "node_modules") {
			return fs.SkipDir
		}
		if path.Ext(name) == ".html" && name != "index.html" && wanted(name) {
			data, _ := fs.ReadFile(files, name)
			if text := strings.ToLower(string(data)); (strings.Contains(text, "<html") || strings.Contains(text, "<!doctype")) && !strings.Contains(text, "{%") {
				pages = append(pages, (&url.URL{Path: "/" + name}).EscapedPath())
			}
		}
		return nil
	})
	return pages
}

// fileFor finds a path as static hosts do. A site may expect to be served beneath a
// prefix, as on GitHub Pages, so a first folder that it does not have is passed over.
func fileFor(files fs.FS, target string) (string, bool) {
	name := strings.TrimPrefix(path.Clean("/"+target), "/")
	if strings.Contains("/"+name, "/.") {
		return "", false
	}
	candidates := []string{name, path.Join(name, "index.html"), name + ".html"}
	if first, rest, deep := strings.Cut(name, "/"); deep {
		if _, err := fs.Stat(files, first); err != nil {
			candidates = append(candidates, rest)
		}
	}
	for _, candidate := range candidates {
		if info, err := fs.Stat(files, candidate); err == nil && info.Mode().IsRegular() {
			return candidate, true
		}
	}
	return "", false
}

func fileServer(files fs.FS) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		name, found := fileFor(files, r.URL.Path)
		data, err := fs.ReadFile(files, name)
		if !found || err != nil {
			http.NotFound(w, r)
			return
		}
		http.ServeContent(w, r, name, time.Time{}, bytes.NewReader(data))
	}
}

// serve answers on loopback until stop is called.
func serve(handler http.Handler) (address string, stop func(), err error) {
	listener, err := listenOnLoopback()
	if err != nil {
		return "", nil, err
	}
	server := &http.Server{Handler: handler, ReadHeaderTimeout: requestDeadline, ErrorLog: log.New(io.Discard, "", 0)}
	go func() { _ = server.Serve(listener) }()
	return listener.Addr().String(), func() { _ = server.Close() }, nil
}
