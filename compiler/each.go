package compiler

import (
	"slices"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/conductor/conductor/compiler/expr"
)

// MaxItems is the most that `max_items` may allow.
const MaxItems = 1_000

const defaultMaxItems = 50

// The values of `result`.
const (
	combinedResult = "combined"
	separateResult = "separate"
)

// Each holds what is particular to a fan-out.
type Each struct {
	// Nodes are what runs for each item, as Tier.Nodes are for a run. Their ids
	// are bare, such as "step.implement". There are none if the tier skips them all.
	Nodes []*Node
	// Separate is set when each item ends on a branch of its own.
	Separate     bool
	MaxItems     int
	MaxFixCycles int
	// Calls is for one item.
	Calls Calls

	items, dependsOn deferred
	key, repo, title Text
	// itemType is the type of each.value.
	itemType cty.Type
	repos    []*Repo
}

// Item is one element of a fan-out's list.
type Item struct {
	Key       string
	DependsOn []string
	Repo      *Repo
	Title     string
	Value     cty.Value
}

// Besides TaskArtifact, an expression asks expr.Answers for these, from the node "".
const (
	// ItemValue and ItemKey are each.value and each.key.
	ItemValue = "each.value"
	ItemKey   = "each.key"
	// ItemRepo is the name of the item's repository, from which repo.* follows.
	ItemRepo = "each.repo"
	// TaskCriteria is task.criteria: a map from ids such as "AC1" to their text.
	TaskCriteria = "task.criteria"
)

// gatherEach makes the flow that a fan-out repeats.
func (s scope) gatherEach(v *vertex) {
	v.Each = &Each{Separate: s.choice(v.block.Attr("result")) == separateResult, repos: s.plan.Repos}
	v.inner = &flow{roster: v.flow.roster, each: v, producers: map[string]*producers{}}
	if len(v.block.Blocks) == 0 {
		s.errorf(v.block.DefRange, "Empty fan-out", "%s has nothing to repeat. Add a step to it.", v.ID)
	}
	s.gatherBlocks(v.inner, v.block.Blocks, v.Phase)
	if v.Each.Separate {
		return
	}
	for _, step := range slices.Concat(v.inner.groups...) {
		for _, artifact := range step.Produces {
			if !artifact.Typed() && !slices.Contains(v.Produces, artifact) {
				v.Produces = append(v.Produces, artifact)
			}
		}
	}
}

// checkEach reads `items` first, since all the rest may use its type.
func (s scope) checkEach() {
	v, each := s.vertex, s.vertex.Each
	each.items = s.deferredValue(v.block.Attr("items"))
	each.itemType = s.itemType(each.items)
	each.key, each.title = s.text(v.block.Attr("key")), s.text(v.block.Attr("title"))
	each.dependsOn = s.deferredValue(v.block.Attr("depends_on"))
	if each.repo = s.text(v.block.Attr("repo")); each.repo.known {
		if problem := each.repoProblem(each.repo.String()); problem != "" {
			s.errorf(each.repo.attr.Expr.Range(), "Invalid repository", "Every item %s", problem)
		}
	}
	each.MaxItems = s.countUpTo(v.block.Attr("max_items"), 1, MaxItems, defaultMaxItems)
	each.MaxFixCycles = s.count(v.block.Attr("max_fix_cycles"), 0, defaultFixCycles)
	v.Description = s.str(v.block.Attr("description"))
	v.Fix = s.fixers()
	each.Nodes = s.checkFlow(v.inner)
	each.Calls = countCalls(each.Nodes)
}

// itemType returns a type that fits anything after an error.
func (s scope) itemType(items deferred) cty.Type {
	if items.checked == nil {
		return cty.DynamicPseudoType
	}
	at := items.attr.Expr.Range()
	switch t := items.checked.Value.Type(); {
	case items.checked.Value.IsNull():
		s.errorf(at, "Wrong type", "\"items\" must be a list, and cannot be null.")
	case t.IsListType() || t.IsSetType():
		return t.ElementType()
	case t.IsTupleType():
		if common := commonType(t.TupleElementTypes()); common != cty.NilType {
			return common
		}
		s.errorf(at, "Wrong type", "The elements of \"items\" differ in type, so each.value would have none. Give them all the same type.")
	case t != cty.DynamicPseudoType:
		s.errorf(at, "Wrong type", "\"items\" must be a list, but it is %s.", expr.Describe(t))
	}
	return cty.DynamicPseudoType
}

// commonType returns the type that all elements of a list written out convert to,
// or cty.NilType. Lists of different lengths have one; a string and a number do not.
func commonType(types []cty.Type) cty.Type {
	// A longer list is refused by its length, and unifying takes quadratic time.
	types = slices.CompactFunc(slices.Clone(types[:min(len(types), MaxItems)]), cty.Type.Equals)
	switch {
	case len(types) == 0 || slices.Contains(types, cty.DynamicPseudoType):
		return cty.DynamicPseudoType
	case len(types) == 1:
		return types[0]
	case slices.ContainsFunc(types, cty.Type.IsPrimitiveType):
		return cty.NilType
	}
	common, _ := convert.UnifyUnsafe(types)
	return common
}
