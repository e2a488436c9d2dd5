package compiler

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/conductor/conductor/compiler/expr"
	"github.com/conductor/conductor/lang"
	"github.com/conductor/conductor/lang/lazy"
)

// validKey is strict because a key becomes part of file names and git refs.
var validKey = lazy.Regexp(`^[A-Za-z0-9][A-Za-z0-9_-]{0,59}$`)

// mostItemProblems keeps the error short enough for a prompt.
const mostItemProblems = 50

// Items evaluates the list. Each item comes after those that it depends on, and
// otherwise in the order given. The error says all that is wrong with the list, in
// words for the agent that made it.
func (e *Each) Items(answers expr.Answers) ([]Item, error) {
	list, err := e.items.eval(answers)
	switch t := list.Type(); {
	case err != nil:
		return nil, err
	case list.IsNull():
		return nil, errors.New("there is no list of items: give one, even if it is empty")
	case !t.IsListType() && !t.IsSetType() && !t.IsTupleType():
		return nil, fmt.Errorf("the items must be a list, but they are %s", expr.Describe(t))
	}
	l := &itemList{each: e, places: map[string]int{}, folded: map[string]int{}}
	count := list.LengthInt()
	if count > e.MaxItems {
		l.refuse("there are %d items, and the most allowed is %d: merge some of them", count, e.MaxItems)
	}
	if count > MaxItems { // too long to be worth reading
		return nil, l.err()
	}
	for _, value := range list.AsValueSlice() {
		l.add(value, answers)
	}
	sorted := l.sorted(l.dependencies())
	if err := l.err(); err != nil {
		return nil, err
	}
	return sorted, nil
}

// itemList is a list being checked. A place is an index into items.
type itemList struct {
	each  *Each
	items []Item
	// places and folded find the first item with a key, and with a key in lower case.
	places, folded map[string]int
	problems       []error
	unshown        int
}

// full counts one more problem as unshown, if there is no room for it.
func (l *itemList) full() bool {
	if len(l.problems) < mostItemProblems {
		return false
	}
	l.unshown++
	return true
}

func (l *itemList) refuse(format string, args ...any) {
	if !l.full() {
		l.problems = append(l.problems, fmt.Errorf(format, args...))
	}
}

func (l *itemList) err() error {
	if l.unshown > 0 {
		return errors.Join(errors.Join(l.problems...), fmt.Errorf("and %d more problems", l.unshown))
	}
	return errors.Join(l.problems...)
}

func (l *itemList) add(value cty.Value, answers expr.Answers) {
	item := Item{Value: value, Repo: l.each.repos[0]}
	if err := l.read(&item, answers); err != nil {
		l.refuse("item %d: %w", len(l.items)+1, err)
	}
	l.items = append(l.items, item)
}

// read fills in the next item, each attribute after those that it may use.
func (l *itemList) read(item *Item, outer expr.Answers) (err error) {
	if item.Value.IsNull() {
		return errors.New("it is null")
	}
	if item.Value, err = convert.Convert(item.Value, l.each.itemType); err != nil {
		return err
	}
	if item.Key, err = l.keyOf(item.Value, item.Answers(outer)); err != nil {
		return err
	}
	l.claim(item.Key)
	repo, err := l.each.repo.Eval(item.Answers(outer))
	if err != nil {
		return err
	}
	if problem := l.each.repoProblem(repo); problem != "" {
		l.refuse("item %.80q %s", item.Key, problem)
	} else {
		item.Repo = l.each.repoNamed(repo)
	}
	dependsOn, err := l.each.dependsOn.eval(item.Answers(outer))
	if err != nil {
		return err
	}
	if !dependsOn.IsNull() {
		item.DependsOn = distinct(stringsOf(dependsOn))
	}
	item.Title, err = l.each.title.Eval(item.Answers(outer))
	return err
}

// Answers adds ItemValue, ItemKey and ItemRepo to the answers around the item.
func (i Item) Answers(outer expr.Answers) expr.Answers {
	return func(node, artifact string) (cty.Value, error) {
		switch {
		case node != "":
		case artifact == ItemValue:
			return i.Value, nil
		case artifact == ItemKey:
			return cty.StringVal(i.Key), nil
		case artifact == ItemRepo:
			return cty.StringVal(i.Repo.Name), nil
		}
		return outer(node, artifact)
	}
}

func (l *itemList) keyOf(value cty.Value, answers expr.Answers) (string, error) {
	switch key, err := l.each.key.eval(answers); {
	case err != nil:
		return "", err
	case !key.IsNull():
		return key.AsString(), nil
	case value.Type() == cty.String:
		return value.AsString(), nil
	}
	return strconv.Itoa(len(l.items) + 1), nil
}

// claim gives a key to the next item. Even a bad key is kept, so that the items
// that depend on it are not refused as well.
func (l *itemList) claim(key string) {
	place, folded := len(l.items), strings.ToLower(key)
	switch first, taken := l.folded[folded]; {
	case !validKey().MatchString(key):
		l.refuse("item %d has the key %.80q: a key is 1 to 60 ASCII letters, digits, dashes and underscores, and starts with a letter or digit", place+1, key)
	case !taken:
		l.folded[folded] = place
	case l.items[first].Key == key:
		l.refuse("items %d and %d both have the key %q: give each its own", first+1, place+1, key)
	default:
		l.refuse("items %d and %d have the keys %q and %q, which differ only by case: give each its own", first+1, place+1, l.items[first].Key, key)
	}
	if _, taken := l.places[key]; !taken {
		l.places[key] = place
	}
}

// repoNamed takes "" for the first repository, and returns nil for an unknown name.
func (e *Each) repoNamed(name string) *Repo {
	if name == "" {
		return e.repos[0]
	}
	return (&Plan{Repos: e.repos}).RepoNamed(name)
}

// repoProblem ends a sentence about an item that cannot be in the named repository.
// It returns "" if it can.
func (e *Each) repoProblem(name string) string {
	switch repo := e.repoNamed(name); {
	case repo == nil:
		var names []string
		for _, repo := range e.repos {
			if repo.Name != "" {
				names = append(names, repo.Name)
			}
		}
		return fmt.Sprintf("is in the repository %.80q, which the policy does not have. %s", name, lang.Suggest(name, names))
	case repo != e.repos[0] && !e.Separate:
		return fmt.Sprintf("is in the repository %q, but a combined result is one branch, of %q. Keep the items there.", name, e.repos[0].Name)
	}
	return ""
}

func distinct(keys []string) (unique []string) {
	seen := make(map[string]bool, len(keys))
	for _, key := range keys {
		if !seen[key] {
			seen[key] = true
			unique = append(unique, key)
		}
	}
	return unique
}

// dependencies returns the places that each item waits for, in the order of the list.
func (l *itemList) dependencies() [][]int {
	dependents := make([][]int, len(l.items))
	for place, item := range l.items {
		for _, key := range item.DependsOn {
			switch earlier, known := l.places[key]; {
			case key == item.Key:
				l.refuse("item %.80q depends on itself: remove that", key)
			case known:
				dependents[earlier] = append(dependents[earlier], place)
			case !l.full():
				others := slices.DeleteFunc(slices.Collect(maps.Keys(l.places)), func(other string) bool { return other == item.Key || !validKey().MatchString(other) })
				wayOut := "Remove that."
				if len(others) > 0 {
					wayOut = lang.Suggest(key, others)
				}
				l.refuse("item %.80q depends on %.80q, which is the key of no item. %s", item.Key, key, wayOut)
			}
		}
	}
	waits := make([][]int, len(l.items))
	for earlier, places := range dependents {
		for _, place := range places {
			waits[place] = append(waits[place], earlier)
		}
	}
	return waits
}

// sorted keeps the order of the list, but moves each item's dependencies in front of
// it. Of cycles that share an item it reports only the first.
func (l *itemList) sorted(waits [][]int) []Item {
	const finished = -1
	var (
		sorted = make([]Item, 0, len(l.items))
		path   []string
		// depth is 0 for an item not yet reached, and counts from 1 along the path.
		depth = make([]int, len(l.items))
		// reported is the depth down to which the path is part of a cycle already shown.
		reported int
		visit    func(place int)
	)
	visit = func(place int) {
		switch at := depth[place]; {
		case at == 0:
			path = append(path, l.items[place].Key)
			depth[place] = len(path)
			for _, earlier := range waits[place] {
				visit(earlier)
			}
			path, depth[place] = path[:len(path)-1], finished
			reported = min(reported, len(path))
			sorted = append(sorted, l.items[place])
		case at > reported:
			reported = len(path)
			l.refuse("these items depend on each other in a cycle: %s. Remove one of the dependencies", showCycle(path[at-1:]))
		}
	}
	for place := range l.items {
		visit(place)
	}
	return sorted
}

func showCycle(keys []string) string {
	const mostShown = 20
	shown := slices.Clone(keys)
	if hidden := len(keys) - mostShown; hidden > 1 {
		shown = append(shown[:mostShown], fmt.Sprintf("(%d more)", hidden))
	}
	return strings.Join(append(shown, keys[0]), " → ")
}
