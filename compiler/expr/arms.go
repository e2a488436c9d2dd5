package expr

import (
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// Arm is one result of a conditional that only a run can decide.
type Arm struct {
	Condition hcl.Range
	Holds     bool
}

// Arms returns those that the expression takes with these answers or, for nil, all that
// it could take. It leaves out conditionals inside a loop.
func (e *Expr) Arms(answers Answers) []Arm {
	if e == nil || e.syntax == nil || e.Value.IsWhollyKnown() {
		return nil
	}
	w := armWalker{expr: e, answers: answers, passedOver: map[hcl.Range]bool{}}
	_ = hclsyntax.Walk(e.syntax, &w) // the walker reports nothing
	return w.arms
}

type armWalker struct {
	expr    *Expr
	answers Answers
	arms    []Arm
	// passedOver holds the arms not taken, and hidden counts the open nodes within one or a loop.
	passedOver map[hcl.Range]bool
	hidden     int
}

func (w *armWalker) Enter(node hclsyntax.Node) hcl.Diagnostics {
	if _, loop := node.(*hclsyntax.ForExpr); loop || w.hidden > 0 || w.passedOver[node.Range()] {
		w.hidden++
	} else if conditional, ok := node.(*hclsyntax.ConditionalExpr); ok {
		w.choose(conditional)
	}
	return nil
}

func (w *armWalker) Exit(hclsyntax.Node) hcl.Diagnostics {
	w.hidden = max(0, w.hidden-1)
	return nil
}

func (w *armWalker) choose(conditional *hclsyntax.ConditionalExpr) {
	at := conditional.Condition.Range()
	condition := Expr{Value: cty.DynamicVal, syntax: conditional.Condition, functions: w.expr.functions, bindings: map[Ref]Binding{}}
	for _, traversal := range conditional.Condition.Variables() {
		ref, _ := RefOf(traversal)
		condition.bindings[ref] = w.expr.bindings[ref]
	}
	runTime := slices.ContainsFunc(slices.Collect(maps.Values(condition.bindings)), func(binding Binding) bool { return binding.Later != nil })
	if runTime && w.answers == nil {
		w.arms = append(w.arms, Arm{at, true}, Arm{at, false})
		return
	}
	value, err := condition.Eval(w.answers)
	holds, fails := err == nil && value.RawEquals(cty.True), err == nil && value.RawEquals(cty.False)
	w.passedOver[conditional.TrueResult.Range()], w.passedOver[conditional.FalseResult.Range()] = !holds, !fails
	if runTime && (holds || fails) {
		w.arms = append(w.arms, Arm{at, holds})
	}
}
