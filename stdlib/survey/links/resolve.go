package links

import (
	"cmp"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/conductor/conductor/stdlib/survey/internal/source"
)

const noFile = "there is no such file"

type resolver struct {
	tree *source.Tree
	// endings holds every file's and folder's path from each of its parts on, and stems
	// its last part as a generator may spell it.
	endings, stems source.Set
	folders        map[string]surroundings
	settings       map[*source.File]setting
	anchors        map[*source.File]source.Set
}

func newResolver(tree *source.Tree) *resolver {
	r := &resolver{tree, source.Set{}, source.Set{}, map[string]surroundings{}, map[*source.File]setting{}, map[*source.File]source.Set{}}
	for _, file := range tree.Files {
		for rest, more := file.Path, true; more; {
			r.endings[rest] = true
			var part string
			part, rest, more = strings.Cut(rest, "/")
			r.stems[looseName(part)] = true
		}
		if file.Language == source.Markdown {
			r.addDeclaredAddresses(file)
		}
	}
	return r
}

// addDeclaredAddresses keeps the names by which front matter, or a label of MyST, gives a page
// another address.
func (r *resolver) addDeclaredAddresses(file *source.File) {
	for line := range strings.Lines(file.Text) {
		if label, ok := strings.CutSuffix(line, ")=\n"); ok {
			r.stems[looseName(path.Base(strings.TrimPrefix(label, "(")))] = true
		}
	}
	if !file.HasFrontMatter() {
		return
	}
	head, _, _ := strings.Cut(file.Text[3:], "\n"+file.Text[:3])
	for line := range strings.Lines(head) {
		key, value, _ := strings.Cut(strings.TrimSpace(strings.Replace(line, " =", ":", 1)), " ")
		if slices.Contains([]string{"id:", "slug:", "permalink:", "url:", "path:", "aliases:", "redirect_from:", "-"}, key) {
			for address := range strings.SplitSeq(value, ",") {
				r.stems[looseName(path.Base(strings.Trim(address, " \"'[]")))] = true
			}
		}
	}
}

// looseName drops an extension, and a date or number that orders pages.
func looseName(name string) string {
	stem := strings.ToLower(strings.TrimSuffix(name, path.Ext(name)))
	return strings.ReplaceAll(source.Stem(strings.TrimLeft(stem, "0123456789-_.")), "_", "-")
}

// resolve returns nil for an address that is sound, or that cannot be judged.
func (r *resolver) resolve(use use) *fault {
	if use.Kind == source.Embedded {
		return r.resolveEmbedded(use)
	}
	address, fragment, _ := strings.Cut(use.Target, "#")
	address, _, _ = strings.Cut(address, "?")
	if decoded, err := url.PathUnescape(address); err == nil {
		address = decoded
	}
	isComputed := strings.ContainsAny(use.Target, "{}<>$*`") || strings.ContainsAny(address, ":%\\[(+") || strings.IndexAny(address, "~@") == 0
	first, _, nested := strings.Cut(address, "/")
	isPlaceholder := nested && strings.Contains(first, "_") && first == strings.ToUpper(first)
	if isComputed || isPlaceholder || strings.HasPrefix(address, "//") || use.file.Rebased || use.Target == "" {
		return nil
	}
	if address == "" {
		return r.checkAnchor(use, use.file, fragment)
	}
	places := r.places(use.file, address)
	var unanchored *fault
	for _, place := range places {
		if page, ok := r.page(place); ok {
			fault := r.checkAnchor(use, page, fragment)
			if fault == nil {
				return nil
			}
			unanchored = cmp.Or(unanchored, fault)
		}
	}
	if unanchored != nil || slices.ContainsFunc(places, r.tree.Unknowable) {
		return unanchored
	}
	return r.missing(use, address)
}

// places returns where an address may lead. The root of a site may be any folder above the page.
func (r *resolver) places(file *source.File, address string) (places []string) {
	setting := r.settingOf(file)
	if !strings.HasPrefix(address, "/") {
		places = append(places, path.Join(file.Dir, address))
		if setting != generated {
			return places
		}
		// A generator may give the page a folder of its own, and rewrites links to sources.
		places = append(places, path.Join(strings.TrimSuffix(file.Path, path.Ext(file.Path)), address))
		if path.Ext(address) == "" {
			slices.Reverse(places)
		}
	}
	for dir := range source.Upward(file.Dir) {
		places = append(places, path.Join(dir, path.Clean("/"+address)))
		for _, served := range []string{"public", "static"} {
			if r.tree.IsDir(path.Join(dir, served)) {
				places = append(places, path.Join(dir, served, path.Clean("/"+address)))
			}
		}
	}
	return places
}

// page reports whether something is at a place. For a folder with no index, the file is nil.
func (r *resolver) page(place string) (*source.File, bool) {
	for _, ending := range []string{"", ".md", ".mdx", ".html", "/index.html", "/index.md", "/README.md"} {
		if file := r.tree.File(strings.TrimPrefix(place+ending, "./")); file != nil {
			return file, true
		}
	}
	if stem, ok := strings.CutSuffix(place, ".html"); ok && r.tree.File(stem+".md") != nil {
		return r.tree.File(stem + ".md"), true
	}
	return nil, r.tree.IsDir(place)
}

func (r *resolver) missing(use use, address string) *fault {
	ending := strings.TrimPrefix(path.Clean("/"+address), "/")
	name, extension := path.Base(ending), path.Ext(ending)
	rooted, setting := strings.HasPrefix(address, "/"), r.settingOf(use.file)
	isMarkdown := use.file.Language == source.Markdown
	switch {
	case setting == asIs && isMarkdown:
		// An address from the root, or with no extension, may be meant for a site.
		forSite := rooted && extension != ".md" || extension == "" && r.endings[name+".md"]
		return &fault{certain: !forSite && !mayMislead(use.file), problem: noFile}
	case setting == asIs && (!rooted || !r.endings[name]):
		return &fault{certain: true, problem: noFile}
	case extension == ".md" || extension == ".mdx":
		return &fault{certain: !r.endings[name] && !mayMislead(use.file), problem: noFile, unlessNamed: name}
	case setting == served && !rooted && use.Kind == source.Asset && r.endings[name] && !r.endings[ending]:
		return &fault{problem: noFile}
	case ending == "" || r.endings[name] || r.mayBeBuilt(name) || strings.Contains(ending, "node_modules/"):
		return nil
	case use.Kind == source.Link && (extension == "" || setting == generated && !source.IsMedia(name)):
		if !isMarkdown && setting == generated {
			return nil // a route
		}
		return &fault{problem: "no page or route has that name", unlessNamed: name}
	}
	// A package that is installed may bring static files, and a generator's theme any.
	certain := extension != "" && (setting != generated || isMarkdown && !rooted || r.endings[path.Dir(ending)] || r.holdsFolder(ending))
	return &fault{certain: certain, problem: noFile, unlessNamed: name}
}

// mayBeBuilt reports whether the project has something from which a build may make a file.
func (r *resolver) mayBeBuilt(name string) bool {
	var sources []string
	switch path.Ext(name) {
	case "", ".html":
		return r.stems[looseName(name)]
	case ".css":
		sources = []string{".css", ".scss", ".sass", ".less", ".styl", ".pcss"}
	case ".js", ".mjs":
		sources = []string{".js", ".jsx", ".ts", ".tsx", ".coffee", ".elm"}
	case ".webp", ".avif", ".png":
		sources = []string{".png", ".jpg", ".jpeg", ".puml", ".dot"}
	}
	return slices.ContainsFunc(sources, func(extension string) bool { return r.endings[source.Stem(name)+extension] })
}

// holdsFolder reports whether the project has a folder like that of an address.
func (r *resolver) holdsFolder(ending string) bool {
	first, _, nested := strings.Cut(ending, "/")
	return !nested || first != "admin" && r.stems[looseName(first)] && r.stems[looseName(path.Base(path.Dir(ending)))]
}

// mayMislead reports whether a page's links need not work today: it tells of what was,
// or shows what to write.
func mayMislead(file *source.File) bool {
	name := strings.ToLower(file.Path)
	return name[0] == '.' && !strings.HasPrefix(name, ".git") ||
		slices.ContainsFunc([]string{"change", "history", "release", "versioned_", "template.md"}, func(word string) bool { return strings.Contains(name, word) })
}

func (r *resolver) resolveEmbedded(use use) *fault {
	place := path.Join(use.file.Dir, use.Target)
	if r.tree.Has(place) || r.tree.Unknowable(place) || r.tree.Unknowable(path.Join(place, "x")) || r.tree.Made(place, place+"/*") ||
		strings.ContainsAny(path.Dir(use.Target), "*?[") {
		return nil
	}
	for _, name := range r.tree.Children(path.Dir(place)) {
		if matches, _ := path.Match(path.Base(place), name); matches { // a bad pattern matches nothing
			return nil
		}
	}
	return &fault{certain: true, problem: "go:embed matches no file"}
}
