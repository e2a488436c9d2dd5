package compiler

import (
	"fmt"
	"maps"
	"slices"
	"strings"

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
		quotes, ok := rule.match(text)
		if matched[at] = ok; !ok {
			continue
		}
		for name, value := range rule.Signals {
			if highest, spoken := signals[name]; !spoken || value.GreaterThan(highest) {
				signals[name], reasons[name] = value, fmt.Sprintf("%s (%s)", rule.Reason, quotes)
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

// match quotes the words that make the rule match: a phrase, or else the heaviest evidence.
func (r *Rule) match(text *words.Text) (quotes string, ok bool) {
	const mostQuoted = 3
	if match, ok := r.find(text); ok {
		return quote(text, match), true
	}
	var shown []words.Match
	var quoted []string
	for _, item := range r.weigh(text) {
		overlaps := func(m words.Match) bool { return m.First < item.End && item.First < m.End }
		if item.Weight > 0 && len(shown) < mostQuoted && !slices.ContainsFunc(shown, overlaps) {
			shown, quoted = append(shown, item.Match), append(quoted, quote(text, item.Match))
		}
	}
	return strings.Join(quoted, ", "), quoted != nil
}

func quote(text *words.Text, match words.Match) string {
	return fmt.Sprintf("“%.60s”", text.Quote(match))
}

// weigh returns the evidence if it reaches the threshold. The title is weighed alone
// first, so that a long body cannot talk it down.
func (r *Rule) weigh(text *words.Text) []words.Evidence {
	all := text.Weigh(r.weights)
	title := slices.DeleteFunc(slices.Clone(all), func(e words.Evidence) bool { return !text.InTitle(e.Match) })
	switch {
	case total(title) >= r.threshold:
		return title
	case !r.titleOnly && total(all) >= r.threshold:
		return all
	}
	return nil
}

func total(evidence []words.Evidence) (sum int) {
	for _, item := range evidence {
		sum += item.Weight
	}
	return sum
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
