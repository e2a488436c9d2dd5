package consensus

import (
	"cmp"
	"slices"
	"strings"
)

// window bounds the cost: a vote is compared with this many that follow it by
// place, and as many by wording. Up to that size, every pair is compared.
const window = 64

type pair struct {
	a, b  int
	score int
}

// match groups the votes that describe one defect. The likest pairs join first,
// and no group takes two votes of one member or two that are plainly different.
func match(votes []*vote) [][]*vote {
	groups, home := make([][]int, len(votes)), make([]int, len(votes))
	for at := range votes {
		groups[at], home[at] = []int{at}, at
	}
	for _, p := range likePairs(votes) {
		into, from := min(home[p.a], home[p.b]), max(home[p.a], home[p.b])
		if into == from || !compatible(votes, groups[into], groups[from]) {
			continue
		}
		for _, at := range groups[from] {
			home[at] = into
		}
		groups[into], groups[from] = append(groups[into], groups[from]...), nil
	}
	var matched [][]*vote
	for _, group := range groups {
		var members []*vote
		for _, at := range group {
			members = append(members, votes[at])
		}
		if members != nil {
			matched = append(matched, members)
		}
	}
	return matched
}

func compatible(votes []*vote, one, other []int) bool {
	for _, a := range one {
		for _, b := range other {
			if votes[a].seat == votes[b].seat || likeness(votes[a], votes[b]) < 0 {
				return false
			}
		}
	}
	return true
}

// likePairs returns the pairs that are like enough to match, the likest first.
func likePairs(votes []*vote) (pairs []pair) {
	consider := func(a, b int) {
		if votes[a].seat == votes[b].seat {
			return
		}
		if score := likeness(votes[a], votes[b]); score >= threshold {
			pairs = append(pairs, pair{min(a, b), max(a, b), score})
		}
	}
	worded := byWording(votes)
	for at := range votes {
		for next := at + 1; next < min(at+1+window, len(votes)); next++ {
			consider(at, next)
			if a, b := worded[at], worded[next]; max(a-b, b-a) > window {
				consider(a, b)
			}
		}
	}
	slices.SortFunc(pairs, func(p, q pair) int {
		return cmp.Or(cmp.Compare(q.score, p.score), cmp.Compare(p.a, q.a), cmp.Compare(p.b, q.b))
	})
	return pairs
}

// byWording orders the votes by the rarest term that each shares with another.
func byWording(votes []*vote) []int {
	uses := map[string]int{}
	for _, v := range votes {
		for _, term := range v.terms {
			uses[term]++
		}
	}
	order, rarest := make([]int, len(votes)), make([]string, len(votes))
	for at, v := range votes {
		order[at] = at
		for _, term := range v.terms {
			if uses[term] > 1 && (rarest[at] == "" || uses[term] < uses[rarest[at]]) {
				rarest[at] = term
			}
		}
	}
	slices.SortStableFunc(order, func(a, b int) int { return strings.Compare(rarest[a], rarest[b]) })
	return order
}
