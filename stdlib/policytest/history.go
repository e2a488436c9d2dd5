package policytest

import (
	"maps"
	"slices"
	"strconv"

	"github.com/conductor/conductor/runtime/machine"
)

// history stands in for git. A commit is named by its place in the list, and holds only
// what it changed.
type history struct{ commits []commit }

type commit struct {
	parents []machine.Rev
	changes map[string]string
}

func placeIn(rev machine.Rev) int {
	at, _ := strconv.Atoi(rev.Commit) // history made the name
	return at
}

func (h *history) commit(changes map[string]string, parents ...machine.Rev) machine.Rev {
	name := strconv.Itoa(len(h.commits))
	h.commits = append(h.commits, commit{parents, changes})
	return machine.Rev{Commit: name, Tree: name}
}

// freshContent is what no file has held so far.
func (h *history) freshContent() string { return "\x00" + strconv.Itoa(len(h.commits)) }

// ancestry returns the places of a commit and of its ancestors, back to the oldest wanted.
func (h *history) ancestry(rev machine.Rev, oldest int) map[int]bool {
	found := map[int]bool{}
	for todo := []machine.Rev{rev}; len(todo) > 0; todo = todo[1:] {
		if at := placeIn(todo[0]); at >= oldest && !found[at] {
			found[at], todo = true, append(todo, h.commits[at].parents...)
		}
	}
	return found
}

// combine returns the parent that holds all the others, or else a merge. Nothing conflicts.
func (h *history) combine(parents []machine.Rev) machine.Rev {
	byAge := func(a, b machine.Rev) int { return placeIn(a) - placeIn(b) }
	newest := slices.MaxFunc(parents, byAge)
	held := h.ancestry(newest, placeIn(slices.MinFunc(parents, byAge)))
	if slices.ContainsFunc(parents, func(parent machine.Rev) bool { return !held[placeIn(parent)] }) {
		return h.commit(nil, parents...)
	}
	return newest
}

func (h *history) changedSince(earlier, now machine.Rev) (paths []string) {
	seen := h.ancestry(earlier, 0)
	for at := range h.ancestry(now, 0) {
		if !seen[at] {
			paths = slices.AppendSeq(paths, maps.Keys(h.commits[at].changes))
		}
	}
	return paths
}

// dropUnchanged takes out the files that already have that content at a commit.
func (h *history) dropUnchanged(rev machine.Rev, changes map[string]string) {
	if len(changes) == 0 {
		return
	}
	content := map[string]string{}
	for _, at := range slices.Sorted(maps.Keys(h.ancestry(rev, 0))) {
		maps.Copy(content, h.commits[at].changes)
	}
	maps.DeleteFunc(changes, func(path, wanted string) bool {
		had, exists := content[path]
		return exists && had == wanted
	})
}
