package policytest

import (
	"iter"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/gohcl"

	"github.com/conductor/conductor/lang"
)

// read returns the zero value after an error.
func read[T any](p *parser, expr hcl.Expression) located[T] {
	result := located[T]{at: expr.Range()}
	if name := hcl.ExprAsKeyword(expr); len(expr.Variables()) > 0 {
		if name == "" {
			name = string(expr.Range().SliceBytes([]byte(p.text)))
		}
		p.errorf(expr.Range(), "Not a plain value", "A test holds no references. Write it in quotes: %.80q.", name)
	} else if _, diags := expr.Value(nil); p.ok(diags) {
		p.ok(gohcl.DecodeExpression(expr, nil, &result.value))
	}
	return result
}

// optional returns nil for an attribute that is absent.
func optional[T any](p *parser, attr *hcl.Attribute) *located[T] {
	if attr == nil {
		return nil
	}
	return new(read[T](p, attr.Expr))
}

// words reads a string or a list of them.
func (p *parser) words(attr *hcl.Attribute) []located[string] {
	if attr == nil {
		return nil
	}
	return p.wordsOf(attr.Expr)
}

func (p *parser) wordsOf(expr hcl.Expression) (words []located[string]) {
	elements, notList := hcl.ExprList(expr)
	if notList.HasErrors() {
		elements = []hcl.Expression{expr}
	} else if len(elements) == 0 {
		p.errorf(expr.Range(), "Empty list", "This list says nothing. Add to it, or remove it.")
	}
	for _, element := range elements {
		words = append(words, read[string](p, element))
	}
	return words
}

// entries yields those of a map, in the order written.
func (p *parser) entries(attr *hcl.Attribute) iter.Seq2[located[string], hcl.Expression] {
	return func(yield func(located[string], hcl.Expression) bool) {
		if attr == nil {
			return
		}
		pairs, diags := hcl.ExprMap(attr.Expr)
		if diags.HasErrors() {
			p.errorf(attr.Expr.Range(), "Wrong type", "%q must be a map, as in { name = … }.", attr.Name)
		}
		for _, pair := range pairs {
			if !yield(read[string](p, pair.Key), pair.Value) {
				return
			}
		}
	}
}

func (p *parser) among(word located[string], choices []string) {
	last := len(p.diags) - 1
	if unread := last >= 0 && p.diags[last].Subject.Overlaps(word.at); !unread && !slices.Contains(choices, word.value) {
		p.errorf(word.at, "Invalid value", "This cannot be %q. %s", word.value, lang.Suggest(word.value, choices))
	}
}
