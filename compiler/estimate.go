package compiler

import (
	"fmt"
	"maps"
	"slices"

	"github.com/conductor/conductor/compiler/words"
)

// Estimate gives every signal a value from the policy's rules, with the reason.
// Doubt goes up: of the rules that match, the highest value wins, and of equals the
// first. The given signals, which are the user's own, win over all and have no reason.
func (p *Plan) Estimate(task string, given Signals) (signals Signals, reasons map[string]string) {
	text, matched := words.Read(task), make([]bool, len(p.Rules))
	signals, reasons = Signals{}, map[string]string{}
	for at, rule := range p.Rules {
		if slices.ContainsFunc(rule.unless, func(earlier int) bool { return matched[earlier] }) {
			continue
		}
		match, ok := rule.find(text)
		if matched[at] = ok; !ok {
			continue
		}
		for name, value := range rule.Signals {
			if highest, spoken := signals[name]; !spoken || value.GreaterThan(highest) {
				signals[name], reasons[name] = value, fmt.Sprintf("%s (“%.60s”)", rule.Reason, text.Quote(match))
			}
		}
	}
	for _, signal := range p.Signals {
		if _, spoken := signals[signal.Name]; !spoken {
			signals[signal.Name], reasons[signal.Name] = signal.Otherwise, "No matching rule speaks of it"
		}
	}
	maps.Copy(signals, given)
	maps.DeleteFunc(reasons, func(name, _ string) bool { _, own := given[name]; return own })
	return signals, reasons
}

// find returns the first occurrence of a phrase that lies within no exception.
func (r *Rule) find(text *words.Text) (first words.Match, ok bool) {
	var excepted []int
	for phrase := range words.Phrases(r.phrases) {
		for match := range text.Find(phrase) {
			if ok && match.First >= first.First || r.titleOnly && !text.InTitle(match) {
				continue
			}
			if excepted == nil {
				excepted = reach(text, r.except)
			}
			if excepted[match.First] < match.End {
				first, ok = match, true
			}
		}
	}
	return first, ok
}

// reach returns, for each word, the furthest end of a phrase that starts there or earlier.
func reach(text *words.Text, list string) []int {
	ends := make([]int, text.Len())
	for phrase := range words.Phrases(list) {
		for match := range text.Find(phrase) {
			ends[match.First] = max(ends[match.First], match.End)
		}
	}
	for at := 1; at < len(ends); at++ {
		ends[at] = max(ends[at], ends[at-1])
	}
	return ends
}
