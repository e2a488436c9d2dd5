package lang

import (
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// The global policy stands after the standard policies and before all else. It serves
// every project, so its overrides wait until a project imports what they change.

func (l *loader) loadGlobal(names []string) {
	l.inGlobal = true
	l.loadLayer(names, nil).Global = true
	l.inGlobal, l.globalDefault = false, l.top.declared[blockKey{executorBlock.Type, DefaultExecutor}]
}

func (l *loader) postpone(override *hclsyntax.Block) bool {
	if !l.inGlobal || !l.lacksTarget(override) {
		return false
	}
	l.waiting = append(l.waiting, override)
	return true
}

// lacksTarget is false for a malformed override, so that it is reported at once.
func (l *loader) lacksTarget(override *hclsyntax.Block) bool {
	labels := append(slices.Clone(override.Labels), "", "")
	key, schema := blockKey{labels[0], labels[1]}, Language.Block(labels[0])
	return schema != nil && !schema.Adds && l.top.declared[key] == nil && key != blockKey{executorBlock.Type, DefaultExecutor}
}

func (l *loader) applyWaiting() {
	l.waiting = slices.DeleteFunc(l.waiting, func(override *hclsyntax.Block) bool {
		if l.lacksTarget(override) {
			return false
		}
		l.override(override)
		return true
	})
}

// dropGlobalDefault lets a project declare its own default executor, whichever one a
// member of its team prefers elsewhere.
func (l *loader) dropGlobalDefault(declared *Block) {
	if l.globalDefault == nil || declared.Schema != executorBlock || declared.Name != DefaultExecutor {
		return
	}
	delete(l.top.declared, blockKey{executorBlock.Type, DefaultExecutor})
	l.top.parent.Blocks = slices.DeleteFunc(l.top.parent.Blocks, func(block *Block) bool { return block == l.globalDefault })
	l.globalDefault = nil
}
