package lsp

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/conductor/conductor/cmd/internal/project"
	"github.com/conductor/conductor/lang"
)

// workspace is the open documents, and the policies that they belong to.
type workspace struct {
	Options
	open map[string]*document
	// loaded has, by folder, the policies that were read since the last change.
	loaded map[string]*policy
	caches map[string]*lang.ParseCache
	// seen has, by path, the latest policy that a file was found in. It keeps a file in
	// its policy while a mistake elsewhere hides the import.
	seen map[string]*policy
	// copies has the name of the source that each read-only copy shows.
	copies map[string]string
}

// policy is a loaded policy, which may have errors.
type policy struct {
	*lang.Policy
	location project.Location
	diags    hcl.Diagnostics
	// names has the name among the sources of each file on disk.
	names map[string]string
}

func newWorkspace(options Options) *workspace {
	return &workspace{
		Options: options, caches: map[string]*lang.ParseCache{},
		open: map[string]*document{}, loaded: map[string]*policy{}, seen: map[string]*policy{}, copies: map[string]string{},
	}
}

func (w *workspace) forget() { clear(w.loaded) }

func (w *workspace) buffers() map[string]string {
	texts := map[string]string{}
	for path, doc := range w.open {
		texts[path] = doc.text
	}
	return texts
}

func (w *workspace) current(location project.Location) *policy {
	if w.loaded[location.Dir] == nil {
		location.Cache = cmp.Or(w.caches[location.Dir], &lang.ParseCache{})
		w.caches[location.Dir] = location.Cache
		w.loaded[location.Dir] = w.load(location, w.buffers())
	}
	return w.loaded[location.Dir]
}

func (w *workspace) load(location project.Location, buffers map[string]string) *policy {
	location.Unsaved, location.Inputs, location.Offline = buffers, w.Inputs, true
	declared, diags, err := location.Declarations()
	if err != nil {
		declared = &lang.Policy{Sources: &lang.Sources{}}
		diags = hcl.Diagnostics{{Severity: hcl.DiagError, Summary: "Cannot read the policy", Detail: err.Error()}}
	}
	p := &policy{declared, location, diags, map[string]string{}}
	for _, name := range slices.Concat(location.Roots, slices.Collect(maps.Keys(declared.Sources.Files))) {
		if lang.OnDisk(name) {
			p.names[p.path(name)] = name
		}
	}
	return p
}

func (p *policy) path(name string) string {
	if filepath.IsAbs(name) {
		return filepath.Clean(name)
	}
	return filepath.Join(p.location.Dir, name)
}

// nearest finds the policy that a command would use in a file's folder. Its roots include
// those that have not been saved yet.
func (w *workspace) nearest(path string) (project.Location, bool) {
	if !filepath.IsAbs(path) {
		return project.Location{}, false
	}
	dir := filepath.Dir(path)
	location, err := project.Find(dir, w.Policy)
	if w.Policy != "" {
		return location, err == nil
	}
	if project.IsRoot(filepath.Base(path)) && location.Dir != dir {
		location.Dir, location.Roots = dir, nil
	}
	for other := range w.open {
		if name := filepath.Base(other); filepath.Dir(other) == location.Dir && project.IsRoot(name) && !slices.Contains(location.Roots, name) {
			location.Roots = append(location.Roots, name)
		}
	}
	slices.Sort(location.Roots)
	return location, len(location.Roots) > 0
}

// policyOf returns the policy that reads a file, or nil. It tries the nearest one, then
// the one that read it last, then those of the other open files.
func (w *workspace) policyOf(path string) *policy {
	candidates := []string{path}
	before := w.seen[path]
	if before != nil && len(before.location.Roots) > 0 {
		candidates = append(candidates, before.path(before.location.Roots[0]))
	}
	for _, candidate := range slices.Concat(candidates, slices.Sorted(maps.Keys(w.open))) {
		location, ok := w.nearest(candidate)
		if !ok {
			continue
		}
		p := w.current(location)
		wasIn := before != nil && before.location.Dir == location.Dir
		if p.names[path] != "" || wasIn && (p.Root == nil || w.copies[path] != "") {
			if p.Root != nil {
				w.seen[path] = p
			}
			return p
		}
	}
	return nil
}

// declarationsFor returns as much as can be known of the policy around a document, even
// while some of its files do not parse. For a file in no policy, that is its own folder.
func (w *workspace) declarationsFor(doc *document, offset int) *policy {
	p := w.policyOf(doc.path)
	if p != nil && p.Root != nil {
		return p
	}
	if mended := w.withoutLine(p, doc, offset); mended != nil {
		return mended
	}
	buffers := w.buffers()
	for path, text := range buffers {
		if strings.HasSuffix(path, ".hcl") {
			buffers[path] = salvage(text)
		}
	}
	location, found := w.nearest(doc.path)
	if p != nil {
		location, found = p.location, true
	}
	if found {
		if mended := w.load(location, buffers); mended.Root != nil && mended.names[doc.path] != "" {
			return mended
		}
	}
	if before := w.seen[doc.path]; before != nil {
		return before
	}
	if location, err := project.Find(filepath.Dir(doc.path), "."); err == nil && filepath.IsAbs(doc.path) {
		return w.load(location, buffers)
	}
	return &policy{Policy: &lang.Policy{Sources: &lang.Sources{}}}
}

// withoutLine returns the policy if all that keeps it from loading is the line being
// typed. That takes one parse, where salvage takes one for each guess.
func (w *workspace) withoutLine(p *policy, doc *document, offset int) *policy {
	inDocument := func(diag *hcl.Diagnostic) bool {
		return diag.Subject != nil && diag.Subject.Filename == p.names[doc.path]
	}
	if p == nil || !slices.ContainsFunc(p.diags, inDocument) {
		return nil
	}
	buffers := w.buffers()
	buffers[doc.path] = blankLine(doc.text, offset)
	if mended := w.load(p.location, buffers); mended.Root != nil && mended.names[doc.path] != "" {
		return mended
	}
	return nil
}

// salvage blanks the lines that do not parse and closes open blocks. The rest keeps its place.
func salvage(text string) string {
	const mostRepairs = 20
	for range mostRepairs {
		_, diags := lang.Parse("", text)
		if !diags.HasErrors() {
			break
		}
		at := diags[0].Subject.Start.Byte
		if diags[0].Summary == lang.UnclosedBracket && text[at] == '{' {
			text += "\n}\n"
			continue
		}
		blanked := blankLine(text, at)
		if blanked == text {
			break
		}
		text = blanked
	}
	return text
}

func blankLine(text string, offset int) string {
	start := strings.LastIndexByte(text[:offset], '\n') + 1
	line, _, _ := strings.Cut(text[start:], "\n")
	return text[:start] + strings.Repeat(" ", len(line)) + text[start+len(line):]
}
