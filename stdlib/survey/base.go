package survey

import (
	"context"
	"path"

	"github.com/conductor/conductor/runtime"
)

// base is the commit that a gate compares its head with. A change cannot excuse itself,
// so what spares a file from a check must have been there already.
type base struct {
	// origins has the base's path for each file that changed.
	origins map[string]string
	read    func(file string) string
}

func baseOf(ctx context.Context, request runtime.CheckRequest, origins map[string]string) base {
	return base{origins, func(file string) string {
		text, _ := request.Bench.Git(ctx, "cat-file", "blob", request.Base+":"+file) // a new file has none
		return text
	}}
}

// Changed reports whether a gate's change adds, edits or removes a file. Outside a gate
// nothing has changed.
func (p *Project) Changed(file string) bool {
	_, changed := p.base.origins[file]
	return changed
}

// Before returns what a changed file held at the base, under whatever name. It is empty
// for a new one.
func (p *Project) Before(file string) string { return p.base.read(p.base.origins[file]) }

// FormerIgnores returns, by folder, the base's text of each .gitignore that a gate's
// change touches.
func (p *Project) FormerIgnores() map[string]string {
	texts, _ := Shared(p, "former ignores", func() (map[string]string, error) {
		texts := map[string]string{}
		for file, origin := range p.base.origins {
			for _, name := range []string{file, origin} {
				if path.Base(name) == ".gitignore" {
					texts[path.Dir(name)] = p.base.read(name)
				}
			}
		}
		return texts, nil
	})
	return texts
}
