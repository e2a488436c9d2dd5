package compiler

import (
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/conductor/conductor/compiler/words"
	"github.com/conductor/conductor/lang"
)

// Rule gives values to signals when a task holds one of its phrases, or enough weighted ones.
type Rule struct {
	Name    string
	Reason  string
	Signals Signals

	// phrases, except and weights are lists as they were written. Only Estimate reads them,
	// so a command without a task pays nothing for their length.
	phrases, except, weights string
	threshold                int
	titleOnly                bool
	// unless has places in Plan.Rules, all before this rule's own.
	unless []int
}

func (s scope) resolveRules(classifier *lang.Block) {
	blocks, places := classifier.All("rule"), map[string]int{}
	for at, block := range blocks {
		places[block.Name] = at
	}
	for at, block := range blocks {
		s.plan.Rules = append(s.plan.Rules, Rule{
			Name:      block.Name,
			Reason:    s.strWhere(block.Attr("reason"), func(text string) bool { return strings.TrimSpace(text) != "" }, "a few words that say what kind of task this is"),
			Signals:   s.signalValues(block.Attr("signals")),
			phrases:   s.phraseList(block.Attr("phrases")),
			except:    s.phraseList(block.Attr("except")),
			weights:   s.weightList(block.Attr("weights")),
			threshold: s.threshold(block),
			titleOnly: s.choice(block.Attr("within")) == "title",
			unless:    s.earlierRules(block.Attr("unless"), places, at),
		})
	}
	s.refuseIdleRules(blocks)
	attr := classifier.Attr("otherwise")
	otherwise := s.signalValues(attr)
	for at, signal := range s.plan.Signals {
		if value, ok := otherwise[signal.Name]; ok {
			s.plan.Signals[at].Otherwise = value
		} else if signal.Max != nil {
			s.plan.Signals[at].Otherwise = *signal.Max
		} else if len(blocks) > 0 && !s.unreadable(attr) {
			s.errorf(classifier.DefRange, "No value to fall back on",
				"A task may match no rule that speaks of signal.%s. Give that signal a \"max\", or write otherwise = { %[1]s = … } here.", signal.Name)
		}
	}
}

func (s scope) refuseIdleRules(blocks []*lang.Block) {
	silences := make([]bool, len(blocks))
	for _, rule := range s.plan.Rules {
		for _, earlier := range rule.unless {
			silences[earlier] = true
		}
	}
	for at, block := range blocks {
		if block.Attr("signals") == nil && !silences[at] {
			s.errorf(block.DefRange, "Rule does nothing", "%s has no \"signals\", and no later rule names it in \"unless\". Say what it implies, or remove it.", block.Address())
		}
	}
}

// phraseList joins the lists of every layer.
func (s scope) phraseList(attr *lang.Attr) string {
	var lists []string
	for _, layer := range attr.History() {
		lists = append(lists, s.strWhere(layer, hasPhrase, `one or more phrases, such as "login, session cookie"`))
	}
	return strings.Join(lists, "\n")
}

// weightList joins the lists of every layer, so the weights of a phrase in several add up.
func (s scope) weightList(attr *lang.Attr) string {
	var lists []string
	for _, layer := range attr.History() {
		list := s.strWhere(layer, hasPhrase, `one or more lines, such as "5: refund, charge twice"`)
		if line := words.BadWeightLine(list); line > 0 {
			s.errorf(layer.Expr.Range(), "Invalid weights", "Line %d of these weights must be a whole number, a colon and phrases, such as \"5: refund, charge twice\".", line)
		}
		lists = append(lists, list)
	}
	return strings.Join(lists, "\n")
}

// threshold also refuses a rule that could never match.
func (s scope) threshold(rule *lang.Block) int {
	weighted, attr := rule.Attr("weights") != nil, rule.Attr("threshold")
	if weighted != (attr != nil) {
		s.errorf(rule.DefRange, "Incomplete rule", "%s needs both \"weights\" and \"threshold\", or neither.", rule.Address())
	} else if !weighted && rule.Attr("phrases") == nil {
		s.errorf(rule.DefRange, "Incomplete rule", "%s can never match. Give it \"phrases\", or \"weights\" and a \"threshold\".", rule.Address())
	}
	return s.count(attr, 1, 1)
}

func hasPhrase(list string) bool {
	for phrase := range words.Phrases(list) {
		for range words.Split(phrase) {
			return true
		}
	}
	return false
}

// signalValues merges the maps of every layer by key.
func (s scope) signalValues(attr *lang.Attr) Signals {
	values := Signals{}
	for _, layer := range attr.History() {
		written := s.numberMap(layer)
		for _, name := range slices.Sorted(maps.Keys(written)) {
			values[name] = exact(written[name])
			if signal := s.plan.signal(name); signal == nil {
				s.errorf(elementRange(layer, name), "Unknown signal", "This policy has no signal called %q. %s", name, s.plan.suggestSignal(name))
			} else if bound := signal.boundPassedBy(values[name]); bound != "" {
				s.errorf(valueRange(layer, name), "Invalid value", "This gives signal.%s the value %s, but %s.", name, values[name], bound)
			}
		}
	}
	return values
}

func (s scope) numberMap(attr *lang.Attr) map[string]cty.Value {
	if numbers, ok := plainNumbers(attr.Expr); ok {
		return numbers
	}
	if value, ok := s.constant(attr); ok {
		return value.AsValueMap()
	}
	return nil
}

// plainNumbers reads a map such as { risk = 4 } from its syntax. Evaluating those
// would be most of what rules cost every command.
func plainNumbers(expr hcl.Expression) (numbers map[string]cty.Value, ok bool) {
	object, ok := expr.(*hclsyntax.ObjectConsExpr)
	if !ok {
		return nil, false
	}
	numbers = map[string]cty.Value{}
	for _, item := range object.Items {
		name := hcl.ExprAsKeyword(item.KeyExpr)
		literal, ok := item.ValueExpr.(*hclsyntax.LiteralValueExpr)
		if _, repeated := numbers[name]; !ok || name == "" || repeated || literal.Val.Type() != cty.Number {
			return nil, false
		}
		numbers[name] = literal.Val
	}
	return numbers, true
}

func (s scope) earlierRules(attr *lang.Attr, places map[string]int, own int) (earlier []int) {
	for _, element := range elements(attr) {
		blockType, name, ok := lang.Reference(element)
		switch at, declared := places[name]; {
		case !ok || blockType != "rule":
			s.invalidReference(attr, element)
		case !declared:
			s.unknownRule(element.Range(), name, own)
		case at >= own:
			s.errorf(element.Range(), "Rule out of order", "Rules are tried from the top, so \"unless\" can name only an earlier one. Move rule.%s above this rule, or remove it here.", name)
		default:
			earlier = append(earlier, at)
		}
	}
	return earlier
}

func (s scope) unknownRule(at hcl.Range, name string, own int) {
	// The nearest few keep a long list of wrong names from taking quadratic time.
	const mostSuggested = 50
	var names []string
	for _, rule := range s.plan.Rules[max(0, own-mostSuggested):own] {
		names = append(names, rule.Name)
	}
	s.errorf(at, "Unknown rule", "There is no rule called %q above this one. %s", name, lang.Suggest(name, names))
}
