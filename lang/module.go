package lang

import (
	"slices"
	"strings"
)

// Module is the files that were loaded together: the project's own, the global policy, or
// those of one import.
type Module struct {
	// Project is set for the roots, and Global for the global policy.
	Project, Global bool

	files, imported []string
	policy          *Policy
	within          map[string]bool
}

// ModuleOf returns the module that a policy file was first loaded with.
func (p *Policy) ModuleOf(file string) *Module { return p.modules[file] }

// Includes reports whether a file is the module's own, or one that it builds on: what it
// imports at any depth, and what conductor itself writes. The order of imports plays no part.
func (m *Module) Includes(file string) bool {
	if m.Project || file == "" || file == DetectedFile || strings.HasPrefix(file, StdPrefix) {
		return true
	}
	if m.within == nil {
		m.within = map[string]bool{}
		seen := map[*Module]bool{m: true}
		for queue := []*Module{m}; len(queue) > 0; queue = queue[1:] {
			for _, name := range slices.Concat(queue[0].files, queue[0].imported) {
				m.within[name] = true
				if next := m.policy.modules[name]; next != nil && !seen[next] && !next.Project {
					seen[next], queue = true, append(queue, next)
				}
			}
		}
	}
	return m.within[file]
}

func (l *loader) newModule(files []string) *Module {
	module := &Module{files: files, policy: l.policy}
	for _, name := range files {
		if l.policy.modules[name] == nil {
			l.policy.modules[name] = module
		}
	}
	return module
}
